package object

import "github.com/trimtab-dev/trimtab/pkg/rules"

// Deadlock finds Objects that wait for a status which only they could bring
// about. It reads spec.references and whether each Object has observed its target.
func Deadlock() rules.Rule {
	return rules.Rule{
		ID:      "object-deadlock",
		Summary: "An Object waits for its own status, or Objects wait for each other's",
		Explanation: "The provider resolves references before it observes or creates anything. A `patchesFrom` on the Object's own `status.atProvider`, " +
			"directly or through other Objects, therefore never resolves.\n\n" +
			"It passes once any Object on the cycle has observed its target, as does a reference to something that does not exist yet.",
		Subjects: rules.Objects | rules.Compositions,
		Default:  rules.ModeDeny,
		Check:    each(checkDeadlock),
	}
}

func waitsForStatus(l link) bool {
	return l.source.ReadsStatus && !l.viaTarget && !l.to.Observed
}

func checkDeadlock(s *subject) []rules.Finding {
	if s.fact.Observed {
		return nil
	}
	links, exhausted := s.cycle(waitsForStatus)
	if exhausted {
		return searchExhausted()
	}
	if links == nil {
		return nil
	}
	finding, hops := s.cycleFinding(links, "waits for the status of")
	finding.Message = "The target is never created: " + hops + ", which has none until then."
	finding.Hint = "Remove one of these references, or read from an Object that does not depend on this one."
	finding.Proven = true
	return []rules.Finding{finding}
}
