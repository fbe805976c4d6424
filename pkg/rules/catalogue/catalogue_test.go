package catalogue_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/ruledoc"
	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
	"github.com/trimtab-dev/trimtab/pkg/rules/catalogue"
)

func eachField(node any, at rules.Path, visit func(rules.Path)) {
	for _, key := range tree.SortedKeys(tree.Map(node)) {
		visit(at.Field(key))
		eachField(tree.Get(node, key), at.Field(key), visit)
	}
	for i, item := range tree.List(node) {
		visit(at.Index(i))
		eachField(item, at.Index(i), visit)
	}
}

// samples returns objects that are not denied and that between them reach every rule.
func samples(t *testing.T) (objects []rules.Object) {
	t.Helper()
	for _, file := range slices.Concat(rulestest.Glob(t, "verdicts/admit/*.yaml"), rulestest.Glob(t, "verdicts/warn/*.yaml"), rulestest.Glob(t, "ignored-patches.yaml")) {
		objects = append(objects, rulestest.Documents(t, rulestest.Read(t, file))...)
	}
	for _, rule := range catalogue.Rules() {
		objects = append(objects, rulestest.Documents(t, ruledoc.Example(rule.ID, "passing"))...)
	}
	return objects
}

func TestAMistypedFieldNeverPanicsOrDenies(t *testing.T) {
	cluster := rulestest.NewCluster(t, "relay: {apiGroups: ['*']}").WithContext(t)
	for _, object := range samples(t) {
		eachField(object, nil, func(field rules.Path) {
			original, _ := field.Get(object)
			for _, wrong := range []any{"text", int64(7), true, []any{"x", nil, map[string]any{}}, map[string]any{"k": []any{}}} {
				if tree.TypeOf(wrong) == tree.TypeOf(original) {
					continue
				}
				broken, _, err := rules.Apply(object, []rules.Edit{{Path: field, Value: wrong}})
				if err != nil {
					t.Fatal(err)
				}
				facts.Summarize(broken)
				for _, old := range []rules.Object{nil, broken} {
					result := cluster.Engine.Review(rules.Request{Object: broken, OldObject: old}, cluster.Facts)
					if len(result.Failures) > 0 || result.Denied() {
						t.Fatalf("%s with %s = %s: %v %v", rules.RefOf(object), field, tree.JSON(wrong), result.Failures, result.Decisions)
					}
				}
			}
		})
	}
}

func verdict(t *testing.T, text string) string {
	t.Helper()
	cluster, worst := rulestest.NewCluster(t, "").WithContext(t), "admit"
	for _, object := range rulestest.Documents(t, text) {
		result := cluster.Review(rules.Request{Object: object})
		if result.Denied() {
			return "deny"
		}
		if slices.ContainsFunc(result.Decisions, func(d rules.Decision) bool { return d.Action == rules.ActionWarn && d.Rule != "missing-source" }) {
			worst = "warn"
		}
		cluster.Store(result.Object)
	}
	return worst
}

// throughPatchSets moves each resource's patches into a patch set, and adds unrelated resources around it.
func throughPatchSets(t *testing.T, text string) string {
	t.Helper()
	var documents []string
	for _, object := range rulestest.Documents(t, text) {
		holders := []any{object["spec"]}
		for _, step := range tree.List(object, "spec", "pipeline") {
			holders = append(holders, tree.Get(step, "input"))
		}
		for _, holder := range holders {
			for _, resource := range tree.List(holder, "resources") {
				tree.Map(holder)["patchSets"] = []any{map[string]any{"name": "set", "patches": tree.Get(resource, "patches")}}
				tree.Map(resource)["patches"] = []any{map[string]any{"type": "PatchSet", "patchSetName": "set"}}
				other := rulestest.Parse(t, "{name: other, base: {apiVersion: example.org/v1, kind: Thing}, patches: [{fromFieldPath: status.s, toFieldPath: spec.s}]}")
				tree.Map(holder)["resources"] = []any{other, resource}
			}
		}
		documents = append(documents, tree.JSON(object))
	}
	return strings.Join(documents, "\n---\n")
}

func TestVerdictsHoldForVariants(t *testing.T) {
	rename := strings.NewReplacer("status.s\n", "status.team\n", "spec.s\n", "spec.team\n", " s: a\n", " team: a\n", "Path: s\n", "Path: team\n", "name: r\n", "name: renamed\n", "%s-x", "prefix.%s")
	for _, file := range rulestest.Glob(t, "verdicts/*/*.yaml") {
		text, want := rulestest.Read(t, file), filepath.Base(filepath.Dir(file))
		documents := strings.Split(text, "\n---\n")
		slices.Reverse(documents)
		for variant, text := range map[string]string{"as it is": text, "renamed": rename.Replace(text), "reversed": strings.Join(documents, "\n---\n"), "with patch sets": throughPatchSets(t, text)} {
			if got := verdict(t, text); got != want && (want != "admit" || got == "deny") {
				t.Errorf("%s, %s: got %s", filepath.Base(file), variant, got)
			}
		}
	}
}
