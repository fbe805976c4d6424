package source

import (
	"encoding/base64"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// MaxAliased is how many values a file's aliases may stand for.
const MaxAliased = 500_000

// booleans are YAML 1.1's, which is what kubectl reads.
var booleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true, "true": true, "True": true, "TRUE": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false, "false": false, "False": false, "FALSE": false,
}

// A converter turns nodes into the values that kubectl would send.
type converter struct {
	aliasBudget *int
	// inAlias counts the aliases being expanded.
	inAlias int
}

func (c *converter) convert(node *yaml.Node, depth int) (any, error) {
	if c.inAlias > 0 {
		// A long scalar costs as much as many short ones once it is hashed or printed.
		if *c.aliasBudget -= 1 + len(node.Value)/64; *c.aliasBudget < 0 {
			return nil, &Problem{Line: node.Line, Cause: fmt.Sprintf("its aliases stand for more than %d values", MaxAliased)}
		}
	}
	if depth > tree.MaxDepth && node.Kind != yaml.ScalarNode {
		return nil, &Problem{Line: node.Line, Cause: tree.ErrTooDeep.Error()}
	}
	switch node.Kind {
	case yaml.AliasNode:
		c.inAlias++
		defer func() { c.inAlias-- }()
		return c.convert(node.Alias, depth+1)
	case yaml.MappingNode:
		return c.mapping(node, depth)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			var err error
			if list[i], err = c.convert(item, depth+1); err != nil {
				return nil, err
			}
		}
		return list, nil
	default:
		return scalar(node)
	}
}

// mapping lets the later entry win, and in kubectl that holds for a merge key too.
func (c *converter) mapping(node *yaml.Node, depth int) (any, error) {
	out := make(map[string]any, len(node.Content)/2)
	for i := 0; i < len(node.Content); i += 2 {
		keyNode := node.Content[i]
		value, err := c.convert(node.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if keyNode.Tag == "!!merge" {
			if !merge(out, value) {
				return nil, &Problem{Line: keyNode.Line, Cause: "a merge key takes a map or a list of maps"}
			}
			continue
		}
		key, ok := keyText(keyNode)
		if !ok {
			return nil, &Problem{Line: keyNode.Line, Cause: "a key must be text, a number or a boolean"}
		}
		out[key] = value
	}
	return out, nil
}

func merge(into map[string]any, value any) bool {
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		if tree.Map(source) == nil {
			return false
		}
		for key, entry := range tree.Map(source) {
			into[key] = entry
		}
	}
	return true
}

func keyText(node *yaml.Node) (string, bool) {
	if node = resolved(node); node.Kind != yaml.ScalarNode {
		return "", false
	}
	value, err := scalar(node)
	if text, ok := value.(string); ok || err != nil || value == nil {
		return text, ok
	}
	return fmt.Sprint(value), true
}

func scalar(node *yaml.Node) (any, error) {
	if len(node.Value) <= 5 && (node.Style == 0 || node.Tag == "!!bool") {
		if truth, ok := booleans[node.Value]; ok {
			return truth, nil
		}
	}
	switch node.Tag {
	case "!!null":
		return nil, nil
	case "!!int", "!!float":
		return number(node)
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(node.Value), ""))
		if err != nil {
			return nil, &Problem{Line: node.Line, Cause: "this !!binary value is not base64"}
		}
		return string(data), nil
	}
	return node.Value, nil
}

func number(node *yaml.Node) (any, error) {
	text := strings.ReplaceAll(node.Value, "_", "")
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return n, nil
	}
	var f float64
	if err := node.Decode(&f); err != nil || math.IsInf(f, 0) || math.IsNaN(f) {
		return nil, &Problem{Line: node.Line, Cause: "JSON cannot hold this number; quote it"}
	}
	return f, nil
}
