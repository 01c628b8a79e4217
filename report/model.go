// Package report joins maps and run data into one model of findings and coverage, and writes it in each format.
//
// Everything is counted by its place in the source, so code that many units compile counts once.
package report

import (
	"slices"

	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/internal/fspath"
	"bist/internal/mcdc"
	"bist/runtime/rundata"
)

// Report is all that the runs so far have shown.
type Report struct {
	Root        string // the folder that names are relative to
	Findings    []Finding
	Files       []*File // by name
	Totals      Totals
	Checkpoints []Checkpoint
	// Tests names the runs that left data. A run without a name goes by that of its program.
	Tests []string
	// Diff is the revision that the report is limited to the changes since, if any.
	Diff string
	// Skipped names the data that could not be used, and Warnings what else a reader should know.
	Skipped, Warnings []string

	byPath map[string]*File
	// sources holds every file that a unit has read, as it is now, and stale those that no unit was built from.
	sources sources
	stale   map[string]bool
	lines   map[string][]string
}

// State says whether a file's coverage counts.
type State string

// The states. Only a Current file has lines, branches and totals.
const (
	Current  State = "current"
	Excluded State = "excluded"
	Changed  State = "changed" // since it was built
	Missing  State = "missing"
)

// File is the coverage of one source file.
type File struct {
	Path, Name string
	State      State
	Source     []byte // nil unless it is the text that was built
	// Counted reports that hits are execution counts. Otherwise they are 0 or 1.
	Counted   bool
	Lines     []*Line // those with code, in order, as are the rest
	Functions []*Function
	Decisions []*Decision
	Switches  []*Switch
	Variables []rundata.Variable
	Totals    Totals

	markers []marker
}

// Line is a line with code.
type Line struct {
	Number   int
	Hits     uint64
	Excluded bool
	Tests    *TestSet
}

// TestSet is a set of tests. Lines that the same tests reach share one; nil is empty.
type TestSet struct {
	last string
	rest *TestSet
}

// Names lists the tests in order.
func (s *TestSet) Names() []string {
	if s == nil {
		return nil
	}
	return append(s.rest.Names(), s.last)
}

// Function is a function definition.
type Function struct {
	Name     string `json:"name"`
	Line     int    `json:"line"`
	EndLine  int    `json:"end_line"`
	Hits     uint64 `json:"hits"`
	Excluded bool   `json:"excluded,omitempty"`
}

// Decision is a whole condition.
type Decision struct {
	rundata.Place
	Conditions []Condition
	Formula    mcdc.Formula
}

// Condition is a leaf of a decision.
type Condition struct {
	rundata.Place
	True, False Outcome
}

// Outcome is one of a condition's values.
type Outcome struct {
	Hits uint64
	// Shown is not 0 if the value has decided the decision, as MC/DC asks; CanShow says whether it ever could.
	Shown   uint64
	CanShow bool
	// Nearest says how close test generation came to a value that was missed.
	Nearest  string
	Excluded bool
}

// Outcome returns the outcome for a value.
func (c *Condition) Outcome(truth bool) *Outcome {
	if truth {
		return &c.True
	}
	return &c.False
}

// Evaluated reports whether the condition has had any value.
func (c *Condition) Evaluated() bool { return c.True.Hits+c.False.Hits > 0 }

// Counts reports whether both outcomes count, as the measures of whole conditions need.
func (c *Condition) Counts() bool { return !c.True.Excluded && !c.False.Excluded }

func (c *Condition) exclude() { c.True.Excluded, c.False.Excluded = true, true }

// Independent reports whether the condition meets MC/DC.
func (c *Condition) Independent() bool { return c.True.Shown > 0 && c.False.Shown > 0 }

// Switch is a switch statement.
type Switch struct {
	rundata.Place
	Arms []Arm
}

// Evaluated reports whether the switch has jumped anywhere.
func (s *Switch) Evaluated() bool {
	for _, arm := range s.Arms {
		if arm.Hits > 0 {
			return true
		}
	}
	return false
}

// Arm is one outcome of a switch.
type Arm struct {
	Line     int      `json:"line"`
	Labels   []string `json:"labels,omitempty"` // none for the missing default
	Hits     uint64   `json:"hits"`
	Excluded bool     `json:"excluded,omitempty"`
}

// Finding is one fault, with what the analysis and the runs say of it.
type Finding struct {
	finding.Finding
	Evidence Evidence
	Tests    []string // those that raised it
	// Stale reports that its file has changed since, so that its line may be another by now.
	Stale bool
}

// Evidence says how a finding is known.
type Evidence string

// The kinds of evidence. All but the first are for findings of the static analysis.
const (
	AtRunTime    Evidence = "run-time"
	Confirmed    Evidence = "confirmed"
	Executed     Evidence = "executed"
	Unchecked    Evidence = "executed-unchecked"
	NeverReached Evidence = "never-reached"
)

// Words says it for people.
func (e Evidence) Words() string {
	switch e {
	case Confirmed:
		return "static finding, confirmed by a run"
	case Executed:
		return "static finding, executed without the fault"
	case Unchecked:
		return "static finding, executed only in a build without checks"
	case NeverReached:
		return "static finding, never reached by a run"
	}
	return "found by a run"
}

// Count returns the number of findings of a severity.
func (r *Report) Count(severity finding.Severity) (n int) {
	for _, f := range r.Findings {
		if f.Severity == severity {
			n++
		}
	}
	return n
}

// Name returns a path as the report shows it.
func (r *Report) Name(path string) string { return fspath.Short(r.Root, path) }

// File returns the file at an absolute path, or nil.
func (r *Report) File(path string) *File { return r.byPath[path] }

// trustedSource returns a file's text, or nil if its lines may no longer be those that the data is about.
func (r *Report) trustedSource(path string) []byte {
	if r.stale[path] {
		return nil
	}
	return r.sources.read(path).text
}

// sourceLine returns the text of the line at a position, if that can be trusted.
func (r *Report) sourceLine(at finding.Position) (string, bool) {
	if _, known := r.lines[at.File]; !known {
		r.lines[at.File] = diagnostic.Lines(r.trustedSource(at.File))
	}
	if at.Line < 1 || at.Line > len(r.lines[at.File]) {
		return "", false
	}
	return r.lines[at.File][at.Line-1], true
}

// current returns the files whose coverage counts.
func (r *Report) current() (files []*File) {
	for _, file := range r.Files {
		if file.State == Current {
			files = append(files, file)
		}
	}
	return files
}

// firstLineFrom returns the index of the first line with at least a given number.
func firstLineFrom(lines []*Line, number int) int {
	i, _ := slices.BinarySearchFunc(lines, number, func(line *Line, number int) int { return line.Number - number })
	return i
}
