package kubeobject

import (
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Dropped returns the fields that the provider sent, that the Object still
// sends, and that the target lacks. Only a custom resource's schema can grow.
func (o *Object) Dropped(seen *Observed) []rules.Path {
	if !o.Updates || !strings.Contains(o.Target.Group, ".") || seen.Mode != MergePatch {
		return nil
	}
	var dropped []rules.Path
	for _, key := range tree.SortedKeys(seen.Sent()) {
		if !slices.Contains([]string{"apiVersion", "kind", "metadata", "status"}, key) {
			dropped = appendDropped(dropped, rules.NewPath(key), seen.Sent()[key], []any{seen.Content[key]})
		}
	}
	return slices.DeleteFunc(dropped, func(field rules.Path) bool {
		_, literal := field.Get(o.Manifest)
		return !literal && !slices.ContainsFunc(o.Filled, field.Overlaps)
	})
}

// appendDropped compares what was sent with everything observed in its place:
// others may reorder a list, so an item's field counts only if no item has it.
func appendDropped(dropped []rules.Path, at rules.Path, sent any, observed []any) []rules.Path {
	if isZero(sent) {
		return dropped
	}
	if !slices.ContainsFunc(observed, func(v any) bool { return v != nil }) {
		return append(dropped, at)
	}
	for _, key := range tree.SortedKeys(tree.Map(sent)) {
		var values []any
		for _, v := range observed {
			if value := tree.Get(v, key); value != nil {
				values = append(values, value)
				if tree.Map(value) == nil && tree.List(value) == nil {
					break
				}
			}
		}
		dropped = appendDropped(dropped, at.Field(key), tree.Get(sent, key), values)
	}
	var items []any
	for _, v := range observed {
		items = append(items, tree.List(v)...)
	}
	for i, item := range tree.List(sent) {
		if len(items) > 0 && i < maxItemsCompared {
			dropped = appendDropped(dropped, at.Index(i), item, items)
		}
	}
	return dropped
}

// maxItemsCompared keeps the comparison of a long list linear.
const maxItemsCompared = 64

// isZero reports whether a controller's round trip through a Go type could omit the value.
func isZero(v any) bool {
	switch x := v.(type) {
	case map[string]any:
		for _, value := range x {
			if !isZero(value) {
				return false
			}
		}
		return true
	case []any:
		return len(x) == 0
	}
	return v == nil || v == "" || v == false || tree.Equal(v, int64(0))
}
