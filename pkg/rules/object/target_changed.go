package object

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// TargetChanged finds an update after which the Object manages something else.
// It reads the group, kind, namespace and name of both manifests.
func TargetChanged() rules.Rule {
	return rules.Rule{
		ID:      "target-changed",
		Summary: "An update makes an Object manage another target and orphans the old one",
		Explanation: "The provider knows its target only from the current manifest. After a change of group, kind, namespace or name it creates a new one and forgets the old.\n\n" +
			"A change of API version alone passes, as does an Object that has created nothing yet or would not delete its target anyway.",
		Subjects: rules.Objects,
		Default:  rules.ModeWarn,
		Check:    checkTargetChanged,
	}
}

func checkTargetChanged(in *rules.Input) []rules.Finding {
	w := writeOf(in)
	if w.old == nil || w.old.Target == w.Target || w.old.Target.Kind == "" || w.Target.Kind == "" || !w.old.Deletes || (!w.old.Claimed() && !w.seen.Exists) {
		return nil
	}
	// A name that a reference fills in appears and disappears with the provider's write-back.
	if w.Fills([]string{"metadata", "name"}) || w.Fills([]string{"metadata", "namespace"}) {
		return nil
	}
	return []rules.Finding{{
		Path:    kubeobject.ManifestPath,
		Key:     w.Target.String(),
		Message: fmt.Sprintf("The target changes from %s to %s, and the provider leaves the first behind.", w.old.Target, w.Target),
		Hint:    "Delete the old target by hand, or replace the Object instead of editing it.",
		Proven:  true,
	}}
}
