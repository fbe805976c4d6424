package managed

import (
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// EmptyValue finds empty values that the composer writes and another
// controller takes away again. It reads the bases of Usages and Objects.
func EmptyValue() rules.Rule {
	return rules.Rule{
		ID:      "empty-value",
		Summary: "An empty matchLabels or label value is added and removed over and over",
		Explanation: "The Usage controller drops an empty `matchLabels`, and Pipeline mode applies it again. " +
			"An empty label value in a composed Object's manifest is reported to keep Crossplane and the provider busy in the same way.\n\n" +
			"Empty values that mean something (`podSelector: {}`), placeholders that a patch fills, and Crossplane's own labels pass.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    checkEmptyValue,
	}
}

func checkEmptyValue(in *rules.Input) []rules.Finding {
	if !compose.IsPipeline(in.Object) {
		return nil
	}
	var findings []rules.Finding
	for _, r := range resourcesOf(in) {
		report := func(field rules.Path, message, hint string) {
			if !r.patched(field) {
				findings = append(findings, rules.Finding{Path: r.path(field), Key: r.key(field), Message: message, Hint: hint})
			}
		}
		if strings.HasSuffix(r.kind.Kind, "Usage") && strings.HasSuffix(r.kind.Group, ".crossplane.io") {
			for _, side := range []string{"by", "of"} {
				if labels := tree.Map(r.object, "spec", side, "resourceSelector", "matchLabels"); labels != nil && len(labels) == 0 {
					report(rules.NewPath("spec", side, "resourceSelector", "matchLabels"),
						"The Usage controller removes this empty map and the composer adds it again, several times a second.", "Remove it.")
				}
			}
		}
		if r.kind == rules.ObjectKind || r.kind == rules.NamespacedObjectKind {
			labels := tree.Map(r.object, "spec", "forProvider", "manifest", "metadata", "labels")
			for _, key := range tree.SortedKeys(labels) {
				if labels[key] == "" && !strings.HasPrefix(key, "crossplane.io/") {
					report(rules.NewPath("spec", "forProvider", "manifest", "metadata", "labels", key),
						"An empty label value in a composed Object can make Crossplane and the provider rewrite it without end.", "Give it a value, or remove it.")
				}
			}
		}
	}
	return findings
}
