package composition

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// AppendingMerge finds appendSlice on an object that holds a list, which grows
// at every reconcile in Resources mode. It reads the patches, the base and the XRD.
func AppendingMerge() rules.Rule {
	return rules.Rule{
		ID:      "appending-merge",
		Summary: "appendSlice on an object that holds a list grows that list at every reconcile",
		Explanation: "Resources mode merges such a patch into the live resource, and removes duplicates only if the patched field is itself the list. " +
			"A list inside a patched object gains its items again each time.\n\n" +
			"`appendSlice` directly on a list passes. In Pipeline mode the list grows only if it is fed back, which `patch-feedback` finds.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    checkAppendingMerge,
	}
}

func checkAppendingMerge(in *rules.Input) []rules.Finding {
	c := compose.Of(in)
	if c.Pipeline {
		return nil
	}
	var findings []rules.Finding
	for _, t := range c.Templates() {
		for _, p := range t.Patches {
			// Crossplane merges with the live resource only where toFieldPath is written out.
			if !p.Merge.Append || p.From != compose.XR || p.Raw["toFieldPath"] == nil || !mergesNestedList(c, t, p) {
				continue
			}
			findings = append(findings, rules.Finding{
				Path:    p.Path(),
				Key:     t.Name + " " + p.Target.String(),
				Message: fmt.Sprintf("A list inside %s of resource %s gains its items again at every reconcile.", p.Target, t.Name),
				Hint:    "Patch the list itself with appendSlice, or drop the option.",
			})
		}
	}
	return findings
}

func mergesNestedList(c *compose.Composition, t *compose.Template, p *compose.Patch) bool {
	if literal, _ := p.Target.Get(t.Base); holdsList(tree.Map(literal)) {
		return true
	}
	schema, _ := c.XRField(p.Sources[0])
	return len(p.Transforms) == 0 && !p.Combines() && schema != nil && schema.Type == "object" && declaresList(schema)
}

func holdsList(m map[string]any) bool {
	for _, value := range m {
		if len(tree.List(value)) > 0 || holdsList(tree.Map(value)) {
			return true
		}
	}
	return false
}

func declaresList(schema *rules.Schema) bool {
	if schema == nil {
		return false
	}
	for _, property := range schema.Properties {
		if declaresList(property) {
			return true
		}
	}
	return schema.Type == "array" || declaresList(schema.Element)
}
