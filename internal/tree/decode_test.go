package tree_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	kubejson "k8s.io/apimachinery/pkg/util/json"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

func FuzzDecode(f *testing.F) {
	long := `{"text":"` + strings.Repeat("x", 300) + `","n":`
	for _, seed := range []string{
		`{"a":[1,-2.5e3,9007199254740993,true,false,null,{},[],"\u00e9\ud83d\ude00\ud800\n\"\\"]}`, `{"a":1,}`, `{"a":[1,]}`, `{"a" 1}`, `{"a":tru}`, `{"a":"\`,
		`{"same":` + long + `1},"again":` + long + `1},"other":` + long + `2}}`,
	} {
		f.Add(seed)
	}
	for _, file := range rulestest.Glob(f, "reviews/*/0[1-3]*.json") {
		f.Add(rulestest.Read(f, file))
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := tree.DecodeShared([]byte(text))
		var want map[string]any
		if kubejson.Unmarshal([]byte(text), &want) != nil || want == nil || !utf8.ValidString(text) || errors.Is(err, tree.ErrTooDeep) {
			// What it accepts beyond JSON is only inside strings and numbers.
			if err == nil && !json.Valid([]byte(text)) && !strings.ContainsAny(text, "\\+.0") && strings.IndexFunc(text, func(r rune) bool { return r < ' ' }) < 0 {
				t.Fatalf("%q is accepted", text)
			}
			return
		}
		if err != nil || !tree.Equal(got, want) {
			t.Fatalf("got %s (%v), want %s", tree.JSON(got), err, tree.JSON(want))
		}
	})
}
