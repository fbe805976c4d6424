// Command demo shows Trimtab at work on a real API server.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"

	"github.com/trimtab-dev/trimtab/e2e/lab"
)

const introduction = `Real:      etcd, kube-apiserver, kubectl, the trimtab binary over TLS, and the registration in
           deploy/install.yaml (only its clientConfig is changed).
Stand-ins: the CRDs are small copies of Crossplane's API, and Crossplane itself is not running.
           The two providers are stand-ins, built on crossplane-runtime's real reconciler and resolver.`

type demo struct {
	*lab.Cluster
	trimtab *lab.Installation
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	// An interrupt ends the demo after the current scene, so that the servers are stopped.
	interrupted, release := signal.NotifyContext(context.Background(), os.Interrupt)
	defer release()
	dir, err := os.MkdirTemp("", "trimtab-demo-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()

	fmt.Println("Building trimtab, and starting etcd and kube-apiserver on loopback...")
	binary, err := lab.Build(dir)
	if err != nil {
		return err
	}
	d := &demo{}
	if d.Cluster, err = lab.Start(dir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Stop()) }()
	err = d.ApplyFiles(lab.Path("testdata", "crds", "crossplane.yaml"), lab.Path("testdata", "crds", "provider-kubernetes.yaml"), lab.Path("testdata", "cases", "resolver", "crds.yaml"))
	if err == nil {
		err = d.ApplyFiles(lab.Path("examples", "context.yaml"), lab.Path("testdata", "cases", "resolver", "targets.yaml"))
	}
	if err == nil {
		d.trimtab, err = d.Install(binary, "")
	}
	if err != nil {
		return err
	}
	defer d.trimtab.Stop()

	fmt.Printf("\n%s\n", introduction)
	for _, scene := range []func() error{d.repairComposition, d.pruneLabel, d.refuseLoops, d.healResolver} {
		if err := errors.Join(scene(), interrupted.Err()); err != nil {
			return err
		}
	}
	return nil
}

func heading(text string) {
	fmt.Printf("\n== %s ==\n", text)
}

// kubectl shows a command on an example and its warnings or error, and returns its output.
func (d *demo) kubectl(example string, args ...string) (string, error) {
	fmt.Printf("\n$ kubectl %s -f examples/%s\n", strings.Join(args, " "), example)
	stdout, stderr, err := d.Kubectl("", append(args, "-f", lab.Path("examples", example))...)
	fmt.Print(stderr)
	return stdout, err
}
