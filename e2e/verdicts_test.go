package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/standin"
	"github.com/trimtab-dev/trimtab/internal/lint/report"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

func TestDenials(t *testing.T) {
	e := newCluster(t, ownCRDs(t)).install(t, "")
	t.Run("the webhook and check agree on every verdict", func(t *testing.T) { testVerdicts(t, e) })
	t.Run("apply --force keeps the live object", func(t *testing.T) { testForce(t, e) })
	t.Run("recursion is denied before the XRD exists", func(t *testing.T) { testWithoutXRD(t, e) })
	t.Run("Crossplane gets 422", func(t *testing.T) { testCrossplaneCaller(t, e) })
	t.Run("an old fault never traps an object", func(t *testing.T) { testRatchet(t, e) })
	t.Run("a hand-over is allowed", func(t *testing.T) { testHandOver(t, e) })
	t.Run("decisions reach the audit log", func(t *testing.T) {
		log, err := os.ReadFile(e.AuditLog)
		must(t, err)
		wantContains(t, string(log), `"compositions.trimtab.dev/recursion":"deny"`, `"compositions.trimtab.dev/selector-flap":"warn"`)
	})
	t.Run("metrics hold no names", func(t *testing.T) {
		metrics := e.trimtab.Replicas[0].Exposition()
		wantContains(t, metrics, `trimtab_findings_total{action="deny",rule="patch-feedback"}`, `trimtab_reviews_total{outcome="denied",webhook="validate"}`)
		if strings.Contains(metrics, "twodiff") {
			t.Errorf("an object's name is in the metrics")
		}
	})
}

type warningLog []string

func (l *warningLog) HandleWarningHeader(_ int, _, text string) { *l = append(*l, text) }

func (e *env) clientWith(t *testing.T, change func(*rest.Config)) client.Client {
	t.Helper()
	config := rest.CopyConfig(e.Config)
	change(config)
	c, err := client.New(config, client.Options{Mapper: e.Client.RESTMapper()})
	must(t, err)
	return c
}

// run runs the binary and returns its standard output and exit code.
func (e *env) run(t *testing.T, args ...string) (stdout, stderr string, code int) {
	t.Helper()
	stdout, stderr, err := e.Run("", binary, args...)
	if exit, ok := errors.AsType[interface {
		error
		ExitCode() int
	}](err); ok {
		return stdout, stderr, exit.ExitCode()
	}
	must(t, err)
	return stdout, stderr, 0
}

func (e *env) report(t *testing.T, args ...string) report.Report {
	t.Helper()
	stdout, _, _ := e.run(t, append(args, "--output", "json")...)
	var out report.Report
	must(t, json.Unmarshal([]byte(stdout), &out))
	return out
}

// worst returns the most severe action, and the rules that take it.
func worst(findings []report.Finding) string {
	for _, action := range []rules.Action{rules.ActionDeny, rules.ActionWarn} {
		var ids []string
		for _, f := range findings {
			if f.Action == action {
				ids = append(ids, f.Rule)
			}
		}
		if slices.Sort(ids); len(ids) > 0 {
			return fmt.Sprint(action, " ", slices.Compact(ids))
		}
	}
	return "admit"
}

func judged(objects []*unstructured.Unstructured) []*unstructured.Unstructured {
	return slices.DeleteFunc(objects, func(o *unstructured.Unstructured) bool {
		return o.GetKind() != "Composition" && o.GetKind() != "Object"
	})
}

// liveFindings stores all but the last object, and dry-runs that one.
func liveFindings(t *testing.T, e *env, objects []*unstructured.Unstructured) func() []report.Finding {
	t.Helper()
	last := objects[len(objects)-1]
	var warnings warningLog
	c := e.clientWith(t, func(config *rest.Config) { config.WarningHandler = &warnings })
	for _, object := range objects[:len(objects)-1] {
		must(t, e.Apply(object))
	}
	return func() []report.Finding {
		warnings = nil
		var findings []report.Finding
		if status, denied := errors.AsType[*kerrors.StatusError](c.Create(t.Context(), last.DeepCopy(), client.DryRunAll)); denied {
			if status.ErrStatus.Code != 403 {
				t.Fatalf("want 403, got %v", status)
			}
			for _, cause := range status.ErrStatus.Details.Causes {
				findings = append(findings, report.Finding{Rule: string(cause.Type), Action: rules.ActionDeny})
			}
		}
		for _, warning := range warnings {
			if rule, rest, _ := strings.Cut(warning, ": "); !strings.HasPrefix(rest, "repaired") {
				findings = append(findings, report.Finding{Rule: rule, Action: rules.ActionWarn})
			}
		}
		return findings
	}
}

func testVerdicts(t *testing.T, e *env) {
	t.Helper()
	files, err := filepath.Glob(casePath("verdicts", "*", "*.yaml"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, file := range files {
		folder := filepath.Base(filepath.Dir(file))
		t.Run(folder+" "+filepath.Base(file), func(t *testing.T) {
			offline := worst(e.report(t, "check", casePath("context.yaml"), file).Findings)
			if !strings.HasPrefix(offline, folder) && (folder != "admit" || strings.HasPrefix(offline, "deny")) {
				t.Errorf("check says %s", offline)
			}
			live := liveFindings(t, e, judged(load(t, file)))
			// The watch may be a moment behind the objects just stored.
			eventually(t, func() error {
				if got := worst(live()); got != offline {
					return fmt.Errorf("the webhook says %s, and check %s", got, offline)
				}
				return nil
			})
		})
	}
}

func deniedCase(t *testing.T, name string) *unstructured.Unstructured {
	t.Helper()
	return judged(load(t, casePath("verdicts", "deny", name+".yaml")))[0]
}

func testForce(t *testing.T, e *env) {
	t.Helper()
	for name, remedy := range map[string]string{"composition-self": "Point one compositionRef", "object-selfrv": "Read a field that does not change"} {
		bad := deniedCase(t, name)
		good := bad.DeepCopy()
		unstructured.RemoveNestedField(good.Object, "spec", "references")
		if good.GetKind() == "Composition" {
			good = draft{}.build(bad.GetName())
		}
		e.kubectl(t, good, "apply")
		live := e.get(t, good)
		_, message, err := e.Kubectl(tree.JSON(bad.Object), "apply", "--force", "-f", "-")
		if err == nil {
			t.Fatalf("%s was admitted", name)
		}
		wantContains(t, message, "(Forbidden)", " -> ", remedy)
		wantUnchanged(t, live, e.get(t, good))
		must(t, e.Client.Delete(t.Context(), good))
	}
}

func testWithoutXRD(t *testing.T, e *env) {
	t.Helper()
	unknownKind := parse(t, strings.ReplaceAll(tree.JSON(deniedCase(t, "composition-self").Object), `"XA"`, `"XUndefined"`))
	if err := e.Client.Create(t.Context(), unknownKind); !kerrors.IsForbidden(err) {
		t.Errorf("want 403, got %v", err)
	}
}

func testCrossplaneCaller(t *testing.T, e *env) {
	t.Helper()
	crossplane := e.clientWith(t, func(config *rest.Config) {
		config.Impersonate = rest.ImpersonationConfig{UserName: standin.CrossplaneUser, Groups: []string{"system:masters"}}
	})
	if err := crossplane.Create(t.Context(), deniedCase(t, "object-selfrv")); !kerrors.IsInvalid(err) {
		t.Errorf("want 422, got %v", err)
	}
}

func testRatchet(t *testing.T, e *env) {
	t.Helper()
	bad := deniedCase(t, "object-selfrv")
	must(t, errors.Join(e.Unregister(), e.AwaitRepairs(false), e.Apply(bad), e.trimtab.Register()))

	tree.Map(bad.Object, "spec", "forProvider", "manifest")["data"] = map[string]any{"unrelated": "edit"}
	e.awaitWarning(t, bad, "object-feedback", true)
	must(t, e.Apply(bad))

	worse := parse(t, strings.Replace(tree.JSON(bad.Object), `"metadata.resourceVersion"`, `"status.atProvider.manifest.metadata.uid"`, 1))
	if err := e.Apply(worse); !kerrors.IsForbidden(err) {
		t.Errorf("a new fault: want 403, got %v", err)
	}
	e.patch(t, bad, "provider", `{"metadata": {"finalizers": ["example.org/hold"]}}`)
	must(t, e.Client.Delete(t.Context(), bad.DeepCopy()))
	e.patch(t, bad, "provider", `{"metadata": {"finalizers": null}}`)
	if _, err := e.read(bad); !kerrors.IsNotFound(err) {
		t.Errorf("it was not deleted: %v", err)
	}
}

func testHandOver(t *testing.T, e *env) {
	t.Helper()
	secret := func(name, value string) *unstructured.Unstructured {
		m := e.newObject(t, legacyObject).set(`{apiVersion: v1, kind: Secret, metadata: {name: handed-over, namespace: default}, stringData: {k: ` + value + `}}`)
		m.object.SetName(name)
		return m.object
	}
	first, second := secret("first-writer", secretValue), secret("second-writer", "other")
	first.SetFinalizers([]string{"example.org/hold"})
	must(t, e.Apply(first))
	e.awaitWarning(t, second, "denied the request: two-writers", true)
	e.awaitWarning(t, second, secretValue, false)

	together := map[string]string{"kustomize.toolkit.fluxcd.io/name": "apps", "kustomize.toolkit.fluxcd.io/namespace": "flux-system"}
	first.SetLabels(together)
	must(t, e.Apply(first))
	renamed := second.DeepCopy()
	renamed.SetLabels(together)
	e.awaitWarning(t, renamed, "Warning: two-writers", true)

	must(t, e.Client.Delete(t.Context(), first.DeepCopy()))
	e.awaitWarning(t, second, "two-writers", false)
}
