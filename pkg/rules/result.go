package rules

import "slices"

// An Action is what the policy made of a finding.
type Action string

// The actions.
const (
	ActionAudit  Action = "audit"
	ActionWarn   Action = "warn"
	ActionRepair Action = "repair"
	ActionDeny   Action = "deny"
)

// A Decision is a finding and its action. Its Path points into the object as
// it was submitted, even if a repair has since moved that field.
type Decision struct {
	Finding
	Action Action
}

// A Failure is a rule that panicked or whose repair did not apply. The rule
// was skipped. Cause holds nothing from the object but paths.
type Failure struct {
	Rule  string
	Cause string
}

// A Result is the outcome of one review.
type Result struct {
	// Object is the submitted object with the edits made.
	Object Object
	// Edits are the changes made, in order, as Apply returns them.
	Edits     []Edit
	Decisions []Decision
	Failures  []Failure
}

// Denied reports whether any decision refuses the write.
func (r Result) Denied() bool {
	return slices.ContainsFunc(r.Decisions, func(d Decision) bool { return d.Action == ActionDeny })
}
