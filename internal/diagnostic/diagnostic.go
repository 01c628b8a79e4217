// Package diagnostic prints findings for people: the first line, the source with a caret, the notes and a hint.
package diagnostic

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fatih/color"
	"golang.org/x/term"

	"bist/internal/finding"
	"bist/internal/fspath"
)

// Printer writes findings to one stream. It is not safe for concurrent use.
type Printer struct {
	// Source returns a file's text, or nil where its lines must not be shown. By default it reads the file.
	Source func(path string) []byte

	out     io.Writer
	colored bool
	dir     string
	lines   map[string][]string
}

// NewPrinter returns a printer that uses colour only if out is a terminal and NO_COLOR is not set.
func NewPrinter(out io.Writer) *Printer {
	file, isFile := out.(*os.File)
	dir, _ := os.Getwd()
	return &Printer{
		Source: func(path string) []byte {
			text, _ := os.ReadFile(path) // a finding is still worth printing without its line
			return text
		},
		out: out, dir: dir, lines: map[string][]string{},
		colored: isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb",
	}
}

// Paint returns the text in the given style, if the printer uses colour.
func (p *Printer) Paint(text string, style ...color.Attribute) string {
	if !p.colored {
		return text
	}
	brush := color.New(style...)
	brush.EnableColor()
	return brush.Sprint(text)
}

// Path returns a file's name for display: relative to the current folder if it lies within it.
func (p *Printer) Path(path string) string { return Printable(fspath.Short(p.dir, path)) }

// Print writes a finding.
func (p *Printer) Print(f finding.Finding, remarks ...string) {
	_, _ = io.WriteString(p.out, p.Format(f, remarks...))
}

// Format returns what Print writes. Remarks are lines to add before the hint.
func (p *Printer) Format(f finding.Finding, remarks ...string) string {
	var text strings.Builder
	tint := color.FgMagenta
	if f.Severity == finding.Error {
		tint = color.FgRed
	}
	fmt.Fprintf(&text, "%s %s %s [%s]\n", p.place(f.Position), p.Paint(string(f.Severity)+":", color.Bold, tint),
		p.Paint(Printable(f.Message), color.Bold), Printable(string(f.Rule)))
	p.excerpt(&text, f.Position, tint)
	shown := f.Position
	for _, note := range f.Notes {
		fmt.Fprintf(&text, "%s %s %s\n", p.place(note.Position), p.Paint("note:", color.Bold, color.FgCyan), Printable(note.Message))
		if note.Position != shown && !IsCaller(note) {
			p.excerpt(&text, note.Position, color.FgCyan)
			shown = note.Position
		}
	}
	for _, remark := range remarks {
		fmt.Fprintf(&text, "      = %s\n", Printable(remark))
	}
	if hint := Hint(f); hint != "" {
		fmt.Fprintf(&text, "      = %s %s\n", p.Paint("hint:", color.Bold, color.FgGreen), Printable(hint))
	}
	return text.String()
}

// Hint returns the finding's own hint, or else its rule's.
func Hint(f finding.Finding) string {
	info, _ := f.Rule.Info()
	return cmp.Or(f.Hint, info.Hint)
}

func (p *Printer) place(at finding.Position) string {
	at.File = p.Path(at.File)
	return p.Paint(at.String()+":", color.Bold)
}

// The bytes of a very long line that are shown on each side of the caret.
const reach = 100

func (p *Printer) excerpt(text *strings.Builder, at finding.Position, tint color.Attribute) {
	lines, known := p.lines[at.File]
	if !known {
		lines = Lines(p.Source(at.File))
		p.lines[at.File] = lines
	}
	if at.Line < 1 || at.Line > len(lines) {
		return
	}
	line := lines[at.Line-1]
	split := min(max(at.Column-1, 0), len(line))
	before, after := line[:split], line[split:]
	if len(before) > reach {
		before = "..." + before[len(before)-reach:]
	}
	if len(after) > reach {
		after = after[:reach] + "..."
	}
	fmt.Fprintf(text, "%5d | %s\n", at.Line, Printable(before+after))
	if at.Column > 0 {
		fmt.Fprintf(text, "      | %s%s\n", Blanks(before), p.Paint("^", color.Bold, tint))
	}
}

// IsCaller reports whether a note is a frame of the call stack.
func IsCaller(note finding.Note) bool { return strings.HasPrefix(note.Message, "called from") }
