// Package probe decides where a unit's coverage probes go.
package probe

import (
	"bist/preproc/flow"
	"bist/preproc/syntax"
)

// Options chooses what the probes record.
type Options struct {
	UnitID  string // hexadecimal
	DataDir string // absolute
}

// Wrap is text to put around an expression's value.
type Wrap struct{ Before, After string }

// Plan is the C that the rewriter inserts for coverage. None of it may hold a line break, but for Head.
type Plan struct {
	// Head stands at file scope, before the unit's own text.
	Head string
	// Entry holds declarations and statements for the start of a function's body.
	Entry map[*syntax.Function]string
	// Before holds statements to run at a statement's flow.Begin node.
	Before map[*syntax.Stmt]string
	// Around wraps an expression, which the rewriter has put in parentheses. It must keep the value's truth, and
	// for a switch's value or the left side of GNU's ?: the value itself.
	Around map[*syntax.Expr]Wrap
	// Case holds statements to run only when the switch itself jumps to this Case or Default, not on falling in.
	// Under a Switch without a default, it holds those to run when no case matches.
	Case map[*syntax.Stmt]string
}

// New plans the probes of a unit, given the flow graph of each of its functions.
func New(unit *syntax.Unit, graphs []*flow.Graph, options Options) *Plan {
	return &Plan{}
}
