package kubeobject

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Fact summarises an Object for the rules that judge its peers.
func Fact(raw rules.Object) *rules.ObjectFact {
	o := Read(raw)
	seen := o.Observed()
	fact := o.Outline(seen)
	o.AddFields(fact)
	fact.Revisit = !fact.Deleting && (seen.Litter() != "" || o.snapshotIsBehind() || len(o.Dropped(seen)) > 0)
	return fact
}

// Outline returns the fact without its fields, which few reviews need.
func (o *Object) Outline(seen *Observed) *rules.ObjectFact {
	fact := &rules.ObjectFact{
		Ref:        o.Ref,
		Target:     o.Target,
		Config:     o.Config,
		Updates:    o.Updates,
		Paused:     o.Paused,
		Deleting:   tree.Get(o.Raw, "metadata", "deletionTimestamp") != nil,
		Observed:   seen.Exists,
		ServerSide: seen.Mode == ServerSide,
		Deployer:   o.deployer(),
	}
	for _, ref := range o.References {
		fact.Sources = append(fact.Sources, rules.Source{Ref: ref.Source, Index: ref.Index, ReadsStatus: ref.ReadsStatus(), CopiesVersion: ref.CopiesVersion()})
	}
	return fact
}

// AddFields completes an outline.
func (o *Object) AddFields(fact *rules.ObjectFact) {
	fact.Fields = digests(o.Fields())
}

// snapshotIsBehind reports whether a mark is pending, or a key was removed while Trimtab was down.
func (o *Object) snapshotIsBehind() bool {
	snapshot, _ := o.Snapshot()
	return len(snapshot.Tombstones) > 0 || tree.Get(o.Manifest, "metadata", "labels", DirectiveLabel) != nil ||
		len(snapshot.Keys.Missing(o.KeysOf(o.Manifest))) > 0
}

// IsLocal reports whether a ProviderConfig is known to point at this cluster.
// It is Absent for one that is known and gives no sign of that.
func IsLocal(in *rules.Input, config rules.Ref) rules.Presence {
	name := config.Name
	if config.Namespace != "" {
		name = config.Namespace + "/" + name
	}
	fact, _ := in.Facts.ProviderConfig(config)
	switch {
	case slices.Contains(in.Policy.LocalProviderConfigs, name), fact != nil && fact.InjectedIdentity:
		return rules.Present
	case fact != nil:
		return rules.Absent
	}
	return rules.Unknown
}

// SameCluster reports whether two ProviderConfigs are known to point at one cluster.
func SameCluster(in *rules.Input, a, b rules.Ref) bool {
	return a == b || (IsLocal(in, a) == rules.Present && IsLocal(in, b) == rules.Present)
}
