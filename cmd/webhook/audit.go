package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/trimtab-dev/trimtab/internal/cluster"
	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/kubeobject"
	"github.com/trimtab-dev/trimtab/internal/lint/report"
	"github.com/trimtab-dev/trimtab/pkg/rules"
)

type auditFlags struct {
	connection
	output output
	config string
}

func auditCommand() *cobra.Command {
	var f auditFlags
	command := &cobra.Command{
		Use:   "audit",
		Short: "Run the rules over a cluster's Compositions and Objects, read-only",
		Long: "Show what Trimtab would make of every stored Composition and Object. It only lists, and Trimtab need not be installed.\n\n" +
			"Progress goes to standard error. The formats and the exit status are those of check.",
		Args: cobra.NoArgs,
		RunE: f.run,
	}
	f.addFlags(command)
	f.output.addFlags(command)
	addConfigFlag(command, &f.config)
	return command
}

func (f *auditFlags) run(command *cobra.Command, _ []string) error {
	engine, err := config.Engine(f.config)
	if err != nil {
		return err
	}
	restConfig, _, err := f.load()
	if err != nil {
		return err
	}
	client, err := dynamic.NewForConfig(restConfig)
	if err != nil {
		return fmt.Errorf("cannot connect to the cluster: %w", err)
	}
	progress := func(verb string) cluster.Progress {
		return func(resource schema.GroupResource, count int) { command.PrintErrf("%s %d %s\n", verb, count, resource) }
	}
	view, err := cluster.Read(command.Context(), client, progress("Read"))
	if err != nil {
		return err
	}
	out, pending := &report.Report{}, 0
	err = cluster.Audit(command.Context(), client, view, engine, progress("Checked"), func(object rules.Object, result rules.Result) {
		out.Objects++
		rows, _ := report.Rows(object, result)
		for _, row := range rows {
			row.File = storedName(rules.RefOf(object))
			out.Findings = append(out.Findings, row)
		}
		snapshot, _ := kubeobject.Read(object).Snapshot()
		pending += len(snapshot.Tombstones)
	})
	if err != nil {
		return err
	}
	if pending == 0 {
		command.PrintErrln("No tombstone is pending.")
	} else {
		command.PrintErrf("%d tombstone(s) are pending.\n", pending)
	}
	return f.output.finish(command, out)
}

func storedName(ref rules.Ref) string {
	if ref.Namespace == "" {
		return ref.GroupKind.String() + "/" + ref.Name
	}
	return ref.GroupKind.String() + "/" + ref.Namespace + "/" + ref.Name
}
