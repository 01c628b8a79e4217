package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"bist/internal/datadir"
	"bist/preproc/project"
	"bist/report"
)

func init() { commands = append(commands, newResetCommand) }

func newResetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reset [RUN...]",
		Short: "Forget the runs so far",
		Long:  "Forget the findings and coverage of all runs, or of the named ones. Programs need not be built again.",
		Example: `  bist reset
  bist reset 'parser-*'`,
		RunE: func(cmd *cobra.Command, names []string) error {
			dir, err := project.WorkingDir()
			if err != nil {
				return err
			}
			forgotten, err := report.Reset(dir, datadir.Find(dir), names)
			if err == nil {
				fmt.Fprintln(cmd.OutOrStdout(), "Runs forgotten:", forgotten)
			}
			return err
		},
	}
}
