package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trimtab-dev/trimtab/internal/lint/report"
)

func TestAuditAndDoctor(t *testing.T) {
	e := newCluster(t, ownCRDs(t))
	ignored := draft{source: "ab"}.build("ignored")
	must(t, e.Apply(ignored, deniedCase(t, "composition-self")))
	// More than one page.
	for i := range 120 {
		m := parse(t, fmt.Sprintf(`{apiVersion: %s, kind: Object, metadata: {name: o%d}, spec: {forProvider: {manifest:
			{apiVersion: v1, kind: Secret, metadata: {namespace: default, name: s%d}, stringData: {k: %s%[2]d}}}}}`, legacyObject, i, max(i, 1), secretValue))
		must(t, e.Client.Create(t.Context(), m))
	}
	before := e.get(t, ignored)
	var found report.Report

	t.Run("audit works before the install and writes nothing", func(t *testing.T) {
		text, progress, code := e.run(t, "audit")
		wantContains(t, progress, "Checked 120 objects.kubernetes.crossplane.io")
		wantContains(t, text, "Composition.apiextensions.crossplane.io/self: deny recursion", "122 object(s) checked: 3 to deny, 1 to repair")
		if code != 1 || strings.Contains(text, secretValue) {
			t.Errorf("exit %d: %s", code, text)
		}
		found = e.report(t, "audit")
		wantUnchanged(t, before, e.get(t, ignored))
	})
	t.Run("doctor says that nothing is registered", func(t *testing.T) {
		diagnosis, _, code := e.run(t, "doctor")
		if wantContains(t, diagnosis, "FAIL  registration", "FAIL  probe"); code != 1 {
			t.Errorf("exit %d", code)
		}
	})

	e.install(t, "")
	t.Run("the server exports the same counts", func(t *testing.T) {
		counts := map[string]int{}
		for _, f := range found.Findings {
			counts[fmt.Sprintf(`trimtab_audit_findings{action=%q,rule=%q}`, f.Action, f.Rule)]++
		}
		counts["trimtab_audit_findings"] = len(found.Findings)
		for series, count := range counts {
			eventually(t, func() error { return differs(e.trimtab.Metric(series), fmt.Sprint(count)) })
		}
	})
	t.Run("doctor finds patches that a function upgrade broke", func(t *testing.T) {
		function := parse(t, `{apiVersion: pkg.crossplane.io/v1beta1, kind: Function, metadata: {name: pt-new}, spec: {package: "registry.example/pt:v0.2.1"}}`)
		must(t, e.Apply(function))
		eventually(t, func() error {
			must(t, e.Apply(ignored))
			return differs(strings.Contains(fmt.Sprint(e.get(t, ignored).Object), "ToEnvironmentFieldPath"), "true")
		})
		if diagnosis, _, code := e.run(t, "doctor"); code != 0 {
			t.Errorf("exit %d:\n%s", code, diagnosis)
		}
		e.patch(t, function, "lab", `{"spec": {"package": "registry.example/pt:v0.5.0"}}`)
		diagnosis, _, _ := e.run(t, "doctor")
		wantContains(t, diagnosis, "FAIL  functions     Composition ignored has moved patches that function-patch-and-transform v0.5.0 fails on")
	})
	t.Run("doctor says when the server is out of reach", func(t *testing.T) {
		e.trimtab.Proxy.Cut(true)
		diagnosis, _, _ := e.run(t, "doctor")
		wantContains(t, diagnosis, "does not reach /mutate", "Writes to Compositions are failing")
	})
}
