package object

import (
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// maxSearch bounds the references that one search follows.
const maxSearch = 50_000

// A link is one Object's reference to another Object, or to that one's target.
type link struct {
	from, to  *rules.ObjectFact
	source    rules.Source
	viaTarget bool
}

// cycle returns the shortest way from the subject back to itself over allowed
// links. It only follows references, so other Objects cost nothing.
func (s *subject) cycle(allowed func(link) bool) (links []link, exhausted bool) {
	if len(s.fact.Sources) == 0 {
		return nil, false
	}
	via, left := map[rules.Ref]link{}, maxSearch
	for queue := []*rules.ObjectFact{s.fact}; len(queue) > 0; queue = queue[1:] {
		for _, next := range s.links(queue[0]) {
			if left--; left < 0 {
				return nil, true
			}
			if _, seen := via[next.to.Ref]; seen || next.to.Deleting || !allowed(next) {
				continue
			}
			via[next.to.Ref] = next
			if next.to == s.fact {
				return s.trace(via), false
			}
			queue = append(queue, next.to)
		}
	}
	return nil, false
}

// links puts the subject in the place of its stored self.
func (s *subject) links(from *rules.ObjectFact) []link {
	var links []link
	for _, source := range from.Sources {
		if source.Ref == s.Ref {
			links = append(links, link{from, s.fact, source, false})
		} else if peer, _ := s.peers.Object(source.Ref); peer != nil {
			links = append(links, link{from, peer, source, false})
		}
		writers := slices.DeleteFunc(slices.Clone(s.peers.ObjectsTargeting(source.Ref)), func(peer *rules.ObjectFact) bool { return peer.Ref == s.Ref })
		if source.Ref == s.Target {
			writers = append(writers, s.fact)
		}
		for _, writer := range writers {
			// References are always read from this cluster.
			if writer.Updates && kubeobject.IsLocal(s.in, writer.Config) == rules.Present {
				links = append(links, link{from, writer, source, true})
			}
		}
	}
	return links
}

func (s *subject) trace(via map[rules.Ref]link) []link {
	links := []link{via[s.Ref]}
	for last := links[0]; last.from != s.fact; {
		last = via[last.from.Ref]
		links = append(links, last)
	}
	slices.Reverse(links)
	return links
}

// cycleFinding starts a finding about a cycle; verb says what each link does.
func (s *subject) cycleFinding(links []link, verb string) (finding rules.Finding, hops string) {
	names := []string{s.name(s.Ref)}
	var members []string
	for _, l := range links {
		hop := s.name(l.to.Ref)
		if l.viaTarget {
			hop = "the target of " + hop
		}
		names, members = append(names, verb+" "+hop), append(members, l.to.Ref.String())
	}
	slices.Sort(members)
	const maxHops = 12
	if len(names) > maxHops {
		names = slices.Concat(names[:maxHops-2], []string{"..."}, names[len(names)-1:])
	}
	return rules.Finding{Path: kubeobject.ReferencesPath.Index(links[0].source.Index), Key: strings.Join(members, ",")}, strings.Join(names, " -> ")
}

func searchExhausted() []rules.Finding {
	return []rules.Finding{{
		Path:    kubeobject.ReferencesPath,
		Key:     "budget",
		Message: "The search for a cycle among Objects ran out of its budget.",
		Hint:    "Shorten the chain of references.",
	}}
}
