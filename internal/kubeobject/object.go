// Package kubeobject reads provider-kubernetes Objects, in both API groups and
// every version, and the marks that Trimtab keeps on them.
package kubeobject

import (
	"cmp"
	"slices"
	"strings"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const providerFinalizer = "finalizer.managedresource.crossplane.io"

// The fields that rules edit.
var (
	ManifestPath   = rules.NewPath("spec", "forProvider", "manifest")
	ReferencesPath = rules.NewPath("spec", "references")
)

// An Object is one provider-kubernetes Object.
type Object struct {
	Raw rules.Object
	Ref rules.Ref
	// Manifest is as stored, with Trimtab's marks.
	Manifest map[string]any
	// Target has no kind if the manifest cannot be read.
	Target     rules.Ref
	Config     rules.Ref
	References []Reference
	// Updates and Deletes say what its policies let it do to the target.
	Updates, Deletes bool
	Paused           bool
	// Filled are the manifest's fields whose values come from elsewhere.
	Filled []rules.Path
}

// Is reports whether a kind is one of the two Object kinds.
func Is(kind rules.GroupKind) bool {
	return kind == rules.ObjectKind || kind == rules.NamespacedObjectKind
}

// Read returns the model, with the CRD's defaults filled in.
func Read(raw rules.Object) *Object {
	spec := tree.Map(raw, "spec")
	o := &Object{Raw: raw, Ref: normalise(rules.RefOf(raw)), Manifest: tree.Map(spec, "forProvider", "manifest")}
	if o.Target = rules.RefOf(o.Manifest); o.Target.Kind != "" {
		o.Target = normalise(o.Target)
		o.Target.Name = cmp.Or(o.Target.Name, o.Ref.Name)
	}
	o.readConfig(tree.Map(spec, "providerConfigRef"))
	o.readPolicies(spec)
	o.readReferences(tree.List(spec, "references"))
	return o
}

// normalise drops a namespace that the API server would ignore.
func normalise(ref rules.Ref) rules.Ref {
	if ref.GroupKind == rules.ObjectKind || ref.GroupKind == (rules.GroupKind{Kind: "Namespace"}) {
		ref.Namespace = ""
	}
	return ref
}

func (o *Object) readConfig(ref map[string]any) {
	o.Config = rules.Ref{GroupKind: rules.ProviderConfigKind, Name: cmp.Or(tree.String(ref, "name"), "default")}
	switch {
	case o.Ref.GroupKind != rules.NamespacedObjectKind:
	case ref["kind"] == "ProviderConfig":
		o.Config.GroupKind, o.Config.Namespace = rules.NamespacedProviderConfigKind, o.Ref.Namespace
	default:
		o.Config.GroupKind = rules.ClusterProviderConfigKind
	}
}

func (o *Object) readPolicies(spec map[string]any) {
	o.Paused = o.Annotation("crossplane.io/paused") == "true"
	switch actions, isList := spec["managementPolicies"].([]any); {
	case isList && len(actions) == 0:
		// An empty list pauses the Object, and edits made meanwhile still count.
		o.Updates, o.Paused = true, true
	case isList:
		names := tree.Strings(actions)
		allows := func(action string) bool { return slices.Contains(names, action) || slices.Contains(names, "*") }
		o.Updates, o.Deletes = allows("Update"), allows("Delete")
	case spec["managementPolicies"] == nil:
		policy := tree.String(spec, "managementPolicy")
		if spec["managementPolicy"] == nil {
			policy = "Default"
		}
		o.Updates = policy == "Default" || policy == "ObserveCreateUpdate"
		o.Deletes = policy == "Default" || policy == "ObserveDelete"
	}
	o.Deletes = o.Deletes && spec["deletionPolicy"] != "Orphan"
}

// Annotation returns one of the Object's own annotations.
func (o *Object) Annotation(key string) string {
	return tree.String(o.Raw, "metadata", "annotations", key)
}

// Claimed reports whether the provider has put its finalizer on the Object.
func (o *Object) Claimed() bool {
	return slices.Contains(tree.Strings(o.Raw, "metadata", "finalizers"), providerFinalizer)
}

// CreatesAfter reports whether this is the write with which the provider announces a create.
func (o *Object) CreatesAfter(old *Object) bool {
	return o.changed(old, "crossplane.io/external-create-pending")
}

// ByProviderAfter reports whether this is one of the provider's own writes,
// which store the values that it resolved in memory.
func (o *Object) ByProviderAfter(old *Object) bool {
	return o.CreatesAfter(old) || o.changed(old, "crossplane.io/external-create-succeeded") ||
		o.changed(old, "crossplane.io/external-create-failed") || (o.Claimed() && !old.Claimed())
}

// changed does not count an annotation that a PUT merely dropped.
func (o *Object) changed(old *Object, annotation string) bool {
	return o.Annotation(annotation) != "" && o.Annotation(annotation) != old.Annotation(annotation)
}

// SyncError returns the provider's last error, or "".
func (o *Object) SyncError() string {
	for _, condition := range tree.List(o.Raw, "status", "conditions") {
		if tree.String(condition, "type") == "Synced" && tree.String(condition, "status") == "False" {
			return tree.String(condition, "message")
		}
	}
	return ""
}

// IsSecret reports whether the target is a core Secret.
func (o *Object) IsSecret() bool {
	return o.Target.GroupKind == rules.GroupKind{Kind: "Secret"}
}

// deployer identifies what applies the Object, or is "".
func (o *Object) deployer() string {
	labels := tree.Map(o.Raw, "metadata", "labels")
	for _, owner := range tree.List(o.Raw, "metadata", "ownerReferences") {
		if tree.Bool(owner, "controller") {
			return tree.String(owner, "uid")
		}
	}
	application, _, _ := strings.Cut(o.Annotation("argocd.argoproj.io/tracking-id"), ":")
	switch {
	case labels["kustomize.toolkit.fluxcd.io/name"] != nil:
		return "flux " + tree.String(labels, "kustomize.toolkit.fluxcd.io/namespace") + "/" + tree.String(labels, "kustomize.toolkit.fluxcd.io/name")
	case o.Annotation("meta.helm.sh/release-name") != "":
		return "helm " + o.Annotation("meta.helm.sh/release-namespace") + "/" + o.Annotation("meta.helm.sh/release-name")
	}
	if application = cmp.Or(application, tree.String(labels, "argocd.argoproj.io/instance"), tree.String(labels, "app.kubernetes.io/instance")); application != "" {
		return "argo " + application
	}
	return ""
}
