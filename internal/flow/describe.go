package flow

import (
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// maxValueLength is where a shown value is cut.
const maxValueLength = 40

func (r *run) describe(ring []*instruction) *Loop {
	loop := &Loop{At: ring[0].Path(), Oscillates: r.ending == oscillates}
	add := func(hop location) {
		if text := hop.String(); len(loop.Hops) == 0 || loop.Hops[len(loop.Hops)-1] != text {
			loop.Hops = append(loop.Hops, text)
		}
	}
	variable := ring[0].fedBy(ring[len(ring)-1])
	for i, in := range ring {
		add(in.source(in.fedBy(ring[(i+len(ring)-1)%len(ring)])))
		add(in.target())
	}
	add(ring[0].source(variable))
	loop.Key = strings.Join(slices.Compact(slices.Sorted(slices.Values(loop.Hops))), ",")

	if r.handlesSecrets() || ring[0].drive() == 2 {
		return loop
	}
	for _, value := range r.traces[ring[0].index].first {
		if ring[0].Combines() {
			value = tree.List(value)[variable]
		}
		loop.Values = append(loop.Values, show(value))
	}
	return loop
}

// fedBy returns which of the instruction's sources the previous one changes.
func (in *instruction) fedBy(previous *instruction) int {
	for _, effect := range previous.effects(nil) {
		for i := range in.Sources {
			if source := in.source(i); source.holder == effect.holder && fixed(source.path).Overlaps(fixed(effect.path)) {
				return i
			}
		}
	}
	return 0
}

// handlesSecrets reports whether a value may come from a Secret or an Object's manifest.
func (p *program) handlesSecrets() bool {
	for of := range p.locations {
		if of.place == compose.Composed && slices.ContainsFunc(p.graph.templates[of.resource], func(t *compose.Template) bool {
			kind := rules.RefOf(t.Base).Kind
			return kind == "Secret" || kind == "Object" || kind == ""
		}) {
			return true
		}
	}
	return false
}

func show(value any) string {
	text, isString := value.(string)
	if !isString {
		text = tree.JSON(value)
	}
	if runes := []rune(text); len(runes) > maxValueLength {
		return string(runes[:maxValueLength]) + "..."
	}
	return text
}
