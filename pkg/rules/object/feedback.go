package object

import (
	"fmt"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	generationPath  = rules.NewPath("metadata", "generation")
	annotationsPath = rules.NewPath("metadata", "annotations")
)

// Feedback finds an Object that changes its target whenever that target
// changes. It reads spec.references and the facts about other Objects.
func Feedback() rules.Rule {
	return rules.Rule{
		ID:      "object-feedback",
		Summary: "An Object feeds on its own resourceVersion or its own target",
		Explanation: "A `patchesFrom` that copies the Object's or its target's `resourceVersion`, the target's `generation`, or a map into itself, " +
			"changes the target at every reconcile. So do Objects that copy each other's `resourceVersion`.\n\n" +
			"A one-way chain and an Object that only observes pass. A reference to the Object's own target is denied only if the target is known to be in this cluster.",
		Subjects: rules.Objects | rules.Compositions,
		Default:  rules.ModeDeny,
		Check:    each(checkFeedback),
	}
}

const feedbackHint = "Read a field that does not change, such as metadata.uid, or remove the reference."

func checkFeedback(s *subject) []rules.Finding {
	if !s.Updates {
		return nil
	}
	var findings []rules.Finding
	for _, ref := range s.References {
		if finding, ok := s.feedsItself(ref); ok {
			findings = append(findings, finding)
		}
	}
	links, exhausted := s.cycle(func(l link) bool { return l.source.CopiesVersion && l.from != l.to && l.to.Updates && !l.to.Paused })
	if exhausted {
		return append(findings, searchExhausted()...)
	}
	if links != nil {
		finding, hops := s.cycleFinding(links, "copies the resourceVersion of")
		finding.Message, finding.Hint, finding.Proven = "These Objects rewrite their targets for ever: "+hops+".", feedbackHint, true
		findings = append(findings, finding)
	}
	return findings
}

func (s *subject) feedsItself(ref kubeobject.Reference) (rules.Finding, bool) {
	var read rules.Path
	var doubt string
	switch {
	case ref.From == nil || ref.Overwritten:
		return rules.Finding{}, false
	case ref.Source == s.Ref && ref.From.HasPrefix(kubeobject.ObservedPath):
		read = ref.From[len(kubeobject.ObservedPath):]
	case ref.Source == s.Ref && ref.CopiesVersion():
	case ref.Source == s.Target && s.mayBeLocal():
		read, doubt = ref.From, s.localDoubt()
	default:
		return rules.Finding{}, false
	}
	loops, onlyMergePatch := changesItself(read, ref)
	if !loops || (onlyMergePatch && s.mode == kubeobject.ServerSide) {
		return rules.Finding{}, false
	}
	if onlyMergePatch && s.mode != kubeobject.MergePatch {
		doubt = "a provider on server-side apply would not loop"
	}
	return doubted(rules.Finding{
		Path: ref.Path(),
		Key:  ref.Source.String() + " " + ref.From.String(),
		Message: fmt.Sprintf("The target is rewritten for ever: %s %s -> target %s -> the provider's write changes %[1]s %[2]s.",
			ref.Source, ref.From, ref.To),
		Hint:   feedbackHint,
		Proven: true,
	}, doubt), true
}

// changesItself reports whether writing ref.To changes the target's field read.
func changesItself(read rules.Path, ref kubeobject.Reference) (loops, onlyMergePatch bool) {
	switch {
	case kubeobject.ResourceVersion.HasPrefix(read):
		// Otherwise only the record of what was sent differs each time.
		return true, !ref.Lands()
	case !ref.Lands():
		return false, false
	case slices.Equal(read, generationPath):
		return ref.To[0].Key != "metadata", false
	case len(ref.To) > len(read) && ref.To.HasPrefix(read):
		return true, false
	}
	// The annotations hold the provider's record of what it sent.
	return slices.Equal(read, annotationsPath), true
}
