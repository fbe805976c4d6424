package doctor

import (
	"cmp"
	"context"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/trimtab-dev/trimtab/internal/cluster"
	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var providers = schema.GroupVersionResource{Group: "pkg.crossplane.io", Version: "v1", Resource: "providers"}

func (e *examination) each(ctx context.Context, kind rules.GroupKind, visit func(rules.Object)) {
	if resource, served := e.view.Resource(kind); served {
		if _, err := cluster.EachObject(ctx, e.dynamic, resource, func(object *unstructured.Unstructured) { visit(object.Object) }); err != nil {
			e.say(Warn, "%v", err)
		}
	}
}

// crossplane goes by the Composition's schema, which decides what a webhook can see.
func (e *examination) crossplane(ctx context.Context) {
	var err error
	if e.view, err = cluster.Read(ctx, e.dynamic, nil); err != nil {
		e.say(Warn, "Cannot tell what is installed: %v", err)
		return
	}
	crd, _ := e.view.CRD(rules.CompositionKind)
	if crd == nil {
		e.say(Warn, "Crossplane is not installed.")
		return
	}
	running := e.crossplaneVersion(ctx)
	switch has := func(field string) bool { return slices.Contains(crd.SpecFields, field) }; {
	case !has("environment"):
		e.say(OK, "%s: no webhook sees spec.environment, so environment-patches and resolve-policy do not apply. Convert files with `trimtab fix --crossplane-version`.", cmp.Or(running, "1.18 or later"))
	case has("pipeline"):
		e.say(OK, "%s: environment-patches and resolve-policy apply.", cmp.Or(running, "1.14 to 1.17"))
	default:
		e.say(OK, "%s: resolve-policy applies; there is no Pipeline mode to move patches for.", cmp.Or(running, "1.13"))
	}
}

func (e *examination) crossplaneVersion(ctx context.Context) string {
	found, err := e.kube.AppsV1().Deployments("").List(ctx, metav1.ListOptions{LabelSelector: "app=crossplane"})
	if err != nil || len(found.Items) == 0 || len(found.Items[0].Spec.Template.Spec.Containers) == 0 {
		return ""
	}
	deployment := found.Items[0]
	account := "system:serviceaccount:" + deployment.Namespace + ":" + cmp.Or(deployment.Spec.Template.Spec.ServiceAccountName, "default")
	if engine, err := rules.NewEngine(nil, rules.Policy{CrossplaneUser: e.policy.CrossplaneUser}); err == nil && engine.Policy().CrossplaneUser != account {
		e.say(Warn, "Crossplane runs as %s; set crossplaneUser to that, or the relay does nothing and a denial stops a whole XR.", account)
	}
	return compose.PackageTag(deployment.Spec.Template.Spec.Containers[0].Image)
}

func (e *examination) functions(ctx context.Context) {
	if e.view == nil {
		return
	}
	dialects := map[string]compose.Dialect{}
	e.each(ctx, rules.CompositionKind, func(object rules.Object) {
		for _, step := range compose.Read(object, e.view, e.policy.EnvironmentPatches.FunctionVersion).Steps {
			if step.Kind == compose.PatchAndTransform {
				dialects[step.Function] = step.Dialect
				e.checkMoved(rules.RefOf(object).Name, step)
			}
		}
	})
	e.each(ctx, rules.FunctionKind, func(object rules.Object) {
		pkg := tree.String(object, "spec", "package")
		if _, used := dialects[rules.RefOf(object).Name]; !used && strings.Contains(pkg, "patch-and-transform") {
			dialects[rules.RefOf(object).Name], _ = compose.DialectOfVersion(compose.PackageTag(pkg))
		}
	})
	for _, name := range tree.SortedKeys(dialects) {
		switch d := dialects[name]; {
		case d.Version == "":
			e.say(Warn, "%s: its version is unknown, so moved patches get the spelling of v0.3 and later. Pin a tag, or set environmentPatches.functionVersion.", name)
		case d.Surely(compose.SinceV07):
			e.say(OK, "%s is %s and takes every environment patch.", name, d.Version)
		case d.Surely(compose.V03):
			e.say(Warn, "%s is %s and fails on a missing optional source, so only Required patches are moved.", name, d.Version)
		case d.Releases == 0:
			e.say(Warn, "%s is %s, for which no patch is moved.", name, d.Version)
		default:
			e.say(OK, "%s is %s; patches that need a later version are left with a warning.", name, d.Version)
		}
	}
}

// checkMoved finds copies that were spelled for the function before its upgrade.
func (e *examination) checkMoved(composition string, step *compose.Step) {
	if tree.Get(step.Input, "metadata", "annotations", compose.MovedAnnotation) == nil || step.Dialect.Version == "" {
		return
	}
	for _, p := range step.EnvPatches {
		if !step.Dialect.Maybe(compose.Accepting(p)) || (step.Dialect.Surely(compose.V03) && !p.Required) {
			e.say(Fail, "Composition %s has moved patches that %s fails on (%s). Apply its file again.", composition, step.Dialect, p.Path())
			return
		}
	}
}

func (e *examination) provider(ctx context.Context) {
	if e.view == nil {
		return
	}
	if _, served := e.view.Resource(rules.ObjectKind); !served {
		e.say(OK, "provider-kubernetes is not installed.")
		return
	}
	// Without the package manager there are no Providers, and the Objects still tell.
	_, _ = cluster.EachObject(ctx, e.dynamic, providers, func(object *unstructured.Unstructured) {
		pkg := tree.String(object.Object, "spec", "package")
		switch v, err := version.ParseGeneric(compose.PackageTag(pkg)); {
		case !strings.Contains(pkg, "provider-kubernetes"):
		case err != nil:
			e.say(OK, "%s has no version tag.", object.GetName())
		case v.AtLeast(version.MajorMinor(1, 2)):
			e.say(OK, "%s is %s and uses server-side apply unless told not to; that needs no tombstones.", object.GetName(), compose.PackageTag(pkg))
		default:
			e.say(OK, "%s is %s and sends merge patches unless told otherwise; removed-keys and dropped-field apply.", object.GetName(), compose.PackageTag(pkg))
		}
	})
	modes, remote := map[kubeobject.ApplyMode]int{}, 0
	in := &rules.Input{Facts: e.view, Policy: &e.policy}
	for _, kind := range []rules.GroupKind{rules.ObjectKind, rules.NamespacedObjectKind} {
		e.each(ctx, kind, func(object rules.Object) {
			o := kubeobject.Read(object)
			mode := o.Observed().Mode
			if modes[mode]++; mode == kubeobject.MergePatch && kubeobject.IsLocal(in, o.Config) != rules.Present {
				remote++
			}
		})
	}
	e.say(OK, "%d Object(s) are applied by merge patch and get pruned, %d server-side, and %d not yet.", modes[kubeobject.MergePatch], modes[kubeobject.ServerSide], modes[kubeobject.NotSeen])
	if remote > 0 {
		e.say(Warn, "%d Object(s) have a target not known to be in this cluster: annotations are not pruned and dropped fields not sent again. See localProviderConfigs.", remote)
	}
}
