package composition

import (
	"fmt"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/gotemplate"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// TemplateRandom finds Go templates that render something else at every
// reconcile. It reads the inline templates of function-go-templating steps.
func TemplateRandom() rules.Rule {
	return rules.Rule{
		ID:      "template-random",
		Summary: "A Go template renders a new random value or time at every reconcile",
		Explanation: "A template runs at every reconcile, so `randAlphaNum`, `uuidv4`, `now` and the like rewrite the resource each time.\n\n" +
			"A call passes if it is a fallback for something observed: inside an `if` or `with` on observed state, beside it in `default` or `dig`, " +
			"or in a variable that observed state can overwrite. The template is parsed, so the word `now` in text does not count.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    checkTemplateRandom,
	}
}

func checkTemplateRandom(in *rules.Input) []rules.Finding {
	var findings []rules.Finding
	for _, step := range compose.Of(in).Steps {
		if step.Kind != compose.GoTemplate {
			continue
		}
		field, text := "template", tree.String(step.Input, "inline", "template")
		if text == "" {
			field, text = "templates", strings.Join(tree.Strings(step.Input, "inline", "templates"), "\n---\n")
		}
		left, right := tree.String(step.Input, "delims", "left"), tree.String(step.Input, "delims", "right")
		for _, call := range gotemplate.UnguardedCalls(text, left, right) {
			findings = append(findings, rules.Finding{
				Path:    step.Path.Field("inline", field),
				Key:     step.Name + " " + call.Function,
				Message: fmt.Sprintf("%s, on line %d of the template, gives a new value at every reconcile, so what it renders is rewritten for ever.", call.Function, call.Line),
				Hint:    "Use it only as the fallback for the observed value, or derive the value from the XR's UID.",
			})
		}
	}
	return findings
}
