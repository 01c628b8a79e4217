package main

import (
	"fmt"
	"runtime/debug"

	"github.com/spf13/cobra"
)

func init() { commands = append(commands, newVersionCommand) }

// release is set by the Makefile.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print bist's version",
		Example: "  bist version",
		Args:    cobra.NoArgs,
		Run:     func(command *cobra.Command, _ []string) { fmt.Fprintln(command.OutOrStdout(), "bist", version()) },
	}
}
