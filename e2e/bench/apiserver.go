package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

const apiServerRounds = 9

// withCluster runs measure against a control plane with the project's CRDs.
func withCluster(measure func(cluster *lab.Cluster, binary string) error) (err error) {
	dir, err := os.MkdirTemp("", "trimtab-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	binary, err := lab.Build(dir)
	if err != nil {
		return err
	}
	cluster, err := lab.Start(dir, "feature-gates=MutatingAdmissionPolicy=true", "runtime-config=admissionregistration.k8s.io/v1beta1=true")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	if err := cluster.ApplyFiles(lab.Path("testdata", "crds", "crossplane.yaml"), lab.Path("testdata", "crds", "provider-kubernetes.yaml")); err != nil {
		return err
	}
	if err := cluster.ApplyFiles(lab.Path("testdata", "cases", "context.yaml")); err != nil {
		return err
	}
	return measure(cluster, binary)
}

// A load is one stored object that is applied again as a dry run.
type load struct {
	name     string
	object   rules.Object
	requests int
	// samples holds the times under each setup.
	samples [setups][]time.Duration
}

func (l *load) dryRun(cluster *lab.Cluster) error {
	patch := client.RawPatch("application/apply-patch+yaml", []byte(tree.JSON(l.object)))
	// Only metadata is decoded, so that the client's own work stays small.
	target := metadataOf(l.object)
	return cluster.Client.Patch(context.Background(), target, patch, client.FieldOwner("lab"), client.ForceOwnership, client.DryRunAll)
}

// store writes the object afresh, so that the dry run changes nothing under any setup.
func (l *load) store(cluster *lab.Cluster) error {
	if err := cluster.Client.Delete(context.Background(), metadataOf(l.object)); client.IgnoreNotFound(err) != nil {
		return err
	}
	return cluster.Apply(&unstructured.Unstructured{Object: l.object})
}

func (l *load) measure(cluster *lab.Cluster, setup int) error {
	if err := l.store(cluster); err != nil {
		return err
	}
	// The first request opens the connection.
	for i := range l.requests + 1 {
		start := time.Now()
		if err := l.dryRun(cluster); err != nil {
			return err
		}
		if i > 0 {
			l.samples[setup] = append(l.samples[setup], time.Since(start))
		}
	}
	return nil
}

func newLoads() ([]*load, error) {
	object, err := typicalObject("sample")
	if err != nil {
		return nil, err
	}
	object["metadata"] = map[string]any{"name": "sample"}
	delete(object, "status")
	unrelated, err := tree.Decode([]byte(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"unrelated","namespace":"default"},"data":{"a":"b"}}`))
	return []*load{
		{name: "Composition, 10 KB, correct", object: composition("a", resourcesFor10KB, false), requests: 25},
		{name: "Composition, 10 KB, repaired", object: composition("b", resourcesFor10KB, true), requests: 25},
		{name: "Composition, 300 KB, correct", object: composition("c", 30*resourcesFor10KB, false), requests: 3},
		{name: "Composition, 300 KB, repaired", object: composition("d", 30*resourcesFor10KB, true), requests: 3},
		{name: "Object", object: object, requests: 40},
		{name: "ConfigMap", object: unrelated, requests: 100},
	}, err
}

func benchAPIServer() error {
	return withCluster(func(cluster *lab.Cluster, binary string) error {
		loads, err := newLoads()
		if err != nil {
			return err
		}
		switcher, err := newSwitcher(cluster, binary)
		if err != nil {
			return err
		}
		defer switcher.stop()
		for round := 0; round < apiServerRounds*setups && err == nil; round++ {
			// Each round starts one setup later, so none always follows the same other.
			setup := (round + round/setups) % setups
			err = switcher.use(setup)
			for _, l := range loads {
				err = errors.Join(err, l.measure(cluster, setup))
			}
		}
		if err != nil {
			return err
		}
		return printLoads(loads, switcher)
	})
}

func printLoads(loads []*load, switcher *switcher) error {
	heading("Server-side dry-run apply, median (target: Trimtab at most 1.10 times the idle handler)",
		"input", "no webhook", "built-in policy", "idle handler", "replayed answer", "Trimtab", "to idle", "to replayed")
	unrelated := loads[len(loads)-1]
	for _, l := range loads[:len(loads)-1] {
		idle, replayed, trimtab := median(l.samples[idleHandler]), median(l.samples[replayedAnswer]), median(l.samples[withTrimtab])
		row(l.name, millis(median(l.samples[noWebhook])), millis(median(l.samples[builtInPolicy])),
			millis(idle), millis(replayed), millis(trimtab), ratio(trimtab, idle), ratio(trimtab, replayed))
	}
	if err := errors.Join(out.Flush(), switcher.use(withTrimtab)); err != nil {
		return err
	}
	before := switcher.trimtab.Metric("trimtab_reviews_total")
	err := unrelated.measure(switcher.cluster, withTrimtab)
	without, with := median(unrelated.samples[noWebhook]), median(unrelated.samples[withTrimtab])
	heading("An unrelated write, median (target: no call)", "input", "not installed", "installed", "the CEL condition", "calls to Trimtab")
	row(unrelated.name, millis(without), millis(with), millis(with-without), fmt.Sprint(switcher.trimtab.Metric("trimtab_reviews_total")-before))
	return err
}
