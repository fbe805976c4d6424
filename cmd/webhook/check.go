package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/lint"
)

func needPaths(_ *cobra.Command, args []string) error {
	if len(args) == 0 {
		return errors.New("give files or folders, or - for standard input")
	}
	return nil
}

func checkCommand() *cobra.Command {
	var out output
	var configPath string
	command := &cobra.Command{
		Use:   "check PATH... | -",
		Short: "Run the rules on files, without a cluster",
		Long: "Run the rules on files, folders or standard input. XRDs, Functions and ProviderConfigs among them are the facts.\n\n" +
			"Exit status: 0, 1 for a finding at or above --fail-on, or 2 if an input could not be read.",
		Example: "  trimtab check platform/\n  helm template my-chart | trimtab check -",
		Args:    needPaths,
		RunE: func(command *cobra.Command, paths []string) error {
			engine, err := config.Engine(configPath)
			if err != nil {
				return err
			}
			return out.finish(command, lint.Check(lint.Load(paths, command.InOrStdin()), engine))
		},
	}
	out.addFlags(command)
	addConfigFlag(command, &configPath)
	return command
}
