package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
)

// A Segment is one step of a Path: a map key or a list index.
type Segment struct {
	Key     string
	Index   int
	IsIndex bool
}

// A Path locates a value in an object. Its methods never change it.
type Path []Segment

// NewPath returns the path through the given map keys.
func NewPath(keys ...string) Path {
	return Path(nil).Field(keys...)
}

// ParsePath reads Crossplane's field path syntax: a.b[0][c.d]. The wildcard
// [*] becomes the key "*".
func ParsePath(text string) (Path, error) {
	if path, ok := parseDotted(text); ok {
		return path, nil
	}
	segments, err := fieldpath.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("cannot parse field path: %w", err)
	}
	path := make(Path, len(segments))
	for i, s := range segments {
		path[i] = Segment{Key: s.Field, Index: int(s.Index), IsIndex: s.Type == fieldpath.SegmentIndex}
	}
	return path, nil
}

// parseDotted reads the usual spellings without fieldpath, whose lexer starts
// a goroutine for each path. It declines whatever it is not sure of.
func parseDotted(text string) (Path, bool) {
	segments := 1
	for i := range len(text) {
		switch text[i] {
		case '.', '[':
			segments++
		case '\'', '"':
			return nil, false
		}
	}
	path := make(Path, 0, segments)
	for {
		end := 0
		for end < len(text) && text[end] != '.' && text[end] != '[' && text[end] != ']' {
			end++
		}
		if end == len(text) {
			return append(path, Segment{Key: text}), text != ""
		}
		if end == 0 {
			return nil, false
		}
		path, text = append(path, Segment{Key: text[:end]}), text[end:]
		for text[0] == '[' {
			inner, rest, closed := strings.Cut(text[1:], "]")
			if !closed || inner == "" || strings.Contains(inner, "[") {
				return nil, false
			}
			path, text = append(path, bracketed(inner)), rest
			if text == "" {
				return path, true
			}
		}
		if text[0] != '.' {
			return nil, false
		}
		text = text[1:]
	}
}

func bracketed(inner string) Segment {
	if inner[0] >= '0' && inner[0] <= '9' {
		if index, err := strconv.ParseUint(inner, 10, 32); err == nil {
			return Segment{Index: int(index), IsIndex: true}
		}
	}
	return Segment{Key: inner}
}

// Field returns p extended by map keys.
func (p Path) Field(keys ...string) Path {
	out := append(make(Path, 0, len(p)+len(keys)), p...)
	for _, key := range keys {
		out = append(out, Segment{Key: key})
	}
	return out
}

// Index returns p extended by a list index.
func (p Path) Index(i int) Path {
	return append(append(make(Path, 0, len(p)+1), p...), Segment{Index: i, IsIndex: true})
}

// Join returns p extended by rest.
func (p Path) Join(rest Path) Path {
	return slices.Concat(p, rest)
}

// HasPrefix reports whether p is prefix or lies below it.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.Equal(p[:len(prefix)], prefix)
}

// Overlaps reports whether one path holds the other. The key "*" matches any segment.
func (p Path) Overlaps(other Path) bool {
	for i := range min(len(p), len(other)) {
		if p[i] != other[i] && p[i].Key != "*" && other[i].Key != "*" {
			return false
		}
	}
	return true
}

// Get returns the value at p below root, and whether it is there (null counts).
func (p Path) Get(root any) (any, bool) {
	for _, s := range p {
		var ok bool
		if root, ok = s.child(root); !ok {
			return nil, false
		}
	}
	return root, true
}

func (s Segment) child(parent any) (any, bool) {
	if !s.IsIndex {
		m, _ := parent.(map[string]any)
		v, ok := m[s.Key]
		return v, ok
	}
	list, _ := parent.([]any)
	if s.Index < 0 || s.Index >= len(list) {
		return nil, false
	}
	return list[s.Index], true
}

// String renders p in Crossplane's field path syntax.
func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.IsIndex:
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case s.Key == "" || strings.ContainsAny(s.Key, "./*[] "):
			b.WriteString("[" + s.Key + "]")
		case i > 0:
			b.WriteString("." + s.Key)
		default:
			b.WriteString(s.Key)
		}
	}
	return b.String()
}
