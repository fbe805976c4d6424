package convert

import (
	"cmp"
	"fmt"

	"github.com/trimtab-dev/trimtab/internal/compose"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// noConfigs matches nothing. The function ignores defaultData unless it has something to load.
var noConfigs = []any{map[string]any{
	"type": "Selector",
	"selector": map[string]any{
		"mode":        "Multiple",
		"matchLabels": []any{map[string]any{"key": "matches-nothing", "type": "Value", "value": "default-data-only"}},
	},
}}

func (j *job) movePatches() {
	source := tree.List(j.object, "spec", "environment", "patches")
	if len(source) == 0 || j.err != nil {
		return
	}
	if j.before.Pipeline {
		j.differs(environment.Field("patches"), "These patches were ignored in Pipeline mode and will now run.")
	}
	if c := compose.Read(j.object, nil, ""); c.FirstOf(compose.PatchAndTransform) == nil {
		index := 0
		for index < len(c.Steps) && c.Steps[index].Kind == compose.EnvironmentConfigs {
			index++
		}
		j.addStep(index, patchAndTransform, "pt.fn.crossplane.io/v1beta1", "Resources")
		step := compose.Read(j.object, j.facts, j.policy.EnvironmentPatches.FunctionVersion).FirstOf(compose.PatchAndTransform)
		if step != nil && !step.Dialect.Maybe(compose.SinceV06) {
			j.err = fmt.Errorf("its patches need a step without resources, which %s lacks", step.Dialect)
		}
	}
	obstacle := j.repair()
	if j.err == nil && len(tree.List(j.object, "spec", "environment", "patches")) > 0 {
		j.err = fmt.Errorf("its environment patches would be lost: %s", cmp.Or(obstacle, "the rule environment-patches leaves them; remove the skip annotation, or the copies that a cluster made"))
	}
	for _, p := range compose.ReadPatches(source, environment.Field("patches"), compose.Environment) {
		j.compareXRWrite(p)
	}
}

func (j *job) addConfigsStep() {
	configs := tree.List(j.before.Environment, "environmentConfigs")
	if len(configs) == 0 && len(tree.Map(j.before.Environment, "defaultData")) == 0 {
		return
	}
	input := j.addStep(0, environmentConfigs, "environmentconfigs.fn.crossplane.io/v1beta1", "Input").Field("spec")
	j.copyField(environment.Field("defaultData"), input.Field("defaultData"))
	if len(configs) == 0 {
		j.edit(rules.Edit{Path: input.Field("environmentConfigs"), Value: noConfigs})
		j.differs(environment.Field("defaultData"), "The function ignores defaultData without environmentConfigs, so the step has a selector that matches nothing.")
		return
	}
	j.copyField(environment.Field("environmentConfigs"), input.Field("environmentConfigs"))
	j.copyField(environment.Field("policy", "resolution"), input.Field("policy", "resolution"))
	if resolve := tree.String(j.before.Environment, "policy", "resolve"); resolve == "IfNotPresent" || (resolve == "" && !j.before.Pipeline) {
		j.differs(environment.Field("policy"), "The function resolves the configs at every reconcile, as `resolve: Always` did; XRs no longer keep their first choice.")
	}
	for i, config := range configs {
		j.compareSelector(environment.Field("environmentConfigs").Index(i), config)
	}
}

func (j *job) compareSelector(at rules.Path, config any) {
	if tree.String(config, "type") != "Selector" {
		return
	}
	if tree.String(j.before.Environment, "policy", "resolution") == "Optional" && tree.String(config, "selector", "mode") != "Multiple" {
		j.differs(at, "`resolution: Optional` may not excuse this selector when it matches nothing.")
	}
	for i, label := range tree.List(config, "selector", "matchLabels") {
		field, err := rules.ParsePath(tree.String(label, "valueFromFieldPath"))
		if schema, _ := j.before.XRField(field); err == nil && schema != nil && schema.Type != "string" {
			j.differs(at.Field("selector", "matchLabels").Index(i), "%s is not a string; Crossplane converted it, and the function fails on it.", field)
		}
	}
}
