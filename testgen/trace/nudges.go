package trace

import (
	"fmt"
	"slices"
	"strings"

	"bist/instrument/probe"
	"bist/internal/finding"
	"bist/preproc/syntax"
)

// Nudge is a small change to a value, such as a slip of the hand would make.
type Nudge struct {
	finding.Position
	Function *syntax.Function
	Text     string // "`5` were one more"
}

// nudger lists the nudges, and with a plan puts them in. It nudges a constant only where it is sure to be used as a
// number, and need not be constant.
type nudger struct {
	unit     *syntax.Unit
	plan     *probe.Plan
	function *syntax.Function
	nudges   []*Nudge
}

func (n *nudger) walk(f *syntax.Function) {
	n.function = f
	syntax.Visitor{Stmt: n.statement, Expr: n.expression}.WalkStmt(f.Body)
}

func (n *nudger) statement(s *syntax.Stmt) bool {
	if slices.ContainsFunc(s.Declarators, func(d *syntax.Declarator) bool { return !d.Symbol.IsAutomatic() || d.Symbol.Has("constexpr") }) {
		return false
	}
	for _, d := range s.Declarators {
		// A compiler may fold a const variable into a constant expression.
		if !d.Symbol.Type.Const && !d.Inferred {
			n.literal(d.Init, d.Symbol.Type)
		}
	}
	if s.Kind == syntax.Return {
		n.literal(s.X, n.function.Symbol.Type.Elem)
	}
	return s.Kind != syntax.Asm
}

func (n *nudger) expression(e *syntax.Expr) bool {
	if callee := e.Callee(); e.IsConst || n.unit.Tokens[e.At].Asserted || callee != nil && strings.HasPrefix(callee.Name, "__") && callee.Name != "__builtin_expect" {
		return false
	}
	switch {
	case e.IsComparison():
		// The slots at the margin stand for the bounds of numbers.
		if _, ordered := margins[e.Op]; ordered && e.Y.Type.Kind == syntax.Pointer && e.Y.Type.Elem.Size > 0 {
			n.byOne(e.Y)
		}
	case e.Kind == syntax.Binary || e.Kind == syntax.Assign && e.Op != "=":
		nudge := n.constant
		if strings.ContainsAny(e.Op, "&|^") {
			nudge = n.literal
		}
		nudge(e.X, e.X.Type)
		if nudge(e.Y, e.Y.Type); !e.Y.IsConst && e.Y.Type.IsArithmetic() && !strings.ContainsAny(e.Op, "/%") {
			n.add(e.Y, " * !BIST_NUDGED(%d)", "zero")
		}
	case e.Kind == syntax.Assign:
		n.literal(e.Y, e.X.Type)
	case e.Kind == syntax.Index:
		n.constant(e.Y, e.Y.Type)
	case e.Kind == syntax.Conditional:
		n.literal(e.Y, e.Type)
		n.literal(e.Z, e.Type)
	case e.Callee() != nil && e.Callee().Name != "__builtin_expect":
		for i, parameter := range e.X.Type.Params[:min(len(e.X.Type.Params), len(e.Args))] {
			n.literal(e.Args[i], parameter.Type)
		}
	}
	return true
}

func (n *nudger) constant(e *syntax.Expr, usedAs *syntax.Type) {
	if e != nil && e.IsConst && e.Type.IsInteger() && usedAs.IsArithmetic() {
		n.byOne(e)
	}
}

// literal leaves out named constants, which outside sums are mostly flags and codes with no neighbours.
func (n *nudger) literal(e *syntax.Expr, usedAs *syntax.Type) {
	if e != nil && !n.unit.Tokens[e.Last].Expanded && n.unit.Tokens[e.Last].Kind != syntax.Word {
		n.constant(e, usedAs)
	}
}

func (n *nudger) byOne(e *syntax.Expr) {
	n.add(e, " + BIST_NUDGED(%d)", "one more")
	n.add(e, " - BIST_NUDGED(%d)", "one less")
}

func (n *nudger) add(e *syntax.Expr, operation, result string) {
	if n.unit.Tokens[e.First].System {
		return
	}
	if n.plan != nil {
		inner := n.plan.Around[e]
		n.plan.Around[e] = probe.Wrap{Before: "((" + inner.Before, After: inner.After + ")" + fmt.Sprintf(operation, len(n.nudges)) + ")"}
	}
	n.nudges = append(n.nudges, &Nudge{n.unit.Position(e.First), n.function, fmt.Sprintf("`%s` were %s", n.unit.Spelling(e.Span), result)})
}
