package rules

import (
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// A GroupKind names a kind, whatever its version.
type GroupKind struct {
	Group, Kind string
}

// The kinds that rules judge or draw facts from.
var (
	CompositionKind              = GroupKind{"apiextensions.crossplane.io", "Composition"}
	XRDKind                      = GroupKind{"apiextensions.crossplane.io", "CompositeResourceDefinition"}
	FunctionKind                 = GroupKind{"pkg.crossplane.io", "Function"}
	CRDKind                      = GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	ObjectKind                   = GroupKind{"kubernetes.crossplane.io", "Object"}
	ProviderConfigKind           = GroupKind{"kubernetes.crossplane.io", "ProviderConfig"}
	NamespacedObjectKind         = GroupKind{"kubernetes.m.crossplane.io", "Object"}
	NamespacedProviderConfigKind = GroupKind{"kubernetes.m.crossplane.io", "ProviderConfig"}
	ClusterProviderConfigKind    = GroupKind{"kubernetes.m.crossplane.io", "ClusterProviderConfig"}
)

// KindOf drops the version from an apiVersion and kind.
func KindOf(apiVersion, kind string) GroupKind {
	group, _, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		group = ""
	}
	return GroupKind{Group: group, Kind: kind}
}

// String renders the kind as kubectl does: Kind.group.
func (k GroupKind) String() string {
	if k.Group == "" {
		return k.Kind
	}
	return k.Kind + "." + k.Group
}

// A Ref names one object.
type Ref struct {
	GroupKind
	Namespace, Name string
}

// RefOf returns the identity that an object states.
func RefOf(object Object) Ref {
	return Ref{
		GroupKind: KindOf(tree.String(object, "apiVersion"), tree.String(object, "kind")),
		Namespace: tree.String(object, "metadata", "namespace"),
		Name:      tree.String(object, "metadata", "name"),
	}
}

// String renders the reference as "Kind name" or "Kind namespace/name".
func (r Ref) String() string {
	if r.Namespace == "" {
		return r.Kind + " " + r.Name
	}
	return r.Kind + " " + r.Namespace + "/" + r.Name
}
