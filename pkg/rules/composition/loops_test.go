package composition_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestRecursion(t *testing.T) {
	child := func(name, spec, patches string) string {
		return composition(name, fmt.Sprintf(`resources: [{name: r, base: {apiVersion: example.org/v1, kind: XA, spec: {%s}}, patches: [%s]}]`, spec, patches))
	}
	ref := func(name string) string { return "compositionRef: {name: " + name + "}" }
	xrd := func(fields string) string {
		return "{apiVersion: apiextensions.crossplane.io/v1, kind: CompositeResourceDefinition, metadata: {name: xas.example.org}, spec: {group: example.org, names: {kind: XA}, " + fields + "}}\n---\n"
	}
	const then = "\n---\n"
	leaf := composition("leaf", thing("", "")) + then
	self := `resources: [{name: r, base: {apiVersion: example.org/v1, kind: XA, spec: {compositionRef: {name: c}}}}]`
	expect(t, "recursion", "", map[string]expectation{
		"three hops":                        {child("b", ref("d"), "") + then + child("d", ref("a"), "") + then + child("a", ref("b"), ""), "deny: Composition b -> resource r (XA, by compositionRef) -> Composition d"},
		"only leading into a cycle":         {child("b", ref("b"), "") + then + child("a", ref("b"), ""), ""},
		"the only Composition of its kind":  {child("a", "", ""), "deny: by label match"},
		"one of several, at random":         {leaf + child("a", "", ""), "warn: at random"},
		"several that all recurse":          {child("b", "", "") + then + child("a", "", ""), "deny"},
		"a selector for itself":             {leaf + child("a", "compositionSelector: {matchLabels: {is: a}}", ""), "deny"},
		"a selector for another":            {leaf + child("a", "compositionSelector: {matchLabels: {is: leaf}}", ""), ""},
		"the XRD's default":                 {xrd("defaultCompositionRef: {name: a}") + leaf + child("a", "", ""), "deny: default"},
		"a default that ends it":            {xrd("defaultCompositionRef: {name: leaf}") + leaf + child("a", "", ""), ""},
		"a selector outranks the default":   {xrd("defaultCompositionRef: {name: a}") + leaf + child("a", "compositionSelector: {matchLabels: {is: leaf}}", ""), ""},
		"enforcement outranks a reference":  {xrd("enforcedCompositionRef: {name: a}") + leaf + child("a", ref("leaf"), ""), "deny: enforced"},
		"enforcement that ends it":          {xrd("enforcedCompositionRef: {name: leaf}") + leaf + child("a", ref("a"), ""), ""},
		"a Crossplane 2 XR":                 {xrd("scope: Namespaced") + leaf + child("a", "crossplane: {"+ref("a")+"}", ""), "deny"},
		"a patched reference":               {child("a", ref("a"), fromXR("spec.a", "spec.compositionRef.name", "")), ""},
		"a patch of the whole spec":         {child("a", ref("a"), fromXR("spec.o", "spec", "")), ""},
		"an unrelated patch":                {child("a", ref("a"), fromXR("spec.a", "spec.a", format("%s-x"))), "deny"},
		"a countdown that ends in an error": {child("a", ref("a"), fromXR("spec.a", "spec.a", `transforms: [{type: map, map: {two: one}}]`)), "warn"},
		"a gate in a patch set":             {strings.Replace(child("a", ref("a"), "{type: PatchSet, patchSetName: p}"), "resources:", "patchSets: [{name: p, patches: ["+fromXR("spec.o.c", "spec.o", required)+"]}], resources:", 1), ""},
		"the same kind in another group":    {strings.Replace(child("a", ref("a"), ""), "base: {apiVersion: example.org", "base: {apiVersion: other.org", 1), ""},
		"a later step of another function":  {pipeline("", step("pt-new", self)+","+opaque), "warn: step other"},
		"an earlier one, and auto-ready":    {pipeline("", opaque+","+step("pt-new", self)+","+autoReady), "deny"},
		"a later base for the resource":     {pipeline("", step("pt-new", self)+","+step("pt-mid", thing("", ""))), ""},
		"resources that Pipeline ignores":   {pipeline(self+",", step("pt-new", thing("", ""))), ""},
	})
}

func TestPatchFeedback(t *testing.T) {
	back := toXR("spec.s", "status.s", "")
	loop := func(base, transforms string) string {
		return thing("s: "+base, fromXR("status.s", "spec.s", "transforms: ["+transforms+"]")+back)
	}
	one := func(input string) string { return pipeline("", step("pt-new", input)) }
	text := func(settings string) string { return "{type: string, string: {" + settings + "}}," }
	grow := text(`type: Format, fmt: "%s-x"`)
	numbers := func(transforms string) string {
		return one(thing(`"n": 1`, fromXR("status.n", "spec.n", "transforms: ["+transforms+"]")+toXR("spec.n", "status.n", "")))
	}
	times := func(factor string) string { return "{type: math, math: {type: Multiply, multiply: " + factor + "}}," }
	envLoop := "environment: {patches: [" + fromXR("status.s", "s", "") + toXR("s", "status.s", format("%s-x")) + "]}, " + thing("", "")
	var long strings.Builder
	for i := range 30 {
		long.WriteString(fromXR(fmt.Sprintf("status.o.k%d", i), fmt.Sprintf("spec.k%d", i), "") + toXR(fmt.Sprintf("spec.k%d", i), fmt.Sprintf("status.o.k%d", (i+1)%30), ""))
	}
	expect(t, "patch-feedback", "", map[string]expectation{
		"the first values are shown": {one(loop("a", grow)), "deny: XR status.s -> resource r spec.s -> XR status.s, with the values `a`, `a-x`, `a-x-x`"},
		"patches in either order":    {one(thing("s: a", back+fromXR("status.s", "spec.s", format("x%s")))), "deny"},
		"a hash":                     {one(loop("a", text("type: Convert, convert: ToSha256"))), "deny"},
		"base64":                     {one(loop("a", text("type: Convert, convert: ToBase64"))), "deny"},
		"a toggle":                   {one(loop("a", "{type: map, map: {a: b, b: a}}")), "deny: round again"},
		"a toggle by match":          {one(loop("a", "{type: match, match: {patterns: [{type: literal, literal: a, result: b}], fallbackValue: a}}")), "deny"},
		"a map with a fixed point":   {one(loop("a", "{type: map, map: {a: b, b: c, c: c}}")), ""},
		"trim, then append":          {one(loop("a", text(`type: TrimSuffix, trim: "-x"`)+grow)), ""},
		"a trim that never matches":  {one(loop("a", text(`type: TrimPrefix, trim: "zz"`)+grow)), "deny"},
		"growth up to a length":      {one(loop("a", grow+text(`type: Regexp, regexp: {match: "^.{1,63}"}`))), ""},
		"growth up to a precision":   {one(loop("a", grow+text(`type: Format, fmt: "%.40s"`))), ""},
		"growth past any run":        {one(loop("a", grow+text(`type: Regexp, regexp: {match: "^.{1,900}"}`))), "warn: may end it"},
		"a transform not modelled":   {one(loop("a", text("type: Novel"))), "warn: not modelled"},
		"negation":                   {numbers(times("-1")), "deny"},
		"multiply, then clamp":       {numbers(times("2") + "{type: math, math: {type: ClampMax, clampMax: 1000000000000}}"), ""},
		"a clamp on the wrong side":  {numbers(times("2") + "{type: math, math: {type: ClampMin, clampMin: 0}}"), "deny"},
		"multiply by one":            {numbers(times("1")), ""},
		"Combine": {one(thing("s: a", `{type: CombineFromComposite, toFieldPath: spec.s, combine: {strategy: string, string: {fmt: "%s%s"},
			variables: [{fromFieldPath: spec.a}, {fromFieldPath: status.s}]}},`+back)), "deny: XR status.s"},
		"a patch set":               {one("patchSets: [{name: p, patches: [" + fromXR("status.s", "spec.s", format("%s-x")) + "]}], " + thing("s: a", "{type: PatchSet, patchSetName: p},"+back)), "deny"},
		"an unused patch set":       {one("patchSets: [{name: p, patches: [" + fromXR("status.s", "spec.s", format("%s-x")) + "]}], " + thing("s: a", back)), ""},
		"a parent into its child":   {one(thing("o: {k: v}", fromXR("status.o", "spec.o.inner", "")+toXR("spec.o", "status.o", ""))), "deny"},
		"a child through a parent":  {one(thing("o: {k: v}", fromXR("status.o.k", "spec.o.k", format("%s-x"))+toXR("spec.o", "status.o", ""))), "deny"},
		"siblings under a parent":   {one(thing("o: {k: v}", fromXR("status.o.k", "spec.o.other", format("%s-x"))+toXR("spec.o", "status.o", ""))), ""},
		"a wildcard":                {one(thing("l: [{v: a}, {v: b}]", fromXR("status.s", "spec.l[*].v", format("%s-x"))+toXR("spec.l[1].v", "status.s", ""))), "deny"},
		"another index":             {one(thing("l: [{v: a}, {v: b}]", fromXR("status.s", "spec.l[0].v", format("%s-x"))+toXR("spec.l[1].v", "status.s", ""))), ""},
		"thirty hops":               {one(thing("k0: a", long.String()+fromXR("status.o.k0", "spec.k0", format("%s-x")))), "deny"},
		"across two steps":          {pipeline("", step("pt-new", thing("s: a", back))+","+step("pt-mid", "resources: [{name: r, patches: ["+fromXR("status.s", "spec.s", format("%s-x"))+"]}]")), "deny"},
		"a later step's own base":   {pipeline("", step("pt-new", loop("a", grow))+","+step("pt-mid", thing("s: a", ""))), ""},
		"a later opaque step":       {pipeline("", step("pt-new", loop("a", grow))+","+opaque), "warn: step other"},
		"earlier, and auto-ready":   {pipeline("", opaque+","+step("pt-new", loop("a", grow))+","+autoReady), "deny"},
		"a first value from spec":   {one(thing("", fromXR("spec.a", "spec.s", "")+fromXR("status.s", "spec.s", format("%s-x"))+back)), "deny"},
		"an optional overwrite":     {one(thing("s: a", fromXR("status.s", "spec.s", format("%s-x"))+fromXR("spec.a", "spec.s", "")+back)), "warn: depends on data"},
		"a first value in configs":  {pipeline("environment: {environmentConfigs: [{ref: {name: a}}]},", step("pt-new", envLoop)), "warn: depends on data"},
		"a gate that may be shut":   {one(thing("s: a", fromXR("metadata.labels[x]", "spec.x", required)+fromXR("status.s", "spec.s", format("%s-x"))+back)), "warn: depends on data"},
		"a field the XRD lacks":     {composition("c", thing("s: a", fromXR("status.nope", "spec.s", format("%s-x"))+toXR("spec.s", "status.nope", ""))), ""},
		"a write to its status":     {one(thing("", fromXR("spec.a", "status.s", "")+fromXR("status.s", "status.s", format("%s-x"))+toXR("status.s", "status.s", ""))), ""},
		"a provider's echo":         {one(thing("s: a", fromXR("status.s", "spec.s", format("%s-x"))+toXR("status.atProvider.s", "status.s", ""))), ""},
		"an external name":          {one(thing("", fromXR("status.s", "metadata.annotations[crossplane.io/external-name]", "")+toXR("metadata.annotations[crossplane.io/external-name]", "status.s", ""))), ""},
		"a version into a label":    {one(thing("", toXR("metadata.resourceVersion", "status.s", "")+fromXR("status.s", "metadata.labels[v]", ""))), "deny"},
		"a generation into a label": {one(thing("", toXR("metadata.generation", "status.s", format("%v"))+fromXR("status.s", "metadata.labels[v]", ""))), ""},
		"an order that depends on the version": {pipeline("environment: {defaultData: {s: a}},", step("unknown", "environment: {patches: ["+
			patch("FromEnvironmentFieldPath", "s", "status.s", format("%s-x"))+patch("ToEnvironmentFieldPath", "status.s", "s", "")+"]}, "+thing("", ""))), "warn: version"},
		"a Secret's values are not shown": {strings.Replace(one(loop("a", grow)), "kind: Thing", "kind: Secret", 1), "deny: -> XR status.s. Read from"},
	})
}

func TestPastItsBudgetTheAnalysisAdmits(t *testing.T) {
	var ring strings.Builder
	for i := range 1500 {
		ring.WriteString(fromXR(fmt.Sprintf("status.o.k%d", i), fmt.Sprintf("spec.k%d", i), format("%s-x")) + toXR(fmt.Sprintf("spec.k%d", i), fmt.Sprintf("status.o.k%d", (i+1)%1500), ""))
	}
	expect(t, "patch-feedback", "", map[string]expectation{"a very long cycle": {pipeline("", step("pt-new", thing("k0: a", ring.String()))), "warn: budget"}})
}

func TestRelayConsultsTheAnalysis(t *testing.T) {
	label := toXR("spec.s", "metadata.labels[l]", "")
	one := func(patches string) string { return pipeline("", step("pt-new", thing("s: a", patches))) }
	grows := one(fromXR("metadata.labels[l]", "spec.s", format("%s-x")) + label)
	const relay = "relay: {apiGroups: [example.org]}"
	expect(t, "xr-write", relay, map[string]expectation{
		"a relayed label":         {one(label), ""},
		"one that is read back":   {one(fromXR("metadata.labels[l]", "spec.other", format("%s-x")) + label), ""},
		"one that would grow":     {grows, "warn: is not relayed"},
		"Crossplane's own keys":   {one(toXR("spec.s", "metadata.annotations[crossplane.io/external-name]", "")), "warn: only write an XR's status"},
		"the whole map of labels": {one(toXR("spec.o", "metadata.labels", "")), "warn: only write an XR's status"},
	})
	expect(t, "patch-feedback", relay, map[string]expectation{"the loop is not real, since it is not relayed": {grows, ""}})
}
