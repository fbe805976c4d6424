package object

import (
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// AnnotationDirective is the half of removed-keys that runs on the target,
// because the provider's patch cannot delete an annotation. It reads the
// target's labels and its last-applied annotation.
func AnnotationDirective() rules.Rule {
	return rules.Rule{
		ID:      "annotation-directive",
		Summary: "Deletes from a target the annotations that left its Object's manifest",
		Explanation: "provider-kubernetes cannot send the deletion of an annotation. `removed-keys` therefore puts a directive in the manifest: " +
			"the label `trimtab.dev/prune` and a list of keys. When the provider writes that to the target, this rule deletes the listed annotations and the directive.\n\n" +
			"It only cleans up after `removed-keys`, so it acts in every mode; switch that rule off instead.",
		Subjects: rules.Compositions | rules.Objects | rules.Others,
		Default:  rules.ModeRepair,
		Repairs:  true,
		Check:    checkDirective,
		Preserve: followDirective,
	}
}

func checkDirective(in *rules.Input) []rules.Finding {
	edits := followDirective(in)
	if len(edits) == 0 {
		return nil
	}
	return []rules.Finding{{
		Path:    rules.NewPath("metadata", "labels", kubeobject.DirectiveLabel),
		Message: "The directive and the annotations that it lists are deleted.",
		Repair:  edits,
		Upkeep:  true,
	}}
}

// followDirective takes the list from what the provider last sent. The live
// annotation may be left from an outage and name a key that has come back.
func followDirective(in *rules.Input) []rules.Edit {
	if in.Origin == rules.File || tree.Get(in.Object, "metadata", "labels", kubeobject.DirectiveLabel) == nil {
		return nil
	}
	remove := func(section, key string) rules.Edit {
		return rules.Edit{Op: rules.Remove, Path: rules.NewPath("metadata", section, key)}
	}
	edits := []rules.Edit{remove("labels", kubeobject.DirectiveLabel), remove("annotations", kubeobject.DirectiveAnnotation)}
	sent := kubeobject.LastSent(in.Object)
	for _, key := range kubeobject.Directed(sent) {
		if tree.Get(sent, "metadata", "annotations", key) == nil {
			edits = append(edits, remove("annotations", key))
		}
	}
	return edits
}
