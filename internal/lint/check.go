package lint

import (
	"cmp"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/lint/report"
	"github.com/trimtab-dev/trimtab/internal/lint/source"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// Check judges every object as the webhook would judge its creation.
func Check(in *Inputs, engine *rules.Engine) *report.Report {
	out := &report.Report{Errors: in.Errors}
	known := in.Facts()
	secrets := map[*source.Chunk]map[int]bool{}
	in.each(func(file *source.File, chunk *source.Chunk, item source.Item) {
		out.Objects++
		rows, paths := report.Rows(item.Object, engine.Review(rules.Request{Object: item.Object, Origin: rules.File}, known))
		for i := range rows {
			row := &rows[i]
			row.File = file.Name
			row.Line, row.Column = chunk.Locate(item.At.Join(paths[i]))
			if secrets[chunk] == nil {
				secrets[chunk] = chunk.SecretLines()
			}
			if line := row.Line - chunk.Line + 1; !secrets[chunk][line] {
				row.Excerpt = chunk.LineText(line)
			}
		}
		slices.SortStableFunc(rows, func(a, b report.Finding) int { return cmp.Compare(a.Line, b.Line) })
		out.Findings = append(out.Findings, rows...)
	})
	return out
}
