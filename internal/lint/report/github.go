package report

import (
	"fmt"
	"strings"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// github renders workflow commands, which show on the pull request's lines.
func (r *Report) github() string {
	var b strings.Builder
	annotate := func(level, file string, line, column int, title, message string) {
		fmt.Fprintf(&b, "::%s file=%s,", level, escapeProperty.Replace(Plain(file)))
		if line > 0 {
			fmt.Fprintf(&b, "line=%d,col=%d,", line, max(column, 1))
		}
		fmt.Fprintf(&b, "title=%s::%s\n", escapeProperty.Replace(title), escapeData.Replace(message))
	}
	for _, f := range r.Findings {
		annotate(level(f.Action), f.File, f.Line, f.Column, fmt.Sprintf("trimtab %s (%s)", f.Rule, f.Action), f.sentence())
	}
	for _, e := range r.Errors {
		annotate("error", e.File, e.Line, 0, "trimtab", Plain(e.Message))
	}
	return b.String()
}

// level is the same word in GitHub's commands and in SARIF.
func level(action rules.Action) string {
	if action == rules.ActionDeny {
		return "error"
	}
	return "warning"
}
