// Package tree reads decoded JSON: map[string]any, []any, string, bool, int64,
// float64 and nil. A value of the wrong type reads as absent, so no caller has
// to guard against a mistyped field.
package tree

import "slices"

// Lookup returns the value under keys, and whether it is there (null counts).
func Lookup(v any, keys ...string) (any, bool) {
	for _, key := range keys {
		m, _ := v.(map[string]any)
		next, ok := m[key]
		if !ok {
			return nil, false
		}
		v = next
	}
	return v, true
}

// Get returns the value under keys, or nil.
func Get(v any, keys ...string) any {
	v, _ = Lookup(v, keys...)
	return v
}

// Map returns the map under keys, or nil.
func Map(v any, keys ...string) map[string]any {
	m, _ := Get(v, keys...).(map[string]any)
	return m
}

// List returns the list under keys, or nil.
func List(v any, keys ...string) []any {
	l, _ := Get(v, keys...).([]any)
	return l
}

// String returns the string under keys, or "".
func String(v any, keys ...string) string {
	s, _ := Get(v, keys...).(string)
	return s
}

// Bool returns the boolean under keys, or false.
func Bool(v any, keys ...string) bool {
	b, _ := Get(v, keys...).(bool)
	return b
}

// Int returns the whole number under keys.
func Int(v any, keys ...string) (int64, bool) {
	switch n := Get(v, keys...).(type) {
	case int64:
		return n, true
	case float64:
		return int64(n), n == float64(int64(n))
	}
	return 0, false
}

// Strings returns the string items of the list under keys.
func Strings(v any, keys ...string) []string {
	var out []string
	for _, item := range List(v, keys...) {
		if s, ok := item.(string); ok {
			out = append(out, s)
		}
	}
	return out
}

// StringMap returns the string entries of the map under keys.
func StringMap(v any, keys ...string) map[string]string {
	m := Map(v, keys...)
	if len(m) == 0 {
		return nil
	}
	out := make(map[string]string, len(m))
	for key, value := range m {
		if s, ok := value.(string); ok {
			out[key] = s
		}
	}
	return out
}

// SortedKeys returns the keys of m in order, for walks that must be deterministic.
func SortedKeys[V any](m map[string]V) []string {
	keys := make([]string, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

// TypeOf returns the OpenAPI type of v, or "" for null.
func TypeOf(v any) string {
	switch v.(type) {
	case map[string]any:
		return "object"
	case []any:
		return "array"
	case string:
		return "string"
	case bool:
		return "boolean"
	case nil:
		return ""
	}
	if _, whole := Int(v); whole {
		return "integer"
	}
	return "number"
}

// Deeper reports whether v nests more than limit maps and lists.
func Deeper(v any, limit int) bool {
	switch x := v.(type) {
	case map[string]any:
		for _, value := range x {
			if limit < 1 || Deeper(value, limit-1) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(x, func(item any) bool { return limit < 1 || Deeper(item, limit-1) })
	}
	return false
}
