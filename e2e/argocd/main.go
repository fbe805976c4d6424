// Command argocd runs Argo CD's own diff code for the e2e tests. It is a module
// of its own because that code needs k8s.io/kubernetes at another version.
//
// It reads {"config", "live", "dryRun"} and prints, for each way of comparing,
// whether Argo CD would show the object as out of sync.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/argoproj/argo-cd/gitops-engine/pkg/diff"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// A dryRun is the API server's answer to a server-side dry run of the config.
type dryRun struct{ json.RawMessage }

func (d dryRun) Run(context.Context, *unstructured.Unstructured, string) (string, error) {
	return string(d.RawMessage), nil
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "argocd:", err)
		os.Exit(1)
	}
}

func run() error {
	var in struct {
		Config, Live *unstructured.Unstructured
		DryRun       dryRun
	}
	if err := json.NewDecoder(os.Stdin).Decode(&in); err != nil {
		return err
	}
	byDefault, defaultErr := diff.Diff(in.Config.DeepCopy(), in.Live.DeepCopy())
	serverSide, serverErr := diff.Diff(in.Config, in.Live,
		diff.WithServerSideDiff(true), diff.WithIgnoreMutationWebhook(false), diff.WithServerSideDryRunner(in.DryRun), diff.WithManager("argocd-controller"))
	if err := errors.Join(defaultErr, serverErr); err != nil {
		return err
	}
	status := map[bool]string{false: "Synced", true: "OutOfSync"}
	_, err := fmt.Printf("%s | %s", status[byDefault.Modified], status[serverSide.Modified])
	return err
}
