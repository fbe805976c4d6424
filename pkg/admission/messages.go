package admission

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	// warningBudget is just under half of the 4,096 characters after which the
	// API server cuts every warning of a request; two calls share those.
	warningBudget = 1900
	maxWarning    = 700
	maxDenial     = 2000
	maxDenials    = 10
)

// forcesDeletion matches the phrases on which Flux deletes the live object.
var forcesDeletion = regexp.MustCompile(`(?i)(is)\s+(immutable)|(immutable)\s+(field)`)

func warnings(result rules.Result) []string {
	var all []string
	for _, failure := range result.Failures {
		all = append(all, fmt.Sprintf("%s: the rule failed and was skipped: %s", failure.Rule, failure.Cause))
	}
	for _, d := range result.Decisions {
		if d.Action == rules.ActionRepair && !d.Upkeep {
			all = append(all, d.Rule+": repaired "+strings.TrimPrefix(d.String(), d.Rule+": "))
		}
	}
	// Every rule's first warning comes before any rule's second.
	var later []string
	var warned []string
	for _, d := range result.Decisions {
		switch {
		case d.Action != rules.ActionWarn:
		case slices.Contains(warned, d.Rule):
			later = append(later, d.String())
		default:
			warned, all = append(warned, d.Rule), append(all, d.String())
		}
	}
	all = append(all, later...)

	room := warningBudget
	for i, text := range all {
		all[i] = oneLine(text, maxWarning)
		if room -= len([]rune(all[i])); room < 0 {
			return append(all[:i], fmt.Sprintf("trimtab: %d more findings; `trimtab check` lists them all.", len(all)-i))
		}
	}
	return all
}

// oneLine replaces control characters, since the API server drops a warning that has one.
func oneLine(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	if len(text) <= limit {
		return text
	}
	runes := []rune(text)
	if len(runes) <= limit {
		return text
	}
	// The remedy is at the end.
	return string(runes[:limit*2/3]) + " ... " + string(runes[len(runes)-limit/3+5:])
}

// denial uses 403, because kubectl apply --force and Flux answer a 422 by
// deleting the live object. Crossplane gets 422, on which it goes on to compose the rest of the XR.
func denial(result rules.Result, byCrossplane bool) *status {
	s := &status{Status: "Failure", Code: http.StatusForbidden, Reason: "Forbidden", Details: &details{}}
	if byCrossplane {
		s.Code, s.Reason = http.StatusUnprocessableEntity, "Invalid"
	}
	var lines []string
	for _, d := range result.Decisions {
		if d.Action != rules.ActionDeny || len(lines) == maxDenials {
			continue
		}
		line := harmless(d.String() + describeRepair(d.Repair))
		lines = append(lines, line)
		s.Details.Causes = append(s.Details.Causes, cause{Reason: d.Rule, Message: line, Field: harmless(d.Path.String())})
	}
	s.Message = strings.Join(lines, "\n")
	return s
}

func harmless(text string) string {
	text = oneLine(text, maxDenial)
	for forcesDeletion.MatchString(text) {
		text = forcesDeletion.ReplaceAllString(text, "$1$3-$2$4")
	}
	return text
}

// describeRepair leaves out Trimtab's own marks, which nobody should write by hand.
func describeRepair(edits []rules.Edit) string {
	var steps []string
	for _, edit := range edits {
		if !strings.HasPrefix(edit.Path[len(edit.Path)-1].Key, "trimtab.dev/") {
			steps = append(steps, edit.String())
		}
	}
	if len(steps) == 0 {
		return ""
	}
	return " The repair: " + strings.Join(steps, "; ") + "."
}
