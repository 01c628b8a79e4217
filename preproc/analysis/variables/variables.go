// Package variables lists a unit's variables as the table of the variable automaton. A variable starts in state A,
// declared. A write takes it to B, initialized, and a use before any write takes it to D, used uninitialized.
package variables

import (
	"fmt"
	"io"
	"text/tabwriter"

	"bist/preproc/syntax"
	"bist/runtime/rundata"
)

// The automaton's states.
const (
	declared    = "A declared"
	initialized = "B initialized"
	usedUnset   = "D used uninitialized"
)

// MarkFaulty gives a row the state of a variable that some path uses before it is written.
func MarkFaulty(v *rundata.Variable) { v.State, v.Faulty = usedUnset, true }

type lister struct {
	unit *syntax.Unit
	rows []rundata.Variable
	row  map[*syntax.Symbol]int
	// targets holds the names that their parents assign or take the address of, and so do not read.
	targets map[*syntax.Expr]bool
}

// List returns the variables that a unit defines. Taking a variable's address counts as writing it.
func List(unit *syntax.Unit) []rundata.Variable {
	l := &lister{unit: unit, row: map[*syntax.Symbol]int{}, targets: map[*syntax.Expr]bool{}}
	visitor := syntax.Visitor{Expr: l.visit}
	for _, s := range unit.Declarations {
		for _, d := range s.Declarators {
			if _, listed := l.row[d.Symbol]; !listed && d.Symbol.Defined && d.Symbol.Type.Kind != syntax.Func {
				l.add("(file)", d.Symbol)
			}
		}
	}
	for _, f := range unit.Functions {
		for _, symbols := range [][]*syntax.Symbol{f.Params, f.Locals} {
			for _, s := range symbols {
				l.add(f.Symbol.Name, s)
			}
		}
		visitor.WalkStmt(f.Body)
	}
	return l.rows
}

func (l *lister) add(scope string, s *syntax.Symbol) {
	v := rundata.Variable{Position: l.unit.Position(s.Token), Scope: scope, Type: s.Type.String(), Name: s.Name, State: declared}
	v.Written = s.AddressTaken || s.Pinned
	for _, d := range s.Declarators {
		v.Written = v.Written || d.Init != nil
	}
	if v.Written || s.Storage != syntax.Local {
		v.State = initialized
	}
	l.row[s], l.rows = len(l.rows), append(l.rows, v)
}

func (l *lister) visit(e *syntax.Expr) bool {
	switch e.Kind {
	case syntax.Assign, syntax.IncDec, syntax.Address:
		root := e.X.Root()
		if row, listed := l.row[root.Symbol]; listed {
			l.rows[row].Written, l.rows[row].State = true, initialized
			l.targets[root] = e.Op == "=" || e.Kind == syntax.Address
		}
	case syntax.Name:
		if row, listed := l.row[e.Symbol]; listed && !l.targets[e] {
			l.rows[row].Read = true
		}
	}
	return true
}

// Print writes the table, with a heading for each file. path gives a file's name for display.
func Print(out io.Writer, rows []rundata.Variable, path func(string) string) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	mark := map[bool]string{true: "#", false: "-"}
	for i, v := range rows {
		if i == 0 || v.File != rows[i-1].File {
			fmt.Fprintf(table, "%s\nscope\tline\ttype\tname\twritten\tread\tfinal state\n", path(v.File))
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\t%s\t%s\n", v.Scope, v.Line, v.Type, v.Name, mark[v.Written], mark[v.Read], v.State)
	}
	return table.Flush()
}
