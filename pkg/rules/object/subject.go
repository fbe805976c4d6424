package object

import (
	"cmp"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A subject is the Object under review, or an Object base of the Composition under review.
type subject struct {
	*kubeobject.Object
	in   *rules.Input
	fact *rules.ObjectFact
	mode kubeobject.ApplyMode
	// peers are the cluster's Objects, or a base's siblings.
	peers peers
	// template is nil unless it is a base.
	template *compose.Template
	// doubt says why a base may not be composed as written.
	doubt string
}

type peers interface {
	Object(rules.Ref) (*rules.ObjectFact, rules.Presence)
	ObjectsTargeting(rules.Ref) []*rules.ObjectFact
}

type subjects []*subject

func subjectsOf(in *rules.Input) subjects {
	return rules.Derive(in, func(in *rules.Input) subjects {
		if rules.RefOf(in.Object).GroupKind == rules.CompositionKind {
			return basesOf(in)
		}
		w := writeOf(in)
		return subjects{{Object: w.Object, in: in, fact: w.Outline(w.seen), mode: w.seen.Mode, peers: in.Facts}}
	})
}

// each runs a check on every subject.
func each(check func(*subject) []rules.Finding) func(*rules.Input) []rules.Finding {
	return func(in *rules.Input) []rules.Finding {
		var findings []rules.Finding
		for _, s := range subjectsOf(in) {
			for _, f := range check(s) {
				findings = append(findings, s.place(f))
			}
		}
		return findings
	}
}

// place moves a finding about an Object to where that Object stands.
func (s *subject) place(f rules.Finding) rules.Finding {
	if f.Proven && s.Mistyped() {
		f = doubted(f, "a field of the Object has the wrong type")
	}
	if s.template == nil {
		return f
	}
	f.Path, f.Key = s.template.BasePath(f.Path), s.template.Name+" "+f.Key
	return doubted(f, cmp.Or(s.doubt, compose.Of(s.in).Doubt()))
}

// doubted takes the proof from a finding if there is a reason to.
func doubted(f rules.Finding, reason string) rules.Finding {
	if f.Proven && reason != "" {
		f.Proven = false
		f.Message += " It is not certain: " + reason + "."
	}
	return f
}

// localDoubt says why the subject's target may not be what its references read.
func (s *subject) localDoubt() string {
	if kubeobject.IsLocal(s.in, s.Config) == rules.Present {
		return ""
	}
	return "ProviderConfig " + s.Config.Name + " is not known, and may point at another cluster"
}

// mayBeLocal is false for a ProviderConfig with credentials of its own: copying
// a resource to its namesake in another cluster is what those are for.
func (s *subject) mayBeLocal() bool {
	return kubeobject.IsLocal(s.in, s.Config) != rules.Absent
}

// name hides an Object in a namespace that the writer may not be able to read.
func (s *subject) name(ref rules.Ref) string {
	if s.template == nil && s.Ref.Namespace != "" && ref.Namespace != "" && ref.Namespace != s.Ref.Namespace {
		return "an Object in another namespace"
	}
	return ref.String()
}

// siblings are the Object bases of one Composition.
type siblings struct {
	byRef    map[rules.Ref]*subject
	byTarget map[rules.Ref][]*subject
}

func (all siblings) Object(ref rules.Ref) (*rules.ObjectFact, rules.Presence) {
	if s := all.byRef[ref]; s != nil {
		return s.fact, rules.Present
	}
	return nil, rules.Unknown
}

func (all siblings) ObjectsTargeting(target rules.Ref) []*rules.ObjectFact {
	var facts []*rules.ObjectFact
	for _, s := range all.byTarget[target] {
		facts = append(facts, s.fact)
	}
	return facts
}

func basesOf(in *rules.Input) subjects {
	c := compose.Of(in)
	var found subjects
	all := siblings{byRef: map[rules.Ref]*subject{}, byTarget: map[rules.Ref][]*subject{}}
	for _, t := range c.Templates() {
		if !t.Live() || !kubeobject.Is(rules.RefOf(t.Base).GroupKind) {
			continue
		}
		o := render(t)
		if o == nil {
			continue
		}
		s := &subject{Object: o, in: in, fact: o.Outline(&kubeobject.Observed{}), peers: all, template: t, doubt: doubtAbout(c, t)}
		found, all.byRef[o.Ref] = append(found, s), s
		// Required patches can make two resources alternatives.
		if o.Target.Kind != "" && !t.Gated() {
			all.byTarget[o.Target] = append(all.byTarget[o.Target], s)
		}
	}
	for _, s := range found {
		if sharing := all.byTarget[s.Target]; len(sharing) > 1 && slices.Contains(sharing, s) {
			s.AddFields(s.fact)
		}
	}
	return found
}

func doubtAbout(c *compose.Composition, t *compose.Template) string {
	var later, version string
	if step := c.OpaqueAfter(t.Step); step != nil {
		later = "step " + step.Name + " may change the Object"
	}
	if rules.RefOf(t.Base).Name != "" && keepsName(t) && !t.Step.Dialect.Surely(compose.SinceV04) {
		version = "the function's version is unknown, and before v0.4 it discards a base's name"
	}
	return cmp.Or(later, version)
}

func keepsName(t *compose.Template) bool {
	return t.Step.Dialect.Maybe(compose.SinceV04)
}
