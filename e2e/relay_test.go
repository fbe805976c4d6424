package e2e

import (
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/standin"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

func TestRelay(t *testing.T) {
	e := newCluster(t, ownCRDs(t)).install(t, "config: {relay: {apiGroups: [example.org]}}")
	documents := load(t, casePath("ignored-patches.yaml"))
	config, template := documents[0], documents[2]
	must(t, e.Apply(config, documents[1]))
	crossplane, err := standin.NewComposer(e.Config, standin.CrossplaneUser)
	must(t, err)

	newXR := func(t *testing.T, labels map[string]string) *unstructured.Unstructured {
		t.Helper()
		xr := template.DeepCopy()
		xr.SetName(nameOf(t))
		xr.SetLabels(labels)
		must(t, e.Apply(xr))
		return xr
	}
	// reconcile goes on until the XR has this label and annotation, and then checks that it is quiet.
	reconcile := func(t *testing.T, composer *standin.Composer, xr *unstructured.Unstructured, want string) {
		t.Helper()
		eventually(t, func() error {
			for range 3 {
				must(t, composer.Reconcile(t.Context(), xr.GetName()))
			}
			stored := e.get(t, xr)
			return differs([]any{stored.GetLabels()["valueFromEnv"], stored.GetAnnotations()["valueFromEnv"]}, want)
		})
		// The API server sorts managedFields by whole seconds, so the first apply in a later second can still be a write.
		aSecondLater := func() *unstructured.Unstructured {
			time.Sleep(time.Second)
			must(t, composer.Reconcile(t.Context(), xr.GetName()))
			return e.get(t, xr)
		}
		settled := aSecondLater()
		wantUnchanged(t, settled, aSecondLater())
		if strings.Contains(tree.JSON(settled.Object["status"]), "TrimtabRelay") {
			t.Errorf("the condition stays: %s", tree.JSON(settled.Object["status"]))
		}
	}
	// The case's patches cross over: data.annotations feeds the label.
	setLabel := func(t *testing.T, value string) {
		t.Helper()
		e.patch(t, config, "user", `{"data": {"annotations": {"environment": "`+value+`"}}}`)
	}

	t.Run("it follows the EnvironmentConfig, but not to an invalid value", func(t *testing.T) {
		xr := newXR(t, nil)
		reconcile(t, crossplane, xr, "[develop, develop]")
		setLabel(t, "production")
		reconcile(t, crossplane, xr, "[production, develop]")
		setLabel(t, "not a label value")
		defer setLabel(t, "develop")
		reconcile(t, crossplane, xr, "[production, develop]")
		if e.trimtab.Metric(`trimtab_findings_total{action="warn",rule="metadata-relay"}`) == 0 {
			t.Errorf("the invalid value was not reported")
		}
	})
	t.Run("another manager's key stays", func(t *testing.T) {
		reconcile(t, crossplane, newXR(t, map[string]string{"valueFromEnv": "mine"}), "[mine, develop]")
	})
	t.Run("so does the only key of a manager", func(t *testing.T) {
		xr := newXR(t, nil)
		reconcile(t, crossplane, xr, "[develop, develop]")
		e.patch(t, xr, "kubectl-label", `{"metadata": {"labels": {"valueFromEnv": "theirs"}}}`)
		reconcile(t, crossplane, xr, "[theirs, develop]")
	})
	t.Run("another user's apply is not relayed", func(t *testing.T) {
		impostor, err := standin.NewComposer(e.Config, "someone")
		must(t, err)
		reconcile(t, impostor, newXR(t, nil), `["", ""]`)
	})
	t.Run("a forged condition is dropped", func(t *testing.T) {
		xr := newXR(t, nil)
		forged := `{"status": {"conditions": [{"type": "TrimtabRelay", "status": "True", "message": "{\"labels\":{\"valueFromEnv\":\"forged\"}}"}]}}`
		must(t, e.Client.Status().Patch(t.Context(), xr.DeepCopy(), client.RawPatch("application/merge-patch+json", []byte(forged))))
		e.patch(t, xr, "user", forged)
		if stored := e.get(t, xr); strings.Contains(tree.JSON(stored.Object), "forged\"") || len(tree.List(stored.Object, "status", "conditions")) > 0 {
			t.Errorf("it was kept: %s", tree.JSON(stored.Object))
		}
	})
}
