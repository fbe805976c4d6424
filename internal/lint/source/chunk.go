package source

import (
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// jsonOnly matches what JSON allows in a string and the YAML parser does not.
var jsonOnly = regexp.MustCompile(`\\u[dD][89a-fA-F]|\\/|[\x{7F}-\x{9F}\x{2028}\x{2029}\x{FFFE}\x{FFFF}]`)

// A Chunk is the text of one document.
type Chunk struct {
	Text string
	// Line is the line of the file on which it starts.
	Line int
	JSON bool
	// Root and Value are nil unless it is a Kubernetes object or list.
	Root  *yaml.Node
	Value rules.Object

	// inert is set for a separator or directives.
	inert  bool
	starts []int
}

// An Item is one object in a chunk.
type Item struct {
	// At leads to it from the chunk's root: through items, in a List.
	At     rules.Path
	Object rules.Object
}

// With returns the chunk with another text.
func (c *Chunk) With(text string) (*Chunk, error) {
	next, aliasBudget := &Chunk{Text: text, Line: c.Line, JSON: c.JSON}, MaxAliased
	if problem := next.parse(&aliasBudget); problem != nil {
		return nil, problem
	}
	return next, nil
}

// Items returns the chunk's objects.
func (c *Chunk) Items() []Item {
	return appendItems(nil, nil, c.Value)
}

func appendItems(items []Item, at rules.Path, object rules.Object) []Item {
	list, hasItems := object["items"].([]any)
	if kind := tree.String(object, "kind"); !hasItems || !strings.HasSuffix(kind, "List") {
		if kind == "" {
			return items
		}
		return append(items, Item{At: at, Object: object})
	}
	for i, item := range list {
		items = appendItems(items, at.Field("items").Index(i), tree.Map(item))
	}
	return items
}

func (c *Chunk) parse(aliasBudget *int) *Problem {
	if c.inert {
		return nil
	}
	root, err := c.parseNodes()
	if err != nil {
		return c.explain(err)
	}
	if root == nil || !isKubernetes(root) {
		return nil
	}
	var value any
	if c.JSON {
		value, err = tree.Decode([]byte(c.Text))
	} else {
		value, err = (&converter{aliasBudget: aliasBudget}).convert(root, 1)
	}
	if err != nil {
		return c.explain(err)
	}
	c.Root, c.Value = root, tree.Map(value)
	return nil
}

func (c *Chunk) parseNodes() (*yaml.Node, error) {
	text := c.Text
	if c.JSON {
		// The nodes only give positions, so any stand-in of the same width will do.
		text = jsonOnly.ReplaceAllStringFunc(text, func(match string) string {
			if match[0] == '\\' {
				return map[int]string{2: `\\`, 4: `\u00`}[len(match)]
			}
			return "?"
		})
		// YAML allows a tab only between tokens inside the braces.
		body := strings.TrimSpace(text)
		lead := strings.Index(text, body)
		text = strings.ReplaceAll(text[:lead], "\t", " ") + body
	}
	dec := yaml.NewDecoder(strings.NewReader(text))
	var root *yaml.Node
	for {
		var document yaml.Node
		if err := dec.Decode(&document); errors.Is(err, io.EOF) {
			return root, nil
		} else if err != nil {
			return nil, err
		}
		switch node := document.Content[0]; {
		case node.Tag == "!!null":
		case root == nil:
			root = node
		default:
			return nil, c.secondDocument(node.Line)
		}
	}
}

func isKubernetes(root *yaml.Node) bool {
	kind, _, _ := Child(root, "kind")
	apiVersion, _, _ := Child(root, "apiVersion")
	return kind != nil && apiVersion != nil
}

// Starts returns the offset of each of the chunk's lines.
func (c *Chunk) Starts() []int {
	if c.starts == nil {
		c.starts = LineStarts(c.Text)
	}
	return c.starts
}

// LineText returns one of the chunk's lines, counted from 1, without its line break.
func (c *Chunk) LineText(line int) string {
	starts := c.Starts()
	if line < 1 || line > len(starts) {
		return ""
	}
	end := len(c.Text)
	if line < len(starts) {
		end = starts[line]
	}
	return strings.TrimRight(c.Text[starts[line-1]:end], "\r\n")
}
