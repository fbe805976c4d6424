package e2e

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

func compositionSpecSchema(crds []*unstructured.Unstructured) map[string]any {
	return tree.Map(tree.List(crds[0].Object, "spec", "versions")[0], "schema", "openAPIV3Schema", "properties", "spec", "properties")
}

func TestCompositionsOnAMapTypedPipeline(t *testing.T) {
	e := newCluster(t, ownCRDs(t)).install(t, "")
	testCompositions(t, e)
	t.Run("an upgrade to 1.18 keeps the moved patches", func(t *testing.T) { testUpgrade(t, e) })
}

func TestCompositionsOnAnAtomicPipeline(t *testing.T) {
	crds := ownCRDs(t)
	pipeline := tree.Map(compositionSpecSchema(crds), "pipeline")
	delete(pipeline, "x-kubernetes-list-type")
	delete(pipeline, "x-kubernetes-list-map-keys")
	testCompositions(t, newCluster(t, crds).install(t, ""))
}

func testCompositions(t *testing.T, e *env) {
	t.Helper()
	t.Run("matrix", func(t *testing.T) { testMatrix(t, e) })
	t.Run("steps", func(t *testing.T) { testSteps(t, e) })
	t.Run("skipping keeps an earlier repair", func(t *testing.T) { testSkip(t, e) })
	t.Run("a kept source is removed without its copies", func(t *testing.T) { testLeavingHelm(t, e) })
	t.Run("resolve", func(t *testing.T) { testResolve(t, e) })
	t.Run("reinvocation", func(t *testing.T) { testReinvocation(t, e) })
}

func testSteps(t *testing.T, e *env) {
	t.Helper()
	for client, deploy := range deployers {
		t.Run(client, func(t *testing.T) {
			t.Parallel()
			for _, edit := range []struct {
				reason string
				steps  []any
				want   string
			}{
				{"only the first step gets the copies", []any{step("one", "", ""), step("two", "x", "2")}, "ab|x"},
				{"they follow a renamed step", []any{step("first", "", ""), step("two", "x", "2")}, "ab|x"},
				{"they move to a new first step", []any{step("zero", "y", "0"), step("first", "", ""), step("two", "x", "2")}, "aby||x"},
				{"they move on when it goes", []any{step("two", "x", "2")}, "abx"},
			} {
				written := composition(nameOf(t), "ab", edit.steps...)
				deploy(t, e, written)
				if got := lettersByStep(e.get(t, written)); got != edit.want {
					t.Errorf("%s: got %q, want %q", edit.reason, got, edit.want)
				}
			}
		})
	}
}

func testSkip(t *testing.T, e *env) {
	t.Helper()
	written := draft{source: "ab", own: "x"}.build(nameOf(t))
	viaPut(t, e, written)
	repaired := e.get(t, written)

	written.SetAnnotations(map[string]string{"trimtab.dev/skip": "environment-patches"})
	viaPut(t, e, written)
	if stored := e.get(t, written); !tree.Equal(stored.Object["spec"], repaired.Object["spec"]) {
		t.Errorf("the repair was not kept: %s", tree.JSON(stored.Object["spec"]))
	}
	written.Object["spec"] = draft{source: "c", own: "x"}.build("").Object["spec"]
	viaPut(t, e, written)
	if stored := e.get(t, written); lettersByStep(stored) != "x" || lettersIn(stored.Object["spec"]) != "c" {
		t.Errorf("a changed source was moved although the rule is skipped: %s", tree.JSON(stored.Object["spec"]))
	}
}

// Removing the source changes the spec, so the fail-closed entry then sees Trimtab's own result.
func testLeavingHelm(t *testing.T, e *env) {
	t.Helper()
	written := draft{source: "ab", own: "x"}.build(nameOf(t))
	written.SetLabels(map[string]string{"app.kubernetes.io/managed-by": "Helm"})
	must(t, e.Client.Create(t.Context(), written.DeepCopy()))
	e.patch(t, written, "someone", `{"metadata": {"labels": null}}`)
	stored := e.get(t, written)
	must(t, differs([]any{lettersIn(stored.Object["spec"]), lettersByStep(stored)}, `["", abx]`))
}

func testResolve(t *testing.T, e *env) {
	t.Helper()
	written := draft{}.build(nameOf(t))
	const selector = `{type: Selector, selector: {mode: Multiple, sortByFieldPath: SORT, matchLabels: [{key: k, type: Value, value: v}]}}`
	for _, edit := range []struct{ reason, environment, want, warning string }{
		{"no configs", `{defaultData: {a: b}}`, "", ""},
		{"omitted", `{environmentConfigs: [{type: Reference, ref: {name: a}}]}`, "Always", "resolve-policy: repaired"},
		{"the default is withdrawn once it could flap", `{environmentConfigs: [` + strings.Replace(selector, "SORT", "data.rank", 1) + `]}`, "", "could flap"},
		{"sorted by name", `{environmentConfigs: [` + strings.Replace(selector, "SORT", "metadata.name", 1) + `]}`, "Always", ""},
		{"an explicit policy applies without a conflict", `{environmentConfigs: [{type: Reference, ref: {name: a}}], policy: {resolve: IfNotPresent}}`, "IfNotPresent", ""},
	} {
		tree.Map(written.Object, "spec")["environment"] = parse(t, "environment: "+edit.environment).Object["environment"]
		wantContains(t, e.kubectl(t, written, "apply", "--server-side"), edit.warning)
		stored := e.get(t, written)
		if got := tree.String(stored.Object, "spec", "environment", "policy", "resolve"); got != edit.want {
			t.Errorf("%s: resolve is %q, want %q", edit.reason, got, edit.want)
		}
		e.kubectl(t, written, "apply", "--server-side")
		wantUnchanged(t, stored, e.get(t, written))
	}
}

// testReinvocation registers Trimtab a second time, so that it sees its own result.
func testReinvocation(t *testing.T, e *env) {
	t.Helper()
	index := slices.IndexFunc(e.trimtab.Manifests, func(o *unstructured.Unstructured) bool { return o.GetKind() == "MutatingWebhookConfiguration" })
	second := e.trimtab.Manifests[index].DeepCopy()
	second.SetName("trimtab-again")
	must(t, e.Register([]*unstructured.Unstructured{second}, e.trimtab.Proxy.Address(), e.trimtab.Authority.PEM))
	defer func() { must(t, e.Client.Delete(t.Context(), second)) }()

	const calls = `trimtab_review_duration_seconds_count{webhook="mutate"}`
	eventually(t, func() error {
		before := e.trimtab.Metric(calls)
		e.kubectl(t, draft{}.build("probe"), "create", "--dry-run=server")
		return differs(e.trimtab.Metric(calls)-before, "2")
	})
	for i, edit := range matrixEdits {
		written := edit.build(nameOf(t))
		e.kubectl(t, written, "apply", "--server-side")
		if got := lettersByStep(e.get(t, written)); got != edit.source+edit.own {
			t.Errorf("edit %d (%s/%s): the input holds %q", i+1, edit.source, edit.own, got)
		}
	}
}

func testUpgrade(t *testing.T, e *env) {
	t.Helper()
	written := draft{source: "ab"}.build(nameOf(t))
	e.kubectl(t, written, "apply", "--server-side")
	crds := ownCRDs(t)
	delete(compositionSpecSchema(crds), "environment")
	must(t, e.Apply(crds[0]))

	lenient := draft{source: "a"}.build("lenient")
	eventually(t, func() error {
		_, warnings, err := e.Kubectl(tree.JSON(lenient.Object), "apply", "--validate=false", "--dry-run=server", "-f", "-")
		if err == nil {
			err = differs(strings.Contains(warnings, "ignored-fields: spec.environment"), "true")
		}
		return err
	})
	e.patch(t, written, "someone", `{"metadata": {"labels": {"a": "b"}}}`)
	e.kubectl(t, draft{}.build(nameOf(t)), "apply", "--server-side")
	if got := lettersByStep(e.get(t, written)); got != "ab" {
		t.Errorf("the input holds %q", got)
	}
}
