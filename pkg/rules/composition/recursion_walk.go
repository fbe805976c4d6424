package composition

import (
	"cmp"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// maxWalk bounds the candidate Compositions that one review looks at.
const maxWalk = 20_000

// A hop leads from a Composition, through one composed XR, to those that may compose it.
type hop struct {
	from       *rules.CompositionFact
	child      rules.Child
	candidates []*rules.CompositionFact
	how, doubt string
}

func (h hop) endsIn(set map[string]bool) bool {
	return h.doubt == "" && !slices.ContainsFunc(h.candidates, func(c *rules.CompositionFact) bool { return !set[c.Name] })
}

// A walk visits the Compositions that the one under review leads to.
type walk struct {
	facts rules.Facts
	// self stands in for the stored Composition of the same name.
	self *rules.CompositionFact
	hops map[string][]hop
	left int
}

func newWalk(in *rules.Input, c *compose.Composition) *walk {
	isXR := func(kind rules.GroupKind) bool {
		found, _ := in.Facts.CompositionsOf(kind)
		return kind == c.XR() || len(found) > 0
	}
	self := &rules.CompositionFact{Name: c.Name, XR: c.XR(), Children: c.Children(isXR), Labels: tree.StringMap(in.Object, "metadata", "labels")}
	if self.XR.Kind == "" {
		self.Children = nil
	}
	return &walk{facts: in.Facts, self: self, hops: map[string][]hop{}, left: maxWalk}
}

// explore fills in the hops, and reports whether the budget sufficed.
func (w *walk) explore() bool {
	for queue := []*rules.CompositionFact{w.self}; len(queue) > 0; queue = queue[1:] {
		from := queue[0]
		if _, seen := w.hops[from.Name]; seen {
			continue
		}
		w.hops[from.Name] = nil
		for _, child := range from.Children {
			if h := w.choose(from, child); len(h.candidates) > 0 {
				w.hops[from.Name] = append(w.hops[from.Name], h)
				queue = append(queue, h.candidates...)
			}
			if w.left < 0 {
				return false
			}
		}
	}
	return true
}

// choose follows Crossplane's order of selection.
func (w *walk) choose(from *rules.CompositionFact, child rules.Child) hop {
	h := hop{from: from, child: child, doubt: child.Doubt}
	xrd, _ := w.facts.XRD(child.Kind)
	asked := child.Legacy
	if (xrd != nil && xrd.Modern) || (xrd == nil && (child.Modern.Composition != "" || child.Modern.HasSelector || child.Modern.Patched) && asked.Composition == "") {
		asked = child.Modern
	}
	if asked.Pinned {
		h.doubt = cmp.Or(h.doubt, "the composed XR may run another revision")
	}
	switch {
	case xrd != nil && xrd.EnforcedComposition != "":
		h.how, h.candidates = "enforced by its XRD", w.named(xrd.EnforcedComposition, child.Kind)
	case asked.Patched:
	case asked.Composition != "":
		h.how, h.candidates = "by compositionRef", w.named(asked.Composition, child.Kind)
	case xrd != nil && xrd.DefaultComposition != "" && !asked.HasSelector:
		h.how, h.candidates = "its XRD's default", w.named(xrd.DefaultComposition, child.Kind)
	default:
		var all bool
		h.how = "by label match"
		h.candidates, all = w.matching(asked.Labels, child.Kind)
		if !all || (xrd == nil && !asked.HasSelector) {
			h.doubt = cmp.Or(h.doubt, "another Composition may be chosen")
		}
	}
	return h
}

func (w *walk) named(name string, kind rules.GroupKind) []*rules.CompositionFact {
	w.left--
	found := w.self
	if name != w.self.Name {
		found, _ = w.facts.Composition(name)
	}
	if found == nil || found.XR != kind {
		return nil
	}
	return []*rules.CompositionFact{found}
}

func (w *walk) matching(labels map[string]string, kind rules.GroupKind) ([]*rules.CompositionFact, bool) {
	stored, all := w.facts.CompositionsOf(kind)
	w.left -= len(stored)
	found := slices.DeleteFunc(slices.Clone(stored), func(c *rules.CompositionFact) bool { return c.Name == w.self.Name })
	if w.self.XR == kind {
		found = append(found, w.self)
	}
	return slices.DeleteFunc(found, func(c *rules.CompositionFact) bool {
		for key, value := range labels {
			if actual, ok := c.Labels[key]; !ok || actual != value {
				return true
			}
		}
		return false
	}), all
}

// endless returns the Compositions that recurse whichever candidate Crossplane picks.
func (w *walk) endless() map[string]bool {
	set, users := map[string]bool{}, map[string][]string{}
	for name, hops := range w.hops {
		set[name] = true
		for _, h := range hops {
			for _, candidate := range h.candidates {
				users[candidate.Name] = append(users[candidate.Name], name)
			}
		}
	}
	for queue := tree.SortedKeys(set); len(queue) > 0; queue = queue[1:] {
		name := queue[0]
		if set[name] && !slices.ContainsFunc(w.hops[name], func(h hop) bool { return h.endsIn(set) }) {
			delete(set, name)
			queue = append(queue, users[name]...)
		}
	}
	return set
}

// cycle returns a shortest way back to the Composition under review, or nil.
func (w *walk) cycle(allowed func(hop) bool) []hop {
	via := map[string]hop{}
	for queue := []string{w.self.Name}; len(queue) > 0; queue = queue[1:] {
		for _, h := range w.hops[queue[0]] {
			if !allowed(h) {
				continue
			}
			for _, next := range h.candidates {
				if next == w.self {
					return w.trace(h, via)
				}
				if _, seen := via[next.Name]; !seen {
					via[next.Name] = h
					queue = append(queue, next.Name)
				}
			}
		}
	}
	return nil
}

func (w *walk) trace(last hop, via map[string]hop) []hop {
	cycle := []hop{last}
	for last.from != w.self {
		last = via[last.from.Name]
		cycle = append(cycle, last)
	}
	slices.Reverse(cycle)
	return cycle
}
