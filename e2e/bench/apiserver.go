package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/internal/tree"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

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

func benchAPIServer() error {
	return withCluster(func(cluster *lab.Cluster, binary string) error {
		trimtab, err := cluster.Install(binary, "")
		if err != nil {
			return err
		}
		defer trimtab.Stop()
		if err := errors.Join(benchUnrelated(cluster, trimtab), out.Flush()); err != nil {
			return err
		}
		// The proxy's readiness probes would take CPU from the requests being timed.
		trimtab.Proxy.Close()
		return withSetups(cluster, trimtab, func() error { return benchDryRuns(cluster) })
	})
}

// A dryRun applies a stored object again, which changes nothing.
type dryRun struct {
	object  rules.Object
	patch   client.Patch
	samples []time.Duration
}

func store(cluster *lab.Cluster, object *unstructured.Unstructured) (*dryRun, error) {
	return &dryRun{object: object.Object, patch: client.RawPatch("application/apply-patch+yaml", []byte(tree.JSON(object.Object)))}, cluster.Apply(object)
}

func (d *dryRun) sample(cluster *lab.Cluster) error {
	// Only metadata is decoded, so that the client's own work stays small.
	target, start := metadataOf(d.object), time.Now()
	err := cluster.Client.Patch(context.Background(), target, d.patch, client.FieldOwner("lab"), client.ForceOwnership, client.DryRunAll)
	d.samples = append(d.samples, time.Since(start))
	return err
}

func metadataOf(object rules.Object) *metav1.PartialObjectMetadata {
	ref := rules.RefOf(object)
	return &metav1.PartialObjectMetadata{
		TypeMeta:   metav1.TypeMeta{APIVersion: tree.String(object, "apiVersion"), Kind: ref.Kind},
		ObjectMeta: metav1.ObjectMeta{Namespace: ref.Namespace, Name: ref.Name},
	}
}

// A load is one kind of write, timed under every setup.
type load struct {
	name   string
	rounds int
	object func(name string) (rules.Object, error)
}

func compositionOf(resources int, faulty bool) func(string) (rules.Object, error) {
	return func(name string) (rules.Object, error) { return composition(name, resources, faulty), nil }
}

func objectAsWritten(name string) (rules.Object, error) {
	object, err := typicalObject(name)
	if err == nil {
		object["metadata"] = map[string]any{"name": name}
		delete(object, "status")
	}
	return object, err
}

// measure sends one request under each setup in every round, and returns the medians.
func (l load) measure(cluster *lab.Cluster, prefix string) (map[setup]time.Duration, error) {
	runs := map[setup]*dryRun{}
	for _, s := range setups {
		object, err := l.object(prefix + string(s))
		if err == nil {
			runs[s], err = store(cluster, s.label(object))
		}
		if err != nil {
			return nil, err
		}
	}
	// Shuffling keeps one setup from always paying for another's garbage.
	order, random := slices.Clone(setups), rand.New(rand.NewPCG(1, 1))
	for range l.rounds {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, s := range order {
			if err := runs[s].sample(cluster); err != nil {
				return nil, err
			}
		}
	}
	medians := map[setup]time.Duration{}
	for s, run := range runs {
		medians[s] = median(run.samples)
	}
	return medians, nil
}

func benchDryRuns(cluster *lab.Cluster) error {
	heading("Server-side dry-run apply, median (target: Trimtab at most 1.10 times the idle handler)",
		"input", "no webhook", "built-in policy", "idle handler", "replayed answer", "Trimtab", "to idle", "to replayed")
	for i, l := range []load{
		{"Composition, 10 KB, correct", 400, compositionOf(resourcesFor10KB, false)},
		{"Composition, 10 KB, repaired", 400, compositionOf(resourcesFor10KB, true)},
		{"Composition, 285 KB, correct", 80, compositionOf(30*resourcesFor10KB, false)},
		{"Composition, 285 KB, repaired", 80, compositionOf(30*resourcesFor10KB, true)},
		{"Object", 800, objectAsWritten},
	} {
		times, err := l.measure(cluster, fmt.Sprint("load-", i, "-"))
		if err != nil {
			return err
		}
		cells := []string{l.name}
		for _, s := range setups {
			cells = append(cells, millis(times[s]))
		}
		row(append(cells, ratio(times[withTrimtab], times[idleHandler]), ratio(times[withTrimtab], times[replayedAnswer]))...)
	}
	return nil
}

// benchUnrelated takes turns between the shipped registration and none.
func benchUnrelated(cluster *lab.Cluster, trimtab *lab.Installation) error {
	const rounds, requests = 15, 100
	objects, err := lab.Parse("{apiVersion: v1, kind: ConfigMap, metadata: {name: unrelated, namespace: default}, data: {a: b}}")
	if err != nil {
		return err
	}
	without, err := store(cluster, objects[0])
	with, calls := *without, 0.0
	for round := 0; round < rounds && err == nil; round++ {
		err = errors.Join(cluster.Unregister(), cluster.AwaitRepairs(false))
		for range requests {
			err = errors.Join(err, without.sample(cluster))
		}
		err = errors.Join(err, trimtab.Register())
		calls -= trimtab.Metric("trimtab_reviews_total")
		for range requests {
			err = errors.Join(err, with.sample(cluster))
		}
		calls += trimtab.Metric("trimtab_reviews_total")
	}
	if err != nil {
		return err
	}
	before, after := median(without.samples), median(with.samples)
	heading("An unrelated write, median (target: no call)", "input", "not installed", "installed", "the CEL condition", "calls to Trimtab")
	row("ConfigMap", millis(before), millis(after), millis(after-before), fmt.Sprint(calls))
	return nil
}
