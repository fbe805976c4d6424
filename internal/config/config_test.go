package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

func engine(t *testing.T, text string) (*rules.Engine, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.Engine(path)
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"rule: {}":                                       `unknown field "rule"`,
		"Rules: {}":                                      `unknown field "Rules"`,
		"exempt: {user: [a]}":                            `unknown field "exempt.user"`,
		"rules: {recursoin: warn}":                       `unknown rule "recursoin"`,
		"rules: {recursion: block}":                      `unknown mode "block"`,
		"rules: {recursion: warn, recursion: deny}":      `already set`,
		"rules: {recursion: true}":                       `rules`,
		"exempt: {namespaces: ['']}":                     "is empty",
		"environmentPatches: {source: both}":             `unknown value "both"`,
		"environmentPatches: {functionVersion: latest}":  `"latest" is not a version`,
		"rules:\n  recursion: warn\n bad: [indentation]": "line 2",
	} {
		if _, err := engine(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: want an error with %q, got %v", text, want, err)
		}
	}
}

func TestModes(t *testing.T) {
	for text, want := range map[string]rules.Mode{"": rules.ModeDeny, "# empty\n": rules.ModeDeny, "rules: {recursion: off}": rules.ModeOff, "\uFEFFrules:\r\n  recursion: audit\r\n": rules.ModeAudit} {
		e, err := engine(t, text)
		if err != nil || e.Policy().Rules["recursion"] != want {
			t.Errorf("%q: want %s, got error %v", text, want, err)
		}
	}
}

func TestTheAuditPresetChangesAndRefusesNothing(t *testing.T) {
	values := rulestest.Parse(t, rulestest.Read(t, rulestest.Path("deploy", "presets", "audit.yaml")))
	e, err := engine(t, tree.JSON(values["config"]))
	if err != nil {
		t.Fatal(err)
	}
	for id, mode := range e.Policy().Rules {
		// This one only acts on a directive that removed-keys wrote.
		if (mode == rules.ModeDeny || mode == rules.ModeRepair) && id != "annotation-directive" {
			t.Errorf("%s is still %s", id, mode)
		}
	}
}
