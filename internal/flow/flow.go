// Package flow finds the patch cycles of a Composition that never settle.
//
// A graph of which patch can feed which gives the candidate cycles in linear
// time. Each is then run, one reconcile after another, with only the patches
// that it depends on, and under every guess about the data admission cannot see.
package flow

import (
	"cmp"
	"slices"
	"sync"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// budget bounds the work on one Composition, in patches run. Counting work
// instead of time gives every replica, and every dry run, the same answer.
const budget = 600_000

// Options change what a reconcile is taken to do.
type Options struct {
	// Relay makes a function's writes to the XR's labels and annotations real.
	Relay bool
	// LeftoverStatus allows for status values that an earlier revision wrote.
	LeftoverStatus bool
}

// A Loop is a cycle of patches whose value keeps changing.
type Loop struct {
	// At is the patch that the hops start with.
	At rules.Path
	// Hops are the fields passed, ending with the first again.
	Hops []string
	// Values are the first values of the first field, unless they may be secret.
	Values []string
	// Oscillates is set if the values come round again.
	Oscillates bool
	// Doubt says why the loop is not certain, and is empty if it is.
	Doubt string
	// Key is the same wherever the cycle's patches stand.
	Key string
}

// A Report is the outcome of Analyze.
type Report struct {
	Loops []Loop
	// Incomplete is set if the budget ran out first.
	Incomplete bool
}

// Analyze returns the Composition's loops.
func Analyze(c *compose.Composition, options Options) Report {
	report := Report{Incomplete: slices.ContainsFunc(c.Steps, func(s *compose.Step) bool { return s.Truncated })}
	if !mayCycle(c, options) {
		return report
	}
	g := newGraph(c, options)
	work, doubt := &meter{left: budget}, sync.OnceValue(c.Doubt)
	for _, cycle := range g.cycles() {
		loop := compile(c, options, g, cycle, work).judge()
		if work.spent() {
			report.Incomplete = true
			break
		}
		if loop != nil {
			loop.Doubt = cmp.Or(doubt(), loop.Doubt)
			report.Loops = append(report.Loops, *loop)
		}
	}
	return report
}

// SafeToRelay returns the XR labels and annotations that the patches write, or
// none if writing them could start a loop.
func SafeToRelay(c *compose.Composition) []rules.MetadataKey {
	if !c.Pipeline {
		return nil
	}
	var keys []rules.MetadataKey
	for _, p := range c.XRWrites() {
		if key, _ := compose.MetadataKey(p.Target); compose.Relayable(p.Target) && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	relayed := Options{Relay: true, LeftoverStatus: true}
	report := Analyze(c, relayed)
	if report.Incomplete || len(report.NotIn(Analyze(c, Options{}))) > 0 ||
		slices.ContainsFunc(SelectorFeedback(c, relayed), func(f Feedback) bool { return f.Field[0].Key == "metadata" }) {
		return nil
	}
	return keys
}

// NotIn returns the loops of r that other lacks.
func (r Report) NotIn(other Report) []Loop {
	return slices.DeleteFunc(slices.Clone(r.Loops), func(loop Loop) bool {
		return slices.ContainsFunc(other.Loops, func(known Loop) bool { return known.Key == loop.Key })
	})
}

type meter struct{ left int }

func (m *meter) charge(units int) { m.left -= units }

func (m *meter) spent() bool { return m.left <= 0 }
