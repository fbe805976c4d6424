package compose

import "github.com/trimtab-dev/trimtab/internal/tree"

const (
	patchesShape = `[{"type": "", "fromFieldPath": "", "toFieldPath": "", "patchSetName": "",
		"policy": {"fromFieldPath": "", "toFieldPath": "", "mergeOptions": {"keepMapValues": true, "appendSlice": true}},
		"combine": {"variables": [{"fromFieldPath": ""}], "string": {"fmt": ""}},
		"transforms": [{"type": "", "map": {}, "match": {"patterns": [{"type": "", "literal": "", "regexp": ""}]}, "convert": {"toType": ""},
			"math": {"type": "", "multiply": 1, "clampMin": 1, "clampMax": 1},
			"string": {"type": "", "fmt": "", "convert": "", "trim": "", "regexp": {"match": ""}}}]}]`
	selectionShape = `"compositionRef": {"name": ""}, "compositionSelector": {"matchLabels": {}}`
	inputShape     = `"environment": {"defaultData": {}, "environmentConfigs": [{}], "patches": ` + patchesShape + `},
		"patchSets": [{"name": "", "patches": ` + patchesShape + `}],
		"resources": [{"name": "", "patches": ` + patchesShape + `,
			"base": {"apiVersion": "", "kind": "", "metadata": {}, "spec": {` + selectionShape + `, "crossplane": {` + selectionShape + `}}}}]`
)

var (
	inputFields = tree.Shape(`{` + inputShape + `}`)
	ownFields   = tree.Shape(`{"metadata": {"name": ""}, "spec": {"mode": "", "compositeTypeRef": {"apiVersion": "", "kind": ""},
		"environment": {"defaultData": {}, "environmentConfigs": [{}]}, "pipeline": [{"functionRef": {"name": ""}, "input": {}}]}}`)
)

// Doubt returns a reason to prove nothing about the Composition, or "". The
// model reads a mistyped field as absent, which can make a loop appear.
func (c *Composition) Doubt() string {
	conforms := tree.Conforms(c.raw, ownFields)
	for _, step := range c.Steps {
		if step.Kind == Native || step.Kind == PatchAndTransform {
			conforms = conforms && tree.Conforms(step.Input, inputFields)
		}
	}
	if conforms {
		return ""
	}
	return "a field of the Composition has the wrong type"
}
