package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

// A setup is what the API server does with a write. All are registered at once and an
// object's label picks one, so that they can take turns from one request to the next.
type setup string

const (
	noWebhook      setup = "none"
	builtInPolicy  setup = "policy"
	idleHandler    setup = "idle"
	replayedAnswer setup = "replayed"
	withTrimtab    setup = "trimtab"

	setupLabel = "setup"
)

var setups = []setup{noWebhook, builtInPolicy, idleHandler, replayedAnswer, withTrimtab}

func (s setup) label(object rules.Object) *unstructured.Unstructured {
	labelled := &unstructured.Unstructured{Object: object}
	labelled.SetLabels(map[string]string{setupLabel: string(s)})
	return labelled
}

// register applies a copy of the shipped registration that selects only this setup's objects.
func (s setup) register(cluster *lab.Cluster, trimtab *lab.Installation, address string) error {
	var copies []*unstructured.Unstructured
	for _, object := range trimtab.Manifests {
		object = object.DeepCopy()
		object.SetName("trimtab-" + string(s))
		for _, hook := range tree.List(object.Object, "webhooks") {
			if err := unstructured.SetNestedField(tree.Map(hook), string(s), "objectSelector", "matchLabels", setupLabel); err != nil {
				return err
			}
		}
		copies = append(copies, object)
	}
	return cluster.Register(copies, address, trimtab.Authority.PEM)
}

// probe sends a faulty Composition, and checks that it is repaired only where it should be.
func (s setup) probe(cluster *lab.Cluster) error {
	probe := s.label(composition("probe", 1, true))
	if err := cluster.Client.Create(context.Background(), probe, client.DryRunAll); err != nil {
		return err
	}
	if repaired := tree.Get(probe.Object, "spec", "environment", "policy") != nil; repaired == (s == noWebhook || s == idleHandler) {
		return fmt.Errorf("the setup %q is not in use", s)
	}
	return nil
}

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
spec: {policyName: resolve, matchResources: {objectSelector: {matchLabels: {setup: policy}}}}
`

// withSetups runs measure once every setup is in use. Each webhook is called directly, without the proxy.
func withSetups(cluster *lab.Cluster, trimtab *lab.Installation, measure func() error) error {
	policy, err := lab.Parse(resolvePolicy)
	if err != nil {
		return err
	}
	recorded, err := newSubject()
	if err != nil {
		return err
	}
	idle, err := serveBaseline(trimtab.CertDir, http.HandlerFunc(answerIdly))
	if err != nil {
		return err
	}
	defer func() { _ = idle.Close() }()
	replayed, err := serveBaseline(trimtab.CertDir, replaying(recorded))
	if err != nil {
		return err
	}
	defer func() { _ = replayed.Close() }()

	// The idle handler is registered last, so its call shows that the others are in use too.
	err = errors.Join(cluster.Unregister(), cluster.Apply(policy...), withTrimtab.register(cluster, trimtab, trimtab.Replicas[0].Address),
		replayedAnswer.register(cluster, trimtab, replayed.Addr), idleHandler.register(cluster, trimtab, idle.Addr))
	if err != nil {
		return err
	}
	err = lab.Until(func() (err error) {
		for _, s := range setups {
			err = errors.Join(err, s.probe(cluster))
		}
		if err == nil && !idle.validated.Load() {
			return errors.New("the idle handler is not called")
		}
		return err
	})
	if err != nil {
		return err
	}
	return measure()
}
