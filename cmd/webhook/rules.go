package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/trimtab-dev/trimtab/internal/ruledoc"
	"github.com/trimtab-dev/trimtab/pkg/rules/catalogue"
)

func rulesCommand() *cobra.Command {
	var docs string
	command := &cobra.Command{
		Use:   "rules [ID]",
		Short: "List the rules, or explain one",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			switch {
			case docs != "":
				return ruledoc.Write(docs, catalogue.Rules())
			case len(args) == 1:
				return explain(command.OutOrStdout(), args[0])
			}
			table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
			_, _ = fmt.Fprintln(table, "ID\tDEFAULT\tFINDS")
			for _, rule := range catalogue.Rules() {
				_, _ = fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Default, rule.Summary)
			}
			return table.Flush()
		},
	}
	for _, rule := range catalogue.Rules() {
		command.ValidArgs = append(command.ValidArgs, rule.ID)
	}
	command.Flags().StringVar(&docs, "write-docs", "", "write every rule's page into this folder")
	return command
}

func explain(out io.Writer, id string) error {
	for _, rule := range catalogue.Rules() {
		if rule.ID == id {
			_, err := io.WriteString(out, ruledoc.Page(rule))
			return err
		}
	}
	return fmt.Errorf("unknown rule %q; `trimtab rules` lists them", id)
}
