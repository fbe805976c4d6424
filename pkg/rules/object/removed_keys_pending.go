package object

import (
	"fmt"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A pruning works out one write's tombstones.
type pruning struct {
	*write
	in       *rules.Input
	authored kubeobject.Spec
	keys     kubeobject.Keys
	// settled is the snapshot once nothing is pending.
	settled string

	// carried are the old Object's tombstones, and pending those that the new one needs.
	carried, pending []kubeobject.Tombstone
	added            []rules.Path
	// active is set if tombstones are taken over from the old Object at all.
	active   bool
	warnings []rules.Finding
}

func (p *pruning) warn(at rules.Path, key, message, hint string) {
	p.warnings = append(p.warnings, rules.Finding{Path: at, Key: key, Message: message, Hint: hint})
}

// collect decides which keys await deletion. A target that is about to be
// created has none, and would take a null for an empty value.
func (p *pruning) collect() {
	if !p.keepsTarget() || !p.old.Updates || p.CreatesAfter(p.old) || (!p.old.Claimed() && !p.seen.Exists) {
		return
	}
	removed := p.removed()
	if p.seen.Mode == kubeobject.ServerSide {
		p.warnAboutStringData(removed)
		return
	}
	p.active = true
	pending := kubeobject.Keys{}
	left := map[exception][]rules.Path{}
	keep := func(t kubeobject.Tombstone, isNew bool) bool {
		if _, known := pending.At(t.Path); known || !p.stillRemoved(t.Path) {
			return false
		}
		if why, excepted := p.exception(t, isNew); excepted {
			left[why] = append(left[why], rules.NewPath(t.Path...))
			return false
		}
		pending.Add(t.Path)
		p.pending = append(p.pending, t)
		return true
	}
	for _, t := range p.carried {
		if !p.applied(t) {
			keep(t, false)
		}
	}
	for _, path := range removed {
		t := kubeobject.Tombstone{Path: path}
		if p.applied(t) {
			t.Round, _ = tree.Int(p.old.Raw, "metadata", "generation")
		}
		if keep(t, true) {
			p.added = append(p.added, rules.NewPath(path...))
		}
	}
	slices.SortFunc(p.pending, func(a, b kubeobject.Tombstone) int { return slices.Compare(a.Path, b.Path) })
	for _, why := range exceptions {
		if fields := left[why]; len(fields) > 0 {
			p.warn(kubeobject.ManifestPath, why.reason, fmt.Sprintf("%s stays on the target: %s.", listFields(fields), why.reason), why.remedy)
		}
	}
}

// removed returns the keys that were declared and no longer are. The snapshot
// adds those that an edit removed while Trimtab was down.
func (p *pruning) removed() [][]string {
	removed := p.old.KeysOf(p.old.Authored(nil).Manifest).Missing(p.keys)
	// In the steady state the stored snapshot is the one that would be written, and adds nothing.
	if p.old.Annotation(kubeobject.SnapshotAnnotation) == p.settled {
		return removed
	}
	snapshot, err := p.old.Snapshot()
	if err != nil {
		p.warn(snapshotPath, "unreadable", "The snapshot was made anew from the previous manifest, because "+err.Error()+".", "Do not edit this annotation.")
	}
	if snapshot.Target == p.TargetID() {
		p.carried = snapshot.Tombstones
		removed = append(removed, snapshot.Keys.Missing(p.keys)...)
	}
	// Longer paths first, so that a map's own tombstone never hides its keys'.
	slices.SortFunc(removed, func(a, b []string) int { return slices.Compare(b, a) })
	return slices.CompactFunc(removed, slices.Equal)
}

// stillRemoved reports whether nothing in the new Object speaks for the key.
func (p *pruning) stillRemoved(path []string) bool {
	if _, declared := p.keys.At(path); declared || !kubeobject.Prunable(path) || p.Fills(path) {
		return false
	}
	for end := 1; end <= len(path); end++ {
		// A scalar or the author's own null replaces all that was below it.
		if value, ok := tree.Lookup(p.authored.Manifest, path[:end]...); ok && tree.Map(value) == nil {
			return false
		}
	}
	return !p.peerDeclares(path)
}

func (p *pruning) peerDeclares(path []string) bool {
	return slices.ContainsFunc(p.in.Facts.ObjectsTargeting(p.Target), func(peer *rules.ObjectFact) bool {
		return peer.Ref != p.Ref && peer.Updates && !peer.Deleting && kubeobject.SameCluster(p.in, p.Config, peer.Config) && kubeobject.Declares(peer, path)
	})
}

// applied goes by what the provider sent, not by the key's absence: a default
// comes back, and a key that someone sets again must not be deleted twice.
func (p *pruning) applied(t kubeobject.Tombstone) bool {
	if t.Round != 0 && !p.seen.SentNull([]string{"metadata", "labels", t.RoundLabel()}) {
		return false
	}
	if t.Section() == "annotations" {
		return slices.Contains(kubeobject.Directed(p.seen.Sent()), t.Path[2]) && p.seen.Litter() == ""
	}
	return p.seen.SentNull(t.Path)
}

func (p *pruning) warnAboutStringData(removed [][]string) {
	var fields []rules.Path
	for _, path := range removed {
		if p.IsSecret() && len(path) == 2 && tree.Get(p.old.Manifest, "stringData", path[1]) != nil {
			fields = append(fields, rules.NewPath("stringData", path[1]))
		}
	}
	if len(fields) > 0 {
		p.warn(kubeobject.ManifestPath, "stringData", listFields(fields)+" stays on the target: server-side apply does not track stringData.", "Write the Secret with data.")
	}
}
