package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

// TestArgoCD syncs as deploy/argocd/platform.yaml says, runs Argo CD's own diff
// code on the result, and looks for that outcome in the table in docs/gitops.md.
func TestArgoCD(t *testing.T) {
	application := load(t, lab.Path("deploy", "argocd", "platform.yaml"))[0]
	must(t, differs(application.GetAnnotations()["argocd.argoproj.io/compare-options"], `"ServerSideDiff=true,IncludeMutationWebhook=true"`))
	must(t, differs(tree.Get(application.Object, "spec", "syncPolicy", "syncOptions"), "[ServerSideApply=true]"))
	docs, err := os.ReadFile(lab.Path("docs", "gitops.md"))
	must(t, err)
	argoDiff := filepath.Join(t.TempDir(), "argocd")
	_, err = runIn(t, lab.Path("e2e", "argocd"), nil, "go", "build", "-o", argoDiff, ".")
	must(t, err)

	e := newCluster(t, ownCRDs(t)).install(t, "config: {rules: {function-input: repair}}").startProvider(t, false)
	serverSide := []string{"apply", "--server-side", "--force-conflicts", "--field-manager", "argocd-controller"}
	compare := func(repair string, config *unstructured.Unstructured) {
		t.Helper()
		var outcome string
		// A status write between the two reads would look like a difference.
		eventually(t, func() error {
			live := e.get(t, config)
			dryRun, _, err := e.Kubectl(tree.JSON(config.Object), append(serverSide, "--dry-run=server", "--show-managed-fields", "-o", "json", "-f", "-")...)
			must(t, err)
			outcome, _, err = e.Run(fmt.Sprintf(`{"config": %s, "live": %s, "dryRun": %s}`, tree.JSON(config.Object), tree.JSON(live.Object), dryRun), argoDiff)
			must(t, err)
			return differs(e.get(t, config).GetResourceVersion(), `"`+live.GetResourceVersion()+`"`)
		})
		wantContains(t, string(docs), fmt.Sprintf("| %s | %s |", repair, outcome))
	}
	sync := func(repair string, config *unstructured.Unstructured) {
		t.Helper()
		wantContains(t, e.kubectl(t, config, serverSide...), "repaired")
		compare(repair, config)
	}

	sync("Patches moved into a step that had none", draft{source: "ab"}.build("moved"))
	sync("Patches moved in front of a step's own", draft{source: "ab", own: "x"}.build("prepended"))
	resolved := draft{}.build("resolved")
	tree.Map(resolved.Object, "spec")["environment"] = parse(t, "environmentConfigs: [{type: Reference, ref: {name: a}}]").Object
	sync("`resolve` defaulted", resolved)
	sync("`string.type` added (off by default)", judged(load(t, casePath("function-input", "no-string-type.yaml")))[0])
	sync("`mergeOptions` rewritten (off by default)", judged(load(t, casePath("function-input", "merge-options.yaml")))[0])

	m := e.newObject(t, legacyObject)
	m.deploy = viaKubectl(serverSide...)
	compare("Snapshot", m.write(keys("ab")).settle().object)
	m.pause(true)
	compare("Tombstones pending", m.write(keys("a")).object)
	m.pause(false)
	compare("Tombstones retired", m.awaitKeys("a").settle().object)
	m.setSpec("references", "[{dependsOn: {apiVersion: v1, kind: Namespace, name: default}}]").write(keys("ab")).settle().pause(true)
	compare("A label's tombstone pending, beside the Object's own references", m.write(keys("a")).object)
	m.pause(false)
	m.write(widget("unknown: x"))
	eventually(t, func() error { return differs(m.stamp() != "", "true") })
	compare("Resend stamp", m.settle().object)
}
