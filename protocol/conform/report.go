package conform

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"bist/internal/diagnostic"
	"bist/internal/junit"
	"bist/internal/prose"
	"bist/protocol/model"
	"bist/protocol/suite"
)

// WriteText writes each failure, the reasons for skipping, and the totals. Verbose adds a line for each other test.
func (v *Verdict) WriteText(w io.Writer, verbose bool) {
	printer := diagnostic.NewPrinter(w)
	skips, warned := map[string][]string{}, map[string]bool{}
	for _, result := range v.Results {
		title := diagnostic.Printable(v.Tests[result.Index].Title(result.Index))
		switch {
		case result.Skipped != nil:
			if skips[result.Skipped.Reason] = append(skips[result.Skipped.Reason], result.Skipped.Subject); verbose {
				fmt.Fprintf(w, "skip %s: %s\n", title, result.Skipped)
			}
		case result.Failed():
			fmt.Fprintf(w, "%s %s\n", printer.Paint("FAIL", color.FgRed, color.Bold), title)
			v.explain(w, result)
		case verbose:
			fmt.Fprintf(w, "ok   %s\n", title)
		}
		if verbose {
			writeBranches(w, result)
		}
		for _, f := range result.Findings {
			if site := fmt.Sprint(f.Position, f.Rule); !warned[site] && !result.Failed() {
				warned[site] = true
				printer.Print(f, "first seen in "+title)
			}
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(skips)) {
		subjects := slices.Compact(slices.Sorted(slices.Values(skips[reason])))
		fmt.Fprintf(w, "skipped %s, as %s: %s\n", prose.Count(len(skips[reason]), "test"), reason, diagnostic.Printable(prose.Some(subjects)))
	}
	passed, failed, skipped := v.Count()
	fmt.Fprintf(w, "%s: %d passed, %d failed, %d skipped\n", prose.Count(len(v.Results), "test"), passed, failed, skipped)
	transitions, states := v.covered()
	fmt.Fprintf(w, "model coverage: %d/%d transitions, %d/%d states\n", len(transitions), len(v.Graph.Transitions), states, len(v.Graph.States))
}

func writeBranches(w io.Writer, result *Result) {
	if result.Branches == nil {
		return
	}
	printer := diagnostic.NewPrinter(w)
	fmt.Fprintf(w, "  branches taken: %d, for the first time: %d\n", len(result.Branches), len(result.NewBranches))
	for _, b := range result.NewBranches {
		fmt.Fprintf(w, "    %s:%d:%d: %s\n", printer.Path(b.File), b.Line, b.Column, b.Outcome)
	}
}

// headline says in one line what went wrong.
func (t *Trial) headline() string {
	switch fault := t.Fault(); {
	case fault != nil:
		return fmt.Sprintf("%s [%s]", fault.Message, fault.Rule)
	case t.Crashed:
		return "the implementation " + t.Exit
	}
	step := t.Steps[t.Mismatch.Step]
	return fmt.Sprintf("step %d, %s: expected %s, got %s", t.Mismatch.Step+1, step.InputText(), expectation(step), t.Mismatch.Actual)
}

func expectation(step *suite.Step) string {
	switch text := step.OutputText(); {
	case step.Match == suite.AnythingBut:
		return "anything but " + text[1:]
	case step.Match == suite.Anything:
		return "anything"
	case text == model.Silence:
		return "silence"
	default:
		return text
	}
}

func (v *Verdict) explain(w io.Writer, result *Result) {
	line := func(text string) { fmt.Fprintln(w, "  "+diagnostic.Printable(text)) }
	line(result.headline())
	if same := result.SameAs; same != nil {
		line(fmt.Sprint("as in test ", cmp.Or(same.SameAs, same).Index+1))
		return
	}
	trial := result.Shrunk
	switch {
	case trial == nil:
		trial = new(result.Trial).cut()
		line("it did not fail again, so timing or an earlier test may play a part:")
	case len(trial.Steps) < len(result.Steps):
		line(fmt.Sprintf("shrunk from %d steps to %d:", len(result.Steps), len(trial.Steps)))
	}
	for i, step := range trial.Steps {
		line(fmt.Sprintf("%3d  %s", i+1, step))
	}
	last := trial.Steps[len(trial.Steps)-1]
	line(fmt.Sprintf("     in state  %s (%s:%d)", last.State, v.Graph.File, last.Line))
	if m := trial.Mismatch; m != nil {
		if m.Sent != nil {
			line("     sent      " + spell(m.Sent))
		}
		line("     expected  " + expectation(last))
		line("     actual    " + m.Actual)
	}
	if trial.Exit != "" {
		line("the implementation " + trial.Exit)
	}
	printer := diagnostic.NewPrinter(w)
	for _, f := range trial.Findings {
		printer.Print(f)
	}
	if log := strings.TrimSpace(trial.Log); log != "" && trial.Findings == nil {
		const shownLines = 10
		lines := strings.Split(log, "\n")
		for _, text := range lines[max(len(lines)-shownLines, 0):] {
			line("| " + text)
		}
	}
}

// WriteJUnit writes the results as JUnit XML.
func (v *Verdict) WriteJUnit(w io.Writer) error {
	results := junit.Suite{Name: v.Graph.File}
	for _, result := range v.Results {
		test := v.Tests[result.Index]
		var details, branches strings.Builder
		writeBranches(&branches, result)
		c := junit.Case{Name: test.Title(result.Index), File: v.Graph.File, Time: result.Time, Stdout: branches.String(), Stderr: result.Log}
		if result.Skipped != nil {
			c.Skipped = &junit.Problem{Message: result.Skipped.String()}
		} else if result.Failed() {
			v.explain(&details, result)
			c.Failure = &junit.Problem{Message: result.headline(), Details: details.String()}
			if result.Mismatch != nil {
				c.Line = result.Steps[result.Mismatch.Step].Line
			}
		}
		results.Cases = append(results.Cases, c)
	}
	return junit.Write(w, results)
}
