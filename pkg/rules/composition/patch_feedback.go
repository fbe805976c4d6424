package composition

import (
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/flow"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// PatchFeedback finds patches that feed a value back to themselves and never
// settle. It reads every patch, the bases, defaultData and the XRD.
func PatchFeedback() rules.Rule {
	return rules.Rule{
		ID:      "patch-feedback",
		Summary: "Patches feed a value back to themselves and it never settles",
		Explanation: "A cycle of patches between the XR, the environment and composed resources rewrites them for ever if its value grows or " +
			"oscillates, or if it carries a `resourceVersion` or `generation` back to what changes it. " +
			"The rule runs each cycle as Crossplane and the installed function would, and shows its hops and first values.\n\n" +
			"A cycle that settles, is overwritten, or has nothing to give it a first value passes; a value in the XR's spec counts as one. " +
			"It is only a warning if the loop depends on other data, on an unknown function version, on a transform that is not modelled, " +
			"or if a later step of another function could break it.",
		Subjects: rules.Compositions,
		Default:  rules.ModeDeny,
		Check:    checkPatchFeedback,
	}
}

func checkPatchFeedback(in *rules.Input) []rules.Finding {
	report := flow.Analyze(compose.Of(in), flow.Options{})
	var findings []rules.Finding
	for _, loop := range report.Loops {
		message := "These patches loop for ever: " + describeHops(loop) + "."
		if loop.Doubt != "" {
			message = "These patches may loop: " + describeHops(loop) + ". It is not certain: " + loop.Doubt + "."
		}
		findings = append(findings, rules.Finding{
			Path:    loop.At,
			Key:     loop.Key,
			Message: message,
			Hint:    "Read from a field that no patch writes, such as one in the XR's spec, or write the result elsewhere.",
			Proven:  loop.Doubt == "",
		})
	}
	if report.Incomplete {
		findings = append(findings, rules.Finding{
			Path:    rules.NewPath("spec"),
			Key:     "budget",
			Message: "The search for loops ran out of its budget, so some patches were not checked.",
			Hint:    "Split the Composition, or remove patches that read what others write.",
		})
	}
	return findings
}

func describeHops(loop flow.Loop) string {
	text := strings.Join(loop.Hops, " -> ")
	if len(loop.Values) == 0 {
		return text
	}
	end := " and on"
	if loop.Oscillates {
		end = " and round again"
	}
	return text + ", with the values `" + strings.Join(loop.Values, "`, `") + "`" + end
}
