package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
)

// Equal reports whether a and b are the same JSON value; 1 equals 1.0.
func Equal(a, b any) bool {
	switch x := a.(type) {
	case map[string]any:
		y, ok := b.(map[string]any)
		return ok && maps.EqualFunc(x, y, Equal)
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, Equal)
	case int64:
		if y, ok := b.(float64); ok {
			return float64(x) == y
		}
	case float64:
		if y, ok := b.(int64); ok {
			return x == float64(y)
		}
	}
	return a == b
}

// Copy returns a value that shares no map or list with v.
func Copy(v any) any {
	return MapLeaves(v, func(leaf any) any { return leaf })
}

// MapLeaves returns a copy of v in which every scalar went through change.
func MapLeaves(v any, change func(any) any) any {
	switch x := v.(type) {
	case map[string]any:
		out := make(map[string]any, len(x))
		for key, value := range x {
			out[key] = MapLeaves(value, change)
		}
		return out
	case []any:
		out := make([]any, len(x))
		for i, value := range x {
			out[i] = MapLeaves(value, change)
		}
		return out
	}
	return change(v)
}

// Hash returns 16 hex digits of the SHA-256 of v's JSON with sorted keys.
// Stored marks hold these, so the result must never change.
func Hash(v any) string {
	sum := sha256.Sum256([]byte(JSON(v)))
	return hex.EncodeToString(sum[:8])
}
