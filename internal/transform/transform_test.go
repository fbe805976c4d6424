package transform_test

import (
	"testing"

	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/transform"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

// measured.json holds what function-patch-and-transform v0.10.8 returned for each transform and input.
func TestTheModelMatchesTheFunction(t *testing.T) {
	measured := rulestest.Parse(t, rulestest.Read(t, "testdata/measured.json"))
	if len(tree.List(measured, "cases")) == 0 {
		t.Fatal("no cases")
	}
	for _, c := range tree.List(measured, "cases") {
		for i, input := range tree.List(measured, "inputs") {
			got, err := transform.Compile(tree.Get(c, "transform")).Apply(transform.Floats(input))
			if err != nil {
				got = "FAILS"
			}
			if want := tree.List(c, "results")[i]; !tree.Equal(got, want) {
				t.Errorf("%s of %s: got %s, want %s", tree.JSON(tree.Get(c, "transform")), tree.JSON(input), tree.JSON(got), tree.JSON(want))
			}
		}
	}
}
