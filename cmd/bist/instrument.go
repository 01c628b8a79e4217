package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"bist/instrument/testmode"
	"bist/instrument/tree"
	"bist/internal/diagnostic"
	"bist/preproc/project"
)

func init() { commands = append(commands, newInstrumentCommand) }

func newInstrumentCommand() *cobra.Command {
	var output string
	var mode testmode.Mode
	command := &cobra.Command{
		Use:   "instrument PATH...",
		Short: "Write an instrumented copy of a tree, and print the static findings",
		Long: `Write an instrumented copy of a tree, and print the static findings.

Build the copy as you build the original. With -DBIST_TEST, and the -I and -D flags given here, the program checks
itself and records its coverage. Without, it is the original program. The sources are never touched.`,
		Example: `  bist instrument src/
  gcc -DBIST_TEST bist-out/*.c -o prog && ./prog
  bist report`,
		Args: needsPaths,
	}
	flags := addCFlags(command)
	addModeFlags(command, &mode)
	command.Flags().StringVarP(&output, "output", "o", tree.DefaultOutput, "write the copy to `DIR`")
	command.RunE = func(command *cobra.Command, paths []string) error {
		p, options, err := flags.openForTestMode(paths, mode)
		if err != nil {
			return err
		}
		result, err := tree.Write(command.Context(), p, output, options)
		if err != nil {
			return err
		}
		printer, stderr := diagnostic.NewPrinter(command.OutOrStdout()), command.ErrOrStderr()
		for _, f := range result.Findings {
			printer.Print(f)
		}
		for _, warning := range result.Warnings {
			fmt.Fprintln(stderr, warning)
		}
		failed := project.PrintErrors(stderr, result.Units)
		summary := result.Summary() + " in " + output
		if p.FlagsOrigin != "" {
			summary += ", with the flags " + p.FlagsOrigin
		}
		fmt.Fprintln(command.OutOrStdout(), summary)
		if failed > 0 {
			return statusIncomplete
		}
		return nil
	}
	return command
}
