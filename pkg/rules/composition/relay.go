package composition

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/api/validation"

	"github.com/trimtab-dev/trimtab/internal/ownership"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	relayID = "metadata-relay"
	// compositeManager is the field manager of Crossplane's applies to an XR.
	compositeManager = "apiextensions.crossplane.io/composite"
)

// MetadataRelay gives an XR the labels and annotations that its functions
// return. Crossplane sends them to the status subresource, which drops them;
// the rule parks them in a condition and copies them on the next main write.
func MetadataRelay() rules.Rule {
	return rules.Rule{
		ID:      relayID,
		Summary: "Labels and annotations that a function gives an XR are dropped",
		Explanation: "Crossplane applies a function's XR to the status subresource, which drops metadata. " +
			"For XR groups listed in `relay.apiGroups`, this rule parks those keys in a `TrimtabRelay` condition and copies them to the XR on its next write.\n\n" +
			"It takes only what Crossplane's own service account sent, and only keys that the Composition's patches name. " +
			"It leaves `crossplane.io/` keys, keys that another manager owns, invalid values, and every key of a Composition that could loop through them.",
		Subjects: rules.Others | rules.Statuses,
		Default:  rules.ModeRepair,
		Repairs:  true,
		Check:    checkRelay,
	}
}

func relays(policy *rules.Policy, group string) bool {
	return policy.Rules[relayID] == rules.ModeRepair && policy.Relay.Lists(group)
}

func checkRelay(in *rules.Input) []rules.Finding {
	if in.Origin != rules.Admission || in.OldObject == nil || !in.Policy.Relay.Lists(rules.RefOf(in.Object).Group) {
		return nil
	}
	if in.Subresource == "" {
		return deliver(in)
	}
	if in.User != in.Policy.CrossplaneUser || in.FieldManager != compositeManager {
		return guardParked(in)
	}
	pending, refused := relayable(in, in.OldObject, tree.Map(in.Object, "metadata"))
	if edits := append(park(in.Object, pending), keepOwners(in)...); len(edits) > 0 {
		return append(refused, rules.Finding{Path: conditionsPath, Message: "The XR's labels and annotations wait for its next write.", Repair: edits, Upkeep: true})
	}
	return refused
}

// guardParked lets other writers drop the condition, but not write it.
func guardParked(in *rules.Input) []rules.Finding {
	sent, stored := parkedIn(in.Object), parkedIn(in.OldObject)
	if len(sent) == 0 || tree.Equal(sent, stored) {
		return nil
	}
	return []rules.Finding{{Path: conditionsPath, Message: "Only Crossplane's apply can park metadata.", Repair: park(in.Object, stored), Upkeep: true}}
}

func deliver(in *rules.Input) []rules.Finding {
	pending, _ := relayable(in, in.Object, parkedIn(in.OldObject))
	var edits []rules.Edit
	for _, section := range tree.SortedKeys(pending) {
		for _, key := range tree.SortedKeys(tree.Map(pending, section)) {
			edits = append(edits, rules.Edit{Path: rules.NewPath("metadata", section, key), Value: tree.Get(pending, section, key)})
		}
	}
	if len(edits) == 0 {
		return nil
	}
	return []rules.Finding{{
		Path:     rules.NewPath("metadata"),
		Message:  "The labels and annotations that the Composition patches were dropped from Crossplane's status write.",
		Hint:     "Nothing needs to change: they are copied from the TrimtabRelay condition.",
		Repair:   edits,
		Recorded: true,
	}}
}

// compositionOf returns the XR's Composition, or one that relays nothing.
func compositionOf(in *rules.Input) *rules.CompositionFact {
	spec := tree.Map(in.OldObject, "spec")
	composition, _ := in.Facts.Composition(cmp.Or(tree.String(spec, "crossplane", "compositionRef", "name"), tree.String(spec, "compositionRef", "name")))
	if composition == nil || composition.XR != rules.RefOf(in.Object).GroupKind {
		return &rules.CompositionFact{}
	}
	return composition
}

// relayable returns the offered metadata that the XR lacks and may be given, and warnings about the rest.
func relayable(in *rules.Input, xr rules.Object, offered map[string]any) (pending map[string]any, refused []rules.Finding) {
	composition := compositionOf(in)
	owners := ownership.Of(xr)
	room := validation.TotalAnnotationSizeLimitB - len(tree.JSON(tree.Map(xr, "metadata", "annotations")))
	pending = map[string]any{}
	for _, key := range composition.Relayed {
		value, sent := tree.Get(offered, key.Section, key.Key).(string)
		if !sent || len(otherOwners(owners, key)) > 0 || tree.Get(xr, "metadata", key.Section, key.Key) == value {
			continue
		}
		if problem := invalid(key, value, room); problem != "" {
			refused = append(refused, rules.Finding{
				Path:    rules.NewPath("metadata", key.Section, key.Key),
				Key:     key.Section + " " + key.Key,
				Message: fmt.Sprintf("Composition %s patches this key, but it is not relayed: %s.", composition.Name, problem),
				Hint:    "Correct the patch or the value that it reads.",
			})
			continue
		}
		room -= len(key.Key) + len(value)
		if pending[key.Section] == nil {
			pending[key.Section] = map[string]any{}
		}
		tree.Map(pending, key.Section)[key.Key] = value
	}
	return pending, refused
}

func invalid(key rules.MetadataKey, value string, room int) string {
	switch {
	case len(content.IsLabelKey(key.Key)) > 0:
		return "the key is not valid"
	case key.Section == "labels" && len(content.IsLabelValue(value)) > 0:
		return "its value is not a valid label value"
	case key.Section == "annotations" && len(key.Key)+len(value) > room:
		return "the annotations would pass the API server's size limit"
	}
	return ""
}
