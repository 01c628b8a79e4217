package parser

import (
	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

// builtinResult returns the result type of an undeclared function, for the few where it matters.
func (l *lowering) builtinResult(name string) *syntax.Type {
	switch name {
	case "__builtin_expect", "__builtin_expect_with_probability":
		return l.target.Long
	case "__builtin_alloca", "__builtin_malloc", "__builtin_calloc", "__builtin_realloc", "__builtin_assume_aligned",
		"alloca", "malloc", "calloc", "realloc":
		return l.target.VoidPointer
	case "__builtin_strlen", "strlen":
		return l.target.Size
	}
	return syntax.OpaqueType
}

// specialBuiltin lowers the builtins that are not calls at all. It returns nil for any other callee.
func (l *lowering) specialBuiltin(call *syntax.Expr, list *cc.ArgumentExpressionList) *syntax.Expr {
	callee := call.Callee()
	if callee == nil || !callee.System {
		return nil
	}
	var args []cc.ExpressionNode
	for ; list != nil; list = list.ArgumentExpressionList {
		args = append(args, list.AssignmentExpression)
	}
	e := &syntax.Expr{Span: call.Span, At: call.At, Op: callee.Name, Type: syntax.OpaqueType}
	switch name := callee.Name; {
	case (name == "__builtin_va_arg" || name == "__builtin_convertvector") && len(args) == 2:
		e.Args, e.Type = []*syntax.Expr{l.expr(args[0])}, l.unevaluated(args[1]).Type
	case name == "__builtin_bit_cast" && len(args) == 2:
		e.Args, e.Type = []*syntax.Expr{l.expr(args[1])}, l.unevaluated(args[0]).Type
	case name == "__builtin_types_compatible_p" && len(args) == 2:
		a, b := l.unevaluated(args[0]).Type, l.unevaluated(args[1]).Type
		e.Kind, e.Type, e.IsConst = syntax.IntConst, l.target.Int, isModelled(a) && isModelled(b)
		e.Value = syntax.Truth(syntax.Compatible(a.Unqualified(), b.Unqualified()))
	case name == "__builtin_offsetof" && len(args) == 1:
		e.Kind, e.Type, e.Value = syntax.IntConst, l.target.Size, offsetOf(l.unevaluated(args[0]))
		if e.IsConst = e.Value != syntax.Unknown; !e.IsConst {
			l.pin(e.Span)
		}
	case name == "__builtin_choose_expr" && len(args) == 3:
		chosen := -1
		if condition := l.unevaluated(args[0]); condition.IsConst {
			chosen = int(syntax.Truth(condition.Value == 0))
		}
		l.selectFrom(e, args[1:], chosen)
	case name == "__builtin_constant_p" || name == "__builtin_object_size" || name == "__builtin_dynamic_object_size" ||
		name == "__builtin_classify_type" || name == "__builtin_has_attribute":
		// The compiler answers these without evaluating anything.
		for _, arg := range args {
			l.unevaluated(arg)
		}
		e.Kind = syntax.IntConst
	default:
		return nil
	}
	return e
}

func isModelled(t *syntax.Type) bool {
	return t.Kind != syntax.Opaque && (t.Elem == nil || isModelled(t.Elem))
}

// offsetOf returns the place of a part in its root.
func offsetOf(e *syntax.Expr) int64 {
	switch {
	case e.Kind == syntax.Compound:
		return 0
	case e.Kind == syntax.Member:
		offset := offsetOf(e.X)
		for _, field := range e.Path {
			offset = addOffsets(offset, field.Offset)
		}
		return offset
	case e.Kind == syntax.Index && e.Y.IsConst && e.Type.Size != syntax.Unknown:
		return addOffsets(offsetOf(e.X), e.Y.Value*e.Type.Size)
	}
	return syntax.Unknown
}

func (l *lowering) generic(n *cc.GenericSelection) *syntax.Expr {
	at := l.at(n.Token)
	e := &syntax.Expr{Span: syntax.Span{First: at, Last: l.end(n.Token4)}, At: at, Type: syntax.OpaqueType}
	operand := l.unevaluated(n.AssignmentExpression)
	controlling := l.target.Decayed(operand.Type)
	var choices []cc.ExpressionNode
	chosen, fallback := -1, -1
	for list := n.GenericAssociationList; list != nil; list = list.GenericAssociationList {
		a := list.GenericAssociation
		if a.TypeName == nil {
			fallback = len(choices)
		} else if t, _ := l.sizedTypeName(a.TypeName); syntax.Compatible(controlling, t) {
			chosen = len(choices)
		}
		choices = append(choices, a.AssignmentExpression)
	}
	if !isModelled(controlling) || operand.IsBitField() || controlling.Enumerators != nil {
		chosen = -1
	} else if chosen < 0 {
		chosen = fallback
	}
	l.selectFrom(e, choices, chosen)
	return e
}

// selectFrom makes e stand for one of the choices. Where bist cannot tell which, it leaves them all alone.
func (l *lowering) selectFrom(e *syntax.Expr, choices []cc.ExpressionNode, chosen int) {
	for i, choice := range choices {
		if i == chosen {
			e.X = l.expr(choice)
			e.Kind, e.Type, e.IsConst, e.Value = syntax.Selected, e.X.Type, e.X.IsConst, e.X.Value
		} else {
			l.unevaluated(choice)
		}
	}
	if chosen < 0 {
		l.pin(e.Span)
	}
}
