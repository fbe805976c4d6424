package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// An Op is what an Edit does.
type Op uint8

// The operations.
const (
	// Set writes a map entry, creating the maps above it, or replaces a list item.
	Set Op = iota
	// Insert adds a list item before the index, creating the list if need be.
	Insert
	// Remove deletes a map entry or a list item, if it is there.
	Remove
)

// An Edit is one change to an object.
type Edit struct {
	Op   Op
	Path Path
	// Value has the types of an Object's values.
	Value any
	// From is where Value stood before the repair, if it was moved. Reports
	// point there, and a file keeps the text and comments found there.
	From Path
}

// String describes the edit for a person.
func (e Edit) String() string {
	switch e.Op {
	case Remove:
		return "remove " + e.Path.String()
	case Insert:
		return "insert " + e.Path.String() + ": " + tree.JSON(e.Value)
	default:
		return "set " + e.Path.String() + ": " + tree.JSON(e.Value)
	}
}

// Apply returns object with the edits made, leaving object itself alone. It
// also returns them as they took effect: those that changed nothing are gone,
// and the parent of each path exists, so each is one JSON patch operation.
func Apply(object Object, edits []Edit) (Object, []Edit, error) {
	var applied []Edit
	for _, edit := range edits {
		concrete, changes, err := edit.against(object)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot edit %s: %w", edit.Path, err)
		}
		if changes {
			object, _ = concrete.rewrite(object, concrete.Path).(Object)
			applied = append(applied, concrete)
		}
	}
	return object, applied, nil
}

// against anchors the edit at a parent that exists in object.
func (e Edit) against(object Object) (concrete Edit, changes bool, err error) {
	if len(e.Path) == 0 {
		return e, false, errors.New("the path is empty")
	}
	current, exists := e.Path.Get(object)
	if e.Op == Remove {
		return e, exists, nil
	}
	if e.Op == Set && exists {
		return e, !tree.Equal(current, e.Value), nil
	}
	for {
		parentPath, last := e.Path[:len(e.Path)-1], e.Path[len(e.Path)-1]
		parent, _ := parentPath.Get(object)
		if parent != nil {
			return e, true, e.fits(parent, last)
		}
		switch {
		case !last.IsIndex && e.Op == Set:
			e = Edit{Path: parentPath, Value: map[string]any{last.Key: e.Value}}
		case last.IsIndex && last.Index == 0 && e.Op == Insert:
			e = Edit{Path: parentPath, Value: []any{e.Value}}
		default:
			return e, false, fmt.Errorf("%s is missing", parentPath)
		}
	}
}

func (e Edit) fits(parent any, last Segment) error {
	if !last.IsIndex {
		if _, ok := parent.(map[string]any); !ok || e.Op != Set {
			return errors.New("its parent is not a map")
		}
		return nil
	}
	list, ok := parent.([]any)
	if !ok {
		return errors.New("its parent is not a list")
	}
	if last.Index < 0 || last.Index > len(list) || (e.Op == Set && last.Index == len(list)) {
		return errors.New("the index is out of range")
	}
	return nil
}

// rewrite copies only the maps and lists along the path.
func (e Edit) rewrite(parent any, path Path) any {
	s, value, op := path[0], e.Value, e.Op
	if len(path) > 1 {
		child, _ := s.child(parent)
		value, op = e.rewrite(child, path[1:]), Set
	}
	if list, ok := parent.([]any); ok {
		switch op {
		case Insert:
			return slices.Concat(list[:s.Index], []any{value}, list[s.Index:])
		case Remove:
			return slices.Delete(slices.Clone(list), s.Index, s.Index+1)
		default:
			list = slices.Clone(list)
			list[s.Index] = value
			return list
		}
	}
	old, _ := parent.(map[string]any)
	m := make(map[string]any, len(old)+1)
	maps.Copy(m, old)
	if op == Remove {
		delete(m, s.Key)
	} else {
		m[s.Key] = value
	}
	return m
}

// before returns where the value now at path stood before the repairs.
func before(path Path, repairs [][]Edit) Path {
	for _, repair := range slices.Backward(repairs) {
		path = beforeRepair(path, repair)
	}
	return path
}

func beforeRepair(path Path, repair []Edit) Path {
	for _, e := range slices.Backward(repair) {
		if e.From != nil && path.HasPrefix(e.Path) {
			return e.From.Join(path[len(e.Path):])
		}
		at := len(e.Path) - 1
		if e.Op == Set || !e.Path[at].IsIndex || len(path) <= at || !path.HasPrefix(e.Path[:at]) {
			continue
		}
		path = slices.Clone(path)
		if e.Op == Insert && path[at].Index > e.Path[at].Index {
			path[at].Index--
		} else if e.Op == Remove && path[at].Index >= e.Path[at].Index {
			path[at].Index++
		}
	}
	return path
}
