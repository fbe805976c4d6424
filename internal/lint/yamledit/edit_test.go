package yamledit_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/trimtab-dev/trimtab/internal/lint/source"
	"github.com/trimtab-dev/trimtab/internal/lint/yamledit"
	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const head = "apiVersion: v1\nkind: A\n"

func path(text string) rules.Path {
	p, _ := rules.ParsePath(text)
	return p
}

func set(at string, value any) rules.Edit { return rules.Edit{Path: path(at), Value: value} }

func remove(at string) rules.Edit { return rules.Edit{Op: rules.Remove, Path: path(at)} }

func insert(at string, value any) rules.Edit {
	return rules.Edit{Op: rules.Insert, Path: path(at), Value: value}
}

type entry = map[string]any

var cases = map[string]struct {
	before string
	edits  []rules.Edit
	after  string
}{
	"a scalar keeps its quotes and comment": {"a:  'x'  # why\n", []rules.Edit{set("a", "z")}, "a:  'z'  # why\n"},
	"a word that would read as a boolean":   {"a: x\n", []rules.Edit{set("a", "on")}, "a: \"on\"\n"},
	"the author's indentation": {
		"a:\n    l:\n      - x\n\n# about b\nb: 1\n", []rules.Edit{set("a.p.q", []any{entry{"k": "v", "m": "w"}})},
		"a:\n    l:\n      - x\n    p:\n        q:\n          - k: v\n            m: w\n\n# about b\nb: 1\n",
	},
	"after a block scalar":     {"a:\n  t: |\n    # text\n\n    more\nb: 1\n", []rules.Edit{set("a.k", "v")}, "a:\n  t: |\n    # text\n\n    more\n  k: v\nb: 1\n"},
	"no final line break":      {"a:\n  k: v", []rules.Edit{set("a.m", "w")}, "a:\n  k: v\n  m: w"},
	"an empty map opens":       {"a: {}  # why\nb: 1\n", []rules.Edit{set("a.k", "v")}, "a:  # why\n  k: v\nb: 1\n"},
	"so does an omitted value": {"a:\nb: 1\n", []rules.Edit{set("a.k", "v")}, "a:\n  k: v\nb: 1\n"},
	"a flow map":               {"a: {k: 'v, }', m: [1, 2]}\n", []rules.Edit{set("a.p", "q"), remove("a.k"), insert("a.m[2]", int64(3))}, "a: {p: q, m: [1, 2, 3]}\n"},
	"the key on a dash":        {"l:\n- a: 1\n  b: 2\n", []rules.Edit{remove("l[0].a")}, "l:\n- b: 2\n"},
	"the only entry":           {"a: # why\n  k: v\nb: 1\n", []rules.Edit{remove("a.k")}, "a: {} # why\nb: 1\n"},
	"before an item's comment": {"l:\n# about x\n- x\n", []rules.Edit{insert("l[0]", "w")}, "l:\n- w\n# about x\n- x\n"},
	"beside a merge key":       {"b: &b {k: v}\na:\n  <<: *b\n", []rules.Edit{set("a.m", "w")}, "b: &b {k: v}\na:\n  <<: *b\n  m: w\n"},
	"an anchor nobody uses":    {"a: &a\n  k: v\n", []rules.Edit{set("a.m", "w")}, "a: &a\n  k: v\n  m: w\n"},
	"a moved item keeps its text": {
		"from:\n  # why\n  - type: 'Old' # é\n    fmt: \"%s\"\nto:\n  deep:\n    k: v\n",
		[]rules.Edit{{Op: rules.Insert, Path: path("to.deep.l[0]"), Value: entry{"type": "New", "fmt": "%s"}, From: path("from[0]")}, remove("from")},
		"to:\n  deep:\n    k: v\n    l:\n      # why\n      - type: 'New' # é\n        fmt: \"%s\"\n",
	},
}

func chunkOf(text string) *source.Chunk {
	for _, chunk := range source.Read("f", strings.NewReader(text)).Chunks {
		if chunk.Root != nil {
			return chunk
		}
	}
	return nil
}

func TestApply(t *testing.T) {
	for reason, c := range cases {
		for _, newline := range []string{"\n", "\r\n"} {
			got, err := yamledit.Apply(chunkOf(strings.ReplaceAll(head+c.before, "\n", newline)), c.edits)
			if err != nil {
				t.Errorf("%s: %v", reason, err)
			} else if diff := cmp.Diff(strings.ReplaceAll(head+c.after, "\n", newline), got.Text); diff != "" {
				t.Errorf("%s: %s", reason, diff)
			}
		}
	}
}

func TestJSONStaysJSON(t *testing.T) {
	const before = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"A\",\n\t\"a\": {\n\t\t\"k\": \"v\",\n\t\t\"gone\": [1]\n\t}\n}\n"
	const after = "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"A\",\n\t\"a\": {\n\t\t\"p\": {\n\t\t\t\"q\": \"r\"\n\t\t},\n\t\t\"k\": \"v\"\n\t}\n}\n"
	got, err := yamledit.Apply(chunkOf(before), []rules.Edit{set("a.p.q", "r"), remove("a.gone")})
	if err != nil || got.Text != after {
		t.Errorf("got %v, %+v", err, got)
	}
}

func TestSharedValuesAreLeft(t *testing.T) {
	const text = head + "a: &a\n  k: v\nb: *a\nc:\n  <<: *a\n"
	for _, edit := range []rules.Edit{set("a.k", "w"), set("a.m", "w"), set("b.m", "w"), remove("c.k"), remove("a")} {
		if _, err := yamledit.Apply(chunkOf(text), []rules.Edit{edit}); !errors.Is(err, yamledit.ErrShared) {
			t.Errorf("%s: got %v", edit, err)
		}
	}
}

func FuzzApply(f *testing.F) {
	for _, c := range cases {
		for _, edit := range c.edits {
			f.Add(head+c.before, edit.Path.String(), uint8(edit.Op), "value")
		}
	}
	f.Add(`{"apiVersion": "v1", "kind": "A", "a": [{"b": 1}]}`, "a[0].c.d", uint8(rules.Set), "y")
	f.Fuzz(func(t *testing.T, text, at string, op uint8, value string) {
		chunk := chunkOf(text)
		edit := rules.Edit{Op: rules.Op(op % 3), Path: path(at), Value: entry{"k": value}}
		if chunk == nil || len(edit.Path) > 8 {
			return
		}
		got, err := yamledit.Apply(chunk, []rules.Edit{edit})
		if err != nil {
			return
		}
		// kubectl's own reader is the judge, where it takes the document at all.
		want, _, _ := rules.Apply(chunk.Value, []rules.Edit{edit})
		if agreed, err := yaml.YAMLToJSON([]byte(chunk.Text)); err == nil && tree.Equal(rulestest.Parse(t, string(agreed)), chunk.Value) && !tree.Equal(rulestest.Parse(t, got.Text), want) {
			t.Fatalf("%s gave:\n%s", edit, got.Text)
		}
		if edit.Op == rules.Set {
			if again, err := yamledit.Apply(got, []rules.Edit{edit}); err != nil || again.Text != got.Text {
				t.Fatalf("%s is not idempotent: %v", edit, err)
			}
		}
	})
}
