package composition_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

func TestFunctionInput(t *testing.T) {
	with := func(function, more string) string {
		return pipeline("", step(function, thing("", fromXR("spec.a", "spec.a", more))))
	}
	environment := func(function, kind string) string {
		return pipeline("", step(function, "environment: {patches: ["+patch(kind, "a", "status.a", "")+"]}, "+thing("", "")))
	}
	configs := func(policy string) string {
		return pipeline("", "{step: e, input: {apiVersion: environmentconfigs.fn.crossplane.io/v1beta1, kind: Input, spec: {policy: {"+policy+"}}}}")
	}
	repairable := map[string]expectation{
		"math.type":            {with("pt-new", "transforms: [{type: math, math: {multiply: 2}}]"), "warn: `type: Multiply`"},
		"a pattern's type":     {with("pt-new", "transforms: [{type: match, match: {patterns: [{literal: a, result: b}]}}]"), "warn: `type: literal`"},
		"mergeOptions":         {with("pt-new", "policy: {mergeOptions: {appendSlice: true}}"), "warn: ForceMergeObjectsAppendArrays"},
		"a policy too new":     {function(":v0.4.0") + with("f", "policy: {toFieldPath: MergeObjects}"), "warn: `toFieldPath: MergeObject`"},
		"a native type on 0.2": {environment("pt-old", "ToCompositeFieldPath"), "warn: `type: FromEnvironmentFieldPath`"},
		"a 0.2 type on 0.3":    {environment("pt-mid", "FromEnvironmentFieldPath"), "warn: `type: ToCompositeFieldPath`"},
		"policy.resolve":       {configs("resolve: Always, resolution: Optional"), "warn: no such field"},
	}
	expect(t, "function-input", "", repairable)
	for reason, c := range repairable {
		if result := rulestest.NewCluster(t, "").WithContext(t).Play(t, c.documents); len(result.Edits) > 0 {
			t.Errorf("%s: repaired by default", reason)
		}
		cluster := rulestest.NewCluster(t, "rules: {function-input: repair}").WithContext(t)
		rulestest.Want(t, cluster.Play(t, tree.JSON(cluster.Play(t, c.documents).Object)), "function-input", "")
	}
	expect(t, "function-input", "", map[string]expectation{
		"Join too early":             {with("pt-old", join), "warn: lacks the Join"},
		"no name":                    {pipeline("", step("pt-new", "resources: [{base: {kind: Thing}}]")), "warn: without a name"},
		"both spellings from 0.6":    {environment("pt-new", "FromEnvironmentFieldPath"), ""},
		"an unknown version":         {environment("unknown", "FromEnvironmentFieldPath"), ""},
		"a fork's own version":       {strings.Replace(function(":v0.2.0"), "function-", "function-conditional-", 1) + environment("f", "ToCompositeFieldPath"), ""},
		"a newer field":              {with("pt-new", "condition: x"), ""},
		"a resource without a base":  {pipeline("", opaque+","+step("pt-new", "resources: [{name: r}]")), ""},
		"only resolution":            {configs("resolution: Optional"), ""},
		"Resources mode has default": {composition("c", thing("", fromXR("spec.a", "spec.a", "transforms: [{type: math, math: {multiply: 2}}]"))), ""},
	})
}

func TestXRWrite(t *testing.T) {
	to := func(field string) string { return thing("", toXR("spec.s", field, "")) }
	expect(t, "xr-write", "", map[string]expectation{
		"a label names the switch":    {pipeline("", step("pt-new", to("metadata.labels[a]"))), "warn: list example.org in relay.apiGroups"},
		"a field that the XRD lacks":  {pipeline("", step("pt-new", to("status.nope"))), "warn: stops the XR"},
		"the same in Resources mode":  {composition("c", to("status.nope")), "warn: is dropped"},
		"spec in Resources mode":      {composition("c", to("spec.s")), ""},
		"preserved unknown fields":    {pipeline("", step("pt-new", to("status.o.a.b"))), ""},
		"a list's item":               {pipeline("", step("pt-new", to("status.list[0]"))), ""},
		"a field that Crossplane has": {pipeline("", step("pt-new", to("status.conditions[0].message"))), ""},
		"an unknown XRD":              {strings.Replace(pipeline("", step("pt-new", to("status.nope"))), "kind: XA", "kind: XZ", 1), ""},
	})
}

func TestIgnoredFields(t *testing.T) {
	steps := "pipeline: [" + step("pt-new", thing("", "")) + "]"
	applied := func(spec string) string {
		return strings.Replace(composition("c", "mode: Pipeline, "+steps), "labels:", fmt.Sprintf("annotations: {kubectl.kubernetes.io/last-applied-configuration: '{\"spec\":{%s}}'}, labels:", spec), 1)
	}
	expect(t, "ignored-fields", "", map[string]expectation{
		"a pipeline in Resources mode":      {composition("c", "mode: Resources, "+steps), "warn: `mode: Pipeline`"},
		"no mode, beside resources":         {composition("c", thing("", "")+", "+steps), "warn: `mode: Pipeline`"},
		"no mode, as Crossplane 2 allows":   {composition("c", steps), ""},
		"an environment that was dropped":   {applied(`"environment":{"patches":[{}]},"pipeline":[{}]`), "warn: --crossplane-version"},
		"an environment in an input":        {applied(`"pipeline":[{"input":{"environment":{"patches":[{}]}}}]`), ""},
		"an annotation from before a fix":   {applied(`"environment":{"patches":[{}]}`), ""},
		"empty native fields in a pipeline": {composition("c", "mode: Pipeline, resources: [], "+steps), ""},
	})
}

func TestSelectorFlap(t *testing.T) {
	native := func(resolve, patches string) string {
		return composition("c", "environment: {policy: {resolve: "+resolve+"}, environmentConfigs: [{type: Selector, selector: {matchLabels: [{key: k, valueFromFieldPath: status.s}]}}]}, "+thing("", patches))
	}
	echoed := patch("FromEnvironmentFieldPath", "e", "spec.e", "") + toXR("status.atProvider.e", "status.s", "")
	expect(t, "selector-flap", "", map[string]expectation{
		"through a resource and its provider": {native("Always", echoed), "warn: XR status.s -> selector"},
		"resolved once":                       {native("IfNotPresent", echoed), ""},
		"written, but not from the configs":   {native("Always", toXR("status.id", "status.s", "")), ""},
	})
}

func TestTemplateRandom(t *testing.T) {
	template := func(text string) string {
		return pipeline("", fmt.Sprintf("{step: t, input: {apiVersion: gotemplating.fn.crossplane.io/v1beta1, kind: GoTemplate, inline: {template: %q}}}", text))
	}
	expect(t, "template-random", "", map[string]expectation{
		"a time":                      {template("a: b\nat: {{ now | date \"2006\" }}"), "warn: now, on line 2"},
		"through a variable":          {template(`{{ $p := uuidv4 }}a: {{ $p | quote }}`), "warn: uuidv4"},
		"under a condition on spec":   {template(`{{ if .observed.composite.resource.spec.on }}{{ randInt 1 9 }}{{ end }}`), "warn: randInt"},
		"a default for spec":          {template(`{{ .observed.composite.resource.spec.a | default (randAlpha 3) }}`), "warn: randAlpha"},
		"in a named template":         {template(`{{ define "x" }}{{ uuidv4 }}{{ end }}{{ template "x" . }}`), "warn: uuidv4"},
		"the word in text":            {template(`a: "now" {{ "now" }} {{/* now */}} {{ .now }}`), ""},
		"a default for status":        {template(`{{ .observed.composite.resource.status.a | default (randAlpha 3) }}`), ""},
		"under a test of resources":   {template(`{{ $r := $.observed.resources }}{{ if not $r }}{{ uuidv4 }}{{ end }}`), ""},
		"overwritten once it is seen": {template(`{{ $p := uuidv4 }}{{ with .observed.resources }}{{ $p = .a }}{{ end }}{{ $p }}`), ""},
		"never used":                  {template(`{{ $p := uuidv4 }}`), ""},
		"a template that is broken":   {template(`{{ now `), ""},
	})
}
