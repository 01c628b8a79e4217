package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"bist/internal/progress"
	"bist/preproc/project"
	"bist/protocol/cfunc"
	"bist/protocol/conform"
	"bist/protocol/mapping"
	"bist/protocol/target"
	"bist/report"
)

// modelRun holds the flags of "bist model run".
type modelRun struct {
	*modelFlags
	c                               *cFlags
	runner                          conform.Runner
	function                        cfunc.Function
	tcp, udp, mapping, reset, junit string
	timeout, quiet                  time.Duration
	verbose                         bool
}

func newModelRunCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run FILE [--tcp ADDRESS | --udp ADDRESS | --function NAME SOURCE...] [-- COMMAND...]",
		Short: "Run a model's tests against a program, a C function or a server",
		Long: `Gives each test to the implementation, compares the replies, and shrinks what fails.

COMMAND alone is a program that talks on standard input and output. With an address, COMMAND is the server, which bist
starts and stops; without COMMAND, the server must be running. Faults and branch coverage of a test-mode build that bist
starts are tied to each test.`,
		Example: `  bist model run login.dot -- ./server
  bist model run login.dot --function handle_line server.c
  bist model run mqtt.dot --map mqtt.toml --tcp 127.0.0.1:0 -- ./broker -p {port}
  bist model run device.puml --map device.toml --udp 127.0.0.1:5000 --junit results.xml`,
		Args: cobra.MinimumNArgs(1),
	}
	r := &modelRun{modelFlags: addModelFlags(command), c: addCFlags(command)}
	flags := command.Flags()
	flags.StringVar(&r.tcp, "tcp", "", "test the TCP server at `HOST:PORT`; port 0 is a free one, given to COMMAND as {port}")
	flags.StringVar(&r.udp, "udp", "", "test the UDP server at `HOST:PORT`")
	addFunctionFlags(command, &r.function, &r.mapping)
	flags.StringVar(&r.reset, "reset", "", "reset a server between tests by `WAY`: restart (the default with COMMAND) or reconnect")
	flags.DurationVar(&r.timeout, "timeout", 0, "the `TIME` that a reply may take (default the mapping's, or 2s)")
	flags.DurationVar(&r.quiet, "quiet", 0, "the `TIME` without a reply that counts as silence (default the mapping's, or 50ms)")
	flags.StringVar(&r.junit, "junit", "", "write the results to `FILE` as JUnit XML")
	flags.IntSliceVar(&r.runner.Only, "test", nil, "run only the tests with these `NUMBERS`")
	flags.IntVarP(&r.runner.Jobs, "jobs", "j", 1, "run `N` tests at once, each in a process of its own")
	flags.IntVar(&r.runner.MaxFailures, "max-failures", 10, "stop after `N` failed tests; 0 for never")
	flags.BoolVarP(&r.verbose, "verbose", "v", false, "list every test, with the branches that it was the first to take")
	command.MarkFlagsMutuallyExclusive("tcp", "udp", "function")
	command.RunE = r.run
	return command
}

// target reads the implementation's part of the command line.
func (r *modelRun) target(sources, program []string, reset string) (*target.Target, error) {
	t := &target.Target{Kind: target.Stdio, Address: r.tcp + r.udp, Command: program, KeepRunning: reset == "reconnect"}
	switch {
	case r.tcp != "":
		t.Kind = target.TCP
	case r.udp != "":
		t.Kind = target.UDP
	case r.function.Name != "":
		t.Kind = target.Function
	}
	switch isFunction := t.Kind == target.Function; {
	case isFunction && (len(sources) == 0 || program != nil):
		return nil, errors.New("--function needs the C files or folders that define it, and no command")
	case !isFunction && len(sources) > 0:
		return nil, fmt.Errorf("%s is out of place: a command follows --, and C sources need --function", sources[0])
	case t.Kind == target.Stdio && program == nil:
		return nil, errors.New("name the implementation: -- COMMAND, --function NAME SOURCE, --tcp HOST:PORT or --udp HOST:PORT")
	case reset != "" && reset != "restart" && reset != "reconnect":
		return nil, fmt.Errorf("--reset is restart or reconnect, not %q", reset)
	case t.KeepRunning && !t.IsSocket(), reset == "restart" && t.IsSocket() && program == nil:
		return nil, errors.New("a reset by reconnecting needs an address, and one by restarting needs the command")
	case r.timeout < 0 || r.quiet < 0:
		return nil, errors.New("--timeout and --quiet must be positive")
	}
	return t, nil
}

func (r *modelRun) run(command *cobra.Command, args []string) error {
	ctx := command.Context()
	var program []string
	if dash := command.ArgsLenAtDash(); dash > 0 && dash < len(args) {
		args, program = args[:dash], args[dash:]
	}
	dir, err := project.WorkingDir()
	if err = cmp.Or(err, refuseToOverwrite(r.junit, append([]string{r.mapping}, args...)...)); err != nil {
		return err
	}
	runner := &r.runner
	if runner.Mapping, err = mapping.Load(r.mapping); err != nil {
		return err
	}
	if runner.Target, err = r.target(args[1:], program, cmp.Or(r.reset, runner.Mapping.Reset)); err != nil {
		return err
	}
	m := runner.Mapping
	m.Timeout.Duration, m.Quiet.Duration, m.Framed = cmp.Or(r.timeout, m.Timeout.Duration), cmp.Or(r.quiet, m.Quiet.Duration), runner.Target.Framed()
	loaded, tests, err := r.generate(args[0], command.ErrOrStderr())
	if err != nil {
		return err
	}
	runner.Suite, runner.Replay, runner.Probes = tests, loaded.Replay, conform.NewProbes(args[0], program, dir)
	if r.function.Name != "" {
		sources, err := r.c.open(args[1:])
		if err != nil {
			return err
		}
		driver, err := r.function.Build(ctx, sources)
		if err != nil {
			return err
		}
		defer driver.Close()
		runner.Target.Command, runner.Probes = []string{driver.Path}, conform.NewProbes(args[0], nil, sources.Dir)
	}
	bar := progress.New("testing", cmp.Or(len(runner.Only), len(tests.Tests)))
	runner.Progress = bar.Step
	verdict, err := runner.Run(ctx)
	if bar.Clear(); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return r.report(ctx, command, verdict, dir)
}

func (r *modelRun) report(ctx context.Context, command *cobra.Command, verdict *conform.Verdict, dir string) error {
	verdict.WriteText(command.OutOrStdout(), r.verbose)
	if r.runner.Probes.Units() != nil {
		writeCodeCoverage(ctx, command.OutOrStdout(), r.runner.Probes, dir)
	}
	if r.junit != "" {
		if err := writeModelOutput(command, r.junit, verdict.WriteJUnit); err != nil {
			return err
		}
	}
	if err := verdict.Marks().Save(dir, verdict.Graph); err != nil {
		fmt.Fprintln(command.ErrOrStderr(), "bist: the run is not kept for `bist model draw --run`:", err)
	}
	switch passed, failed, _ := verdict.Count(); {
	case failed > 0:
		return statusFindings
	case passed == 0:
		return errors.New("every test was skipped")
	}
	return nil
}

func writeCodeCoverage(ctx context.Context, w io.Writer, probes *conform.Probes, dir string) {
	runs := probes.Prefix + "*"
	code, err := report.Load(ctx, report.Options{Root: dir, Dirs: probes.Dirs(), Tests: []string{runs}, Units: probes.Units()})
	if err != nil {
		fmt.Fprintln(w, "code coverage: unknown, as the program's maps are not in or above this folder or the program's")
		return
	}
	branches, lines := code.Totals[report.Branches], code.Totals[report.Lines]
	fmt.Fprintf(w, "code coverage:  %s branches (%s), %s lines; see `bist report --test '%s'`\n", branches, branches.Percent(), lines, runs)
}
