package standin

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// ServerSideLabel on an Object makes the stand-in use server-side apply for it, as provider v1.2 does.
const ServerSideLabel = "standin.example/server-side-apply"

type (
	clusterObject    struct{}
	namespacedObject struct{}
)

// StartKubernetes starts a stand-in for provider-kubernetes, whose targets are
// in the same cluster. It puts no finalizers on what an Object refers to.
func StartKubernetes(cluster *rest.Config, namespaced bool) (*Provider, error) {
	legacy := schema.GroupVersionKind{Group: "kubernetes.crossplane.io", Version: "v1alpha2", Kind: "Object"}
	modern := schema.GroupVersionKind{Group: "kubernetes.m.crossplane.io", Version: "v1alpha1", Kind: "Object"}
	scheme := runtime.NewScheme()
	addKind[clusterObject](scheme, legacy)
	addKind[namespacedObject](scheme, modern)
	p, err := newProvider(cluster, "crossplane-kubernetes-provider", scheme)
	if err != nil {
		return nil, err
	}
	connector := managed.WithTypedExternalConnector(managed.TypedExternalConnectorFn[anyResource](
		func(context.Context, anyResource) (managed.TypedExternalClient[anyResource], error) {
			return &targets{client: p.manager.GetClient(), writes: &p.Writes}, nil
		}))
	err = p.manage(legacy, &Resource[clusterObject]{}, connector)
	if namespaced {
		err = errors.Join(err, p.manage(modern, &Resource[namespacedObject]{}, connector))
	}
	if err != nil {
		return nil, err
	}
	return p.start(), nil
}

type targets struct {
	client client.Client
	writes *Counter
}

func manifestOf(object anyResource) map[string]any {
	spec, _ := object.parts()
	return tree.Map(spec, "forProvider", "manifest")
}

func desired(object anyResource) *unstructured.Unstructured {
	target := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(manifestOf(object))}
	target.SetName(cmp.Or(target.GetName(), object.GetName()))
	return target
}

func observe(object anyResource, target *unstructured.Unstructured) {
	_, status := object.parts()
	status.AtProvider = map[string]any{"manifest": target.Object}
}

// resolve writes referenced values into the manifest in memory, from where the reconciler's own updates store them.
func (t *targets) resolve(ctx context.Context, object anyResource) error {
	spec, _ := object.parts()
	for _, reference := range tree.List(spec, "references") {
		from := tree.Map(reference, "patchesFrom")
		if from == nil {
			continue
		}
		source := &unstructured.Unstructured{Object: map[string]any{"apiVersion": from["apiVersion"], "kind": from["kind"]}}
		if err := t.client.Get(ctx, client.ObjectKey{Namespace: tree.String(from, "namespace"), Name: tree.String(from, "name")}, source); err != nil {
			return fmt.Errorf("cannot get referenced resource: %w", err)
		}
		value, err := fieldpath.Pave(source.Object).GetValue(tree.String(from, "fieldPath"))
		if err == nil {
			err = fieldpath.Pave(manifestOf(object)).SetValue(tree.String(reference, "toFieldPath"), value)
		}
		if err != nil {
			return fmt.Errorf("cannot patch from referenced resource: %w", err)
		}
	}
	return nil
}

// Observe compares the manifest with what was last sent, never with the target's content.
func (t *targets) Observe(ctx context.Context, object anyResource) (managed.ExternalObservation, error) {
	if !meta.WasDeleted(object) {
		if err := t.resolve(ctx, object); err != nil {
			return managed.ExternalObservation{}, err
		}
	}
	target := desired(object)
	if err := t.client.Get(ctx, client.ObjectKeyFromObject(target), target); err != nil {
		return managed.ExternalObservation{}, client.IgnoreNotFound(err)
	}
	observe(object, target)
	object.SetConditions(xpv2.Available())
	upToDate := target.GetAnnotations()[corev1.LastAppliedConfigAnnotation] == tree.JSON(manifestOf(object))
	if object.GetLabels()[ServerSideLabel] != "" {
		result, err := t.apply(ctx, object, client.DryRunAll)
		if err != nil {
			return managed.ExternalObservation{}, err
		}
		upToDate = tree.Equal(withoutTimes(result), withoutTimes(target))
	}
	return managed.ExternalObservation{ResourceExists: true, ResourceUpToDate: upToDate}, nil
}

func withoutTimes(target *unstructured.Unstructured) map[string]any {
	content := target.DeepCopy().Object
	for _, entry := range tree.List(content, "metadata", "managedFields") {
		delete(tree.Map(entry), "time")
	}
	return content
}

func (t *targets) apply(ctx context.Context, object anyResource, options ...client.ApplyOption) (*unstructured.Unstructured, error) {
	target := desired(object)
	options = append(options, client.FieldOwner("provider-kubernetes/"+object.GetName()), client.ForceOwnership)
	return target, t.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(target), options...)
}

func (t *targets) send(ctx context.Context, object anyResource) (err error) {
	target := desired(object)
	if object.GetLabels()[ServerSideLabel] != "" {
		target, err = t.apply(ctx, object)
	} else {
		meta.AddAnnotations(target, map[string]string{corev1.LastAppliedConfigAnnotation: tree.JSON(manifestOf(object))})
		err = resource.NewAPIPatchingApplicator(t.client).Apply(ctx, target)
	}
	if err != nil {
		return fmt.Errorf("cannot apply object: %w", err)
	}
	t.writes.add(object.GetName())
	observe(object, target)
	return nil
}

func (t *targets) Create(ctx context.Context, object anyResource) (managed.ExternalCreation, error) {
	return managed.ExternalCreation{}, t.send(ctx, object)
}

func (t *targets) Update(ctx context.Context, object anyResource) (managed.ExternalUpdate, error) {
	return managed.ExternalUpdate{}, t.send(ctx, object)
}

func (t *targets) Delete(ctx context.Context, object anyResource) (managed.ExternalDelete, error) {
	return managed.ExternalDelete{}, client.IgnoreNotFound(t.client.Delete(ctx, desired(object)))
}

func (t *targets) Disconnect(context.Context) error { return nil }
