package composition

import (
	"fmt"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/flow"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A move is the plan for one Composition's environment patches.
type move struct {
	c       *compose.Composition
	step    *compose.Step
	dialect compose.Dialect
	// guessed is set if nothing tells which spelling the function takes.
	guessed  bool
	source   []*compose.Patch
	patches  []any
	obstacle *obstacle
}

// An obstacle is why the patches stay where they are.
type obstacle struct {
	at             rules.Path
	reason, remedy string
}

func planMove(c *compose.Composition, source []any) *move {
	m := &move{c: c, step: c.FirstOf(compose.PatchAndTransform), source: compose.ReadPatches(source, sourcePath, compose.Environment)}
	if m.step == nil {
		m.obstacle = &obstacle{sourcePath, "no step runs function-patch-and-transform", "Add such a step and write them under its input.environment.patches."}
		return m
	}
	m.dialect = m.step.Dialect
	if m.guessed = m.dialect.Releases == compose.AllReleases; m.guessed {
		m.dialect.Releases = compose.SinceV03
	}
	for _, check := range []func() *obstacle{m.checkInput, m.translate, m.checkOrder, m.checkValues, m.checkLoops} {
		if m.obstacle = check(); m.obstacle != nil {
			break
		}
	}
	return m
}

func (m *move) checkInput() *obstacle {
	for _, field := range []struct {
		path rules.Path
		kind string
	}{{copiesField[:1], "object"}, {copiesField, "array"}, {recordField[:1], "object"}, {recordField[:2], "object"}} {
		if value, _ := field.path.Get(m.step.Input); value != nil && tree.TypeOf(value) != field.kind {
			return &obstacle{m.step.Path.Join(field.path), "this field is not an " + field.kind, "Correct its type."}
		}
	}
	return nil
}

func (m *move) translate() *obstacle {
	for _, p := range m.source {
		if p.From == compose.Nowhere {
			return &obstacle{p.Path(), "this patch has an unknown type or a field that cannot be read", "Correct or remove it."}
		}
		edits, lacking := m.spell(p)
		if lacking != "" {
			return m.lacks(p, lacking)
		}
		patch, _, err := rules.Apply(p.Raw, edits)
		if err != nil {
			return &obstacle{p.Path(), "this patch has a field of the wrong type", "Correct or remove it."}
		}
		m.patches = append(m.patches, patch)
	}
	return nil
}

func (m *move) lacks(p *compose.Patch, feature string) *obstacle {
	if m.dialect.Version == "" {
		return &obstacle{
			p.Path(), "the function's version is unknown, and it may lack " + feature,
			"Pin the Function to a version tag, or set environmentPatches.functionVersion.",
		}
	}
	return &obstacle{p.Path(), fmt.Sprintf("%s lacks %s", m.dialect, feature), "Upgrade the function to v0.7 or later."}
}

// has reports whether the function can be relied on to be one of the releases.
// An unknown one that takes the native spelling is assumed to be recent.
func (m *move) has(releases compose.Releases) bool {
	return m.dialect.Surely(releases) || (m.dialect.Maybe(releases) && !m.dialect.Maybe(compose.V02))
}

// spell returns the edits that turn a native patch into the function's, or what the function lacks.
func (m *move) spell(p *compose.Patch) (edits []rules.Edit, lacking string) {
	switch {
	case m.dialect.Releases == 0:
		return nil, "environment patches"
	case m.dialect.Surely(compose.V03) && !p.Required:
		return nil, "optional sources (a missing one is fatal)"
	case p.Combines() && !m.has(compose.V02) && !m.has(compose.SinceV03):
		return nil, "this spelling of Combine"
	}
	for _, transform := range p.Transforms {
		if !m.has(compose.Running(transform)) {
			return nil, "the " + tree.String(transform, "string", "type") + " transform"
		}
	}
	edits = append(defaultEdits(nil, compose.MissingDefaults(p)), rules.Edit{Path: rules.NewPath("type"), Value: typeName(p, m.dialect.Maybe(compose.V02))})
	if !p.Merge.Enabled {
		return edits, ""
	}
	policy, ok := m.dialect.MergePolicy(p.Merge)
	if !ok || !m.has(compose.SinceV04) {
		return nil, "these mergeOptions"
	}
	return append(edits, mergePolicyEdits(nil, policy)...), ""
}

// typeName spells a patch's direction natively, or as v0.2 does.
func typeName(p *compose.Patch, legacy bool) string {
	names := [2][2]string{{compose.TypeFromComposite, compose.TypeCombineFromComposite}, {compose.TypeToComposite, compose.TypeCombineToComposite}}
	if legacy {
		names = [2][2]string{{compose.TypeToEnvironment, compose.TypeCombineToEnvironment}, {compose.TypeFromEnvironment, compose.TypeCombineFromEnvironment}}
	}
	direction := names[0]
	if p.To == compose.XR {
		direction = names[1]
	}
	if p.Combines() {
		return direction[1]
	}
	return direction[0]
}

// checkOrder finds a read that v0.2 would run after a write listed below it.
func (m *move) checkOrder() *obstacle {
	if !m.dialect.Maybe(compose.V02) {
		return nil
	}
	readAt := map[rules.Segment][]rules.Path{}
	for _, p := range m.source {
		if p.To == compose.Environment && slices.ContainsFunc(readAt[p.Target[0]], p.Target.Overlaps) {
			return m.lacks(p, "list order (it would run this patch before an earlier one that reads its target)")
		}
		for _, source := range p.Sources {
			if p.From == compose.Environment {
				readAt[source[0]] = append(readAt[source[0]], source)
			}
		}
	}
	return nil
}

func (m *move) checkLoops() *obstacle {
	const remedy = "Write the result to a field that no patch reads."
	copies := compose.ReadPatches(m.patches, sourcePath, compose.Environment)
	moved := m.c.WithEnvPatches(m.step.Index, slices.Concat(copies, m.step.EnvPatches))
	options := flow.Options{LeftoverStatus: true}
	after := flow.Analyze(moved, options)
	if after.Incomplete {
		return &obstacle{sourcePath, "the Composition is too large to rule out a loop", "Move them by hand."}
	}
	if len(after.Loops) > 0 {
		if started := after.NotIn(flow.Analyze(m.c, options)); len(started) > 0 {
			return &obstacle{sourcePath, "they would loop: " + describeHops(started[0]), remedy}
		}
	}
	if flaps := flow.SelectorFeedback(moved, options); len(flaps) > 0 && len(flaps) > len(flow.SelectorFeedback(m.c, options)) {
		return &obstacle{sourcePath, "they would rewrite " + flaps[0].Field.String() + ", which selects the environment, and could loop", remedy}
	}
	return nil
}

// notes are the warnings that go with a move.
func (m *move) notes(policy *rules.Policy) []rules.Finding {
	var notes []rules.Finding
	note := func(key, message, hint string) {
		notes = append(notes, rules.Finding{Path: sourcePath, Key: key, Message: message, Hint: hint})
	}
	if m.guessed {
		note("version", fmt.Sprintf("The version of Function %s is unknown, so the copies use the spelling of v0.3 and later.", m.step.Function),
			"Pin it to a version tag, or set environmentPatches.functionVersion.")
	}
	for _, step := range m.c.Steps {
		if step.Index < m.step.Index && step.IsOpaque() && slices.ContainsFunc(m.source, writesEnvironment) {
			note("earlier-step", fmt.Sprintf("Step %s runs before the copies and does not see what they write.", step.Name),
				"If it should, put a patch-and-transform step first.")
			break
		}
		if step.Index > m.step.Index && step.Kind == compose.EnvironmentConfigs {
			note("later-step", fmt.Sprintf("Step %s loads its configs after the copies have run, and may overwrite what they write.", step.Name),
				"Put that step first.")
			break
		}
	}
	if lost := slices.IndexFunc(m.source, func(p *compose.Patch) bool { return lostOnXR(m.c, policy, p) }); lost >= 0 {
		note("xr-write", fmt.Sprintf("A function cannot write an XR's labels, annotations or spec, so %s still never arrives.", m.source[lost].Target),
			"Write to status; relay.apiGroups makes labels and annotations work.")
	}
	return notes
}

func writesEnvironment(p *compose.Patch) bool { return p.To == compose.Environment }
