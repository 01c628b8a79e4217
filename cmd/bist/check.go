package main

import (
	"github.com/spf13/cobra"

	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/preproc"
	"bist/preproc/analysis"
	"bist/preproc/project"
	"bist/preproc/syntax"
)

func init() { commands = append(commands, newCheckCommand) }

func newCheckCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "check PATH...",
		Short:   "Find faults without running anything",
		Example: "  bist check src/",
		Args:    cobra.MinimumNArgs(1),
	}
	flags := addCFlags(command)
	command.RunE = func(command *cobra.Command, paths []string) error {
		p, err := flags.open(paths)
		if err != nil {
			return err
		}
		loaded := project.Load(command.Context(), "checking", p.Sources, func(_ preproc.Source, unit *syntax.Unit) (*analysis.File, error) {
			return analysis.Digest(unit, nil), nil
		})
		var files []*analysis.File
		for _, result := range loaded {
			if result.Err == nil {
				files = append(files, result.Value)
			}
		}
		printer := diagnostic.NewPrinter(command.OutOrStdout())
		for _, f := range analysis.Check(files, analysis.Options{Enabled: p.Settings.Enabled}).Plain() {
			if printer.Print(f); f.Severity == finding.Error {
				err = statusFindings
			}
		}
		if project.PrintErrors(command.ErrOrStderr(), loaded) > 0 {
			return statusIncomplete
		}
		return err
	}
	return command
}
