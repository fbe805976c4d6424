package standin

import (
	"context"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource/unstructured/composite"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// CrossplaneUser is who the real Crossplane writes as.
const CrossplaneUser = "system:serviceaccount:crossplane-system:crossplane"

// A Composer stands in for Crossplane and function-patch-and-transform. It runs
// only the first step's plain environment-to-XR patches, and makes the three
// writes to the XR that a real reconcile makes.
type Composer struct {
	client client.Client
}

// NewComposer returns a Composer that writes as user.
func NewComposer(cluster *rest.Config, user string) (*Composer, error) {
	cluster = rest.CopyConfig(cluster)
	cluster.UserAgent, cluster.Impersonate = "crossplane", rest.ImpersonationConfig{UserName: user, Groups: []string{"system:masters"}}
	c, err := client.New(cluster, client.Options{})
	return &Composer{client: c}, err
}

func (c *Composer) get(ctx context.Context, apiVersion, kind, name string) (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	return object, c.client.Get(ctx, client.ObjectKey{Name: name}, object)
}

// Reconcile reconciles an XR of kind XA once.
func (c *Composer) Reconcile(ctx context.Context, name string) error {
	blank := func() *unstructured.Unstructured {
		return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "example.org/v1", "kind": "XA", "metadata": map[string]any{"name": name}}}
	}
	const manager = client.FieldOwner("apiextensions.crossplane.io/composite")

	references := blank()
	references.Object["spec"] = map[string]any{"resourceRefs": []any{}}
	if err := c.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(references), manager, client.ForceOwnership); err != nil {
		return err
	}
	xr := blank()
	if err := c.render(ctx, tree.String(references.Object, "spec", "compositionRef", "name"), xr); err != nil {
		return err
	}
	if err := c.client.Status().Apply(ctx, client.ApplyConfigurationFromUnstructured(xr), manager, client.ForceOwnership); err != nil {
		return err
	}
	(&composite.Unstructured{Unstructured: *xr}).SetConditions(xpv2.ReconcileSuccess())
	return c.client.Status().Update(ctx, xr)
}

func (c *Composer) render(ctx context.Context, compositionName string, xr *unstructured.Unstructured) error {
	composition, err := c.get(ctx, "apiextensions.crossplane.io/v1", "Composition", compositionName)
	if err != nil {
		return err
	}
	spec := tree.Map(composition.Object, "spec")
	config, err := c.get(ctx, "apiextensions.crossplane.io/v1alpha1", "EnvironmentConfig", tree.String(tree.List(spec, "environment", "environmentConfigs")[0], "ref", "name"))
	if err != nil {
		return err
	}
	for _, patch := range tree.List(tree.List(spec, "pipeline")[0], "input", "environment", "patches") {
		value, err := fieldpath.Pave(tree.Map(config.Object, "data")).GetValue(tree.String(patch, "fromFieldPath"))
		if kind := tree.String(patch, "type"); err != nil || (kind != "FromEnvironmentFieldPath" && kind != "ToCompositeFieldPath") {
			continue
		}
		if err := fieldpath.Pave(xr.Object).SetValue(tree.String(patch, "toFieldPath"), value); err != nil {
			return err
		}
	}
	return nil
}
