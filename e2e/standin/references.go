package standin

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reference"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// ResolveReferences does what a provider's generated method does, for a Thing's fields.
func (r *Resource[K]) ResolveReferences(ctx context.Context, reader client.Reader) error {
	if r.Spec["forProvider"] == nil || tree.Get(r.Spec, "forProvider", "manifest") != nil {
		return nil
	}
	// Targets are cluster-scoped, whatever the Thing is.
	resolver := reference.NewAPIResolver(reader, &Resource[K]{})
	for _, section := range []string{"forProvider", "initProvider"} {
		fields := tree.Map(r.Spec, section)
		err := errors.Join(resolveOne(ctx, resolver, fields, "fooId"), resolveOne(ctx, resolver, fields, "barId"),
			resolveMany(ctx, resolver, fields, "atomId"), resolveMany(ctx, resolver, fields, "setId"))
		for _, list := range []string{"rules", "keyedRules"} {
			for _, rule := range tree.List(fields, list) {
				err = errors.Join(err, resolveOne(ctx, resolver, tree.Map(rule), "fooId"))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func targetKind() reference.To {
	return reference.To{Managed: &Resource[target]{}, List: &List[target]{}}
}

func resolveOne(ctx context.Context, resolver *reference.APIResolver, fields map[string]any, name string) error {
	result, err := resolver.Resolve(ctx, reference.ResolutionRequest{
		CurrentValue: tree.String(fields, name),
		Reference:    typed[*xpv2.Reference](fields[name+"Ref"]),
		Selector:     typed[*xpv2.Selector](fields[name+"Selector"]),
		To:           targetKind(),
		Extract:      reference.ExternalName(),
	})
	if err == nil {
		store(fields, name, result.ResolvedValue)
		store(fields, name+"Ref", result.ResolvedReference)
	}
	return err
}

func resolveMany(ctx context.Context, resolver *reference.APIResolver, fields map[string]any, name string) error {
	result, err := resolver.ResolveMultiple(ctx, reference.MultiResolutionRequest{
		CurrentValues: tree.Strings(fields, name+"s"),
		References:    typed[[]xpv2.Reference](fields[name+"Refs"]),
		Selector:      typed[*xpv2.Selector](fields[name+"Selector"]),
		To:            targetKind(),
		Extract:       reference.ExternalName(),
	})
	if err == nil {
		store(fields, name+"s", result.ResolvedValues)
		store(fields, name+"Refs", result.ResolvedReferences)
	}
	return err
}

func typed[T any](value any) (out T) {
	_ = json.Unmarshal([]byte(tree.JSON(value)), &out)
	return out
}

// store omits an empty value, as a provider's omitempty fields do.
func store(fields map[string]any, name string, value any) {
	switch text := tree.JSON(value); text {
	case `""`, "null", "[]":
		delete(fields, name)
	default:
		fields[name] = typed[any](value)
	}
}
