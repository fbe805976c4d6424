// Package e2e tests Trimtab against a real kube-apiserver, with the registration that it ships.
package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/e2e/standin"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

// binary is trimtab, built outside the checkout.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "trimtab-e2e-")
	if err == nil {
		binary, err = lab.Build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "cannot build trimtab:", err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// An env is one test's cluster.
type env struct {
	*lab.Cluster
	trimtab  *lab.Installation
	provider *standin.Provider
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func casePath(elements ...string) string {
	return lab.Path(append([]string{"testdata", "cases"}, elements...)...)
}

func load(t *testing.T, paths ...string) []*unstructured.Unstructured {
	t.Helper()
	objects, err := lab.Load(paths...)
	must(t, err)
	return objects
}

func parse(t *testing.T, text string) *unstructured.Unstructured {
	t.Helper()
	objects, err := lab.Parse(text)
	must(t, err)
	return objects[0]
}

func ownCRDs(t *testing.T) []*unstructured.Unstructured {
	t.Helper()
	return load(t, lab.Path("testdata", "crds", "crossplane.yaml"), lab.Path("testdata", "crds", "provider-kubernetes.yaml"))
}

// bareCluster starts a control plane with nothing in it.
func bareCluster(t *testing.T) *env {
	t.Helper()
	cluster, err := lab.Start(t.TempDir())
	must(t, err)
	t.Cleanup(func() { must(t, cluster.Stop()) })
	return &env{Cluster: cluster}
}

// newCluster adds CRDs and what the cases assume, but not Trimtab.
func newCluster(t *testing.T, crds []*unstructured.Unstructured) *env {
	t.Helper()
	e := bareCluster(t)
	must(t, e.Apply(append(crds, load(t, lab.Path("testdata", "crds", "targets.yaml"))...)...))
	must(t, e.ApplyFiles(casePath("context.yaml")))
	return e
}

func (e *env) install(t *testing.T, values string, args ...string) *env {
	t.Helper()
	var err error
	e.trimtab, err = e.Install(binary, values, args...)
	must(t, err)
	t.Cleanup(func() {
		if failures := e.trimtab.Metric("trimtab_rule_errors_total"); failures > 0 {
			t.Errorf("%v rules failed", failures)
		}
		e.trimtab.Stop()
		for _, replica := range e.trimtab.Replicas {
			if strings.Contains(replica.Log(), secretValue) {
				t.Errorf("a Secret's value is in the log:\n%s", replica.Log())
			}
			for line := range strings.Lines(replica.Log()) {
				if t.Failed() && !strings.Contains(line, `"level":"info"`) {
					t.Log(line)
				}
			}
		}
	})
	return e
}

// secretValue is in every Secret that the tests write.
const secretValue = "correct-horse"

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// nameOf derives an object name from the subtest's.
func nameOf(t *testing.T) string {
	t.Helper()
	name := strings.Trim(notInNames.ReplaceAllString(strings.ToLower(filepath.Base(t.Name())), "-"), "-")
	return strings.Trim(name[:min(len(name), 40)], "-") + "-" + tree.Hash(t.Name())[:4]
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	must(t, lab.Until(check))
}

// read returns the stored state of an object.
func (e *env) read(object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(object.GroupVersionKind())
	return stored, e.Client.Get(context.Background(), client.ObjectKeyFromObject(object), stored)
}

func (e *env) get(t *testing.T, object *unstructured.Unstructured) *unstructured.Unstructured {
	t.Helper()
	stored, err := e.read(object)
	must(t, err)
	return stored
}

func (e *env) patch(t *testing.T, object *unstructured.Unstructured, manager, patch string) {
	t.Helper()
	must(t, e.Client.Patch(t.Context(), object.DeepCopy(), client.RawPatch(types.MergePatchType, []byte(patch)), client.FieldOwner(manager)))
}

// kubectl sends an object and returns the warnings.
func (e *env) kubectl(t *testing.T, object *unstructured.Unstructured, args ...string) string {
	t.Helper()
	_, warnings, err := e.Kubectl(tree.JSON(object.Object), append(args, "-f", "-")...)
	must(t, err)
	return warnings
}

// awaitWarning repeats a dry run until Trimtab's facts bring it to the expected warning.
func (e *env) awaitWarning(t *testing.T, object *unstructured.Unstructured, text string, wanted bool) {
	t.Helper()
	eventually(t, func() error {
		_, warnings, err := e.Kubectl(tree.JSON(object.Object), "apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-")
		if strings.Contains(warnings, text) != wanted {
			return fmt.Errorf("want %q: %t; got %q (%w)", text, wanted, warnings, err)
		}
		return nil
	})
}

func wantContains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// differs compares a value with the YAML for it.
func differs(got any, want string) error {
	wanted, err := lab.Parse("value: " + want)
	if err != nil {
		return err
	}
	if !tree.Equal(got, wanted[0].Object["value"]) {
		return fmt.Errorf("got %s, want %s", tree.JSON(got), want)
	}
	return nil
}

// afterReconciles waits until a stand-in has looked at an object several more times.
func afterReconciles(t *testing.T, provider *standin.Provider, name string) {
	t.Helper()
	const several = 4
	start := provider.Reconciles.Of(name)
	eventually(t, func() error {
		if provider.Reconciles.Of(name) < start+several {
			return fmt.Errorf("%s is not being reconciled", name)
		}
		return nil
	})
}
