package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// A draft is a Composition, with a letter for each environment patch.
type draft struct {
	source, own string
	// label and resource vary what is beside the patches.
	label, resource string
}

// matrixEdits are applied one after another.
var matrixEdits = []draft{
	{source: "ab"},
	{source: "ab"},
	{source: "ab", label: "1"},
	{source: "ab", label: "1", resource: "1"},
	{source: "ac"},
	{},
	{source: "ab"},
	{own: "ab"},
	{source: "c", own: "ab"},
	{source: "ab", own: "x"},
	{source: "ab", own: "x"},
	{source: "ab", own: "z"},
	{own: "z"},
	{source: "ab", own: "z"},
	{source: "ab"},
}

func patchesOf(letters string) map[string]any {
	var patches []any
	for _, letter := range letters {
		patches = append(patches, map[string]any{"type": "FromCompositeFieldPath", "fromFieldPath": "spec.a", "toFieldPath": string(letter)})
	}
	return map[string]any{"patches": patches}
}

func step(name, own, resource string) map[string]any {
	input := map[string]any{"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", "resources": []any{
		map[string]any{"name": "r" + resource, "base": map[string]any{"apiVersion": "example.org/v1", "kind": "Thing"}},
	}}
	if own != "" {
		input["environment"] = patchesOf(own)
	}
	return map[string]any{"step": name, "functionRef": map[string]any{"name": "pt-new"}, "input": input}
}

func composition(name, source string, steps ...any) *unstructured.Unstructured {
	spec := map[string]any{"compositeTypeRef": map[string]any{"apiVersion": "example.org/v1", "kind": "XA"}, "mode": "Pipeline", "pipeline": steps}
	if source != "" {
		spec["environment"] = patchesOf(source)
	}
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "apiextensions.crossplane.io/v1", "kind": "Composition", "metadata": map[string]any{"name": name}, "spec": spec,
	}}
}

func (d draft) build(name string) *unstructured.Unstructured {
	c := composition(name, d.source, step("pt", d.own, d.resource))
	if d.label != "" {
		c.SetLabels(map[string]string{"edit": d.label})
	}
	return c
}

func lettersIn(holder any) string {
	var letters string
	for _, patch := range tree.List(holder, "environment", "patches") {
		letters += tree.String(patch, "toFieldPath")
	}
	return letters
}

// lettersByStep returns each step's patches, as "ab|c".
func lettersByStep(c *unstructured.Unstructured) string {
	var steps []string
	for _, step := range tree.List(c.Object, "spec", "pipeline") {
		steps = append(steps, lettersIn(tree.Get(step, "input")))
	}
	return strings.Join(steps, "|")
}

// A deployer writes an object the way one client does.
type deployer func(t *testing.T, e *env, object *unstructured.Unstructured)

func viaKubectl(args ...string) deployer {
	return func(t *testing.T, e *env, object *unstructured.Unstructured) {
		t.Helper()
		e.kubectl(t, object, args...)
	}
}

// viaPut keeps what the server and controllers own in metadata, as a read-modify-write client does.
func viaPut(t *testing.T, e *env, object *unstructured.Unstructured) {
	t.Helper()
	eventually(t, func() error {
		next := object.DeepCopy()
		stored, err := e.read(object)
		if err != nil {
			return e.Client.Create(t.Context(), next)
		}
		next.SetResourceVersion(stored.GetResourceVersion())
		next.SetFinalizers(stored.GetFinalizers())
		annotations := next.GetAnnotations()
		for key, value := range stored.GetAnnotations() {
			if strings.HasPrefix(key, "crossplane.io/external-") {
				if annotations == nil {
					annotations = map[string]string{}
				}
				annotations[key] = value
			}
		}
		next.SetAnnotations(annotations)
		return e.Client.Update(t.Context(), next)
	})
}

func viaHelm(version string) deployer {
	return func(t *testing.T, e *env, object *unstructured.Unstructured) {
		t.Helper()
		chart := t.TempDir()
		must(t, os.Mkdir(filepath.Join(chart, "templates"), 0o700))
		must(t, os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("apiVersion: v2\nname: test\nversion: 1.0.0\n"), 0o600))
		must(t, os.WriteFile(filepath.Join(chart, "templates", "object.yaml"), []byte(tree.JSON(object.Object)), 0o600))
		_, err := e.Helm(version, "", "upgrade", "--install", "--disable-openapi-validation", "--history-max", "2", object.GetName(), chart)
		must(t, err)
	}
}

var deployers = map[string]deployer{
	"kubectl apply":     viaKubectl("apply"),
	"server-side apply": viaKubectl("apply", "--server-side"),
	"PUT":               viaPut,
	"Helm 3":            viaHelm("helm3"),
	"Helm 4":            viaHelm("helm4"),
}

func testMatrix(t *testing.T, e *env) {
	t.Helper()
	for client, deploy := range deployers {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			var previous *unstructured.Unstructured
			for i, edit := range matrixEdits {
				written := edit.build(nameOf(t))
				deploy(t, e, written)
				stored := e.get(t, written)
				cell := fmt.Sprintf("edit %d (%s/%s)", i+1, edit.source, edit.own)
				if got := lettersByStep(stored); got != edit.source+edit.own {
					t.Errorf("%s: the input holds %q", cell, got)
				}
				wantSource := ""
				if strings.HasPrefix(client, "Helm") {
					wantSource = edit.source
				}
				if got := lettersIn(stored.Object["spec"]); got != wantSource {
					t.Errorf("%s: the source holds %q, want %q", cell, got, wantSource)
				}
				if i > 0 && edit == matrixEdits[i-1] {
					wantUnchanged(t, previous, stored)
				}
				previous = stored
			}
		})
	}
}

func wantUnchanged(t *testing.T, before, after *unstructured.Unstructured) {
	t.Helper()
	if before.GetResourceVersion() != after.GetResourceVersion() || before.GetGeneration() != after.GetGeneration() {
		t.Errorf("it changed:\nfrom %s\nto   %s", tree.JSON(before.Object), tree.JSON(after.Object))
	}
}
