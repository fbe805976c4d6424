package object

import (
	"fmt"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// OverwrittenLiteral finds a manifest value that a reference replaces.
func OverwrittenLiteral() rules.Rule {
	return rules.Rule{
		ID:      "overwritten-literal",
		Summary: "A patchesFrom overwrites a value written in the manifest",
		Explanation: "The reference wins on the target. The provider also stores the resolved value in the Object's spec and takes the field over, " +
			"so the next server-side apply of the same file fails with a conflict.\n\nValues that the provider stored there itself pass.",
		Subjects: rules.Objects,
		Default:  rules.ModeWarn,
		Check:    checkOverwrittenLiteral,
	}
}

func checkOverwrittenLiteral(in *rules.Input) []rules.Finding {
	w := writeOf(in)
	if (w.old == nil && w.Claimed()) || (w.old != nil && w.ByProviderAfter(w.old)) {
		return nil
	}
	var findings []rules.Finding
	for _, ref := range w.References {
		literal, _ := ref.To.Get(w.Manifest)
		if ref.To == nil || literal == nil || (tree.Map(literal) != nil && len(tree.Map(literal)) == 0) || w.unchanged(ref, literal) {
			continue
		}
		findings = append(findings, rules.Finding{
			Path:    kubeobject.ManifestPath.Join(ref.To),
			Key:     ref.To.String(),
			Message: fmt.Sprintf("%s overwrites this value, and the provider stores the result here, so a later server-side apply conflicts.", ref.Path()),
			Hint:    "Remove the value from the manifest.",
		})
	}
	return findings
}

func (w *write) unchanged(ref kubeobject.Reference, literal any) bool {
	if w.old == nil {
		return false
	}
	before, _ := ref.To.Get(w.old.Manifest)
	return tree.Equal(before, literal) && slices.ContainsFunc(w.old.Filled, ref.To.HasPrefix)
}
