package object_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

const (
	then   = "\n---\n"
	remote = "providerConfigRef: {name: remote},"
	others = "{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: ProviderConfig, metadata: {name: remote}, spec: {credentials: {source: Secret}}}" + then
	// observed is a status that holds a target.
	observed = "status: {atProvider: {manifest: {kind: ConfigMap}}}"
)

func configMap(name, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: default}, data: {%s}}", name, data)
}

func object(name, manifest, spec string) string {
	return fmt.Sprintf("{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, metadata: {name: %s}, spec: {%s forProvider: {manifest: %s}}}", name, spec, manifest)
}

func with(object, fields string) string {
	return strings.TrimSuffix(object, "}") + ", " + fields + "}"
}

func namespaced(object, namespace string) string {
	return strings.NewReplacer("kubernetes.crossplane.io/v1alpha2", "kubernetes.m.crossplane.io/v1alpha1", "kind: Object, metadata: {", "kind: Object, metadata: {namespace: "+namespace+", ").Replace(object)
}

func reads(source, from, to string) string {
	return fmt.Sprintf("references: [{patchesFrom: {%s, fieldPath: '%s'}, toFieldPath: '%s'}],", source, from, to)
}

func composed(function string, bases ...string) string {
	var resources []string
	for i, base := range bases {
		base, patches, _ := strings.Cut(base, " patched by ")
		resources = append(resources, fmt.Sprintf("{name: r%d, base: %s, patches: [%s]}", i, base, patches))
	}
	spec := "resources: [" + strings.Join(resources, ",") + "]"
	if function != "" {
		spec = "mode: Pipeline, pipeline: [{step: s, functionRef: {name: " + function + "}, input: {apiVersion: pt.fn.crossplane.io/v1beta1, kind: Resources, " + spec + "}}]"
	}
	return "{apiVersion: apiextensions.crossplane.io/v1, kind: Composition, metadata: {name: c}, spec: {" + spec + "}}"
}

type expectation struct{ documents, want string }

func expect(t *testing.T, rule string, cases map[string]expectation) {
	t.Helper()
	for reason, c := range cases {
		t.Run(reason, func(t *testing.T) {
			rulestest.Want(t, rulestest.NewCluster(t, "localProviderConfigs: [listed]").WithContext(t).Play(t, others+c.documents), rule, c.want)
		})
	}
}

func TestFeedback(t *testing.T) {
	const target, version = "apiVersion: v1, kind: ConfigMap, namespace: default, name: a", "metadata.resourceVersion"
	a := func(spec string) string { return object("a", configMap("a", ""), spec) }
	self := a(reads("name: a", version, "data.v"))
	expect(t, "object-feedback", map[string]expectation{
		"the version in its status":   {a(reads("name: a", "status.atProvider.manifest."+version, "data.v")), "deny"},
		"all of its metadata":         {a(reads("name: a", "metadata", "spec.copy")), "deny"},
		"its own, whatever the place": {a(remote + reads("name: a", version, "data.v")), "deny"},
		"its target's generation":     {a(reads(target, "metadata.generation", "spec.n")), "deny"},
		"that generation in a label":  {a(reads(target, "metadata.generation", "metadata.labels[g]")), ""},
		"a map into itself":           {a(reads(target, "spec", "spec.copy")), "deny"},
		"its target's annotations":    {a(reads(target, "metadata.annotations", "metadata.annotations")), "warn: server-side apply"},
		"a listed ProviderConfig":     {a("providerConfigRef: {name: listed}," + reads(target, version, "data.v")), "deny"},
		"a namesake elsewhere":        {a(remote + reads(target, version, "data.v")), ""},
		"an unknown ProviderConfig":   {a("providerConfigRef: {name: nope}," + reads(target, version, "data.v")), "warn: another cluster"},
		"its own UID":                 {a(reads("name: a", "metadata.uid", "data.v")), ""},
		"only observing":              {a("managementPolicies: [Observe]," + reads("name: a", version, "data.v")), ""},
		"only observing in v1alpha1":  {a("managementPolicy: Observe," + reads("name: a", version, "data.v")), ""},
		"overwritten by the next":     {strings.Replace(self, "'data.v'}]", "'data.v'}, {patchesFrom: {name: b, fieldPath: x}, toFieldPath: data.v}]", 1), ""},
		"two that copy each other's":  {object("b", configMap("b", ""), reads("name: a", version, "data.v")) + then + a(reads("name: b", version, "data.v")), "deny: Object b"},
		"namespaced":                  {namespaced(a(reads("name: a, namespace: x", version, "data.v")), "x"), "deny"},
		"a namesake in another":       {namespaced(a(reads("name: a, namespace: z", version, "data.v")), "x"), ""},
		"a base":                      {composed("pt-new", self), "deny"},
		"a base whose name is lost":   {composed("", self), ""},
		"a base on its own target":    {composed("", a(reads(target, version, "data.v"))), "deny"},
		"a patched target name":       {composed("", a(reads(target, version, "data.v"))+" patched by {fromFieldPath: spec.a, toFieldPath: spec.forProvider.manifest.metadata.name}"), ""},
		"both names patched alike": {composed("", a(reads(target, version, "data.v"))+` patched by {fromFieldPath: spec.a, toFieldPath: spec.forProvider.manifest.metadata.name},
			{fromFieldPath: spec.a, toFieldPath: "spec.references[0].patchesFrom.name"}`), "deny"},
	})
}

func TestDeadlockAndCycles(t *testing.T) {
	waits := func(name, on string) string {
		return object(name, configMap(name, ""), reads("name: "+on, "status.atProvider.manifest.metadata.uid", "data.v"))
	}
	expect(t, "object-deadlock", map[string]expectation{
		"three in a ring":          {waits("b", "c") + then + waits("c", "a") + then + waits("a", "b"), "deny: Object c"},
		"one of them has a status": {with(waits("b", "a"), observed) + then + waits("a", "b"), ""},
		"added once it exists":     {with(object("a", configMap("a", ""), ""), observed) + then + waits("a", "a"), ""},
		"a status in the request":  {with(waits("a", "a"), observed), "deny"},
		"its own conditions":       {object("a", configMap("a", ""), reads("name: a", "status.conditions[0].type", "data.v")), ""},
		"two bases":                {composed("pt-new", waits("a", "b"), waits("b", "a")), "deny"},
		"another namespace's name is hidden": {
			namespaced(waits("hidden", "a, namespace: x"), "z") + then + namespaced(waits("a", "hidden, namespace: z"), "x"),
			"deny: Object x/a -> waits for the status of an Object in another namespace -> waits",
		},
	})
	tombstone := object("a", configMap("a", ""), reads("name: a", "", "metadata.labels[b]"))
	own := reads("apiVersion: v1, kind: ConfigMap, namespace: default, name: a", "data.x", "data.v")
	expect(t, "reference-cycle", map[string]expectation{
		"a tombstone":            {tombstone, ""},
		"a target that it keeps": {object("a", configMap("a", ""), "deletionPolicy: Orphan,"+own), ""},
		"a namesake elsewhere":   {object("a", configMap("a", ""), remote+own), ""},
	})
}

func TestItself(t *testing.T) {
	const nameless = "{apiVersion: kubernetes.crossplane.io/v1alpha1, kind: Object}"
	expect(t, "object-itself", map[string]expectation{
		"a manifest without a name": {object("a", nameless, ""), "deny"},
		"in another cluster":        {object("a", nameless, remote), ""},
		"as a base":                 {composed("", object("a", nameless, "")), "deny"},
	})
}

func TestTwoWriters(t *testing.T) {
	first := object("first", configMap("t", "k: a"), "") + then
	second := func(spec string) string { return object("second", configMap("t", "k: b"), spec) }
	secret := func(name, fields string) string {
		return object(name, "{apiVersion: v1, kind: Secret, metadata: {name: t, namespace: default}, "+fields+"}", "")
	}
	released := func(object string) string {
		return strings.Replace(object, "kind: Object, metadata: {", "kind: Object, metadata: {annotations: {meta.helm.sh/release-name: r}, ", 1)
	}
	const name = " patched by {fromFieldPath: spec.%s, toFieldPath: spec.forProvider.manifest.metadata.name}"
	a, b := strings.TrimSuffix(first, then), second("")
	expect(t, "two-writers", map[string]expectation{
		"another cluster":             {first + second(remote), ""},
		"two configs for this one":    {first + second("providerConfigRef: {name: listed},"), "deny"},
		"its own stored self":         {first + object("first", configMap("t", "k: b"), ""), ""},
		"one is being deleted":        {strings.Replace(first, "name: first", "name: first, deletionTimestamp: now", 1) + b, ""},
		"one Helm release":            {released(first) + released(b), "warn: deployed together"},
		"a value filled by reference": {first + second(reads("name: x", "metadata.uid", "data.k")), ""},
		"stringData equal to data":    {secret("first", "data: {k: YQ==}") + then + secret("second", "stringData: {k: a}"), ""},
		"different lists":             {object("first", configMap("t", "k: [a]"), "") + then + object("second", configMap("t", "k: [b]"), ""), "warn: lists"},
		"two bases":                   {composed("", a, b), "deny: resource r0"},
		"bases patched alike":         {composed("", a+fmt.Sprintf(name, "a"), b+fmt.Sprintf(name, "a")), "deny"},
		"bases patched apart":         {composed("", a+fmt.Sprintf(name, "a"), b+fmt.Sprintf(name, "t")), ""},
		"a patched value":             {composed("", a, b+" patched by {fromFieldPath: spec.a, toFieldPath: spec.forProvider.manifest.data.k}"), ""},
		"bases that are alternatives": {composed("", a, b+" patched by {fromFieldPath: spec.a, toFieldPath: 'metadata.labels[a]', policy: {fromFieldPath: Required}}"), ""},
		"a base and its own Object":   {first + composed("", b), ""},
	})
}

func TestSources(t *testing.T) {
	const source = "apiVersion: v1, kind: Secret, namespace: default, name: s"
	a := object("a", configMap("a", ""), reads(source, "data.k", "data.v"))
	failed := func(message string) string {
		return with(a, "status: {conditions: [{type: Synced, status: 'False', message: 'cannot resolve resource references: "+message+"'}]}") + then + a
	}
	expect(t, "missing-source", map[string]expectation{
		"a kind that is not watched": {a, ""},
		"reported by the provider":   {failed(`cannot get referenced resource: secrets "s" not found`), "warn: Secret default/s does not exist"},
		"a missing field":            {failed("cannot patch from referenced resource: data.k: no such field"), "warn: has no data.k"},
		"about another source":       {failed(`cannot get referenced resource: secrets "t" not found`), ""},
	})
	filled := object("a", configMap("a", "v: resolved"), reads(source, "data.k", "data.v"))
	claimed := strings.Replace(filled, "{name: a}, spec", "{name: a, finalizers: [finalizer.managedresource.crossplane.io]}, spec", 1)
	expect(t, "overwritten-literal", map[string]expectation{
		"the provider's write-back":  {a + then + claimed, ""},
		"a later edit that keeps it": {claimed + then + claimed, ""},
	})
	siblings := []string{object("b", configMap("b", ""), ""), object("a", configMap("a", ""), reads("name: b", "metadata.uid", "data.v"))}
	expect(t, "sibling-name", map[string]expectation{
		"an early function discards it too": {composed("pt-old", siblings...), "warn: Resource r0"},
		"a later one keeps it":              {composed("pt-new", siblings...), ""},
	})
}

func TestFixedFieldsStay(t *testing.T) {
	edit := func(before, after string) string {
		target := rulestest.Parse(t, before)
		tree.Map(target, "metadata")["annotations"] = map[string]any{"kubectl.kubernetes.io/last-applied-configuration": "{}"}
		return with(object("a", before, ""), "status: {atProvider: {manifest: "+tree.JSON(target)+"}}") + then + object("a", after, "")
	}
	deployment := func(labels string) string {
		return fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {%s}}, template: {metadata: {labels: {%[1]s}}}}}", labels)
	}
	for reason, documents := range map[string]string{
		"a selector, and the label that it needs": edit(deployment("a: x, b: x"), deployment("a: x")),
		"the data of a frozen ConfigMap":          edit(with(configMap("a", "a: x, b: x"), "immutable: true"), with(configMap("a", "a: x"), "immutable: true")),
	} {
		result := rulestest.NewCluster(t, "").Play(t, documents)
		rulestest.Want(t, result, "removed-keys", "warn: cannot change once set")
		if strings.Contains(tree.JSON(result.Object["spec"]), "null") {
			t.Errorf("%s: it has a tombstone", reason)
		}
	}
}

func TestDirectiveRetriesAreCapped(t *testing.T) {
	cluster := rulestest.NewCluster(t, "").WithContext(t)
	stored := rulestest.Parse(t, object("a", configMap("a", ""), ""))
	var attempts []string
	for litter := "true"; len(attempts) < 7; {
		stored["status"] = rulestest.Parse(t, "atProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, labels: {trimtab.dev/prune: '"+litter+
			"'}, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}}")
		stored = cluster.Play(t, tree.JSON(stored)+then+tree.JSON(stored)).Object
		litter = tree.String(stored, "spec", "forProvider", "manifest", "metadata", "labels", "trimtab.dev/prune")
		attempts = append(attempts, litter)
	}
	if got := strings.Join(attempts, " "); got != "2 3 4 5 5 5 5" {
		t.Errorf("got %s", got)
	}
}

func TestSkippingKeepsTombstonesUntilAnEdit(t *testing.T) {
	cluster := rulestest.NewCluster(t, "").WithContext(t)
	status := "status: {atProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: a, annotations: {kubectl.kubernetes.io/last-applied-configuration: '{}'}}}}}"
	marked := cluster.Play(t, with(object("a", configMap("a", "a: x, b: x"), ""), status)+then+with(object("a", configMap("a", "a: x"), ""), status)).Object
	for data, want := range map[string]string{"a: x": `{"a":"x","b":null}`, "a: z": `{"a":"z"}`} {
		skipping := strings.Replace(object("a", configMap("a", data), ""), "{name: a}, spec", "{name: a, annotations: {trimtab.dev/skip: removed-keys}}, spec", 1)
		if got := tree.JSON(tree.Get(cluster.Play(t, tree.JSON(marked)+then+skipping).Object, "spec", "forProvider", "manifest", "data")); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
