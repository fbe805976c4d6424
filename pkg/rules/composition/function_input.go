package composition

import (
	"fmt"
	"slices"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// FunctionInput finds input that the API server accepts and the function then
// refuses or ignores. It reads the inputs of patch-and-transform and
// environment-configs steps, and the Function's package tag.
func FunctionInput() rules.Rule {
	return rules.Rule{
		ID:      "function-input",
		Summary: "A function's input is fatal or dropped at run time",
		Explanation: "Nothing validates a step's input until an XR runs. This rule finds a missing `string.type`, `math.type`, pattern type or " +
			"connection detail type, `mergeOptions`, a resource without a name, a patch type, policy or transform that the installed " +
			"function-patch-and-transform lacks, and `policy.resolve` in function-environment-configs.\n\n" +
			"`trimtab fix` repairs those that have one right repair. At admission they are warnings unless the mode is `repair`.",
		Subjects: rules.Compositions,
		Default:  rules.ModeWarn,
		Repairs:  true,
		Check:    checkFunctionInput,
	}
}

// An inputCheck collects the findings of one step.
type inputCheck struct {
	step     *compose.Step
	findings []rules.Finding
}

func checkFunctionInput(in *rules.Input) []rules.Finding {
	var findings []rules.Finding
	for _, step := range compose.Of(in).Steps {
		check := inputCheck{step: step}
		if step.Kind == compose.EnvironmentConfigs {
			check.resolvePolicy()
		}
		if step.Kind == compose.PatchAndTransform {
			check.patchAndTransform()
		}
		findings = append(findings, check.findings...)
	}
	return findings
}

// report keys a finding by its kind and the content at fault, not by its position.
func (c *inputCheck) report(at rules.Path, content any, message, hint string, repair []rules.Edit) {
	c.findings = append(c.findings, rules.Finding{
		Path: at, Key: message + tree.Hash(content), Message: message, Hint: hint, Proven: true, Repair: repair,
	})
}

func (c *inputCheck) resolvePolicy() {
	field := rules.NewPath("spec", "policy", "resolve")
	if _, set := field.Get(c.step.Input); !set {
		return
	}
	removed := field
	if len(tree.Map(c.step.Input, "spec", "policy")) == 1 {
		removed = field[:2]
	}
	c.report(c.step.Path.Join(field), nil, "function-environment-configs has no such field and fails on it.",
		"Remove it: the function resolves at every reconcile.", []rules.Edit{{Op: rules.Remove, Path: c.step.Path.Join(removed)}})
}

func (c *inputCheck) patchAndTransform() {
	for _, p := range c.step.EnvPatches {
		c.environmentType(p)
	}
	for _, p := range c.step.Declared {
		c.defaults(p.Path, p.Raw, compose.MissingDefaults(p))
		c.mergePolicy(p)
		for i, transform := range p.Transforms {
			if c.lacks(compose.Running(transform)) {
				c.report(p.Path().Field("transforms").Index(i), p.Raw,
					fmt.Sprintf("%s lacks the %s transform and fails on it.", c.step.Dialect, tree.String(transform, "string", "type")), "Upgrade the function.", nil)
			}
		}
	}
	for _, t := range c.step.Templates {
		c.defaults(t.Path, t.Name, compose.MissingTemplateDefaults(t))
		if t.Unnamed {
			c.report(t.Path(), t.Base, "The function fails on a resource without a name.", "Give it one that no other resource has.", nil)
		}
	}
	if len(c.step.Templates) == 0 && (len(c.step.EnvPatches) == 0 || c.lacks(compose.SinceV06)) {
		c.report(c.step.Path, nil, "The function fails on an input without resources.", "Add one; from v0.6, environment patches alone will do.", nil)
	}
}

func (c *inputCheck) lacks(releases compose.Releases) bool {
	return c.step.Dialect.Version != "" && c.step.Dialect.Releases != 0 && !c.step.Dialect.Maybe(releases)
}

func (c *inputCheck) defaults(at func() rules.Path, content any, missing []compose.Default) {
	for _, d := range missing {
		name := d.Field[max(len(d.Field)-2, 0):]
		if name[0].IsIndex {
			name = name[1:]
		}
		c.report(at().Join(d.Field), content, fmt.Sprintf("The function has no default for %s and fails without it.", name),
			fmt.Sprintf("Write `%s: %s`.", name[len(name)-1].Key, d.Value), defaultEdits(at(), []compose.Default{d}))
	}
}

func (c *inputCheck) environmentType(p *compose.Patch) {
	accepting := compose.Accepting(p)
	if accepting != 0 && !c.lacks(accepting) {
		return
	}
	at := p.Path().Field("type")
	if p.From == compose.Nowhere {
		c.report(at, p.Raw, "The function fails on this type among environment patches.", "Use FromCompositeFieldPath, ToCompositeFieldPath or their Combine forms.", nil)
		return
	}
	name := typeName(p, c.step.Dialect.Surely(compose.V02))
	c.report(at, p.Raw, fmt.Sprintf("%s fails on %s among environment patches.", c.step.Dialect, p.Type),
		fmt.Sprintf("Write `type: %s`.", name), []rules.Edit{{Path: at, Value: name}})
}

func (c *inputCheck) mergePolicy(p *compose.Patch) {
	policy := tree.Map(p.Raw, "policy")
	name := tree.String(policy, "toFieldPath")
	var field, message string
	switch {
	case policy["mergeOptions"] != nil:
		field, message = "mergeOptions", "The function has no mergeOptions: from v0.4 it fails on them, and before that it overwrites the target."
	case p.Merge.Enabled && c.lacks(compose.SinceV04):
		field, message = "toFieldPath", fmt.Sprintf("%s ignores this policy and overwrites the target.", c.step.Dialect)
	case p.Merge.Enabled && c.lacks(compose.SinceV05) && !slices.Contains([]string{"MergeObject", "AppendArray"}, name):
		field, message = "toFieldPath", fmt.Sprintf("%s fails on the policy %s.", c.step.Dialect, name)
	default:
		return
	}
	at := p.Path().Field("policy", field)
	if field == "mergeOptions" && name != "" {
		c.report(at, p.Raw, message, "Remove them: policy.toFieldPath is already set.", []rules.Edit{{Op: rules.Remove, Path: at}})
	} else if replacement, ok := c.step.Dialect.MergePolicy(p.Merge); ok && p.Merge.Enabled {
		c.report(at, p.Raw, message, fmt.Sprintf("Write `toFieldPath: %s` in the policy.", replacement), mergePolicyEdits(p.Path(), replacement))
	} else {
		c.report(at, p.Raw, message, "Upgrade the function to v0.5 or later and use policy.toFieldPath.", nil)
	}
}

func defaultEdits(at rules.Path, missing []compose.Default) []rules.Edit {
	var edits []rules.Edit
	for _, d := range missing {
		edits = append(edits, rules.Edit{Path: at.Join(d.Field), Value: d.Value})
	}
	return edits
}

func mergePolicyEdits(patch rules.Path, policy string) []rules.Edit {
	return []rules.Edit{
		{Path: patch.Field("policy", "toFieldPath"), Value: policy},
		{Op: rules.Remove, Path: patch.Field("policy", "mergeOptions")},
	}
}
