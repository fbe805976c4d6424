package compose

import (
	"slices"
	"strconv"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// maxExpandedPatches bounds a step's patches once its patch sets are inlined,
// which would otherwise grow with the square of the input.
const maxExpandedPatches = 100_000

// A Template is one entry of resources.
type Template struct {
	Step  *Step
	Index int
	// Name identifies the composed resource across steps. An unnamed one is "#index".
	Name    string
	Unnamed bool
	// Base is nil where the template patches what an earlier step made.
	Base map[string]any
	// Patches have their patch sets inlined.
	Patches []*Patch
	// Later are the templates of later steps that patch the same resource.
	Later []*Template
	// Replaced is set if a later template gives the resource another base.
	Replaced bool
	// Conditional is set where a fork of the function may leave the resource out.
	Conditional bool
}

// Path leads to the template.
func (t *Template) Path() rules.Path {
	return t.Step.Path.Field("resources").Index(t.Index)
}

// BasePath leads to a field of the base.
func (t *Template) BasePath(field rules.Path) rules.Path {
	return t.Path().Field("base").Join(field)
}

// Live reports whether Crossplane renders this template's base.
func (t *Template) Live() bool {
	return t.Base != nil && !t.Replaced
}

// Inputs returns the patches that write to the resource, in every step.
func (t *Template) Inputs() []*Patch {
	var inputs []*Patch
	for _, template := range append([]*Template{t}, t.Later...) {
		for _, p := range template.Patches {
			if p.To == Composed {
				inputs = append(inputs, p)
			}
		}
	}
	return inputs
}

// Patched reports whether a patch can change the base at or around field.
func (t *Template) Patched(field rules.Path) bool {
	return slices.ContainsFunc(t.Inputs(), func(p *Patch) bool { return p.Target.Overlaps(field) })
}

// Gated reports whether an XR can keep the resource from being composed.
func (t *Template) Gated() bool {
	return t.Conditional || slices.ContainsFunc(t.Inputs(), func(p *Patch) bool { return p.Required })
}

func (s *Step) readPatches() {
	s.EnvPatches = s.declare(tree.List(s.Input, "environment", "patches"), s.Path.Field("environment", "patches"), Environment)

	sets := map[string][]*Patch{}
	for i, set := range tree.List(s.Input, "patchSets") {
		sets[tree.String(set, "name")] = s.declare(tree.List(set, "patches"), s.Path.Field("patchSets").Index(i).Field("patches"), Composed)
	}

	room := maxExpandedPatches
	for i, raw := range tree.List(s.Input, "resources") {
		t := &Template{Step: s, Index: i, Name: tree.String(raw, "name"), Base: tree.Map(raw, "base")}
		t.Conditional = tree.Get(raw, "condition") != nil || s.Input["condition"] != nil
		if t.Unnamed = t.Name == ""; t.Unnamed {
			t.Name = "#" + strconv.Itoa(i)
		}
		own := s.declare(tree.List(raw, "patches"), t.Path().Field("patches"), Composed)
		t.Patches = make([]*Patch, 0, len(own))
		for _, p := range own {
			if p.Type != TypePatchSet {
				t.Patches = append(t.Patches, p)
				continue
			}
			set := sets[tree.String(p.Raw, "patchSetName")]
			if room -= len(set); room < 0 {
				s.Truncated, t.Conditional = true, true
				continue
			}
			t.Patches = append(t.Patches, set...)
		}
		s.Templates = append(s.Templates, t)
	}
}

func (s *Step) declare(list []any, at rules.Path, side Place) []*Patch {
	patches := ReadPatches(list, at, side)
	s.Declared = append(s.Declared, patches...)
	return patches
}

func (c *Composition) markOverridden() {
	current := map[string]*Template{}
	for _, t := range c.Templates() {
		earlier := current[t.Name]
		if earlier != nil && t.Base == nil {
			earlier.Later = append(earlier.Later, t)
			continue
		}
		if earlier != nil {
			earlier.Replaced = true
		}
		current[t.Name] = t
	}
}
