package flow_test

import (
	"flag"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/flow"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

// The simulator shares no code with the analysis. Its objects are flat maps, and it runs every patch for a long time.
type fields = map[string]any

// A change is a transform, as it is written and as it acts. It returns nil to fail.
type change struct {
	written string
	apply   func(any) any
}

func onText(written string, apply func(string) any) change {
	return change{written, func(v any) any { return apply(fmt.Sprint(v)) }}
}

func onNumber(written string, apply func(float64) float64) change {
	return change{`{"type":"math","math":` + written + `}`, func(v any) any { n, _ := v.(float64); return apply(n) }}
}

func stringChange(settings string, apply func(string) any) change {
	return onText(`{"type":"string","string":{`+settings+`}}`, apply)
}

var (
	textChanges = []change{
		stringChange(`"type":"Format","fmt":"%sx"`, func(s string) any { return s + "x" }),
		stringChange(`"type":"Format","fmt":"x%s"`, func(s string) any { return "x" + s }),
		stringChange(`"type":"Format","fmt":"%.20s"`, func(s string) any { return s[:min(len(s), 20)] }),
		stringChange(`"type":"Convert","convert":"ToUpper"`, func(s string) any { return strings.ToUpper(s) }),
		stringChange(`"type":"TrimSuffix","trim":"x"`, func(s string) any { return strings.TrimSuffix(s, "x") }),
		stringChange(`"type":"TrimPrefix","trim":"xxxxxx"`, func(s string) any { return strings.TrimPrefix(s, "xxxxxx") }),
		onText(`{"type":"map","map":{"a":"b","b":"a"}}`, func(s string) any { return fields{"a": "b", "b": "a"}[s] }),
		onText(`{"type":"match","match":{"patterns":[{"literal":"axxxxxxxxx","result":"b"}],"fallbackTo":"Input"}}`, func(s string) any {
			if s == "axxxxxxxxx" {
				return "b"
			}
			return s
		}),
	}
	numberChanges = []change{
		onNumber(`{"multiply":2}`, func(n float64) float64 { return 2 * n }),
		onNumber(`{"multiply":-1}`, func(n float64) float64 { return -n }),
		onNumber(`{"multiply":0}`, func(float64) float64 { return 0 }),
		onNumber(`{"type":"ClampMax","clampMax":100000}`, func(n float64) float64 { return min(n, 100000) }),
		onNumber(`{"type":"ClampMin","clampMin":-5}`, func(n float64) float64 { return max(n, -5) }),
	}
)

type simPatch struct {
	kind, from, to string
	changes        []change
}

type simResource struct {
	base    fields
	patches []simPatch
}

type simulation struct {
	// version is "" for Resources mode.
	version     string
	spec        fields
	defaults    fields
	environment []simPatch
	resources   []simResource
}

func generate(random *rand.Rand) simulation {
	changes, values := textChanges, []any{"a", "b"}
	if random.IntN(3) == 0 {
		changes, values = numberChanges, []any{1.0, 3.0}
	}
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	some := func(prefix string) fields {
		out := fields{}
		for _, key := range []string{"p", "q"} {
			if random.IntN(2) == 0 {
				out[prefix+key] = values[random.IntN(2)]
			}
		}
		return out
	}
	newPatch := func(kind, from, to string) simPatch {
		p := simPatch{kind: kind, from: from + pick("p", "p", "p", "p", "q"), to: to + pick("p", "p", "p", "p", "q")}
		for range random.IntN(3) {
			p.changes = append(p.changes, changes[random.IntN(len(changes))])
		}
		return p
	}
	xr := func() string { return pick("status.", "status.", "status.", "status.", "spec.") }
	s := simulation{version: pick("", "v0.2.1", "v0.7.0"), defaults: some(""), spec: fields{"spec.p": values[0], "spec.q": values[0]}}
	in, out := "FromCompositeFieldPath", "ToCompositeFieldPath"
	if s.version == "v0.2.1" {
		in, out = "ToEnvironmentFieldPath", "FromEnvironmentFieldPath"
	}
	for range random.IntN(4) {
		s.environment = append(s.environment, []simPatch{newPatch(in, xr(), ""), newPatch(out, "", xr())}[random.IntN(2)])
	}
	for range 1 + random.IntN(2) {
		r := simResource{base: some("spec.")}
		for range 2 + random.IntN(3) {
			r.patches = append(r.patches, []simPatch{
				newPatch("FromCompositeFieldPath", xr(), "spec."), newPatch("ToCompositeFieldPath", "spec.", xr()),
				newPatch("FromCompositeFieldPath", xr(), "spec."), newPatch("ToCompositeFieldPath", "spec.", xr()),
				newPatch("FromEnvironmentFieldPath", "", "spec."), newPatch("ToEnvironmentFieldPath", "spec.", ""),
			}[random.IntN(6)])
		}
		s.resources = append(s.resources, r)
	}
	return s
}

func (s simulation) written() string {
	patches := func(list []simPatch) string {
		var all []string
		for _, p := range list {
			var transforms []string
			for _, c := range p.changes {
				transforms = append(transforms, c.written)
			}
			all = append(all, fmt.Sprintf(`{"type":%q,"fromFieldPath":%q,"toFieldPath":%q,"transforms":[%s]}`, p.kind, p.from, p.to, strings.Join(transforms, ",")))
		}
		return `"patches":[` + strings.Join(all, ",") + "]"
	}
	var resources []string
	for i, r := range s.resources {
		resources = append(resources, fmt.Sprintf(`{"name":"r%d","base":{"kind":"Thing","spec":%s},%s}`, i, strings.ReplaceAll(tree.JSON(r.base), "spec.", ""), patches(r.patches)))
	}
	defaults, list := `"defaultData":`+tree.JSON(s.defaults), `"resources":[`+strings.Join(resources, ",")+"]"
	if s.version == "" {
		return fmt.Sprintf(`{"spec":{"environment":{%s,%s},%s}}`, defaults, patches(s.environment), list)
	}
	return fmt.Sprintf(`{"spec":{"mode":"Pipeline","environment":{%s},"pipeline":[{"input":{"apiVersion":"pt.fn.crossplane.io/v1beta1","kind":"Resources","environment":{%s},%s}}]}}`,
		defaults, patches(s.environment), list)
}

// A world is the stored XR and resources. failed is set once a transform fails.
type world struct {
	xr       fields
	composed []fields
	failed   bool
}

func (w *world) run(p simPatch, from, to fields) {
	value, ok := from[p.from]
	for _, c := range p.changes {
		if ok {
			value = c.apply(value)
			w.failed = w.failed || value == nil
		}
	}
	if ok {
		to[p.to] = value
	}
}

func section(all fields, prefix string) fields {
	out := maps.Clone(all)
	maps.DeleteFunc(out, func(key string, _ any) bool { return !strings.HasPrefix(key, prefix) })
	return out
}

func (s simulation) ordered(patches []simPatch, kinds ...string) []simPatch {
	if s.version != "v0.2.1" {
		return patches
	}
	return slices.SortedStableFunc(slices.Values(patches), func(a, b simPatch) int { return slices.Index(kinds, a.kind) - slices.Index(kinds, b.kind) })
}

func (s simulation) reconcile(w *world) {
	native := s.version == ""
	environment, observed, desired := maps.Clone(s.defaults), w.xr, fields{}
	if native {
		observed = maps.Clone(w.xr)
		desired = observed
	}
	for _, p := range s.ordered(s.environment, "ToEnvironmentFieldPath", "FromEnvironmentFieldPath") {
		if strings.Contains(p.from, ".") {
			w.run(p, observed, environment)
		} else {
			w.run(p, environment, desired)
		}
	}
	for i, r := range s.resources {
		rendered, live := maps.Clone(r.base), w.composed[i]
		for _, p := range s.ordered(r.patches, "ToCompositeFieldPath", "ToEnvironmentFieldPath", "FromCompositeFieldPath", "FromEnvironmentFieldPath") {
			switch {
			case p.kind == "FromCompositeFieldPath":
				w.run(p, observed, rendered)
			case p.kind == "FromEnvironmentFieldPath":
				w.run(p, environment, rendered)
			case p.kind == "ToEnvironmentFieldPath" && native:
				w.run(p, rendered, environment)
			case p.kind == "ToEnvironmentFieldPath":
				w.run(p, live, environment)
			case !native:
				w.run(p, live, desired)
			}
		}
		if native {
			maps.Copy(live, rendered)
		} else {
			w.composed[i] = rendered
		}
	}
	if !native {
		w.xr = section(w.xr, "spec.")
		maps.Copy(w.xr, section(desired, "status."))
		return
	}
	maps.Copy(w.xr, section(desired, "spec."))
	for i, r := range s.resources {
		for _, p := range r.patches {
			if p.kind == "ToCompositeFieldPath" {
				w.run(p, w.composed[i], w.xr)
			}
		}
	}
}

// outcome returns "settles", "fails" or "loops".
func (s simulation) outcome() string {
	w := &world{xr: maps.Clone(s.spec)}
	for range s.resources {
		w.composed = append(w.composed, fields{})
	}
	previous := ""
	for range 600 {
		if s.reconcile(w); w.failed {
			return "fails"
		}
		for _, object := range append([]fields{w.xr}, w.composed...) {
			for _, value := range object {
				if n, _ := value.(float64); math.Abs(n) > math.MaxInt64 {
					return "loops"
				}
			}
		}
		state := strings.ReplaceAll(fmt.Sprint(w.xr, w.composed), ":-0", ":0")
		if state == previous {
			return "settles"
		}
		previous = state
	}
	return "loops"
}

func TestNothingThatSettlesIsDenied(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	counts := map[string]int{}
	for range *graphs {
		s := generate(random)
		object, err := tree.Decode([]byte(s.written()))
		if err != nil {
			t.Fatal(err)
		}
		verdict := "silent"
		for _, loop := range flow.Analyze(compose.Read(object, nil, s.version), flow.Options{}).Loops {
			if verdict != "denied" {
				verdict = map[bool]string{true: "denied", false: "warned"}[loop.Doubt == ""]
			}
		}
		outcome := s.outcome()
		if counts[outcome+" and "+verdict]++; outcome == "settles" && verdict == "denied" {
			t.Errorf("denied, but it settles on %q: %s", s.version, s.written())
		}
	}
	t.Log(counts)
	// An analysis that said nothing would pass the check above.
	if denied, missed := counts["loops and denied"], counts["loops and silent"]; denied < *graphs/50 || missed > denied/10 {
		t.Errorf("too few loops are found: %v", counts)
	}
}

var graphs = flag.Int("graphs", 1500, "how many patch graphs to generate")
