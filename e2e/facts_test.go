package e2e

import (
	"testing"
)

func TestCRDsComeAndGo(t *testing.T) {
	e := bareCluster(t).install(t, "")
	// It is ready, or install would have failed, although Crossplane is not there.
	crds := ownCRDs(t)
	functions := crds[3]
	written := draft{source: "a"}.build("late")
	const guessed = "The version of Function pt-new is unknown"

	must(t, e.Apply(crds[0]))
	e.awaitWarning(t, written, guessed, true)
	for range 2 {
		must(t, e.Apply(functions))
		must(t, e.Apply(parse(t, `{apiVersion: pkg.crossplane.io/v1beta1, kind: Function, metadata: {name: pt-new}, spec: {package: "registry.example/function-patch-and-transform:v0.3.0"}}`)))
		e.awaitWarning(t, written, "v0.3.0 lacks optional sources", true)

		_, _, err := e.Kubectl("", "delete", "crd", functions.GetName())
		must(t, err)
		e.awaitWarning(t, written, guessed, true)
		must(t, e.trimtab.Replicas[0].Ready())
	}
}
