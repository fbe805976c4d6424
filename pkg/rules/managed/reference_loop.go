package managed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/ownership"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const referenceLoopID = "reference-loop"

// ReferenceLoop finds the references that make an unhealed resolver loop. It
// reads forProvider and initProvider, and on an update the resolver's ownership.
func ReferenceLoop() rules.Rule {
	return rules.Rule{
		ID:      referenceLoopID,
		Summary: "References of a shape that makes an unhealed resolver loop",
		Explanation: "This rule is for operators who would rather refuse than heal (see `resolver-pruning`). It finds a selector with `resolve: Always`, " +
			"an `Always` or `Optional` reference beside another, a reference in an atomic list beside one outside it, and an update that adds a reference " +
			"to a resource that has resolved others.\n\n" +
			"It checks Composition bases, and managed resources in `referenceLoop.apiGroups`. In `warn` mode it is silent for groups that are healed. " +
			"In `deny` mode it refuses these shapes whether or not they are healed, although each is a valid edit.",
		Subjects: rules.Compositions | rules.Others,
		Default:  rules.ModeWarn,
		Check:    checkReferenceLoop,
	}
}

func checkReferenceLoop(in *rules.Input) []rules.Finding {
	refuses := in.Policy.Rules[referenceLoopID] == rules.ModeDeny
	// Refusing the resolver's own write would leave the resource stuck.
	if in.FieldManager == resolverManager {
		return nil
	}
	var findings []rules.Finding
	for _, r := range resourcesOf(in) {
		if (heals(in.Policy, r.kind.Group) && !refuses) || (r.template == nil && !in.Policy.ReferenceLoop.Lists(r.kind.Group)) {
			continue
		}
		crd, _ := in.Facts.CRD(r.kind)
		references := r.references()
		for _, ref := range references {
			reason, hint, exact := loopingShape(ref, references, crd)
			if reason == "" && r.template == nil && addedLate(in, ref, references) {
				reason, hint, exact = "It is added after other references have resolved", "Set its value directly.", true
			}
			if reason != "" {
				findings = append(findings, rules.Finding{
					Path:    r.path(ref.field),
					Key:     r.key(ref.field),
					Message: reason + ", so the resolver can erase one resolved value with the next, without end.",
					Hint:    fmt.Sprintf("%s Or let %s repair this group.", hint, resolverPruningID),
					Proven:  exact,
				})
			}
		}
	}
	return findings
}

func loopingShape(ref reference, all []reference, crd *rules.CRDFact) (reason, hint string, exact bool) {
	list := ref.atomicList(crd)
	beside := slices.ContainsFunc(all, func(other reference) bool { return other.stem != ref.stem })
	switch {
	case ref.selector && ref.always:
		return "This selector resolves Always", "Remove the policy.", true
	case beside && (ref.always || ref.optional):
		return "It can resolve later than the other references", "Remove the policy.", true
	case list != nil && slices.ContainsFunc(all, func(other reference) bool { return !other.field.HasPrefix(list) }):
		return "It is inside the list " + list.String() + " and another reference is outside", "Set its value directly.", crd != nil
	}
	return "", "", false
}

// addedLate reports whether this update adds an unresolved reference while the
// resolver alone owns an earlier value.
func addedLate(in *rules.Input, ref reference, all []reference) bool {
	owners := ownership.Of(in.Object)
	resolver, resolved := owners.Applier(resolverManager)
	if !resolved || in.Origin != rules.Admission {
		return false
	}
	before := resource{object: in.OldObject}.references()
	sameAs := func(ref reference) func(reference) bool {
		return func(other reference) bool { return other.stem == ref.stem }
	}
	kept := slices.ContainsFunc(all, func(other reference) bool {
		return other.stem != ref.stem && slices.ContainsFunc(before, sameAs(other))
	})
	if !kept || hasValue(in.Object, ref) || (slices.ContainsFunc(before, sameAs(ref)) && !hasValue(in.OldObject, ref)) {
		return false
	}
	for _, section := range []string{"forProvider", "initProvider"} {
		for field := range resolver.At("spec", section) {
			key := strings.TrimPrefix(field, "f:")
			value := tree.Get(in.Object, "spec", section, key)
			if value != nil && (len(owners.Owning("spec", section, key)) == 1 || tree.List(value) != nil) {
				return true
			}
		}
	}
	return false
}

// hasValue looks for the field that a reference fills. Providers do not name it by one rule.
func hasValue(object rules.Object, ref reference) bool {
	parent, _ := ref.field[:len(ref.field)-1].Get(object)
	name := ref.field[len(ref.field)-1].Key
	for _, suffix := range []string{"Refs", "Ref", "Selector"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return slices.ContainsFunc([]string{"", "s", "Id", "Ids"}, func(ending string) bool { return tree.Get(parent, name+ending) != nil })
}
