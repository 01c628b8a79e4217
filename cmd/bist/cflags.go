package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"bist/instrument/testmode"
	"bist/preproc/project"
)

// cFlags holds the flags that all commands which read C share.
type cFlags struct{ project.Options }

// addCFlags gives a command -I, -D, -U, -std=, --cflags, --cc and -p.
func addCFlags(command *cobra.Command) *cFlags {
	c := &cFlags{}
	flags := command.Flags()
	passOn := func(option string) func(string) error {
		return func(value string) error {
			c.Flags = append(c.Flags, option+value)
			return nil
		}
	}
	flags.FuncP("include-dir", "I", "look for headers in `DIR`", passOn("-I"))
	flags.FuncP("define", "D", "define a macro, as `NAME[=VALUE]`", passOn("-D"))
	flags.FuncP("undefine", "U", "undefine the macro `NAME`", passOn("-U"))
	flags.Func("std", "the C `STANDARD`; also spelled -std=c11", passOn("-std="))
	flags.Func("cflags", "any other compiler `FLAGS`, in one string", func(value string) error {
		words, err := shellquote.Split(value)
		c.Flags = append(c.Flags, words...)
		return err
	})
	flags.Func("cc", "the `COMPILER` (default gcc)", func(value string) (err error) {
		c.Compiler, err = shellquote.Split(value)
		return err
	})
	flags.StringVarP(&c.Database, "compile-commands", "p", "", "take each file's flags from this compile_commands.json `FILE`")
	return c
}

// open returns the sources that the paths name or hold, each with its flags.
func (c *cFlags) open(paths []string) (*project.Project, error) {
	return project.Open(paths, c.Options)
}

// withLongStd respells gcc's -std=, which the flag parser would take for -s -t -d, in a command that has it.
func withLongStd(root *cobra.Command, args []string) []string {
	if command, _, err := root.Find(args); err != nil || command.Flags().Lookup("std") == nil {
		return args
	}
	args = slices.Clone(args)
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		if strings.HasPrefix(args[i], "-std=") && args[i-1] != "--cflags" {
			args[i] = "-" + args[i]
		}
	}
	return args
}

// addModeFlags gives --coverage-only and --counts to a command that instruments.
func addModeFlags(command *cobra.Command, mode *testmode.Mode) {
	command.Flags().BoolVar(&mode.CoverageOnly, "coverage-only", false, "record coverage, and check nothing")
	command.Flags().BoolVar(&mode.Counts, "counts", false, "count executions; slower")
}

// openForTestMode is open for a command that instruments.
func (c *cFlags) openForTestMode(paths []string, mode testmode.Mode) (*project.Project, testmode.Options, error) {
	p, err := c.open(paths)
	if err != nil {
		return nil, testmode.Options{}, err
	}
	options, err := testmode.ProjectOptions(p)
	options.Mode = mode
	return p, options, err
}

// needsPaths is the Args of a command that takes PATH...
func needsPaths(command *cobra.Command, args []string) error {
	if len(args) == 0 || command.ArgsLenAtDash() == 0 {
		return fmt.Errorf("name the C files or folders, as in: %s src/", command.CommandPath())
	}
	return nil
}
