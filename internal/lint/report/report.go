// Package report prints findings as text, JSON, SARIF and GitHub annotations.
package report

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A Finding is one row of a report.
type Finding struct {
	// File is the input's name, or in an audit the stored object's.
	File string `json:"file"`
	// Line and Column are 0 for a stored object.
	Line    int          `json:"line"`
	Column  int          `json:"column"`
	Object  string       `json:"object"`
	Rule    string       `json:"rule"`
	Action  rules.Action `json:"action"`
	Path    string       `json:"path"`
	Message string       `json:"message"`
	Hint    string       `json:"hint"`
	// Excerpt is the line at fault, or "" if it may hold a Secret's value.
	Excerpt string `json:"-"`
}

// An Error is an input that could not be read.
type Error struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// A Report is the outcome of a check or an audit.
type Report struct {
	Findings []Finding `json:"findings"`
	Errors   []Error   `json:"errors,omitempty"`
	// Objects counts what the rules were run on.
	Objects int `json:"objects"`
}

// Rows returns what a user should see of an object's result, without positions.
func Rows(object rules.Object, result rules.Result) (rows []Finding, paths []rules.Path) {
	name := rules.RefOf(object).String()
	for _, d := range result.Decisions {
		if !d.Upkeep && d.Action != rules.ActionAudit {
			rows = append(rows, Finding{Object: name, Rule: d.Rule, Action: d.Action, Path: d.Path.String(), Message: d.Message, Hint: d.Hint})
			paths = append(paths, d.Path)
		}
	}
	for _, failure := range result.Failures {
		rows = append(rows, Finding{Object: name, Rule: failure.Rule, Action: rules.ActionWarn, Message: "The rule failed and was skipped: " + failure.Cause, Hint: "Please report this."})
		paths = append(paths, nil)
	}
	return rows, paths
}

// Severities lists the actions from the least to the most severe.
func Severities() []rules.Action {
	return []rules.Action{rules.ActionWarn, rules.ActionRepair, rules.ActionDeny}
}

// Reaches reports whether any finding is at least as severe as threshold.
func (r *Report) Reaches(threshold rules.Action) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool {
		return slices.Index(Severities(), f.Action) >= slices.Index(Severities(), threshold)
	})
}

// Options say how to print a report.
type Options struct {
	Format string
	Colour bool
	// Rules and Version describe the tool in SARIF.
	Rules   []rules.Rule
	Version string
}

// Formats lists the values of Options.Format.
func Formats() []string { return []string{"text", "json", "sarif", "github"} }

// Write prints the report.
func (r *Report) Write(w io.Writer, options Options) error {
	var text string
	switch options.Format {
	case "json":
		return writeJSON(w, &Report{Findings: append([]Finding{}, r.Findings...), Errors: r.Errors, Objects: r.Objects})
	case "sarif":
		return writeJSON(w, r.sarif(options))
	case "github":
		text = r.github()
	default:
		text = r.text(options.Colour)
	}
	_, err := io.WriteString(w, text)
	return err
}

func writeJSON(w io.Writer, document any) error {
	enc := json.NewEncoder(w)
	enc.SetIndent("", "  ")
	enc.SetEscapeHTML(false)
	return enc.Encode(document)
}

// Plain escapes what a terminal or a log viewer would act on instead of showing.
func Plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\t' || unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// Position renders file:line:column, as far as they are known.
func Position(file string, line, column int) string {
	// A line that starts with :: is a command to GitHub's runner.
	if file = Plain(file); strings.HasPrefix(strings.TrimSpace(file), "::") {
		file = "./" + file
	}
	switch {
	case line == 0:
		return file
	case column == 0:
		return fmt.Sprintf("%s:%d", file, line)
	}
	return fmt.Sprintf("%s:%d:%d", file, line, column)
}

func (e Error) String() string {
	return Position(e.File, e.Line, 0) + ": error: " + Plain(e.Message)
}

func (f Finding) sentence() string {
	text := f.Message + " " + f.Hint
	if f.Path != "" {
		text = f.Path + ": " + text
	}
	return Plain(text)
}
