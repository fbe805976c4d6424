package yamledit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// customaryAfter says where people write a key that would otherwise go last.
var customaryAfter = map[string]string{"environment": "kind", "mode": "compositeTypeRef", "policy": "environmentConfigs"}

// end returns the offset after the last line of a block entry or item. Blank
// lines, and comments that are not indented below it, belong to what follows.
func (d *document) end(p place) int {
	start := d.start(p)
	column, end := d.column(start), d.lineEnd(start)
	for at := end; at < len(d.Text); at = d.lineEnd(at) {
		line := strings.TrimRight(d.Text[at:d.lineEnd(at)], " \t\r\n")
		content := strings.TrimLeft(line, " ")
		indent := len(line) - len(content)
		ownList := p.key != nil && indent == column && (content == "-" || strings.HasPrefix(content, "- "))
		closes := isFlow(p.value) && indent == column && strings.IndexAny(content, "]}") == 0
		switch {
		case content == "":
		case indent > column, ownList, closes:
			end = d.lineEnd(at)
		case content[0] != '#':
			return end
		}
	}
	return end
}

// commentsAbove returns where the comment lines directly above an offset's line begin.
func (d *document) commentsAbove(at, floor int) int {
	at = d.lineStart(at)
	for at > floor {
		above := d.lineStart(at - 1)
		if !strings.HasPrefix(strings.TrimLeft(d.Text[above:at], " \t"), "#") {
			break
		}
		at = above
	}
	return at
}

// floor returns where the previous sibling ends, or 0.
func (d *document) floor(p place) int {
	if p.index == 0 {
		return 0
	}
	return d.end(placesIn(p.parent)[p.index-1])
}

func (d *document) addToBlock(parent *yaml.Node, at rules.Segment, lines []string) error {
	places := placesIn(parent)
	if len(places) == 0 {
		return ErrLayout
	}
	column, after := d.column(d.start(places[0])), len(places)-1
	if at.IsIndex {
		after = at.Index - 1
	} else if usual := slices.IndexFunc(places, func(p place) bool { return p.key.Value == customaryAfter[at.Key] }); usual >= 0 {
		after = usual
	}
	if after >= 0 {
		return d.insertLines(d.end(places[after]), column, lines)
	}
	if first := d.start(places[0]); d.startsLine(first) {
		return d.insertLines(d.commentsAbove(first, 0), column, lines)
	}
	return ErrLayout
}

func (d *document) insertLines(at, column int, lines []string) error {
	return d.splice(at, at, d.layOut(at, column, lines))
}

// layOut keeps a missing final line break missing.
func (d *document) layOut(at, column int, lines []string) string {
	var text strings.Builder
	for _, line := range lines {
		if line != "" {
			text.WriteString(strings.Repeat(" ", column))
		}
		text.WriteString(line + d.newline)
	}
	if at == len(d.Text) && d.lineStart(at) != at {
		return d.newline + strings.TrimSuffix(text.String(), d.newline)
	}
	return text.String()
}

// open turns an entry's {} or [] into a block.
func (d *document) open(p place, lines []string, isList bool) error {
	start := d.offset(p.value)
	end := start + strings.IndexAny(d.Text[start:], "]}") + 1
	column := d.column(d.start(p)) + d.mapIndent
	if isList {
		column += d.listIndent - d.mapIndent
	}
	rest := d.lineEnd(end)
	return d.splice(len(strings.TrimRight(d.Text[:start], " \t")), rest, d.Text[end:rest]+d.layOut(rest, column, lines))
}

func (d *document) removeFromBlock(p place) error {
	start, end := d.start(p), d.end(p)
	if !d.startsLine(start) {
		// It shares its line with a dash, which the next entry takes over.
		if p.index+1 == p.size() {
			return ErrLayout
		}
		return d.splice(start, d.start(placesIn(p.parent)[p.index+1]), "")
	}
	return d.cutLines(d.lineStart(start), end)
}

// cutLines removes whole lines, keeping a missing final line break missing.
func (d *document) cutLines(start, end int) error {
	if end == len(d.Text) && d.lineStart(end) != end {
		start = len(strings.TrimSuffix(d.Text[:start], d.newline))
	}
	return d.splice(start, end, "")
}

// empty replaces a block's only entry with {} or [].
func (d *document) empty(parent, only place) error {
	token := "{}"
	if only.key == nil {
		token = "[]"
	}
	start, end := d.start(only), d.end(only)
	if parent.key == nil {
		return d.splice(start, end, token+d.newline)
	}
	colon := d.offset(parent.key)
	colon += strings.IndexByte(d.Text[colon:], ':') + 1
	return d.splice(colon, end, " "+token+d.Text[colon:d.lineStart(start)])
}

// copyOf returns the lines at from, with their comments, as an entry or item
// called as. It is nil if they cannot be taken as they are.
func (d *document) copyOf(from rules.Path, as rules.Segment) []string {
	p, err := d.find(from)
	if from == nil || err != nil || p.inFlow() || (p.key == nil) != as.IsIndex || (p.key != nil && p.key.Value != as.Key) {
		return nil
	}
	start := d.start(p)
	if !d.startsLine(start) {
		return nil
	}
	first := d.lineStart(start)
	if p.key == nil {
		// These comments go when the list is removed; a key's stay where they are.
		first = d.commentsAbove(start, d.floor(p))
		if p.index > 0 {
			first = d.floor(p)
		}
	}
	var lines []string
	for at, end := first, d.end(p); at < end; at = d.lineEnd(at) {
		line := strings.TrimRight(d.Text[at:d.lineEnd(at)], "\r\n")
		lines = append(lines, line[min(d.column(start), len(line)-len(strings.TrimLeft(line, " "))):])
	}
	return lines
}
