package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/trimtab-dev/trimtab/internal/lint/report"
	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

type outcome struct {
	stdout, stderr string
	code           int
}

func trimtab(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	code := run(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), code}
}

func (o outcome) want(t *testing.T, code int, parts ...string) outcome {
	t.Helper()
	if o.code != code {
		t.Errorf("exit %d, want %d: %+v", o.code, code, o)
	}
	for _, part := range parts {
		if !strings.Contains(o.stdout+o.stderr, part) {
			t.Errorf("%q is missing from:\n%s%s", part, o.stdout, o.stderr)
		}
	}
	return o
}

func example(name string) string { return rulestest.Path("examples", name+".yaml") }

// folder writes files, given as name and text in turns.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestExitCodes(t *testing.T) {
	context := example("context")
	trimtab(t, "", "check", context, example("loop")).want(t, 1, "loop.yaml:26:11: deny patch-feedback", "26 |         - type: FromCompositeFieldPath", "1 to deny")
	trimtab(t, "", "check", context, example("ignored-patches")).want(t, 0, "2 to repair")
	trimtab(t, "", "check", "--fail-on", "repair", context, example("ignored-patches")).want(t, 1)
	trimtab(t, rulestest.Read(t, example("recursion")), "check", "-").want(t, 1, "-:12:5: deny recursion")
	trimtab(t, "", "check", "--config", filepath.Join(folder(t, "c.yaml", "rules: {recursion: warn}"), "c.yaml"), example("recursion")).want(t, 0, "warn recursion")
	trimtab(t, "", "check", "missing.yaml", example("recursion")).want(t, 2, "missing.yaml: error: cannot read it", "deny recursion")
	trimtab(t, "", "check").want(t, 2, "give files")
	trimtab(t, "", "check", "--output", "xml", "-").want(t, 2, `unknown --output "xml"`)
	trimtab(t, "", "fix", "--crossplane-version", "new", "-").want(t, 2, `"new"`)
	trimtab(t, "", "rules", "recursion").want(t, 0, "Failing example")
	trimtab(t, "", "rules", "nope").want(t, 2, `unknown rule "nope"`)
	trimtab(t, "", "serve", "--no-cluster", "--listen", "nowhere").want(t, 2, `cannot listen on "nowhere"`)
}

func TestFolders(t *testing.T) {
	object := func(name, value string) string {
		return fmt.Sprintf("{apiVersion: kubernetes.crossplane.io/v1alpha2, kind: Object, metadata: {name: %s}, spec: {forProvider: {manifest: {apiVersion: v1, kind: ConfigMap, metadata: {name: t}, data: {k: %s}}}}}", name, value)
	}
	overlays := folder(t, "prod/o.yaml", object("o", "a"), "test/o.YML", object("o", "b"), ".git/x.yaml", "{{ broken", "notes.txt", "{{ broken", "ci.yaml", "on: push")
	trimtab(t, "", "check", "--fail-on", "warn", overlays, filepath.Join(overlays, "prod")).want(t, 0, "2 object(s)")
	trimtab(t, "", "check", folder(t, "a.yaml", object("a", "a"), "b.yaml", object("b", "b"), "c.yaml", "apiVersion: v1\nkind: A\nname: {{ .name }}")).want(t, 2, "c.yaml:3: error: this is an unrendered", "2 to deny")
}

func TestFormats(t *testing.T) {
	const hostile = "a\n::error::\x1b[2J%0A[x](y){0}\u202e"
	quoted, _ := json.Marshal(hostile)
	dir := folder(t, "a b,c.yaml", strings.Replace(rulestest.Read(t, example("recursion")), "name: replica", "name: "+string(quoted), 1))

	for _, format := range []string{"text", "github"} {
		out := trimtab(t, "", "check", "-o", format, dir).want(t, 1).stdout
		if strings.ContainsAny(out, "\x1b\u202e") || strings.Contains(out, "\n::") {
			t.Errorf("%s: the file's text is not escaped: %q", format, out)
		}
	}
	trimtab(t, "", "check", "-o", "github", dir).want(t, 1, "a b%2Cc.yaml,line=12,col=5,title=trimtab recursion (deny)::", "%250A")

	var parsed report.Report
	if err := json.Unmarshal([]byte(trimtab(t, "", "check", "-o", "json", dir).stdout), &parsed); err != nil || !strings.Contains(parsed.Findings[0].Message, hostile) || parsed.Findings[0].Path != "spec.resources[0].base" {
		t.Errorf("JSON: %v %+v", err, parsed)
	}
	trimtab(t, "", "check", "-o", "json", "-").want(t, 0, `"findings": []`)

	sarif := rulestest.Parse(t, trimtab(t, "", "check", "-o", "sarif", dir).stdout)
	result := tree.List(tree.List(sarif, "runs")[0], "results")[0]
	location := tree.Get(tree.List(result, "locations")[0], "physicalLocation")
	got := []any{sarif["version"], tree.Get(result, "ruleId"), tree.Get(result, "level"), tree.Get(location, "region", "startLine"), filepath.Base(tree.String(location, "artifactLocation", "uri"))}
	if diff := cmp.Diff([]any{"2.1.0", "recursion", "error", int64(12), "a%20b,c.yaml"}, got); diff != "" || strings.Contains(tree.String(result, "message", "text"), "](") {
		t.Errorf("SARIF: %s %v", diff, result)
	}
}

func TestASecretsLineIsNotShown(t *testing.T) {
	writer := func(name, value string) string {
		return "apiVersion: kubernetes.crossplane.io/v1alpha2\nkind: Object\nmetadata: {name: " + name + "}\nspec:\n  forProvider:\n    manifest:\n" +
			"      apiVersion: v1\n      kind: Secret\n      metadata: {name: t}\n      data:\n        k: " + value + "\n"
	}
	oneLine := tree.JSON(rulestest.Parse(t, writer("c", "hunter3")))
	dir := folder(t, "a.yaml", writer("a", "hunter1")+"---\n"+writer("b", "hunter2"), "c.json", oneLine)
	for _, format := range report.Formats() {
		if out := trimtab(t, "", "check", "-o", format, dir).want(t, 1, "two-writers"); strings.Contains(out.stdout+out.stderr, "hunter") {
			t.Errorf("%s: %s", format, out.stdout)
		}
	}
	native := "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec:\n  resources:\n  - name: s\n    base:\n      kind: Secret\n      stringData:\n        k: hunter2\n"
	if out := trimtab(t, native, "fix", "--diff", "--crossplane-version", "2.0", "-").want(t, 0, "+  mode: Pipeline"); strings.Contains(out.stdout, "hunter") {
		t.Errorf("diff: %s", out.stdout)
	}
}

// Each file in testdata is fixed, for the Crossplane that its first line names, and must then equal its .golden.
func TestFix(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join("testdata", "*.yaml"))
	if len(files) == 0 {
		t.Fatal("no cases")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			before, want := rulestest.Read(t, file), rulestest.Read(t, file+".golden")
			version := strings.Fields(before)[2]
			path := filepath.Join(folder(t, "f.yaml", before), "f.yaml")
			fix := []string{"fix", "--crossplane-version", version, example("context"), path}

			trimtab(t, "", append(fix, "--diff")...).want(t, 0, "+++ ")
			if rulestest.Read(t, path) != before {
				t.Error("--diff wrote to the file")
			}
			for range 2 {
				trimtab(t, "", fix...).want(t, 0)
				if diff := cmp.Diff(want, rulestest.Read(t, path)); diff != "" {
					t.Fatal(diff)
				}
			}
			trimtab(t, "", "check", "--fail-on", "repair", example("context"), path).want(t, 0)
			crlf := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
			if diff := cmp.Diff(crlf(want), trimtab(t, crlf(before), append(fix[:4:4], "-")...).stdout); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestFixLeavesWhatItCannotDoSafely(t *testing.T) {
	const head = "apiVersion: apiextensions.crossplane.io/v1\nkind: Composition\nspec:\n"
	for want, text := range map[string]string{
		"shared through an anchor": head + "  environment:\n    environmentConfigs: [{ref: {name: a}}]\n    policy: &p {resolution: Optional}\n  other: *p\n",
		"has no name":              head + "  environment: {defaultData: {a: b}}\n  resources:\n  - base: {kind: A}\n",
		"would be lost":            rulestest.Case(t, "verdicts/admit/composition-dormant-env-fmt.yaml"),
	} {
		args := []string{"fix", "-"}
		if !strings.Contains(want, "anchor") {
			args = append(args, "--crossplane-version", "1.18")
		}
		if out := trimtab(t, text, args...).want(t, 1, "left: ", want); out.stdout != text {
			t.Errorf("%s: the text changed:\n%s", want, out.stdout)
		}
	}
	if out := trimtab(t, "a: [", "fix", "-").want(t, 2, "invalid YAML"); out.stdout != "a: [" {
		t.Errorf("broken input was lost: %q", out.stdout)
	}
}

func TestFixKeepsLinksAndPermissions(t *testing.T) {
	dir := folder(t, "real.yaml", rulestest.Read(t, example("ignored-patches")))
	file, link := filepath.Join(dir, "real.yaml"), filepath.Join(dir, "link.yaml")
	if err := errors.Join(os.Symlink(file, link), os.Chmod(file, 0o400)); err != nil {
		t.Fatal(err)
	}
	trimtab(t, "", "fix", link).want(t, 2, "not a writable file")
	if err := os.Chmod(file, 0o640); err != nil {
		t.Fatal(err)
	}
	trimtab(t, "", "fix", dir).want(t, 0, "fixed: resolve-policy")
	entries, _ := os.ReadDir(dir)
	info, _ := os.Stat(file)
	if _, err := os.Readlink(link); err != nil || len(entries) != 2 || info.Mode().Perm() != 0o640 || !strings.Contains(rulestest.Read(t, file), "resolve: Always") {
		t.Errorf("link: %v, files: %v, mode: %v", err, entries, info.Mode())
	}
}

func TestCorpus(t *testing.T) {
	corpus := rulestest.Shared(t, "corpus")
	var found report.Report
	if err := json.Unmarshal([]byte(trimtab(t, "", "check", "-o", "json", corpus).want(t, 0).stdout), &found); err != nil {
		t.Fatal(err)
	}
	counts := map[string]int{}
	for _, f := range found.Findings {
		counts[fmt.Sprintf("| `%s` | %s |", f.Rule, f.Action)]++
	}
	docs := rulestest.Read(t, rulestest.Path("docs", "accuracy.md"))
	for row, count := range counts {
		if want := fmt.Sprintf("%s %d |", row, count); !strings.Contains(docs, want) {
			t.Errorf("docs/accuracy.md lacks the row %s; read the new findings before adding it", want)
		}
	}

	copied := t.TempDir()
	if err := os.CopyFS(copied, os.DirFS(corpus)); err != nil {
		t.Fatal(err)
	}
	trimtab(t, "", "fix", copied).want(t, 0)
	trimtab(t, "", "check", "--fail-on", "repair", copied).want(t, 0)
	if log := trimtab(t, "", "fix", "--crossplane-version", "2.3", copied).stderr; strings.Contains(log, "layout") {
		t.Errorf("the editor gave up:\n%s", log)
	}
	if again := trimtab(t, "", "fix", "--diff", "--crossplane-version", "2.3", copied); again.stdout != "" {
		t.Errorf("a second fix changes:\n%s", again.stdout)
	}
}
