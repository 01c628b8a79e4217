package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"bist/instrument/testmode"
	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/internal/prose"
	"bist/preproc/analysis"
	"bist/preproc/analysis/baseline"
	"bist/preproc/analysis/cache"
	"bist/preproc/analysis/variables"
	"bist/preproc/project"
)

func init() { commands = append(commands, newCheckCommand) }

type checkFlags struct {
	*cFlags
	variables, update bool
	baseline, failOn  string
}

func newCheckCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check PATH...",
		Short: "Find faults without running anything",
		Long: `Analyse the C files as one program, and print what is wrong on some path through it: uninitialized values, null
pointers, bounds, freed and leaked memory, zero divisors, formats and risky calls.`,
		Example: `  bist check src/
  bist check --variables main.c
  bist check --baseline bist-baseline.json --update-baseline src/   # accept today's findings
  bist check --baseline bist-baseline.json src/                     # fail only on new ones`,
		Args: needsPaths,
	}
	flags := checkFlags{cFlags: addCFlags(command)}
	command.Flags().BoolVar(&flags.variables, "variables", false, "also print the table of variables and their final states")
	command.Flags().StringVar(&flags.baseline, "baseline", "", "leave out the findings that `FILE` holds, and fail on any other")
	command.Flags().BoolVar(&flags.update, "update-baseline", false, "write the findings to the baseline instead")
	command.Flags().StringVar(&flags.failOn, "fail-on", "", "the least `SEVERITY` that fails: error, or, as with a baseline, warning")
	command.RunE = flags.run
	return command
}

func (f *checkFlags) run(command *cobra.Command, paths []string) error {
	if f.update && f.baseline == "" {
		return errors.New("--update-baseline needs --baseline FILE")
	}
	if !slices.Contains([]finding.Severity{"", finding.Error, finding.Warning}, finding.Severity(f.failOn)) {
		return fmt.Errorf("--fail-on takes error or warning, not %q", f.failOn)
	}
	p, err := f.open(paths)
	if err != nil {
		return err
	}
	options, err := testmode.NewOptions(p.Settings, p.DataDir())
	if err != nil {
		return err
	}
	outcome, stderr := cache.Check(command.Context(), p, options.Templates), command.ErrOrStderr()
	all := slices.Concat(outcome.Findings, outcome.Stale)
	shown, err := f.notInBaseline(all, outcome)
	if err != nil {
		return err
	}
	printer := diagnostic.NewPrinter(command.OutOrStdout())
	count := map[finding.Severity]int{}
	for _, found := range shown {
		printer.Print(found.Plain())
		count[found.Severity]++
	}
	if f.variables {
		if err := variables.Print(command.OutOrStdout(), outcome.Variables(outcome.Files...), printer.Path); err != nil {
			return err
		}
	}
	complete := printUnchecked(stderr, outcome)
	printCheckSummary(stderr, outcome, count, len(all)-len(shown))
	strict := f.failOn == string(finding.Warning) || f.failOn == "" && f.baseline != ""
	switch {
	case !complete:
		return statusIncomplete
	case count[finding.Error] > 0 || strict && len(shown) > 0:
		return statusFindings
	}
	return nil
}

func (f *checkFlags) notInBaseline(all []analysis.Finding, outcome cache.Outcome) ([]analysis.Finding, error) {
	switch {
	case f.update:
		return nil, baseline.Write(f.baseline, all, outcome.Covers)
	case f.baseline != "":
		return baseline.New(f.baseline, all)
	}
	return all, nil
}

func printUnchecked(out io.Writer, outcome cache.Outcome) (complete bool) {
	for _, file := range outcome.Files {
		for _, message := range file.Unread {
			fmt.Fprintln(out, "bist: warning:", diagnostic.Printable(message))
		}
	}
	for _, message := range outcome.Failed {
		fmt.Fprintln(out, "bist: a fault in bist itself left a function out:", diagnostic.Printable(message))
	}
	return project.PrintErrors(out, outcome.Units)+len(outcome.Failed) == 0
}

func printCheckSummary(out io.Writer, outcome cache.Outcome, count map[finding.Severity]int, accepted int) {
	fmt.Fprintf(out, "bist: %s, %s in %s of %s", prose.Count(count[finding.Error], "error"), prose.Count(count[finding.Warning], "warning"),
		prose.Count(outcome.Functions, "function"), prose.Count(len(outcome.Files), "file"))
	if outcome.Reused > 0 {
		fmt.Fprintf(out, " (%d unchanged)", outcome.Reused)
	}
	if accepted > 0 {
		fmt.Fprintf(out, "; %s in the baseline", prose.Count(accepted, "finding"))
	}
	if outcome.Simplified > 0 {
		fmt.Fprintf(out, "; %s got the cheaper analysis", prose.Count(outcome.Simplified, "tangled function"))
	}
	fmt.Fprintln(out)
}
