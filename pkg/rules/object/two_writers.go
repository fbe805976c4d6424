package object

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// maxRivals bounds the findings about one target.
const maxRivals = 8

// TwoWriters finds two Objects that write different manifests to one target.
// It compares hashes, so it never holds or shows the other Object's values.
func TwoWriters() rules.Rule {
	return rules.Rule{
		ID:      "two-writers",
		Summary: "Two Objects write different values to one target",
		Explanation: "Each then undoes the other's write at every reconcile. Different values for one field are denied. " +
			"Different fields or lists are a warning, since they fight only under a merge-patch provider.\n\n" +
			"Identical manifests, another cluster, and a hand-over from an Object that only observes or is being deleted pass. " +
			"Objects of one Flux Kustomization, Argo CD Application, Helm release or XR only warn at admission, because a rename creates the new one first; `trimtab check` denies them.",
		Subjects: rules.Objects | rules.Compositions,
		Default:  rules.ModeDeny,
		Check:    each(checkTwoWriters),
	}
}

func checkTwoWriters(s *subject) []rules.Finding {
	if !s.Updates || s.Target.Kind == "" || (s.template != nil && s.template.Gated()) {
		return nil
	}
	var findings []rules.Finding
	var fields []kubeobject.Field
	for _, peer := range s.peers.ObjectsTargeting(s.Target) {
		// Among bases, each pair is reported at its second member.
		if peer == s.fact || len(findings) == maxRivals {
			break
		}
		if peer.Ref == s.Ref || !peer.Updates || peer.Deleting || !kubeobject.SameCluster(s.in, s.Config, peer.Config) {
			continue
		}
		if fields == nil {
			fields = s.Fields()
		}
		if finding, ok := s.rivalry(fields, peer); ok {
			findings = append(findings, finding)
		}
	}
	return findings
}

func (s *subject) rivalry(fields []kubeobject.Field, peer *rules.ObjectFact) (rules.Finding, bool) {
	conflict, differ := kubeobject.Compare(fields, peer)
	finding := rules.Finding{
		Path: kubeobject.ManifestPath,
		Key:  peer.Ref.String() + " " + s.Target.String(),
		Hint: "Merge the two, or give one `managementPolicies: [Observe]`.",
	}
	if conflict == nil {
		finding.Message = fmt.Sprintf("%s sends another manifest to %s; unless the provider uses server-side apply, the two patch it in turns for ever.", s.name(peer.Ref), s.Target)
		return finding, differ && !peer.ServerSide && !s.fact.ServerSide
	}
	field := rules.NewPath(conflict.Path...)
	if _, literal := field.Get(s.Manifest); literal {
		finding.Path = finding.Path.Join(field)
	}
	finding.Proven = true
	finding.Message = fmt.Sprintf("Two Objects undo each other's writes for ever: %s -> %s %s <- %s, with another value.", s.name(s.Ref), s.Target, field, s.name(peer.Ref))
	switch {
	case conflict.IsList:
		return doubted(finding, "server-side apply may merge the two lists"), true
	case peer.Paused || s.Paused:
		return doubted(finding, "one of them is paused"), true
	case s.in.Origin == rules.Admission && s.template == nil && peer.Deployer != "" && peer.Deployer == s.fact.Deployer:
		return doubted(finding, "both are deployed together, so one may be about to be pruned or updated"), true
	}
	return finding, true
}
