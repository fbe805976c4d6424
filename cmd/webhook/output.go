package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/trimtab-dev/trimtab/internal/lint/report"
	"github.com/trimtab-dev/trimtab/pkg/rules"
	"github.com/trimtab-dev/trimtab/pkg/rules/catalogue"
)

// output is the flags that check and audit share.
type output struct {
	format, failOn string
}

func (o *output) addFlags(command *cobra.Command) {
	command.Flags().StringVarP(&o.format, "output", "o", "text", strings.Join(report.Formats(), ", "))
	command.Flags().StringVar(&o.failOn, "fail-on", string(rules.ActionDeny), "exit 1 for a finding at or above this: deny, repair or warn")
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(report.Formats(), cobra.ShellCompDirectiveNoFileComp))
	command.PreRunE = func(*cobra.Command, []string) error {
		if !slices.Contains(report.Formats(), o.format) {
			return fmt.Errorf("unknown --output %q; use %s", o.format, strings.Join(report.Formats(), ", "))
		}
		if !slices.Contains(report.Severities(), rules.Action(o.failOn)) {
			return fmt.Errorf("unknown --fail-on %q; use deny, repair or warn", o.failOn)
		}
		return nil
	}
}

// finish prints the report and returns the command's exit code.
func (o *output) finish(command *cobra.Command, result *report.Report) error {
	for _, problem := range result.Errors {
		command.PrintErrln(problem)
	}
	file, isFile := command.OutOrStdout().(*os.File)
	colour := isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	switch err := result.Write(command.OutOrStdout(), report.Options{Format: o.format, Colour: colour, Rules: catalogue.Rules(), Version: buildVersion()}); {
	case err != nil:
		return fmt.Errorf("cannot write the report: %w", err)
	case len(result.Errors) > 0:
		return exitCode(exitFailure)
	case result.Reaches(rules.Action(o.failOn)):
		return exitCode(exitFindings)
	}
	return nil
}
