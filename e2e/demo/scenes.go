package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"github.com/trimtab-dev/trimtab/e2e/lab"
	"github.com/trimtab-dev/trimtab/e2e/standin"
)

// window is how long writes are counted.
const window = 3 * time.Second

var dryRun = []string{"apply", "--server-side", "--dry-run=server"}

func (d *demo) repairComposition() error {
	heading("A Composition is repaired as it is written")
	written, err := lab.Load(lab.Path("examples", "ignored-patches.yaml"))
	if err != nil {
		return err
	}
	out, err := d.kubectl("ignored-patches.yaml", append(dryRun, "-o", "yaml")...)
	if err != nil {
		return err
	}
	admitted, err := lab.Parse(out)
	if err != nil {
		return err
	}
	before, _ := yaml.Marshal(written[0].Object["spec"])
	after, _ := yaml.Marshal(admitted[0].Object["spec"])
	fmt.Print("\n", udiff.Unified("spec in the file", "spec as admitted", string(before), string(after)))
	if !strings.Contains(string(after), "FromEnvironmentFieldPath") {
		return errors.New("the patches were not moved")
	}
	return nil
}

func (d *demo) pruneLabel() (err error) {
	heading("A removed label leaves its target (stand-in for provider-kubernetes, merge-patch mode)")
	provider, err := standin.StartKubernetes(d.Config, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, provider.Stop()) }()

	if _, err := d.kubectl("object-1-labelled.yaml", "apply", "--server-side"); err != nil {
		return err
	}
	if err := d.showLabels(true); err != nil {
		return err
	}
	for _, args := range [][]string{dryRun, {"apply", "--server-side"}} {
		if _, err := d.kubectl("object-2-label-removed.yaml", args...); err != nil {
			return err
		}
	}
	return d.showLabels(false)
}

func (d *demo) showLabels(withTrial bool) error {
	var labels string
	err := lab.Until(func() (err error) {
		labels, _, err = d.Kubectl("", "get", "namespace", "team-a", "-o", "jsonpath={.metadata.labels}")
		if err == nil && strings.Contains(labels, "trial") != withTrial {
			err = fmt.Errorf("the Namespace's labels are still %s", labels)
		}
		return err
	})
	fmt.Println("Labels of Namespace team-a:", labels)
	return err
}

func (d *demo) refuseLoops() error {
	heading("Loops are refused")
	for _, example := range []string{"loop.yaml", "recursion.yaml"} {
		if _, err := d.kubectl(example, dryRun...); err == nil || !strings.Contains(err.Error(), "denied the request") {
			return errors.Join(fmt.Errorf("%s was not denied", example), err)
		}
	}
	return nil
}

func (d *demo) healResolver() (err error) {
	heading("The reference resolver's loop stops (stand-in provider, real resolver)")
	if err := errors.Join(d.Unregister(), d.AwaitRepairs(false)); err != nil {
		return err
	}
	provider, err := standin.StartCloud(d.Config, false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, provider.Stop()) }()
	steps, err := lab.Load(lab.Path("testdata", "cases", "resolver", "scenarios", "second-ref.yaml"))
	if err != nil {
		return err
	}
	name := steps[0].GetName()
	for i, step := range steps {
		if err := errors.Join(d.Apply(step), lab.Until(func() error { return atLeast(provider.Writes.Of(name), i+1) })); err != nil {
			return err
		}
	}
	count := func() int {
		before := provider.Writes.Of(name)
		time.Sleep(window)
		return provider.Writes.Of(name) - before
	}
	fmt.Println("\nA managed resource resolves one reference, then gains a second.")
	without := count()
	fmt.Printf("Without Trimtab: %d writes in %s\n", without, window)
	if err := d.trimtab.Register(); err != nil {
		return err
	}
	time.Sleep(time.Second)
	with := count()
	spec, _, err := d.Kubectl("", "get", "things.rr.example.org", name, "-o", "jsonpath=fooId={.spec.forProvider.fooId} barId={.spec.forProvider.barId}")
	fmt.Printf("With Trimtab:    %d writes in %s, and %s\n", with, window, spec)
	if without == 0 || with > 0 {
		return errors.New("the loop did not start, or did not stop")
	}
	return err
}

func atLeast(writes, wanted int) error {
	if writes < wanted {
		return fmt.Errorf("the resolver wrote %d times, not %d", writes, wanted)
	}
	return nil
}
