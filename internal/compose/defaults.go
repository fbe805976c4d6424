package compose

import (
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A Default is a field that Crossplane fills in for Resources mode and that the
// function demands.
type Default struct {
	// Field is relative to the patch or template that lacks it.
	Field rules.Path
	Value string
}

// MissingDefaults returns what a patch's transforms leave out.
func MissingDefaults(p *Patch) []Default {
	var missing []Default
	for i, transform := range p.Transforms {
		kind := tree.String(transform, "type")
		settings := tree.Map(transform, kind)
		at := func() rules.Path { return rules.NewPath("transforms").Index(i).Field(kind) }
		switch {
		case kind == "string" && settings["type"] == nil && settings["fmt"] != nil:
			missing = append(missing, Default{at().Field("type"), "Format"})
		case kind == "math" && settings["type"] == nil && settings["multiply"] != nil:
			missing = append(missing, Default{at().Field("type"), "Multiply"})
		case kind == "match":
			for j, pattern := range tree.List(settings, "patterns") {
				if tree.Get(pattern, "type") == nil && tree.Get(pattern, "literal") != nil {
					missing = append(missing, Default{at().Field("patterns").Index(j).Field("type"), "literal"})
				}
			}
		}
	}
	return missing
}

// MissingTemplateDefaults returns what a template's connection details and readiness checks leave out.
func MissingTemplateDefaults(t *Template) []Default {
	raw, _ := rules.NewPath("resources").Index(t.Index).Get(t.Step.Input)
	var missing []Default
	for i, item := range tree.List(raw, "connectionDetails") {
		detail := tree.Map(item)
		at := rules.NewPath("connectionDetails").Index(i)
		if kind := connectionType(detail); detail["type"] == nil && kind != "" {
			missing = append(missing, Default{at.Field("type"), kind})
		}
		if key := tree.String(detail, "fromConnectionSecretKey"); detail["name"] == nil && key != "" {
			missing = append(missing, Default{at.Field("name"), key})
		}
	}
	for i, check := range tree.List(raw, "readinessChecks") {
		condition := tree.Map(check, "matchCondition")
		for _, d := range [][2]string{{"type", "Ready"}, {"status", "True"}} {
			if condition != nil && condition[d[0]] == nil {
				missing = append(missing, Default{rules.NewPath("readinessChecks").Index(i).Field("matchCondition", d[0]), d[1]})
			}
		}
	}
	return missing
}

// connectionType infers the type in the order that Resources mode does.
func connectionType(detail map[string]any) string {
	switch {
	case detail["value"] != nil:
		return "FromValue"
	case detail["fromConnectionSecretKey"] != nil:
		return "FromConnectionSecretKey"
	case detail["fromFieldPath"] != nil:
		return "FromFieldPath"
	}
	return ""
}
