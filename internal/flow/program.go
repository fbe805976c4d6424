package flow

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/transform"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A program is one cycle with everything that it depends on, ready to run.
type program struct {
	c     *compose.Composition
	graph *graph
	work  *meter
	// cycle holds the graph nodes of the cycle's ops.
	cycle        []int
	instructions []*instruction
	stages       []stage
	// locations are the fields that the instructions read or write.
	locations map[holder][]rules.Path
	defaults  map[string]any
	inputs    []input
	// unknowns counts the groups of inputs that may or may not be there.
	unknowns int
	// literalSize is the size of the bases and defaults that take part.
	literalSize int
}

// An instruction is an op with its transforms compiled.
type instruction struct {
	op
	// node is its place in the graph, and index its place in the program.
	node, index int
	chain       []transform.Transform
	traits      transform.Traits
	// schema describes a target in the XR, and undeclared is set if its XRD lacks it.
	schema     *rules.Schema
	undeclared bool
}

// A stage is one pipeline step's share of a program.
type stage struct {
	step        *compose.Step
	defaults    map[string]any
	environment []*instruction
	renders     []*render
}

// A render is one template's share of a program.
type render struct {
	template     *compose.Template
	base         map[string]any
	instructions []*instruction
}

func compile(c *compose.Composition, options Options, g *graph, cycle []int, work *meter) *program {
	p := &program{c: c, graph: g, work: work, cycle: cycle, locations: map[holder][]rules.Path{}}
	for i, node := range p.dependencies() {
		in := newInstruction(c, g.ops[node], node, i)
		p.instructions = append(p.instructions, in)
		work.charge(4 * (1 + len(in.chain)))
		for j := range in.Sources {
			p.note(in.source(j))
		}
		p.note(in.target())
	}
	p.defaults = p.trim(tree.Map(c.Environment, "defaultData"), holder{place: compose.Environment})
	p.arrange()
	p.findInputs(options)
	return p
}

func (p *program) note(at location) {
	p.locations[at.holder] = append(p.locations[at.holder], at.path)
}

// dependencies returns the ops that feed the cycle or can stop it, in order.
func (p *program) dependencies() []int {
	g := p.graph
	seen, gated := map[int]bool{}, map[string]bool{}
	var ops []int
	for start := slices.Concat(p.cycle, g.gates[""]); len(start) > 0; {
		found := g.opsAmong(reach(g.prev, start, seen))
		ops, start = append(ops, found...), nil
		for _, node := range found {
			if t := g.ops[node].template; t != nil && !gated[t.Name] {
				gated[t.Name] = true
				start = append(start, g.gates[t.Name]...)
			}
		}
	}
	p.work.charge(len(seen))
	slices.Sort(ops)
	return ops
}

func newInstruction(c *compose.Composition, o op, node, index int) *instruction {
	in := &instruction{op: o, node: node, index: index}
	if o.Combines() {
		in.chain = append(in.chain, transform.Format(tree.String(o.Raw, "combine", "string", "fmt")))
	}
	for _, raw := range o.Transforms {
		in.chain = append(in.chain, transform.Compile(raw))
	}
	for _, t := range in.chain {
		in.traits |= t.Traits
	}
	if o.To == compose.XR {
		schema, presence := c.XRField(o.Target)
		in.schema, in.undeclared = schema, presence == rules.Absent
	}
	return in
}

// arrange sorts the instructions into their steps and templates.
func (p *program) arrange() {
	p.stages = make([]stage, len(p.c.Steps))
	for i, step := range p.c.Steps {
		p.stages[i].step = step
		if step.Kind == compose.EnvironmentConfigs && loadsConfigs(step) {
			p.stages[i].defaults = p.trim(tree.Map(step.Input, "spec", "defaultData"), holder{place: compose.Environment})
		}
	}
	renders := map[*compose.Template]*render{}
	for _, in := range p.instructions {
		if in.template == nil {
			p.stages[in.step.Index].environment = append(p.stages[in.step.Index].environment, in)
			continue
		}
		if renders[in.template] == nil {
			p.addRenders(in.template.Name, renders)
		}
		renders[in.template].instructions = append(renders[in.template].instructions, in)
	}
	for _, s := range p.stages {
		slices.SortFunc(s.renders, func(a, b *render) int { return a.template.Index - b.template.Index })
	}
}

// addRenders adds every template of a resource, since a later base replaces an earlier one.
func (p *program) addRenders(name string, renders map[*compose.Template]*render) {
	for _, t := range p.graph.templates[name] {
		r := &render{template: t}
		if t.Base != nil {
			r.base = p.trim(t.Base, holder{compose.Composed, name})
		}
		renders[t] = r
		p.stages[t.Step.Index].renders = append(p.stages[t.Step.Index].renders, r)
	}
}

// trim keeps the parts of a literal that the program touches.
func (p *program) trim(literal map[string]any, of holder) map[string]any {
	trimmed := map[string]any{}
	for _, path := range p.locations[of] {
		if value, ok := fixed(path).Get(literal); ok && len(fixed(path)) > 0 {
			_ = set(trimmed, fixed(path), tree.Copy(value))
			p.work.charge(weigh(value).size / bytesPerUnit)
		}
	}
	p.literalSize += weigh(trimmed).size
	return trimmed
}

func loadsConfigs(step *compose.Step) bool {
	return len(tree.List(step.Input, "spec", "environmentConfigs")) > 0
}
