package standin

import (
	"context"
	"errors"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

type (
	thing           struct{}
	namespacedThing struct{}
	target          struct{}
)

// StartCloud starts a stand-in for a cloud provider: the real reconciler and
// resolver on the kind Thing, whose references lead to Targets, and no cloud.
func StartCloud(cluster *rest.Config, namespaced bool) (*Provider, error) {
	group := schema.GroupVersion{Group: "rr.example.org", Version: "v1"}
	scheme := runtime.NewScheme()
	addKind[thing](scheme, group.WithKind("Thing"))
	addKind[namespacedThing](scheme, group.WithKind("NamespacedThing"))
	addKind[target](scheme, group.WithKind("Target"))
	p, err := newProvider(cluster, "cloud-provider", scheme)
	if err != nil {
		return nil, err
	}
	options := []managed.ReconcilerOption{
		managed.WithReferenceResolver(managed.NewAPISimpleReferenceResolver(countingClient{p.manager.GetClient(), &p.Writes})),
		managed.WithTypedExternalConnector(managed.TypedExternalConnectorFn[anyResource](
			func(context.Context, anyResource) (managed.TypedExternalClient[anyResource], error) {
				return managed.TypedExternalClientFns[anyResource]{ObserveFn: observeNothing, DisconnectFn: func(context.Context) error { return nil }}, nil
			})),
	}
	err = p.manage(group.WithKind("Thing"), &Resource[thing]{}, options...)
	if namespaced {
		err = errors.Join(err, p.manage(group.WithKind("NamespacedThing"), &Resource[namespacedThing]{}, options...))
	}
	if err != nil {
		return nil, err
	}
	return p.start(), nil
}

// observeNothing late-initialises fooId for a Thing labelled lateinit, as a provider that reads it back would.
func observeNothing(_ context.Context, object anyResource) (managed.ExternalObservation, error) {
	object.SetConditions(xpv2.Available())
	spec, _ := object.parts()
	late := object.GetLabels()["lateinit"] != "" && tree.Get(spec, "forProvider", "fooId") == nil
	if late {
		tree.Map(spec, "forProvider")["fooId"] = "id-a"
	}
	return managed.ExternalObservation{ResourceExists: !meta.WasDeleted(object), ResourceUpToDate: true, ResourceLateInitialized: late}, nil
}

type countingClient struct {
	client.Client
	writes *Counter
}

func (c countingClient) Patch(ctx context.Context, object client.Object, patch client.Patch, options ...client.PatchOption) error {
	// The cache may be behind, and a write counts only if it changed what is stored.
	stored := unstructuredLike(object, c.Scheme())
	if err := c.Get(ctx, client.ObjectKeyFromObject(object), stored); err != nil {
		return err
	}
	err := c.Client.Patch(ctx, object, patch, options...)
	if err == nil && object.GetResourceVersion() != stored.GetResourceVersion() {
		c.writes.add(object.GetName())
	}
	return err
}

func unstructuredLike(object client.Object, scheme *runtime.Scheme) client.Object {
	like := &unstructured.Unstructured{}
	like.SetGroupVersionKind(resource.MustGetKind(object, scheme))
	return like
}
