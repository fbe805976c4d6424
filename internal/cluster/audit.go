package cluster

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A View is a cluster's facts, and where its kinds are served.
type View interface {
	rules.Facts
	Resource(rules.GroupKind) (schema.GroupVersionResource, bool)
}

// Progress is told how many objects of a resource have been handled so far.
type Progress func(resource schema.GroupResource, count int)

type reading struct {
	*facts.Index
	resources map[rules.GroupKind]schema.GroupVersionResource
}

func (r reading) Resource(kind rules.GroupKind) (schema.GroupVersionResource, bool) {
	resource, ok := r.resources[kind]
	return resource, ok
}

// Read lists a cluster's facts once.
func Read(ctx context.Context, client dynamic.Interface, progress Progress) (View, error) {
	view := reading{Index: facts.NewIndex(), resources: map[rules.GroupKind]schema.GroupVersionResource{rules.CRDKind: crdResource}}
	for _, kind := range append([]rules.GroupKind{rules.CRDKind}, factKinds...) {
		err := eachOfKind(ctx, client, view, kind, progress, func(object *unstructured.Unstructured) {
			s := summarize(object)
			if view.Put(s.entry); !s.serves.Empty() {
				view.resources[s.entry.CRD.Kind] = s.serves
			}
		})
		if err != nil {
			return nil, err
		}
		view.SetComplete(kind, true)
	}
	return view, nil
}

// Audit judges every stored Composition and Object as if it were written again. It only reads.
func Audit(ctx context.Context, client dynamic.Interface, view View, engine *rules.Engine, progress Progress, visit func(rules.Object, rules.Result)) error {
	for _, kind := range judgedKinds {
		err := eachOfKind(ctx, client, view, kind, progress, func(object *unstructured.Unstructured) {
			if !tree.Deeper(object.Object, tree.MaxDepth) {
				visit(object.Object, engine.Review(rules.Request{Object: object.Object, Origin: rules.Stored}, view))
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func eachOfKind(ctx context.Context, client dynamic.Interface, view View, kind rules.GroupKind, progress Progress, visit func(*unstructured.Unstructured)) error {
	resource, served := view.Resource(kind)
	if !served {
		return nil
	}
	count := 0
	_, err := EachObject(ctx, client, resource, func(object *unstructured.Unstructured) {
		if count > 0 && count%(10*pageSize) == 0 && progress != nil {
			progress(resource.GroupResource(), count)
		}
		count++
		visit(object)
	})
	if err == nil && progress != nil {
		progress(resource.GroupResource(), count)
	}
	return err
}
