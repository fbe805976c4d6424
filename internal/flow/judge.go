package flow

import (
	"cmp"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/transform"
)

// maxUnknowns bounds the inputs whose presence is tried in every combination.
const maxUnknowns = 4

const (
	doubtData      = "it depends on data that admission cannot see"
	doubtVersion   = "it depends on the function's version, which is not known"
	doubtTransform = "a transform on it may end it, or is not modelled"
)

// A verdict sums up several runs.
type verdict struct {
	loop    *Loop
	settled bool
}

// add keeps the first loop and the first doubt about any.
func (v *verdict) add(other verdict) {
	v.settled = v.settled || other.settled
	switch {
	case v.loop == nil:
		v.loop = other.loop
	case other.loop != nil:
		v.doubt(other.loop.Doubt)
	}
}

func (v *verdict) doubt(reason string) {
	if v.loop != nil {
		v.loop.Doubt = cmp.Or(v.loop.Doubt, reason)
	}
}

// judge returns the cycle's loop, or nil if it settles whatever the data. The
// loop is certain only if no guess lets it settle.
func (p *program) judge() *Loop {
	if !p.accepted() {
		return nil
	}
	var all verdict
	for _, release := range p.releases() {
		all.add(p.judgeRelease(release))
	}
	if all.settled {
		all.doubt(doubtVersion)
	}
	return all.loop
}

// accepted reports whether the functions take the program's patches at all.
func (p *program) accepted() bool {
	return !p.c.Pipeline || !slices.ContainsFunc(p.instructions, func(in *instruction) bool {
		dialect := in.step.Dialect
		return in.template == nil && dialect.Releases != 0 && !dialect.Maybe(compose.Accepting(in.Patch))
	})
}

// releases returns one release for each way in which the program may be run.
func (p *program) releases() []compose.Releases {
	differs := slices.ContainsFunc(p.instructions, func(in *instruction) bool {
		sensitive := in.From == compose.Environment || in.To == compose.Environment
		return sensitive && in.step.Dialect.Maybe(compose.V02) && in.step.Dialect.Maybe(compose.SinceV03)
	})
	if differs {
		return []compose.Releases{compose.V08AndLater, compose.V02}
	}
	return []compose.Releases{compose.V08AndLater}
}

func (p *program) judgeRelease(release compose.Releases) verdict {
	var all verdict
	quiet := p.unknowns > maxUnknowns
	for present := range uint(1) << min(p.unknowns, maxUnknowns) {
		one := p.judgeSamples(scenario{tried: release, present: present})
		quiet = quiet || one.loop == nil || one.settled
		all.add(one)
	}
	if all.loop == nil && slices.ContainsFunc(p.inputs, func(in input) bool { return in.supply == byUser }) {
		all.add(p.judgeSamples(scenario{tried: release, emptySpec: true}))
	}
	if quiet {
		all.doubt(doubtData)
	}
	return all
}

// judgeSamples ignores a sample that makes a patch fail: no working XR has it.
func (p *program) judgeSamples(s scenario) verdict {
	var all verdict
	samples, complete := p.samples()
	for _, sample := range samples {
		s.sample = sample
		r := p.start(s)
		all.add(r.verdict())
		if !r.sampled {
			return all
		}
	}
	if !complete {
		all.doubt(doubtData)
	}
	return all
}

func (r *run) verdict() verdict {
	if !r.ending.loops() {
		return verdict{settled: r.ending == settles}
	}
	ring := r.ring()
	if ring == nil {
		// What moves is only fed by another cycle, which is judged on its own.
		return verdict{settled: true}
	}
	v := verdict{loop: r.describe(ring)}
	v.doubt(r.doubtAboutValues())
	v.doubt(r.doubtAboutHops(ring))
	if r.c.Pipeline && r.ending != explodes {
		staggered := r.scenario
		staggered.staggered = true
		if !r.start(staggered).ending.loops() {
			// Two values chase each other round the cycle until one read is stale.
			if r.sampled {
				return verdict{settled: true}
			}
			v.doubt("it depends on timing")
		}
	}
	return v
}

// ring returns a cycle of instructions that all keep changing, starting with
// one that changes the value if there is one.
func (r *run) ring() []*instruction {
	moving := map[int]*instruction{}
	var starts []*instruction
	for _, in := range r.instructions {
		if r.moving(r.traces[in.index].output) && r.graph.component[in.node] == r.graph.component[r.cycle[0]] {
			moving[in.node] = in
			starts = append(starts, in)
		}
	}
	slices.SortStableFunc(starts, func(a, b *instruction) int { return b.drive() - a.drive() })
	for _, start := range starts {
		var ring []*instruction
		for _, node := range r.graph.ring(start.node, func(node int) bool { return moving[node] != nil }, r.work) {
			ring = append(ring, moving[node])
		}
		if ring != nil || r.work.spent() {
			return ring
		}
	}
	return nil
}

// drive ranks how likely an instruction is to be what keeps a value changing.
func (in *instruction) drive() int {
	switch {
	case slices.ContainsFunc(in.Sources, resourceVersion.Overlaps), slices.ContainsFunc(in.Sources, generation.Overlaps):
		return 2
	case len(in.chain) > 0, in.Merge.Append:
		return 1
	}
	return 0
}

// doubtAboutValues says why running longer, or from another value, might end differently.
func (r *run) doubtAboutValues() string {
	var traits transform.Traits
	listed := true
	for _, in := range r.instructions {
		if !r.moving(r.traces[in.index].input) {
			continue
		}
		traits |= in.traits
		for _, t := range in.chain {
			listed = listed && (t.Traits&transform.Bounds == 0 || len(t.Keys) > 0)
			// Until a value is well past the text that is trimmed, the trim may yet begin to match.
			if t.Traits&transform.Trims != 0 && r.grew && r.traces[in.index].input.last.size > 4*t.Trimmed+8 {
				continue
			}
			if t.Traits&transform.Trims != 0 && r.ending != oscillates {
				return doubtTransform
			}
		}
	}
	risky := transform.Unmodelled
	switch {
	case r.ending == oscillates && r.sampled:
		risky |= transform.Matches | transform.Trims | transform.Clamps
		if !listed {
			risky |= transform.Bounds
		}
	case r.ending == keepsChanging:
		risky |= transform.Bounds | transform.Clamps
	case r.ending == explodes:
		risky |= transform.Bounds
	}
	if traits&risky != 0 {
		return doubtTransform
	}
	return ""
}

// doubtAboutHops names what the model leaves out that could break the cycle.
func (r *run) doubtAboutHops(ring []*instruction) string {
	for _, in := range ring {
		switch later := r.c.OpaqueAfter(in.step); {
		case later != nil:
			return "step " + later.Name + " may overwrite one of its fields"
		case r.c.Pipeline && in.step.Dialect.Releases == 0, r.c.Pipeline && in.Merge.Enabled && !in.step.Dialect.Surely(compose.SinceV04):
			return doubtVersion
		case in.template != nil && (in.template.Conditional || in.template.Replaced):
			return "resource " + in.template.Name + " may be left out or replaced"
		case in.schema != nil && in.schema.Constrained:
			return "the XRD may refuse one of its values"
		case in.Merge.Enabled && !r.c.Pipeline, in.To != compose.Environment && isIdentity(in.Target):
			return doubtData
		}
	}
	return ""
}
