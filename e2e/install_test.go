package e2e

import (
	"context"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
)

const namespace = "trimtab-system"

var trimtabKey = client.ObjectKey{Namespace: namespace, Name: "trimtab"}

func (e *env) out(t *testing.T, args ...string) string {
	t.Helper()
	stdout, _, err := e.Kubectl("", args...)
	must(t, err)
	return strings.TrimSpace(stdout)
}

func (e *env) wantNoRegistration(t *testing.T) {
	t.Helper()
	if left := e.out(t, "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations", "-o", "name"); left != "" {
		t.Errorf("left behind: %s", left)
	}
}

// completeStatus stands in for a kubelet and a controller: it gives the object this status once it exists.
func (e *env) completeStatus(t *testing.T, object *unstructured.Unstructured, status string) (stop func()) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), lab.Patience)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			if stored, err := e.read(object); err == nil {
				patch := strings.ReplaceAll(status, "GENERATION", strconv.FormatInt(stored.GetGeneration(), 10))
				_ = e.Client.Status().Patch(ctx, stored, client.RawPatch("application/merge-patch+json", []byte(patch)))
			}
		}
	}()
	return func() {
		cancel()
		<-done
	}
}

const jobSucceeded = `{"status": {"succeeded": 1, "startTime": "2026-01-01T00:00:00Z", "completionTime": "2026-01-01T00:00:01Z",
	"conditions": [{"type": "SuccessCriteriaMet", "status": "True"}, {"type": "Complete", "status": "True"}]}}`

func TestHelmLifecycle(t *testing.T) {
	e := newCluster(t, ownCRDs(t))
	for _, version := range []string{"helm3", "helm4"} {
		t.Run(version, func(t *testing.T) { testHelmLifecycle(t, e, version) })
	}
}

func testHelmLifecycle(t *testing.T, e *env, version string) {
	t.Helper()
	helm := func(args ...string) error {
		_, err := e.Helm(version, "", append(args, "--namespace", namespace)...)
		return err
	}
	install := []string{"install", "trimtab", lab.Path("deploy", "chart"), "--create-namespace", "--set", "image.repository=registry.example/trimtab"}

	// No kubelet runs here, so to Helm the image cannot start.
	if err := helm(append(install, "--timeout", "2s")...); err == nil {
		t.Fatal("the install succeeded without a pod")
	}
	e.wantNoRegistration(t)
	must(t, helm("uninstall", "trimtab"))
	e.out(t, "delete", "job", "--namespace", namespace, "trimtab-preflight")

	stop := e.completeStatus(t, parse(t, `{apiVersion: batch/v1, kind: Job, metadata: {name: trimtab-preflight, namespace: `+namespace+`}}`), jobSucceeded)
	must(t, helm(install...))
	stop()
	diagnosis, _, code := e.run(t, "doctor")
	if wantContains(t, diagnosis, "FAIL  endpoints", "FAIL  ca-bundle"); code != 1 {
		t.Errorf("doctor exits %d before the server runs", code)
	}

	pod := e.runPod(t)
	wantContains(t, e.kubectl(t, draft{source: "ab"}.build(version), "apply"), "environment-patches: repaired")
	e.wantLeastPrivilege(t)
	diagnosis, _, _ = e.run(t, "doctor")
	wantContains(t, diagnosis, "ok    ca-bundle", "reaches /mutate", "reaches /validate", "environment-patches and resolve-policy apply", "pt-mid is v0.3.0")
	e.wantLeafRenewed(t, pod)
	eventually(t, func() error { return differs(pod.Metric("trimtab_leader"), "1") })
	if strings.Contains(pod.Log(), "forbidden") {
		t.Errorf("the chart's account lacks a permission:\n%s", pod.Log())
	}

	must(t, helm("upgrade", "trimtab", lab.Path("deploy", "chart"), "--reuse-values", "--set", "config.rules.environment-patches=deny"))
	pod.Kill()
	pod = e.runPod(t)
	e.awaitWarning(t, draft{source: "ab"}.build("upgraded"), "denied the request: environment-patches", true)

	pod.Kill()
	must(t, helm("uninstall", "trimtab"))
	e.wantNoRegistration(t)
	eventually(t, func() error { return e.Apply(draft{source: "ab"}.build(version + "-afterwards")) })
}

// runPod stands in for the kubelet and the Service. It runs the binary with the
// Deployment's arguments and volumes, as the chart's ServiceAccount.
func (e *env) runPod(t *testing.T) *lab.Replica {
	t.Helper()
	var deployment appsv1.Deployment
	var config corev1.ConfigMap
	must(t, e.Client.Get(t.Context(), trimtabKey, &deployment))
	must(t, e.Client.Get(t.Context(), trimtabKey, &config))
	container, root := deployment.Spec.Template.Spec.Containers[0], t.TempDir()
	args := strings.Join(container.Args, "\n")
	for _, mount := range container.VolumeMounts {
		args = strings.ReplaceAll(args, mount.MountPath, filepath.Join(root, mount.Name))
		must(t, os.Mkdir(filepath.Join(root, mount.Name), 0o700))
	}
	must(t, os.WriteFile(filepath.Join(root, "config", "config.yaml"), []byte(config.Data["config.yaml"]), 0o600))

	kubeconfig, err := clientcmd.LoadFromFile(e.Kubeconfig)
	must(t, err)
	token := e.out(t, "create", "token", "--namespace", namespace, deployment.Spec.Template.Spec.ServiceAccountName)
	for name := range kubeconfig.AuthInfos {
		kubeconfig.AuthInfos[name] = &clientcmdapi.AuthInfo{Token: token}
	}
	must(t, clientcmd.WriteToFile(*kubeconfig, filepath.Join(root, "kubeconfig")))

	pod, err := lab.StartReplica(binary, root, append(strings.Split(args, "\n"), "--kubeconfig", filepath.Join(root, "kubeconfig"))...)
	must(t, err)
	t.Cleanup(pod.Kill)

	// The API server then dials loopback, and still verifies the Service's name.
	_, port, _ := net.SplitHostPort(pod.Address)
	e.out(t, "patch", "service", "--namespace", namespace, "trimtab", "--type", "merge", "--patch", `{"spec": {"type": "ExternalName", "externalName": "localhost"}}`)
	for _, kind := range []string{"mutatingwebhookconfiguration", "validatingwebhookconfiguration"} {
		var patch []string
		for i := range strings.Fields(e.out(t, "get", kind, "trimtab", "-o", "jsonpath={.webhooks[*].name}")) {
			patch = append(patch, fmt.Sprintf(`{"op": "add", "path": "/webhooks/%d/clientConfig/service/port", "value": %s}`, i, port))
		}
		e.out(t, "patch", kind, "trimtab", "--type", "json", "--patch", "["+strings.Join(patch, ",")+"]")
	}
	must(t, e.AwaitRepairs(true))
	return pod
}

func (e *env) wantLeastPrivilege(t *testing.T) {
	t.Helper()
	for _, request := range []string{
		"list secrets --namespace default", "get secrets --namespace kube-system", "patch compositions", "delete objects.kubernetes.crossplane.io",
		"update mutatingwebhookconfigurations/another", "create configmaps --namespace " + namespace,
	} {
		args := append([]string{"auth", "can-i", "--as", "system:serviceaccount:" + namespace + ":trimtab"}, strings.Fields(request)...)
		if answer, _, _ := e.Kubectl("", args...); !strings.HasPrefix(answer, "no") {
			t.Errorf("may it %s? %s", request, answer)
		}
	}
}

func (e *env) wantLeafRenewed(t *testing.T, pod *lab.Replica) {
	t.Helper()
	bundle, err := base64.StdEncoding.DecodeString(e.out(t, "get", "mutatingwebhookconfiguration", "trimtab", "-o", "jsonpath={.webhooks[0].clientConfig.caBundle}"))
	must(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	served := func() *x509.Certificate { return servedCertificate(t, pod.Address, "trimtab."+namespace+".svc", roots) }
	before := served()
	e.out(t, "patch", "secret", "--namespace", namespace, "trimtab-self-signed", "--type", "merge", "--patch", `{"data": {"tls.crt": null}}`)
	eventually(t, func() error { return differs(served().Equal(before), "false") })
}

func TestPlainInstall(t *testing.T) {
	e := bareCluster(t)
	run := func(args ...string) error {
		_, _, err := e.Run("", "make", append([]string{"-C", lab.Path()}, args...)...)
		return err
	}
	if err := run("install", "IMAGE=registry.example/missing:1", "TIMEOUT=1s"); err == nil {
		t.Fatal("the install succeeded without a pod")
	}
	e.wantNoRegistration(t)

	const available = `{"status": {"observedGeneration": GENERATION, "replicas": 2, "updatedReplicas": 2, "readyReplicas": 2, "availableReplicas": 2}}`
	defer e.completeStatus(t, parse(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: trimtab, namespace: `+namespace+`}}`), available)()
	must(t, run("install", "IMAGE=registry.example/trimtab:1"))
	must(t, differs(e.out(t, "get", "deployment", "--namespace", namespace, "trimtab", "-o", "jsonpath={..image}"), "registry.example/trimtab:1"))
	e.runPod(t)

	// The namespace enforces the restricted profile, so this is the API server's own verdict.
	deployment := e.get(t, parse(t, `{apiVersion: apps/v1, kind: Deployment, metadata: {name: trimtab, namespace: `+namespace+`}}`))
	pod := parse(t, `{apiVersion: v1, kind: Pod, metadata: {name: trimtab, namespace: `+namespace+`}}`)
	pod.Object["spec"] = tree.Get(deployment.Object, "spec", "template", "spec")
	must(t, e.Client.Create(t.Context(), pod.DeepCopy(), client.DryRunAll))
	delete(tree.Map(pod.Object, "spec"), "securityContext")
	if err := e.Client.Create(t.Context(), pod, client.DryRunAll); err == nil {
		t.Errorf("the profile is not enforced")
	}

	must(t, run("uninstall"))
	e.wantNoRegistration(t)
}
