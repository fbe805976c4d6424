package composition

import (
	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/ownership"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	resolveAlways      = "Always"
	kubectlLastApplied = "kubectl.kubernetes.io/last-applied-configuration"
)

var resolvePath = rules.NewPath("spec", "environment", "policy", "resolve")

// ResolvePolicy defaults spec.environment.policy.resolve to Always, since an XR
// otherwise keeps the EnvironmentConfigs that it found first.
func ResolvePolicy() rules.Rule {
	return rules.Rule{
		ID:      "resolve-policy",
		Summary: "An XR never picks up an EnvironmentConfig that appears later",
		Explanation: "On Crossplane 1.13 to 1.17 an XR stores the EnvironmentConfigs that it found first and does not look again. " +
			"The repair sets `spec.environment.policy.resolve: Always` where `environmentConfigs` is not empty and `resolve` is omitted.\n\n" +
			"An explicit `IfNotPresent` is kept. Where `Always` could flap (see `selector-flap`), the policy is left and a warning says why.",
		Subjects: rules.Compositions,
		Default:  rules.ModeRepair,
		Repairs:  true,
		Check:    checkResolvePolicy,
		Preserve: preserveResolvePolicy,
	}
}

func configsOf(object rules.Object) []any {
	return tree.List(object, "spec", "environment", "environmentConfigs")
}

func checkResolvePolicy(in *rules.Input) []rules.Finding {
	policy := tree.Get(in.Object, "spec", "environment", "policy")
	if len(configsOf(in.Object)) == 0 || (policy != nil && tree.Map(policy) == nil) {
		return nil
	}
	omitted := tree.Get(policy, "resolve") == nil
	if !omitted && (in.Origin != rules.Admission || !defaulted(in.Object)) {
		return nil
	}
	flaps := flapsOf(in)
	if len(flaps) == 0 {
		if !omitted {
			return nil
		}
		return []rules.Finding{{
			Path:     resolvePath,
			Message:  staleEnvironment(in.Object),
			Hint:     "Write `resolve: Always`, or `IfNotPresent` to opt out.",
			Proven:   true,
			Repair:   []rules.Edit{{Path: resolvePath, Value: resolveAlways}},
			Recorded: defaulted(in.OldObject),
		}}
	}
	left := rules.Finding{
		Path:    resolvePath,
		Key:     "left",
		Message: "It was not set to Always, which could flap: " + flaps[0].reason + ".",
		Hint:    flaps[0].remedy + " Or write `resolve: IfNotPresent`.",
	}
	if omitted {
		return []rules.Finding{left}
	}
	if !defaulted(in.OldObject) {
		return nil
	}
	// The default outlives a merge or an apply, and this edit has made it unsafe.
	return []rules.Finding{{Path: resolvePath, Repair: []rules.Edit{{Op: rules.Remove, Path: resolvePath}}, Upkeep: true}, left}
}

func staleEnvironment(object rules.Object) string {
	if compose.IsPipeline(object) {
		return "It is omitted. Pipeline mode resolves at every reconcile anyway, but in Resources mode XRs would miss later EnvironmentConfigs."
	}
	return "Without it, XRs can keep the EnvironmentConfigs that they found first and miss later ones."
}

// defaulted reports whether Always is there although nobody wrote it.
func defaulted(object rules.Object) bool {
	if value, _ := resolvePath.Get(object); value != resolveAlways {
		return false
	}
	owners := ownership.Of(object)
	if len(owners) == 0 || len(owners.Owning("spec", "environment", "policy", "resolve")) > 0 {
		return false
	}
	_, written := resolvePath.Get(lastApplied(object))
	return !written
}

func lastApplied(object rules.Object) rules.Object {
	applied, _ := tree.Decode([]byte(tree.String(object, "metadata", "annotations", kubectlLastApplied)))
	return applied
}

func preserveResolvePolicy(in *rules.Input) []rules.Edit {
	if _, set := resolvePath.Get(in.Object); set || !defaulted(in.OldObject) || !tree.Equal(configsOf(in.Object), configsOf(in.OldObject)) {
		return nil
	}
	return []rules.Edit{{Path: resolvePath, Value: resolveAlways}}
}
