package source

import (
	"errors"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

const unrendered = "this is an unrendered template; pipe the output of `helm template` instead"

var (
	syntaxError   = regexp.MustCompile(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = regexp.MustCompile(`unknown anchor '(.*)' referenced`)
)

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
	line = c.faultyLine(max(line, 1), parts[2])
	if pasted := c.pastedFault(line); pasted != nil {
		pasted.Cause = "invalid YAML: " + pasted.Cause
		return pasted
	}
	return &Problem{Line: line, Cause: "invalid YAML: " + parts[2]}
}

// pastedFault finds what copying from a page or an editor left near a syntax error, which the parser does not name.
func (c *Chunk) pastedFault(near int) *Problem {
	for _, line := range []int{near, near - 1, near + 1} {
		switch text := strings.TrimLeft(c.LineText(line), " "); {
		case strings.HasPrefix(text, "\t") && !c.JSON:
			return &Problem{Line: line, Cause: "this line is indented with a tab; use spaces"}
		case strings.HasPrefix(text, "\u00a0"), strings.Contains(text, ":\u00a0"):
			return &Problem{Line: line, Cause: "this line has a no-break space (U+00A0); use a plain one"}
		case strings.HasPrefix(c.LineText(line), "```"):
			return &Problem{Line: line, Cause: "this line is a Markdown fence; remove it"}
		}
	}
	return nil
}

func (c *Chunk) secondDocument(line int) *Problem {
	if strings.Contains(c.Text, "\r---") {
		return &Problem{Line: line, Cause: "lines end in CR alone, so kubectl would not see this second document; save the file with LF or CRLF"}
	}
	return &Problem{Line: line, Cause: "a second document starts here without a --- on a line of its own"}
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
