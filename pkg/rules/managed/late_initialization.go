package managed

import (
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	initProvider = rules.NewPath("spec", "initProvider")
	forProvider  = rules.NewPath("spec", "forProvider")
	policies     = rules.NewPath("spec", "managementPolicies")
)

// LateInitialization finds a field that is meant to be set once, but that the
// provider will copy into forProvider. It reads both sections and the management policies.
func LateInitialization() rules.Rule {
	return rules.Rule{
		ID:      "late-initialization",
		Summary: "Late initialization can copy an initProvider field into forProvider",
		Explanation: "`initProvider` is for fields that something else, such as an autoscaler, changes later. While the management policies include `LateInitialize`, " +
			"the provider can copy the first value into `forProvider` and enforce it from then on.\n\n" +
			"A field that is also in `forProvider`, a pool whose minimum equals its maximum, and policies without `LateInitialize` or `Update` pass. " +
			"There is no repair: without `LateInitialize`, some providers lose the external name when they restart.",
		Subjects: rules.Compositions | rules.Others,
		Default:  rules.ModeWarn,
		Check:    checkLateInitialization,
	}
}

func checkLateInitialization(in *rules.Input) []rules.Finding {
	var findings []rules.Finding
	for _, r := range resourcesOf(in) {
		if !isManaged(r.object) || in.FieldManager == resolverManager {
			continue
		}
		if field := r.onlyAtCreation(); field != nil && r.enforcesLateValues() && !fixedSize(tree.Map(r.object, "spec")) {
			at := r.path(initProvider.Join(field))
			findings = append(findings, rules.Finding{
				Path:    at,
				Key:     r.key(initProvider),
				Message: "Late initialization can copy this field into forProvider, and the provider then undoes every later change to it.",
				Hint:    "Write `managementPolicies: [Observe, Create, Update, Delete]`, and check that the external name survives a provider restart.",
			})
		}
	}
	return findings
}

func (r resource) enforcesLateValues() bool {
	actions := tree.Strings(r.object, "spec", "managementPolicies")
	_, set := policies.Get(r.object)
	return !r.patched(policies) && (!set || slices.Contains(actions, "*") || (slices.Contains(actions, "LateInitialize") && slices.Contains(actions, "Update")))
}

// onlyAtCreation returns the first field of initProvider that forProvider lacks.
func (r resource) onlyAtCreation() rules.Path {
	fields := leaves(nil, tree.Get(r.object, "spec", "initProvider"))
	if r.template != nil {
		for _, p := range r.template.Patches {
			if len(p.Target) > len(initProvider) && p.Target.HasPrefix(initProvider) {
				fields = append(fields, p.Target[len(initProvider):])
			}
		}
	}
	for _, field := range fields {
		if _, enforced := forProvider.Join(field).Get(r.object); !enforced && !r.patched(forProvider.Join(field)) {
			return field
		}
	}
	return nil
}

func leaves(at rules.Path, node any) []rules.Path {
	var found []rules.Path
	switch n := node.(type) {
	case nil:
	case map[string]any:
		for _, key := range tree.SortedKeys(n) {
			if _, isReference := readReference(at.Field(key), n[key]); !isReference {
				found = append(found, leaves(at.Field(key), n[key])...)
			}
		}
	case []any:
		for i, item := range n {
			found = append(found, leaves(at.Index(i), item)...)
		}
	default:
		if len(at) > 0 {
			found = append(found, at)
		}
	}
	return found
}

// fixedSize reports whether some min* field equals its max* neighbour, which leaves an autoscaler nothing to do.
func fixedSize(node any) bool {
	for key, value := range tree.Map(node) {
		rest, isMinimum := strings.CutPrefix(key, "min")
		if (isMinimum && value != nil && tree.Equal(value, tree.Get(node, "max"+rest))) || fixedSize(value) {
			return true
		}
	}
	return slices.ContainsFunc(tree.List(node), fixedSize)
}
