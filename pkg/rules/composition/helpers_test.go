package composition_test

import (
	"fmt"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
)

// composition returns a Composition of XA as flow YAML.
func composition(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: %s, labels: {is: %[1]s}},
 spec: {compositeTypeRef: {apiVersion: example.org/v1, kind: XA}, %s}}`, name, spec)
}

func pipeline(extra, steps string) string {
	return composition("c", extra+" mode: Pipeline, pipeline: ["+steps+"]")
}

func step(function, input string) string {
	return fmt.Sprintf(`{step: s-%s, functionRef: {name: %[1]s}, input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, %s}}`, function, input)
}

// thing returns one resource with the given spec and patches.
func thing(spec, patches string) string {
	return fmt.Sprintf(`resources: [{name: r, base: {apiVersion: example.org/v1, kind: Thing, spec: {%s}}, patches: [%s]}]`, spec, patches)
}

func patch(kind, from, to, more string) string {
	return fmt.Sprintf(`{type: %s, fromFieldPath: "%s", toFieldPath: "%s", %s},`, kind, from, to, more)
}

func fromXR(from, to, more string) string { return patch("FromCompositeFieldPath", from, to, more) }

func toXR(from, to, more string) string { return patch("ToCompositeFieldPath", from, to, more) }

func format(text string) string {
	return fmt.Sprintf(`transforms: [{type: string, string: {type: Format, fmt: "%s"}}]`, text)
}

func function(tag string) string {
	return fmt.Sprintf("{apiVersion: pkg.crossplane.io/v1, kind: Function, metadata: {name: f}, spec: {package: 'registry.example/function-patch-and-transform%s'}}\n---\n", tag)
}

const (
	required  = "policy: {fromFieldPath: Required}"
	opaque    = `{step: other, functionRef: {name: kcl}, input: {apiVersion: krm.kcl.dev/v1alpha1, kind: KCLInput}}`
	autoReady = `{step: ready, functionRef: {name: function-auto-ready}}`
)

// An expectation is what a rule says about the last document; see rulestest.Want.
type expectation struct{ documents, want string }

func expect(t *testing.T, rule, config string, cases map[string]expectation) {
	t.Helper()
	for reason, c := range cases {
		t.Run(reason, func(t *testing.T) {
			rulestest.Want(t, rulestest.NewCluster(t, config).WithContext(t).Play(t, c.documents), rule, c.want)
		})
	}
}
