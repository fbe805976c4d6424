// Package ruledoc renders each rule's page, with the examples that its tests run.
package ruledoc

import (
	"embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// examples has a folder for each rule: failing.yaml, passing.yaml and, if they need one, config.yaml.
//
//go:embed testdata
var examples embed.FS

// Example returns one of a rule's example files, or "".
func Example(id, name string) string {
	text, _ := examples.ReadFile(path.Join("testdata", id, name+".yaml"))
	return string(text)
}

// Page returns a rule's page as Markdown.
func Page(rule rules.Rule) string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\n%s. Default mode: `%s`.\n\n%s\n", rule.ID, rule.Summary, rule.Default, rule.Explanation)
	for _, example := range [][2]string{{"config", "Config for the examples"}, {"failing", "Failing example"}, {"passing", "Passing example"}} {
		if text := Example(rule.ID, example[0]); text != "" {
			fmt.Fprintf(&b, "\n## %s\n\n```yaml\n%s```\n", example[1], text)
		}
	}
	return b.String()
}

// Pages returns every page and their index, by file name.
func Pages(catalogue []rules.Rule) map[string]string {
	var index strings.Builder
	index.WriteString("# Rules\n\n`make generate` writes these pages from the rules, and `trimtab rules ID` prints the same text. " +
		"An example's documents are written in order; a name that comes twice is an update.\n\n| Rule | Default | Finds |\n|---|---|---|\n")
	pages := map[string]string{}
	for _, rule := range catalogue {
		pages[rule.ID+".md"] = Page(rule)
		fmt.Fprintf(&index, "| [%s](%[1]s.md) | %s | %s |\n", rule.ID, rule.Default, rule.Summary)
	}
	pages["README.md"] = index.String()
	return pages
}

// Write puts the pages in a folder.
func Write(dir string, catalogue []rules.Rule) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return fmt.Errorf("cannot write the rule pages: %w", err)
	}
	for name, text := range Pages(catalogue) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil { //nolint:gosec // They are docs.
			return fmt.Errorf("cannot write the rule pages: %w", err)
		}
	}
	return nil
}
