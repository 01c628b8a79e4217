package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/fatih/color"
	"golang.org/x/term"

	"bist/internal/diagnostic"
	"bist/internal/prose"
	"bist/testgen"
)

const (
	mostMissesShown = 10
	// quietInterval is the time between lines of progress where they cannot replace each other.
	quietInterval = 5 * time.Second
)

// genDisplay shows a search's progress.
type genDisplay struct {
	w              io.Writer
	printer        *diagnostic.Printer
	live           bool
	started, shown time.Time
}

func newGenDisplay(w io.Writer) *genDisplay {
	file, _ := w.(*os.File)
	return &genDisplay{w, diagnostic.NewPrinter(w), file != nil && term.IsTerminal(int(file.Fd())), time.Now(), time.Now()}
}

func (d *genDisplay) show(p testgen.Progress) {
	line := fmt.Sprintf("%.1fs %s: %s", time.Since(d.started).Seconds(), d.printer.Path(p.Source), p.Step)
	if p.Runs > 0 {
		line += fmt.Sprintf(", %d/%d branches, %s, %s", p.Taken, p.Branches, prose.Count(p.Faults, "fault"), prose.Count(int(p.Runs), "run"))
	}
	if d.clear(); d.live {
		fmt.Fprint(d.w, line)
	} else if time.Since(d.shown) >= quietInterval {
		d.shown = time.Now()
		fmt.Fprintln(d.w, line)
	}
}

func (d *genDisplay) clear() {
	if d.live {
		fmt.Fprint(d.w, "\r\x1b[K")
	}
}

func writeSummaries(w, stderr io.Writer, summaries []testgen.Summary) (status exitStatus) {
	printer := diagnostic.NewPrinter(w)
	for _, s := range summaries {
		if s.Err != nil {
			outcome := "no tests"
			if s.Tests > 0 {
				outcome = prose.Count(s.Tests, "new test") + " but no summary"
			}
			fmt.Fprintf(stderr, "bist: %s for %s: %v\n", outcome, printer.Path(s.Source), s.Err)
			status = statusIncomplete
			continue
		}
		for _, fault := range s.Faults {
			printer.Print(fault.Finding, fmt.Sprintf("reproduced by %s in %s", fault.Test, printer.Path(fault.File)))
			status = max(status, statusFindings)
		}
		fmt.Fprintf(w, "%s: %d of %d branches taken (%d before), %s in %s, %s, %s in %.1f s of CPU\n", printer.Paint(printer.Path(s.Source), color.Bold),
			s.Branches-len(s.Misses), s.Branches, s.Before, prose.Count(s.Tests, "new test"), printer.Path(s.File), prose.Count(len(s.Faults), "fault"), prose.Count(int(s.Runs), "run"), s.CPU.Seconds())
		writeGenNotes(w, printer, s)
	}
	return status
}

func writeGenNotes(w io.Writer, printer *diagnostic.Printer, s testgen.Summary) {
	for _, skip := range s.Skipped {
		fmt.Fprintf(w, "  skipped %s: %s\n", skip.Name, skip.Reason)
	}
	list := func(label string, names []string) {
		if len(names) > 0 {
			fmt.Fprintf(w, "  %s: %s\n", label, strings.Join(names, ", "))
		}
	}
	list("stubs stand in for", s.Stubs)
	list("the guards refuse", s.Refused)
	list("these may call exit", s.Exits)
	if s.Unsharpened != nil {
		fmt.Fprintf(w, "  the tests are for branches only, as the code could not be built with small changes: %v\n", s.Unsharpened)
	}
	if s.Doubted > 0 {
		fmt.Fprintf(w, "  set aside: %s that only inputs of doubtful legality cause, or that are merely slow\n", prose.Count(s.Doubted, "failure"))
	}
	for _, miss := range s.Misses[:min(len(s.Misses), mostMissesShown)] {
		what := fmt.Sprintf("`%s` is %t", miss.Text, miss.Truth)
		if miss.IsArm {
			what = miss.Text
		}
		if operands := miss.Nearest.Nearest; operands != "" {
			what += "; the nearest input gave " + operands
		}
		fmt.Fprintf(w, "  missed %s:%d: %s\n", printer.Path(miss.File), miss.Line, diagnostic.Printable(what))
	}
	if more := len(s.Misses) - mostMissesShown; more > 0 {
		fmt.Fprintf(w, "  and %d more, which `bist report` lists\n", more)
	}
}
