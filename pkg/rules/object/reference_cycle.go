package object

import (
	"slices"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// ReferenceCycle finds references that lead back to the Object or its target.
// The provider puts a finalizer on each source, and these then wait for each other.
func ReferenceCycle() rules.Rule {
	return rules.Rule{
		ID:      "reference-cycle",
		Summary: "References lead back to the Object or its target, which blocks deletion",
		Explanation: "The provider puts a finalizer on everything that an Object refers to. From provider v1.0, Objects on a cycle of `dependsOn` or `patchesFrom` " +
			"run but cannot be deleted. A cycle through targets is stuck until one of them exists, and then hangs on deletion on every version.\n\n" +
			"Trimtab's own tombstone references pass, and so does reading a target that the Object never deletes.",
		Subjects: rules.Objects | rules.Compositions,
		Default:  rules.ModeWarn,
		Check:    each(checkReferenceCycle),
	}
}

func checkReferenceCycle(s *subject) []rules.Finding {
	links, exhausted := s.cycle(func(l link) bool { return !l.viaTarget || l.to != s.fact || s.Deletes })
	if exhausted {
		return searchExhausted()
	}
	if links == nil {
		return nil
	}
	finding, hops := s.cycleFinding(links, "refers to")
	finding.Message = "From provider v1.0 these references block deletion: " + hops + "."
	if slices.ContainsFunc(links, func(l link) bool { return l.viaTarget }) {
		finding.Message = "Nothing is created unless a target exists already, and then deletion hangs: " + hops + "."
	}
	finding.Hint = "Remove one of the references."
	return []rules.Finding{finding}
}
