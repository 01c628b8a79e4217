package parser

import (
	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

func (l *lowering) expr(n cc.ExpressionNode) *syntax.Expr {
	e, _ := l.operand(n)
	return e
}

// unevaluated lowers the operand of sizeof or typeof, whose labels, locals and sizes the tree will not show.
func (l *lowering) unevaluated(n cc.ExpressionNode) *syntax.Expr {
	sizes := l.sizes
	defer func() { l.sizes = sizes }()
	if f := l.function; f != nil {
		defer func(locals int) { f.Locals = f.Locals[:locals] }(len(f.Locals))
	}
	e := l.expr(n)
	if isVariable(e.Type) {
		l.pin(e.Span) // it is evaluated after all
	}
	return e
}

// isVariable reports a type that depends on a variable array, through any pointers.
func isVariable(t *syntax.Type) bool {
	return t.VLA || t.Kind != syntax.Func && t.Elem != nil && isVariable(t.Elem)
}

// operand lowers an expression. The span includes any parentheses around it.
func (l *lowering) operand(n cc.ExpressionNode) (*syntax.Expr, syntax.Span) {
	var e *syntax.Expr
	switch n := n.(type) {
	case *cc.PrimaryExpression:
		if n.Case == cc.PrimaryExpressionExpr {
			return l.expr(n.ExpressionList), syntax.Span{First: l.at(n.Token), Last: l.end(n.Token2)}
		}
		e = l.primary(n)
	case *cc.ConstantExpression:
		return l.operand(n.ConditionalExpression)
	case *cc.ExpressionList:
		return l.commaList(n)
	case *cc.PostfixExpression:
		e = l.postfix(n)
	case *cc.UnaryExpression:
		e = l.unary(n)
	case *cc.CastExpression:
		e = l.cast(n)
	case *cc.ConditionalExpression:
		e = l.conditional(n)
	case *cc.AssignmentExpression:
		e = l.infix(syntax.Assign, n.UnaryExpression, n.Token, n.AssignmentExpression)
	case *cc.LogicalOrExpression:
		e = l.infix(syntax.Logical, n.LogicalOrExpression, n.Token, n.LogicalAndExpression)
	case *cc.LogicalAndExpression:
		e = l.infix(syntax.Logical, n.LogicalAndExpression, n.Token, n.InclusiveOrExpression)
	case *cc.InclusiveOrExpression:
		e = l.infix(syntax.Binary, n.InclusiveOrExpression, n.Token, n.ExclusiveOrExpression)
	case *cc.ExclusiveOrExpression:
		e = l.infix(syntax.Binary, n.ExclusiveOrExpression, n.Token, n.AndExpression)
	case *cc.AndExpression:
		e = l.infix(syntax.Binary, n.AndExpression, n.Token, n.EqualityExpression)
	case *cc.EqualityExpression:
		e = l.infix(syntax.Binary, n.EqualityExpression, n.Token, n.RelationalExpression)
	case *cc.RelationalExpression:
		e = l.infix(syntax.Binary, n.RelationalExpression, n.Token, n.ShiftExpression)
	case *cc.ShiftExpression:
		e = l.infix(syntax.Binary, n.ShiftExpression, n.Token, n.AdditiveExpression)
	case *cc.AdditiveExpression:
		e = l.infix(syntax.Binary, n.AdditiveExpression, n.Token, n.MultiplicativeExpression)
	case *cc.MultiplicativeExpression:
		e = l.infix(syntax.Binary, n.MultiplicativeExpression, n.Token, n.CastExpression)
	}
	return e, e.Span
}

func (l *lowering) infix(kind syntax.ExprKind, left cc.ExpressionNode, op cc.Token, right cc.ExpressionNode) *syntax.Expr {
	x, first := l.operand(left)
	y, last := l.operand(right)
	at := l.at(op)
	return l.typed(&syntax.Expr{Kind: kind, Span: syntax.Span{First: first.First, Last: last.Last}, Op: l.text(at), At: at, X: x, Y: y})
}

func (l *lowering) commaList(n *cc.ExpressionList) (*syntax.Expr, syntax.Span) {
	e, span := l.operand(n.AssignmentExpression)
	for n = n.ExpressionList; n != nil; n = n.ExpressionList {
		y, last := l.operand(n.AssignmentExpression)
		at := l.nextShown(span.Last)
		span.Last = last.Last
		e = l.typed(&syntax.Expr{Kind: syntax.Comma, Span: span, Op: ",", At: at, X: e, Y: y})
	}
	return e, span
}

func (l *lowering) conditional(n *cc.ConditionalExpression) *syntax.Expr {
	e := &syntax.Expr{Kind: syntax.Conditional, At: l.at(n.Token), Op: "?"}
	var last syntax.Span
	e.X, e.Span = l.operand(n.LogicalOrExpression)
	if n.ExpressionList != nil {
		e.Y = l.expr(n.ExpressionList)
	}
	e.Z, last = l.operand(n.ConditionalExpression)
	e.Last = last.Last
	return l.typed(e)
}

func (l *lowering) primary(n *cc.PrimaryExpression) *syntax.Expr {
	if n.Case == cc.PrimaryExpressionGeneric {
		return l.generic(n.GenericSelection)
	}
	shown := l.shownToken(n.Token)
	e := &syntax.Expr{Span: syntax.Span{First: int(shown.first), Last: int(shown.last)}, At: int(shown.first)}
	switch n.Case {
	case cc.PrimaryExpressionIdent:
		l.name(e)
	case cc.PrimaryExpressionString:
		l.stringLiteral(e)
	case cc.PrimaryExpressionStmt:
		e.Kind, e.Last, e.Type = syntax.StmtExpr, l.end(n.Token2), l.target.Void
		if l.function == nil {
			e.Kind, l.doubtful = syntax.Other, true
			break
		}
		e.Body = l.block(n.CompoundStatement, false)
		if result := e.Body.Result(); result != nil {
			e.Type = l.target.Decayed(result.X.Type)
		}
	default:
		l.constant(e)
	}
	return e
}

func (l *lowering) name(e *syntax.Expr) {
	name := l.text(e.At)
	found, known := l.lookup(name)
	switch {
	case found.symbol != nil:
		e.Kind, e.Symbol, e.Type = syntax.Name, found.symbol, found.symbol.Type
	case found.constant != nil:
		e.Kind, e.Type = syntax.IntConst, found.constant.Type
	case !known && l.text(l.nextShown(e.At)) == "(":
		e.Kind, e.Symbol = syntax.Name, l.implicitFunction(e.At)
		e.Type = e.Symbol.Type
	case name == "__func__" || name == "__FUNCTION__" || name == "__PRETTY_FUNCTION__":
		e.Type = l.target.PointerTo(l.qualified(l.target.Char, &syntax.Type{Const: true}))
		if l.text(e.At-1) == "sizeof" || l.text(e.At-2) == "sizeof" {
			e.Type = syntax.OpaqueType
		}
	case l.unit.Symbols[name] != nil:
		e.Kind, e.Symbol, e.Type = syntax.Name, l.unit.Symbols[name], l.unit.Symbols[name].Type
	default:
		e.Type, l.doubtful = syntax.OpaqueType, true
	}
	if found.constant != nil {
		e.IsConst, e.Value = found.constant.IsConst, found.constant.Value
	}
	l.unit.Tokens[e.At].Symbol = e.Symbol
}

func (l *lowering) postfix(n *cc.PostfixExpression) *syntax.Expr {
	e := &syntax.Expr{At: l.at(n.Token)}
	if n.Case == cc.PostfixExpressionComplit {
		t, sizes := l.sizedTypeName(n.TypeName)
		for _, size := range sizes {
			l.pin(size.Span)
		}
		e.Kind, e.X = syntax.Compound, l.initList(n.InitializerList, l.at(n.Token3), t, 0)
		e.Span, e.Type = syntax.Span{First: e.At, Last: e.X.Last}, e.X.Type
		return e
	}
	e.X, e.Span = l.operand(n.PostfixExpression)
	switch n.Case {
	case cc.PostfixExpressionIndex:
		e.Kind, e.Y, e.Last = syntax.Index, l.expr(n.ExpressionList), l.end(n.Token2)
		if !e.X.Type.IsAddress() && e.Y.Type.IsAddress() {
			e.X, e.Y = e.Y, e.X
		}
	case cc.PostfixExpressionCall:
		e.Kind, e.At, e.Last = syntax.Call, e.X.At, l.end(n.Token2)
		if special := l.specialBuiltin(e, n.ArgumentExpressionList); special != nil {
			return special
		}
		for list := n.ArgumentExpressionList; list != nil; list = list.ArgumentExpressionList {
			e.Args = append(e.Args, l.expr(list.AssignmentExpression))
		}
	case cc.PostfixExpressionSelect, cc.PostfixExpressionPSelect:
		e.Kind, e.Op, e.Last = syntax.Member, l.text(e.At), l.end(n.Token2)
	default:
		e.Kind, e.Op, e.Postfix, e.Last = syntax.IncDec, l.text(e.At), true, e.At
	}
	return l.typed(e)
}

func (l *lowering) unary(n *cc.UnaryExpression) *syntax.Expr {
	at := l.at(n.Token)
	e := &syntax.Expr{Span: syntax.Span{First: at}, At: at, Op: l.text(at)}
	operand := n.CastExpression
	if operand == nil {
		operand = n.UnaryExpression
	}
	switch n.Case {
	case cc.UnaryExpressionSizeofExpr, cc.UnaryExpressionSizeofType, cc.UnaryExpressionAlignofExpr, cc.UnaryExpressionAlignofType:
		return l.measure(e, n)
	case cc.UnaryExpressionLabelAddr:
		e.Last, e.Type = l.end(n.Token2), l.target.VoidPointer
		l.takeLabelAddress(l.text(e.Last))
		return e
	case cc.UnaryExpressionInc, cc.UnaryExpressionDec:
		e.Kind = syntax.IncDec
	case cc.UnaryExpressionAddrof:
		e.Kind = syntax.Address
	case cc.UnaryExpressionDeref:
		e.Kind = syntax.Deref
	case cc.UnaryExpressionReal, cc.UnaryExpressionImag:
	default:
		e.Kind = syntax.Unary
	}
	var span syntax.Span
	e.X, span = l.operand(operand)
	e.Last = span.Last
	return l.typed(e)
}

// measure lowers sizeof and _Alignof.
func (l *lowering) measure(e *syntax.Expr, n *cc.UnaryExpression) *syntax.Expr {
	var t *syntax.Type
	if n.TypeName != nil {
		t, e.Args = l.sizedTypeName(n.TypeName)
		e.Last = l.end(n.Token3)
	} else {
		operand := l.unevaluated(n.UnaryExpression)
		t, e.Last = operand.Type, operand.Last
		for i := l.nextShown(e.First); i < operand.First; i++ {
			if l.text(i) == "(" {
				e.Last = l.nextShown(e.Last)
			}
		}
	}
	e.Type = l.target.Size
	if e.Op == "_Countof" {
		e.Kind, e.Args, e.IsConst, e.Value = syntax.IntConst, nil, t.Len > 0, t.Len
	} else if e.Op != "sizeof" {
		// On some ABIs the alignment in a record is not what _Alignof gives.
		e.Kind, e.Args = syntax.IntConst, nil
		e.IsConst, e.Value = n.TypeName != nil && t.Size != syntax.Unknown && t.Align > 0 && l.target.Size.Size == 8, t.Align
	} else if !t.VLA {
		e.Kind, e.Args, e.IsConst, e.Value = syntax.IntConst, nil, t.Size != syntax.Unknown, t.Size
	}
	return e
}

// sizedTypeName lowers a type name in an expression, and returns the sizes of its variable arrays too.
func (l *lowering) sizedTypeName(n *cc.TypeName) (*syntax.Type, []*syntax.Expr) {
	outer := l.sizes
	defer func() { l.sizes = outer }()
	l.sizes = nil
	t := l.typeName(n)
	return t, l.sizes
}

func (l *lowering) cast(n *cc.CastExpression) *syntax.Expr {
	e := &syntax.Expr{Kind: syntax.Cast, At: l.at(n.Token)}
	e.Type, e.Args = l.sizedTypeName(n.TypeName)
	e.X, e.Span = l.operand(n.CastExpression)
	e.First = e.At
	return l.typed(e)
}
