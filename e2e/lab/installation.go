package lab

import (
	"os"
	"path/filepath"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/trimtab-dev/trimtab/internal/tree"
)

// An Installation is Trimtab's replicas behind a proxy, registered with a cluster.
type Installation struct {
	Proxy     *Proxy
	Authority *Authority
	CertDir   string
	Replicas  []*Replica
	Manifests []*unstructured.Unstructured

	cluster        *Cluster
	binary, config string
}

// Install starts one replica and registers it. values are the chart's, or "" for install.yaml.
func (c *Cluster) Install(binary, values string, args ...string) (_ *Installation, err error) {
	i := &Installation{cluster: c, binary: binary, CertDir: filepath.Join(c.Dir, "certs"), config: filepath.Join(c.Dir, "config.yaml")}
	if i.Manifests, err = c.Manifests(values); err != nil {
		return nil, err
	}
	for _, object := range i.Manifests {
		if text := tree.String(object.Object, "data", "config.yaml"); text != "" {
			err = os.WriteFile(i.config, []byte(text), 0o600)
		}
	}
	if err == nil {
		i.Authority, err = NewAuthority()
	}
	if err == nil {
		err = i.Authority.Issue(i.CertDir, time.Now().Add(30*24*time.Hour))
	}
	if err == nil {
		i.Proxy, err = NewProxy()
	}
	if err != nil {
		return nil, err
	}
	if _, err = i.AddReplica(args...); err == nil {
		err = i.Register()
	}
	if err != nil {
		i.Stop()
		return nil, err
	}
	return i, nil
}

// Register applies the registration and waits until it is in use.
func (i *Installation) Register() error {
	if err := i.cluster.Register(i.Manifests, i.Proxy.Address(), i.Authority.PEM); err != nil {
		return err
	}
	return i.cluster.AwaitRepairs(true)
}

// AddReplica starts another replica.
func (i *Installation) AddReplica(args ...string) (*Replica, error) {
	base := []string{"serve", "--kubeconfig", i.cluster.Kubeconfig, "--cert-dir", i.CertDir, "--config", i.config, "--shutdown-delay", "3s"}
	replica, err := StartReplica(i.binary, i.cluster.Dir, append(base, args...)...)
	if err != nil {
		return nil, err
	}
	i.Replicas = append(i.Replicas, replica)
	i.Proxy.Add(replica)
	return replica, nil
}

// Metric sums a metric over the running replicas.
func (i *Installation) Metric(prefix string) float64 {
	var sum float64
	for _, replica := range i.Replicas {
		sum += replica.Metric(prefix)
	}
	return sum
}

// KillReplicas leaves the registration pointing at nothing.
func (i *Installation) KillReplicas() {
	for _, replica := range i.Replicas {
		replica.Kill()
	}
}

// Stop ends the replicas and the proxy.
func (i *Installation) Stop() {
	i.KillReplicas()
	i.Proxy.Close()
}
