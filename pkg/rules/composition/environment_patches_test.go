package composition_test

import (
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	combine = `{type: CombineFromComposite, toFieldPath: k, combine: {strategy: string, string: {fmt: "%s"}, variables: [{fromFieldPath: spec.a}]}},`
	join    = `transforms: [{type: string, string: {type: Join, join: {separator: ","}}}]`
)

func ignored(function, patches, own string) string {
	return pipeline("environment: {defaultData: {count: 3, e: x}, patches: ["+patches+"]},", step(function, "environment: {patches: ["+own+"]}, "+thing("", "")))
}

func firstInput(object rules.Object) any {
	return tree.Get(tree.List(object, "spec", "pipeline")[0], "input")
}

func TestSpelling(t *testing.T) {
	both := fromXR("spec.a", "k", "") + toXR("e", "status.s", "")
	merge := func(options string) string { return fromXR("spec.o", "k", "policy: {mergeOptions: {"+options+"}}") }
	for reason, c := range map[string]struct{ config, documents, want string }{
		"v0.2 has its own names":     {"", ignored("pt-old", both+combine, ""), `"ToEnvironmentFieldPath" "FromEnvironmentFieldPath" "CombineToEnvironment"`},
		"v0.3 takes the native ones": {"", ignored("pt-mid", fromXR("spec.a", "k", required), ""), `"FromCompositeFieldPath" Required`},
		"so do later versions":       {"", ignored("pt-new", both+combine, ""), `"FromCompositeFieldPath" "ToCompositeFieldPath" "CombineFromComposite"`},
		"a tag beside a digest":      {"", function(":v0.2.0@sha256:abc") + ignored("f", both, ""), `"ToEnvironmentFieldPath"`},
		"the setting, for a digest":  {"environmentPatches: {functionVersion: v0.2.1}", function("@sha256:abc") + ignored("f", both, ""), `"ToEnvironmentFieldPath"`},
		"the tag beats the setting":  {"environmentPatches: {functionVersion: v0.2.1}", ignored("pt-new", both, ""), `"FromCompositeFieldPath"`},
		"the spelling already there": {"", ignored("unknown", both, patch("ToEnvironmentFieldPath", "spec.t", "t", "")), `"toFieldPath":"k","type":"ToEnvironmentFieldPath"`},
		"a file's missing defaults":  {"", ignored("pt-new", `{fromFieldPath: spec.a, transforms: [{type: string, string: {fmt: "%s"}}]}`, ""), `"Format" "FromCompositeFieldPath"`},
		"keepMapValues":              {"", ignored("pt-new", merge("keepMapValues: true"), ""), `{"toFieldPath":"MergeObjects"}`},
		"appendSlice":                {"", ignored("pt-new", merge("appendSlice: true"), ""), `{"toFieldPath":"ForceMergeObjectsAppendArrays"}`},
		"both options":               {"", ignored("pt-new", merge("appendSlice: true, keepMapValues: true"), ""), `{"toFieldPath":"MergeObjectsAppendArrays"}`},
		"v0.4's older policy names":  {"", function(":v0.4.0") + ignored("f", merge("keepMapValues: true"), ""), `{"toFieldPath":"MergeObject"}`},
		"the older input group":      {"", strings.Replace(ignored("pt-new", both, ""), "pt.fn.", "pt.", 1), `"ToCompositeFieldPath"`},
	} {
		t.Run(reason, func(t *testing.T) {
			result := rulestest.NewCluster(t, c.config).WithContext(t).Play(t, c.documents)
			got := tree.JSON(tree.Get(firstInput(result.Object), "environment", "patches"))
			for part := range strings.FieldsSeq(c.want) {
				if !strings.Contains(got, part) {
					t.Errorf("%s is missing from %s\n%s", part, got, rulestest.Said(result, "environment-patches"))
				}
			}
		})
	}
}

func TestAllOrNothing(t *testing.T) {
	fine := fromXR("spec.a", "first", required)
	for reason, c := range map[string]expectation{
		"no such step":                  {pipeline("environment: {patches: ["+fine+"]},", opaque), "no step runs"},
		"a loop":                        {ignored("pt-new", fine+fromXR("status.s", "e", "")+toXR("e", "status.s", format("%s-x")), ""), "would loop"},
		"a loop on a leftover value":    {ignored("pt-new", fromXR("status.s", "k", "")+toXR("k", "status.s", format("%s-x")), ""), "would loop"},
		"a loop with the step's own":    {ignored("pt-new", fromXR("status.s", "e", ""), toXR("e", "status.s", format("%s-x"))), "would loop"},
		"a field that the XRD lacks":    {ignored("pt-new", fine+toXR("e", "status.nope", ""), ""), "the XRD has no status.nope"},
		"a spec field that it lacks":    {ignored("pt-new", toXR("e", "spec.nope", ""), ""), "the XRD has no spec.nope"},
		"a number for a label":          {ignored("pt-new", toXR("count", "metadata.labels[a]", ""), ""), "takes type string"},
		"a string for an integer":       {ignored("pt-new", fromXR("spec.a", "k", "")+toXR("k", "status.n", ""), ""), "takes type integer"},
		"%d":                            {ignored("pt-new", fromXR("spec.n", "k", format("n-%03d")), ""), "floats"},
		"an optional source on v0.3":    {ignored("pt-mid", fine+fromXR("spec.t", "k", ""), ""), "optional sources"},
		"Join before v0.7":              {function(":v0.6.0") + ignored("f", fromXR("spec.list", "k", join), ""), "lacks the Join"},
		"mergeOptions on v0.2":          {ignored("pt-old", fromXR("spec.o", "k", "policy: {mergeOptions: {keepMapValues: true}}"), ""), "mergeOptions"},
		"an order that v0.2 changes":    {ignored("pt-old", toXR("e", "status.s", "")+fromXR("spec.a", "e", ""), ""), "list order"},
		"Combine in an unclear dialect": {ignored("unknown", combine, patch("ToEnvironmentFieldPath", "spec.t", "t", "")), "version is unknown"},
		"an unreadable patch":           {ignored("pt-new", fine+"{type: Nonsense}", ""), "unknown type"},
	} {
		t.Run(reason, func(t *testing.T) {
			result := rulestest.NewCluster(t, "").WithContext(t).Play(t, c.documents)
			rulestest.Want(t, result, "environment-patches", "warn: "+c.want)
			if len(result.Edits) > 0 || result.Denied() {
				t.Errorf("it was changed or denied: %v %v", result.Edits, result.Decisions)
			}
		})
	}
}

func TestMovesAndTheirNotes(t *testing.T) {
	source := "environment: {patches: [" + fromXR("spec.a", "k", "") + "]},"
	expect(t, "environment-patches", "", map[string]expectation{
		"a cycle that settles":     {ignored("pt-new", fromXR("status.s", "e", "")+toXR("e", "status.s", ""), ""), "repair"},
		"%d after a conversion":    {ignored("pt-new", fromXR("spec.n", "k", `transforms: [{type: convert, convert: {toType: int64}}, {type: string, string: {fmt: "%d"}}]`), ""), "repair"},
		"an open part of the XRD":  {ignored("pt-new", toXR("e", "status.o.anything", ""), ""), "repair"},
		"an unknown version":       {ignored("unknown", fromXR("spec.a", "k", ""), ""), "repair: version of Function unknown is unknown"},
		"a write outside status":   {ignored("pt-new", toXR("e", "metadata.labels[a]", ""), ""), "repair: relay.apiGroups"},
		"an earlier step":          {pipeline(source, opaque+","+step("pt-new", thing("", ""))), "repair: Step other runs before"},
		"Resources mode runs them": {composition("c", source+thing("", "")), ""},
	})
}

func TestSource(t *testing.T) {
	plain := ignored("pt-new", fromXR("spec.a", "k", ""), "")
	with := func(metadata string) string { return strings.Replace(plain, "labels: {is: c}", metadata, 1) }
	for reason, c := range map[string]struct {
		config, documents string
		kept              bool
	}{
		"removed by default":       {"", plain, false},
		"kept for Helm":            {"", with("labels: {app.kubernetes.io/managed-by: Helm}"), true},
		"kept for Argo's tracking": {"", with("annotations: {argocd.argoproj.io/tracking-id: 'a:b'}"), true},
		"kept for Argo's manager":  {"", "# field manager: argocd-controller\n" + plain, true},
		"forced to stay":           {"environmentPatches: {source: keep}", plain, true},
		"forced to go":             {"environmentPatches: {source: remove}", with("labels: {app.kubernetes.io/managed-by: Helm}"), false},
	} {
		result := rulestest.NewCluster(t, c.config).WithContext(t).Play(t, c.documents)
		if kept := tree.Get(result.Object, "spec", "environment", "patches") != nil; kept != c.kept || len(tree.List(firstInput(result.Object), "environment", "patches")) != 1 {
			t.Errorf("%s: got %s", reason, tree.JSON(result.Object["spec"]))
		}
	}
}

// Stored Compositions hold this text, so every later release must read it.
func TestRecordFormat(t *testing.T) {
	const record = "v1:1:0286648d1b153cb3:0286648d1b153cb3"
	moved := rulestest.NewCluster(t, "").WithContext(t).Play(t, ignored("pt-new", fromXR("spec.a", "k", ""), "")).Object
	if got := tree.String(firstInput(moved), "metadata", "annotations", "trimtab.dev/moved-patches"); got != record {
		t.Errorf("got %s", got)
	}
}
