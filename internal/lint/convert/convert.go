// Package convert rewrites a Composition for a Crossplane that has lost
// spec.environment (1.18) or Resources mode (2.0).
package convert

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
	"github.com/trimtab-dev/trimtab/pkg/rules/composition"
)

const (
	patchAndTransform  = "function-patch-and-transform"
	environmentConfigs = "function-environment-configs"
)

var (
	spec        = rules.NewPath("spec")
	pipeline    = spec.Field("pipeline")
	environment = spec.Field("environment")
)

// A Converter converts for one version of Crossplane.
type Converter struct {
	Version string
	v2      bool
	policy  rules.Policy
	facts   rules.Facts
	// repairs moves the patches and completes the function's input.
	repairs *rules.Engine
	// packages are the given Functions' packages, by name.
	packages map[string]string
}

// New returns a Converter, or nil for a version that needs none.
func New(crossplaneVersion string, policy rules.Policy, facts rules.Facts, packages map[string]string) (*Converter, error) {
	text := strings.TrimSuffix(crossplaneVersion, ".x")
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	v, err := version.ParseGeneric(text)
	if err != nil || v.LessThan(version.MajorMinor(1, 13)) {
		return nil, fmt.Errorf("cannot use --crossplane-version %q: give 1.13 or later, such as 1.20 or 2.3", crossplaneVersion)
	}
	if v.LessThan(version.MajorMinor(1, 18)) {
		return nil, nil
	}
	repairs, err := rules.NewEngine([]rules.Rule{composition.FunctionInput(), composition.EnvironmentPatches()}, rules.Policy{EnvironmentPatches: policy.EnvironmentPatches})
	return &Converter{Version: crossplaneVersion, v2: v.Major() >= 2, policy: policy, facts: facts, repairs: repairs, packages: packages}, err
}

// A Conversion is the edits to one Composition, and what they change in its behaviour.
type Conversion struct {
	Edits       []rules.Edit
	Differences []Difference
}

// A Difference is something that works otherwise after the conversion.
type Difference struct {
	// Path points into the Composition before it.
	Path rules.Path
	Text string
}

// A job is one conversion in progress. After an error it does nothing more.
type job struct {
	*Converter
	Conversion
	before *compose.Composition
	object rules.Object
	err    error
}

// Convert returns no edits if none are needed, and an error if something would be lost.
func (c *Converter) Convert(object rules.Object) (Conversion, error) {
	j := &job{Converter: c, object: object, before: compose.Read(object, c.facts, c.policy.EnvironmentPatches.FunctionVersion)}
	_, hasEnvironment := environment.Get(object)
	// A file without resources is a fragment, such as an overlay's patch.
	if !j.before.Pipeline && len(j.before.Templates()) == 0 {
		if hasEnvironment {
			return Conversion{}, errors.New("it has spec.environment but neither resources nor `mode: Pipeline`")
		}
		return Conversion{}, nil
	}
	if !j.before.Pipeline && (hasEnvironment || c.v2 || usesEnvironment(j.before)) {
		j.toPipeline()
		j.compareModes()
	}
	if hasEnvironment {
		j.movePatches()
		j.addConfigsStep()
		j.edit(rules.Edit{Op: rules.Remove, Path: environment})
	}
	if c.v2 {
		j.dropRemovedFields()
	}
	if len(j.Edits) > 0 {
		j.finish()
	}
	return j.Conversion, j.err
}

func (j *job) finish() {
	if _, alpha := spec.Field("functions").Get(j.object); alpha && j.err == nil {
		j.err = errors.New("its spec.functions, which Crossplane dropped in 1.14, must become pipeline steps by hand")
	}
	j.repair()
	// The function does without resources, but its schema requires the field.
	for _, step := range compose.Read(j.object, nil, "").Steps {
		if step.Kind == compose.PatchAndTransform && step.Input["resources"] == nil {
			j.edit(rules.Edit{Path: step.Path.Field("resources"), Value: []any{}})
		}
	}
}

func usesEnvironment(c *compose.Composition) bool {
	return slices.ContainsFunc(c.Steps[0].Declared, func(p *compose.Patch) bool { return p.From == compose.Environment || p.To == compose.Environment })
}

func (j *job) edit(edits ...rules.Edit) {
	if j.err != nil {
		return
	}
	var object rules.Object
	if object, _, j.err = rules.Apply(j.object, edits); j.err == nil {
		j.object, j.Edits = object, append(j.Edits, edits...)
	}
}

func (j *job) differs(path rules.Path, format string, args ...any) {
	difference := Difference{Path: path, Text: fmt.Sprintf(format, args...)}
	j.Differences = append(j.Differences, difference)
}

// copyField copies a field, if it is there, with its text and comments.
func (j *job) copyField(from, to rules.Path) {
	if value, _ := from.Get(j.object); value != nil {
		j.edit(rules.Edit{Path: to, Value: value, From: from})
	}
}

// addStep writes the fields one by one, so that they stand in their usual order.
func (j *job) addStep(index int, function, apiVersion, kind string) (input rules.Path) {
	name := strings.TrimPrefix(function, "function-")
	taken := func(step any) bool { return tree.String(step, "step") == name }
	for n := 2; slices.ContainsFunc(tree.List(j.object, "spec", "pipeline"), taken); n++ {
		name = strings.TrimPrefix(function, "function-") + "-" + strconv.Itoa(n)
	}
	step := pipeline.Index(index)
	j.edit(
		rules.Edit{Op: rules.Insert, Path: step, Value: map[string]any{"step": name}},
		rules.Edit{Path: step.Field("functionRef", "name"), Value: j.functionName(function)},
		rules.Edit{Path: step.Field("input"), Value: map[string]any{"apiVersion": apiVersion, "kind": kind}},
	)
	return step.Field("input")
}

// functionName prefers the newest of the given Functions that runs the package.
func (j *job) functionName(function string) string {
	best, newest := "", version.MajorMinor(0, 0)
	for _, name := range tree.SortedKeys(j.packages) {
		if !strings.Contains(j.packages[name], function) {
			continue
		}
		v, err := version.ParseGeneric(compose.PackageTag(j.packages[name]))
		if err == nil && v.GreaterThan(newest) {
			best, newest = name, v
		} else if best == "" {
			best = name
		}
	}
	if best == "" {
		j.differs(spec, "A Function named %s must be installed%s.", function, j.versionAdvice(function))
		return function
	}
	if function == environmentConfigs && !j.v2 && newest.AtLeast(version.MajorMinor(0, 7)) {
		j.differs(spec, "Function %s is v0.7 or later, which loads nothing on Crossplane 1; use v0.3 to v0.6.", best)
	}
	return best
}

func (j *job) versionAdvice(function string) string {
	switch {
	case function == patchAndTransform:
		return ", v0.7 or later"
	case j.v2:
		return ""
	}
	return ", v0.3 to v0.6 (later ones load nothing on Crossplane 1)"
}

// repair runs the repairs that the function needs, and returns the first reason why the patches stay.
func (j *job) repair() (obstacle string) {
	for _, d := range j.repairs.Fix(rules.Request{Object: j.object, Origin: rules.File}, j.facts).Decisions {
		switch {
		case d.Action == rules.ActionRepair:
			j.edit(d.Repair...)
		case d.Key == "left":
			_, reason, _ := strings.Cut(d.Message, "not moved: ")
			obstacle = fmt.Sprintf("%s: %s %s", d.Path, reason, d.Hint)
		}
	}
	return obstacle
}
