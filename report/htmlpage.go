package report

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"strings"

	"bist/internal/atomicfile"
	"bist/runtime/rundata"
)

// filePage is the page of one file.
type filePage struct {
	Site *site
	*File
	Listing template.HTML
	// parts holds the markup of each chunk of each part.
	parts [][]string
	// Stops holds the lines that the keys jump to: where a miss starts, and where a finding stands.
	Stops struct{ Misses, Findings []int }
	// TestSets holds the names of each set of tests that a line refers to.
	TestSets [][]string
}

func (s *site) filePage(file *File) *filePage {
	page := &filePage{Site: s, File: file}
	w := sourceWriter{
		filePage: page, styles: colorize(file.Source), listing: file.listing(),
		findings: map[int][]findingView{}, checkpoints: map[int][]Checkpoint{}, sets: map[*TestSet]int{},
	}
	for _, view := range s.FindingsIn(file) {
		w.findings[view.Line] = append(w.findings[view.Line], view)
	}
	for _, c := range s.Checkpoints {
		if c.File == file.Path {
			w.checkpoints[c.Line] = append(w.checkpoints[c.Line], c)
		}
	}
	w.markBranches()
	w.writeLines()
	return page
}

// These tell the script which chunk and which part hold a line.

func (p *filePage) ChunkLines() int  { return chunkLines }
func (p *filePage) PartChunks() int  { return partChunks }
func (p *filePage) PageName() string { return p.Site.Page(p.File) }

func (p *filePage) write(path string) error {
	failures := []error{writePage(path, "file.html", p)}
	for i, part := range p.parts {
		script := bytes.NewBufferString(fmt.Sprintf("receivePart(%d, ", i))
		failures = append(failures, writeJSON(script, part), script.WriteByte(')'),
			atomicfile.WriteOutput(fmt.Sprintf("%s.%d.js", path, i), script.Bytes()))
	}
	return errors.Join(failures...)
}

// FunctionRows returns the rows of the table of functions.
func (p *filePage) FunctionRows() template.HTML {
	var rows strings.Builder
	for _, f := range p.Functions {
		called := yesOrNo(f.Hits > 0)
		if f.Excluded {
			called = "excluded"
		} else if p.Counted {
			called = fmt.Sprint(f.Hits)
		}
		fmt.Fprintf(&rows, "<tr><td><a href=#L%d>%s</a><td class=figure>%[1]d<td>%[3]s", f.Line, escaped(f.Name), called)
	}
	return template.HTML(rows.String())
}

// VariableRows returns the rows of the file's variable table.
func (p *filePage) VariableRows() template.HTML {
	var rows strings.Builder
	for _, v := range p.Variables {
		writeVariable(&rows, v, fmt.Sprint("#L", v.Line), fmt.Sprint(v.Line))
	}
	return template.HTML(rows.String())
}

func writeVariable(rows *strings.Builder, v rundata.Variable, link, place string) {
	if rows.WriteString("<tr"); v.Faulty {
		rows.WriteString(" class=faulty")
	}
	fmt.Fprintf(rows, `><td><code>%s</code><td><code>%s</code><td>%s<td><a href="%s">%s</a><td>%s<td>%s<td>%s`,
		escaped(v.Name), escaped(v.Type), escaped(v.Scope), link, escaped(place), yesOrNo(v.Written), yesOrNo(v.Read), escaped(v.State))
}

func yesOrNo(b bool) string {
	if b {
		return "yes"
	}
	return "no"
}
