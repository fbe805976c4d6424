package managed

import (
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A reference is a *Ref, *Refs or *Selector that the provider resolves.
type reference struct {
	field rules.Path
	// stem is its path without that suffix, which a reference shares with its selector.
	stem             string
	selector         bool
	always, optional bool
}

func (r resource) references() []reference {
	if embedsManifests(r.kind) {
		return nil
	}
	var found []reference
	path := make(rules.Path, 0, 16)
	for _, section := range []string{"forProvider", "initProvider"} {
		found = appendReferences(found, tree.Get(r.object, "spec", section), append(path, rules.Segment{Key: "spec"}, rules.Segment{Key: section}))
	}
	slices.SortFunc(found, func(a, b reference) int { return strings.Compare(a.field.String(), b.field.String()) })
	return found
}

func appendReferences(found []reference, node any, path rules.Path) []reference {
	for i, item := range tree.List(node) {
		found = appendReferences(found, item, append(path, rules.Segment{Index: i, IsIndex: true}))
	}
	for key, value := range tree.Map(node) {
		if tree.Map(value) == nil && tree.List(value) == nil {
			continue
		}
		field := append(path, rules.Segment{Key: key}) //nolint:gocritic // The walk reuses one buffer; readReference copies it.
		if ref, ok := readReference(field, value); ok {
			found = append(found, ref)
		} else {
			found = appendReferences(found, value, field)
		}
	}
	return found
}

func readReference(field rules.Path, value any) (reference, bool) {
	key := field[len(field)-1].Key
	var suffix string
	items, allowed := []any{value}, []string{"name", "namespace", "policy"}
	switch {
	case strings.HasSuffix(key, "Selector"):
		suffix, allowed = "Selector", []string{"matchLabels", "matchControllerRef", "namespace", "policy"}
	case strings.HasSuffix(key, "Refs"):
		suffix, items = "Refs", tree.List(value)
	case strings.HasSuffix(key, "Ref"):
		suffix = "Ref"
	default:
		return reference{}, false
	}
	// These name a Secret or a ConfigMap, which the resolver does not touch.
	stem := strings.ToLower(strings.TrimSuffix(key, suffix))
	if len(items) == 0 || (suffix != "Selector" && slices.ContainsFunc([]string{"secret", "secretkey", "configmap", "configmapkey"}, func(s string) bool { return strings.HasSuffix(stem, s) })) {
		return reference{}, false
	}
	ref := reference{field: slices.Clone(field), stem: field[:len(field)-1].Field(stem).String(), selector: suffix == "Selector"}
	for _, item := range items {
		if tree.Map(item) == nil || slices.ContainsFunc(tree.SortedKeys(tree.Map(item)), func(k string) bool { return !slices.Contains(allowed, k) }) {
			return reference{}, false
		}
		ref.always = ref.always || tree.String(item, "policy", "resolve") == "Always"
		ref.optional = ref.optional || tree.String(item, "policy", "resolution") == "Optional"
	}
	return ref, true
}

// atomicList returns the outermost list around the reference that is replaced
// whole, or nil. Without the CRD every list is taken for atomic, as most are.
func (ref reference) atomicList(crd *rules.CRDFact) rules.Path {
	for i, s := range ref.field {
		if s.IsIndex && (crd == nil || !slices.Contains(crd.KeyedLists, anyIndex(ref.field[:i]).String())) {
			return ref.field[:i]
		}
	}
	return nil
}
