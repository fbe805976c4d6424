package kubeobject

import (
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Trimtab's marks in a manifest.
const (
	// DirectiveLabel routes the target's writes to Trimtab. Its value counts the attempts.
	DirectiveLabel = "trimtab.dev/prune"
	// DirectiveAnnotation lists, as JSON, the annotations to delete from the target.
	DirectiveAnnotation = "trimtab.dev/prune-annotations"
	// StampAnnotation changes to make the provider send the manifest again.
	StampAnnotation = "trimtab.dev/resend"

	roundLabelPrefix = "trimtab.dev/round-"
)

var (
	labelsPath      = rules.NewPath("metadata", "labels")
	annotationsPath = rules.NewPath("metadata", "annotations")
)

func isMark(key string) bool {
	return key == DirectiveLabel || key == DirectiveAnnotation || key == StampAnnotation || strings.HasPrefix(key, roundLabelPrefix)
}

// A Spec is the two fields of an Object that hold marks.
type Spec struct {
	Manifest   map[string]any
	References []any
}

// Spec returns the fields as stored.
func (o *Object) Spec() Spec {
	return Spec{Manifest: o.Manifest, References: tree.List(o.Raw, "spec", "references")}
}

// Authored returns the fields without tombstones or the directive. A request
// can hold the old Object's marks, or on a second invocation its own, so both
// snapshots say what to take out. old may be nil.
func (o *Object) Authored(old *Object) Spec {
	var snapshots []Snapshot
	for _, holder := range []*Object{o, old} {
		if holder != nil && strings.Contains(holder.Annotation(SnapshotAnnotation), `"tombstones"`) {
			snapshot, _ := holder.Snapshot()
			snapshots = append(snapshots, snapshot)
		}
	}
	spec := o.Spec()
	labels := map[string]bool{}
	for _, snapshot := range snapshots {
		for _, t := range snapshot.Tombstones {
			if t.Section() == "labels" {
				labels[t.Path[2]] = true
			}
			spec.Manifest = withoutNull(spec.Manifest, t.Path, snapshots[0].Keys)
		}
	}
	// The provider's own write stores the null that it held in memory as "".
	writesBack := old != nil && o.ByProviderAfter(old)
	for key, value := range tree.Map(o.Manifest, "metadata", "labels") {
		if isMark(key) || (writesBack && labels[key] && (value == "" || value == nil)) {
			spec.Manifest = without(spec.Manifest, []string{"metadata", "labels", key}, nil)
		}
	}
	spec.Manifest = without(spec.Manifest, []string{"metadata", "annotations", DirectiveAnnotation}, nil)
	spec.References = slices.DeleteFunc(slices.Clone(spec.References), func(reference any) bool {
		key, ok := o.nulledLabel(reference)
		return ok && (labels[key] || isMark(key))
	})
	return spec
}

func withoutNull(manifest map[string]any, path []string, declared Keys) map[string]any {
	for end := 1; end <= len(path); end++ {
		if value, ok := tree.Lookup(manifest, path[:end]...); ok && value == nil {
			return without(manifest, path[:end], declared)
		}
	}
	return manifest
}

// without removes a field and the maps that only held it, unless the author declared them empty.
func without(manifest map[string]any, path []string, declared Keys) map[string]any {
	if _, ok := tree.Lookup(manifest, path...); !ok {
		return manifest
	}
	for len(path) > 1 && len(tree.Map(manifest, path[:len(path)-1]...)) == 1 {
		if below, ok := declared.At(path[:len(path)-1]); ok && below != nil && len(below) == 0 {
			break
		}
		path = path[:len(path)-1]
	}
	manifest, _, _ = rules.Apply(manifest, []rules.Edit{{Op: rules.Remove, Path: rules.NewPath(path...)}})
	return manifest
}

// WithoutStamp returns the manifest without the stamp.
func WithoutStamp(manifest map[string]any) map[string]any {
	return without(manifest, []string{"metadata", "annotations", StampAnnotation}, nil)
}

// Marks are what makes a merge-patch provider delete keys.
type Marks struct {
	Nulls  [][]string
	Labels []string
	// Annotations go in the directive, which is written if Attempt is set.
	Annotations []string
	Attempt     string
}

// Marked returns the authored fields with marks added.
func (o *Object) Marked(spec Spec, marks Marks) (Spec, error) {
	var edits []rules.Edit
	for _, path := range marks.Nulls {
		edits = append(edits, rules.Edit{Path: rules.NewPath(path...)})
	}
	if marks.Attempt != "" {
		edits = append(edits,
			rules.Edit{Path: labelsPath.Field(DirectiveLabel), Value: marks.Attempt},
			rules.Edit{Path: annotationsPath.Field(DirectiveAnnotation), Value: tree.JSON(append([]string{}, marks.Annotations...))})
	}
	for _, key := range marks.Labels {
		spec.References = append(slices.Clip(spec.References), o.labelTombstone(key))
	}
	var err error
	spec.Manifest, _, err = rules.Apply(spec.Manifest, edits)
	return spec, err
}

// Directed returns the annotations that a manifest's directive lists.
func Directed(manifest map[string]any) []string {
	list, _ := tree.Decode([]byte(`{"keys":` + tree.String(manifest, "metadata", "annotations", DirectiveAnnotation) + `}`))
	return tree.Strings(list, "keys")
}

// EditsTo returns the smallest edits that give the Object these fields.
func (o *Object) EditsTo(spec Spec) []rules.Edit {
	edits := appendDifferences(nil, slices.Clone(ManifestPath), o.Manifest, spec.Manifest)
	current := o.Spec().References
	if len(spec.References) == 0 && len(current) > 0 {
		return append(edits, rules.Edit{Op: rules.Remove, Path: ReferencesPath})
	}
	same := 0
	for same < min(len(current), len(spec.References)) && tree.Equal(current[same], spec.References[same]) {
		same++
	}
	for range current[same:] {
		edits = append(edits, rules.Edit{Op: rules.Remove, Path: ReferencesPath.Index(same)})
	}
	for i := same; i < len(spec.References); i++ {
		edits = append(edits, rules.Edit{Op: rules.Insert, Path: ReferencesPath.Index(i), Value: spec.References[i]})
	}
	return edits
}

func appendDifferences(edits []rules.Edit, at rules.Path, from, to map[string]any) []rules.Edit {
	if tree.Equal(from, to) {
		return edits
	}
	for _, key := range tree.SortedKeys(from) {
		if _, kept := to[key]; !kept {
			edits = append(edits, rules.Edit{Op: rules.Remove, Path: at.Field(key)})
		}
	}
	for _, key := range tree.SortedKeys(to) {
		old, existed := from[key]
		if tree.Map(old) != nil && tree.Map(to, key) != nil {
			edits = appendDifferences(edits, at.Field(key), tree.Map(old), tree.Map(to, key))
		} else if !existed || !tree.Equal(old, to[key]) {
			edits = append(edits, rules.Edit{Path: at.Field(key), Value: to[key]})
		}
	}
	return edits
}
