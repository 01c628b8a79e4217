package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"bist/instrument/wrapper"
	"bist/preproc/cflags"
)

func init() { commands = append(commands, newCCCommand) }

func newCCCommand() *cobra.Command {
	var options wrapper.Options
	command := &cobra.Command{
		Use:   "cc [COMPILER] ARGS...",
		Short: "Stand in for the compiler, and build in test mode",
		Long: `Stand in for the compiler, and build in test mode.

The arguments are the compiler's, and so are the diagnostics and the exit status. The compiler is gcc, unless one is
named here or in bist.toml. bist's own flags come first. Each file's flags are recorded, so that after one build the
other commands need none.`,
		Example: `  make CC="bist cc"
  bist cc clang -O2 main.c -o prog
  cmake -B build -DCMAKE_C_COMPILER_LAUNCHER="bist;cc"`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE: func(command *cobra.Command, args []string) error {
			for ; len(args) > 0 && slices.Contains(cflags.WrapperFlags, args[0]); args = args[1:] {
				if err := command.Flags().Parse(args[:1]); err != nil {
					return err
				}
			}
			if len(args) == 0 || len(args) == 1 && (args[0] == "--help" || args[0] == "-h") {
				return command.Help()
			}
			err := wrapper.Run(command.Context(), args, options)
			if status, failed := errors.AsType[wrapper.Status](err); failed {
				return exitStatus(status)
			}
			return err
		},
	}
	addModeFlags(command, &options.Mode)
	command.Flags().BoolVar(&options.Show, "show", false, "print the test-mode text instead of compiling it")
	return command
}

// asCompiler mends the two ways in which CMake projects call a CC of several words themselves: with all but the first
// word as one argument, or without them.
func asCompiler(args []string) []string {
	if len(args) == 0 {
		return args
	}
	if words := strings.Fields(args[0]); len(words) > 0 && words[0] == "cc" {
		return append(words, args[1:]...)
	}
	if slices.ContainsFunc([]string{"-dump", "-print-", "--print-", "-Wl,", "-E"}, func(query string) bool { return strings.HasPrefix(args[0], query) }) {
		return append([]string{"cc"}, args...)
	}
	return args
}
