// Package managed holds the rules about any provider's managed resources,
// stand-alone or as bases in a Composition.
package managed

import (
	"strings"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A resource is the object under review, or one base of the Composition under review.
type resource struct {
	object rules.Object
	kind   rules.GroupKind
	// template is nil unless it is a base.
	template *compose.Template
}

func resourcesOf(in *rules.Input) []resource {
	kind := rules.RefOf(in.Object).GroupKind
	if kind != rules.CompositionKind {
		return []resource{{object: in.Object, kind: kind}}
	}
	var bases []resource
	for _, t := range compose.Of(in).Templates() {
		if t.Live() {
			bases = append(bases, resource{object: t.Base, kind: rules.RefOf(t.Base).GroupKind, template: t})
		}
	}
	return bases
}

// path leads to one of the resource's fields in the object under review.
func (r resource) path(field rules.Path) rules.Path {
	if r.template == nil {
		return field
	}
	return r.template.BasePath(field)
}

// key identifies a finding about a field, wherever the resource stands.
func (r resource) key(field rules.Path) string {
	if r.template == nil {
		return anyIndex(field).String()
	}
	return r.template.Name + " " + anyIndex(field).String()
}

func (r resource) patched(field rules.Path) bool {
	return r.template != nil && r.template.Patched(field)
}

func anyIndex(field rules.Path) rules.Path {
	out := make(rules.Path, len(field))
	for i, s := range field {
		if out[i] = s; s.IsIndex {
			out[i] = rules.Segment{Key: "*"}
		}
	}
	return out
}

// embedsManifests reports whether forProvider holds other objects, whose fields mean nothing to the provider.
func embedsManifests(kind rules.GroupKind) bool {
	return kind == rules.ObjectKind || kind == rules.NamespacedObjectKind || (kind.Kind == "Release" && strings.HasPrefix(kind.Group, "helm."))
}

func isManaged(object rules.Object) bool {
	return tree.Map(object, "spec", "forProvider") != nil || tree.Map(object, "spec", "initProvider") != nil
}
