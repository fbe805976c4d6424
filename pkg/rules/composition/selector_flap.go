package composition

import (
	"fmt"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/flow"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// SelectorFlap finds EnvironmentConfig selectors whose outcome can change at
// every reconcile. It reads the selectors and the patches that write the XR.
func SelectorFlap() rules.Rule {
	return rules.Rule{
		ID:      "selector-flap",
		Summary: "An EnvironmentConfig selector can give another result at every reconcile",
		Explanation: "With `resolve: Always`, and always in Pipeline mode, selectors run at every reconcile. " +
			"They flap if a patch rewrites, from the environment, the XR field that they read, or if several configs tie on `sortByFieldPath`.\n\n" +
			"Whether that happens depends on the configs' data, so this is never a denial.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    checkSelectorFlap,
	}
}

type flap struct {
	at             rules.Path
	reason, remedy string
}

func checkSelectorFlap(in *rules.Input) []rules.Finding {
	if resolve, _ := resolvePath.Get(in.Object); resolve != resolveAlways && !compose.IsPipeline(in.Object) {
		return nil
	}
	var findings []rules.Finding
	for _, f := range flapsOf(in) {
		findings = append(findings, rules.Finding{
			Path:    f.at,
			Key:     f.reason,
			Message: "The environment is resolved at every reconcile and can flap without end: " + f.reason + ".",
			Hint:    f.remedy,
		})
	}
	return findings
}

func flapsOf(in *rules.Input) []flap {
	var flaps []flap
	selects := false
	for i, source := range configsOf(in.Object) {
		if tree.String(source, "type") != "Selector" {
			continue
		}
		selects = true
		sortBy := tree.String(source, "selector", "sortByFieldPath")
		if tree.String(source, "selector", "mode") == "Multiple" && !slices.Contains([]string{"", "metadata.name", "metadata.uid"}, sortBy) {
			flaps = append(flaps, flap{
				at:     rules.NewPath("spec", "environment", "environmentConfigs").Index(i).Field("selector", "sortByFieldPath"),
				reason: fmt.Sprintf("configs that tie on %s come in another order each time", sortBy),
				remedy: "Sort by metadata.name.",
			})
		}
	}
	if !selects && len(configsOf(in.Object)) > 0 {
		return flaps
	}
	for _, feedback := range flow.SelectorFeedback(compose.Of(in), flow.Options{}) {
		flaps = append(flaps, flap{
			at:     feedback.Selector,
			reason: fmt.Sprintf("XR %s -> selector -> environment -> XR %[1]s", feedback.Field),
			remedy: "Select by a field that no patch writes.",
		})
	}
	return flaps
}
