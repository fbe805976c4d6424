// Package lab runs a real etcd and kube-apiserver on loopback, with Trimtab's
// own binary and registration. The tests, the demo and the benchmark share it.
package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	crlog "sigs.k8s.io/controller-runtime/pkg/log"
)

// Patience bounds every wait. Nothing depends on being faster than this.
const Patience = 90 * time.Second

// Only Composition writes are audited, which is enough to see Trimtab's annotations.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [RequestReceived]
rules:
- level: Metadata
  verbs: [create, update, patch]
  resources: [{group: apiextensions.crossplane.io, resources: [compositions]}]
`

// Path returns a path in the checkout.
func Path(elements ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elements...)...)
}

// Tool returns the folder of one of hack/tool.sh's tools, which it installs if need be.
func Tool(name string) (string, error) {
	command := exec.CommandContext(context.Background(), Path("hack", "tool.sh"), name)
	command.Stderr = os.Stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("cannot get %s: %w", name, err)
	}
	return strings.TrimSpace(string(out)), nil
}

// A Cluster is a control plane without nodes or controllers.
type Cluster struct {
	Config *rest.Config
	Client client.Client
	// Dir holds the kubeconfig, certificates and logs.
	Dir, Kubeconfig, AuditLog string

	assets string
	env    *envtest.Environment
}

// Start starts a control plane. apiServerFlags are NAME=VALUE pairs.
func Start(dir string, apiServerFlags ...string) (*Cluster, error) {
	crlog.SetLogger(logr.Discard())
	klog.SetLogger(logr.Discard())
	assets, err := Tool("control-plane")
	if err != nil {
		return nil, err
	}
	c := &Cluster{Dir: dir, Kubeconfig: filepath.Join(dir, "kubeconfig"), AuditLog: filepath.Join(dir, "audit.log"), assets: assets}
	policy := filepath.Join(dir, "audit-policy.yaml")
	if err := os.WriteFile(policy, []byte(auditPolicy), 0o600); err != nil {
		return nil, err
	}
	c.env = &envtest.Environment{BinaryAssetsDirectory: assets, UseExistingCluster: new(false), ControlPlaneStartTimeout: Patience, ControlPlaneStopTimeout: Patience}
	flags := c.env.ControlPlane.GetAPIServer().Configure()
	// A Service's address is then on loopback too, so a registration never leads off this machine.
	flags.Set("service-cluster-ip-range", "127.0.9.0/24").Set("audit-policy-file", policy).Set("audit-log-path", c.AuditLog)
	flags.Set("advertise-address", "127.0.0.1").Set("endpoint-reconciler-type", "none").Set("shutdown-watch-termination-grace-period", "1s")
	for _, flag := range apiServerFlags {
		name, value, _ := strings.Cut(flag, "=")
		flags.Set(name, value)
	}
	// A folder that envtest did not make survives a restart of the API server.
	c.env.ControlPlane.APIServer.CertDir = filepath.Join(dir, "apiserver")
	if err := os.Mkdir(c.env.ControlPlane.APIServer.CertDir, 0o700); err != nil {
		return nil, err
	}
	if c.Config, err = c.env.Start(); err != nil {
		return nil, fmt.Errorf("cannot start etcd and kube-apiserver from %s: %w", assets, err)
	}
	c.Config.WarningHandler = rest.NoWarnings{}
	if c.Client, err = client.New(c.Config, client.Options{}); err == nil {
		err = os.WriteFile(c.Kubeconfig, c.env.KubeConfig, 0o600)
	}
	if err != nil {
		return nil, errors.Join(err, c.Stop())
	}
	return c, nil
}

// Stop ends etcd and the API server.
func (c *Cluster) Stop() error { return c.env.Stop() }

// RestartAPIServer stops the API server, waits, and starts it on the same port and data.
func (c *Cluster) RestartAPIServer(downtime time.Duration) error {
	server := c.env.ControlPlane.APIServer
	if err := server.Stop(); err != nil {
		return err
	}
	time.Sleep(downtime)
	return server.Start()
}

// Run runs a program against the cluster and returns both of its outputs.
func (c *Cluster) Run(stdin, program string, args ...string) (stdout, stderr string, err error) {
	command := exec.CommandContext(context.Background(), program, args...)
	var out, diagnostics bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &out, &diagnostics
	command.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+filepath.Join(c.Dir, "cache"), "KUBECTL="+filepath.Join(c.assets, "kubectl"))
	if err := command.Run(); err != nil {
		return out.String(), diagnostics.String(), fmt.Errorf("%s %s: %w: %s", filepath.Base(program), strings.Join(args, " "), err, diagnostics.String())
	}
	return out.String(), diagnostics.String(), nil
}

// Kubectl runs the real kubectl.
func (c *Cluster) Kubectl(stdin string, args ...string) (stdout, stderr string, err error) {
	return c.Run(stdin, filepath.Join(c.assets, "kubectl"), args...)
}

// Helm runs "helm3" or "helm4".
func (c *Cluster) Helm(version, stdin string, args ...string) (stdout string, err error) {
	dir, err := Tool(version)
	if err != nil {
		return "", err
	}
	stdout, _, err = c.Run(stdin, filepath.Join(dir, "helm"), args...)
	return stdout, err
}

// Until repeats check until it returns nil, and else returns its last error.
func Until(check func() error) error {
	var last error
	_ = wait.PollUntilContextTimeout(context.Background(), 50*time.Millisecond, Patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	return last
}
