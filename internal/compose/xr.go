package compose

import (
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// machinery lists the fields that Crossplane adds to every XRD's schema.
var machinery = map[string][]string{
	"spec": {
		"claimRef", "compositionRef", "compositionRevisionRef", "compositionRevisionSelector", "compositionSelector",
		"compositionUpdatePolicy", "crossplane", "environmentConfigRefs", "publishConnectionDetailsTo", "resourceRefs",
		"writeConnectionSecretToRef",
	},
	"status": {"claimConditionTypes", "conditions", "connectionDetails", "crossplane"},
}

// IsMachinery reports whether an XR field belongs to Crossplane, not to the XRD's author.
func IsMachinery(field rules.Path) bool {
	return len(field) > 1 && slices.Contains(machinery[field[0].Key], field[1].Key)
}

// XRField returns the schema of an XR's field, which is Absent if the XRD lacks it.
func (c *Composition) XRField(field rules.Path) (*rules.Schema, rules.Presence) {
	if len(field) < 2 || machinery[field[0].Key] == nil || IsMachinery(field) {
		return nil, rules.Unknown
	}
	return c.Schema.At(field)
}

// MetadataKey reads a path to one label or annotation.
func MetadataKey(field rules.Path) (rules.MetadataKey, bool) {
	if len(field) != 3 || field[0].Key != "metadata" || (field[1].Key != "labels" && field[1].Key != "annotations") {
		return rules.MetadataKey{}, false
	}
	return rules.MetadataKey{Section: field[1].Key, Key: field[2].Key}, field[2].Key != "" && field[2].Key != "*"
}

// Relayable reports whether the relay may ever write this field of an XR.
func Relayable(field rules.Path) bool {
	key, ok := MetadataKey(field)
	if !ok {
		return false
	}
	domain, _, prefixed := strings.Cut(key.Key, "/")
	for _, reserved := range []string{"crossplane.io", "trimtab.dev"} {
		if prefixed && (domain == reserved || strings.HasSuffix(domain, "."+reserved)) {
			return false
		}
	}
	return true
}

// XRWrites returns the patches that write to the XR and that a step runs, each once.
func (c *Composition) XRWrites() []*Patch {
	var writes []*Patch
	seen := map[*Patch]bool{}
	add := func(patches []*Patch) {
		for _, p := range patches {
			if p.To == XR && !seen[p] {
				seen[p] = true
				writes = append(writes, p)
			}
		}
	}
	for _, step := range c.Steps {
		add(step.EnvPatches)
		for _, t := range step.Templates {
			add(t.Patches)
		}
	}
	return writes
}
