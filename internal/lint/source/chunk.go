package source

import (
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const unrendered = "this is an unrendered template; pipe the output of `helm template` instead"

var (
	syntaxError   = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
	// jsonOnly matches what JSON allows in a string and the YAML parser does not.
	jsonOnly = regexp.MustCompile(`\\u[dD][89a-fA-F]|\\/|[\x{7F}-\x{9F}\x{2028}\x{2029}\x{FFFE}\x{FFFF}]`)
)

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
			return nil, &Problem{Line: node.Line, Cause: "a second document starts here without a --- on a line of its own"}
		}
	}
}

func isKubernetes(root *yaml.Node) bool {
	kind, _, _ := Child(root, "kind")
	apiVersion, _, _ := Child(root, "apiVersion")
	return kind != nil && apiVersion != nil
}

// explain names the line and the cause, and quotes nothing from the file.
func (c *Chunk) explain(err error) *Problem {
	problem, placed := errors.AsType[*Problem](err)
	if !placed {
		problem = c.explainSyntax(err)
	}
	if line := c.templateLine(problem.Line); line > 0 {
		problem.Line, problem.Cause = line, unrendered
	}
	problem.Line += c.Line - 1
	return problem
}

func (c *Chunk) explainSyntax(err error) *Problem {
	lineAt := func(offset int) int { return len(LineStarts(c.Text[:max(offset, 0)])) }
	if at := firstUnprintable(c.Text); at >= 0 && !c.JSON {
		return &Problem{Line: lineAt(at), Cause: "this line has a control character, or is not UTF-8"}
	}
	if anchor := unknownAnchor.FindStringSubmatch(err.Error()); anchor != nil {
		return &Problem{Line: lineAt(strings.Index(c.Text, "*"+anchor[1])), Cause: "this alias has no anchor; quote a value that starts with *"}
	}
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return &Problem{Line: 1, Cause: err.Error()}
	}
	line, _ := strconv.Atoi(parts[1])
	if strings.Contains(parts[2], "max depth") {
		return &Problem{Line: max(line, 1), Cause: tree.ErrTooDeep.Error()}
	}
	return &Problem{Line: c.faultyLine(max(line, 1), parts[2]), Cause: "invalid YAML: " + parts[2]}
}

// faultyLine finds the line of a misplaced key or item, where the parser names
// the start of the enclosing block: the first that the text cannot be read up to.
func (c *Chunk) faultyLine(named int, cause string) int {
	if !strings.Contains(cause, "did not find expected key") && !strings.Contains(cause, "did not find expected '-'") {
		return named
	}
	starts := c.Starts()
	return named + sort.Search(len(starts)-named, func(i int) bool {
		err := yaml.Unmarshal([]byte(c.Text[:starts[named+i]]), new(yaml.Node))
		return err != nil && strings.Contains(err.Error(), cause)
	})
}

// templateLine returns a line near the problem that holds a template action, or 0.
func (c *Chunk) templateLine(near int) int {
	for _, line := range []int{near, near - 1, near + 1} {
		text := strings.TrimLeft(c.LineText(line), " \t-")
		if strings.HasPrefix(text, "{{") || strings.Contains(text, ": {{") {
			return line
		}
	}
	return 0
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
