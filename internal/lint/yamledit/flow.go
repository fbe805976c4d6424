package yamledit

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// flowEnd returns the offset after the last character of the entry that starts at at.
func (d *document) flowEnd(at int) int {
	end, depth := at, 0
	for ; at < len(d.Text); at++ {
		switch c := d.Text[at]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\n':
			continue
		case c == '#' && strings.ContainsRune(" \t\r\n", rune(d.Text[at-1])):
			at = d.lineEnd(at) - 1
			continue
		case (c == '"' || c == '\'') && strings.ContainsRune(" \t\r\n[{,:", rune(d.Text[at-1])):
			at = d.closingQuote(at)
		case c == '[' || c == '{':
			depth++
		case depth == 0 && (c == ',' || c == ']' || c == '}'):
			return end
		case c == ']' || c == '}':
			depth--
		}
		end = at + 1
	}
	return len(d.Text)
}

func (d *document) closingQuote(open int) int {
	quote := d.Text[open]
	for at := open + 1; at < len(d.Text); at++ {
		switch {
		case quote == '"' && d.Text[at] == '\\', quote == '\'' && strings.HasPrefix(d.Text[at:], "''"):
			at++
		case d.Text[at] == quote:
			return at
		}
	}
	return len(d.Text) - 1
}

// addToFlow puts a new key first, so that no other line needs a comma.
func (d *document) addToFlow(parent *yaml.Node, at rules.Segment, value any) error {
	places := placesIn(parent)
	if len(places) == 0 {
		open := d.offset(parent)
		open += strings.IndexAny(d.Text[open:], "[{") + 1
		line := d.Text[d.lineStart(open):]
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		if unit := d.jsonIndent(); unit != "" {
			return d.splice(open, open, d.newline+indent+unit+d.renderFlow(at, value, indent+unit)+d.newline+indent)
		}
		return d.splice(open, open, d.renderFlow(at, value, ""))
	}
	neighbour := d.start(places[min(at.Index, len(places)-1)])
	separator, indent := ", ", ""
	if d.startsLine(neighbour) {
		indent = d.Text[d.lineStart(neighbour):neighbour]
		separator = "," + d.newline + indent
	}
	if at.Index < len(places) {
		return d.splice(neighbour, neighbour, d.renderFlow(at, value, indent)+separator)
	}
	end := d.flowEnd(neighbour)
	return d.splice(end, end, separator+d.renderFlow(at, value, indent))
}

func (d *document) removeFromFlow(p place) error {
	places, start := placesIn(p.parent), d.start(p)
	switch {
	case p.index+1 < len(places):
		return d.splice(start, d.start(places[p.index+1]), "")
	case p.index > 0:
		return d.splice(d.flowEnd(d.start(places[p.index-1])), d.flowEnd(start), "")
	}
	end := d.flowEnd(start)
	end = len(d.Text) - len(strings.TrimLeft(d.Text[end:], ", \t\r\n"))
	return d.splice(len(strings.TrimRight(d.Text[:start], " \t\r\n")), end, "")
}

// jsonIndent returns one level of a pretty-printed JSON document's indentation, or "".
func (d *document) jsonIndent() string {
	if !d.JSON || len(d.Root.Content) == 0 {
		return ""
	}
	if first := d.offset(d.Root.Content[0]); d.startsLine(first) {
		return d.Text[d.lineStart(first):first]
	}
	return ""
}
