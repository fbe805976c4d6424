package flow

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	resourceVersion = rules.NewPath("metadata", "resourceVersion")
	generation      = rules.NewPath("metadata", "generation")
)

// A holder is the XR, the environment or one composed resource.
type holder struct {
	place    compose.Place
	resource string
}

// A location is a field of a holder.
type location struct {
	holder
	path rules.Path
}

func (l location) String() string {
	switch l.place {
	case compose.XR:
		return "XR " + l.path.String()
	case compose.Environment:
		return "environment " + l.path.String()
	default:
		return "resource " + l.resource + " " + l.path.String()
	}
}

// An op is a patch as it runs for one resource, or among the environment patches.
type op struct {
	*compose.Patch
	step     *compose.Step
	template *compose.Template
	// dropped is set if the write never takes effect.
	dropped bool
}

func (o op) holder(place compose.Place) holder {
	if place == compose.Composed {
		return holder{place, o.template.Name}
	}
	return holder{place: place}
}

func (o op) source(i int) location { return location{o.holder(o.From), o.Sources[i]} }

func (o op) target() location { return location{o.holder(o.To), o.Target} }

// effects appends what the op can change: its target, and the counters that follow.
func (o op) effects(to []location) []location {
	if o.dropped {
		return to
	}
	target := o.target()
	switch {
	case o.To == compose.Environment:
		return append(to, target)
	case o.Target[0].Key == "metadata" || o.Target[0].Key == "status":
		return append(to, target, location{target.holder, resourceVersion})
	}
	return append(to, target, location{target.holder, resourceVersion}, location{target.holder, generation})
}

// gate reports whether a missing source stops a resource, or ("") the whole reconcile.
func (o op) gate() (resource string, ok bool) {
	switch {
	case o.template == nil:
		return "", o.Required || o.step.Dialect.Surely(compose.V03)
	case o.To == compose.Composed:
		return o.template.Name, o.Required
	default:
		return "", o.Required && o.step.Kind == compose.Native
	}
}

// eachOp visits the patches in the order in which they are written.
func eachOp(c *compose.Composition, options Options, visit func(op)) {
	each := func(step *compose.Step, t *compose.Template, patches []*compose.Patch) {
		for _, p := range patches {
			if p.From != compose.Nowhere {
				visit(op{Patch: p, step: step, template: t, dropped: dropped(c, options, p)})
			}
		}
	}
	for _, step := range c.Steps {
		each(step, nil, step.EnvPatches)
		for _, t := range step.Templates {
			each(step, t, t.Patches)
		}
	}
}

func dropped(c *compose.Composition, options Options, p *compose.Patch) bool {
	switch p.To {
	case compose.Composed:
		return p.Target[0].Key == "status"
	case compose.XR:
		return c.Pipeline && p.Target[0].Key != "status" && (!options.Relay || !compose.Relayable(p.Target))
	default:
		return false
	}
}

// mayCycle is a cheap test that most Compositions fail. A cycle has to read an
// XR field that is written, read a counter, or pass from a resource to the environment.
func mayCycle(c *compose.Composition, options Options) bool {
	type prefix [2]rules.Segment
	written, whole, found := map[prefix]bool{}, false, false
	eachOp(c, options, func(o op) {
		found = found || (o.From == compose.Composed && o.To == compose.Environment)
		if o.To != compose.XR || o.dropped {
			return
		}
		if len(fixed(o.Target)) < 2 {
			whole = true
			return
		}
		written[prefix(o.Target)] = true
	})
	if found || (len(written) == 0 && !whole) {
		return found
	}
	eachOp(c, options, func(o op) {
		found = found || (o.From == compose.XR && slices.ContainsFunc(o.Sources, func(source rules.Path) bool {
			return whole || len(source) < 2 || written[prefix(source)] || source.Overlaps(resourceVersion) || source.Overlaps(generation)
		}))
	})
	return found
}

// fixed cuts a path at its first index or wildcard. Taking a list as one value
// can only add cycles, and running them shows which are real.
func fixed(path rules.Path) rules.Path {
	for i, s := range path {
		if s.IsIndex || s.Key == "*" {
			return path[:i]
		}
	}
	return path
}
