package report

import (
	"fmt"
	"strings"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const maxExcerpt = 160

var colours = map[rules.Action]string{rules.ActionDeny: "1;31", rules.ActionRepair: "1;36", rules.ActionWarn: "1;33"}

func (r *Report) text(colour bool) string {
	paint := func(code, text string) string {
		if !colour {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	var b strings.Builder
	counts := map[rules.Action]int{}
	for _, f := range r.Findings {
		counts[f.Action]++
		fmt.Fprintf(&b, "%s: %s %s: %s\n", paint("1", Position(f.File, f.Line, f.Column)), paint(colours[f.Action], string(f.Action)), f.Rule, Plain(f.Path))
		if excerpt := []rune(Plain(f.Excerpt)); len(excerpt) > maxExcerpt {
			fmt.Fprintf(&b, "  %s\n", paint("2", fmt.Sprintf("%d | %s...", f.Line, string(excerpt[:maxExcerpt]))))
		} else if len(excerpt) > 0 {
			fmt.Fprintf(&b, "  %s\n", paint("2", fmt.Sprintf("%d | %s", f.Line, string(excerpt))))
		}
		fmt.Fprintf(&b, "  = %s\n  > %s\n\n", Plain(f.Message), Plain(f.Hint))
	}
	fmt.Fprintf(&b, "%d object(s) checked: %d to deny, %d to repair, %d warning(s)", r.Objects, counts[rules.ActionDeny], counts[rules.ActionRepair], counts[rules.ActionWarn])
	if len(r.Errors) > 0 {
		fmt.Fprintf(&b, "; %d input(s) could not be read", len(r.Errors))
	}
	return b.String() + "\n"
}
