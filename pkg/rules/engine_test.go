package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// faults denies each entry of spec.faults, and doubts each of spec.doubts.
var faults = rules.Rule{ID: "faults", Subjects: rules.Others, Default: rules.ModeDeny, Check: func(in *rules.Input) (findings []rules.Finding) {
	for _, field := range []string{"faults", "doubts"} {
		for i, key := range tree.Strings(in.Object, "spec", field) {
			findings = append(findings, rules.Finding{Path: rules.NewPath("spec", field).Index(i), Key: key, Proven: field == "faults"})
		}
	}
	return findings
}}

// filler sets spec.filled where spec.fill is set, and fails on demand.
var filler = rules.Rule{
	ID: "filler", Subjects: rules.Others, Default: rules.ModeRepair, Repairs: true,
	Check: func(in *rules.Input) []rules.Finding {
		at := rules.NewPath("spec", "filled")
		switch how := tree.String(in.Object, "spec", "fill"); {
		case how == "panic":
			panic("with a secret")
		case how == "badly":
			at = rules.NewPath("spec", "fill", "below-a-string")
		case how == "" || tree.Get(in.Object, "spec", "filled") != nil:
			return nil
		}
		return []rules.Finding{{Repair: []rules.Edit{{Path: at, Value: "now"}}, Recorded: tree.Get(in.OldObject, "spec", "filled") != nil}}
	},
	Preserve: func(in *rules.Input) []rules.Edit {
		if earlier := tree.Get(in.OldObject, "spec", "filled"); earlier != nil {
			return []rules.Edit{{Path: rules.NewPath("spec", "filled"), Value: earlier}}
		}
		return nil
	},
}

func TestPolicy(t *testing.T) {
	mode := func(id string, mode rules.Mode) rules.Policy {
		return rules.Policy{Rules: map[string]rules.Mode{id: mode}}
	}
	const skip = "metadata: {annotations: {trimtab.dev/skip: 'faults, filler'}}, "
	for reason, c := range map[string]struct {
		policy      rules.Policy
		object, old string
		origin      rules.Origin
		want        string
	}{
		"what is proven is denied, and what is not only warned about": {object: "spec: {faults: [a], doubts: [b]}", want: "deny faults, warn faults"},
		"warn mode never denies":                                      {policy: mode("faults", rules.ModeWarn), object: "spec: {faults: [a]}", want: "warn faults"},
		"audit mode is silent":                                        {policy: mode("faults", rules.ModeAudit), object: "spec: {faults: [a]}", want: "audit faults"},
		"off does not run":                                            {policy: mode("faults", rules.ModeOff), object: "spec: {faults: [a]}"},
		"an old finding passes, in any order":                         {object: "spec: {faults: [b, a]}", old: "spec: {faults: [a, b]}", want: "warn faults, warn faults"},
		"a new finding beside an old one is denied":                   {object: "spec: {faults: [a, b]}", old: "spec: {faults: [a]}", want: "warn faults, deny faults"},
		"a doubt that becomes certain is new":                         {object: "spec: {faults: [a]}", old: "spec: {doubts: [a]}", want: "deny faults"},
		"a stored object's findings are not excused":                  {object: "spec: {faults: [a]}", origin: rules.Stored, want: "deny faults"},
		"deletion always passes":                                      {object: "metadata: {deletionTimestamp: now}, spec: {faults: [a], fill: x}", old: "spec: {}"},
		"a repair is made":                                            {object: "spec: {fill: x}", want: "repair filler, filled now"},
		"deny mode refuses a repair":                                  {policy: mode("filler", rules.ModeDeny), object: "spec: {fill: x}", want: "deny filler"},
		"deny mode keeps up a recorded repair":                        {policy: mode("filler", rules.ModeDeny), object: "spec: {fill: x}", old: "spec: {filled: then}", want: "repair filler, filled now"},
		"off keeps the earlier repair":                                {policy: mode("filler", rules.ModeOff), object: "spec: {fill: x}", old: "spec: {filled: then}", want: "filled then"},
		"skip lifts repairs and warnings only":                        {object: skip + "spec: {fill: x, faults: [a], doubts: [b]}", want: "deny faults"},
		"skip lifts a denial if allowed":                              {policy: rules.Policy{SkipLiftsDenials: true}, object: skip + "spec: {faults: [a]}"},
		"an exempt user":                                              {policy: rules.Policy{Exempt: rules.Exemptions{Users: []string{"ci"}}}, object: "spec: {faults: [a], fill: x}"},
		"an exempt group":                                             {policy: rules.Policy{Exempt: rules.Exemptions{Groups: []string{"bots"}}}, object: "spec: {faults: [a]}"},
		"an exempt namespace":                                         {policy: rules.Policy{Exempt: rules.Exemptions{Namespaces: []string{"a"}}}, object: "metadata: {namespace: a}, spec: {faults: [a]}"},
		"a panic skips the rule, keeps its repair and quotes nothing": {object: "spec: {fill: panic, doubts: [a]}", old: "spec: {filled: then}", want: "warn faults, failed filler: panic with a string, filled then"},
		"a repair that does not apply is a failure":                   {object: "spec: {fill: badly}", want: "failed filler: cannot edit spec.fill.below-a-string: its parent is not a map"},
	} {
		t.Run(reason, func(t *testing.T) {
			engine, err := rules.NewEngine([]rules.Rule{filler, faults}, c.policy)
			if err != nil {
				t.Fatal(err)
			}
			request := rules.Request{Object: rulestest.Parse(t, "{"+c.object+"}"), Origin: c.origin, User: "ci", Groups: []string{"bots"}}
			if c.old != "" {
				request.OldObject = rulestest.Parse(t, "{"+c.old+"}")
			}
			result := engine.Review(request, nil)
			var got []string
			for _, d := range result.Decisions {
				got = append(got, fmt.Sprint(d.Action, " ", d.Rule))
			}
			for _, failure := range result.Failures {
				got = append(got, "failed "+failure.Rule+": "+failure.Cause)
			}
			if filled := tree.String(result.Object, "spec", "filled"); filled != "" {
				got = append(got, "filled "+filled)
			}
			if diff := cmp.Diff(c.want, strings.Join(got, ", ")); diff != "" {
				t.Error(diff)
			}
			if !tree.Equal(request.Object, rulestest.Parse(t, "{"+c.object+"}")) {
				t.Error("the request's object was changed in place")
			}
		})
	}
}

func TestPathsPointIntoTheSubmittedObject(t *testing.T) {
	mover := rules.Rule{ID: "mover", Subjects: rules.Others, Default: rules.ModeRepair, Repairs: true, Check: func(*rules.Input) []rules.Finding {
		return []rules.Finding{{Upkeep: true, Repair: []rules.Edit{
			{Op: rules.Insert, Path: rules.NewPath("spec", "doubts").Index(0), Value: "moved", From: rules.NewPath("spec", "elsewhere")},
		}}}
	}}
	engine, _ := rules.NewEngine([]rules.Rule{mover, faults}, rules.Policy{})
	got := map[string]string{}
	for _, d := range engine.Review(rules.Request{Object: rulestest.Parse(t, "spec: {doubts: [own]}")}, nil).Decisions[1:] {
		got[d.Key] = d.Path.String()
	}
	if diff := cmp.Diff(map[string]string{"moved": "spec.elsewhere", "own": "spec.doubts[0]"}, got); diff != "" {
		t.Error(diff)
	}
}
