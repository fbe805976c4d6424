// Package rules holds what every Trimtab rule is made of, and the engine that
// runs rules under a policy. It is pure: it has no client, clock or logger.
package rules

// A Rule finds one kind of fault. It never decides what happens: Policy does.
type Rule struct {
	// ID names the rule in messages, the config file and the skip annotation.
	ID string
	// Summary says in one line what the rule finds.
	Summary string
	// Explanation is Markdown: what goes wrong, what the rule does about it,
	// and what it lets pass.
	Explanation string
	// Subjects are the writes that the rule looks at.
	Subjects Subject
	// Default is the mode that applies unless the policy names another.
	Default Mode
	// Repairs is set if a finding can carry a repair. Such rules run while
	// mutating, in catalogue order; the others see the final object.
	Repairs bool
	// Check returns the findings in a stable order. It must not change its input.
	Check func(*Input) []Finding
	// Preserve returns the edits that leave an earlier repair as the old object
	// had it. It runs on updates for which the rule may not, or failed to, repair.
	Preserve func(*Input) []Edit
}

// A Subject is a set of kinds of write.
type Subject uint8

// The kinds of write.
const (
	// Compositions are writes of a Crossplane Composition.
	Compositions Subject = 1 << iota
	// Objects are writes of a provider-kubernetes Object, in either API group.
	Objects
	// Others are writes of any other kind.
	Others
	// Statuses are writes of any kind's status subresource.
	Statuses
)

// A Finding is one fault in one object.
type Finding struct {
	// Rule is the rule's ID. The engine fills it in.
	Rule string
	// Path is the field at fault.
	Path Path
	// Key tells this fault from the rule's others, and survives reordering.
	// An update is denied only for a key that the old object did not have.
	Key string
	// Message says what will go wrong, on one line, without a manifest's values.
	Message string
	// Hint says what to write instead, on one line.
	Hint string
	// Proven is set if the fault is certain. Only a proven finding, or one with
	// a repair, can be denied.
	Proven bool
	// Repair holds the edits that remove the fault, to be applied in order.
	Repair []Edit
	// Recorded is set if the old object carries this repair, which then is kept
	// up to date even in deny mode.
	Recorded bool
	// Upkeep is set if the repair only maintains Trimtab's own marks. It is
	// applied without a warning and is never denied.
	Upkeep bool
}

// String renders the finding on one line: rule, path, message and hint.
func (f Finding) String() string {
	text := f.Rule + ": "
	if len(f.Path) > 0 {
		text += f.Path.String() + ": "
	}
	text += f.Message
	if f.Hint != "" {
		text += " " + f.Hint
	}
	return text
}
