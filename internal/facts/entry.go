// Package facts keeps summaries of objects, indexed for the rules. The webhook
// fills it from informers, and `trimtab check` from files.
package facts

import (
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// An Entry is the summary of one object. One of its facts is set.
type Entry struct {
	Ref            rules.Ref
	Function       *rules.FunctionFact
	XRD            *rules.XRDFact
	CRD            *rules.CRDFact
	ProviderConfig *rules.ProviderConfigFact
	Composition    *rules.CompositionFact
	Object         *rules.ObjectFact
}

// Summarize returns an object's entry, or nil if no rule asks about its kind.
func Summarize(object rules.Object) *Entry {
	entry := &Entry{Ref: Identify(object)}
	if tree.Deeper(object, tree.MaxDepth) {
		// All that can be said cheaply is that it exists.
		object = rules.Object{"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": map[string]any{"name": entry.Ref.Name, "namespace": entry.Ref.Namespace}}
	}
	switch entry.Ref.GroupKind {
	case rules.FunctionKind:
		entry.Function = &rules.FunctionFact{Package: tree.String(object, "spec", "package")}
	case rules.XRDKind:
		entry.XRD = xrdFact(object)
	case rules.CRDKind:
		entry.CRD = crdFact(object)
	case rules.ProviderConfigKind, rules.NamespacedProviderConfigKind, rules.ClusterProviderConfigKind:
		source := tree.String(object, "spec", "credentials", "source")
		entry.ProviderConfig = &rules.ProviderConfigFact{InjectedIdentity: source == "InjectedIdentity"}
	case rules.CompositionKind:
		entry.Composition = compositionFact(object)
	case rules.ObjectKind, rules.NamespacedObjectKind:
		entry.Object = kubeobject.Fact(object)
	default:
		return nil
	}
	return entry
}

// Identify returns an object's identity as the API server would store it:
// files often put a namespace on cluster-scoped kinds.
func Identify(object rules.Object) rules.Ref {
	ref := rules.RefOf(object)
	switch ref.GroupKind {
	case rules.FunctionKind, rules.XRDKind, rules.CRDKind, rules.CompositionKind,
		rules.ObjectKind, rules.ProviderConfigKind, rules.ClusterProviderConfigKind:
		ref.Namespace = ""
	}
	return ref
}
