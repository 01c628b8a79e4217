package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"
	"github.com/spf13/cobra"

	"bist/instrument/testmode"
	"bist/internal/atomicfile"
	"bist/internal/diagnostic"
	"bist/internal/fspath"
	"bist/internal/prose"
	"bist/preproc"
	"bist/preproc/project"
	"bist/testgen/suite"
)

func init() { commands = append(commands, newTestCommand) }

type testCommand struct {
	flags          *cFlags
	options        suite.Options
	format, output string
	names          []string
	update         bool
}

var resultWriters = map[string]func(io.Writer, []suite.Result, func(string) string) error{
	"text": writeResults, "tap": suite.WriteTAP, "junit": suite.WriteJUnit,
}

func newTestCommand() *cobra.Command {
	c := &testCommand{}
	command := &cobra.Command{
		Use:   "test [DIR]",
		Short: "Replay generated tests, and compare with the expected results",
		Long: `Replay generated tests, and compare with the expected results.

Each C file in DIR (default bist-tests) is built in test mode, and each test runs in a guarded process of its own. Its
coverage shows in bist report. The exit status is 1 if a test fails, and 2 if a file could not be built.`,
		Example: `  bist test
  bist test bist-tests/faults
  bist test --format junit -o results.xml
  bist test --update`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.flags = addCFlags(command)
	flags := command.Flags()
	flags.StringVar(&c.format, "format", "text", "the `FORMAT` of the results: text, tap or junit")
	flags.StringVarP(&c.output, "output", "o", "", "write the results to `FILE`, and text to the terminal")
	flags.StringSliceVar(&c.names, "run", nil, "run only the test `NAME`; may be repeated")
	flags.BoolVar(&c.update, "update", false, "make the actual results the expected ones")
	flags.DurationVar(&c.options.Timeout, "timeout", 10*time.Second, "fail a test that computes or is blocked for this `TIME`")
	flags.BoolVar(&c.options.Unguarded, "unguarded", false, "let the tests do all that you may")
	return command
}

func (c *testCommand) run(command *cobra.Command, args []string) error {
	if resultWriters[c.format] == nil {
		return fmt.Errorf("unknown format %q: choose text, tap or junit", c.format)
	}
	dir := append(args, suite.DefaultDir)[0]
	paths, err := suite.List(dir)
	if err != nil {
		return err
	} else if len(paths) == 0 {
		return fmt.Errorf("no tests in %s; `bist gen` writes them", dir)
	}
	if err := c.checkOutput(paths); err != nil {
		return err
	}
	p, mode, err := c.flags.openForTestMode(paths, testmode.Mode{})
	if err != nil {
		return err
	}
	c.options.Mode, c.options.Dir, c.options.Compiler, c.options.Flags = mode, p.Dir, p.Sources[0].Compiler, slices.Concat(c.flags.Flags, p.LinkFlags)
	runner, err := suite.NewRunner(c.options)
	if err != nil {
		return err
	}
	defer runner.Close()
	files := project.Each(command.Context(), "testing", p.Sources, func(source preproc.Source) ([]suite.Result, error) {
		return runner.Test(command.Context(), project.AbsPath(source), c.names, c.update)
	})
	broken := project.PrintErrors(command.ErrOrStderr(), files)
	var results []suite.Result
	for _, file := range files {
		results = append(results, file.Value...)
	}
	if err := c.write(command.OutOrStdout(), results); err != nil {
		return err
	}
	if faults, _ := suite.List(filepath.Join(dir, suite.FaultsDir)); len(faults) > 0 {
		fmt.Fprintf(command.ErrOrStderr(), "The tests of faults are kept apart: bist test %s\n", filepath.Join(dir, suite.FaultsDir))
	}
	switch {
	case broken > 0:
		return statusIncomplete
	case len(results) == 0:
		return fmt.Errorf("no test in %s ran", dir)
	case slices.ContainsFunc(results, func(r suite.Result) bool { return !r.Passed }):
		return statusFindings
	}
	return nil
}

// checkOutput goes by the name too, as only their builds would tell all that the tests include.
func (c *testCommand) checkOutput(tests []string) error {
	path, err := filepath.Abs(c.output)
	if c.output != "" && slices.Contains([]string{".c", ".h", ".inc"}, filepath.Ext(fspath.Real(path))) {
		return fmt.Errorf("writing the results to %s could overwrite a source; choose another name", c.output)
	}
	return cmp.Or(err, refuseToOverwrite(c.output, tests...))
}

func (c *testCommand) write(w io.Writer, results []suite.Result) error {
	name := diagnostic.NewPrinter(w).Path
	if c.output == "" || c.output == "-" {
		return resultWriters[c.format](w, results, name)
	}
	var text bytes.Buffer
	if err := resultWriters[c.format](&text, results, name); err != nil {
		return err
	}
	if err := atomicfile.WriteOutput(c.output, text.Bytes()); err != nil {
		return err
	}
	return writeResults(w, results, name)
}

func writeResults(w io.Writer, results []suite.Result, name func(string) string) error {
	printer, failed, updated := diagnostic.NewPrinter(w), 0, 0
	for _, r := range results {
		label := printer.Paint("FAIL", color.FgRed, color.Bold)
		switch {
		case !r.Passed:
			failed++
		case len(r.Mismatches) > 0:
			label, updated = printer.Paint("UPDATED", color.FgYellow), updated+1
		default:
			continue
		}
		fmt.Fprintln(w, label, r.Name)
		for line := range strings.Lines(r.Details(name)) {
			fmt.Fprintln(w, " ", diagnostic.Printable(strings.TrimSuffix(line, "\n")))
		}
	}
	summary := fmt.Sprintf("%s: %d passed, %d failed", prose.Count(len(results), "test"), len(results)-failed-updated, failed)
	if updated > 0 {
		summary += fmt.Sprintf(", %d updated", updated)
	}
	_, err := fmt.Fprintln(w, summary)
	return err
}
