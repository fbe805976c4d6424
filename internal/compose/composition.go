// Package compose reads a Composition into one model for both modes: Resources
// mode becomes a single native step.
package compose

import (
	"cmp"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A Composition is what Crossplane would run.
type Composition struct {
	Name string
	// APIVersion and Kind are those of the XR.
	APIVersion, Kind string
	Pipeline         bool
	// Environment is spec.environment.
	Environment map[string]any
	Steps       []*Step
	// Schema is the XR's, or nil if its XRD is not known.
	Schema *rules.Schema

	raw rules.Object
}

// A StepKind is what a step is known to do.
type StepKind uint8

// The kinds of step.
const (
	// Opaque steps can do anything.
	Opaque StepKind = iota
	// Native is Resources mode.
	Native
	PatchAndTransform
	EnvironmentConfigs
	// GoTemplate steps are opaque, but their template can be read.
	GoTemplate
	// AutoReady steps only set readiness.
	AutoReady
)

// A Step is one step of the pipeline.
type Step struct {
	Kind     StepKind
	Index    int
	Name     string
	Function string
	// Input is the step's input, or the spec in Resources mode. Path leads to it.
	Input map[string]any
	Path  rules.Path

	Dialect    Dialect
	EnvPatches []*Patch
	Templates  []*Template
	// Declared holds every patch once, as written: those of unused patch sets too.
	Declared []*Patch
	// Truncated is set if patch sets expand past the limit and were left out.
	Truncated bool
}

// Of returns the model of the Composition under review, shared between rules.
func Of(in *rules.Input) *Composition {
	return rules.Derive(in, func(in *rules.Input) *Composition {
		return Read(in.Object, in.Facts, in.Policy.EnvironmentPatches.FunctionVersion)
	})
}

// Read builds the model. Facts may be nil. assumedVersion is the
// function-patch-and-transform version to use where no package tag tells.
func Read(object rules.Object, facts rules.Facts, assumedVersion string) *Composition {
	spec := tree.Map(object, "spec")
	c := &Composition{
		Name:        tree.String(object, "metadata", "name"),
		APIVersion:  tree.String(spec, "compositeTypeRef", "apiVersion"),
		Kind:        tree.String(spec, "compositeTypeRef", "kind"),
		Pipeline:    IsPipeline(object),
		Environment: tree.Map(spec, "environment"),
		raw:         object,
	}
	if facts != nil {
		if xrd, _ := facts.XRD(c.XR()); xrd != nil {
			c.Schema = xrd.Schemas[c.APIVersion[strings.LastIndex(c.APIVersion, "/")+1:]]
		}
	}
	if !c.Pipeline {
		step := &Step{Kind: Native, Input: spec, Path: rules.NewPath("spec")}
		step.readPatches()
		c.Steps = []*Step{step}
		return c
	}
	for i, raw := range tree.List(spec, "pipeline") {
		c.Steps = append(c.Steps, readStep(i, raw, facts, assumedVersion))
	}
	c.markOverridden()
	return c
}

// IsPipeline tells the mode. A file may omit it: Crossplane 1 then means
// Resources, and Crossplane 2, which has none of the native fields, Pipeline.
func IsPipeline(object rules.Object) bool {
	spec := tree.Map(object, "spec")
	if mode := spec["mode"]; mode != nil {
		return mode == "Pipeline"
	}
	return spec["pipeline"] != nil && spec["resources"] == nil && spec["environment"] == nil && spec["patchSets"] == nil
}

// XR returns the kind that the Composition composes.
func (c *Composition) XR() rules.GroupKind {
	return rules.KindOf(c.APIVersion, c.Kind)
}

// Templates returns the resource templates of every step, in order.
func (c *Composition) Templates() []*Template {
	if len(c.Steps) == 1 {
		return c.Steps[0].Templates
	}
	var all []*Template
	for _, step := range c.Steps {
		all = append(all, step.Templates...)
	}
	return all
}

// OpaqueAfter returns the first later step that could undo what step does, or nil.
func (c *Composition) OpaqueAfter(step *Step) *Step {
	for _, later := range c.Steps[step.Index+1:] {
		if later.IsOpaque() {
			return later
		}
	}
	return nil
}

// IsOpaque reports whether the step's effect on resources is unknown.
func (s *Step) IsOpaque() bool {
	return s.Kind == Opaque || s.Kind == GoTemplate || s.Truncated
}

func readStep(index int, raw any, facts rules.Facts, assumedVersion string) *Step {
	step := &Step{
		Index:    index,
		Name:     tree.String(raw, "step"),
		Function: tree.String(raw, "functionRef", "name"),
		Input:    tree.Map(raw, "input"),
		Path:     rules.NewPath("spec", "pipeline").Index(index).Field("input"),
	}
	var pkg string
	if facts != nil {
		if function, _ := facts.Function(step.Function); function != nil {
			pkg = function.Package
		}
	}
	step.Kind = KindOfInput(step.Input)
	if len(step.Input) == 0 && strings.Contains(cmp.Or(pkg, step.Function), "auto-ready") {
		step.Kind = AutoReady
	}
	if step.Kind == PatchAndTransform {
		step.readPatches()
		step.Dialect = dialectOf(pkg, assumedVersion, step)
	}
	return step
}

// KindOfInput knows a step by its input, since function names are arbitrary.
func KindOfInput(input map[string]any) StepKind {
	switch rules.RefOf(input).GroupKind {
	case rules.GroupKind{Group: "pt.fn.crossplane.io", Kind: "Resources"}, rules.GroupKind{Group: "pt.crossplane.io", Kind: "Resources"}:
		return PatchAndTransform
	case rules.GroupKind{Group: "environmentconfigs.fn.crossplane.io", Kind: "Input"}:
		return EnvironmentConfigs
	case rules.GroupKind{Group: "gotemplating.fn.crossplane.io", Kind: "GoTemplate"}:
		return GoTemplate
	}
	return Opaque
}
