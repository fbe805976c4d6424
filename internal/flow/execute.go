package flow

import (
	"errors"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/transform"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

var (
	errTooLarge = errors.New("the value outgrew every literal")
	errBudget   = errors.New("the budget is spent")
)

// execute runs one patch, and reports whether its sources were there.
func (p *pass) execute(in *instruction, observed, desired map[string]any) (found bool, err error) {
	if p.work.charge(1); p.work.spent() {
		return false, errBudget
	}
	value, found := p.read(in, observed)
	if !found {
		return false, nil
	}
	trace := &p.traces[in.index]
	trace.sawInput(value, p.round)
	for _, t := range in.chain {
		if value, err = t.Apply(value); err != nil {
			return true, err
		}
		if text, _ := value.(string); len(text) > p.maxSize {
			return true, errTooLarge
		}
	}
	result := weigh(value)
	trace.output.saw(result, p.round)
	p.work.charge(len(in.chain) + (trace.input.last.size+result.size)/bytesPerUnit)
	if result.size > p.maxSize {
		return true, errTooLarge
	}
	return true, p.write(in, value, desired)
}

func (p *pass) read(in *instruction, observed map[string]any) (any, bool) {
	from := observed
	switch in.From {
	case compose.XR:
		from = p.observedXR
	case compose.Environment:
		from = p.environment
	default:
	}
	values := make([]any, len(in.Sources))
	for i, source := range in.Sources {
		value, ok := source.Get(from)
		if !ok {
			return nil, false
		}
		if p.c.Pipeline && in.From != compose.Environment {
			values[i] = transform.Floats(value)
		} else {
			values[i] = tree.Copy(value)
		}
	}
	if in.Combines() {
		return values, true
	}
	return values[0], true
}

func (p *pass) write(in *instruction, value any, desired map[string]any) error {
	if in.dropped {
		return nil
	}
	if _, isKey := compose.MetadataKey(in.Target); in.To != compose.Environment && isKey && !fitsType(value, "string") {
		return errCannotWrite
	}
	merge := in.Merge
	if p.c.Pipeline && p.release(in.step)&compose.SinceV04 == 0 {
		merge = compose.Merge{}
	} else {
		value = transform.Integers(value)
	}
	if merge.Enabled || len(fixed(in.Target)) < len(in.Target) {
		p.work.charge(listWriteCost(in, p.traces[in.index].output.last))
	}
	switch in.To {
	case compose.Environment:
		return write(p.environment, in.Target, value, merge)
	case compose.XR:
		return p.writeXR(in, value, merge)
	default:
		return write(desired, in.Target, value, merge)
	}
}

// listWriteCost covers the library's parsing and copying, and its search for
// duplicates, which is quadratic.
func listWriteCost(in *instruction, value weight) int {
	cost := 8 + value.size/32
	if in.Merge.Append {
		cost += value.size * value.size / 1024
	}
	return cost
}

func (p *pass) writeXR(in *instruction, value any, merge compose.Merge) error {
	switch {
	case in.undeclared && !p.c.Pipeline:
		return nil
	case in.undeclared, in.schema != nil && !fitsType(value, in.schema.Type):
		return errCannotWrite
	}
	return write(p.desiredXR, in.Target, value, merge)
}
