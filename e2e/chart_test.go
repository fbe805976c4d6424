package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	certmanagerv1 "github.com/cert-manager/cert-manager/pkg/apis/certmanager/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules/catalogue"
)

func TestChart(t *testing.T) {
	e := bareCluster(t)
	must(t, e.Apply(parse(t, `{apiVersion: v1, kind: Namespace, metadata: {name: `+namespace+`}}`)))

	t.Run("install.yaml is rendered from it", func(t *testing.T) {
		rendered, err := e.Manifests("createNamespace: true")
		must(t, err)
		shipped := load(t, lab.Path("deploy", "install.yaml"))
		if a, b := marshal(t, rendered), marshal(t, shipped); a != b {
			t.Errorf("deploy/install.yaml is stale: run make generate")
		}
	})
	t.Run("the schema knows every rule and refuses mistakes", func(t *testing.T) {
		var modes []string
		for _, rule := range catalogue.Rules() {
			modes = append(modes, rule.ID+": off")
		}
		_, err := e.Manifests("config: {rules: {" + strings.Join(modes, ", ") + "}}")
		must(t, err)
		for _, values := range []string{"replica: 3", "port: 80000", "config: {rules: {recursoin: warn}}", "config: {relay: {groups: [a]}}", "certificate: {source: secret}"} {
			if _, err := e.Manifests(values); err == nil {
				t.Errorf("%q is accepted", values)
			}
		}
	})
	t.Run("every option renders what the API server accepts", func(t *testing.T) { testOptions(t, e) })
	t.Run("cert-manager", func(t *testing.T) { testCertManager(t, e) })
	t.Run("the GitOps examples use the chart's values", func(t *testing.T) {
		application := load(t, lab.Path("deploy", "argocd", "trimtab.yaml"))[0]
		release := load(t, lab.Path("deploy", "flux", "trimtab.yaml"))[1]
		for _, example := range [][2]any{
			{tree.Get(application.Object, "spec", "source", "path"), tree.Get(application.Object, "spec", "source", "helm", "valuesObject")},
			{tree.Get(release.Object, "spec", "chart", "spec", "chart"), tree.Get(release.Object, "spec", "values")},
		} {
			rendered, err := e.Helm("helm3", tree.JSON(example[1]), "template", "trimtab", lab.Path(tree.String(example[0])), "--values", "-")
			must(t, err)
			wantContains(t, rendered, "registry.example/trimtab:v0.1.0")
		}
	})
}

func marshal(t *testing.T, objects []*unstructured.Unstructured) string {
	t.Helper()
	text, err := json.Marshal(objects)
	must(t, err)
	return string(text)
}

func testOptions(t *testing.T, e *env) {
	t.Helper()
	objects, err := e.Manifests(`
port: 10250
hostNetwork: true
runAsUser: null
revisitCompositions: true
nodeSelector: {pool: system}
image: {digest: "sha256:` + strings.Repeat("a", 64) + `", pullSecrets: [pull]}
certificate: {source: secret, secretName: mine, caBundle: PEM}
registration: {failurePolicy: {objects: Fail}}
config: {rules: {resolver-pruning: deny}, relay: {apiGroups: [a.example]}, referenceLoop: {apiGroups: [b.example]}}
networkPolicy: {enabled: true, webhookFrom: [{namespaceSelector: {}}]}
serviceMonitor: {enabled: true, labels: {release: monitoring}}
alerts: {enabled: true}
dashboard: {enabled: true}`)
	must(t, err)
	for _, object := range objects {
		if !strings.HasPrefix(object.GetAPIVersion(), "monitoring.coreos.com/") {
			must(t, e.Client.Create(t.Context(), object.DeepCopy(), client.DryRunAll, client.FieldValidation("Strict")))
		}
	}
	all := marshal(t, objects)
	wantContains(t, all, `"hostNetwork":true`, "--listen=:10250", `"kind":"ServiceMonitor"`, `"kind":"PrometheusRule"`, `"kind":"NetworkPolicy"`, `"secretName":"mine"`)
	if strings.Contains(all, `"secrets"`) || strings.Contains(all, "runAsUser") {
		t.Errorf("it still reads Secrets, or fixes the user")
	}

	docs, err := os.ReadFile(lab.Path("docs", "operations.md"))
	must(t, err)
	for _, metric := range regexp.MustCompile(`trimtab_[a-z_]+`).FindAllString(all, -1) {
		wantContains(t, string(docs), "`"+strings.TrimSuffix(metric, "_bucket")+"`")
	}
}

// testCertManager uses the CRDs in cert-manager's Go module, which doctor's client comes from.
func testCertManager(t *testing.T, e *env) {
	t.Helper()
	module, err := exec.CommandContext(context.Background(), "go", "list", "-m", "-f", "{{.Dir}}", "github.com/cert-manager/cert-manager").Output()
	must(t, err)
	crds := filepath.Join(strings.TrimSpace(string(module)), "deploy", "crds")
	must(t, e.ApplyFiles(filepath.Join(crds, "cert-manager.io_certificates.yaml"), filepath.Join(crds, "cert-manager.io_issuers.yaml")))

	objects, err := e.Manifests("certificate: {source: certManager}")
	must(t, err)
	certificates := map[bool]certmanagerv1.Certificate{}
	for _, object := range objects {
		must(t, e.Client.Create(t.Context(), object.DeepCopy(), client.FieldValidation("Strict")))
		if object.GetKind() == "Certificate" {
			var certificate certmanagerv1.Certificate
			must(t, yaml.UnmarshalStrict([]byte(tree.JSON(object.Object)), &certificate))
			certificates[certificate.Spec.IsCA] = certificate
		}
	}
	ca, leaf := certificates[true], certificates[false]
	issuer := e.out(t, "get", "issuer", "--namespace", namespace, leaf.Spec.IssuerRef.Name, "-o", "jsonpath={.spec.ca.secretName}")
	if issuer != ca.Spec.SecretName || ca.Spec.Duration.Duration < 50*leaf.Spec.Duration.Duration {
		t.Errorf("the leaf is not issued by a long-lived CA")
	}

	for status, want := range map[string]string{"False": "FAIL  certificate   Certificate trimtab-system/trimtab is not ready: Issuing", "True": "ok    certificate"} {
		e.out(t, "patch", "certificate", "--namespace", namespace, leaf.Name, "--subresource", "status", "--type", "merge",
			"--patch", `{"status": {"conditions": [{"type": "Ready", "status": "`+status+`", "reason": "Issuing"}]}}`)
		diagnosis, _, _ := e.run(t, "doctor")
		wantContains(t, diagnosis, want)
	}
}
