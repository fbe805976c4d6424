// Package cluster connects the rules to a live cluster: facts from watches, the
// controller that revisits stored objects, and the audit.
package cluster

import (
	"context"
	"fmt"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// pageSize bounds how many whole objects are in memory at once.
const pageSize = 100

var (
	crdResource = schema.GroupVersionResource{Group: "apiextensions.k8s.io", Version: "v1", Resource: "customresourcedefinitions"}

	// judgedKinds are those that the audit runs the rules on.
	judgedKinds = []rules.GroupKind{rules.CompositionKind, rules.ObjectKind, rules.NamespacedObjectKind}
	// factKinds are the custom kinds that facts come from.
	factKinds = slices.Concat([]rules.GroupKind{
		rules.FunctionKind, rules.XRDKind, rules.ProviderConfigKind, rules.NamespacedProviderConfigKind, rules.ClusterProviderConfigKind,
	}, judgedKinds)
)

// A summary replaces an object as soon as it is read, so no cache ever holds a manifest.
type summary struct {
	metav1.TypeMeta
	metav1.ObjectMeta
	entry *facts.Entry
	// serves is where a CRD's objects can be read, if they can be yet.
	serves schema.GroupVersionResource
}

// DeepCopyObject shares the entry, which never changes.
func (s *summary) DeepCopyObject() runtime.Object {
	return &summary{TypeMeta: s.TypeMeta, ObjectMeta: *s.DeepCopy(), entry: s.entry, serves: s.serves}
}

func summarize(object *unstructured.Unstructured) *summary {
	s := &summary{
		ObjectMeta: metav1.ObjectMeta{Name: object.GetName(), Namespace: object.GetNamespace(), ResourceVersion: object.GetResourceVersion()},
		entry:      facts.Summarize(object.Object),
	}
	if s.entry != nil && s.entry.CRD != nil {
		s.serves = servedResource(object.Object)
	}
	return s
}

// servedResource prefers the storage version, which needs no conversion webhook.
func servedResource(crd rules.Object) schema.GroupVersionResource {
	established := slices.ContainsFunc(tree.List(crd, "status", "conditions"), func(condition any) bool {
		return tree.String(condition, "type") == "Established" && tree.String(condition, "status") == "True"
	})
	var resource schema.GroupVersionResource
	for _, version := range tree.List(crd, "spec", "versions") {
		if established && tree.Bool(version, "served") && (resource.Empty() || tree.Bool(version, "storage")) {
			resource = schema.GroupVersionResource{
				Group: tree.String(crd, "spec", "group"), Version: tree.String(version, "name"), Resource: tree.String(crd, "spec", "names", "plural"),
			}
		}
	}
	return resource
}

// EachObject lists a resource in pages.
func EachObject(ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource, visit func(*unstructured.Unstructured)) (resourceVersion string, err error) {
	options := metav1.ListOptions{Limit: pageSize}
	if resource == crdResource {
		// A provider's CRD can be a megabyte.
		options.Limit = pageSize / 5
	}
	for {
		page, err := client.Resource(resource).List(ctx, options)
		if err != nil {
			return "", fmt.Errorf("cannot list %s: %w", resource.GroupResource(), err)
		}
		for i := range page.Items {
			visit(&page.Items[i])
		}
		if options.Continue = page.GetContinue(); options.Continue == "" {
			return page.GetResourceVersion(), nil
		}
	}
}

// summaries lists and watches a resource as summaries.
func summaries(client dynamic.Interface, resource schema.GroupVersionResource) *cache.ListWatch {
	return &cache.ListWatch{
		// The reflector's own first list would be served in one piece.
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (list runtime.Object, err error) {
			all := &metav1.List{}
			all.ResourceVersion, err = EachObject(ctx, client, resource, func(object *unstructured.Unstructured) {
				all.Items = append(all.Items, runtime.RawExtension{Object: summarize(object)})
			})
			return all, err
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			events, err := client.Resource(resource).Watch(ctx, options)
			if err != nil {
				return nil, err
			}
			return watch.Filter(events, summarizeEvent), nil
		},
	}
}

func summarizeEvent(event watch.Event) (watch.Event, bool) {
	object, ok := event.Object.(*unstructured.Unstructured)
	switch {
	case !ok || event.Type == watch.Error:
	case event.Type == watch.Bookmark:
		// Its annotation marks the end of a streamed list.
		event.Object = &summary{ObjectMeta: metav1.ObjectMeta{ResourceVersion: object.GetResourceVersion(), Annotations: object.GetAnnotations()}}
	default:
		event.Object = summarize(object)
	}
	return event, true
}
