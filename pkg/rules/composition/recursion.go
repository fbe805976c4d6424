package composition

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Recursion finds a Composition that composes its own XR again, directly or
// through others. It reads the bases, and the facts about XRDs and Compositions.
func Recursion() rules.Rule {
	return rules.Rule{
		ID:      "recursion",
		Summary: "A Composition composes itself, directly or through others",
		Explanation: "Each XR then creates another, and Crossplane's circuit breaker does not stop it. " +
			"The rule follows each composed XR to its Composition as Crossplane does: the XRD's enforced reference, the XR's own reference, " +
			"the XRD's default unless there is a selector, then the label match.\n\n" +
			"It denies only if every hop is forced. A patched reference or selector, or a `Required` patch that can end the recursion, passes. " +
			"A random choice among several Compositions, or a later step of another function, makes it a warning.",
		Subjects: rules.Compositions,
		Default:  rules.ModeDeny,
		Check:    checkRecursion,
	}
}

func checkRecursion(in *rules.Input) []rules.Finding {
	c := compose.Of(in)
	w := newWalk(in, c)
	if len(w.self.Children) == 0 {
		return nil
	}
	if !w.explore() {
		return []rules.Finding{{
			Path:    rules.NewPath("spec"),
			Key:     "budget",
			Message: "The search for recursion ran out of its budget.",
			Hint:    "Name each composed XR's Composition with compositionRef.",
		}}
	}
	endless := w.endless()
	cycle := w.cycle(func(h hop) bool { return h.endsIn(endless) })
	proven := cycle != nil
	if !proven {
		cycle = w.cycle(func(hop) bool { return true })
	}
	if cycle == nil {
		return nil
	}
	return []rules.Finding{describeRecursion(c, cycle, proven)}
}

func describeRecursion(c *compose.Composition, cycle []hop, proven bool) rules.Finding {
	var hops, names []string
	doubt := ""
	for _, h := range cycle {
		hops = append(hops, fmt.Sprintf("Composition %s -> resource %s (%s, %s)", h.from.Name, h.child.Template, h.child.Kind.Kind, h.how))
		names = append(names, h.from.Name)
		doubt = cmp.Or(doubt, h.doubt)
	}
	route := strings.Join(hops, " -> ") + " -> Composition " + c.Name
	finding := rules.Finding{
		Key:     strings.Join(slices.Sorted(slices.Values(names)), ","),
		Message: "Each XR composes another without end: " + route + ".",
		Hint:    "Point one compositionRef at a Composition that ends the chain, or gate the resource with a Required patch.",
		Proven:  proven,
	}
	if !proven {
		finding.Message = "Each XR may compose another: " + route + ". It is not certain: " + cmp.Or(doubt, "Crossplane picks among several Compositions at random") + "."
	}
	for _, t := range c.Templates() {
		if t.Name == cycle[0].child.Template && t.Live() {
			finding.Path = t.BasePath(nil)
		}
	}
	return finding
}
