package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/facts"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// resourcesFor10KB is how many of these resources make a Composition of about 10 KB.
const resourcesFor10KB = 8

const resource = `{"name":"bucket-N","base":{"apiVersion":"s3.example.org/v1beta1","kind":"Bucket","metadata":{"labels":{"team":"platform","role":"bucket-N"}},
"spec":{"deletionPolicy":"Orphan","providerConfigRef":{"name":"default"},"forProvider":{"region":"eu-west-1","forceDestroy":false,
"keyIdSelector":{"matchControllerRef":true},"rule":[{"id":"expire","days":30,"status":"Enabled"}],"tags":{"owner":"platform"}}}},
"readinessChecks":[{"type":"None"}],"patches":[
{"type":"FromCompositeFieldPath","fromFieldPath":"spec.a","toFieldPath":"spec.forProvider.region"},
{"type":"FromCompositeFieldPath","fromFieldPath":"metadata.name","toFieldPath":"metadata.annotations[crossplane.io/external-name]",
"transforms":[{"type":"string","string":{"type":"Format","fmt":"%s-N"}}]},
{"type":"FromEnvironmentFieldPath","fromFieldPath":"account","toFieldPath":"spec.forProvider.tags.account"},
{"type":"FromCompositeFieldPath","fromFieldPath":"spec.team","toFieldPath":"spec.forProvider.tags.team"},
{"type":"FromCompositeFieldPath","fromFieldPath":"status.o.arnP","toFieldPath":"spec.forProvider.replicateTo"},
{"type":"ToCompositeFieldPath","fromFieldPath":"status.atProvider.arn","toFieldPath":"status.o.arnN"}]}`

// composition returns a Pipeline Composition in which each resource reads the
// one before it. A faulty one has patches to move and no resolve policy.
func composition(name string, resources int, faulty bool) rules.Object {
	list := make([]string, resources)
	for i := range list {
		list[i] = strings.NewReplacer("-N", fmt.Sprint("-", i), "arnN", fmt.Sprint("arn", i+1), "arnP", fmt.Sprint("arn", i)).Replace(resource)
	}
	const patches = `"patches":[{"type":"FromCompositeFieldPath","fromFieldPath":"spec.team","toFieldPath":"team"},{"type":"ToCompositeFieldPath","fromFieldPath":"account","toFieldPath":"status.a"}]`
	environment, input := `"policy":{"resolve":"Always"}`, `"environment":{`+patches+`},`
	if faulty {
		environment, input = patches, ""
	}
	object, _ := tree.Decode(fmt.Appendf(nil, `{"apiVersion":"apiextensions.crossplane.io/v1","kind":"Composition","metadata":{"name":%q},"spec":{
"compositeTypeRef":{"apiVersion":"example.org/v1","kind":"XA"},"environment":{"environmentConfigs":[{"type":"Reference","ref":{"name":"platform"}}],%s},"mode":"Pipeline",
"pipeline":[{"step":"render","functionRef":{"name":"pt-new"},"input":{"apiVersion":"pt.fn.crossplane.io/v1beta1","kind":"Resources",%s"resources":[%s]}}]}}`,
		name, environment, input, strings.Join(list, ",")))
	return object
}

// typicalObject returns a recorded Object in its steady state, with its status and managedFields.
func typicalObject(name string) (rules.Object, error) {
	text, err := os.ReadFile(lab.Path("testdata", "cases", "reviews", "merge-patch-remove-label", "06-user-removes-label.json"))
	if err != nil {
		return nil, err
	}
	review, err := tree.Decode([]byte(strings.ReplaceAll(string(text), "sample-namespace", name)))
	return tree.Map(review, "request", "oldObject"), err
}

func contextFacts() (*facts.Index, error) {
	objects, err := lab.Load(lab.Path("testdata", "cases", "context.yaml"))
	index := facts.NewIndex()
	for _, object := range objects {
		index.Put(facts.Summarize(object.Object))
	}
	return index, err
}

// reviewOf returns an update, or a create if old is nil.
func reviewOf(object, old rules.Object) []byte {
	request := map[string]any{
		"uid": "48dac592-92c9-47c8-ad68-d128c4256247", "operation": "CREATE", "name": rules.RefOf(object).Name, "object": object, "oldObject": nil,
		"userInfo": map[string]any{"username": "admin", "groups": []any{"system:masters", "system:authenticated"}},
		"options":  map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "UpdateOptions", "fieldManager": "kustomize-controller"},
	}
	if old != nil {
		request["operation"], request["oldObject"] = "UPDATE", old
	}
	return []byte(tree.JSON(map[string]any{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}))
}
