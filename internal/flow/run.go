package flow

import (
	"errors"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/transform"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

// shownValues is how many first values a message gives.
const shownValues = 3

// A scenario is one guess at what admission cannot see.
type scenario struct {
	// present has a bit for each group of inputs that may be there.
	present uint
	// emptySpec leaves out the XR's optional spec fields.
	emptySpec bool
	sample    any
	// tried is the release to assume wherever a step's function may be it.
	tried compose.Releases
	// staggered lets the XR and its resources change in turns, as stale caches do.
	staggered bool
}

// An ending is how a run came out.
type ending uint8

const (
	settles ending = iota
	// fails: a patch returns an error, so the XR stops composing.
	fails
	oscillates
	// keepsChanging: no state came twice within the rounds allowed.
	keepsChanging
	// explodes: a value outgrew every literal, or overflowed.
	explodes
)

func (e ending) loops() bool { return e >= oscillates }

// A run is one program under one scenario.
type run struct {
	*program
	scenario
	xr       *document
	composed map[string]*document
	traces   []trace
	round    int
	maxSize  int
	// sampled is set once a guessed value took part.
	sampled bool
	// grew is set if the state ended larger than it was half way.
	grew   bool
	ending ending
}

// A trace is what one instruction saw during a run.
type trace struct {
	input, output changes
	first         []any
}

type changes struct {
	last         weight
	count, round int
}

func (c *changes) saw(w weight, round int) bool {
	if c.count > 0 && c.last == w {
		return false
	}
	*c = changes{last: w, count: c.count + 1, round: round}
	return true
}

func (t *trace) sawInput(value any, round int) {
	if t.input.saw(weigh(value), round) && len(t.first) < shownValues {
		t.first = append(t.first, tree.Copy(value))
	}
}

// moving reports whether a value was still changing late in the run.
func (r *run) moving(c changes) bool {
	return c.count >= 3 && c.round >= r.round/2
}

// rounds is enough for anything that settles to do so. A value needs at most
// one round for each patch to arrive, one lap to fill the cycle, and two more
// for idempotent transforms. With a clamp or a lookup it can take a lap for
// each bit of a number.
func (p *program) rounds() int {
	laps := 4
	if slices.ContainsFunc(p.instructions, func(in *instruction) bool { return in.traits&^transform.Unmodelled != 0 }) {
		laps = 70
	}
	return laps*len(p.cycle) + len(p.instructions) + 32
}

func (p *program) start(s scenario) *run {
	r := &run{program: p, scenario: s, composed: map[string]*document{}, traces: make([]trace, len(p.instructions))}
	r.maxSize = 1<<14 + 16*p.literalSize
	xr := holder{place: compose.XR}
	r.xr = newDocument(p.locations[xr])
	content := map[string]any{}
	r.supply(xr, content, func(in input) bool { return in.path[0].Key != "status" || in.leftover || !p.c.Pipeline })
	r.xr.store(content)
	r.ending = r.toEnd()
	return r
}

func (r *run) toEnd() ending {
	limit, ending := r.rounds(), keepsChanging
	seen := map[uint64]bool{}
	var previous, halfWay weight
	for r.round = 1; r.round <= limit; r.round++ {
		if err := r.reconcile(); errors.Is(err, errTooLarge) || errors.Is(err, transform.ErrOverflow) {
			r.grew = true
			return explodes
		} else if err != nil {
			return fails
		}
		state := r.state()
		r.work.charge(1 + state.size/bytesPerUnit)
		switch {
		case state == previous:
			return settles
		case seen[state.hash] && ending != oscillates:
			// Go on a little, so that the traces show what keeps moving.
			limit, ending = 3*r.round+2, oscillates
		case r.round == limit/2:
			halfWay = state
		}
		seen[state.hash], previous = true, state
	}
	r.grew = previous.size > halfWay.size
	return ending
}

func (r *run) reconcile() error {
	switch {
	case !r.c.Pipeline:
		return r.reconcileNative()
	case r.staggered:
		return errors.Join(r.reconcilePipeline(false, true), r.reconcilePipeline(true, false))
	}
	return r.reconcilePipeline(true, true)
}

func (r *run) state() weight {
	state := weigh(r.xr.view)
	for name, d := range r.composed {
		entry := weigh(name).and(weigh(d.view))
		state.hash, state.size = state.hash+entry.hash, state.size+entry.size
	}
	return state
}

func (r *run) observed(name string) map[string]any {
	if d := r.composed[name]; d != nil {
		return d.view
	}
	return nil
}

func (r *run) storeComposed(name string, content map[string]any) {
	of := holder{compose.Composed, name}
	if r.composed[name] == nil {
		r.composed[name] = newDocument(r.locations[of])
	}
	r.supply(of, content, func(in input) bool {
		_, written := in.path.Get(content)
		return !written
	})
	r.composed[name].store(content)
}

// supply writes the wanted inputs that this scenario has.
func (r *run) supply(of holder, into map[string]any, wanted func(input) bool) {
	r.work.charge(len(r.inputs) / 64)
	for _, in := range r.inputs {
		if in.holder == of && r.has(in) && wanted(in) && set(into, in.path, in.value(r.sample)) == nil {
			r.sampled = true
		}
	}
}

func (s scenario) has(in input) bool {
	switch in.supply {
	case byUser:
		return !s.emptySpec || (in.schema != nil && in.schema.Guaranteed)
	case maybe:
		return s.present>>min(in.group, maxUnknowns-1)&1 == 1
	default:
		return true
	}
}

// release returns the one release that runs a step in this scenario.
func (r *run) release(step *compose.Step) compose.Releases {
	possible := step.Dialect.Releases
	if possible&r.tried != 0 {
		return r.tried
	}
	for release := compose.V08AndLater; release != 0; release >>= 1 {
		if possible&release != 0 {
			return release
		}
	}
	return compose.V02
}
