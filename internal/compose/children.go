package compose

import (
	"cmp"
	"slices"
	"sync"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	pausedAnnotation = rules.NewPath("metadata", "annotations", "crossplane.io/paused")
	kindFields       = []rules.Path{rules.NewPath("apiVersion"), rules.NewPath("kind")}
)

// Children returns the resources that every XR of this Composition composes.
// One that an XR can leave out, or whose kind is patched, is not among them.
func (c *Composition) Children(wanted func(rules.GroupKind) bool) []rules.Child {
	var children []rules.Child
	doubt := sync.OnceValue(c.Doubt)
	for _, t := range c.Templates() {
		kind := rules.RefOf(t.Base).GroupKind
		if !t.Live() || !wanted(kind) || t.Gated() || slices.ContainsFunc(kindFields, t.Patched) || pauses(t) {
			continue
		}
		if slices.ContainsFunc(t.Step.EnvPatches, func(p *Patch) bool { return p.Required }) {
			continue
		}
		children = append(children, rules.Child{
			Template: t.Name,
			Kind:     kind,
			Legacy:   selection(t, rules.NewPath("spec")),
			Modern:   selection(t, rules.NewPath("spec", "crossplane")),
			Doubt:    cmp.Or(doubt(), c.doubtAbout(t)),
		})
	}
	return children
}

// pauses ignores a patch of all annotations: a paused XR composes nothing, so
// it cannot hand the annotation down.
func pauses(t *Template) bool {
	value, _ := pausedAnnotation.Get(t.Base)
	return value == "true" || slices.ContainsFunc(t.Inputs(), func(p *Patch) bool { return p.Target.HasPrefix(pausedAnnotation) })
}

func selection(t *Template, under rules.Path) rules.Selection {
	raw, _ := under.Get(t.Base)
	fields := tree.Map(raw)
	s := rules.Selection{
		Composition: tree.String(fields, "compositionRef", "name"),
		HasSelector: fields["compositionSelector"] != nil,
		Labels:      tree.StringMap(fields, "compositionSelector", "matchLabels"),
	}
	// A reference outranks the selector, so a patched selector matters only without one.
	s.Patched = t.Patched(under.Field("compositionRef")) || (s.Composition == "" && t.Patched(under.Field("compositionSelector")))
	for _, pin := range []string{"compositionRevisionRef", "compositionRevisionSelector"} {
		s.Pinned = s.Pinned || fields[pin] != nil || t.Patched(under.Field(pin))
	}
	return s
}

func (c *Composition) doubtAbout(t *Template) string {
	if step := c.OpaqueAfter(t.Step); step != nil {
		return "step " + step.Name + " may change or drop the resource"
	}
	for _, p := range slices.Concat(t.Step.EnvPatches, t.Inputs()) {
		if slices.ContainsFunc(p.Transforms, mayFail) {
			return "a transform that fails for some value would end it"
		}
	}
	return ""
}

func mayFail(transform any) bool {
	switch tree.String(transform, "type") {
	case "map", "match", "convert":
		return true
	case "string":
		return tree.String(transform, "string", "type") == "Regexp" || tree.String(transform, "string", "convert") == "FromBase64"
	}
	return false
}
