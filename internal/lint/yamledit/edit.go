// Package yamledit makes edits in a document's text and leaves every other
// byte alone. It reads the result back, and fails unless that is exactly the edited object.
package yamledit

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/internal/lint/source"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	// ErrShared is returned for a value that an anchor shares with other places.
	ErrShared = errors.New("the value is shared through an anchor")
	// ErrLayout is returned where the text is laid out in a way that cannot be edited in place.
	ErrLayout = errors.New("its layout cannot be edited in place")
)

// Apply returns the chunk with all of the edits made, or an error.
func Apply(chunk *source.Chunk, edits []rules.Edit) (*source.Chunk, error) {
	want, _, err := rules.Apply(chunk.Value, edits)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrLayout, err)
	}
	d := newDocument(chunk)
	for _, edit := range edits {
		if err := d.apply(edit); err != nil {
			return nil, err
		}
	}
	if !tree.Equal(d.Value, want) {
		return nil, d.failure()
	}
	return d.Chunk, nil
}

func (d *document) apply(edit rules.Edit) error {
	current, exists := edit.Path.Get(d.Value)
	switch {
	case edit.Op == rules.Remove && !exists, edit.Op == rules.Set && exists && tree.Equal(current, edit.Value):
		return nil
	case edit.Op == rules.Remove:
		return d.remove(edit.Path)
	case edit.Op == rules.Set && exists:
		return d.replace(edit, current)
	}
	if err := d.ensureParent(edit.Path); err != nil {
		return err
	}
	copied, err := d.add(edit)
	if err != nil || !copied {
		return err
	}
	// The text came from elsewhere; now make it say what the edit says.
	return d.reconcile(edit.Path, edit.Value)
}

func (d *document) ensureParent(path rules.Path) error {
	parent := path[:len(path)-1]
	if value, _ := parent.Get(d.Value); value != nil {
		return nil
	}
	var empty any = map[string]any{}
	if path[len(path)-1].IsIndex {
		empty = []any{}
	}
	return d.apply(rules.Edit{Path: parent, Value: empty})
}

func (d *document) replace(edit rules.Edit, current any) error {
	if tree.Map(current) != nil && tree.Map(edit.Value) != nil {
		return d.reconcile(edit.Path, edit.Value)
	}
	place, err := d.find(edit.Path)
	if err != nil {
		return err
	}
	if start, end, ok := d.scalarSpan(place); ok && isInline(edit.Value) {
		text := d.inline(edit.Value, place.value.Style)
		if start == end {
			text = " " + text
		}
		return d.splice(start, end, text)
	}
	if err := d.remove(edit.Path); err != nil {
		return err
	}
	if edit.Path[len(edit.Path)-1].IsIndex {
		edit.Op = rules.Insert
	}
	return d.apply(edit)
}

// reconcile makes the smallest edits that give path the wanted value.
func (d *document) reconcile(path rules.Path, want any) error {
	current, _ := path.Get(d.Value)
	have, wanted := tree.Map(current), tree.Map(want)
	switch items := tree.List(want); {
	case tree.Equal(current, want):
		return nil
	case len(items) > 0 && len(items) == len(tree.List(current)):
		for i, item := range items {
			if err := d.reconcile(path.Index(i), item); err != nil {
				return err
			}
		}
		return nil
	case have == nil || wanted == nil:
		return d.apply(rules.Edit{Path: path, Value: want})
	}
	for _, key := range tree.SortedKeys(wanted) {
		change := d.reconcile
		if _, ok := have[key]; !ok {
			change = func(at rules.Path, value any) error { return d.apply(rules.Edit{Path: at, Value: value}) }
		}
		if err := change(path.Field(key), wanted[key]); err != nil {
			return err
		}
	}
	for _, key := range tree.SortedKeys(have) {
		if _, kept := wanted[key]; !kept {
			if err := d.remove(path.Field(key)); err != nil {
				return err
			}
		}
	}
	return nil
}

// add writes a new entry or item, and reports whether it copied the text at edit.From.
func (d *document) add(edit rules.Edit) (copied bool, err error) {
	parent, err := d.find(edit.Path[:len(edit.Path)-1])
	if err != nil {
		return false, err
	}
	if d.shared[parent.value] || parent.value.Kind == yaml.AliasNode {
		return false, ErrShared
	}
	last := edit.Path[len(edit.Path)-1]
	opens := len(parent.value.Content) == 0 && parent.key != nil && !parent.inFlow()
	if isFlow(parent.value) && !opens {
		return false, d.addToFlow(parent.value, last, edit.Value)
	}
	lines := d.copyOf(edit.From, last)
	if copied = lines != nil; !copied {
		lines = d.render(last, edit.Value)
	}
	if opens {
		return copied, d.open(parent, lines, last.IsIndex)
	}
	return copied, d.addToBlock(parent.value, last, lines)
}

func (d *document) remove(path rules.Path) error {
	place, err := d.find(path)
	if err != nil {
		return err
	}
	if place.inFlow() {
		return d.removeFromFlow(place)
	}
	if place.size() > 1 {
		return d.removeFromBlock(place)
	}
	// A block without entries would read as null.
	parent, err := d.find(path[:len(path)-1])
	if err != nil {
		return err
	}
	return d.empty(parent, place)
}

// A place is one entry of a map or item of a list.
type place struct {
	parent *yaml.Node
	// key is nil in a list.
	key, value *yaml.Node
	index      int
}

func (p place) inFlow() bool { return p.parent != nil && isFlow(p.parent) }

func (p place) size() int { return len(placesIn(p.parent)) }

func (p place) first() *yaml.Node {
	if p.key != nil {
		return p.key
	}
	return p.value
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

func placesIn(parent *yaml.Node) []place {
	var places []place
	for i, node := range parent.Content {
		switch {
		case parent.Kind == yaml.SequenceNode:
			places = append(places, place{parent: parent, value: node, index: i})
		case i%2 == 1:
			places = append(places, place{parent: parent, key: parent.Content[i-1], value: node, index: i / 2})
		}
	}
	return places
}

// find refuses a path that passes through an alias, a merge key or an anchor in use.
func (d *document) find(path rules.Path) (place, error) {
	at := place{value: d.Root}
	for _, s := range path {
		if at.value.Kind == yaml.AliasNode || d.shared[at.value] {
			return place{}, ErrShared
		}
		places, index := placesIn(at.value), s.Index
		if !s.IsIndex {
			key, _, merged := source.Child(at.value, s.Key)
			if merged {
				return place{}, ErrShared
			}
			index = slices.IndexFunc(places, func(p place) bool { return key != nil && p.key == key })
		}
		if index < 0 || index >= len(places) {
			return place{}, ErrLayout
		}
		at = places[index]
	}
	return at, nil
}
