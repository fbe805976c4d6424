package kubeobject

import (
	"slices"
	"strings"
	"sync"

	"github.com/trimtab-dev/trimtab/internal/ownership"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	// lastAppliedAnnotation is where a merge-patch provider records on the target what it sent.
	lastAppliedAnnotation = "kubectl.kubernetes.io/last-applied-configuration"
	mergePatchManager     = "crossplane-kubernetes-provider"
	serverSideManagers    = "provider-kubernetes/"
)

// An ApplyMode is how the provider writes the target.
type ApplyMode uint8

// The modes.
const (
	NotSeen ApplyMode = iota
	MergePatch
	ServerSide
)

// Observed is the target as the provider last saw it. It can be stale.
type Observed struct {
	// Exists is set if the status holds a target, be it an earlier one.
	Exists bool
	// Content is nil if the status does not hold this target.
	Content map[string]any
	Mode    ApplyMode
	// Sent returns the manifest that a merge-patch provider last sent.
	Sent func() map[string]any

	owners ownership.Entries
}

// Observed reads the Object's status.
func (o *Object) Observed() *Observed {
	seen := &Observed{Content: tree.Map(o.Raw, "status", "atProvider", "manifest")}
	seen.Exists = len(seen.Content) > 0
	// A cluster-scoped target comes back without the namespace that its manifest may give.
	if ref := rules.RefOf(seen.Content); ref.GroupKind != o.Target.GroupKind || ref.Name != o.Target.Name || (ref.Namespace != "" && ref.Namespace != o.Target.Namespace) {
		seen.Content = nil
	}
	seen.Sent = sync.OnceValue(func() map[string]any { return LastSent(seen.Content) })
	seen.owners = ownership.Of(seen.Content)
	seen.Mode = seen.mode()
	return seen
}

// LastSent returns the manifest that a target's last-applied annotation holds.
func LastSent(target map[string]any) map[string]any {
	sent, _ := tree.Decode([]byte(tree.String(target, "metadata", "annotations", lastAppliedAnnotation)))
	return sent
}

// mode goes by the later write, since a switch either way can leave both traces.
func (seen *Observed) mode() ApplyMode {
	for _, e := range seen.owners {
		if e.Applied && strings.HasPrefix(e.Manager, serverSideManagers) && !slices.ContainsFunc(seen.senders(), func(sender ownership.Entry) bool { return sender.Time > e.Time }) {
			return ServerSide
		}
	}
	if tree.String(seen.Content, "metadata", "annotations", lastAppliedAnnotation) != "" {
		return MergePatch
	}
	return NotSeen
}

func (seen *Observed) senders() ownership.Entries {
	return seen.owners.Owning("metadata", "annotations", lastAppliedAnnotation)
}

// SetByOthers reports whether a manager other than the provider owns something at path.
func (seen *Observed) SetByOthers(path []string) bool {
	senders := seen.senders()
	return len(senders) > 0 && slices.ContainsFunc(seen.owners.Owning(path...), func(e ownership.Entry) bool {
		return e.Manager != mergePatchManager && !slices.ContainsFunc(senders, func(sender ownership.Entry) bool { return sender.Manager == e.Manager })
	})
}

// HoldsMore reports whether the map at path has keys besides the given ones.
// Defaults do not count: the API server records them as the provider's.
func (seen *Observed) HoldsMore(path []string, known Keys) bool {
	for key := range tree.Map(seen.Content, path...) {
		child := append(slices.Clip(path), key)
		if below, ok := known[key]; ok {
			if seen.HoldsMore(child, below) {
				return true
			}
			continue
		}
		owners := seen.owners.Owning(child...)
		if len(owners) == 0 || slices.ContainsFunc(owners, func(e ownership.Entry) bool { return e.Manager != mergePatchManager }) {
			return true
		}
	}
	return false
}

// SentNull reports whether the provider's last patch deleted path.
func (seen *Observed) SentNull(path []string) bool {
	for end := 1; end <= len(path); end++ {
		if value, ok := tree.Lookup(seen.Sent(), path[:end]...); value == nil {
			return ok
		}
	}
	return false
}

// Litter returns the directive's label if it is still on the target, which
// means that Trimtab did not see the provider's write.
func (seen *Observed) Litter() string {
	return tree.String(seen.Content, "metadata", "labels", DirectiveLabel)
}
