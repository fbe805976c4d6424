package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/standin"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

// A fate is what becomes of a scenario without Trimtab.
type fate int

const (
	harmless fate = iota
	loops
	losesList
	stuck
	// laterEdit scenarios go on from a loop, so they only make sense healed.
	laterEdit
)

// resolverScenarios gives each file's fate, and the resolved values that it must end with.
var resolverScenarios = map[string]struct {
	fate   fate
	values string
}{
	"second-ref":        {loops, "barId=id-b fooId=id-a"},
	"second-ref-merge":  {loops, "barId=id-b fooId=id-a"},
	"selector-then-ref": {loops, "barId=id-b fooId=id-a"},
	"repoint":           {loops, "barId=id-b fooId=id-c"},
	"ids-atomic":        {loops, `atomIds=["id-a","id-c"] barId=id-b`},
	"ids-set":           {loops, `barId=id-b setIds=["id-a","id-c"]`},
	"keyed-nested":      {loops, "barId=id-b fooId=id-a port=80 port=443"},
	"initprovider":      {loops, "barId=id-b fooId=id-a"},
	"always-sel-rename": {loops, "fooId=same"},
	"always-sel-newid":  {loops, "fooId=v2"},
	"always-ref-two":    {loops, "barId=id-b fooId=v2"},
	"late-optional":     {loops, "barId=late fooId=id-a"},
	"late-optional-sel": {loops, "barId=late fooId=id-a"},
	"optional-missing":  {loops, "fooId=id-a"},
	"atomic-nested":     {losesList, "barId=id-b fooId=id-a port=80 port=443"},
	"atomic-nested-csa": {losesList, "barId=id-b fooId=id-a port=80 port=443"},
	"gitops-atomic-two": {losesList, "fooId=id-a port=80 port=443 barId=id-b"},
	"atomic-required":   {stuck, "barId=id-b fooId=id-a port=80 port=443"},
	"both-at-once":      {harmless, "barId=id-b fooId=id-a"},
	"late-required":     {harmless, "barId=late fooId=id-a"},
	"always-ref-single": {harmless, "fooId=v2"},
	"lateinit":          {harmless, "barId=id-b fooId=id-a"},
	"coowned":           {harmless, "barId=id-b fooId=id-a"},
	"drop-ref-only":     {harmless, "barId=id-b fooId=id-a"},
	"explicit-value":    {harmless, "barId=mine fooId=id-a"},
	"gitops-atomic":     {harmless, "fooId=id-a port=80 port=443"},
	"missing-target":    {harmless, "fooId=id-a"},
	"secret-ref":        {harmless, "fooId=id-a"},
	"clear-single":      {harmless, "fooId=v1"},
	"swap-ref":          {laterEdit, "barId=id-b fooId=id-a"},
	"then-always":       {laterEdit, "barId=id-b fooId=id-c"},
	"then-clear":        {laterEdit, "barId=id-b fooId=v1"},
	"then-delete":       {laterEdit, "barId=id-b"},
	"then-drop-ref":     {laterEdit, "barId=id-b fooId=id-a"},
	"then-repoint":      {laterEdit, "barId=id-b fooId=id-c"},
	"then-set-shrinks":  {laterEdit, `barId=id-b setIds=["id-a"]`},
}

func resolverCRDs(t *testing.T) []*unstructured.Unstructured {
	t.Helper()
	crds := load(t, casePath("resolver", "crds.yaml"))
	namespaced := strings.NewReplacer(`"Thing"`, `"NamespacedThing"`, `"things`, `"namespacedthings`, `"Cluster"`, `"Namespaced"`)
	return append(crds, parse(t, namespaced.Replace(tree.JSON(crds[0].Object))))
}

func (e *env) startCloud(t *testing.T) *env {
	t.Helper()
	must(t, e.ApplyFiles(casePath("resolver", "targets.yaml")))
	var err error
	e.provider, err = standin.StartCloud(e.Config, true)
	must(t, err)
	t.Cleanup(func() { must(t, e.provider.Stop()) })
	return e
}

func TestResolverWithoutTrimtab(t *testing.T) {
	e := bareCluster(t)
	must(t, e.Apply(resolverCRDs(t)...))
	e.startCloud(t)
	for name, scenario := range resolverScenarios {
		if scenario.fate == laterEdit {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			thing := playScenario(t, e, name, "Thing", func(int) {})
			start := e.provider.Writes.Of(name)
			eventually(t, func() error {
				stored := e.get(t, thing)
				switch scenario.fate {
				case loops:
					return differs(e.provider.Writes.Of(name) > start+10, "true")
				case losesList:
					return differs(tree.Get(stored.Object, "spec", "forProvider", "rules"), "null")
				case stuck:
					return differs(strings.Contains(tree.JSON(stored.Object["status"]), "rules is required"), "true")
				default:
					return sameValues(stored, scenario.values)
				}
			})
		})
	}
}

func TestResolverHealed(t *testing.T) {
	e := newCluster(t, append(resolverCRDs(t), ownCRDs(t)...)).install(t, "").startCloud(t)
	files, err := filepath.Glob(casePath("resolver", "scenarios", "*.yaml"))
	if err != nil || len(files) != len(resolverScenarios) {
		t.Fatalf("%d scenario files, %d expectations: %v", len(files), len(resolverScenarios), err)
	}
	healed := func(t *testing.T, name, kind string) {
		t.Helper()
		thing := playScenario(t, e, name, kind, func(writes int) {
			if writes > 2 {
				t.Errorf("one step cost the resolver %d writes", writes)
			}
		})
		stored := e.get(t, thing)
		must(t, sameValues(stored, resolverScenarios[name].values))
		afterReconciles(t, e.provider, thing.GetName())
		// The API server refuses a deliberate clear, with or without Trimtab, in words that vary.
		refused := name == "clear-single" || name == "then-clear"
		if failed := strings.Contains(tree.JSON(stored.Object["status"]), string(xpv2.ReasonReconcileError)); failed != (refused || name == "missing-target") {
			t.Errorf("its status is %s", tree.JSON(stored.Object["status"]))
		}
		if !refused {
			wantUnchanged(t, stored, e.get(t, thing))
		}
	}
	t.Run("scenarios", func(t *testing.T) {
		for name := range resolverScenarios {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				healed(t, name, "Thing")
			})
		}
	})
	t.Run("namespaced", func(t *testing.T) { healed(t, "second-ref", "NamespacedThing") })
}

var stepHeading = regexp.MustCompile(`# step \d+: (.*)`)

// playScenario takes each step, lets the provider react, and reports the resolver's writes.
func playScenario(t *testing.T, e *env, name, kind string, afterStep func(writes int)) *unstructured.Unstructured {
	t.Helper()
	text, err := os.ReadFile(casePath("resolver", "scenarios", name+".yaml"))
	must(t, err)
	thing := parse(t, fmt.Sprintf("{apiVersion: rr.example.org/v1, kind: %s, metadata: {name: %s}}", kind, name))
	if kind != "Thing" {
		thing.SetNamespace("default")
	}
	t.Cleanup(func() {
		_ = e.Client.Patch(context.Background(), thing.DeepCopy(), client.RawPatch("application/merge-patch+json", []byte(`{"metadata": {"annotations": {"crossplane.io/paused": "true"}}}`)))
	})
	exists := false
	for document := range strings.SplitSeq(string(text), "---\n") {
		action, body := stepHeading.FindStringSubmatch(document)[1], parse(t, document)
		if body.GetKind() == "Thing" {
			body.SetKind(kind)
			body.SetNamespace(thing.GetNamespace())
			exists = true
		}
		before := e.provider.Writes.Of(name)
		switch target, deletes := strings.CutPrefix(action, "delete target "); {
		case deletes:
			must(t, e.Client.Delete(t.Context(), parse(t, "{apiVersion: rr.example.org/v1, kind: Target, metadata: {name: "+target+"}}")))
		case action == "create":
			must(t, e.Client.Create(t.Context(), body))
		case action == "merge patch":
			e.patch(t, thing, "user", tree.JSON(body.Object))
		default:
			must(t, e.Apply(body))
		}
		if exists {
			afterReconciles(t, e.provider, name)
			afterReconciles(t, e.provider, name)
			afterStep(e.provider.Writes.Of(name) - before)
		}
	}
	return thing
}

// sameValues compares everything in the spec that is not a reference, in any order.
func sameValues(thing *unstructured.Unstructured, want string) error {
	got := map[string]any{}
	var collect func(node any)
	collect = func(node any) {
		for key, value := range tree.Map(node) {
			switch {
			case strings.HasSuffix(key, "ules"):
				for _, rule := range tree.List(value) {
					collect(rule)
				}
			case key == "port" || strings.HasSuffix(key, "Id") || strings.HasSuffix(key, "Ids"):
				got[key+"="+strings.Trim(tree.JSON(value), `"`)] = true
			}
		}
	}
	collect(tree.Get(thing.Object, "spec", "forProvider"))
	collect(tree.Get(thing.Object, "spec", "initProvider"))
	wanted := map[string]any{}
	for value := range strings.FieldsSeq(want) {
		wanted[value] = true
	}
	return differs(got, tree.JSON(wanted))
}

func TestResolverScope(t *testing.T) {
	const values = `
registration: {failurePolicy: {resolver: Fail}}
config:
  resolver: {apiGroups: [rr.example.org]}
  referenceLoop: {apiGroups: [rr.example.org]}
  rules: {reference-loop: deny}`
	e := newCluster(t, append(resolverCRDs(t), ownCRDs(t)...)).install(t, values)
	thing := parse(t, `{apiVersion: rr.example.org/v1, kind: Thing, metadata: {name: t}, spec: {forProvider: {fooIdSelector: {policy: {resolve: Always}}}}}`)
	e.awaitWarning(t, thing, "denied the request: reference-loop", true)

	// From here the entry spans every group, fails closed, and leads nowhere.
	everywhere, err := e.Manifests("registration: {failurePolicy: {resolver: Fail}}")
	must(t, err)
	e.trimtab.KillReplicas()
	must(t, e.Register(everywhere, e.trimtab.Proxy.Address(), e.trimtab.Authority.PEM))
	note := parse(t, configMap("name: note", "a: b"))
	must(t, e.Client.Create(t.Context(), note))
	eventually(t, func() error {
		err := e.Client.Patch(t.Context(), note.DeepCopy(), client.RawPatch("application/merge-patch+json", []byte("{}")), client.FieldOwner("managed.crossplane.io/api-simple-reference-resolver"))
		return differs(err != nil && strings.Contains(err.Error(), "failed calling webhook"), "true")
	})
	testOrdinaryWrites(t, e)
}

func testOrdinaryWrites(t *testing.T, e *env) {
	t.Helper()
	deployment := parse(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: d, namespace: default},
		spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}}`)
	for _, object := range []*unstructured.Unstructured{
		parse(t, configMap("name: ordinary", "a: b")),
		parse(t, `{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: l, namespace: default}}`),
		parse(t, `{apiVersion: rr.example.org/v1, kind: Thing, metadata: {name: ordinary}, spec: {forProvider: {}}}`),
		deployment,
	} {
		must(t, e.Client.Create(t.Context(), object))
		// Update names no field manager.
		object.SetLabels(map[string]string{"edited": "true"})
		must(t, e.Client.Update(t.Context(), object))
	}
	must(t, e.Client.Status().Update(t.Context(), deployment))
	_, _, err := e.Kubectl("", "scale", "deployment/d", "--replicas=3")
	must(t, err)
	must(t, e.Client.Delete(t.Context(), deployment))
}
