package rules

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// A review is one run of the engine over one write.
type review struct {
	in     *Input
	exempt bool
	// repairs are the edits made so far, as their rules wrote them.
	repairs [][]Edit
	// unchanged is the old object written again, for the ratchet.
	unchanged *Input
	result    Result
}

func beingDeleted(object Object) bool {
	return tree.String(object, "metadata", "deletionTimestamp") != ""
}

// mode returns the rule's mode for this write, and whether only its denials remain.
func (r *review) mode(rule *Rule) (mode Mode, skipped bool) {
	mode = r.in.Policy.Rules[rule.ID]
	skipped = skips(r.in.Object, rule.ID)
	if r.exempt || (skipped && (mode != ModeDeny || r.in.Policy.SkipLiftsDenials)) {
		return ModeOff, false
	}
	return mode, skipped
}

func (r *review) mutate(rule *Rule) {
	if !rule.Repairs {
		return
	}
	switch mode, skipped := r.mode(rule); {
	case mode == ModeOff || skipped:
		r.preserve(rule)
	case mode == ModeRepair:
		r.repair(rule, func(Finding) bool { return true }, ActionWarn)
	case mode == ModeDeny:
		// What is left unrepaired is reported when validating.
		r.repair(rule, func(f Finding) bool { return f.Upkeep || f.Recorded }, "")
	default:
		r.report(rule, Action(mode))
		r.preserve(rule)
	}
}

func (r *review) fix(rule *Rule) {
	if mode, skipped := r.mode(rule); rule.Repairs && !skipped && mode != ModeOff && mode != ModeAudit {
		r.repair(rule, func(f Finding) bool { return !f.Upkeep }, ActionWarn)
	}
}

func (r *review) validate(rule *Rule) {
	switch mode, skipped := r.mode(rule); {
	case mode == ModeDeny:
		r.deny(rule, skipped)
	case mode == ModeOff || rule.Repairs:
	case mode == ModeAudit:
		r.report(rule, ActionAudit)
	default:
		r.report(rule, ActionWarn)
	}
}

func (r *review) report(rule *Rule, action Action) {
	findings, _ := r.check(rule, r.in)
	for _, f := range findings {
		if !f.Upkeep {
			r.decide(f, action)
		}
	}
}

// repair applies the wanted repairs, all or none. The other findings get the
// given action, if there is one.
func (r *review) repair(rule *Rule, wanted func(Finding) bool, otherwise Action) {
	findings, ok := r.check(rule, r.in)
	if !ok {
		r.preserve(rule)
		return
	}
	decided := len(r.result.Decisions)
	var edits []Edit
	for _, f := range findings {
		if len(f.Repair) > 0 && wanted(f) {
			edits = append(edits, f.Repair...)
			r.decide(f, ActionRepair)
		} else if otherwise != "" && !f.Upkeep {
			r.decide(f, otherwise)
		}
	}
	if !r.apply(rule, edits) {
		r.result.Decisions = r.result.Decisions[:decided]
		r.preserve(rule)
	}
}

func (r *review) preserve(rule *Rule) {
	if rule.Preserve == nil || r.in.OldObject == nil {
		return
	}
	var edits []Edit
	if r.guard(rule, func() { edits = rule.Preserve(r.in) }) {
		r.apply(rule, edits)
	}
}

func (r *review) deny(rule *Rule, skipped bool) {
	findings, _ := r.check(rule, r.in)
	var tolerated func(Finding) bool
	for _, f := range findings {
		if f.Upkeep {
			continue
		}
		deniable := (f.Proven || len(f.Repair) > 0) && !f.Recorded
		if deniable && tolerated == nil {
			tolerated = r.ratchet(rule)
		}
		if deniable && !tolerated(f) {
			r.decide(f, ActionDeny)
		} else if !skipped {
			r.decide(f, ActionWarn)
		}
	}
}

// ratchet returns a test for the findings that the old object already had.
func (r *review) ratchet(rule *Rule) func(Finding) bool {
	if r.in.Origin != Admission || r.in.OldObject == nil {
		return func(Finding) bool { return false }
	}
	if r.unchanged == nil {
		r.unchanged = r.in.with(r.in.OldObject)
	}
	old, ok := r.check(rule, r.unchanged)
	return func(f Finding) bool {
		// Without the old findings, nothing shows that this one is new.
		return !ok || slices.ContainsFunc(old, func(had Finding) bool {
			return had.Key == f.Key && (had.Proven || len(had.Repair) > 0)
		})
	}
}

func (r *review) check(rule *Rule, in *Input) (findings []Finding, ok bool) {
	ok = r.guard(rule, func() { findings = rule.Check(in) })
	for i := range findings {
		findings[i].Rule = rule.ID
	}
	return findings, ok
}

func (r *review) decide(f Finding, action Action) {
	f.Path = before(f.Path, r.repairs)
	r.result.Decisions = append(r.result.Decisions, Decision{Finding: f, Action: action})
}

func (r *review) apply(rule *Rule, edits []Edit) bool {
	object, applied, err := Apply(r.in.Object, edits)
	if err != nil {
		r.result.Failures = append(r.result.Failures, Failure{Rule: rule.ID, Cause: err.Error()})
		return false
	}
	if len(applied) > 0 {
		r.in = r.in.with(object)
		r.repairs = append(r.repairs, edits)
		r.result.Edits = append(r.result.Edits, applied...)
	}
	return true
}

// guard runs a rule's code and turns its panic into a Failure.
func (r *review) guard(rule *Rule, run func()) (ok bool) {
	defer func() {
		if recovered := recover(); recovered != nil {
			r.result.Failures = append(r.result.Failures, Failure{Rule: rule.ID, Cause: causeOf(recovered)})
		}
	}()
	run()
	return true
}

// causeOf repeats only the runtime's errors, which cannot hold an object's values.
func causeOf(recovered any) string {
	if err, ok := recovered.(runtime.Error); ok {
		return err.Error()
	}
	return fmt.Sprintf("panic with a %T", recovered)
}
