package composition

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/ownership"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var managedFieldsPath = rules.NewPath("metadata", "managedFields")

func otherOwners(owners ownership.Entries, key rules.MetadataKey) ownership.Entries {
	return slices.DeleteFunc(owners.Owning("metadata", key.Section, key.Key), func(e ownership.Entry) bool { return e.Manager == compositeManager })
}

// keepOwners gives other managers their keys back. Crossplane's forced apply
// takes them although its values are dropped, and at the next reconcile the
// keys would look free.
func keepOwners(in *rules.Input) []rules.Edit {
	var edits []rules.Edit
	before, now := ownership.Of(in.OldObject), ownership.Of(in.Object)
	var emptied []int
	for _, key := range compositionOf(in).Relayed {
		field := rules.NewPath("f:metadata", "f:"+key.Section, "f:"+key.Key)
		for _, owner := range otherOwners(before, key) {
			at := slices.IndexFunc(now, func(e ownership.Entry) bool {
				return e.Manager == owner.Manager && e.Applied == owner.Applied && e.Subresource == owner.Subresource
			})
			if at < 0 {
				emptied = append(emptied, owner.Index)
			} else if now[at].At("metadata", key.Section, key.Key) == nil {
				edits = append(edits, rules.Edit{Path: managedFieldsPath.Index(at).Field("fieldsV1").Join(field), Value: map[string]any{}})
			}
		}
	}
	// A manager that owned nothing else has lost its whole entry.
	slices.Sort(emptied)
	for i, index := range slices.Compact(emptied) {
		entry := tree.List(in.OldObject, "metadata", "managedFields")[index]
		edits = append(edits, rules.Edit{Op: rules.Insert, Path: managedFieldsPath.Index(min(index, len(now)+i)), Value: entry})
	}
	return edits
}
