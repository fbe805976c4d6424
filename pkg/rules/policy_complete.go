package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/version"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

const defaultCrossplaneUser = "system:serviceaccount:crossplane-system:crossplane"

// complete checks the policy and returns it with every default filled in.
func (p Policy) complete(catalogue []Rule) (Policy, error) {
	if err := errors.Join(p.validateModes(catalogue), p.EnvironmentPatches.validate(), p.Exempt.validate()); err != nil {
		return Policy{}, err
	}
	modes := make(map[string]Mode, len(catalogue))
	for _, rule := range catalogue {
		modes[rule.ID] = cmp.Or(p.Rules[rule.ID], rule.Default)
	}
	p.Rules = modes
	p.CrossplaneUser = cmp.Or(p.CrossplaneUser, defaultCrossplaneUser)
	p.EnvironmentPatches.Source = cmp.Or(p.EnvironmentPatches.Source, SourceAuto)
	return p, nil
}

func (s EnvironmentPatchSettings) validate() error {
	if !slices.Contains([]SourceHandling{"", SourceAuto, SourceKeep, SourceRemove}, s.Source) {
		return fmt.Errorf("environmentPatches.source: unknown value %q; use auto, keep or remove", s.Source)
	}
	if _, err := version.ParseGeneric(s.FunctionVersion); err != nil && s.FunctionVersion != "" {
		return fmt.Errorf("environmentPatches.functionVersion: %q is not a version such as v0.7.0", s.FunctionVersion)
	}
	return nil
}

// An empty name would exempt every cluster-scoped object, or every file.
func (e Exemptions) validate() error {
	if slices.Contains(slices.Concat(e.Users, e.Groups, e.Namespaces), "") {
		return errors.New("exempt: a user, group or namespace is empty")
	}
	return nil
}

func (p Policy) validateModes(catalogue []Rule) error {
	for _, id := range tree.SortedKeys(p.Rules) {
		if !slices.ContainsFunc(catalogue, func(r Rule) bool { return r.ID == id }) {
			return fmt.Errorf("rules: unknown rule %q; `trimtab rules` lists them", id)
		}
		if mode := p.Rules[id]; !mode.valid() {
			return fmt.Errorf("rules.%s: unknown mode %q; use off, audit, warn, repair or deny", id, mode)
		}
	}
	return nil
}
