package kubeobject

import (
	"cmp"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Fields that references read.
var (
	ObservedPath    = rules.NewPath("status", "atProvider", "manifest")
	ResourceVersion = rules.NewPath("metadata", "resourceVersion")
)

// A Reference is one entry of spec.references.
type Reference struct {
	Index  int
	Source rules.Ref
	// From and To are nil unless a value is copied. To lies in the manifest.
	From, To rules.Path
	// Overwritten is set if a later reference writes the same field.
	Overwritten bool
}

// Path leads to the reference.
func (r Reference) Path() rules.Path { return ReferencesPath.Index(r.Index) }

// Lands reports whether the copied value reaches the target's content.
func (r Reference) Lands() bool {
	if r.To == nil || r.Overwritten || r.To[0].Key == "status" {
		return false
	}
	return r.To[0].Key != "metadata" || (len(r.To) > 1 && (r.To[1].Key == "labels" || r.To[1].Key == "annotations"))
}

// CopiesVersion reports whether the target changes whenever the source does.
func (r Reference) CopiesVersion() bool {
	return r.Lands() && (ResourceVersion.HasPrefix(r.From) || (Is(r.Source.GroupKind) && ObservedPath.Join(ResourceVersion).HasPrefix(r.From)))
}

// ReadsStatus reports whether the source is an Object that must have observed its target.
func (r Reference) ReadsStatus() bool {
	return Is(r.Source.GroupKind) && r.From.HasPrefix(ObservedPath)
}

// readReferences leaves out the references that carry a label's tombstone.
func (o *Object) readReferences(list []any) {
	for i, raw := range list {
		source, copies := tree.Map(raw, "patchesFrom"), true
		if source == nil {
			source, copies = tree.Map(raw, "dependsOn"), false
		}
		ref := Reference{Index: i, Source: o.sourceOf(source)}
		if _, isTombstone := o.nulledLabel(raw); isTombstone || ref.Source.Name == "" {
			continue
		}
		if from := tree.String(source, "fieldPath"); copies {
			ref.From, ref.To = parse(from), parse(cmp.Or(tree.String(raw, "toFieldPath"), from))
		}
		if ref.From == nil || ref.To == nil {
			ref.From, ref.To = nil, nil
		} else {
			o.Filled = append(o.Filled, ref.To)
		}
		o.References = append(o.References, ref)
	}
	written := map[string]bool{}
	for i, ref := range slices.Backward(o.References) {
		for end := 1; end <= len(ref.To); end++ {
			o.References[i].Overwritten = o.References[i].Overwritten || written[ref.To[:end].String()]
		}
		written[ref.To.String()] = true
	}
}

func (o *Object) sourceOf(source map[string]any) rules.Ref {
	kind := rules.KindOf(cmp.Or(tree.String(source, "apiVersion"), o.Ref.Group+"/v1alpha1"), cmp.Or(tree.String(source, "kind"), "Object"))
	return normalise(rules.Ref{GroupKind: kind, Namespace: tree.String(source, "namespace"), Name: tree.String(source, "name")})
}

func parse(text string) rules.Path {
	if path, err := rules.ParsePath(text); text != "" && err == nil && len(path) > 0 {
		return path
	}
	return nil
}

// nulledLabel returns the label that a tombstone reference deletes. The API
// server turns a null label in the manifest into "", but an empty fieldPath
// makes the provider put a null there in memory.
func (o *Object) nulledLabel(reference any) (string, bool) {
	source := tree.Map(reference, "patchesFrom")
	if source["fieldPath"] != "" || o.sourceOf(source) != o.Ref {
		return "", false
	}
	to := parse(tree.String(reference, "toFieldPath"))
	if len(to) != 3 || !to.HasPrefix(labelsPath) {
		return "", false
	}
	return to[2].Key, true
}

// labelTombstone keeps one that is there, which may name another API version.
func (o *Object) labelTombstone(key string) any {
	for _, reference := range o.Spec().References {
		if nulled, ok := o.nulledLabel(reference); ok && nulled == key {
			return reference
		}
	}
	source := map[string]any{"apiVersion": o.Raw["apiVersion"], "kind": "Object", "name": o.Ref.Name, "fieldPath": ""}
	if o.Ref.Namespace != "" {
		source["namespace"] = o.Ref.Namespace
	}
	// In brackets, a key of digits would be read as a list index.
	to := "metadata.labels[" + key + "]"
	if path := parse(to); len(path) == 3 && path[2].IsIndex {
		to = "metadata.labels['" + key + "']"
	}
	return map[string]any{"patchesFrom": source, "toFieldPath": to}
}
