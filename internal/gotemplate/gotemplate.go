// Package gotemplate finds the calls in a Go template whose result changes
// from one reconcile to the next.
package gotemplate

import (
	"slices"
	"strings"
	"text/template/parse"
)

// volatile lists Sprig's and the function's own unrepeatable functions.
var volatile = []string{
	"randAlphaNum", "randAlpha", "randAscii", "randNumeric", "randBytes", "randInt", "randomChoice", "shuffle", "uuidv4",
	"now", "bcrypt", "htpasswd", "encryptAES", "genPrivateKey", "genCA", "genSelfSignedCert", "genSignedCert",
}

var (
	fallbacks = []string{"default", "dig", "coalesce", "ternary", "or"}
	// state names what an earlier reconcile left behind.
	state = []string{"resources", "status", "getComposedResource", "getComposedConnectionDetails", "getResourceCondition", "getExtraResources", "extraResources"}
)

// A Call is one use of a volatile function.
type Call struct {
	Function string
	Line     int
}

// UnguardedCalls returns the volatile calls that reach the output without
// being a fallback for observed state. A template that does not parse has none.
func UnguardedCalls(text, leftDelim, rightDelim string) []Call {
	if !slices.ContainsFunc(volatile, func(name string) bool { return strings.Contains(text, name) }) {
		return nil
	}
	parser := parse.New("")
	parser.Mode = parse.SkipFuncCheck
	trees := map[string]*parse.Tree{}
	if _, err := parser.Parse(text, leftDelim, rightDelim, trees); err != nil || trees[""] == nil {
		return nil
	}
	w := walker{trees: trees, variables: map[string]value{}, reported: map[parse.Pos]string{}}
	w.list(trees[""].Root, false)

	var calls []Call
	for at, name := range w.reported {
		calls = append(calls, Call{Function: name, Line: 1 + strings.Count(text[:at], "\n")})
	}
	slices.SortFunc(calls, func(a, b Call) int {
		if a.Line != b.Line {
			return a.Line - b.Line
		}
		return strings.Compare(a.Function, b.Function)
	})
	return slices.Compact(calls)
}

// A value is what is known about an expression.
type value struct {
	observed bool
	// call is a volatile call that it depends on.
	call *parse.IdentifierNode
}

func (v *value) join(other value) {
	v.observed = v.observed || other.observed
	if v.call == nil {
		v.call = other.call
	}
}

type walker struct {
	// trees holds the named templates that have not been walked yet.
	trees     map[string]*parse.Tree
	variables map[string]value
	reported  map[parse.Pos]string
}

func (w *walker) list(list *parse.ListNode, guarded bool) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			if v := w.pipe(n.Pipe, guarded); v.call != nil && len(n.Pipe.Decl) == 0 && !guarded {
				w.reported[v.call.Pos] = v.call.Ident
			}
		case *parse.IfNode:
			w.branch(&n.BranchNode, guarded)
		case *parse.WithNode:
			w.branch(&n.BranchNode, guarded)
		case *parse.RangeNode:
			w.branch(&n.BranchNode, guarded)
		case *parse.TemplateNode:
			if named := w.trees[n.Name]; named != nil && n.Name != "" && !guarded {
				delete(w.trees, n.Name)
				w.list(named.Root, w.pipe(n.Pipe, guarded).observed)
			}
		}
	}
}

func (w *walker) branch(n *parse.BranchNode, guarded bool) {
	guarded = w.pipe(n.Pipe, guarded).observed || guarded
	w.list(n.List, guarded)
	w.list(n.ElseList, guarded)
}

func (w *walker) pipe(pipe *parse.PipeNode, guarded bool) value {
	var v value
	if pipe == nil {
		return v
	}
	for _, command := range pipe.Cmds {
		for _, argument := range command.Args {
			v.join(w.argument(argument, guarded))
		}
		if name, ok := command.Args[0].(*parse.IdentifierNode); ok && v.observed && slices.Contains(fallbacks, name.Ident) {
			v.call = nil
		}
	}
	for _, variable := range pipe.Decl {
		assigned := v
		if guarded {
			assigned = value{observed: true}
		}
		w.variables[variable.Ident[0]] = assigned
	}
	return v
}

func (w *walker) argument(node parse.Node, guarded bool) value {
	switch n := node.(type) {
	case *parse.IdentifierNode:
		if slices.Contains(volatile, n.Ident) {
			return value{call: n}
		}
		return names(n.Ident)
	case *parse.StringNode:
		return names(n.Text)
	case *parse.FieldNode:
		return names(n.Ident...)
	case *parse.VariableNode:
		v := w.variables[n.Ident[0]]
		v.join(names(n.Ident[1:]...))
		return v
	case *parse.ChainNode:
		v := w.argument(n.Node, guarded)
		v.join(names(n.Field...))
		return v
	case *parse.PipeNode:
		return w.pipe(n, guarded)
	}
	return value{}
}

func names(idents ...string) value {
	// All of .observed counts, but not the XR's spec or metadata below it.
	whole := len(idents) > 0 && idents[len(idents)-1] == "observed"
	return value{observed: whole || slices.ContainsFunc(idents, func(ident string) bool { return slices.Contains(state, ident) })}
}
