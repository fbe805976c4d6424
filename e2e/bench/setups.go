package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// The setups that are compared.
const (
	noWebhook = iota
	builtInPolicy
	idleHandler
	replayedAnswer
	withTrimtab
	setups
)

// resolvePolicy only defaults resolve, inside the API server.
const resolvePolicy = `
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicy
metadata: {name: resolve}
spec:
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [apiextensions.crossplane.io], apiVersions: ["*"], resources: [compositions], operations: [CREATE, UPDATE]}]
  matchConditions:
  - {name: omitted, expression: "has(object.spec.environment) && !has(object.spec.environment.policy)"}
  mutations:
  - patchType: JSONPatch
    jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/spec/environment/policy', value: {'resolve': 'Always'}}]"}
---
apiVersion: admissionregistration.k8s.io/v1beta1
kind: MutatingAdmissionPolicyBinding
metadata: {name: resolve}
spec: {policyName: resolve}
`

// A switcher changes what the API server does with a write. It calls each webhook directly, without the proxy.
type switcher struct {
	cluster *lab.Cluster
	trimtab *lab.Installation
	policy  []*unstructured.Unstructured
	// baselines holds the servers of the setups whose handler is the benchmark's own.
	baselines map[int]*http.Server
	// answered is the setup whose baseline was called last.
	answered atomic.Int64
}

func newSwitcher(cluster *lab.Cluster, binary string) (_ *switcher, err error) {
	s := &switcher{cluster: cluster, baselines: map[int]*http.Server{}}
	if s.policy, err = lab.Parse(resolvePolicy); err != nil {
		return nil, err
	}
	recorded, err := newSubject()
	if err != nil {
		return nil, err
	}
	if s.trimtab, err = cluster.Install(binary, ""); err != nil {
		return nil, err
	}
	// The proxy's readiness probes would take CPU from the requests being timed.
	s.trimtab.Proxy.Close()
	if err := errors.Join(s.serve(idleHandler, http.HandlerFunc(answerIdly)), s.serve(replayedAnswer, replaying(recorded))); err != nil {
		s.stop()
		return nil, err
	}
	return s, nil
}

func (s *switcher) serve(setup int, handler http.Handler) error {
	listener, err := lab.Listen()
	if err != nil {
		return err
	}
	server := &http.Server{Addr: listener.Addr().String(), ReadHeaderTimeout: time.Minute, Protocols: &http.Protocols{}}
	server.Protocols.SetHTTP1(true)
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.answered.Store(int64(setup))
		handler.ServeHTTP(w, r)
	})
	s.baselines[setup] = server
	go func() {
		_ = server.ServeTLS(listener, filepath.Join(s.trimtab.CertDir, "tls.crt"), filepath.Join(s.trimtab.CertDir, "tls.key"))
	}()
	return nil
}

func (s *switcher) stop() {
	for _, server := range s.baselines {
		_ = server.Close()
	}
	s.trimtab.Stop()
}

func (s *switcher) use(setup int) (err error) {
	switch setup {
	case idleHandler, replayedAnswer:
		err = s.cluster.Register(s.trimtab.Manifests, s.baselines[setup].Addr, s.trimtab.Authority.PEM)
	case withTrimtab:
		err = s.cluster.Register(s.trimtab.Manifests, s.trimtab.Replicas[0].Address, s.trimtab.Authority.PEM)
	default:
		err = s.cluster.Unregister()
	}
	if setup == builtInPolicy {
		err = errors.Join(err, s.cluster.Apply(s.policy...))
	} else {
		err = errors.Join(err, client.IgnoreNotFound(s.cluster.Client.Delete(context.Background(), s.policy[1].DeepCopy())))
	}
	if err := errors.Join(err, s.cluster.AwaitRepairs(setup == withTrimtab || setup == replayedAnswer)); err != nil {
		return err
	}
	return lab.Until(func() error { return s.inUse(setup) })
}

func (s *switcher) inUse(setup int) error {
	s.answered.Store(noWebhook)
	probe := &unstructured.Unstructured{Object: composition("probe", 1, true)}
	if err := s.cluster.Client.Create(context.Background(), probe, client.DryRunAll); err != nil {
		return err
	}
	defaulted := tree.Get(probe.Object, "spec", "environment", "policy") != nil
	answered := int(s.answered.Load())
	if defaulted == (setup == noWebhook || setup == idleHandler) || s.baselines[answered] != s.baselines[setup] {
		return fmt.Errorf("setup %d is not in use", setup)
	}
	return nil
}

func metadataOf(object rules.Object) *metav1.PartialObjectMetadata {
	ref := rules.RefOf(object)
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: tree.String(object, "apiVersion"), Kind: ref.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name},
	}
}
