package managed

import (
	"fmt"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/ownership"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	resolverPruningID = "resolver-pruning"
	// resolverManager is the field manager of crossplane-runtime's reference resolver.
	resolverManager = "managed.crossplane.io/api-simple-reference-resolver"
)

// ResolverPruning restores what the reference resolver's apply deleted by
// leaving it out. It reads the resolver's managedFields entry in both objects.
func ResolverPruning() rules.Rule {
	return rules.Rule{
		ID:      resolverPruningID,
		Summary: "The reference resolver erases what it resolved earlier",
		Explanation: "Providers built on crossplane-runtime 1.15 or later send the resolver's changes as a server-side apply, which deletes whatever the resolver " +
			"set before and now leaves out. Two references then erase each other without end, and a reference in an atomic list takes the whole list with it.\n\n" +
			"The repair puts back the pruned values and the resolver's ownership of them. What the resolver sent on purpose, a null or a shorter list too, stays as sent.",
		Subjects: rules.Others,
		Default:  rules.ModeRepair,
		Repairs:  true,
		Check:    checkResolverPruning,
	}
}

func heals(policy *rules.Policy, group string) bool {
	return policy.Rules[resolverPruningID] == rules.ModeRepair && inResolverScope(policy, group)
}

func inResolverScope(policy *rules.Policy, group string) bool {
	return len(policy.Resolver.APIGroups) == 0 || policy.Resolver.Lists(group)
}

func checkResolverPruning(in *rules.Input) []rules.Finding {
	if in.FieldManager != resolverManager || !inResolverScope(in.Policy, rules.RefOf(in.Object).Group) {
		return nil
	}
	sent, applied := ownership.Of(in.Object).Applier(resolverManager)
	owned, appliedBefore := ownership.Of(in.OldObject).Applier(resolverManager)
	if !applied || !appliedBefore || sent.Fields == nil {
		return nil
	}
	h := healing{}
	fields := tree.Map(tree.Copy(sent.Fields))
	h.restore(nil, owned.Fields, fields, in.OldObject, in.Object)
	if len(h.pruned) == 0 {
		return nil
	}
	// Without their ownership the values could never be removed: a set would not shrink.
	record := rules.Edit{Path: rules.NewPath("metadata", "managedFields").Index(sent.Index).Field("fieldsV1"), Value: fields}
	return []rules.Finding{{
		Path:    h.pruned[0],
		Message: fmt.Sprintf("The reference resolver's apply leaves out %d field(s) that it set earlier, which would erase them and loop.", len(h.pruned)),
		Hint:    "Nothing needs to change while this rule repairs; otherwise resolve every reference at creation.",
		Proven:  true,
		Repair:  append(h.edits, record),
	}}
}

type healing struct {
	pruned []rules.Path
	edits  []rules.Edit
}

// restore walks what the resolver owned beside what it sent, and adds the difference to sent.
func (h *healing) restore(at rules.Path, owned, sent, old, current map[string]any) {
	for _, field := range tree.SortedKeys(owned) {
		key, isField := strings.CutPrefix(field, "f:")
		before, existed := old[key]
		if !isField || !existed {
			continue
		}
		if _, resent := sent[field]; !resent {
			sent[field] = owned[field]
			h.pruned = append(h.pruned, at.Field(key))
			h.edits = append(h.edits, rules.Edit{Path: at.Field(key), Value: before})
			continue
		}
		// Scalars, nulls and lists were sent whole, on purpose.
		if tree.Map(before) != nil && tree.Map(current, key) != nil && len(tree.Map(sent, field)) > 0 {
			h.restore(at.Field(key), tree.Map(owned, field), tree.Map(sent, field), tree.Map(before), tree.Map(current, key))
		}
	}
}
