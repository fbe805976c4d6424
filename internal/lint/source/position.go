package source

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// maxMergeSearch bounds the maps that one look-up visits through merge keys.
const maxMergeSearch = 1000

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Child returns a map's entry, and whether it comes through a merge key.
func Child(node *yaml.Node, name string) (key, value *yaml.Node, merged bool) {
	left := maxMergeSearch
	return child(node, name, &left)
}

func child(node *yaml.Node, name string, left *int) (key, value *yaml.Node, merged bool) {
	if *left--; *left < 0 || resolved(node).Kind != yaml.MappingNode {
		return nil, nil, false
	}
	entries := resolved(node).Content
	for i := len(entries) - 2; i >= 0; i -= 2 {
		if entries[i].Tag != "!!merge" {
			if text, ok := keyText(entries[i]); ok && text == name {
				return entries[i], entries[i+1], false
			}
			continue
		}
		sources := []*yaml.Node{entries[i+1]}
		if sources[0].Kind == yaml.SequenceNode {
			sources = sources[0].Content
		}
		for _, source := range sources {
			if key, value, _ := child(source, name, left); key != nil {
				return key, value, true
			}
		}
	}
	return nil, nil, false
}

// Locate returns the file's line and column for a path, or for as much of it as exists.
func (c *Chunk) Locate(path rules.Path) (line, column int) {
	at, node := c.Root, c.Root
	for _, s := range path {
		var key, value *yaml.Node
		if list := resolved(node); !s.IsIndex {
			key, value, _ = Child(node, s.Key)
		} else if list.Kind == yaml.SequenceNode && s.Index < len(list.Content) {
			key, value = list.Content[s.Index], list.Content[s.Index]
		}
		if key == nil {
			break
		}
		at, node = key, value
	}
	return c.Line + at.Line - 1, at.Column
}

// SecretLines returns the chunk's lines, counted from 1, that may hold a Secret's value.
func (c *Chunk) SecretLines() map[int]bool {
	lines := map[int]bool{}
	if c.Root == nil || !strings.Contains(c.Text, "Secret") {
		return lines
	}
	var all []*yaml.Node
	secret := map[*yaml.Node]bool{}
	Walk(c.Root, func(node *yaml.Node) {
		all = append(all, node)
		// A template or a last-applied annotation can hold a whole Secret.
		if strings.Contains(node.Value, "Secret") && (strings.Contains(node.Value, "data:") || strings.Contains(node.Value, `data"`) || strings.Contains(node.Value, "stringData")) {
			secret[node] = true
		}
		if _, kind, _ := Child(node, "kind"); kind != nil && resolved(kind).Value == "Secret" {
			for _, field := range []string{"data", "stringData"} {
				if _, values, _ := Child(node, field); values != nil {
					markAll(values, secret)
				}
			}
		}
	})
	for i, node := range all {
		if !secret[node] || node.Kind != yaml.ScalarNode {
			continue
		}
		// A scalar runs until the next node.
		last := len(c.Starts())
		if next := slices.IndexFunc(all[i+1:], func(n *yaml.Node) bool { return n.Line > node.Line }); next >= 0 {
			last = all[i+1+next].Line - 1
		}
		for line := node.Line; line <= last; line++ {
			lines[line] = true
		}
	}
	return lines
}

// Walk visits every node as written, without following aliases.
func Walk(node *yaml.Node, visit func(*yaml.Node)) {
	visit(node)
	for _, below := range node.Content {
		Walk(below, visit)
	}
}

func markAll(node *yaml.Node, marked map[*yaml.Node]bool) {
	if node = resolved(node); !marked[node] {
		marked[node] = true
		for _, below := range node.Content {
			markAll(below, marked)
		}
	}
}
