package flow

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/transform"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// bytesPerUnit is how much copying costs as much as running one patch.
const bytesPerUnit = 256

// A document is the XR or a composed resource, as the API server holds it.
type document struct {
	// view is what a reader sees: the content, and the counters that are read.
	view                          map[string]any
	content, spec                 weight
	version, generation           int64
	showsVersion, showsGeneration bool
}

func newDocument(read []rules.Path) *document {
	return &document{
		showsVersion:    slices.ContainsFunc(read, resourceVersion.Overlaps),
		showsGeneration: slices.ContainsFunc(read, generation.Overlaps),
	}
}

// store replaces the content, and moves the counters as the API server would.
func (d *document) store(content map[string]any) {
	content = tree.Map(transform.Integers(content))
	metadata := tree.Map(content, "metadata")
	delete(metadata, "resourceVersion")
	delete(metadata, "generation")
	if len(metadata) == 0 {
		delete(content, "metadata")
	}
	if all := weigh(content); d.view == nil || all != d.content {
		d.content = all
		d.version++
	}
	if d.showsGeneration {
		spec := maps.Clone(content)
		delete(spec, "metadata")
		delete(spec, "status")
		if now := weigh(spec); d.view == nil || now != d.spec {
			d.spec = now
			d.generation++
		}
		_ = set(content, generation, d.generation)
	}
	if d.showsVersion {
		_ = set(content, resourceVersion, strconv.FormatInt(d.version, 10))
	}
	d.view = content
}

// A weight stands for a value: equal values have equal weights.
type weight struct {
	hash uint64
	size int
}

// weigh hashes with FNV-1a, summing map entries so that their order does not matter.
func weigh(v any) weight {
	const offset, prime = 14695981039346656037, 1099511628211
	w := weight{hash: offset, size: 8}
	switch x := v.(type) {
	case string:
		for i := range len(x) {
			w.hash = (w.hash ^ uint64(x[i])) * prime
		}
		w.size += len(x)
	case map[string]any:
		w.hash = 1
		for key, value := range x {
			entry := weigh(key).and(weigh(value))
			w.hash, w.size = w.hash+entry.hash, w.size+entry.size
		}
	case []any:
		w.hash = 2
		for _, item := range x {
			w = w.and(weigh(item))
		}
	case int64:
		w.hash = math.Float64bits(float64(x))
	case float64:
		w.hash = math.Float64bits(x)
	case bool:
		w.hash = weigh(strconv.FormatBool(x)).hash + 1
	default:
		w.hash = 3
	}
	return w
}

func (w weight) and(next weight) weight {
	mixed := (w.hash*0x9e3779b97f4a7c15 ^ w.hash>>29) + next.hash
	mixed = (mixed ^ mixed>>32) * 0xd6e8feb86659fd93
	return weight{hash: mixed ^ mixed>>32, size: w.size + next.size}
}

var errCannotWrite = errors.New("the patch cannot write its target")

// set writes value at path, creating what is missing above it.
func set(root map[string]any, path rules.Path, value any) error {
	if len(fixed(path)) < len(path) {
		return write(root, path, value, compose.Merge{})
	}
	for _, s := range path[:len(path)-1] {
		if root[s.Key] == nil {
			root[s.Key] = map[string]any{}
		}
		if root = tree.Map(root, s.Key); root == nil {
			return errCannotWrite
		}
	}
	root[path[len(path)-1].Key] = value
	return nil
}

// write leaves lists, wildcards and merges to the library that Crossplane uses.
func write(root map[string]any, path rules.Path, value any, merge compose.Merge) error {
	if !merge.Enabled && len(fixed(path)) == len(path) {
		return set(root, path, value)
	}
	paved, targets := fieldpath.Pave(root), []string{path.String()}
	if slices.Contains(path, rules.Segment{Key: "*"}) {
		if targets, _ = paved.ExpandWildcards(path.String()); len(targets) == 0 {
			return errCannotWrite
		}
	}
	var options *fieldpath.MergeOptions
	if merge.Enabled {
		options = &fieldpath.MergeOptions{KeepMapValues: &merge.KeepValues, AppendSlice: &merge.Append}
	}
	for _, target := range targets {
		if err := paved.MergeValue(target, tree.Copy(value), options); err != nil {
			return errCannotWrite
		}
	}
	return nil
}

// overlay writes patch over base as a JSON merge patch does.
func overlay(base, patch map[string]any) map[string]any {
	for key, value := range patch {
		child, isMap := value.(map[string]any)
		switch {
		case value == nil:
			delete(base, key)
		case isMap && tree.Map(base, key) != nil:
			overlay(tree.Map(base, key), child)
		default:
			base[key] = value
		}
	}
	return base
}

func clone(m map[string]any) map[string]any {
	return tree.Map(tree.Copy(m))
}
