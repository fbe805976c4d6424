package rules_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

func TestParsePathAgreesWithCrossplane(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	pieces := []string{"a", "b-c", ".", ".", "[", "]", "[0]", "[12]", "[*]", "[x.y/z]", "['7']", `["q"]`, "7", "*", "'", " ", "[99999999999]", "é"}
	for range 20_000 {
		var text strings.Builder
		for range 1 + random.IntN(6) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		want, wantErr := fieldpath.Parse(text.String())
		got, err := rules.ParsePath(text.String())
		if (err != nil) != (wantErr != nil) || len(got) != len(want) {
			t.Fatalf("%q: got %v (%v), want %v (%v)", text.String(), got, err, want, wantErr)
		}
		for i, s := range want {
			if got[i] != (rules.Segment{Key: s.Field, Index: int(s.Index), IsIndex: s.Type == fieldpath.SegmentIndex}) {
				t.Fatalf("%q: got %#v, want %#v", text.String(), got, want)
			}
		}
	}
}
