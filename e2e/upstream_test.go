package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

func sharedPath(t *testing.T, elements ...string) string {
	t.Helper()
	root := os.Getenv("TRIMTAB_SHARED")
	if root == "" {
		t.Skip("TRIMTAB_SHARED does not name the folder with upstream's CRDs and the corpus")
	}
	if !filepath.IsAbs(root) {
		root = lab.Path(root)
	}
	return filepath.Join(append([]string{root}, elements...)...)
}

func upstreamCRDs(t *testing.T, releases ...string) []*unstructured.Unstructured {
	t.Helper()
	var crds []*unstructured.Unstructured
	for _, release := range releases {
		files, err := filepath.Glob(sharedPath(t, "crds", release, "*.yaml"))
		if err != nil || len(files) == 0 {
			t.Fatalf("no CRDs for %s: %v", release, err)
		}
		crds = append(crds, load(t, files...)...)
	}
	for _, crd := range crds {
		// No provider runs here to convert between versions.
		unstructured.RemoveNestedField(crd.Object, "spec", "conversion")
	}
	return crds
}

func TestUpstreamCrossplane114WithProvider014(t *testing.T) {
	e := newCluster(t, upstreamCRDs(t, "crossplane-v1.14.5", "provider-kubernetes-v0.14.4")).install(t, "")
	testCompositions(t, e)
	t.Run("verdicts", func(t *testing.T) { testVerdicts(t, e) })
	t.Run("v1alpha1", func(t *testing.T) { testFirstVersion(t, e) })
	e.out(t, "delete", "objects", "--all", "--wait=false")
	testObjects(t, e.startProvider(t, false))
}

func TestUpstreamCrossplane117WithProvider12(t *testing.T) {
	e := newCluster(t, upstreamCRDs(t, "crossplane-v1.17.6", "provider-kubernetes-v1.2.1")).install(t, "")
	testCompositions(t, e)
	testObjects(t, e.startProvider(t, true), namespacedObject)
}

func TestUpstreamWithoutEnvironment(t *testing.T) {
	for version, release := range map[string]string{"1.20": "crossplane-v1.20.11", "2.3": "crossplane-v2.3.4"} {
		t.Run(version, func(t *testing.T) {
			e := newCluster(t, upstreamCRDs(t, release, "provider-kubernetes-v1.2.1", "function-patch-and-transform-v0.10.8", "function-environment-configs-v0.6.0")).install(t, "")
			e.awaitWarning(t, deniedCase(t, "composition-self"), "denied the request: recursion", true)
			e.awaitWarning(t, deniedCase(t, "composition-composed-fmt"), "`a`, `a-x`, `a-x-x`", true)
			_, warnings, err := e.Kubectl(tree.JSON(draft{source: "a"}.build("lenient").Object), "apply", "--validate=false", "-f", "-")
			must(t, err)
			wantContains(t, warnings, "ignored-fields: spec.environment")
			diagnosis, _, _ := e.run(t, "doctor")
			wantContains(t, diagnosis, "no webhook sees spec.environment", "reaches /validate")
			testConversions(t, e, version)
		})
	}
}

// testConversions converts the cases and the corpus, and validates each result that changed, strictly.
func testConversions(t *testing.T, e *env, version string) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(filepath.Join(dir, "corpus"), os.DirFS(sharedPath(t, "corpus"))))
	must(t, os.CopyFS(filepath.Join(dir, "cases"), os.DirFS(casePath("function-input"))))
	// The function runs Join, but its schema does not list it.
	must(t, os.Remove(filepath.Join(dir, "cases", "join.yaml")))
	_, log, _ := e.run(t, "fix", "--crossplane-version", version, dir, casePath("context.yaml"))
	must(t, e.Unregister())
	must(t, e.AwaitRepairs(false))

	var files []string
	for line := range strings.Lines(log) {
		if file, _, _ := strings.Cut(line, ":"); strings.Contains(line, "fixed: converted") {
			files = append(files, file)
		}
	}
	if files = slices.Compact(files); len(files) < 30 {
		t.Fatalf("only %d files were converted:\n%s", len(files), log)
	}
	strictly := func(file string, object *unstructured.Unstructured) {
		object.SetName("converted")
		object.SetNamespace("default")
		if err := e.Client.Create(t.Context(), object, client.DryRunAll, client.FieldValidation("Strict")); err != nil {
			t.Errorf("%s: %v", strings.TrimPrefix(file, dir), err)
		}
	}
	for _, file := range files {
		for _, object := range judged(load(t, file)) {
			for _, step := range tree.List(object.Object, "spec", "pipeline") {
				if kind := compose.KindOfInput(tree.Map(step, "input")); kind == compose.PatchAndTransform || kind == compose.EnvironmentConfigs {
					strictly(file, (&unstructured.Unstructured{Object: tree.Map(step, "input")}).DeepCopy())
				}
			}
			strictly(file, object)
		}
	}
	t.Logf("%d files converted", len(files))
}
