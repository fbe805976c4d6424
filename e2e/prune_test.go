package e2e

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/standin"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

func TestObjects(t *testing.T) {
	e := newCluster(t, ownCRDs(t)).install(t, "")
	t.Run("v1alpha1", func(t *testing.T) { testFirstVersion(t, e) })
	testObjects(t, e.startProvider(t, true), legacyObject, namespacedObject)
}

var objectScenarios = map[string]func(*managed){
	"labels, annotations and data leave; what others set stays": pruneConfigMap,
	"a Secret's data and stringData":                            pruneSecret,
	"a custom resource's fields and subtrees":                   pruneCustomResource,
	"a Deployment's subtrees, but not its replicas":             pruneDeployment,
	"quick successive edits":                                    pruneQuickly,
	"edits while paused, and a re-added key":                    pruneWhilePaused,
	"removed again before the status has caught up":             pruneAgainstStaleStatus,
	"a re-created target":                                       pruneRecreatedTarget,
	"a renamed target":                                          pruneRenamedTarget,
	"observe-only, then promoted":                               pruneObserveOnly,
	"a provider on server-side apply":                           pruneServerSide,
	"a provider switched to server-side apply":                  pruneSwitchedProvider,
	"a key that another Object declares":                        pruneSharedTarget,
	"a key that another manager took over":                      pruneTakenOver,
	"a value that the provider wrote back":                      pruneWriteBack,
	"a field that the target refuses to lose":                   pruneRefused,
	"annotations of a remote target":                            pruneRemote,
	"deletion with a tombstone pending":                         pruneThenDelete,
	"a dropped field arrives":                                   resendDroppedField,
	"nothing else triggers a resend":                            resendNothing,
}

func testObjects(t *testing.T, e *env, apiVersions ...string) {
	t.Helper()
	must(t, e.Apply(parse(t, `{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: remote}, spec: {credentials: {source: Secret}}}`)))
	t.Run("scenarios", func(t *testing.T) {
		for name, scenario := range objectScenarios {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				scenario(e.newObject(t, legacyObject))
			})
		}
		for _, apiVersion := range apiVersions {
			for client, deploy := range deployers {
				t.Run(client+" "+strings.ReplaceAll(apiVersion, "/", " "), func(t *testing.T) {
					t.Parallel()
					m := e.newObject(t, apiVersion)
					m.deploy = deploy
					pruneConfigMap(m)
				})
			}
		}
	})
}

func pruneConfigMap(m *managed) {
	m.write(configMap(`labels: {a: "1", example.org/b: "2", "7": x}, annotations: {a: "1", example.org/b: "2"}`, `a: "1", b.txt: "2"`)).settle()
	m.patch(m.t, m.target(), "other", `{"metadata": {"labels": {"theirs": "1"}, "annotations": {"theirs": "1"}}, "data": {"theirs": "1"}}`)
	before := m.provider.Writes.Of(m.object.GetName())

	m.write(configMap(`labels: {a: "1"}, annotations: {a: "1"}`, `a: "1"`))
	for _, field := range []string{"metadata.labels", "metadata.annotations", "data"} {
		m.await(field, `{a: "1", theirs: "1"}`)
	}
	m.settle()
	// One patch removes the keys, and one rewrites the provider's record once the tombstones retire.
	if writes := m.provider.Writes.Of(m.object.GetName()) - before; writes != 2 {
		m.t.Errorf("the provider patched %d times", writes)
	}

	m.write(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default}}`)
	for _, field := range []string{"metadata.labels", "metadata.annotations", "data"} {
		m.await(field, `{theirs: "1"}`)
	}
	m.quiet()
}

func pruneSecret(m *managed) {
	encoded := base64.StdEncoding.EncodeToString([]byte(secretValue))
	secret := func(fields string) string {
		return strings.NewReplacer("PLAIN", secretValue, "ENCODED", encoded).Replace(`{apiVersion: v1, kind: Secret, metadata: {namespace: default}, ` + fields + `}`)
	}
	m.write(secret(`type: example.org/token, data: {a: ENCODED, moved: ENCODED}, stringData: {b: PLAIN, kept: PLAIN}`)).settle()
	edited := secret(`stringData: {kept: PLAIN, moved: PLAIN}`)
	warnings := m.warnings(edited)
	wantContains(m.t, warnings, "data.a", "data.b", "type stays on the target")
	m.write(edited)
	snapshot := m.get(m.t, m.object).GetAnnotations()[kubeobject.SnapshotAnnotation]
	if text := warnings + snapshot; snapshot == "" || strings.Contains(text, secretValue) || strings.Contains(text, encoded) {
		m.t.Errorf("the snapshot is missing, or a value leaks: %s", text)
	}
	m.await("data", fmt.Sprintf(`{kept: %q, moved: %[1]q}`, encoded)).await("type", "example.org/token").quiet()
}

func widget(spec string) string {
	return `{apiVersion: example.org/v1, kind: Widget, spec: {` + spec + `}}`
}

func pruneCustomResource(m *managed) {
	m.write(widget(`note: x, tier: gold, tags: {a: "1", b: "2"}, free: {kept: 1, deep: {list: [1], empty: {}}}, tls: {secretName: s}`)).settle()
	m.patch(m.t, m.target(), "other", `{"spec": {"tags": {"theirs": "1"}}}`)
	afterReconciles(m.t, m.provider, m.object.GetName())
	// tier returns to its default; tls goes whole, although a default was added to it.
	m.write(widget(`free: {kept: 1}`)).await("spec", `{tier: basic, tags: {theirs: "1"}, free: {kept: 1}}`).quiet()
}

func pruneDeployment(m *managed) {
	deployment := func(spec, pod string) string {
		return `{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: default}, spec: {` + spec + ` selector: {matchLabels: {app: a}}, template: {
			metadata: {labels: {app: a}}, spec: {` + pod + ` containers: [{name: c, image: i}]}}}}`
	}
	m.write(deployment(`replicas: 7, strategy: {type: Recreate},`, `nodeSelector: {disk: ssd}, securityContext: {seccompProfile: {type: RuntimeDefault}},`)).settle()
	wantContains(m.t, m.warnings(deployment("", "")), "spec.replicas stays on the target")
	m.write(deployment("", "")).await("spec.template.spec.nodeSelector", "null").await("spec.template.spec.securityContext", "{}")
	m.await("spec.strategy.type", "RollingUpdate").await("spec.replicas", "7").quiet()
}

// keys returns a ConfigMap with a label, an annotation and a data key for each letter.
func keys(letters string) string {
	return configMap(fmt.Sprintf("labels: {%s}, annotations: {%[1]s}", entries(letters)), entries(letters))
}

func entries(letters string) string {
	var all []string
	for _, letter := range letters {
		all = append(all, fmt.Sprintf(`%c: "1"`, letter))
	}
	return strings.Join(all, ", ")
}

func (m *managed) awaitKeys(letters string) *managed {
	m.t.Helper()
	for _, field := range []string{"data", "metadata.labels", "metadata.annotations"} {
		m.await(field, "{"+entries(letters)+"}")
	}
	return m
}

func pruneQuickly(m *managed) {
	m.write(keys("abcd")).awaitKeys("abcd")
	for _, letters := range []string{"abc", "ab", "abd", "abe", "ab", "abe", "a"} {
		m.write(keys(letters))
	}
	m.awaitKeys("a").quiet()
}

func pruneWhilePaused(m *managed) {
	m.write(keys("abcd")).settle().pause(true)
	m.write(keys("abc")).write(keys("a")).write(keys("ac")).pause(false)
	m.awaitKeys("ac").quiet()
}

// The status is made to show an earlier removal of b, while the target has b again.
func pruneAgainstStaleStatus(m *managed) {
	m.write(keys("ab")).settle().pause(true)
	stale := `{"data":{"b":null},"metadata":{"labels":{"b":null},"annotations":{"trimtab.dev/prune-annotations":"[\"b\"]"}}}`
	patch := fmt.Sprintf(`{"status": {"atProvider": {"manifest": {"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": %q}}}}}}`, stale)
	must(m.t, m.Client.Status().Patch(m.t.Context(), m.object.DeepCopy(), client.RawPatch("application/merge-patch+json", []byte(patch))))
	m.write(keys("a")).write(keys("a")).pause(false)
	m.awaitKeys("a").quiet()
}

func pruneRecreatedTarget(m *managed) {
	m.write(keys("ab")).settle().pause(true)
	m.write(keys("a"))
	must(m.t, m.Client.Delete(m.t.Context(), m.target()))
	m.pause(false)
	m.awaitKeys("a").quiet()
}

func pruneRenamedTarget(m *managed) {
	m.write(keys("abc")).settle().pause(true)
	first := m.write(keys("ab")).target()
	second := configMap("name: "+first.GetName()+`-2, labels: {a: "1"}`, `a: "1"`)
	must(m.t, m.Client.Create(m.t.Context(), parse(m.t, configMap("name: "+first.GetName()+`-2, labels: {b: theirs}`, `c: theirs`))))
	wantContains(m.t, m.warnings(second), "target-changed")
	m.write(second).pause(false)
	m.await("data", `{a: "1", c: theirs}`).await("metadata.labels", `{a: "1", b: theirs}`).quiet()
	must(m.t, differs(m.get(m.t, first).Object["data"], "{"+entries("abc")+"}"))
}

func pruneObserveOnly(m *managed) {
	m.write(keys("abc")).settle()
	m.setSpec("managementPolicies", "[Observe]").write(keys("abc")).write(keys("ab")).settle()
	if snapshot := m.get(m.t, m.object).GetAnnotations()[kubeobject.SnapshotAnnotation]; snapshot != "" {
		m.t.Errorf("an Object that only observes has the snapshot %s", snapshot)
	}
	m.setSpec("managementPolicies", `["*"]`).write(keys("ad")).awaitKeys("abcd").quiet()
}

func pruneServerSide(m *managed) {
	m.object.SetLabels(map[string]string{standin.ServerSideLabel: "true"})
	m.write(keys("ab")).settle().pause(true)
	stored := kubeobject.Read(m.write(keys("a")).get(m.t, m.object).Object)
	if !tree.Equal(stored.Manifest, parse(m.t, keys("a")).Object) || len(stored.Spec().References) > 0 {
		m.t.Errorf("it has tombstones: %s", tree.JSON(stored.Raw["spec"]))
	}
	m.pause(false)
	m.awaitKeys("a").quiet()
}

func pruneSwitchedProvider(m *managed) {
	m.write(keys("ab")).settle().pause(true)
	m.object.SetLabels(map[string]string{standin.ServerSideLabel: "true"})
	m.write(keys("a")).pause(false)
	// The nulls first arrive as "", and go once Trimtab sees the switch.
	m.await("data", `{a: "1"}`).await("metadata.labels", `{a: "1"}`).quiet()
}

func pruneSharedTarget(m *managed) {
	shared := func(data string) string { return configMap("name: "+m.object.GetName(), data) }
	m.write(shared(entries("abc"))).settle()
	peer := m.newObject(m.t, legacyObject)
	peer.object.SetName(m.object.GetName() + "-peer")
	peer.object.SetAnnotations(map[string]string{"crossplane.io/paused": "true"})
	peer.write(shared(entries("b")))
	m.awaitWarning(m.t, m.set(shared(entries("a"))).object, "two-writers", true)
	m.write(shared(entries("a"))).await("data", "{"+entries("ab")+"}").quiet()
}

func pruneTakenOver(m *managed) {
	m.write(keys("abc")).settle()
	m.patch(m.t, m.target(), "other", `{"data": {"b": "theirs"}}`)
	afterReconciles(m.t, m.provider, m.object.GetName())
	wantContains(m.t, m.warnings(keys("a")), "data.b stays on the target: something else has set it")
	m.write(keys("a")).await("data", `{a: "1", b: theirs}`).quiet()
}

func pruneWriteBack(m *managed) {
	source := m.object.GetName() + "-source"
	must(m.t, m.Apply(parse(m.t, configMap("name: "+source, "v: copied"))))
	m.deploy = viaPut
	m.setSpec("references", `[{patchesFrom: {apiVersion: v1, kind: ConfigMap, namespace: default, name: `+source+`, fieldPath: data.v}, toFieldPath: data.filled}]`)
	m.write(configMap(`labels: {a: "1", b: "1"}`, entries("ab"))).settle()
	must(m.t, differs(tree.Get(m.get(m.t, m.object).Object, "spec", "forProvider", "manifest", "data", "filled"), "copied"))
	m.write(configMap(`labels: {a: "1"}`, entries("a"))).await("data", `{a: "1", filled: copied}`).await("metadata.labels", `{a: "1"}`).quiet()
}

func pruneRefused(m *managed) {
	m.write(widget("region: eu, note: x, tier: gold")).settle()
	m.write(widget("tier: silver")).await("spec", "{region: eu, tier: silver}").quiet()
}

func pruneRemote(m *managed) {
	m.setSpec("providerConfigRef", "{name: remote}").write(keys("ab")).settle()
	wantContains(m.t, m.warnings(keys("a")), "metadata.annotations.b stays on the target", "localProviderConfigs")
	m.write(keys("a")).await("metadata.labels", `{a: "1"}`).await("metadata.annotations", `{a: "1", b: "1"}`).quiet()
}

func pruneThenDelete(m *managed) {
	m.write(keys("ab")).settle().pause(true)
	must(m.t, m.Client.Delete(m.t.Context(), m.write(keys("a")).object.DeepCopy()))
	m.patch(m.t, m.object, "operator", `{"metadata": {"annotations": {"crossplane.io/paused": null}}}`)
	eventually(m.t, func() error {
		_, objectErr := m.read(m.object)
		_, targetErr := m.read(m.target())
		return differs(objectErr != nil && targetErr != nil, "true")
	})
}

// No stand-in runs for v1alpha1, so the test gives the Object the provider's finalizer and status.
func testFirstVersion(t *testing.T, e *env) {
	t.Helper()
	m := e.newObject(t, "kubernetes.crossplane.io/v1alpha1").write(keys("ab"))
	e.patch(t, m.object, "provider", `{"metadata": {"finalizers": ["finalizer.managedresource.crossplane.io"]}}`)
	observed := m.target()
	observed.SetAnnotations(map[string]string{"kubectl.kubernetes.io/last-applied-configuration": "{}"})
	status := `{"status": {"atProvider": {"manifest": ` + tree.JSON(observed.Object) + `}}}`
	must(t, e.Client.Status().Patch(t.Context(), m.object.DeepCopy(), client.RawPatch("application/merge-patch+json", []byte(status))))

	stored := e.get(t, m.write(keys("a")).object)
	must(t, differs(tree.Get(stored.Object, "spec", "forProvider", "manifest", "data"), `{a: "1", b: null}`))
	wantContains(t, tree.JSON(tree.Get(stored.Object, "spec", "references")), `"apiVersion":"kubernetes.crossplane.io/v1alpha1"`, "metadata.labels[b]")
}
