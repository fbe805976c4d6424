package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/fluxcd/pkg/ssa"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

type flux struct {
	*env
	manager *ssa.ResourceManager
}

func (e *env) flux() flux {
	return flux{e, ssa.NewResourceManager(e.Client, nil, ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"})}
}

func (f flux) reconcile(t *testing.T, object *unstructured.Unstructured, want ssa.Action) {
	t.Helper()
	entry, err := f.manager.Apply(t.Context(), object.DeepCopy(), ssa.DefaultApplyOptions())
	must(t, err)
	if entry.Action != want {
		t.Errorf("Flux reports %s, want %s", entry.Action, want)
	}
}

func (f flux) wantNoDrift(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	before := f.get(t, object)
	entry, _, _, err := f.manager.Diff(t.Context(), object.DeepCopy(), ssa.DiffOptions{})
	must(t, err)
	if entry.Action != ssa.UnchangedAction {
		t.Errorf("Flux sees drift: %s", entry.Action)
	}
	f.reconcile(t, object, ssa.UnchangedAction)
	wantUnchanged(t, before, f.get(t, object))
}

func TestFlux(t *testing.T) {
	e := newCluster(t, ownCRDs(t))
	f := e.flux()
	old := draft{source: "ab"}.build("from-before")
	f.reconcile(t, old, ssa.CreatedAction)
	e.install(t, "").startProvider(t, false)

	t.Run("an old bad object is repaired once", func(t *testing.T) {
		f.reconcile(t, old, ssa.ConfiguredAction)
		must(t, differs(lettersByStep(e.get(t, old)), "ab"))
		f.wantNoDrift(t, old)
	})
	t.Run("a repaired Composition does not drift", func(t *testing.T) {
		written := load(t, casePath("ignored-patches.yaml"))[1]
		f.reconcile(t, written, ssa.CreatedAction)
		must(t, differs(tree.Get(e.get(t, written).Object, "spec", "environment", "policy", "resolve"), "Always"))
		f.wantNoDrift(t, written)
	})
	t.Run("a pruned Object does not drift", func(t *testing.T) {
		m := e.newObject(t, legacyObject)
		f.reconcile(t, m.set(keys("ab")).object, ssa.CreatedAction)
		m.settle().pause(true)
		f.wantNoDrift(t, m.object)
		f.reconcile(t, m.set(keys("a")).object, ssa.ConfiguredAction)
		eventually(t, func() error {
			stored := e.get(t, m.object)
			return differs(strings.Contains(tree.JSON(stored.Object["status"]), fmt.Sprintf(`"observedGeneration":%d`, stored.GetGeneration())), "true")
		})
		f.wantNoDrift(t, m.object)
		m.pause(false)
		m.awaitKeys("a").settle()
		f.wantNoDrift(t, m.object)
	})
	t.Run("a denial under force keeps the object", func(t *testing.T) {
		good := draft{}.build("self")
		f.reconcile(t, good, ssa.CreatedAction)
		before := e.get(t, good)
		// On these words, echoed from the file, Flux would delete and re-create.
		bad := parse(t, strings.Replace(tree.JSON(deniedCase(t, "composition-self").Object), `"name":"r"`, `"name":"field is immutable"`, 1))
		options := ssa.DefaultApplyOptions()
		options.Force = true
		if _, err := f.manager.Apply(t.Context(), bad, options); !kerrors.IsForbidden(err) {
			t.Errorf("want 403, got %v", err)
		}
		wantUnchanged(t, before, e.get(t, good))
	})
	t.Run("a dry run in CI needs the deployer's field manager, or force", func(t *testing.T) {
		dryRun := []string{"apply", "--server-side", "--dry-run=server"}
		if _, message, err := e.Kubectl(tree.JSON(old.Object), append(dryRun, "-f", "-")...); err == nil || !strings.Contains(message, "conflict") {
			t.Errorf("want a conflict, got %v", err)
		}
		e.kubectl(t, old, append(dryRun, "--field-manager", "kustomize-controller")...)
		e.kubectl(t, old, append(dryRun, "--force-conflicts")...)
	})
	t.Run("under Argo CD the source stays, and a dry run equals the live object", func(t *testing.T) {
		written := draft{source: "ab", own: "x"}.build(nameOf(t))
		sync := []string{"apply", "--server-side", "--force-conflicts", "--field-manager", "argocd-controller"}
		e.kubectl(t, written, sync...)
		live := e.get(t, written)
		must(t, differs([]any{lettersIn(live.Object["spec"]), lettersByStep(live)}, "[ab, abx]"))
		predicted, _, err := e.Kubectl(tree.JSON(written.Object), append(sync, "--dry-run=server", "-o", "json", "-f", "-")...)
		must(t, err)
		must(t, differs(parse(t, predicted).Object["spec"], tree.JSON(live.Object["spec"])))
	})
}

func TestStrictPreset(t *testing.T) {
	values, err := os.ReadFile(lab.Path("deploy", "presets", "strict.yaml"))
	must(t, err)
	e := newCluster(t, ownCRDs(t)).install(t, "")
	repaired := draft{source: "ab"}.build("repaired")
	viaPut(t, e, repaired)
	before := e.get(t, repaired)
	e.trimtab.Stop()
	e.install(t, string(values))

	e.awaitWarning(t, draft{source: "ab"}.build("new"), "The repair: insert spec.pipeline[0].input.environment.patches[0]", true)
	// A recorded repair counts as a finding that the object already had.
	viaPut(t, e, repaired)
	must(t, differs(e.get(t, repaired).Object["spec"], tree.JSON(before.Object["spec"])))
	must(t, e.Apply(draft{own: "ab"}.build("fixed")))
}
