package yamledit

import (
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/internal/lint/source"
)

// A document is a chunk being edited. It is parsed again after each change, so positions stay true.
type document struct {
	*source.Chunk
	// shared holds the anchored nodes that an alias refers to.
	shared  map[*yaml.Node]bool
	newline string
	// mapIndent and listIndent are how far the author indents below a key.
	mapIndent, listIndent int
}

func newDocument(chunk *source.Chunk) *document {
	d := &document{newline: "\n", mapIndent: -1, listIndent: -1}
	d.load(chunk)
	if at := strings.IndexAny(chunk.Text, "\r\n"); at >= 0 && chunk.Text[at] == '\r' {
		if d.newline = "\r"; strings.HasPrefix(chunk.Text[at:], "\r\n") {
			d.newline = "\r\n"
		}
	}
	source.Walk(chunk.Root, d.learnIndent)
	if d.mapIndent < 1 {
		d.mapIndent = 2
	}
	d.listIndent = max(d.listIndent, 0)
	return d
}

func (d *document) learnIndent(node *yaml.Node) {
	if node.Kind != yaml.MappingNode || isFlow(node) {
		return
	}
	for _, p := range placesIn(node) {
		switch {
		case isFlow(p.value) || len(p.value.Content) == 0:
		case p.value.Kind == yaml.MappingNode && d.mapIndent < 0:
			d.mapIndent = p.value.Content[0].Column - p.key.Column
		case p.value.Kind == yaml.SequenceNode && d.listIndent < 0:
			d.listIndent = d.column(d.start(placesIn(p.value)[0])) - (p.key.Column - 1)
		}
	}
}

func (d *document) load(chunk *source.Chunk) {
	d.Chunk, d.shared = chunk, map[*yaml.Node]bool{}
	source.Walk(chunk.Root, func(node *yaml.Node) {
		if node.Kind == yaml.AliasNode {
			d.shared[node.Alias] = true
		}
	})
}

func (d *document) splice(start, end int, text string) error {
	if start < 0 || end < start || end > len(d.Text) {
		return ErrLayout
	}
	next, err := d.With(d.Text[:start] + text + d.Text[end:])
	if err != nil || next.Root == nil {
		return d.failure()
	}
	d.load(next)
	return nil
}

// failure blames an anchor where there is one: removing it breaks its aliases.
func (d *document) failure() error {
	if len(d.shared) > 0 {
		return ErrShared
	}
	return ErrLayout
}

// offset returns where a node starts. The parser counts columns in characters.
func (d *document) offset(node *yaml.Node) int {
	at := d.Starts()[min(node.Line, len(d.Starts()))-1]
	if at == 0 {
		at = len(d.Text) - len(strings.TrimPrefix(d.Text, "\uFEFF"))
	}
	for range node.Column - 1 {
		_, size := utf8.DecodeRuneInString(d.Text[at:])
		at += size
	}
	return at
}

// start returns where an entry's key or an item's dash stands.
func (d *document) start(p place) int {
	at := d.offset(p.first())
	if p.key != nil || p.inFlow() {
		return at
	}
	for at > 0 {
		line := d.lineStart(at - 1)
		before, _, _ := strings.Cut(d.Text[line:at], "#")
		if before = strings.TrimRight(before, " \t\r\n"); before != "" {
			return line + len(before) - 1
		}
		at = line
	}
	return at
}

func (d *document) lineStart(at int) int {
	if at > 0 && at < len(d.Text) && d.Text[at] == '\n' && d.Text[at-1] == '\r' {
		at--
	}
	return strings.LastIndexAny(d.Text[:at], "\r\n") + 1
}

// lineEnd returns the offset after the line break.
func (d *document) lineEnd(at int) int {
	next := strings.IndexAny(d.Text[at:], "\r\n")
	switch {
	case next < 0:
		return len(d.Text)
	case strings.HasPrefix(d.Text[at+next:], "\r\n"):
		return at + next + 2
	}
	return at + next + 1
}

func (d *document) column(at int) int { return at - d.lineStart(at) }

func (d *document) startsLine(at int) bool {
	return strings.Trim(d.Text[d.lineStart(at):at], " \t") == ""
}

// scalarSpan returns the text of a scalar on one line. An omitted value has an empty span after its colon.
func (d *document) scalarSpan(p place) (start, end int, ok bool) {
	node := p.value
	if node.Kind != yaml.ScalarNode || node.Anchor != "" {
		return 0, 0, false
	}
	start = d.offset(node)
	quote := map[yaml.Style]string{yaml.SingleQuotedStyle: "'", yaml.DoubleQuotedStyle: `"`}[node.Style]
	written := quote + node.Value + quote
	return start, start + len(written), strings.HasPrefix(d.Text[start:], written) && (written != "" || p.key != nil)
}
