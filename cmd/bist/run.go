package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/fatih/color"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"bist/instrument/build"
	"bist/instrument/runner"
	"bist/instrument/testmode"
	"bist/internal/diagnostic"
)

func init() { commands = append(commands, newRunCommand) }

type runCommand struct {
	flags   *cFlags
	mode    testmode.Mode
	options runner.Options
}

func newRunCommand() *cobra.Command {
	c := &runCommand{}
	command := &cobra.Command{
		Use:   "run PATH... [-- ARGS]",
		Short: "Instrument, build, run and report, in one step",
		Long: `Instrument, build, run and report, in one step.

Each main is a program of its own, linked with the files that it needs and with -lm. The programs have the terminal
and standard output to themselves; the report goes to standard error. The exit status is 1 after an error finding or
if a program fails by itself, and 2 if one could not be built.`,
		Example: `  bist run hello.c
  bist run src/ -Iinclude -- input.txt
  bist run homework/ --stdin answers.txt --timeout 5s`,
		Args: needsPaths,
		RunE: c.run,
	}
	c.flags = addCFlags(command)
	addModeFlags(command, &c.mode)
	command.Flags().StringVar(&c.options.Stdin, "stdin", "", "give each program this `FILE` as its input")
	command.Flags().BoolVar(&c.options.Inject, "inject", false, "then rerun, failing each reached allocation or I/O call in turn")
	command.Flags().Func("timeout", "end a program after this `TIME`, such as 2 or 2s or 1m", func(text string) (err error) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		if c.options.Timeout, err = time.ParseDuration(text); err != nil || c.options.Timeout < 0 {
			return errors.New("give a time such as 2s or 1m")
		}
		return nil
	})
	return command
}

func (c *runCommand) run(command *cobra.Command, paths []string) error {
	ctx, stderr := command.Context(), command.ErrOrStderr()
	if c.options.Inject && c.mode.CoverageOnly {
		return errors.New("--inject needs the checks that --coverage-only leaves out")
	}
	if dash := command.ArgsLenAtDash(); dash >= 0 {
		paths, c.options.Args = paths[:dash], paths[dash:]
	}
	p, options, err := c.flags.openForTestMode(paths, c.mode)
	if err != nil {
		return err
	}
	builder, err := build.New(options, p.LinkFlags)
	if err != nil {
		return err
	}
	defer builder.Close()
	set, err := runner.Build(ctx, builder, p.Sources, options)
	if err != nil {
		return err
	}
	complete := set.PrintProblems(stderr)
	if len(set.Programs) == 0 && !complete {
		return statusIncomplete
	} else if len(set.Programs) == 0 {
		return fmt.Errorf("nothing to run: no main function in %s", strings.Join(paths, ", "))
	}
	printer := diagnostic.NewPrinter(stderr)
	c.options.Announce = func(program *runner.Program) {
		if len(set.Programs) > 1 {
			fmt.Fprintln(stderr, printer.Paint("\n== "+diagnostic.Printable(program.Name), color.Bold))
		}
	}
	programHasTerminal.Store(c.options.Stdin == "" && term.IsTerminal(int(os.Stdin.Fd())))
	err = set.Run(ctx, c.options)
	programHasTerminal.Store(false)
	if err != nil {
		return err
	}
	// Ctrl-C is how a server is stopped, and its report is still wanted.
	clean, err := writeRunReport(context.WithoutCancel(ctx), stderr, p, set)
	faults := 0
	if err == nil && c.options.Inject {
		faults, err = set.Inject(ctx, c.options, stderr)
	}
	switch {
	case err != nil:
		return err
	case !complete || ctx.Err() != nil:
		return statusIncomplete
	case !clean || faults > 0:
		return statusFindings
	}
	return nil
}
