package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"bist/internal/datadir"
	"bist/internal/diagnostic"
	"bist/internal/fspath"
	"bist/internal/settings"
	"bist/preproc/project"
	"bist/report"
)

func init() { commands = append(commands, newReportCommand) }

type reportCommand struct {
	options            report.Options
	format, output     string
	exclude, failUnder []string
	failOn             string
	listTests          bool
	line               int // of FILE:LINE
	listing            bool
}

func newReportCommand() *cobra.Command {
	c := &reportCommand{}
	cmd := &cobra.Command{
		Use:   "report [FILE | FOLDER | FILE:LINE]...",
		Short: "Show the findings and coverage of every run so far",
		Long: `Show the findings and coverage of every run so far.

A FILE is listed with what was missed in it, a FOLDER limits the report, and FILE:LINE
names the tests that reach the line. Name a run with BIST_OPTIONS=run=NAME.`,
		Example: `  bist report
  bist report src/parse.c
  bist report --format html
  bist report --format lcov -o coverage.info --exclude tests/
  bist report --diff origin/main --fail-under branches=80 --fail-on error
  bist report --log uart.txt
  bist report --merge shard1/.bist shard2/.bist`,
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.StringVar(&c.format, "format", "text", "text, html, lcov, cobertura, sarif or json")
	flags.StringVarP(&c.output, "output", "o", "", "write to `PATH`; for html a folder, by default bist-report")
	flags.StringArrayVar(&c.exclude, "exclude", nil, "leave the paths that match `GLOB` out of the coverage")
	flags.StringArrayVar(&c.failUnder, "fail-under", nil, "exit 1 under a `PERCENT` of lines and branches, or of measures: lines=90,mcdc=60")
	flags.StringVar(&c.failOn, "fail-on", "", "exit 1 on a finding of at least this `SEVERITY`: error or warning")
	flags.StringVar(&c.options.Diff, "diff", "", "count only the lines changed since the git revision `REV`")
	flags.StringArrayVar(&c.options.Merge, "merge", nil, "add the data folder `DIR` of another machine or checkout; more may follow")
	flags.StringArrayVar(&c.options.Logs, "log", nil, "add what a microcontroller has sent, from the capture or memory dump `FILE`")
	flags.StringArrayVar(&c.options.Tests, "test", nil, "count only the runs or programs that match `NAME`")
	flags.BoolVar(&c.listTests, "list-tests", false, "list the names of the runs")
	return cmd
}

func (c *reportCommand) run(cmd *cobra.Command, args []string) error {
	gates, err := c.configure(args)
	if err != nil {
		return err
	}
	r, err := report.Load(cmd.Context(), c.options)
	if err != nil {
		return err
	}
	if err := c.write(cmd, r); err != nil {
		return err
	}
	say := func(kind string, messages []string) {
		for _, message := range messages {
			fmt.Fprintf(cmd.ErrOrStderr(), "bist: %s: %s\n", kind, diagnostic.Printable(message))
		}
	}
	failures := r.Failures(gates)
	say("warning", r.Warnings)
	if c.format != "text" {
		say("warning", r.LeftOut())
	}
	say("skipped", r.Skipped)
	say("failed", failures)
	switch {
	case len(r.Skipped) > 0:
		return statusIncomplete
	case len(failures) > 0:
		return statusFindings
	}
	return nil
}

func (c *reportCommand) configure(args []string) (gates report.Gates, err error) {
	if report.Streams[c.format] == nil && c.format != "html" {
		return gates, fmt.Errorf("--format: there is no format %q: use text, html, lcov, cobertura, sarif or json", c.format)
	}
	o := &c.options
	if o.Root, err = project.WorkingDir(); err != nil {
		return gates, err
	}
	s, err := settings.Find(o.Root)
	if err != nil {
		return gates, err
	}
	o.Dirs, o.Exclude = datadir.Find(o.Root), report.Exclusions(s)
	failures := []error{c.takeArguments(args)}
	if !c.namesTests() {
		gates = report.GatesOf(s)
	}
	check := func(flag string, err error) {
		if err != nil {
			failures = append(failures, fmt.Errorf("--%s: %w", flag, err))
		}
	}
	for _, pattern := range c.exclude {
		exclusion := report.Exclusion{Dir: o.Root}
		check("exclude", exclusion.Glob.UnmarshalText([]byte(pattern)))
		o.Exclude = append(o.Exclude, exclusion)
	}
	for _, text := range c.failUnder {
		check("fail-under", gates.Under.UnmarshalText([]byte(text)))
	}
	if c.failOn != "" {
		check("fail-on", gates.On.UnmarshalText([]byte(c.failOn)))
	}
	return gates, errors.Join(failures...)
}

// namesTests reports whether the command only asks for names of tests.
func (c *reportCommand) namesTests() bool { return c.listTests || c.line > 0 }

var fileAndLine = regexp.MustCompile(`^(.+):([1-9][0-9]{0,8})$`)

// takeArguments sorts the arguments into sources and, after --merge, more data folders.
func (c *reportCommand) takeArguments(args []string) error {
	o := &c.options
	merged := slices.Clone(o.Merge)
	for _, arg := range args {
		info, err := os.Stat(arg)
		switch place := fileAndLine.FindStringSubmatch(arg); {
		case err != nil && place != nil && len(args) == 1:
			c.line, _ = strconv.Atoi(place[2])
			o.Paths = append(o.Paths, fspath.From(o.Root, place[1]))
		case len(merged) > 0 && (err != nil || info.IsDir()):
			merged = append(merged, arg)
		default:
			c.listing = c.listing || err == nil && !info.IsDir()
			o.Paths = append(o.Paths, fspath.From(o.Root, arg))
		}
	}
	o.Merge = nil
	for _, dir := range merged {
		data, err := report.DataFolder(fspath.From(o.Root, dir))
		if err != nil {
			return fmt.Errorf("--merge: %w", err)
		}
		o.Merge = append(o.Merge, data)
	}
	return nil
}

func (c *reportCommand) write(cmd *cobra.Command, r *report.Report) (err error) {
	write := report.Streams[c.format]
	switch {
	case c.namesTests():
		tests := r.Tests
		if c.line > 0 {
			if tests, err = r.TestsAt(c.options.Paths[0], c.line); err != nil {
				return err
			}
		}
		if len(tests) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "No test has run it.")
		}
		write = func(_ *report.Report, w io.Writer) error {
			for _, test := range tests {
				fmt.Fprintln(w, diagnostic.Printable(test))
			}
			return nil
		}
	case c.format == "html":
		index, err := r.WriteHTML(cmp.Or(c.output, "bist-report"))
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), "Open", index)
		}
		return err
	case c.format == "text" && (c.listing || r.Diff != ""):
		write = (*report.Report).WriteListing
	}
	if c.output == "" || c.output == "-" {
		return write(r, cmd.OutOrStdout())
	}
	var content bytes.Buffer
	if err := write(r, &content); err != nil {
		return err
	}
	return r.Save(c.output, content.Bytes())
}
