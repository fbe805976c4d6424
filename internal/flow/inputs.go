package flow

import (
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// maxKeys bounds the map keys that are tried as first values.
const maxKeys = 8

// A supply says when an input has a value.
type supply uint8

const (
	// never: only the Composition's own patches write the field.
	never supply = iota
	// always: a name or a UID.
	always
	// byUser: the XR's spec, which counts as a first value.
	byUser
	// maybe: an EnvironmentConfig, a provider or another function may write it.
	maybe
)

// An input is a field that the program reads and something else can write.
type input struct {
	location
	supply supply
	// group is the bit of a scenario that says whether a maybe is there.
	group int
	// leftover is set for a status value that is only there at the start.
	leftover bool
	schema   *rules.Schema
}

func (p *program) findInputs(options Options) {
	parents, written := map[string]bool{}, map[string]bool{}
	for of, paths := range p.locations {
		for _, path := range paths {
			for i := 1; i < len(path); i++ {
				parents[location{of, path[:i]}.String()] = true
			}
		}
	}
	for _, in := range p.instructions {
		if !in.dropped {
			written[in.target().String()] = true
		}
	}
	seedGroup, seen := -1, map[string]bool{}
	for _, in := range p.instructions {
		for i := range in.Sources {
			found := p.inputAt(in.source(i), options)
			name := found.String()
			if found.supply == never || parents[name] || seen[name] {
				continue
			}
			seen[name] = true
			// Fields that the program writes can only lend it a first value: one guess covers them all.
			switch {
			case found.supply != maybe:
			case written[name] && seedGroup >= 0:
				found.group = seedGroup
			default:
				found.group = p.unknowns
				p.unknowns++
				if written[name] {
					seedGroup = found.group
				}
			}
			p.inputs = append(p.inputs, found)
		}
	}
}

func (p *program) inputAt(at location, options Options) input {
	in := input{location: at, supply: maybe}
	switch section := at.path[0].Key; {
	case at.place == compose.Environment:
		if !p.environmentIsOpen() {
			in.supply = never
		}
	case at.path.Overlaps(resourceVersion), at.path.Overlaps(generation):
		in.supply = never
	case isIdentity(at.path):
		in.supply = always
	case at.place == compose.XR:
		var declared rules.Presence
		in.schema, declared = p.c.XRField(at.path)
		switch {
		case declared == rules.Absent:
			in.supply = never
		case section == "spec":
			in.supply = byUser
		case section != "status" || compose.IsMachinery(at.path) || slices.ContainsFunc(p.c.Steps, (*compose.Step).IsOpaque):
		case options.LeftoverStatus:
			in.leftover = true
		default:
			in.supply = never
		}
	}
	return in
}

func isIdentity(path rules.Path) bool {
	return slices.Contains([]string{"apiVersion", "kind", "metadata.name", "metadata.uid", "metadata.creationTimestamp"}, path.String())
}

func (p *program) environmentIsOpen() bool {
	return len(tree.List(p.c.Environment, "environmentConfigs")) > 0 || slices.ContainsFunc(p.c.Steps, fillsEnvironment)
}

func fillsEnvironment(step *compose.Step) bool {
	return step.IsOpaque() || (step.Kind == compose.EnvironmentConfigs && loadsConfigs(step))
}

// samples returns the values to try for the inputs, and whether they cover
// every key that a transform singles out.
func (p *program) samples() (samples []any, complete bool) {
	var keys []string
	transforms := false
	for _, in := range p.instructions {
		for _, t := range in.chain {
			transforms = true
			keys = append(keys, t.Keys...)
		}
	}
	if !transforms || len(p.inputs) == 0 {
		return []any{"a"}, true
	}
	samples = []any{"a", int64(1), "1"}
	slices.Sort(keys)
	keys = slices.Compact(keys)
	if len(keys) > 0 {
		samples = append(samples, "none-of-the-keys")
	}
	for _, key := range keys[:min(len(keys), maxKeys)] {
		samples = append(samples, key)
	}
	return samples, len(keys) <= maxKeys
}

// value fits a sample to the input's declared type.
func (in input) value(sample any) any {
	if in.schema == nil && in.path[0].Key != "metadata" {
		return sample
	}
	kind := "string"
	if in.schema != nil {
		kind = in.schema.Type
	}
	if fitsType(sample, kind) {
		return sample
	}
	switch kind {
	case "integer", "number":
		return int64(1)
	case "boolean":
		return true
	case "array":
		return []any{"a"}
	case "object":
		return map[string]any{}
	}
	return "a"
}

func fitsType(value any, kind string) bool {
	if kind == "" || value == nil {
		return true
	}
	actual := tree.TypeOf(value)
	return actual == kind || (actual == "integer" && kind == "number")
}
