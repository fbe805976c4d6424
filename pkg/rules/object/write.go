// Package object holds the rules about provider-kubernetes Objects,
// stand-alone or as bases in a Composition.
package object

import (
	"strings"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// maxListed bounds the fields that one message names.
const maxListed = 5

// A write is an Object under review beside the one it replaces.
type write struct {
	*kubeobject.Object
	// old is nil on a create.
	old *kubeobject.Object
	// seen comes from the old Object: the status in a request is the writer's own.
	seen *kubeobject.Observed
}

func writeOf(in *rules.Input) *write {
	return rules.Derive(in, func(in *rules.Input) *write {
		w := &write{Object: kubeobject.Read(in.Object)}
		observer := kubeobject.Read(nil)
		if in.Origin == rules.File {
			observer = w.Object
		}
		if old := in.OldObject; old != nil {
			w.old = kubeobject.Read(old)
			observer = w.old
		}
		w.seen = observer.Observed()
		return w
	})
}

// keepsTarget reports whether this updates an Object that goes on managing the same thing.
func (w *write) keepsTarget() bool {
	return w.old != nil && w.Target.Kind != "" && w.old.Target == w.Target && w.old.Config == w.Config
}

func listFields(fields []rules.Path) string {
	var names []string
	for _, field := range fields[:min(len(fields), maxListed)] {
		names = append(names, field.String())
	}
	if len(fields) > maxListed {
		names = append(names, "more")
	}
	return strings.Join(names, ", ")
}
