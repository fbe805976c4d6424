package source_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/trimtab-dev/trimtab/internal/lint/source"
	"github.com/trimtab-dev/trimtab/internal/rulestest"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

const head = "apiVersion: v1\nkind: A\n"

func objectsOf(file *source.File) []any {
	var objects []any
	for _, chunk := range file.Chunks {
		for _, item := range chunk.Items() {
			objects = append(objects, item.Object)
		}
	}
	return objects
}

func read(text string) *source.File { return source.Read("f", strings.NewReader(text)) }

func TestValuesAreReadAsKubectlReadsThem(t *testing.T) {
	for _, body := range []string{
		"a: [y, n, on, OFF, Yes, 'y', \"on\", !!str no, yEs, ~, null, '', True]",
		"y: 1\nOff: 2\n3: 3\n1.5: 4",
		"a: [010, 0o10, 0x1F, 1_000, 1e3, .5, -0b11, +1, 9007199254740993, 1:30, 1.0, 08, 1.2.3]",
		"a: [2001-12-14, 2001-12-14T21:59:43Z, !!binary aGk=, !custom x]",
		"base: &b {x: 1, z: 1}\nother: &o {x: 2, w: 2}\nlater: {<<: *b, x: 3}\nearlier: {x: 3, <<: *b}\nboth: {<<: [*b, *o]}\nsame: *b",
		"a: |+\n  text\n\nb: >-\n  folded\n  text\nc: 'it''s'\nd: \"\\u00e9\\n\"",
		"a: 1\na: 2",
	} {
		file := read(head + body + "\n")
		if got, want := objectsOf(file), []any{rulestest.Parse(t, head+body+"\n")}; !tree.Equal(got, want) {
			t.Errorf("got  %s %v\nwant %s", tree.JSON(got), file.Problems, tree.JSON(want))
		}
	}
}

func TestTheCorpusIsReadAsKubectlReadsIt(t *testing.T) {
	files, _ := filepath.Glob(rulestest.Shared(t, "corpus", "*", "*"))
	if len(files) == 0 {
		t.Fatal("the corpus is empty")
	}
	for _, name := range files {
		for _, chunk := range read(rulestest.Read(t, name)).Chunks {
			if chunk.Value != nil && !tree.Equal(chunk.Value, rulestest.Parse(t, chunk.Text)) {
				t.Errorf("%s:%d is read differently", name, chunk.Line)
			}
		}
	}
}

func TestFormsOfOneFile(t *testing.T) {
	const a, b = head + "text: é😀/\n", "apiVersion: v1\nkind: B\n"
	const aJSON, bJSON = `{"apiVersion": "v1", "kind": "A", "text": "\u00e9\ud83d\ude00\/"}`, "{\n\t\"apiVersion\": \"v1\",\n\t\"kind\": \"B\"\n}"
	clean := a + "---\n" + b
	utf16 := func(order unicode.Endianness, mark unicode.BOMPolicy) string {
		text, _ := unicode.UTF16(order, mark).NewEncoder().String(clean)
		return text
	}
	for form, text := range map[string]string{
		"CRLF":                  strings.ReplaceAll(clean, "\n", "\r\n"),
		"a BOM":                 "\uFEFF" + clean,
		"files joined with BOM": a + "---\n\uFEFF" + b,
		"UTF-16LE":              utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE":              utf16(unicode.BigEndian, unicode.UseBOM),
		"UTF-16 without a mark": utf16(unicode.LittleEndian, unicode.IgnoreBOM),
		"empty documents":       "---\n---\n# only a comment\n--- # and one here\n" + a + "...\n---\n\n---\n" + b + "---",
		"a directive":           "%YAML 1.1\n---\n" + clean,
		"other YAML":            "- a\n- b\n---\nkey: !Ref value\n? [complex]\n: key\n---\njust text\n---\n" + clean,
		"a JSON stream":         "\t" + aJSON + "\n" + bJSON + "\n",
		"a JSON List":           `{"apiVersion":"v1","kind":"List","items":[` + aJSON + "," + bJSON + `]}`,
		"a List in a List":      "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: A, text: é😀/}, {kind: BList, items: [" + bJSON + "]}]}",
	} {
		file := read(text)
		if got := objectsOf(file); len(file.Problems) > 0 || !tree.Equal(got, objectsOf(read(clean))) {
			t.Errorf("%s: got %s %v", form, tree.JSON(got), file.Problems)
		}
		if encoded, err := file.Encode(); err != nil || !bytes.Equal(encoded, []byte(text)) {
			t.Errorf("%s is not written back as it was: %v", form, err)
		}
	}
}

func TestProblemsHaveALineAndACause(t *testing.T) {
	bomb := "l0: &l0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("l%d: &l%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 9))
	}
	for body, want := range map[string]string{
		"name: {{ .Values.name }}\n":              "6: this is an unrendered template",
		"a: 1\n{{- if .Values.x }}\nb: 2\n":       "7: this is an unrendered template",
		"a:\n  b: 1\n  c: 2\n  d: 3\n e: 4\n":     "10: invalid YAML",
		"a: 1\nb:\n\tc: 2\n":                      "8: invalid YAML: this line is indented with a tab",
		"a:\u00a01\nb: 2\n":                       "6: invalid YAML: this line has a no-break space",
		"a: 1\n```\n":                             "7: invalid YAML: this line is a Markdown fence",
		"a: 1\r---\rb: 2\n":                       "8: lines end in CR alone",
		"a: 1\npassword: *hunter2\n":              "7: this alias has no anchor",
		"a: 1\nb: caf\xe9\n":                      "7: this line has a control character, or is not UTF-8",
		"a: .inf\n":                               "6: JSON cannot hold",
		"a: &a [*a]\n":                            "6: it is nested more than 256",
		"a: " + strings.Repeat("[", 20000) + "\n": "6: it is nested more than 256",
		bomb: "6: its aliases stand for more than",
	} {
		file := read(head + "---\n" + head + body + "---\n" + head)
		if len(file.Problems) != 1 || len(objectsOf(file)) != 2 {
			t.Fatalf("%.40q: want one problem and the other two documents, got %v", body, file.Problems)
		}
		if got := fmt.Sprintf("%d: %s", file.Problems[0].Line, file.Problems[0].Cause); !strings.HasPrefix(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%.40q: got %s", body, got)
		}
	}
	if problems := read(strings.Repeat("#", source.MaxSize+1)).Problems; len(problems) != 1 || !strings.Contains(problems[0].Cause, "32 MiB") {
		t.Errorf("an oversized file: got %v", problems)
	}
}
