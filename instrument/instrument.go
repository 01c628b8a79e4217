// Package instrument rewrites a unit's tokens into its test-mode text.
package instrument

import (
	"bist/instrument/probe"
	"bist/internal/finding"
	"bist/preproc/syntax"
	"bist/templates"
)

// Options says how to instrument a unit.
type Options struct {
	// Probes also gives the unit's identity, which must change whenever its test-mode text would.
	Probes       probe.Options
	CoverageOnly bool
	Flags        []string // the compiler's flags: -fwrapv and -fcommon change what is correct
	Templates    *templates.Library
	// Enabled says whether the project's settings have a rule on in a function of a file, given by absolute path.
	Enabled func(rule finding.Rule, path, function string) bool
}

// Segment is a piece of test-mode text. It starts with a #line directive where it needs one, and ends a line.
type Segment struct {
	Text string
	// Own marks the main source's own code, which people will read; the rest may go into side files.
	Own bool
}

// Output is an instrumented unit. Its text is Prelude() and then the segments, in a system header.
type Output struct {
	Segments []Segment
	Probes   *probe.Plan
}

// Prelude returns the declarations and macros that all test-mode text needs. It includes no header.
func Prelude() string { return "" }

// Rewrite instruments a unit.
func Rewrite(unit *syntax.Unit, options Options) *Output { return &Output{} }
