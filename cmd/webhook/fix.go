package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/trimtab-dev/trimtab/internal/config"
	"github.com/trimtab-dev/trimtab/internal/lint"
	"github.com/trimtab-dev/trimtab/internal/lint/report"
	"github.com/trimtab-dev/trimtab/internal/lint/source"
)

type fixFlags struct {
	config, crossplaneVersion string
	diff                      bool
}

func fixCommand() *cobra.Command {
	var f fixFlags
	command := &cobra.Command{
		Use:   "fix PATH... | -",
		Short: "Write the repairs into files",
		Long: "Write each repair into its file and leave every other line as it is. Standard input goes to standard output.\n\n" +
			"Exit status: 0, 1 if a repair or conversion was left for you, or 2 if a file could not be read or written.",
		Example: "  trimtab fix --diff platform/\n  trimtab fix --crossplane-version 1.20 platform/",
		Args:    needPaths,
		RunE:    f.run,
	}
	command.Flags().BoolVar(&f.diff, "diff", false, "show the changes and write nothing")
	command.Flags().StringVar(&f.crossplaneVersion, "crossplane-version", "", "convert for this Crossplane: from 1.18, spec.environment becomes a pipeline step")
	addConfigFlag(command, &f.config)
	return command
}

func (f *fixFlags) run(command *cobra.Command, paths []string) error {
	engine, err := config.Engine(f.config)
	if err != nil {
		return err
	}
	inputs := lint.Load(paths, command.InOrStdin())
	fixer, err := lint.NewFixer(inputs, engine, f.crossplaneVersion)
	if err != nil {
		return err
	}
	problems, left := inputs.Errors, false
	for _, file := range inputs.Files {
		before := slices.Clone(file.Chunks)
		notes := fixer.Fix(file)
		if err := f.deliver(command.OutOrStdout(), file, before); err != nil {
			problems = append(problems, report.Error{File: file.Name, Message: "cannot write it: " + err.Error()})
			continue
		}
		for _, note := range notes {
			left = left || note.Outcome == lint.Left
			if f.diff && note.Outcome == lint.Fixed {
				note.Outcome = "to fix"
			}
			command.PrintErrf("%s: %s: %s\n", report.Position(note.File, note.Line, 0), note.Outcome, report.Plain(note.Text))
		}
	}
	for _, problem := range problems {
		command.PrintErrln(problem)
	}
	switch {
	case len(problems) > 0:
		return exitCode(exitFailure)
	case left:
		return exitCode(exitFindings)
	}
	return nil
}

func (f *fixFlags) deliver(out io.Writer, file *source.File, before []*source.Chunk) (err error) {
	changed := !slices.Equal(before, file.Chunks)
	switch {
	case f.diff && changed:
		_, err = fmt.Fprint(out, lint.Diff(file.Name, before, file.Chunks))
	case f.diff:
	case file.Name == lint.Stdin:
		data := file.Original
		if changed {
			if data, err = file.Encode(); err != nil {
				return err
			}
		}
		_, err = out.Write(data)
	case changed:
		err = lint.Save(file)
	}
	return err
}
