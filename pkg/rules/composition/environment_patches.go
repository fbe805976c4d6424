package composition

import (
	"fmt"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/ownership"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var sourcePath = rules.NewPath("spec", "environment", "patches")

// EnvironmentPatches moves spec.environment.patches, which Pipeline mode
// ignores, to where the function runs them. It reads spec.environment,
// spec.pipeline, the Function's package tag and the XRD.
func EnvironmentPatches() rules.Rule {
	return rules.Rule{
		ID:      "environment-patches",
		Summary: "Pipeline mode ignores spec.environment.patches",
		Explanation: "Crossplane 1.14 to 1.17 accept `spec.environment.patches` in Pipeline mode and never run them. " +
			"The repair moves them to the front of the first patch-and-transform step, spelled for the installed version of the function.\n\n" +
			"It is all or nothing. The patches stay, with a warning, if there is no such step, or if once moved they would loop, " +
			"write a field that the XRD lacks or types otherwise, format a number with `%d`, or need what that version lacks.",
		Subjects: rules.Compositions,
		Default:  rules.ModeRepair,
		Repairs:  true,
		Check:    checkEnvironmentPatches,
		Preserve: preserveMove,
	}
}

func sourceOf(object rules.Object) []any {
	return tree.List(object, "spec", "environment", "patches")
}

func checkEnvironmentPatches(in *rules.Input) []rules.Finding {
	source := sourceOf(in.Object)
	if !compose.IsPipeline(in.Object) || (len(source) == 0 && len(recordsIn(in.Object)) == 0) {
		return nil
	}
	if len(source) == 0 {
		return upkeep(withdraw(in))
	}
	bare, undo := withoutEarlierMove(in)
	m := planMove(bare, source)
	if m.obstacle != nil {
		return append(upkeep(undo), rules.Finding{
			Path:    m.obstacle.at,
			Key:     "left",
			Message: "Pipeline mode ignores spec.environment.patches, and they were not moved: " + m.obstacle.reason + ".",
			Hint:    m.obstacle.remedy,
		})
	}
	edits := place(in, undo, m.step, m.patches, source)
	if len(edits) == 0 && (keepsSource(in) || in.Origin == rules.File) {
		return nil
	}
	if !keepsSource(in) {
		edits = append(edits, removeSource(in))
	}
	moved := rules.Finding{
		Path:     sourcePath,
		Key:      "moved",
		Message:  fmt.Sprintf("Pipeline mode ignores these patches; they belong in the input of step %s.", m.step.Name),
		Hint:     "`trimtab fix` moves them in the file.",
		Proven:   true,
		Repair:   edits,
		Recorded: len(recordsIn(in.OldObject)) > 0,
	}
	return append([]rules.Finding{moved}, m.notes(in.Policy)...)
}

func upkeep(edits []rules.Edit) []rules.Finding {
	if len(edits) == 0 {
		return nil
	}
	return []rules.Finding{{Path: sourcePath, Key: "withdrawn", Message: "The copies of these patches are out of date.", Repair: edits, Upkeep: true}}
}

// removeSource leaves an empty spec.environment on the server, so that the
// field's owner keeps its record of the patches.
func removeSource(in *rules.Input) rules.Edit {
	if in.Origin == rules.File && len(tree.Map(in.Object, "spec", "environment")) == 1 {
		return rules.Edit{Op: rules.Remove, Path: sourcePath[:2]}
	}
	return rules.Edit{Op: rules.Remove, Path: sourcePath}
}

// keepsSource reports whether the ignored original must stay: Helm 3 sends only
// the difference between two manifests, and Argo CD would fight its removal.
func keepsSource(in *rules.Input) bool {
	if in.Origin == rules.File {
		return false
	}
	if handling := in.Policy.EnvironmentPatches.Source; handling != rules.SourceAuto {
		return handling == rules.SourceKeep
	}
	labels, annotations := tree.Map(in.Object, "metadata", "labels"), tree.Map(in.Object, "metadata", "annotations")
	if labels["app.kubernetes.io/managed-by"] == "Helm" || annotations["meta.helm.sh/release-name"] != nil ||
		labels["app.kubernetes.io/instance"] != nil || labels["argocd.argoproj.io/instance"] != nil ||
		annotations["argocd.argoproj.io/tracking-id"] != nil {
		return true
	}
	needsSource := func(manager string) bool {
		return slices.Contains([]string{"helm", "argocd-controller", "argocd-application-controller"}, manager)
	}
	return needsSource(in.FieldManager) ||
		slices.ContainsFunc(ownership.Of(in.Object), func(e ownership.Entry) bool { return needsSource(e.Manager) })
}

// withdrawn tells a source that the writer removed from one that Trimtab did,
// earlier or on this request's first invocation: only the first loses its owner.
func withdrawn(in *rules.Input) bool {
	if tree.Get(in.Object, "spec", "environment", "patches") != nil {
		return true
	}
	now, before := ownership.Of(in.Object).Owning("spec", "environment", "patches"), ownership.Of(in.OldObject).Owning("spec", "environment", "patches")
	if len(sourceOf(in.OldObject)) == 0 {
		return len(before.Applied()) > 0 && len(now.Applied()) == 0
	}
	return len(now) == 0 && slices.EqualFunc(recordsIn(in.Object), recordsIn(in.OldObject), func(a, b record) bool { return a.text == b.text })
}

// withdraw takes the copies back once their source has been removed.
func withdraw(in *rules.Input) []rules.Edit {
	if in.Origin != rules.Admission || !withdrawn(in) {
		return nil
	}
	// From Crossplane 1.18 the source is gone because the schema lost it.
	crd, _ := in.Facts.CRD(rules.CompositionKind)
	upgraded := crd != nil && !slices.Contains(crd.SpecFields, "environment")
	var edits []rules.Edit
	for _, r := range recordsIn(in.Object) {
		if byHand := r.listIsWriters(in); byHand || !upgraded {
			edits = append(edits, r.undo(!byHand)...)
		}
	}
	return edits
}

// preserveMove puts back the copies that the old object had, if their source is unchanged.
func preserveMove(in *rules.Input) []rules.Edit {
	source := sourceOf(in.Object)
	if len(source) == 0 {
		return withdraw(in)
	}
	bare, undo := withoutEarlierMove(in)
	step := bare.FirstOf(compose.PatchAndTransform)
	for _, old := range recordsIn(in.OldObject) {
		if step == nil || old.source != tree.Hash(source) || len(old.copies()) == 0 {
			continue
		}
		edits := place(in, undo, step, old.copies(), source)
		if len(sourceOf(in.OldObject)) == 0 {
			edits = append(edits, removeSource(in))
		}
		return edits
	}
	return undo
}
