package kubeobject

import "github.com/trimtab-dev/trimtab/internal/tree"

const sourceShape = `{"apiVersion": "", "kind": "", "name": "", "namespace": "", "fieldPath": ""}`

var objectFields = tree.Shape(`{"metadata": {"name": "", "namespace": "", "annotations": {}}, "spec": {
	"managementPolicies": [""], "managementPolicy": "", "providerConfigRef": {"kind": "", "name": ""},
	"references": [{"toFieldPath": "", "patchesFrom": ` + sourceShape + `, "dependsOn": ` + sourceShape + `}],
	"forProvider": {"manifest": {"apiVersion": "", "kind": "", "metadata": {"name": "", "namespace": "", "labels": {}, "annotations": {}}}}}}`)

// Mistyped reports whether a field that the model reads has the wrong type,
// and so reads as absent. The API server refuses such an Object.
func (o *Object) Mistyped() bool {
	return !tree.Conforms(o.Raw, objectFields)
}
