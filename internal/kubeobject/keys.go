package kubeobject

import (
	"maps"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Keys is a tree of map keys. A nil value stands for a scalar or a list, which
// a merge patch replaces whole.
type Keys map[string]Keys

// KeysOf returns the keys that a manifest without marks declares and that
// could be pruned. A Secret's stringData is listed as the data that it becomes.
func (o *Object) KeysOf(manifest map[string]any) Keys {
	keys := keysOf(o.content(manifest))
	for _, filled := range o.Filled {
		keys.cut(o.stored(filled))
	}
	return keys
}

// content returns the part of a manifest that a merge patch can prune.
func (o *Object) content(manifest map[string]any) map[string]any {
	content := make(map[string]any, len(manifest))
	for key, value := range manifest {
		if key != "apiVersion" && key != "kind" && key != "metadata" && key != "status" {
			content[key] = value
		}
	}
	metadata := map[string]any{}
	for _, section := range []string{"labels", "annotations"} {
		entries := maps.Clone(tree.Map(manifest, "metadata", section))
		maps.DeleteFunc(entries, func(key string, _ any) bool { return isMark(key) || key == lastAppliedAnnotation })
		if len(entries) > 0 {
			metadata[section] = entries
		}
	}
	if len(metadata) > 0 {
		content["metadata"] = metadata
	}
	if o.IsSecret() {
		foldStringData(content)
	}
	return content
}

// stored returns where a manifest's field ends up on the target.
func (o *Object) stored(field rules.Path) rules.Path {
	if o.IsSecret() && field[0].Key == "stringData" {
		return rules.NewPath("data").Join(field[1:])
	}
	return field
}

// Fills reports whether a reference or a patch writes at, above or below path.
func (o *Object) Fills(path []string) bool {
	field := rules.NewPath(path...)
	return slices.ContainsFunc(o.Filled, func(filled rules.Path) bool { return o.stored(filled).Overlaps(field) })
}

func keysOf(m map[string]any) Keys {
	keys := make(Keys, len(m))
	for key, value := range m {
		switch child := value.(type) {
		case nil:
		case map[string]any:
			// A map of nothing but nulls declares nothing.
			if below := keysOf(child); len(below) > 0 || len(child) == 0 {
				keys[key] = below
			}
		default:
			keys[key] = nil
		}
	}
	return keys
}

// cut removes a field, and the maps that only led to it. The provider stores
// resolved values in the manifest, and they are not the author's keys.
func (k Keys) cut(field rules.Path) {
	below, ok := k[field[0].Key]
	switch {
	case !ok:
	case len(field) == 1:
		delete(k, field[0].Key)
	case len(below) > 0:
		if below.cut(field[1:]); len(below) == 0 {
			delete(k, field[0].Key)
		}
	}
}

// At returns the keys below path, and whether path is there.
func (k Keys) At(path []string) (Keys, bool) {
	for _, key := range path {
		var ok bool
		if k, ok = k[key]; !ok {
			return nil, false
		}
	}
	return k, true
}

// Add puts a path in the tree.
func (k Keys) Add(path []string) {
	for _, key := range path {
		if k[key] == nil {
			k[key] = Keys{}
		}
		k = k[key]
	}
}

// Missing returns, in order, the paths of k's leaves that other lacks.
func (k Keys) Missing(other Keys) [][]string {
	missing := k.appendMissing(nil, make([]string, 0, 8), other)
	slices.SortFunc(missing, slices.Compare)
	return missing
}

func (k Keys) appendMissing(missing [][]string, at []string, other Keys) [][]string {
	for key, below := range k {
		if there, ok := other[key]; len(below) > 0 {
			missing = below.appendMissing(missing, append(at, key), there)
		} else if !ok {
			missing = append(missing, append(slices.Clone(at), key))
		}
	}
	return missing
}
