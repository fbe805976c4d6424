package compose

import (
	"cmp"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/transform"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// The patch types.
const (
	TypeFromComposite          = "FromCompositeFieldPath"
	TypeToComposite            = "ToCompositeFieldPath"
	TypeCombineFromComposite   = "CombineFromComposite"
	TypeCombineToComposite     = "CombineToComposite"
	TypeFromEnvironment        = "FromEnvironmentFieldPath"
	TypeToEnvironment          = "ToEnvironmentFieldPath"
	TypeCombineFromEnvironment = "CombineFromEnvironment"
	TypeCombineToEnvironment   = "CombineToEnvironment"
	TypePatchSet               = "PatchSet"
)

// A Place is what a patch reads or writes.
type Place uint8

// The places.
const (
	// Nowhere is both ends of a patch that cannot be read.
	Nowhere Place = iota
	XR
	Environment
	Composed
)

// A Merge says how a patch combines its value with the one at its target.
type Merge struct {
	Enabled, KeepValues, Append bool
}

// A Patch copies a value from one place to another.
type Patch struct {
	Raw map[string]any
	// Type has its default filled in.
	Type     string
	From, To Place
	// Sources has one path, or a Combine's variables.
	Sources    []rules.Path
	Target     rules.Path
	Required   bool
	Merge      Merge
	Transforms []any

	list  rules.Path
	index int
}

// Path leads to the patch as written.
func (p *Patch) Path() rules.Path { return p.list.Index(p.index) }

// Combines reports whether the patch formats several sources into one string.
func (p *Patch) Combines() bool { return strings.HasPrefix(p.Type, "Combine") }

// ReadPatches reads the list at the given path. side is Environment for
// environment patches and Composed for those of a resource.
func ReadPatches(list []any, at rules.Path, side Place) []*Patch {
	block := make([]Patch, len(list))
	patches := make([]*Patch, len(list))
	for i, raw := range list {
		p := &block[i]
		p.Raw, _ = raw.(map[string]any)
		p.list, p.index = at, i
		p.Type = cmp.Or(tree.String(raw, "type"), TypeFromComposite)
		p.Transforms = tree.List(raw, "transforms")
		if policy := tree.Map(raw, "policy"); policy != nil {
			p.Required = policy["fromFieldPath"] == "Required"
			p.Merge = readMerge(policy)
		}
		if p.readPaths() && wellTyped(p.Raw) {
			p.From, p.To = direction(p.Type, side)
		}
		patches[i] = p
	}
	return patches
}

// wellTyped reports whether Crossplane could decode the fields that decide what a patch does.
func wellTyped(raw map[string]any) bool {
	return absentOr[string](raw["type"]) && absentOr[string](raw["toFieldPath"]) &&
		absentOr[[]any](raw["transforms"]) && absentOr[map[string]any](raw["policy"])
}

func absentOr[T any](v any) bool {
	_, ok := v.(T)
	return ok || v == nil
}

func direction(patchType string, side Place) (from, to Place) {
	// Among environment patches, the *Environment* names have the XR at their other end.
	other := Composed
	if side == Environment {
		other = XR
	}
	switch patchType {
	case TypeFromComposite, TypeCombineFromComposite:
		return XR, side
	case TypeToComposite, TypeCombineToComposite:
		return side, XR
	case TypeFromEnvironment, TypeCombineFromEnvironment:
		return Environment, other
	case TypeToEnvironment, TypeCombineToEnvironment:
		return other, Environment
	}
	return Nowhere, Nowhere
}

func (p *Patch) readPaths() bool {
	variables := []any{p.Raw}
	if p.Combines() {
		variables = tree.List(p.Raw, "combine", "variables")
	}
	for _, variable := range variables {
		source, ok := parse(tree.String(variable, "fromFieldPath"))
		if !ok {
			return false
		}
		p.Sources = append(p.Sources, source)
	}
	target := tree.String(p.Raw, "toFieldPath")
	if target == "" && !p.Combines() {
		p.Target = p.Sources[0]
		return true
	}
	var ok bool
	p.Target, ok = parse(target)
	return ok && len(p.Sources) > 0
}

func parse(text string) (rules.Path, bool) {
	if text == "" {
		return nil, false
	}
	path, err := rules.ParsePath(text)
	return path, err == nil && len(path) > 0
}

func readMerge(policy map[string]any) Merge {
	if options := tree.Map(policy, "mergeOptions"); options != nil && policy["toFieldPath"] == nil {
		return Merge{Enabled: true, KeepValues: tree.Bool(options, "keepMapValues"), Append: tree.Bool(options, "appendSlice")}
	}
	switch tree.String(policy, "toFieldPath") {
	case "MergeObjects", "MergeObject":
		return Merge{Enabled: true, KeepValues: true}
	case "MergeObjectsAppendArrays":
		return Merge{Enabled: true, KeepValues: true, Append: true}
	case "ForceMergeObjects":
		return Merge{Enabled: true}
	case "ForceMergeObjectsAppendArrays", "AppendArray":
		return Merge{Enabled: true, Append: true}
	}
	return Merge{}
}

// FormatsFloatAsInteger reports whether %d meets a number that a function received, and so as a float.
func (p *Patch) FormatsFloatAsInteger() bool {
	if p.Combines() && transform.FormatsInteger(tree.String(p.Raw, "combine", "string", "fmt")) {
		return true
	}
	integer := false
	for _, t := range p.Transforms {
		switch tree.String(t, "type") {
		case "convert":
			integer = strings.HasPrefix(tree.String(t, "convert", "toType"), "int")
		case "math":
		default:
			if !integer && transform.FormatsInteger(tree.String(t, "string", "fmt")) {
				return true
			}
			integer = false
		}
	}
	return false
}
