package flow

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
)

// A graph has an edge path from one op to another if the second can read what
// the first writes. Its first nodes are the ops. The others come in pairs, one
// pair for each field, which keeps the edges linear in the number of ops: the
// first of a pair collects writes at or below the field, the second those at or above it.
type graph struct {
	ops        []op
	next, prev [][]int
	spare      []int
	roots      map[holder]int
	fields     map[fieldKey]int
	// read marks the fields that an op reads as a whole.
	read []bool
	// component numbers the strongly connected components.
	component []int
	// gates are the ops that can stop a resource, or under "" the whole reconcile.
	gates map[string][]int
	// templates are the ones with each resource name, in order.
	templates map[string][]*compose.Template
}

type fieldKey struct {
	parent int
	name   string
}

func newGraph(c *compose.Composition, options Options) *graph {
	count := 0
	eachOp(c, options, func(op) { count++ })
	ops := make([]op, 0, count)
	eachOp(c, options, func(o op) { ops = append(ops, o) })
	g := &graph{
		ops:       ops,
		next:      make([][]int, len(ops), 4*len(ops)),
		prev:      make([][]int, len(ops), 4*len(ops)),
		read:      make([]bool, len(ops), 4*len(ops)),
		roots:     map[holder]int{},
		fields:    map[fieldKey]int{},
		gates:     map[string][]int{},
		templates: map[string][]*compose.Template{},
	}
	for _, t := range c.Templates() {
		g.templates[t.Name] = append(g.templates[t.Name], t)
	}
	for i, o := range ops {
		if resource, ok := o.gate(); ok {
			g.gates[resource] = append(g.gates[resource], i)
		}
		for j := range o.Sources {
			g.addRead(i, o.source(j))
		}
	}
	var effects [3]location
	for i, o := range ops {
		for _, effect := range o.effects(effects[:0]) {
			g.addWrite(i, effect)
		}
	}
	return g
}

func (g *graph) addRead(node int, at location) {
	field := g.field(at)
	g.read[field] = true
	g.link(field, node)
	g.link(field+1, node)
}

// addWrite follows the reads, so that a field which nobody reads costs nothing.
func (g *graph) addWrite(node int, at location) {
	field, ok := g.roots[at.holder]
	if !ok {
		return
	}
	readAbove := false
	for _, s := range fixed(at.path) {
		readAbove = readAbove || g.read[field]
		child, ok := g.fields[fieldKey{field, s.Key}]
		if !ok {
			if readAbove {
				g.link(node, field)
			}
			return
		}
		field = child
	}
	g.link(node, field)
	g.link(node, field+1)
}

func (g *graph) link(from, to int) {
	g.next[from] = g.extend(g.next[from], to)
	g.prev[to] = g.extend(g.prev[to], from)
}

// extend cuts a node's first two edges, which are all that most have, from a shared block.
func (g *graph) extend(edges []int, node int) []int {
	if edges == nil {
		if len(g.spare) < 2 {
			g.spare = make([]int, 4*len(g.ops))
		}
		edges, g.spare = g.spare[:0:2], g.spare[2:]
	}
	return append(edges, node)
}

func (g *graph) addPair() int {
	g.next, g.prev, g.read = append(g.next, nil, nil), append(g.prev, nil, nil), append(g.read, false, false)
	return len(g.next) - 2
}

func (g *graph) field(at location) int {
	node, ok := g.roots[at.holder]
	if !ok {
		node = g.addPair()
		g.roots[at.holder] = node
	}
	for _, s := range fixed(at.path) {
		child, ok := g.fields[fieldKey{node, s.Key}]
		if !ok {
			child = g.addPair()
			g.fields[fieldKey{node, s.Key}] = child
			g.link(child, node)
			g.link(node+1, child+1)
		}
		node = child
	}
	return node
}

// cycles returns the ops of each strongly connected component, by Kosaraju's method.
func (g *graph) cycles() [][]int {
	order, seen := make([]int, 0, len(g.next)), make([]bool, len(g.next))
	var finish func(int)
	finish = func(node int) {
		if seen[node] {
			return
		}
		seen[node] = true
		for _, to := range g.next[node] {
			finish(to)
		}
		order = append(order, node)
	}
	for node := range g.next {
		finish(node)
	}

	g.component = make([]int, len(g.next))
	var cycles [][]int
	var members []int
	for i, root := range slices.Backward(order) {
		if g.component[root] != 0 {
			continue
		}
		g.component[root] = i + 1
		members = append(members[:0], root)
		for at := 0; at < len(members); at++ {
			for _, from := range g.prev[members[at]] {
				if g.component[from] == 0 {
					g.component[from] = i + 1
					members = append(members, from)
				}
			}
		}
		if len(members) > 1 {
			cycles = append(cycles, g.opsAmong(members))
		}
	}
	slices.SortFunc(cycles, slices.Compare)
	return cycles
}

func (g *graph) opsAmong(nodes []int) []int {
	ops := slices.DeleteFunc(slices.Clone(nodes), func(node int) bool { return node >= len(g.ops) })
	slices.Sort(ops)
	return ops
}

// reach adds to seen every node that edges lead to from start, and returns the new ones.
func reach(edges [][]int, start []int, seen map[int]bool) []int {
	var found []int
	add := func(nodes []int) {
		for _, node := range nodes {
			if !seen[node] {
				seen[node] = true
				found = append(found, node)
			}
		}
	}
	add(start)
	for at := 0; at < len(found); at++ {
		add(edges[found[at]])
	}
	return found
}

// ring returns the ops of a shortest cycle from start through allowed ops, or nil.
func (g *graph) ring(start int, allowed func(op int) bool, work *meter) []int {
	via := map[int]int{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		for _, to := range g.next[queue[0]] {
			work.charge(1)
			if _, seen := via[to]; seen || g.component[to] != g.component[start] || (to < len(g.ops) && !allowed(to)) {
				continue
			}
			via[to] = queue[0]
			if to == start {
				return g.trace(start, via)
			}
			queue = append(queue, to)
		}
	}
	return nil
}

func (g *graph) trace(start int, via map[int]int) []int {
	var ring []int
	for node := via[start]; node != start; node = via[node] {
		if node < len(g.ops) {
			ring = append(ring, node)
		}
	}
	ring = append(ring, start)
	slices.Reverse(ring)
	return ring
}
