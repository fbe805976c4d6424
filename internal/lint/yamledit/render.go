package yamledit

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// bare matches text that needs no quotes in any context, unless it reads as another type.
var bare = regexp.MustCompile(`^[A-Za-z][\w./-]*$`)

func isInline(value any) bool {
	return len(tree.Map(value))+len(tree.List(value)) == 0
}

// inline renders a value on one line, in the given quoting where that is possible.
func (d *document) inline(value any, style yaml.Style) string {
	if d.JSON {
		return tree.JSON(value)
	}
	var parts []string
	switch v := value.(type) {
	case string:
		return scalarText(v, style)
	case map[string]any:
		for _, key := range tree.SortedKeys(v) {
			parts = append(parts, scalarText(key, 0)+": "+d.inline(v[key], 0))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case []any:
		for _, item := range v {
			parts = append(parts, d.inline(item, 0))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return tree.JSON(value)
}

func scalarText(text string, style yaml.Style) string {
	if !bare.MatchString(text) || style == yaml.DoubleQuotedStyle {
		return tree.JSON(text)
	}
	if style == yaml.SingleQuotedStyle {
		return "'" + text + "'"
	}
	var read any
	if err := kubeyaml.Unmarshal([]byte(text), &read); err != nil || read != text {
		return tree.JSON(text)
	}
	return text
}

// render returns the lines of a new block entry or item, indented as the document is.
func (d *document) render(as rules.Segment, value any) []string {
	head := "-"
	if !as.IsIndex {
		head = scalarText(as.Key, 0) + ":"
	}
	if isInline(value) {
		return []string{head + " " + d.inline(value, 0)}
	}
	var body []string
	indent := d.mapIndent
	for _, key := range tree.SortedKeys(tree.Map(value)) {
		body = append(body, d.render(rules.Segment{Key: key}, tree.Get(value, key))...)
	}
	for _, item := range tree.List(value) {
		body, indent = append(body, d.render(rules.Segment{IsIndex: true}, item)...), d.listIndent
	}
	lines := []string{head}
	if as.IsIndex {
		lines, body, indent = []string{"- " + body[0]}, body[1:], 2
	}
	for _, line := range body {
		lines = append(lines, strings.Repeat(" ", indent)+line)
	}
	return lines
}

// renderFlow returns a new entry or item for a flow collection whose lines start with indent.
func (d *document) renderFlow(as rules.Segment, value any, indent string) string {
	text := d.inline(value, 0)
	var pretty bytes.Buffer
	if unit := d.jsonIndent(); unit != "" && indent != "" && json.Indent(&pretty, []byte(text), indent, unit) == nil {
		text = strings.ReplaceAll(pretty.String(), "\n", d.newline)
	}
	if as.IsIndex {
		return text
	}
	return d.inline(as.Key, 0) + ": " + text
}
