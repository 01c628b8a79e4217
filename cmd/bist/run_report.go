package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"syscall"
	"text/tabwriter"

	"bist/instrument/build"
	"bist/instrument/runner"
	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/preproc/project"
	"bist/report"
)

// writeRunReport writes the report of the runs just made, and a row for each program. It reports whether all is well.
func writeRunReport(ctx context.Context, w io.Writer, p *project.Project, set *runner.Set) (clean bool, err error) {
	all := report.Options{Root: p.Dir, Dirs: []string{p.DataDir()}, Exclude: report.Exclusions(p.Settings)}
	var rows bytes.Buffer
	table := tabwriter.NewWriter(&rows, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Program\tErrors\tWarnings\tLines\tBranches\tResult")
	clean = true
	for _, program := range set.Programs {
		name := diagnostic.Printable(program.Name)
		if program.RunName == "" || program.Err != nil {
			fmt.Fprintf(table, "%s\t-\t-\t-\t-\t%s\n", name, whyNotRun(program))
			clean = false
			continue
		}
		own := all
		own.Tests, own.Units = []string{program.RunName}, program.Built.UnitIDs
		all.Tests, all.Units = append(all.Tests, program.RunName), append(all.Units, own.Units...)
		r, err := report.Load(ctx, own)
		if err != nil {
			return false, err
		}
		fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\t%s\n", name, r.Count(finding.Error), r.Count(finding.Warning),
			r.Totals[report.Lines].Percent(), r.Totals[report.Branches].Percent(), verdict(program.Outcome, r))
		clean = clean && r.Count(finding.Error) == 0 && !program.Outcome.Failed()
	}
	if len(all.Tests) > 0 {
		r, err := report.Load(ctx, all)
		if err != nil {
			return false, err
		}
		fmt.Fprintln(w)
		if err := r.WriteText(w); err != nil {
			return false, err
		}
		for _, message := range slices.Concat(r.Warnings, r.Skipped) {
			fmt.Fprintln(w, "bist: warning:", diagnostic.Printable(message))
		}
		if program := set.Programs[0]; len(set.Programs) == 1 && program.Outcome.Failed() {
			fmt.Fprintf(w, "%s: %s\n", diagnostic.Printable(program.Name), verdict(program.Outcome, r))
		}
	}
	if len(set.Programs) > 1 {
		_ = table.Flush()
		fmt.Fprintf(w, "\n%s", &rows)
	}
	return clean, nil
}

func whyNotRun(program *runner.Program) string {
	switch {
	case errors.Is(program.Err, runner.ErrSource):
		return "did not compile"
	case program.RunName != "":
		return "did not start: " + program.Err.Error()
	case program.Err != nil:
		return "did not link"
	}
	return "not run"
}

// verdict tells a program that bist failed from one that failed by itself.
func verdict(outcome build.Outcome, r *report.Report) string {
	raised := slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		return f.Severity == finding.Error && (f.Evidence == report.AtRunTime || f.Evidence == report.Confirmed)
	})
	switch {
	case outcome.TimedOut:
		return "timed out"
	case outcome.Signal == syscall.SIGINT:
		return "interrupted"
	case raised && outcome.Signal != 0:
		return "bist found errors; " + outcome.String()
	case raised || !outcome.Failed() && r.Count(finding.Error) > 0:
		return "bist found errors"
	case outcome.Failed():
		return "failed by itself: " + outcome.String()
	}
	return "ok"
}
