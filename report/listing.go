package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/fatih/color"

	"bist/internal/diagnostic"
)

// lineState is what a listing says of a line.
type lineState uint8

const (
	noCode lineState = iota
	covered
	partial // it ran, but not every way
	unrun
	excluded
)

// listedLine is a line of a source with all that belongs to it.
type listedLine struct {
	*Line
	state  lineState
	misses []Miss
}

// listing returns the lines that have code or misses, by number.
func (f *File) listing() map[int]*listedLine {
	lines := make(map[int]*listedLine, len(f.Lines))
	for _, line := range f.Lines {
		state := covered
		if line.Excluded {
			state = excluded
		} else if line.Hits == 0 {
			state = unrun
		}
		lines[line.Number] = &listedLine{Line: line, state: state}
	}
	for number, tally := range f.branchesByLine() {
		if line := lines[number]; line != nil && line.state == covered && tally.Rate() < 1 {
			line.state = partial
		}
	}
	for _, miss := range f.Misses() {
		if line := lines[miss.Line]; line != nil {
			if line.misses = append(line.misses, miss); line.state == covered {
				line.state = partial
			}
		}
	}
	return lines
}

var lineMarks = map[lineState]struct {
	word string
	tint color.Attribute
}{
	covered: {"ran", color.FgGreen}, partial: {"partly", color.FgYellow}, unrun: {"NEVER", color.FgRed}, excluded: {"excluded", color.Faint},
}

// The lines that a listing of a change shows around each changed one.
const diffContext = 2

// WriteListing writes the findings, each source with what was missed in it, and the table.
func (r *Report) WriteListing(w io.Writer) error {
	t := r.newTextWriter(w)
	t.findings()
	t.checkpoints()
	for _, file := range r.current() {
		t.listFile(file)
	}
	t.table()
	_, err := t.WriteTo(w)
	return err
}

func (t *textWriter) listFile(file *File) {
	fmt.Fprintln(t, t.printer.Paint(diagnostic.Printable(file.Name), color.Bold))
	listing := file.listing()
	nearChange := func(number int) bool {
		for near := number - diffContext; near <= number+diffContext; near++ {
			if listing[near] != nil {
				return true
			}
		}
		return false
	}
	for i, text := range diagnostic.Lines(file.Source) {
		if t.Diff != "" && !nearChange(i+1) {
			continue
		}
		line := listing[i+1]
		if line == nil {
			line = &listedLine{}
		}
		mark := lineMarks[line.state]
		if file.Counted && (line.state == covered || line.state == partial) {
			mark.word = fmt.Sprint(line.Hits)
		}
		fmt.Fprintf(t, "%s %5d | %s\n", t.printer.Paint(fmt.Sprintf("%8s", mark.word), mark.tint), i+1, diagnostic.Printable(text))
		for _, miss := range line.misses {
			column := miss.Column
			if column == 0 {
				column = len(text) - len(strings.TrimLeft(text, " \t")) + 1
			}
			indent := fmt.Sprintf("%14s | %s", "", diagnostic.Blanks(text[:min(column-1, len(text))]))
			fmt.Fprintf(t, "%s%s\n", indent, t.printer.Paint("^ "+diagnostic.Printable(miss.Message), color.FgYellow))
			if miss.Try != "" {
				fmt.Fprintf(t, "%s  try %s\n", indent, diagnostic.Printable(miss.Try))
			}
		}
	}
	t.WriteByte('\n')
}

// TestsAt returns the tests that reach a line of a file.
func (r *Report) TestsAt(path string, number int) ([]string, error) {
	file := r.File(path)
	if file == nil {
		return nil, fmt.Errorf("%s is not a source file", r.Name(path))
	} else if file.State != Current {
		return nil, fmt.Errorf("%s: %s", file.Name, file.State.Words())
	}
	if line := file.listing()[number]; line != nil {
		return line.Tests.Names(), nil
	}
	return nil, fmt.Errorf("%s:%d: the line has no code", file.Name, number)
}
