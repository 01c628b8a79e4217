// Package finding holds the one diagnostic type that static checks, the run-time log and reports share.
package finding

import (
	"cmp"
	"fmt"
)

// Position is a place in one of the user's files. Lines and columns count from 1; columns count bytes.
type Position struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Position) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

// Compare orders positions by file, line and column.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Column, q.Column))
}

// Severity says whether a finding fails a run.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Note adds a place to a finding: a declaration, an allocation, a step of the path, a caller.
type Note struct {
	Position
	Message string `json:"message"`
}

// Finding is one fault at one place.
type Finding struct {
	Position
	Severity Severity `json:"severity"`
	Rule     Rule     `json:"rule"`
	Message  string   `json:"message"`
	Notes    []Note   `json:"notes,omitempty"`
	// Hint replaces the rule's general hint where the finder knows a better one.
	Hint string `json:"hint,omitempty"`
}

// String gives the finding's first line.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s: %s [%s]", f.Position, f.Severity, f.Message, f.Rule)
}
