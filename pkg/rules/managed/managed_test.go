package managed_test

import (
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
)

func thing(spec string) string {
	return "{apiVersion: rr.example.org/v1, kind: Thing, metadata: {name: t}, spec: {" + spec + "}}"
}

func composed(base, patches string) string {
	return `{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: c}, spec: {mode: Pipeline, pipeline: [{step: s,
		input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, resources: [{name: r, base: ` + base + `, patches: [` + patches + `]}]}}]}}`
}

type expectation struct{ documents, want string }

func expect(t *testing.T, rule, config string, cases map[string]expectation) {
	t.Helper()
	for reason, c := range cases {
		t.Run(reason, func(t *testing.T) {
			cluster := rulestest.NewCluster(t, config)
			cluster.Store(rulestest.Documents(t, rulestest.Case(t, "resolver/crds.yaml"))...)
			rulestest.Want(t, cluster.Play(t, c.documents), rule, c.want)
		})
	}
}

func TestReferenceLoop(t *testing.T) {
	const listed = "referenceLoop: {apiGroups: [rr.example.org]}\n"
	always := thing("forProvider: {fooIdSelector: {policy: {resolve: Always}}}")
	resolved := func(fields string) string {
		return strings.Replace(thing("forProvider: {fooId: a, fooIdRef: {name: a}, "+fields+"}"), "{name: t}", `{name: t, managedFields: [{operation: Apply,
			manager: managed.crossplane.io/api-simple-reference-resolver, fieldsV1: {"f:spec": {"f:forProvider": {"f:fooId": {}}}}}]}`, 1)
	}
	expect(t, "reference-loop", listed, map[string]expectation{"silent while healed": {always, ""}, "also for a base": {composed(always, ""), ""}})
	expect(t, "reference-loop", listed+"resolver: {apiGroups: [other.example]}", map[string]expectation{"a group that is not healed": {always, "warn"}})
	expect(t, "reference-loop", listed+"rules: {reference-loop: deny}", map[string]expectation{"set to deny": {always, "deny"}})
	expect(t, "reference-loop", "rules: {resolver-pruning: off}", map[string]expectation{"a group that is not listed": {always, ""}})
	expect(t, "reference-loop", listed+"rules: {resolver-pruning: off}", map[string]expectation{
		"Optional beside another":         {thing("forProvider: {fooIdRef: {name: a}, barIdRef: {name: b, policy: {resolution: Optional}}}"), "warn: barIdRef"},
		"in an atomic list, beside one":   {thing("forProvider: {rules: [{fooIdRef: {name: a}}], barIdRef: {name: b}}"), "warn: inside the list"},
		"in a keyed list":                 {thing("forProvider: {keyedRules: [{fooIdRef: {name: a}}], barIdRef: {name: b}}"), ""},
		"a lone Always reference":         {thing("forProvider: {fooIdRef: {name: a, policy: {resolve: Always}}}"), ""},
		"two plain ones together":         {thing("forProvider: {fooIdRef: {name: a}, barIdRef: {name: b}}"), ""},
		"a Secret is no reference":        {thing("forProvider: {fooIdRef: {name: a, policy: {resolve: Always}}, passwordSecretRef: {name: b}}"), ""},
		"a second one added later":        {resolved("") + "\n---\n" + resolved("barIdRef: {name: b}"), "warn: added after"},
		"added with its value":            {resolved("") + "\n---\n" + resolved("barIdRef: {name: b}, barId: mine"), ""},
		"the same two written once again": {resolved("barIdRef: {name: b}") + "\n---\n" + resolved("barIdRef: {name: b}"), ""},
	})
}

func TestListReference(t *testing.T) {
	inList := thing("forProvider: {rules: [{fooIdSelector: {matchControllerRef: true}}]}")
	expect(t, "list-reference", "", map[string]expectation{
		"atomic in the CRD":  {composed(inList, ""), "warn: Since spec.forProvider.rules is atomic"},
		"an unknown CRD":     {composed(strings.Replace(inList, "Thing", "Other", 1), ""), "warn: Unless its CRD"},
		"keyed in the CRD":   {composed(strings.Replace(inList, "rules", "keyedRules", 1), ""), ""},
		"a list of refs":     {composed(thing("forProvider: {setIdRefs: [{name: a}]}"), ""), ""},
		"a secretKeyRef":     {composed(thing("forProvider: {rules: [{secretKeyRef: {name: a}}]}"), ""), ""},
		"in a manifest":      {composed("{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, spec: {forProvider: {manifest: {l: [{aRef: {name: a}}]}}}}", ""), ""},
		"in Helm values":     {composed("{apiVersion: helm.crossplane.io/v1beta1, kind: Release, spec: {forProvider: {values: {l: [{aRef: {name: a}}]}}}}", ""), ""},
		"outside a pipeline": {"{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, spec: {resources: [{base: " + inList + "}]}}", ""},
	})
}

func TestEmptyValue(t *testing.T) {
	object := func(manifest string) string {
		return "{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, spec: {forProvider: {manifest: {kind: K, " + manifest + "}}}}"
	}
	empty := object("metadata: {labels: {a: ''}}")
	expect(t, "empty-value", "", map[string]expectation{
		"an empty label":     {composed(empty, ""), "warn: labels.a"},
		"a placeholder":      {composed(empty, "{fromFieldPath: spec.a, toFieldPath: 'spec.forProvider.manifest.metadata.labels[a]'}"), ""},
		"Crossplane's own":   {composed(object("metadata: {labels: {crossplane.io/claim-name: ''}}"), ""), ""},
		"meaningful empties": {composed(object("spec: {podSelector: {matchLabels: {}}, emptyDir: {}}"), ""), ""},
	})
}

func TestLateInitialization(t *testing.T) {
	expect(t, "late-initialization", "", map[string]expectation{
		"in a base":           {composed(thing("initProvider: {scaling: [{desired: 1}]}"), ""), "warn: scaling[0].desired"},
		"patched in":          {composed(thing("forProvider: {}"), "{fromFieldPath: spec.n, toFieldPath: spec.initProvider.desired}"), "warn: desired"},
		"also in forProvider": {thing("initProvider: {desired: 1}, forProvider: {desired: 1}"), ""},
		"a fixed-size pool":   {thing("initProvider: {desired: 2}, forProvider: {scaling: [{minSize: 2, maxSize: 2}]}"), ""},
		"only a reference":    {thing("initProvider: {fooIdRef: {name: a}}"), ""},
		"patched policies":    {composed(thing("initProvider: {desired: 1}"), "{fromFieldPath: spec.p, toFieldPath: spec.managementPolicies}"), ""},
	})
}
