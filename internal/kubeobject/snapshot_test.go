package kubeobject_test

import (
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Users' Objects hold this text, so every later release must read it, and find the same target in it.
const version1 = `{"v":1,"target":"c72e4a61cd75e537","keys":{"data":{"a":null},"metadata":{"labels":{"example.org/a":null}},"spec":{"empty":{}}},` +
	`"tombstones":[{"path":["data","b"]},{"path":["metadata","labels","b"],"round":4}]}`

const secret = `{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, metadata: {name: o}, spec: {forProvider: {manifest:
	{apiVersion: v1, kind: Secret, metadata: {namespace: ns, labels: {example.org/a: hunter2}}, stringData: {a: hunter2}, spec: {empty: {}}}}}}`

func TestFormatVersion1(t *testing.T) {
	read, err := kubeobject.DecodeSnapshot(version1)
	if err != nil {
		t.Fatal(err)
	}
	o := kubeobject.Read(rulestest.Parse(t, secret))
	if written := o.NewSnapshot(o.KeysOf(o.Manifest), read.Tombstones).String(); written != version1 || read.String() != version1 {
		t.Errorf("got %s", written)
	}
}

func TestFactsHoldNoValue(t *testing.T) {
	fact := kubeobject.Fact(rulestest.Parse(t, secret))
	if text := tree.JSON(fact); len(fact.Fields) == 0 || strings.Contains(text, "hunter2") || strings.Contains(text, "aHVudGVyMg") {
		t.Errorf("got %s", text)
	}
}

func FuzzSnapshot(f *testing.F) {
	for _, seed := range []string{version1, "", "null", `{"v":2}`, `{"v":1,"tombstones":[{"path":[]}]}`, `{"v":1,"tombstones":[{"path":["metadata","name"]}]}`} {
		f.Add(seed)
	}
	cluster := rulestest.NewCluster(f, "").WithContext(f)
	const status = "{atProvider: {manifest: {apiVersion: v1, kind: Secret, metadata: {name: o, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}}}"
	f.Fuzz(func(t *testing.T, text string) {
		if snapshot, err := kubeobject.DecodeSnapshot(text); err == nil {
			if again, err := kubeobject.DecodeSnapshot(snapshot.String()); err != nil || again.String() != snapshot.String() {
				t.Fatalf("%q does not survive a round trip: %v", text, err)
			}
		}
		// Whatever the old Object holds, the declared keys and the target's identity stay.
		old := rulestest.Parse(t, secret)
		old["status"] = rulestest.Parse(t, status)
		tree.Map(old, "metadata")["annotations"] = map[string]any{kubeobject.SnapshotAnnotation: text}
		cluster.Store(old)
		result := cluster.Review(rules.Request{Object: rulestest.Parse(t, secret)})
		before, after := kubeobject.Read(old), kubeobject.Read(result.Object)
		if len(result.Failures) > 0 || after.Target != before.Target || len(before.KeysOf(before.Manifest).Missing(after.KeysOf(after.Manifest))) > 0 {
			t.Fatalf("%v: %s", result.Failures, tree.JSON(result.Object))
		}
	})
}
