// Package standin has stand-ins for the controllers that Trimtab works beside.
// They are built on crossplane-runtime's real managed reconciler, resolver and
// applicator, and copy the behaviour measured on the real controllers.
package standin

import (
	"slices"
	"strings"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// A Resource is a managed resource with an untyped spec. K only gives each kind a Go type of its own.
type Resource[K any] struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`
	Spec              map[string]any `json:"spec,omitempty"`
	Status            Status         `json:"status"`
}

// Status is a managed resource's status.
type Status struct {
	xpv2.ConditionedStatus `json:",inline"`
	AtProvider             map[string]any `json:"atProvider,omitempty"`
}

// DeepCopyObject implements runtime.Object.
func (r *Resource[K]) DeepCopyObject() runtime.Object {
	status := Status{ConditionedStatus: *r.Status.DeepCopy(), AtProvider: runtime.DeepCopyJSON(r.Status.AtProvider)}
	return &Resource[K]{TypeMeta: r.TypeMeta, ObjectMeta: *r.DeepCopy(), Spec: runtime.DeepCopyJSON(r.Spec), Status: status}
}

// SetConditions implements resource.Managed.
func (r *Resource[K]) SetConditions(conditions ...xpv2.Condition) {
	r.Status.SetConditions(conditions...)
}

// GetCondition implements resource.Managed.
func (r *Resource[K]) GetCondition(kind xpv2.ConditionType) xpv2.Condition {
	return r.Status.GetCondition(kind)
}

// SetManagementPolicies implements resource.Managed. Nothing calls it.
func (r *Resource[K]) SetManagementPolicies(xpv2.ManagementPolicies) {}

// GetManagementPolicies implements resource.Managed.
func (r *Resource[K]) GetManagementPolicies() xpv2.ManagementPolicies {
	var policies xpv2.ManagementPolicies
	for _, action := range tree.Strings(r.Spec, "managementPolicies") {
		policies = append(policies, xpv2.ManagementAction(action))
	}
	return policies
}

// GetWriteConnectionSecretToReference says that there is no connection secret.
func (r *Resource[K]) GetWriteConnectionSecretToReference() *xpv2.SecretReference { return nil }

// SetWriteConnectionSecretToReference completes that interface. Nothing calls it.
func (r *Resource[K]) SetWriteConnectionSecretToReference(*xpv2.SecretReference) {}

func (r *Resource[K]) parts() (map[string]any, *Status) { return r.Spec, &r.Status }

// anyResource is a Resource of any kind.
type anyResource interface {
	resource.Managed
	parts() (spec map[string]any, status *Status)
}

// A List is a list of Resources.
type List[K any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`
	Items           []Resource[K] `json:"items"`
}

// DeepCopyObject implements runtime.Object.
func (l *List[K]) DeepCopyObject() runtime.Object {
	out := &List[K]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		item, _ := l.Items[i].DeepCopyObject().(*Resource[K])
		out.Items = append(out.Items, *item)
	}
	return out
}

// GetItems implements resource.ManagedList. It sorts, because a selector takes the first
// match, and in the cache's random order one with two matches would flap between them.
func (l *List[K]) GetItems() []resource.Managed {
	items := make([]resource.Managed, len(l.Items))
	for i := range l.Items {
		items[i] = &l.Items[i]
	}
	slices.SortFunc(items, func(a, b resource.Managed) int { return strings.Compare(a.GetName(), b.GetName()) })
	return items
}

func addKind[K any](scheme *runtime.Scheme, kind schema.GroupVersionKind) {
	scheme.AddKnownTypeWithName(kind, &Resource[K]{})
	scheme.AddKnownTypeWithName(kind.GroupVersion().WithKind(kind.Kind+"List"), &List[K]{})
	metav1.AddToGroupVersion(scheme, kind.GroupVersion())
}
