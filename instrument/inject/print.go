package inject

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/fatih/color"
	"github.com/kballard/go-shellquote"

	"bist/internal/diagnostic"
	"bist/internal/finding"
)

// Faults counts the trials whose error path made an error finding, crashed or hung.
func (r *Result) Faults() int {
	faults := 0
	for _, trial := range r.Trials {
		if r.isFaulty(trial) {
			faults++
		}
	}
	return faults
}

func (t Trial) hasErrors() bool {
	return slices.ContainsFunc(t.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error })
}

func (t Trial) aborted() bool { return t.Outcome.Signal == syscall.SIGABRT }

// To abort is one way of giving up on purpose.
func (r *Result) isFaulty(t Trial) bool {
	return t.hasErrors() || t.Outcome != r.Undisturbed && (t.Outcome.TimedOut || t.Outcome.Signal != 0 && !t.aborted())
}

func (r *Result) verdict(t Trial) string {
	switch {
	case !t.Reached:
		return "the call was not reached this time"
	case t.hasErrors():
		return "bist found errors"
	case t.Outcome.TimedOut:
		return "the program did not end in time"
	case t.aborted():
		return "the program aborted"
	case !t.Outcome.Failed():
		return "the program went on, and exited with status 0"
	case t.Outcome.Signal != 0:
		return "the program was " + t.Outcome.String()
	}
	return fmt.Sprint("the program exited with status ", t.Outcome.Status)
}

// Print writes each trial with the setting that replays it, and a summary. The name is the program's.
func (r *Result) Print(w io.Writer, name string) {
	printer := diagnostic.NewPrinter(w)
	fmt.Fprintln(w, printer.Paint("\nFailure injection in "+diagnostic.Printable(name), color.Bold))
	for _, trial := range r.Trials {
		place := trial.Position
		place.File = printer.Path(place.File)
		style := color.FgGreen
		if r.isFaulty(trial) {
			style = color.FgRed
		} else if len(trial.Findings) > 0 {
			style = color.FgYellow
		}
		fmt.Fprintf(w, "\n%s: when %s fails, %s\n", diagnostic.Printable(place.String()), trial.Callee, printer.Paint(r.verdict(trial), style))
		if trial.Said != "" {
			fmt.Fprintln(w, "  it said:", diagnostic.Printable(trial.Said))
		}
		fmt.Fprintln(w, "  replay with: BIST_OPTIONS="+diagnostic.Printable(replaySetting(place)))
		for _, f := range trial.Findings {
			for line := range strings.Lines(printer.Format(f)) {
				fmt.Fprint(w, strings.TrimRight("  "+line, " \n")+"\n")
			}
		}
	}
	fmt.Fprintf(w, "\nCalls made to fail: %d. Error paths with a fault: %d.\n", len(r.Trials), r.Faults())
}

// replaySetting spells the option as the runtime reads it, and then for a shell.
func replaySetting(place finding.Position) string {
	if strings.ContainsAny(place.File, ", '") {
		return shellquote.Join(`fail="` + place.String() + `"`)
	}
	return shellquote.Join("fail=" + place.String())
}
