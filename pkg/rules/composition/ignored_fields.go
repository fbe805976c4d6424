package composition

import (
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// IgnoredFields finds parts of a Composition that its mode, or its version of
// Crossplane, never reads. It reads the top of spec and kubectl's last-applied annotation.
func IgnoredFields() rules.Rule {
	return rules.Rule{
		ID:      "ignored-fields",
		Summary: "A Composition has fields that its mode or its Crossplane version ignores",
		Explanation: "Pipeline mode ignores `spec.resources` and `spec.patchSets`, and Resources mode, the default on Crossplane 1, ignores `spec.pipeline`. " +
			"From 1.18 the API server drops `spec.environment`; after a lenient `kubectl apply` it survives only in the last-applied annotation.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    checkIgnoredFields,
	}
}

func checkIgnoredFields(in *rules.Input) []rules.Finding {
	spec := tree.Map(in.Object, "spec")
	var findings []rules.Finding
	report := func(field, message, hint string) {
		findings = append(findings, rules.Finding{Path: rules.NewPath("spec", field), Key: field, Message: message, Hint: hint, Proven: true})
	}
	if compose.IsPipeline(in.Object) {
		for _, field := range []string{"resources", "patchSets"} {
			if len(tree.List(spec, field)) > 0 {
				report(field, "Pipeline mode ignores this field.", "Move it into the input of a patch-and-transform step.")
			}
		}
	} else if mode := spec["mode"]; (mode == nil || mode == "Resources") && len(tree.List(spec, "pipeline")) > 0 {
		report("pipeline", "Resources mode, the default on Crossplane 1, ignores this field.", "Write `mode: Pipeline`.")
	}
	if spec["environment"] == nil && environmentWasDropped(in.Object) {
		report("environment", "kubectl sent this field and the API server dropped it, as it does from Crossplane 1.18: XRs get no environment.",
			"Convert the file with `trimtab fix --crossplane-version 1.18`.")
	}
	return findings
}

func environmentWasDropped(object rules.Object) bool {
	// Most annotations can be ruled out without decoding a second copy of the Composition.
	if !strings.Contains(tree.String(object, "metadata", "annotations", kubectlLastApplied), `"environment":{`) {
		return false
	}
	applied := lastApplied(object)
	// An annotation that disagrees with the steps is left over from before a conversion.
	sameSteps := len(tree.List(applied, "spec", "pipeline")) == len(tree.List(object, "spec", "pipeline"))
	return sameSteps && len(tree.Map(applied, "spec", "environment")) > 0
}
