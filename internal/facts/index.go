package facts

import (
	"cmp"
	"slices"
	"sync"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// An Index implements rules.Facts. It is safe for concurrent use, and every
// answer is a map lookup.
type Index struct {
	mu       sync.RWMutex
	entries  map[rules.Ref]*Entry
	groups   map[groupKey][]*Entry
	complete map[rules.GroupKind]bool
}

// A groupKey collects the entries of one kind that are about the same thing.
type groupKey struct {
	holder rules.GroupKind
	about  rules.Ref
}

// NewIndex returns an index to which everything is Unknown.
func NewIndex() *Index {
	return &Index{
		entries:  map[rules.Ref]*Entry{},
		groups:   map[groupKey][]*Entry{},
		complete: map[rules.GroupKind]bool{},
	}
}

// SetComplete says whether the index holds every object of a kind, so that
// one it lacks is Absent rather than Unknown.
func (x *Index) SetComplete(kind rules.GroupKind, complete bool) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.complete[kind] = complete
}

// Put adds an entry or replaces the one with its Ref. It ignores nil.
func (x *Index) Put(entry *Entry) {
	if entry == nil {
		return
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(entry.Ref)
	x.entries[entry.Ref] = entry
	if key, ok := entry.group(); ok {
		at, _ := slices.BinarySearchFunc(x.groups[key], entry, compareEntries)
		x.groups[key] = slices.Insert(x.groups[key], at, entry)
	}
}

// Delete forgets an object.
func (x *Index) Delete(ref rules.Ref) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.remove(ref)
}

func (x *Index) remove(ref rules.Ref) {
	entry := x.entries[ref]
	if entry == nil {
		return
	}
	delete(x.entries, ref)
	key, ok := entry.group()
	if !ok {
		return
	}
	x.groups[key] = slices.DeleteFunc(x.groups[key], func(e *Entry) bool { return e == entry })
	if len(x.groups[key]) == 0 {
		delete(x.groups, key)
	}
}

func compareEntries(a, b *Entry) int {
	return cmp.Or(cmp.Compare(a.Ref.Namespace, b.Ref.Namespace), cmp.Compare(a.Ref.Name, b.Ref.Name), cmp.Compare(a.Ref.Group, b.Ref.Group))
}

func (e *Entry) group() (groupKey, bool) {
	switch {
	case e.XRD != nil:
		return groupKey{rules.XRDKind, rules.Ref{GroupKind: e.XRD.Kind}}, true
	case e.CRD != nil:
		return groupKey{rules.CRDKind, rules.Ref{GroupKind: e.CRD.Kind}}, true
	case e.Composition != nil:
		return groupKey{rules.CompositionKind, rules.Ref{GroupKind: e.Composition.XR}}, true
	case e.Object != nil:
		return groupKey{rules.ObjectKind, e.Object.Target}, true
	}
	return groupKey{}, false
}
