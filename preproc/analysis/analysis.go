// Package analysis finds faults without running the program.
//
// Digest boils one unit down to a File, which depends on no other unit and is small enough to keep. Check then
// analyses any number of Files as one program.
package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"bist/internal/finding"
	"bist/preproc/analysis/engine"
	"bist/preproc/analysis/format"
	"bist/preproc/analysis/ir"
	"bist/preproc/analysis/variables"
	"bist/preproc/syntax"
	"bist/runtime/rundata"
	"bist/templates"
)

// File is all that Check needs of a unit.
type File struct {
	Code      *ir.Unit
	Findings  []finding.Finding // those that need no other unit
	Functions []Extent
	Ignores   []Ignore
	// Unread names the functions that the front end could not read.
	Unread    []string
	Variables []rundata.Variable
}

// Digest returns a unit's File. It may run on several units at once.
func Digest(unit *syntax.Unit, library *templates.Library) *File {
	return &File{
		Code: ir.Lower(unit), Findings: format.Check(unit, library),
		Functions: extents(unit), Ignores: ignores(unit), Variables: variables.List(unit), Unread: unread(unit),
	}
}

func unread(unit *syntax.Unit) (list []string) {
	for _, u := range unit.Unreadable {
		if u.Function != "" && !unit.FileOf(u.Token).System {
			list = append(list, fmt.Sprintf("%s: `%s` is left unchecked: %s", unit.Position(u.Token), u.Function, u.Reason))
		}
	}
	return list
}

// Options says how to check.
type Options struct {
	Templates *templates.Library
	// Enabled says whether the project's settings have a rule on in a function of a file; nil has all on.
	Enabled func(rule finding.Rule, path, function string) bool
}

// Finding is a finding with what a baseline and the table of variables need to know of it.
type Finding struct {
	engine.Finding
	Function string
}

// Plain returns the finding in the form that reports take.
func (f Finding) Plain() finding.Finding { return f.Finding.Finding }

// Result is the outcome of a check.
type Result struct {
	// Findings is sorted by position, and leaves out what settings and comments silence.
	Findings []Finding
	// Stale holds a warning for each comment that silenced nothing.
	Stale []Finding
	// Functions counts the functions, and Simplified those that were too tangled for the full analysis.
	Functions, Simplified int
	// Failed names the functions that a fault in bist itself left out.
	Failed []string
}

// Plain returns the findings in the form that reports take.
func (r *Result) Plain() []finding.Finding {
	plain := make([]finding.Finding, len(r.Findings))
	for i, f := range r.Findings {
		plain[i] = f.Plain()
	}
	return plain
}

// Variables returns the table of some files' variables, with their final states. It is sorted by position.
func (r *Result) Variables(files ...*File) (rows []rundata.Variable) {
	faulty := map[finding.Position]bool{}
	for _, f := range r.Findings {
		if f.Rule == finding.Uninitialized {
			faulty[f.Origin] = true
		}
	}
	for _, file := range files {
		for _, row := range file.Variables {
			if faulty[row.Position] {
				variables.MarkFaulty(&row)
			}
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b rundata.Variable) int { return a.Compare(b.Position) })
	return slices.Compact(rows) // a header's rows come once for each unit
}

// Check analyses files as one program. A function that none of them defines is taken to do the right thing, so
// they may be any part of a program, or several programs.
func Check(files []*File, options Options) *Result {
	result := &Result{}
	var found []Finding
	var units []*ir.Unit
	for _, file := range files {
		units = append(units, file.Code)
		result.Functions += len(file.Code.Functions)
		for _, f := range file.Findings {
			found = append(found, Finding{Finding: engine.Finding{Finding: f}})
		}
	}
	whole := engine.Analyse(units, options.Templates)
	for _, f := range whole.Findings {
		found = append(found, Finding{Finding: f})
	}
	result.Simplified, result.Failed = whole.Simplified, whole.Failed
	result.Findings, result.Stale = newSilencer(files, options).apply(distinct(found))
	return result
}

// distinct sorts findings and keeps one per place and rule: an error if there is one, with the shortest path. Callers
// that bring values of their own to the same place each keep theirs, as each has its own fault to mend.
func distinct(found []Finding) (kept []Finding) {
	slices.SortStableFunc(found, func(a, b Finding) int {
		return cmp.Or(a.Compare(b.Position), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Severity, b.Severity),
			cmp.Compare(len(a.Notes), len(b.Notes)), a.Call.Compare(b.Call))
	})
	first := 0 // of those kept at the place at hand
	for _, f := range found {
		if first < len(kept) && (kept[first].Position != f.Position || kept[first].Rule != f.Rule) {
			first = len(kept)
		}
		if !slices.ContainsFunc(kept[first:], f.repeats) {
			kept = append(kept, f)
		}
	}
	return kept
}

func (f Finding) repeats(earlier Finding) bool {
	if f.Rule == finding.Format {
		return f.Message == earlier.Message
	}
	return f.Origin == earlier.Origin || f.Call.File == "" || earlier.Call.File == ""
}
