package rules

import "fmt"

// An Engine runs a catalogue of rules under a policy. It is safe for concurrent use.
type Engine struct {
	catalogue []Rule
	policy    Policy
}

// NewEngine returns an engine, or an error that names what is wrong with the policy.
func NewEngine(catalogue []Rule, policy Policy) (*Engine, error) {
	complete, err := policy.complete(catalogue)
	if err != nil {
		return nil, fmt.Errorf("invalid policy: %w", err)
	}
	return &Engine{catalogue: catalogue, policy: complete}, nil
}

// Policy returns the policy with its defaults filled in. Do not change it.
func (e *Engine) Policy() Policy { return e.policy }

// Mutate runs the rules that repair. It never denies. Facts may be nil.
func (e *Engine) Mutate(request Request, facts Facts) Result {
	return e.run(request, facts, (*review).mutate)
}

// Validate judges the final object. It never edits.
func (e *Engine) Validate(request Request, facts Facts) Result {
	return e.run(request, facts, (*review).validate)
}

// Review mutates and then validates, as the API server would.
func (e *Engine) Review(request Request, facts Facts) Result {
	return e.run(request, facts, (*review).mutate, (*review).validate)
}

// Fix makes every repair that a review would report, also those that the
// policy only warns about or denies. It is meant for files.
func (e *Engine) Fix(request Request, facts Facts) Result {
	return e.run(request, facts, (*review).fix)
}

func (e *Engine) run(request Request, facts Facts, phases ...func(*review, *Rule)) Result {
	if facts == nil {
		facts = noFacts{}
	}
	if request.Origin == Stored {
		request.OldObject = request.Object
	}
	r := &review{
		in:     &Input{Request: request, Facts: facts, Policy: &e.policy},
		exempt: e.policy.Exempt.cover(request),
	}
	if !beingDeleted(request.Object) {
		subject := request.subject()
		for _, phase := range phases {
			for i := range e.catalogue {
				if rule := &e.catalogue[i]; rule.Subjects&subject != 0 {
					phase(r, rule)
				}
			}
		}
	}
	r.result.Object = r.in.Object
	return r.result
}
