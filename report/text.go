package report

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"
	"github.com/rivo/uniseg"

	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/internal/prose"
)

// textWriter gathers a text report, which is coloured as suits the stream that it is meant for.
type textWriter struct {
	*Report
	bytes.Buffer
	printer *diagnostic.Printer
}

func (r *Report) newTextWriter(w io.Writer) *textWriter {
	t := &textWriter{Report: r, printer: diagnostic.NewPrinter(w)}
	t.printer.Source = r.trustedSource
	return t
}

// WriteText writes the findings, and then the table of files.
func (r *Report) WriteText(w io.Writer) error {
	t := r.newTextWriter(w)
	t.findings()
	t.checkpoints()
	t.table()
	t.summary()
	_, err := t.WriteTo(w)
	return err
}

func (t *textWriter) findings() {
	for _, f := range t.Findings {
		t.WriteString(t.printer.Format(f.Finding, f.remarks()...) + "\n")
	}
}

// remarks returns what the report adds to a finding.
func (f Finding) remarks() []string {
	remarks := []string{f.Evidence.Words()}
	if len(f.Tests) > 0 {
		remarks[0] += ": " + prose.Some(f.Tests)
	}
	if f.Stale {
		remarks = append(remarks, "the file has changed since, so its line is not shown")
	}
	return remarks
}

// Words says why a file has no figures.
func (s State) Words() string {
	switch s {
	case Changed:
		return "changed since it was built: build and run again"
	case Missing:
		return "missing: its source is no longer there"
	}
	return string(s)
}

func (t *textWriter) table() {
	nameWidth := len("Total")
	for _, file := range t.Files {
		nameWidth = max(nameWidth, uniseg.StringWidth(diagnostic.Printable(file.Name)))
	}
	name := func(text string) string {
		text = diagnostic.Printable(text)
		return text + strings.Repeat(" ", nameWidth-uniseg.StringWidth(text))
	}
	const percentWidth = len("100.0%")
	var widths [measures]int
	header := name("File")
	for m := range measures {
		widths[m] = 2*len(fmt.Sprint(t.Totals[m].Total)) + 1
		header += fmt.Sprintf("  %*s", widths[m]+1+percentWidth, m.Title())
	}
	row := func(title string, totals Totals) {
		t.WriteString(title)
		for m, tally := range totals {
			fmt.Fprintf(t, "  %*s %s", widths[m], tally, t.printer.Paint(fmt.Sprintf("%*s", percentWidth, tally.Percent()), tints[tally.grade()]))
		}
		t.WriteByte('\n')
	}
	fmt.Fprintln(t, t.printer.Paint(header, color.Bold))
	for _, file := range t.Files {
		if file.State == Current {
			row(name(file.Name), file.Totals)
		} else {
			fmt.Fprintf(t, "%s  %s\n", name(file.Name), file.State.Words())
		}
	}
	if len(t.Files) != 1 {
		row(t.printer.Paint(name("Total"), color.Bold), t.Totals)
	}
}

var tints = map[string]color.Attribute{"none": color.Faint, "low": color.FgRed, "fair": color.FgYellow, "good": color.FgGreen}

// grade puts a rate into the bands that genhtml and gcovr use.
func (t Tally) grade() string {
	switch {
	case t.Total == 0:
		return "none"
	case t.Rate() < 0.75:
		return "low"
	case t.Rate() < 0.9:
		return "fair"
	}
	return "good"
}

func (t *textWriter) summary() {
	fmt.Fprintf(t, "\n%s, %s.", prose.Count(t.Count(finding.Error), "error"), prose.Count(t.Count(finding.Warning), "warning"))
	switch missed := t.Totals[Branches].Total - t.Totals[Branches].Covered; {
	case len(t.Tests) == 0:
		t.WriteString(" Nothing has run yet.")
	case missed > 0 || t.Totals[Lines].Rate() < 1:
		t.WriteString(" `bist report FILE` shows what was missed.")
	}
	if t.Diff != "" {
		fmt.Fprintf(t, " Only the lines changed since %s count.", diagnostic.Printable(t.Diff))
	}
	t.WriteByte('\n')
}
