package e2e

import (
	"testing"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

func (m *managed) stamp() string {
	return tree.String(m.get(m.t, m.object).Object, "spec", "forProvider", "manifest", "metadata", "annotations", kubeobject.StampAnnotation)
}

func (m *managed) awaitWrites(want string) {
	m.t.Helper()
	eventually(m.t, func() error { return differs(int64(m.provider.Writes.Of(m.object.GetName())), want) })
	m.quiet()
	must(m.t, differs(int64(m.provider.Writes.Of(m.object.GetName())), want))
}

func resendDroppedField(m *managed) {
	crds := load(m.t, casePath("dropped-field", "1-crds.yaml"))
	documents := load(m.t, casePath("dropped-field", "2-source-and-object.yaml"))
	must(m.t, m.Apply(crds...))
	must(m.t, m.Apply(documents[0]))
	// A PUT drops the stamp, which must not cost a patch.
	m.deploy, m.object.Object["spec"] = viaPut, documents[1].Object["spec"]
	m.deploy(m.t, m.env, m.object)
	remote := m.newObject(m.t, legacyObject).setSpec("providerConfigRef", "{name: remote}")
	remote.object.SetName(m.object.GetName() + "-remote")
	remote.write(`{apiVersion: lab.example/v1, kind: Dst, spec: {cfg: {field1: a, field2: b}}}`).settle()
	remote.awaitWarning(m.t, remote.object, "dropped-field: spec.forProvider.manifest.spec.cfg.field2", true)

	// The create, and one patch when the drop is first seen.
	m.await("spec.cfg", "{field1: one}").awaitWrites("2")

	// One for a change of the CRD that does not help.
	tree.Map(crds[1].Object, "spec", "names")["shortNames"] = []any{"dd"}
	must(m.t, m.Apply(crds[1]))
	m.awaitWrites("3")

	must(m.t, m.ApplyFiles(casePath("dropped-field", "3-grow-schema.yaml")))
	m.await("spec.cfg", "{field1: one, field2: two}").awaitWrites("4")
	if remote.awaitWrites("1"); remote.stamp() != "" {
		m.t.Errorf("a remote target was stamped")
	}
	if watch := tree.Bool(m.get(m.t, m.object).Object, "spec", "watch"); watch {
		m.t.Errorf("spec.watch was defaulted")
	}
}

func resendNothing(m *managed) {
	for _, manifest := range []string{
		widget(`note: x, unknownButZero: "", alsoZero: {on: false, list: []}`),
		`{apiVersion: v1, kind: Secret, metadata: {namespace: default}, stringData: {k: ` + secretValue + `}}`,
	} {
		m.write(manifest).await("metadata.name", m.object.GetName()).quiet()
		if m.stamp() != "" {
			m.t.Errorf("%s was stamped", manifest)
		}
	}
}

func TestRevisitingCompositionsIsOptIn(t *testing.T) {
	e := newCluster(t, ownCRDs(t))
	stored, object := draft{source: "ab"}.build("stored"), e.newObject(t, legacyObject).write(keys("a")).object
	must(t, e.Apply(stored))
	before := e.get(t, object)

	e.install(t, "", "--audit-interval", "1s")
	eventually(t, func() error {
		return differs(e.trimtab.Metric(`trimtab_audit_findings{action="repair",rule="environment-patches"}`), "1")
	})
	if got := lettersByStep(e.get(t, stored)); got != "" {
		t.Errorf("the stored Composition was touched: %q", got)
	}

	e.trimtab.Replicas[0].Terminate()
	_, err := e.trimtab.AddReplica("--revisit-compositions")
	must(t, err)
	eventually(t, func() error { return differs(lettersByStep(e.get(t, stored)), "ab") })
	// A missing snapshot alone is not worth a write.
	wantUnchanged(t, before, e.get(t, object))
}
