package rules

import (
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// SkipAnnotation holds a comma-separated list of rule IDs to lift for one object.
const SkipAnnotation = "trimtab.dev/skip"

// A Mode says what happens to a rule's findings.
type Mode string

// The modes.
const (
	// ModeOff does not run the rule.
	ModeOff Mode = "off"
	// ModeAudit counts findings without telling the writer.
	ModeAudit Mode = "audit"
	// ModeWarn warns and changes nothing.
	ModeWarn Mode = "warn"
	// ModeRepair repairs what has a repair and warns about the rest.
	ModeRepair Mode = "repair"
	// ModeDeny refuses what is proven or has a repair, and warns about the rest.
	ModeDeny Mode = "deny"
)

func (m Mode) valid() bool {
	return slices.Contains([]Mode{ModeOff, ModeAudit, ModeWarn, ModeRepair, ModeDeny}, m)
}

// A Policy is the config file. Its zero value is the default policy.
type Policy struct {
	// Rules overrides the default mode, by rule ID.
	Rules  map[string]Mode `json:"rules,omitempty"`
	Exempt Exemptions      `json:"exempt,omitzero"`
	// SkipLiftsDenials lets the skip annotation lift a denial too.
	SkipLiftsDenials bool `json:"skipLiftsDenials,omitempty"`
	// CrossplaneUser is the user name of Crossplane's own service account.
	CrossplaneUser     string                   `json:"crossplaneUser,omitempty"`
	EnvironmentPatches EnvironmentPatchSettings `json:"environmentPatches,omitzero"`
	// LocalProviderConfigs lists the provider-kubernetes configs that point at
	// this cluster without InjectedIdentity, as "name" or "namespace/name".
	LocalProviderConfigs []string `json:"localProviderConfigs,omitempty"`
	// Resolver narrows healing to these API groups; none means all.
	Resolver GroupScope `json:"resolver,omitzero"`
	// ReferenceLoop lists the API groups whose managed resources are checked.
	ReferenceLoop GroupScope `json:"referenceLoop,omitzero"`
	// Relay lists the API groups whose XRs get labels and annotations relayed.
	Relay GroupScope `json:"relay,omitzero"`
}

// Exemptions name the writes that no rule judges.
type Exemptions struct {
	Users      []string `json:"users,omitempty"`
	Groups     []string `json:"groups,omitempty"`
	Namespaces []string `json:"namespaces,omitempty"`
}

func (e Exemptions) cover(r Request) bool {
	return slices.Contains(e.Users, r.User) ||
		slices.ContainsFunc(r.Groups, func(group string) bool { return slices.Contains(e.Groups, group) }) ||
		slices.Contains(e.Namespaces, tree.String(r.Object, "metadata", "namespace"))
}

// A SourceHandling says what becomes of environment patches once they are copied.
type SourceHandling string

// The ways to handle the source.
const (
	// SourceAuto keeps it where Helm or Argo CD manages the object.
	SourceAuto   SourceHandling = "auto"
	SourceKeep   SourceHandling = "keep"
	SourceRemove SourceHandling = "remove"
)

// EnvironmentPatchSettings tune the move of environment patches.
type EnvironmentPatchSettings struct {
	Source SourceHandling `json:"source,omitempty"`
	// FunctionVersion is the version of function-patch-and-transform to assume
	// where the Function's package tag does not tell.
	FunctionVersion string `json:"functionVersion,omitempty"`
}

// A GroupScope is a list of API groups.
type GroupScope struct {
	APIGroups []string `json:"apiGroups,omitempty"`
}

// Lists reports whether the scope names the group, or "*".
func (s GroupScope) Lists(group string) bool {
	return slices.Contains(s.APIGroups, group) || slices.Contains(s.APIGroups, "*")
}

// skips reports whether the object's skip annotation names the rule.
func skips(object Object, id string) bool {
	for listed := range strings.SplitSeq(tree.String(object, "metadata", "annotations", SkipAnnotation), ",") {
		if strings.TrimSpace(listed) == id {
			return true
		}
	}
	return false
}
