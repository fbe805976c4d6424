package doctor

import (
	"context"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/rand"

	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var dryRun = metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}}

type warningLog struct {
	mu    sync.Mutex
	texts []string
}

func (l *warningLog) HandleWarningHeader(_ int, _, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.texts = append(l.texts, text)
}

func (l *warningLog) has(prefix string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.texts, func(text string) bool { return strings.HasPrefix(text, prefix) })
}

func (e *examination) probe(ctx context.Context) {
	e.probeMutation(ctx)
	if e.view != nil {
		e.probeValidation(ctx)
	}
}

// probeMutation needs no Crossplane: Trimtab takes its directive off any kind.
func (e *examination) probeMutation(ctx context.Context) {
	probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "trimtab-probe-", Labels: map[string]string{kubeobject.DirectiveLabel: "true"}}}
	switch result, err := e.kube.CoreV1().ConfigMaps(metav1.NamespaceDefault).Create(ctx, probe, dryRun); {
	case err != nil:
		e.say(Warn, "Cannot dry-run a ConfigMap: %v", err)
	case result.Labels[kubeobject.DirectiveLabel] != "":
		e.say(Fail, "A dry run came back unchanged: the API server does not reach /mutate, or annotation-directive does not repair.")
	default:
		e.say(OK, "A dry run was repaired: the API server reaches /mutate.")
	}
}

func (e *examination) probeValidation(ctx context.Context) {
	resource, served := e.view.Resource(rules.CompositionKind)
	if !served {
		return
	}
	_, err := e.dynamic.Resource(resource).Create(ctx, e.recursiveComposition(resource.GroupVersion().String()), dryRun)
	switch mode := e.policy.Rules["recursion"]; {
	case err != nil && strings.Contains(err.Error(), "recursion:"), e.warnings.has("recursion:"):
		e.say(OK, "A dry run of a Composition that composes itself was caught: the API server reaches /validate.")
	case err != nil && strings.Contains(err.Error(), "failed calling webhook"):
		e.say(Fail, "Writes to Compositions are failing: %v", err)
	case kerrors.IsForbidden(err), kerrors.IsInvalid(err):
		e.say(Warn, "Cannot dry-run a Composition: %v", err)
	case err != nil:
		e.say(Fail, "Cannot dry-run a Composition: %v", err)
	case mode == rules.ModeOff || mode == rules.ModeAudit:
		e.say(OK, "A dry run of a Composition passed; recursion is %s.", mode)
	default:
		e.say(Fail, "A Composition that composes itself was admitted: the API server does not reach /validate, or you are exempt.")
	}
}

func (e *examination) recursiveComposition(apiVersion string) *unstructured.Unstructured {
	name := "trimtab-probe-" + rand.String(5)
	xr := map[string]any{"apiVersion": "probe.trimtab.dev/v1", "kind": "XProbe"}
	resources := []any{map[string]any{"name": "child", "base": map[string]any{
		"apiVersion": xr["apiVersion"], "kind": xr["kind"], "spec": map[string]any{"compositionRef": map[string]any{"name": name}},
	}}}
	spec := map[string]any{"compositeTypeRef": xr, "resources": resources}
	if crd, _ := e.view.CRD(rules.CompositionKind); crd != nil && slices.Contains(crd.SpecFields, "pipeline") {
		spec = map[string]any{"compositeTypeRef": xr, "mode": "Pipeline", "pipeline": []any{map[string]any{
			"step": "probe", "functionRef": map[string]any{"name": "probe"},
			"input": map[string]any{"apiVersion": "pt.fn.crossplane.io/v1beta1", "kind": "Resources", "resources": resources},
		}}}
	}
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": "Composition", "metadata": map[string]any{"name": name}, "spec": spec}}
}
