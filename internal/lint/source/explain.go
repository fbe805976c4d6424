package source

import (
	"cmp"
	"errors"
	"regexp"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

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
	problem = cmp.Or(c.near(problem.Line, templateFault), problem)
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
	problem := cmp.Or(c.near(line, c.pastedFault), &Problem{Line: line, Cause: parts[2]})
	problem.Cause = "invalid YAML: " + problem.Cause
	return problem
}

// near returns the first fault on a line or its neighbours, since the parser can be one line off.
func (c *Chunk) near(named int, fault func(text string) string) *Problem {
	for _, line := range []int{named, named - 1, named + 1} {
		if cause := fault(c.LineText(line)); cause != "" {
			return &Problem{Line: line, Cause: cause}
		}
	}
	return nil
}

func templateFault(text string) string {
	if text = strings.TrimLeft(text, " \t-"); strings.HasPrefix(text, "{{") || strings.Contains(text, ": {{") {
		return "this is an unrendered template; pipe the output of `helm template` instead"
	}
	return ""
}

// pastedFault names what copying from a page or an editor leaves behind, which the parser does not.
func (c *Chunk) pastedFault(text string) string {
	switch content := strings.TrimLeft(text, " "); {
	case strings.HasPrefix(content, "\t") && !c.JSON:
		return "this line is indented with a tab; use spaces"
	case strings.HasPrefix(content, "\u00a0"), strings.Contains(content, ":\u00a0"):
		return "this line has a no-break space (U+00A0); use a plain one"
	case strings.HasPrefix(text, "```"):
		return "this line is a Markdown fence; remove it"
	}
	return ""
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
