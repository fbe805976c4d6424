package object

import (
	"fmt"

	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	// maxSnapshot is the size budget of the annotation.
	maxSnapshot = 64 << 10
	// annotationReserve leaves room for the annotations that the provider adds later.
	annotationReserve = 4 << 10
)

var snapshotPath = rules.NewPath("metadata", "annotations", kubeobject.SnapshotAnnotation)

// RemovedKeys makes a merge-patch provider delete the keys that left an
// Object's manifest. It reads both manifests, and the old Object's snapshot and status.
func RemovedKeys() rules.Rule {
	return rules.Rule{
		ID:      "removed-keys",
		Summary: "A key removed from an Object's manifest stays on the target",
		Explanation: "Unless it uses server-side apply (the default from v1.2), provider-kubernetes sends the manifest as a merge patch, which never removes a key. " +
			"The repair keeps the manifest's key paths in the `trimtab.dev/last-applied` annotation, and turns each removed key into a tombstone until the provider has deleted it.\n\n" +
			"Keys that another manager or another Object sets, `patchesFrom` targets, `spec.replicas` and known fixed fields are left. " +
			"Annotations are pruned only if the target is known to be in this cluster.",
		Subjects: rules.Objects,
		Default:  rules.ModeRepair,
		Repairs:  true,
		Check:    checkRemovedKeys,
		Preserve: preserveTombstones,
	}
}

func checkRemovedKeys(in *rules.Input) []rules.Finding {
	w := writeOf(in)
	if in.Origin == rules.File || w.Target.Kind == "" || w.Mistyped() {
		return nil
	}
	p := &pruning{write: w, in: in, authored: w.Authored(w.old)}
	snapshot, marks := "", kubeobject.Marks{}
	if w.Updates {
		p.keys = w.KeysOf(p.authored.Manifest)
		p.settled = w.NewSnapshot(p.keys, nil).String()
		p.collect()
		if snapshot = p.settled; len(p.pending) > 0 {
			snapshot = w.NewSnapshot(p.keys, p.pending).String()
		}
		if fits(in.Object, snapshot) {
			marks = p.marks()
		} else {
			snapshot, p.added = "", nil
			p.warn(snapshotPath, "size", "The manifest has too many keys for a snapshot, so removed keys stay on the target.", "Split it, or use server-side apply.")
		}
	}
	spec, err := w.Marked(p.authored, marks)
	if err != nil {
		p.warn(kubeobject.ManifestPath, "unmarkable", "A tombstone cannot be written: "+err.Error()+".", "Correct that field's type.")
		return p.warnings
	}
	return p.findings(append(w.EditsTo(spec), snapshotEdits(w.Object, snapshot)...))
}

func fits(object rules.Object, snapshot string) bool {
	total := len(kubeobject.SnapshotAnnotation) + len(snapshot) + annotationReserve
	for key, value := range tree.Map(object, "metadata", "annotations") {
		if key != kubeobject.SnapshotAnnotation {
			total += len(key) + len(tree.String(value))
		}
	}
	return len(snapshot) <= maxSnapshot && total <= validation.TotalAnnotationSizeLimitB
}

func snapshotEdits(o *kubeobject.Object, snapshot string) []rules.Edit {
	switch snapshot {
	case o.Annotation(kubeobject.SnapshotAnnotation):
		return nil
	case "":
		return []rules.Edit{{Op: rules.Remove, Path: snapshotPath}}
	}
	return []rules.Edit{{Path: snapshotPath, Value: snapshot}}
}

func (p *pruning) findings(edits []rules.Edit) []rules.Finding {
	if p.in.Origin == rules.Stored && len(p.carried) > 0 {
		p.warn(snapshotPath, "pending", fmt.Sprintf("%d tombstone(s) are pending.", len(p.carried)),
			"They retire once the provider has applied them; wait for that before uninstalling Trimtab.")
	}
	switch {
	case len(edits) == 0:
		return p.warnings
	case len(p.added) == 0:
		return append(p.warnings, rules.Finding{Path: snapshotPath, Message: "The snapshot and tombstones are kept up to date.", Repair: edits, Upkeep: true})
	}
	return append(p.warnings, rules.Finding{
		Path:    kubeobject.ManifestPath,
		Key:     listFields(p.added),
		Message: fmt.Sprintf("The provider's merge patch would leave %s on the target.", listFields(p.added)),
		Hint:    "A tombstone, which goes away by itself, makes the provider delete it.",
		Repair:  edits,
	})
}

// preserveTombstones keeps the old marks while the author's fields are
// unchanged. After an edit it takes them out: a key removed while the rule is
// lifted is meant to stay, and a stale tombstone could delete one that came back.
func preserveTombstones(in *rules.Input) []rules.Edit {
	w := writeOf(in)
	if w.old == nil || w.Target.Kind == "" || w.Mistyped() {
		return nil
	}
	now, before := w.Authored(w.old), w.old.Authored(nil)
	unchanged := tree.Equal(kubeobject.WithoutStamp(now.Manifest), kubeobject.WithoutStamp(before.Manifest)) && tree.Equal(now.References, before.References)
	if !unchanged || !w.keepsTarget() || w.CreatesAfter(w.old) || w.seen.Mode == kubeobject.ServerSide {
		return append(w.EditsTo(now), snapshotEdits(w.Object, "")...)
	}
	return append(w.EditsTo(w.old.Spec()), snapshotEdits(w.Object, w.old.Annotation(kubeobject.SnapshotAnnotation))...)
}
