package flow

import (
	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A Feedback is an XR field that selects EnvironmentConfigs and is written from them.
type Feedback struct {
	// Selector leads to the label that reads Field.
	Selector rules.Path
	Field    rules.Path
}

// SelectorFeedback returns the selectors that can change their own outcome.
func SelectorFeedback(c *compose.Composition, options Options) []Feedback {
	selectors := selectorsIn(c.Environment, rules.NewPath("spec", "environment"))
	for _, step := range c.Steps {
		if step.Kind == compose.EnvironmentConfigs {
			selectors = append(selectors, selectorsIn(tree.Map(step.Input, "spec"), step.Path.Field("spec"))...)
		}
	}
	if len(selectors) == 0 || !anyWritten(selectors, c.XRWrites()) {
		return nil
	}
	var found []Feedback
	fromEnvironment := writtenFromEnvironment(c, options)
	for _, selector := range selectors {
		if anyWritten([]Feedback{selector}, fromEnvironment) {
			found = append(found, selector)
		}
	}
	return found
}

func anyWritten(selectors []Feedback, writes []*compose.Patch) bool {
	for _, selector := range selectors {
		for _, p := range writes {
			if p.Target.Overlaps(selector.Field) {
				return true
			}
		}
	}
	return false
}

func selectorsIn(environment map[string]any, at rules.Path) []Feedback {
	var selectors []Feedback
	for i, source := range tree.List(environment, "environmentConfigs") {
		if tree.String(source, "type") != "Selector" {
			continue
		}
		for j, label := range tree.List(source, "selector", "matchLabels") {
			field, err := rules.ParsePath(tree.String(label, "valueFromFieldPath"))
			if err == nil && len(field) > 0 && tree.String(label, "type") != "Value" {
				path := at.Field("environmentConfigs").Index(i).Field("selector", "matchLabels").Index(j)
				selectors = append(selectors, Feedback{Selector: path, Field: field})
			}
		}
	}
	return selectors
}

// writtenFromEnvironment returns the lasting XR writes that the environment can change.
func writtenFromEnvironment(c *compose.Composition, options Options) []*compose.Patch {
	g := newGraph(c, options)
	var start []int
	for i, o := range g.ops {
		if o.From == compose.Environment {
			start = append(start, i)
		}
		// A provider reports a resource's spec back in its status.
		if o.To == compose.Composed {
			g.addWrite(i, location{o.target().holder, rules.NewPath("status")})
		}
	}
	var writes []*compose.Patch
	for _, node := range g.opsAmong(reach(g.next, start, map[int]bool{})) {
		o := g.ops[node]
		lost := !c.Pipeline && o.template == nil && o.Target[0].Key == "status"
		if o.To == compose.XR && !o.dropped && !lost {
			writes = append(writes, o.Patch)
		}
	}
	return writes
}
