package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"regexp"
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

var uidField = regexp.MustCompile(`"uid":"[^"]*"`)

// answerIdly reads the review, as any webhook must, and allows it.
func answerIdly(w http.ResponseWriter, r *http.Request) {
	start := make([]byte, 256)
	_, _ = io.ReadFull(r.Body, start)
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprintf(w, `{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{%s,"allowed":true}}`, uidField.Find(start)) //nolint:gosec // The API server's own UID, as JSON.
}

// A switcher changes what the API server does with a write. It calls each webhook directly, without the proxy.
type switcher struct {
	cluster *lab.Cluster
	trimtab *lab.Installation
	idle    *http.Server
	policy  []*unstructured.Unstructured
}

func newSwitcher(cluster *lab.Cluster, binary string) (_ *switcher, err error) {
	s := &switcher{cluster: cluster}
	if s.policy, err = lab.Parse(resolvePolicy); err != nil {
		return nil, err
	}
	listener, err := lab.Listen()
	if err != nil {
		return nil, err
	}
	if s.trimtab, err = cluster.Install(binary, ""); err != nil {
		return nil, err
	}
	// The proxy's readiness probes would take CPU from the requests being timed.
	s.trimtab.Proxy.Close()
	s.idle = &http.Server{Addr: listener.Addr().String(), Handler: http.HandlerFunc(answerIdly), ReadHeaderTimeout: time.Minute, Protocols: &http.Protocols{}}
	s.idle.Protocols.SetHTTP1(true)
	go func() {
		_ = s.idle.ServeTLS(listener, filepath.Join(s.trimtab.CertDir, "tls.crt"), filepath.Join(s.trimtab.CertDir, "tls.key"))
	}()
	return s, s.use(withTrimtab)
}

func (s *switcher) stop() {
	_ = s.idle.Close()
	s.trimtab.Stop()
}

func (s *switcher) use(setup int) (err error) {
	switch setup {
	case idleHandler:
		err = s.cluster.Register(s.trimtab.Manifests, s.idle.Addr, s.trimtab.Authority.PEM)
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
	if err := errors.Join(err, s.cluster.AwaitRepairs(setup == withTrimtab)); err != nil {
		return err
	}
	return lab.Until(func() error {
		probe := &unstructured.Unstructured{Object: composition("probe", 1, true)}
		if err := s.cluster.Client.Create(context.Background(), probe, client.DryRunAll); err != nil {
			return err
		}
		if defaulted := tree.Get(probe.Object, "spec", "environment", "policy") != nil; defaulted != (setup == builtInPolicy || setup == withTrimtab) {
			return fmt.Errorf("setup %d is not in use", setup)
		}
		return nil
	})
}

func metadataOf(object rules.Object) *metav1.PartialObjectMetadata {
	ref := rules.RefOf(object)
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: tree.String(object, "apiVersion"), Kind: ref.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name},
	}
}
