package compose

import "slices"

// MovedAnnotation holds "v1:COUNT:COPIES:SOURCE": how many environment patches
// were put first in a step, their hash and the hash of their source. It sits on
// the step's input because every client that replaces the patches then replaces it too.
const MovedAnnotation = "trimtab.dev/moved-patches"

// WithEnvPatches returns the Composition as it would be if one step had other
// environment patches, without reading it all again.
func (c *Composition) WithEnvPatches(index int, patches []*Patch) *Composition {
	step := *c.Steps[index]
	step.EnvPatches = patches
	if step.Dialect.Version == "" {
		step.Dialect = Spelled(patches)
	}
	variant := *c
	variant.Steps = slices.Clone(c.Steps)
	variant.Steps[index] = &step
	return &variant
}

// FirstOf returns the first step of a kind, or nil.
func (c *Composition) FirstOf(kind StepKind) *Step {
	for _, step := range c.Steps {
		if step.Kind == kind {
			return step
		}
	}
	return nil
}
