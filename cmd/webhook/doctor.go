package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/trimtab-dev/trimtab/internal/doctor"
	"github.com/trimtab-dev/trimtab/internal/lint/report"
)

func doctorCommand() *cobra.Command {
	var cluster connection
	var name string
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Find out why nothing is being repaired",
		Long: "Check the registration, endpoints and certificate, say which repairs apply to the installed versions, and send dry runs through the API server. Nothing is stored.\n\n" +
			"Exit status: 0, 1 if a check fails, or 2 if the cluster cannot be reached.",
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, _, err := cluster.load()
			if err != nil {
				return err
			}
			results, err := doctor.Examine(command.Context(), config, name)
			if err != nil {
				return err
			}
			for _, result := range results {
				if _, err := fmt.Fprintf(command.OutOrStdout(), "%-4s  %-12s  %s\n", result.Status, result.Check, report.Plain(result.Text)); err != nil {
					return err
				}
			}
			if doctor.Failed(results) {
				return exitCode(exitFindings)
			}
			return nil
		},
	}
	cluster.addFlags(command)
	command.Flags().StringVar(&name, "name", "", "name of the webhook configurations (default: found by their label)")
	return command
}
