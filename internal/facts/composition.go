package facts

import (
	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/flow"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// compositionFact reads no other fact, so it cannot go stale when one changes.
func compositionFact(object rules.Object) *rules.CompositionFact {
	c := compose.Read(object, nil, "")
	return &rules.CompositionFact{
		Name:     c.Name,
		Labels:   tree.StringMap(object, "metadata", "labels"),
		XR:       c.XR(),
		Children: c.Children(func(rules.GroupKind) bool { return true }),
		Relayed:  flow.SafeToRelay(c),
	}
}
