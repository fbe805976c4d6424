package e2e

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trimtab-dev/trimtab/e2e/standin"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

const (
	legacyObject     = "kubernetes.crossplane.io/v1alpha2"
	namespacedObject = "kubernetes.m.crossplane.io/v1alpha1"
)

func (e *env) startProvider(t *testing.T, namespaced bool) *env {
	t.Helper()
	if namespaced {
		must(t, e.Apply(parse(t, `{apiVersion: `+namespacedObject+`, kind: ClusterProviderConfig, metadata: {name: default}, spec: {credentials: {source: InjectedIdentity}}}`)))
	}
	var err error
	e.provider, err = standin.StartKubernetes(e.Config, namespaced)
	must(t, err)
	t.Cleanup(func() { must(t, e.provider.Stop()) })
	return e
}

// A managed is one Object under test, as Git has it.
type managed struct {
	*env
	t      *testing.T
	object *unstructured.Unstructured
	deploy deployer
}

// newObject returns an Object that is not written yet. It is paused when the test ends.
func (e *env) newObject(t *testing.T, apiVersion string) *managed {
	t.Helper()
	m := &managed{env: e, t: t, object: parse(t, "{kind: Object, apiVersion: "+apiVersion+", spec: {}}")}
	m.object.SetName(nameOf(t))
	if apiVersion == namespacedObject {
		m.object.SetNamespace("default")
	}
	m.deploy = func(t *testing.T, e *env, object *unstructured.Unstructured) {
		t.Helper()
		must(t, e.Apply(object))
	}
	t.Cleanup(func() {
		idle := m.object.DeepCopy()
		idle.SetAnnotations(map[string]string{"crossplane.io/paused": "true"})
		_ = e.Apply(idle)
	})
	return m
}

// configMap returns a manifest with the given labels and data, as flow YAML.
func configMap(metadata, data string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {namespace: default, %s}, data: {%s}}`, metadata, data)
}

// set changes the manifest in Git only.
func (m *managed) set(manifest string) *managed {
	tree.Map(m.object.Object, "spec")["forProvider"] = map[string]any{"manifest": parse(m.t, manifest).Object}
	return m
}

func (m *managed) setSpec(field, value string) *managed {
	tree.Map(m.object.Object, "spec")[field] = parse(m.t, "value: "+value).Object["value"]
	return m
}

func (m *managed) write(manifest string) *managed {
	m.t.Helper()
	m.set(manifest).deploy(m.t, m.env, m.object)
	return m
}

// warnings returns those that writing the manifest would give.
func (m *managed) warnings(manifest string) string {
	m.t.Helper()
	return m.kubectl(m.t, m.set(manifest).object, "apply", "--server-side", "--field-manager", "lab", "--force-conflicts", "--dry-run=server")
}

func (m *managed) pause(paused bool) {
	m.t.Helper()
	m.patch(m.t, m.object, "operator", fmt.Sprintf(`{"metadata": {"annotations": {"crossplane.io/paused": "%t"}}}`, paused))
	eventually(m.t, func() error {
		return differs(strings.Contains(tree.JSON(m.get(m.t, m.object).Object["status"]), "ReconcilePaused"), fmt.Sprint(paused))
	})
}

func (m *managed) target() *unstructured.Unstructured {
	target := &unstructured.Unstructured{Object: tree.Map(tree.Copy(tree.Get(m.object.Object, "spec", "forProvider", "manifest")))}
	if target.GetName() == "" {
		target.SetName(m.object.GetName())
	}
	return target
}

// await waits until a field of the target, written a.b, has the wanted YAML value.
func (m *managed) await(field, want string) *managed {
	m.t.Helper()
	eventually(m.t, func() error {
		target, err := m.read(m.target())
		if err == nil {
			delete(tree.Map(target.Object, "metadata", "annotations"), "kubectl.kubernetes.io/last-applied-configuration")
			err = differs(tree.Get(target.Object, strings.Split(field, ".")...), want)
		}
		if err != nil {
			stored, _ := m.read(m.object)
			unstructured.RemoveNestedField(stored.Object, "metadata", "managedFields")
			return fmt.Errorf("target's %s: %w\nObject: %s", field, err, tree.JSON(stored.Object))
		}
		return nil
	})
	return m
}

// settle waits until the Object is synced and is what Git says plus its snapshot and any stamp.
func (m *managed) settle() *managed {
	m.t.Helper()
	eventually(m.t, func() error {
		stored, err := m.read(m.object)
		if err != nil {
			return err
		}
		o := kubeobject.Read(stored.Object)
		snapshot, err := o.Snapshot()
		switch written := kubeobject.Read(m.object.Object); {
		case err != nil || len(snapshot.Tombstones) > 0 || len(o.Spec().References) != len(written.Spec().References):
			return errors.Join(err, fmt.Errorf("tombstones are pending: %s", tree.JSON(stored.Object)))
		case len(written.Filled) == 0 && !tree.Equal(kubeobject.WithoutStamp(o.Manifest), written.Manifest):
			return fmt.Errorf("the manifest is %s", tree.JSON(o.Manifest))
		case o.SyncError() != "" || !o.Observed().Exists:
			return fmt.Errorf("it is not synced: %s", tree.JSON(stored.Object["status"]))
		}
		return nil
	})
	afterReconciles(m.t, m.provider, m.object.GetName())
	return m
}

// quiet checks that neither the provider nor a re-apply changes anything more.
func (m *managed) quiet() {
	m.t.Helper()
	m.settle()
	name := m.object.GetName()
	writes, object, target := m.provider.Writes.Of(name), m.get(m.t, m.object), m.get(m.t, m.target())
	afterReconciles(m.t, m.provider, name)
	wantUnchanged(m.t, object, m.get(m.t, m.object))
	m.deploy(m.t, m.env, m.object)
	afterReconciles(m.t, m.provider, name)
	if again := m.get(m.t, m.object); again.GetGeneration() != object.GetGeneration() && len(kubeobject.Read(m.object.Object).Filled) == 0 {
		m.t.Errorf("a re-apply changed the spec:\nfrom %s\nto   %s", tree.JSON(object.Object["spec"]), tree.JSON(again.Object["spec"]))
	}
	wantUnchanged(m.t, target, m.get(m.t, m.target()))
	if more := m.provider.Writes.Of(name) - writes; more != 0 {
		m.t.Errorf("the provider wrote %d more times", more)
	}
}
