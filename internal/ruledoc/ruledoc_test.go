package ruledoc_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/ruledoc"
	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/pkg/rules"
	"github.com/trimtab-dev/trimtab/pkg/rules/catalogue"
)

func TestEveryRuleHasExamplesThatFailAndPass(t *testing.T) {
	for _, rule := range catalogue.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			decisions := func(name string) []rules.Decision {
				text := ruledoc.Example(rule.ID, name)
				if text == "" {
					t.Fatalf("testdata/%s/%s.yaml is missing", rule.ID, name)
				}
				result := rulestest.NewCluster(t, ruledoc.Example(rule.ID, "config")).Play(t, text)
				if name == "passing" && result.Denied() {
					t.Errorf("the passing example is denied: %v", result.Decisions)
				}
				return slices.DeleteFunc(result.Decisions, func(d rules.Decision) bool { return d.Rule != rule.ID })
			}
			failing := decisions("failing")
			if len(failing) == 0 {
				t.Fatal("the failing example passes")
			}
			if d := failing[0]; string(d.Action) != string(rule.Default) && !d.Upkeep {
				t.Errorf("the action is %s, and the default mode %s", d.Action, rule.Default)
			}
			for _, d := range failing {
				if !d.Upkeep && (len(d.Path) == 0 || d.Hint == "" || !strings.HasSuffix(d.Message, ".")) {
					t.Errorf("a finding needs a path, a sentence and a hint: %s", d)
				}
			}
			for _, d := range decisions("passing") {
				if !d.Upkeep || failing[0].Upkeep {
					t.Errorf("the passing example fails: %s", d)
				}
			}
		})
	}
}

func TestDocsAreCurrent(t *testing.T) {
	pages := ruledoc.Pages(catalogue.Rules())
	files, err := os.ReadDir(rulestest.Path("docs", "rules"))
	if err != nil || len(files) != len(pages) {
		t.Fatalf("docs/rules has %d pages, not %d; run make generate (%v)", len(files), len(pages), err)
	}
	for name, text := range pages {
		if rulestest.Read(t, rulestest.Path("docs", "rules", name)) != text {
			t.Errorf("docs/rules/%s is stale; run make generate", name)
		}
	}
}
