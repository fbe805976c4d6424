// Package transform evaluates patch transforms as Crossplane and
// function-patch-and-transform do.
package transform

import (
	"errors"
	"math"
	"regexp"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

var (
	// ErrFails stands for any error that the real transform returns.
	ErrFails = errors.New("the transform fails")
	// ErrOverflow means that a product left the range of a 64-bit integer.
	ErrOverflow = errors.New("the number overflows")
)

// Traits say what a transform can do to a value that keeps changing.
type Traits uint8

// The traits. A transform without any keeps different inputs different.
const (
	// Bounds marks a transform that can map many inputs to one, or fail for some.
	Bounds Traits = 1 << iota
	// Clamps marks a bound that every large enough number runs into.
	Clamps
	// Trims marks a transform that removes a fixed text.
	Trims
	// Matches marks a regular expression, whose inputs cannot be listed.
	Matches
	// Unmodelled marks a transform whose result is not known.
	Unmodelled
)

// A Transform is ready to run.
type Transform struct {
	Apply  func(any) (any, error)
	Traits Traits
	// Keys are the inputs that a map or match singles out.
	Keys []string
	// Trimmed is the length of the text that it trims.
	Trimmed int
}

// Compile reads one entry of a patch's transforms, with Crossplane's defaults.
func Compile(raw any) Transform {
	kind := tree.String(raw, "type")
	settings := tree.Map(raw, kind)
	switch kind {
	case "math":
		return compileMath(settings)
	case "map":
		return compileMap(settings)
	case "match":
		return compileMatch(settings)
	case "string":
		return compileString(settings)
	case "convert":
		return compileConvert(settings)
	}
	return unmodelled()
}

// unmodelled stands in with a hash, so that a change still passes through.
func unmodelled() Transform {
	return Transform{Traits: Unmodelled, Apply: func(v any) (any, error) { return tree.Hash(v), nil }}
}

func failing() Transform {
	return Transform{Apply: func(any) (any, error) { return nil, ErrFails }}
}

func compileMath(settings map[string]any) Transform {
	switch tree.String(settings, "type") {
	case "", "Multiply":
		if factor, ok := tree.Int(settings, "multiply"); ok {
			return Transform{Apply: func(v any) (any, error) { return multiply(v, factor) }}
		}
	case "ClampMin":
		if limit, ok := tree.Int(settings, "clampMin"); ok {
			return clamp(limit, func(n int64) bool { return n < limit })
		}
	case "ClampMax":
		if limit, ok := tree.Int(settings, "clampMax"); ok {
			return clamp(limit, func(n int64) bool { return n > limit })
		}
	default:
		return unmodelled()
	}
	return failing()
}

func multiply(v any, factor int64) (any, error) {
	var product any
	var size float64
	switch n := v.(type) {
	case int64:
		product, size = n*factor, float64(n)*float64(factor)
	case float64:
		size = n * float64(factor)
		product = size
	default:
		return nil, ErrFails
	}
	if math.Abs(size) >= math.MaxInt64 {
		return nil, ErrOverflow
	}
	return product, nil
}

func clamp(limit int64, beyond func(int64) bool) Transform {
	return Transform{Traits: Clamps, Apply: func(v any) (any, error) {
		n, ok := v.(int64)
		if f, isFloat := v.(float64); isFloat {
			n, ok = int64(f), true
		}
		if !ok {
			return nil, ErrFails
		}
		if beyond(n) {
			return limit, nil
		}
		return v, nil
	}}
}

func compileMap(pairs map[string]any) Transform {
	return Transform{Traits: Bounds, Keys: tree.SortedKeys(pairs), Apply: func(v any) (any, error) {
		key, isString := v.(string)
		result, found := pairs[key]
		if !isString || !found {
			return nil, ErrFails
		}
		return Floats(result), nil
	}}
}

func compileMatch(settings map[string]any) Transform {
	patterns := tree.List(settings, "patterns")
	t := Transform{Traits: Bounds}
	tests := make([]func(string) bool, len(patterns))
	for i, pattern := range patterns {
		if tree.String(pattern, "type") != "regexp" {
			literal := tree.String(pattern, "literal")
			t.Keys = append(t.Keys, literal)
			tests[i] = func(s string) bool { return s == literal }
			continue
		}
		re, err := regexp.Compile(tree.String(pattern, "regexp"))
		if err != nil {
			return failing()
		}
		t.Traits |= Matches
		tests[i] = re.MatchString
	}
	t.Apply = func(v any) (any, error) {
		text, ok := v.(string)
		if !ok {
			return nil, ErrFails
		}
		for i, matches := range tests {
			if matches(text) {
				return Floats(tree.Get(patterns[i], "result")), nil
			}
		}
		if settings["fallbackTo"] == "Input" {
			return v, nil
		}
		return Floats(settings["fallbackValue"]), nil
	}
	return t
}

// Floats returns a copy of v with every number a float64, as a function
// receives it and as map and match return it.
func Floats(v any) any {
	return tree.MapLeaves(v, func(leaf any) any {
		if n, ok := leaf.(int64); ok {
			return float64(n)
		}
		return leaf
	})
}

// Integers returns a copy of v with every whole number an int64, as it is
// after passing through the API server.
func Integers(v any) any {
	return tree.MapLeaves(v, func(leaf any) any {
		if n, ok := tree.Int(leaf); ok {
			return n
		}
		return leaf
	})
}
