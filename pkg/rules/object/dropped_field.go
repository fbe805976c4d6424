package object

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var stampField = rules.NewPath("metadata", "annotations", kubeobject.StampAnnotation)

// DroppedField makes the provider send a manifest again when the target's CRD
// changes and a field was pruned before. It reads the old Object's status and the CRD's generation.
func DroppedField() rules.Rule {
	return rules.Rule{
		ID:      "dropped-field",
		Summary: "A field that the target's schema dropped is never sent again",
		Explanation: "The API server drops a field that a CRD lacks, but the provider records it as sent. When the CRD or XRD gains the field, nothing sends it again. " +
			"The repair writes the CRD's generation into the manifest's `trimtab.dev/resend` annotation, so the provider patches once when the drop is first seen and once for each change of the CRD.\n\n" +
			"Built-in kinds, zero values and providers on server-side apply pass. For a target in another cluster the rule can only warn.",
		Subjects: rules.Objects,
		Default:  rules.ModeRepair,
		Repairs:  true,
		Check:    checkDroppedField,
		Preserve: carryStamp,
	}
}

func checkDroppedField(in *rules.Input) []rules.Finding {
	w := writeOf(in)
	if in.Origin == rules.File || !w.keepsTarget() {
		return nil
	}
	var findings []rules.Finding
	if edits := carryStamp(in); len(edits) > 0 {
		findings = append(findings, rules.Finding{Path: kubeobject.ManifestPath, Message: "The stamp is carried over.", Repair: edits, Upkeep: true})
	}
	dropped := w.Dropped(w.seen)
	if len(dropped) == 0 {
		return findings
	}
	lacks := rules.Finding{
		Path:    kubeobject.ManifestPath.Join(dropped[0]),
		Key:     listFields(dropped),
		Message: fmt.Sprintf("The provider sent %s, but the target lacks it, as it does when its schema has no such field.", listFields(dropped)),
		Hint:    "Add the field to the target's CRD, then change the manifest so that the provider sends it again.",
	}
	crd, _ := in.Facts.CRD(w.Target.GroupKind)
	if crd == nil || kubeobject.IsLocal(in, w.Config) != rules.Present || w.Mistyped() {
		return append(findings, lacks)
	}
	lacks.Hint = "Add the field to the target's CRD or XRD; it is sent again whenever that changes."
	// The UID tells a re-created CRD from the one before it.
	stamp := fmt.Sprintf("%d-%.8s", crd.Generation, crd.UID)
	if stampOf(w.Object) == stamp || stampOf(w.old) == stamp {
		return append(findings, lacks)
	}
	lacks.Repair = []rules.Edit{{Path: kubeobject.ManifestPath.Join(stampField), Value: stamp}}
	lacks.Recorded = stampOf(w.old) != ""
	return []rules.Finding{lacks}
}

func stampOf(o *kubeobject.Object) string {
	stamp, _ := stampField.Get(o.Manifest)
	return tree.String(stamp)
}

// carryStamp restores a stamp that a PUT dropped, which would cost another patch.
func carryStamp(in *rules.Input) []rules.Edit {
	w := writeOf(in)
	if !w.keepsTarget() || stampOf(w.Object) != "" || stampOf(w.old) == "" || w.Mistyped() {
		return nil
	}
	return []rules.Edit{{Path: kubeobject.ManifestPath.Join(stampField), Value: stampOf(w.old)}}
}
