package composition

import (
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const (
	integerFormatReason = "a function gets numbers as floats, so %d would give %!d(float64=...)"
	integerFormatRemedy = "Use %v, or convert to int64 first."
)

// checkValues follows each value's type through the patches, as far as the XRD
// and defaultData tell it. A write that the XR refuses stops it from composing.
func (m *move) checkValues() *obstacle {
	written := map[string]string{}
	for _, p := range m.source {
		if p.FormatsFloatAsInteger() {
			return &obstacle{p.Path(), integerFormatReason, integerFormatRemedy}
		}
		kind := resultType(p, m.sourceType(p, written))
		if p.To == compose.Environment {
			written[p.Target.String()] = kind
		} else if found := m.checkXRTarget(p, kind); found != nil {
			return found
		}
	}
	return m.checkReaders(written)
}

func (m *move) checkXRTarget(p *compose.Patch, kind string) *obstacle {
	schema, presence := m.c.XRField(p.Target)
	if presence == rules.Absent {
		return &obstacle{p.Path(), fmt.Sprintf("the XRD has no %s, and writing it would stop the XR from composing", p.Target), "Add the field to the XRD."}
	}
	wanted := ""
	if _, isKey := compose.MetadataKey(p.Target); isKey {
		wanted = "string"
	} else if schema != nil {
		wanted = schema.Type
	}
	numeric := func(kind string) bool { return kind == "integer" || kind == "number" }
	if kind == "" || wanted == "" || kind == wanted || (numeric(kind) && numeric(wanted)) {
		return nil
	}
	return &obstacle{
		p.Path(), fmt.Sprintf("%s takes type %s and would get type %s, which stops the XR from composing", p.Target, wanted, kind),
		"Add a convert transform.",
	}
}

// checkReaders finds a resource patch that would begin to format a moved number.
func (m *move) checkReaders(written map[string]string) *obstacle {
	for _, step := range m.c.Steps[m.step.Index:] {
		// From v0.5 a whole number that a patch wrote stays one until its step ends.
		if step == m.step && m.has(compose.SinceV05) {
			continue
		}
		for _, p := range step.Declared {
			if p.From != compose.Environment || !p.FormatsFloatAsInteger() {
				continue
			}
			for _, source := range p.Sources {
				if _, moved := written[source.String()]; moved {
					return &obstacle{p.Path(), integerFormatReason, integerFormatRemedy}
				}
			}
		}
	}
	return nil
}

func (m *move) sourceType(p *compose.Patch, written map[string]string) string {
	source := p.Sources[0]
	if p.From == compose.Environment {
		if kind, ok := written[source.String()]; ok {
			return kind
		}
		value, _ := source.Get(m.c.Environment["defaultData"])
		return tree.TypeOf(value)
	}
	if schema, _ := m.c.XRField(source); schema != nil {
		return schema.Type
	}
	if source.String() == "metadata.generation" {
		return "integer"
	}
	return ""
}

// resultType returns the OpenAPI type that a patch writes, or "" if it is not known.
func resultType(p *compose.Patch, kind string) string {
	if p.Combines() {
		kind = "string"
	}
	for _, t := range p.Transforms {
		switch tree.String(t, "type") {
		case "string":
			kind = "string"
		case "math":
			kind = "number"
		case "convert":
			kind = map[string]string{
				"string": "string", "bool": "boolean", "int": "integer", "int64": "integer",
				"float64": "number", "object": "object", "array": "array",
			}[tree.String(t, "convert", "toType")]
		default:
			kind = ""
		}
	}
	return kind
}
