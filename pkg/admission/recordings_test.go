package admission_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/admission"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const snapshotKey = "trimtab.dev/last-applied"

// replay sends a recorded life in order, carrying the snapshot as the API server would have.
func replay(t *testing.T, folder string) map[string]rules.Object {
	t.Helper()
	hooks, results := newWebhook(t), map[string]rules.Object{}
	var snapshot any
	for _, file := range rulestest.Glob(t, "reviews/"+folder+"/*.json") {
		review := rulestest.Parse(t, rulestest.Read(t, file))
		for _, side := range []string{"object", "oldObject"} {
			if annotations := tree.Map(review, "request", side, "metadata", "annotations"); annotations != nil && snapshot != nil {
				annotations[snapshotKey] = snapshot
			}
		}
		object, admitted := mutated(t, tree.JSON(review), post(t, hooks.Mutate(), tree.JSON(review)))
		if response := post(t, hooks.Validate(), admitted); !response.Allowed || len(response.Warnings) > 0 {
			t.Errorf("%s: %+v", file, response)
		}
		if object != nil {
			snapshot = tree.Get(object, "metadata", "annotations", snapshotKey)
		}
		results[filepath.Base(file)[:2]] = object
	}
	return results
}

func TestRemovedLabelRecordings(t *testing.T) {
	const tombstone = `[{"patchesFrom":{"apiVersion":"kubernetes.crossplane.io/v1alpha2","fieldPath":"","kind":"Object","name":"sample-namespace"},"toFieldPath":"metadata.labels[foo]"}]`
	for folder, want := range map[string]string{"merge-patch-remove-label": tombstone, "ssa-remove-label": "null"} {
		results := replay(t, folder)
		for _, step := range []string{"01", "02", "03", "04", "05"} {
			if snapshot := tree.String(results[step], "metadata", "annotations", snapshotKey); !strings.Contains(snapshot, `"foo":null`) || tree.Get(results[step], "spec", "references") != nil {
				t.Errorf("%s %s: got %s", folder, step, tree.JSON(results[step]))
			}
		}
		if got := tree.JSON(tree.Get(results["06"], "spec", "references")); got != want {
			t.Errorf("%s: the references are %s", folder, got)
		}
	}
}

func TestDroppedFieldRecording(t *testing.T) {
	cluster := rulestest.NewCluster(t, "localProviderConfigs: [kubernetes-provider, default]")
	hooks := admission.New(cluster.Engine, admission.Options{Facts: cluster.Facts})
	crd := rulestest.Parse(t, rulestest.Case(t, "dropped-field/3-grow-schema.yaml"))
	tree.Map(crd, "metadata")["generation"] = int64(2)
	cluster.Store(crd)
	for _, file := range rulestest.Glob(t, "reviews/dropped-field/*.json") {
		stamped := strings.Contains(string(post(t, hooks.Mutate(), rulestest.Read(t, file)).Patch), "resend")
		// From 06 on, the old Object's status shows the drop.
		if stamped != (filepath.Base(file) >= "06") {
			t.Errorf("%s: stamped is %t", file, stamped)
		}
	}
}

func TestResolverRecordings(t *testing.T) {
	restored := map[string]string{
		"01": "", "02": "", "16": "", "03": "fooId", "05": "fooId", "07": "fooId", "08": "rules", "10": "setIds", "11": "atomIds", "13": "barId", "14": "barId", "15": "fooId", "17": "ownership",
	}
	for _, file := range rulestest.Glob(t, "reviews/resolver/*.json") {
		review := rulestest.Read(t, file)
		response := post(t, newWebhook(t).Mutate(), review)
		healed, _ := mutated(t, review, response)
		request := tree.Map(rulestest.Parse(t, review), "request")
		want := tree.Map(request, "object", "spec", "forProvider")
		field := restored[filepath.Base(file)[:2]]
		if old := tree.Get(request, "oldObject", "spec", "forProvider", field); old != nil {
			want[field] = old
		}
		if got := tree.Get(healed, "spec", "forProvider"); !tree.Equal(got, want) || strings.Contains(string(response.Patch), "/fieldsV1") != (field != "") {
			t.Errorf("%s: got %s, want %s", filepath.Base(file), tree.JSON(got), tree.JSON(want))
		}
	}
}

func TestCompositeWriteRecordings(t *testing.T) {
	const composition = `{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: nop.sqlinstances.example.org}, spec: {
		compositeTypeRef: {apiVersion: example.org/v1alpha1, kind: XSQLInstance}, mode: Pipeline, pipeline: [{input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources,
		environment: {patches: [{type: ToCompositeFieldPath, fromFieldPath: a, toFieldPath: "metadata.labels[valueFromEnv]"}]}}}]}}`
	for config, want := range map[string]string{
		"{crossplaneUser: admin, relay: {apiGroups: [example.org]}}": `{\"labels\":{\"valueFromEnv\":\"develop\"}}`,
		"{crossplaneUser: admin}":                                    "",
		"{relay: {apiGroups: [example.org]}}":                        "",
	} {
		cluster := rulestest.NewCluster(t, config)
		cluster.Store(rulestest.Parse(t, composition))
		for _, file := range rulestest.Glob(t, "reviews/composite-writes/*.json") {
			patch := string(post(t, admission.New(cluster.Engine, admission.Options{Facts: cluster.Facts}).Mutate(), rulestest.Read(t, file)).Patch)
			if parks := want != "" && strings.Contains(file, "02-"); (patch != "") != parks || (parks && !strings.Contains(patch, want)) {
				t.Errorf("%s under %s: got %s", filepath.Base(file), config, patch)
			}
		}
	}
}
