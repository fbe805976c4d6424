package object

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	namePath      = rules.NewPath("metadata", "name")
	namespacePath = rules.NewPath("metadata", "namespace")
	// identityFields say what an Object is and what it manages.
	identityFields = []rules.Path{
		namePath, namespacePath,
		rules.NewPath("spec", "providerConfigRef", "name"),
		kubeobject.ManifestPath.Join(namePath), kubeobject.ManifestPath.Join(namespacePath),
	}
	// decisiveFields cannot be judged at all once patched.
	decisiveFields = []rules.Path{
		rules.NewPath("spec", "managementPolicies"), rules.NewPath("spec", "managementPolicy"), rules.NewPath("spec", "providerConfigRef", "kind"),
		kubeobject.ManifestPath.Field("apiVersion"), kubeobject.ManifestPath.Field("kind"),
	}
)

// render returns the Object that a base becomes, or nil if patches decide too
// much of it. A patched name becomes a placeholder that equals another only if
// both are patched in the same way.
func render(t *compose.Template) *kubeobject.Object {
	raw := t.Base
	set := func(field rules.Path, value any) bool {
		var err error
		raw, _, err = rules.Apply(raw, []rules.Edit{{Path: field, Value: value}})
		return err == nil
	}
	own := rules.RefOf(raw)
	if (own.Name == "" || !keepsName(t)) && !set(namePath, "{resource "+t.Name+"}") {
		return nil
	}
	if own.Namespace == "" && own.GroupKind == rules.NamespacedObjectKind && !set(namespacePath, "{metadata.namespace}") {
		return nil
	}
	var filled []rules.Path
	for _, p := range t.Inputs() {
		current, _ := p.Target.Get(raw)
		switch {
		case slices.ContainsFunc(decisiveFields, p.Target.Overlaps):
			return nil
		case slices.ContainsFunc(identityFields, p.Target.HasPrefix), p.Target.HasPrefix(kubeobject.ReferencesPath):
			if !set(p.Target, placeholder(p, current)) {
				return nil
			}
		case slices.ContainsFunc(identityFields, p.Target.Overlaps):
			return nil
		case p.Target.HasPrefix(kubeobject.ManifestPath):
			filled = append(filled, p.Target[len(kubeobject.ManifestPath):])
		}
	}
	o := kubeobject.Read(raw)
	o.Filled = append(o.Filled, filled...)
	return o
}

func placeholder(p *compose.Patch, fallback any) string {
	text := p.Sources[0].String()
	alwaysThere := p.From == compose.XR && !p.Combines() && slices.Contains([]string{"metadata.name", "metadata.uid", "metadata.namespace"}, text)
	if p.Required || alwaysThere {
		fallback = nil
	}
	if p.From == compose.XR && !p.Combines() && len(p.Transforms) == 0 && fallback == nil {
		return "{" + text + "}"
	}
	return "{" + text + " " + tree.Hash([]any{int64(p.From), p.Raw["combine"], p.Raw["transforms"], fallback})[:8] + "}"
}
