package parser

import "bist/preproc/syntax"

// typed gives an operation its type and, if it is a constant, its value.
func (l *lowering) typed(e *syntax.Expr) *syntax.Expr {
	x := e.X.Type
	switch e.Kind {
	case syntax.Unary:
		if e.Type = l.target.Promoted(e.X); e.Op == "!" {
			e.Type = l.target.Int
		}
	case syntax.Address:
		e.Type = l.target.PointerTo(x)
	case syntax.Deref, syntax.Index:
		if x.Kind == syntax.Func {
			e.Type = x
		} else if x.IsAddress() {
			e.Type = x.Elem
		}
	case syntax.IncDec, syntax.Assign:
		e.Type = x.Unqualified()
	case syntax.Binary:
		e.Type = l.binaryType(e)
	case syntax.Logical:
		e.Type = l.target.Int
	case syntax.Conditional:
		e.Type = l.conditionalType(e)
	case syntax.Comma:
		e.Type = l.target.Decayed(e.Y.Type)
	case syntax.Call:
		if e.Type = syntax.OpaqueType; x.Kind == syntax.Pointer {
			x = x.Elem
		}
		if x.Kind == syntax.Func {
			e.Type = x.Elem
		}
	case syntax.Member:
		e.Type = l.memberType(e)
	case syntax.Cast:
		e.Type = e.Type.Unqualified()
	}
	if e.Type == nil {
		return l.unmodelled(e)
	}
	e.Value, e.IsConst = l.fold(e)
	return e
}

// unmodelled turns an operation on opaque operands into Other. It may be an lvalue, so nothing in it may move.
func (l *lowering) unmodelled(e *syntax.Expr) *syntax.Expr {
	l.doubtful = l.doubtful || e.Kind != syntax.Other && e.X.Type.Kind != syntax.Opaque && e.Op != "->"
	if root := e.X.Root(); root.Kind == syntax.Name {
		root.Symbol.Pinned = true
	}
	return &syntax.Expr{Span: e.Span, At: e.At, Op: e.Op, Type: syntax.OpaqueType, Args: e.Operands()}
}

func (l *lowering) memberType(e *syntax.Expr) *syntax.Type {
	record := e.X.Type
	if e.Op == "->" && record.IsAddress() {
		record = record.Elem
	}
	if e.Path = findField(record, l.text(e.Last)); e.Path == nil {
		l.doubtful = l.doubtful || record.Kind != syntax.Opaque
		return nil
	}
	return l.qualified(e.Field().Type, record)
}

func (l *lowering) binaryType(e *syntax.Expr) *syntax.Type {
	x, y := l.target.Decayed(e.X.Type), l.target.Decayed(e.Y.Type)
	switch {
	case x.Kind == syntax.Pointer && y.Kind == syntax.Pointer && e.Op == "-":
		return l.target.PtrDiff
	case x.Kind == syntax.Pointer && (e.Op == "+" || e.Op == "-" && y.Kind != syntax.Opaque):
		return x
	case y.Kind == syntax.Pointer && e.Op == "+":
		return y
	case x.Kind == syntax.Opaque || y.Kind == syntax.Opaque:
		return syntax.OpaqueType // vectors compare to vectors
	case e.IsComparison():
		return l.target.Int
	case e.Op == "<<" || e.Op == ">>":
		return l.target.Promoted(e.X)
	}
	return l.target.Common(e.X, e.Y)
}

func (l *lowering) conditionalType(e *syntax.Expr) *syntax.Type {
	first := e.Y
	if first == nil {
		first = e.X
	}
	y, z := l.target.Decayed(first.Type), l.target.Decayed(e.Z.Type)
	switch {
	case y.Kind == syntax.Void || z.Kind == syntax.Void:
		return l.target.Void
	case y.Kind == syntax.Pointer && z.Kind == syntax.Pointer:
		if first.IsConst && y.Elem.Kind == syntax.Void || z.Elem.Kind == syntax.Void && !e.Z.IsConst {
			y, z = z, y
		}
		return l.target.PointerTo(l.qualified(y.Elem, z.Elem))
	case y.Kind == syntax.Pointer && z.IsInteger() || y.IsRecord():
		return y
	case z.Kind == syntax.Pointer && y.IsInteger():
		return z
	}
	return l.target.Common(first, e.Z)
}

func (l *lowering) fold(e *syntax.Expr) (int64, bool) {
	x, y := e.X, e.Y
	if e.Kind == syntax.Cast && e.Type.Kind == syntax.Pointer {
		return 0, x.IsConst && x.Value == 0 && len(e.Args) == 0
	}
	if !e.Type.IsInteger() || e.Type.Size > 8 || !x.IsConst {
		return 0, false
	}
	switch e.Kind {
	case syntax.Cast:
		return e.Type.Wrap(x.Value), true
	case syntax.Unary:
		switch e.Op {
		case "!":
			return syntax.Truth(x.Value == 0), true
		case "~":
			return e.Type.Wrap(^x.Value), true
		}
		return e.Type.Fold(e.Op, 0, x.Value)
	case syntax.Binary:
		operands := e.Type
		if e.IsComparison() {
			operands = l.target.Common(x, y)
		}
		if y.IsConst && operands.IsInteger() && operands.Size <= 8 {
			return operands.Fold(e.Op, x.Value, y.Value)
		}
	case syntax.Logical:
		if (x.Value != 0) == (e.Op == "||") {
			return syntax.Truth(x.Value != 0), true
		}
		return syntax.Truth(y.Value != 0), y.IsConst
	case syntax.Conditional:
		chosen := x
		if x.Value == 0 {
			chosen = e.Z
		} else if y != nil {
			chosen = y
		}
		return e.Type.Wrap(chosen.Value), chosen.IsConst
	}
	return 0, false
}
