package ir

import (
	"math"
	"slices"
	"strings"

	"bist/preproc/flow"
	"bist/preproc/syntax"
)

var binaryOps = map[string]Op{
	"+": Add, "-": Subtract, "*": Multiply, "/": Divide, "%": Remainder, "&": And, "|": Or, "^": Xor,
	"<<": ShiftLeft, ">>": ShiftRight, "==": Equal, "!=": NotEqual, "<": Less, "<=": LessEqual, ">": Less, ">=": LessEqual,
}

// evaluate lowers an expression at once if it has an effect.
func (l *lowering) evaluate(e *syntax.Expr) {
	if e.IsConst {
		return
	}
	switch e.Kind {
	case syntax.Assign:
		l.results[e] = l.assignment(e)
	case syntax.IncDec:
		l.results[e] = l.increment(e)
	case syntax.Call:
		if inner, _ := flow.Truth(e); inner == nil {
			l.results[e] = l.call(e)
		}
	case syntax.Compound:
		if e.Type.Size > 0 {
			l.results[e] = l.scratch(e)
			l.initialize(place{address: l.results[e]}, e.Type, e.X)
		}
	case syntax.StmtExpr:
		if result := e.Body.Result(); result != nil && e.Type.Kind != syntax.Void {
			l.results[e] = l.value(result.X)
		}
	case syntax.Other:
		for _, operand := range e.Args {
			l.effect(Escape, l.value(operand), 0)
		}
	default:
		return
	}
	l.temporary = None
}

// value returns an expression's value, which may be unset.
func (l *lowering) value(e *syntax.Expr) Operand {
	if e.IsConst {
		return l.number(e.Value)
	}
	switch e.Kind {
	case syntax.FloatConst:
		return l.constant(Constant{Kind: Real, Value: int64(math.Float64bits(e.Real))})
	case syntax.StringConst:
		return l.constant(l.literal(e))
	case syntax.Name, syntax.Deref, syntax.Index, syntax.Member, syntax.Compound:
		if !e.Type.IsScalar() && e.Type.Kind != syntax.Opaque {
			address := l.address(e)
			if root := e.Root(); e.Type.IsRecord() && root.X != nil && root.Kind != syntax.Compound && root.X.Type.Kind == syntax.Pointer {
				l.emit(Instr{Op: Reach, Dst: None, A: address, B: None, Size: e.Type.Size, Site: l.site(e, root.X)})
			}
			return address
		}
		return l.load(l.locate(e, true), e)
	case syntax.Address:
		return l.address(e.X)
	case syntax.Unary:
		return l.unary(e)
	case syntax.Binary:
		if e.IsComparison() {
			return l.compute(l.comparison(e))
		}
		return l.arithmetic(e, binaryOps[e.Op], e.Type, l.operand(e, e.X), l.operand(e, e.Y))
	case syntax.Comma:
		return l.value(e.Y)
	case syntax.Selected:
		return l.value(e.X)
	case syntax.Cast:
		if e.Type.IsRecord() && !e.X.Type.IsRecord() {
			l.effect(Escape, l.value(e.X), 0)
			return None
		}
		return l.copied(e.X, e.Type)
	case syntax.Call:
		if inner, _ := flow.Truth(e); inner != nil {
			return l.use(inner)
		}
	}
	if result, found := l.results[e]; found {
		return result
	}
	return None
}

// use returns the value of an expression that must be set.
func (l *lowering) use(e *syntax.Expr) Operand {
	value := l.value(e)
	if value >= 0 && e.Type.IsScalar() && l.mayBeUnset(e) {
		for e.Kind == syntax.Cast || e.Kind == syntax.Comma {
			if e.Kind == syntax.Cast {
				e = e.X
			} else {
				e = e.Y
			}
		}
		l.markUsed(value, e)
	}
	return value
}

func (l *lowering) markUsed(value Operand, e *syntax.Expr) {
	if value == l.temporary && value != None {
		if last := &l.code[len(l.code)-1]; last.Op == Load {
			last.Used = true
			l.effect(Use, value, last.Site)
			return
		}
	}
	l.effect(Use, value, l.site(e, nil))
}

func (l *lowering) mayBeUnset(e *syntax.Expr) bool {
	switch e.Kind {
	case syntax.Name:
		return e.Symbol.Storage != syntax.Parameter || e.Symbol.AddressTaken || slices.Contains(l.assigned, e.Symbol)
	case syntax.Binary:
		return e.Op == "&" || e.Op == "|"
	case syntax.Address, syntax.Unary, syntax.Logical, syntax.Call, syntax.IncDec:
		return false
	}
	return true
}

// operand returns an operand of a binary operator. Masking is no use: the engine follows the bits that it sets.
func (l *lowering) operand(parent, e *syntax.Expr) Operand {
	if parent.Op == "&" || parent.Op == "|" {
		return l.value(e)
	}
	return l.use(e)
}

// copied returns an expression's value as another type. That is a copy if it keeps the bits, and otherwise a use.
func (l *lowering) copied(e *syntax.Expr, to *syntax.Type) Operand {
	if to.Kind == syntax.Void || e.Type.Kind == syntax.Void {
		return None
	}
	if from := e.Type; !to.IsScalar() || from.Kind == to.Kind && from.Size == to.Size {
		return l.converted(l.value(e), from, to)
	}
	return l.converted(l.use(e), e.Type, to)
}

func (l *lowering) converted(value Operand, fromType, toType *syntax.Type) Operand {
	from, to := scalarOf(fromType), scalarOf(toType)
	if from == to || toType.IsRecord() {
		return value
	}
	if value < 0 && l.f.Constants[^value].Kind == Number && to.Bits > 0 {
		return l.number(to.Wrap(l.f.Constants[^value].Value))
	}
	fromLow, fromHigh := from.Range()
	if low, high := to.Range(); from.Bits > 0 && to.Bits > 0 && low <= fromLow && fromHigh <= high {
		return value
	}
	return l.compute(Instr{Op: Convert, A: value, B: None, Type: to})
}

func (l *lowering) unary(e *syntax.Expr) Operand {
	x, t := l.use(e.X), scalarOf(e.Type)
	switch e.Op {
	case "!":
		return l.compute(Instr{Op: Equal, A: x, B: l.number(0), Type: scalarOf(e.X.Type)})
	case "-":
		return l.compute(Instr{Op: Subtract, A: l.number(0), B: x, Type: t})
	case "~":
		return l.compute(Instr{Op: Xor, A: x, B: l.number(t.Wrap(-1)), Type: t})
	}
	return x
}

func (l *lowering) comparison(e *syntax.Expr) Instr {
	in := Instr{Op: binaryOps[e.Op], A: l.use(e.X), B: l.use(e.Y), Type: Scalar{Bits: 64, Pointer: true}}
	if !scalarOf(e.X.Type).Pointer && !scalarOf(e.Y.Type).Pointer {
		t := l.source.Target.Common(e.X, e.Y)
		in.A, in.B, in.Type = l.converted(in.A, e.X.Type, t), l.converted(in.B, e.Y.Type, t), scalarOf(t)
	}
	if e.Op[0] == '>' {
		in.A, in.B = in.B, in.A
	}
	return in
}

// arithmetic applies an operator, in the type t, to the values of e's operands.
func (l *lowering) arithmetic(e *syntax.Expr, op Op, t *syntax.Type, x, y Operand) Operand {
	switch left, right := e.X.Type, e.Y.Type; {
	case left.IsAddress() && right.IsAddress():
		bytes := l.compute(Instr{Op: Subtract, A: x, B: y, Type: Scalar{Bits: 64, Signed: true}})
		if left.Elem.Size == 1 {
			return bytes
		}
		return l.compute(Instr{Op: Divide, A: bytes, B: l.size(left.Elem), Type: Scalar{Bits: 64, Signed: true}})
	case left.IsAddress():
		return l.index(x, y, left.Elem, op == Subtract)
	case right.IsAddress():
		return l.index(y, x, right.Elem, false)
	}
	in := Instr{Op: op, A: l.converted(x, e.X.Type, t), B: y, Type: scalarOf(t)}
	if op != ShiftLeft && op != ShiftRight {
		in.B = l.converted(y, e.Y.Type, t)
	}
	if op == Divide || op == Remainder {
		in.Site = l.site(e, e.Y)
	}
	return l.compute(in)
}

func (l *lowering) index(pointer, index Operand, element *syntax.Type, backwards bool) Operand {
	size := element.Size
	if element.Kind == syntax.Void {
		size = 1
	} else if size < 0 {
		index, size = None, 1
	}
	if backwards {
		size = -size
	}
	return l.compute(Instr{Op: Index, A: pointer, B: index, Size: size})
}

func (l *lowering) assignment(e *syntax.Expr) Operand {
	if e.Op == "=" {
		to := l.locate(e.X, true)
		return l.store(to, e.X.Type, l.copied(e.Y, e.X.Type), l.site(e.X, to.pointer))
	}
	op, to := binaryOps[strings.TrimSuffix(e.Op, "=")], l.locate(e.X, true)
	old := l.load(to, e.X)
	if op != And && op != Or {
		l.markUsed(old, e.X)
	}
	t := e.X.Type
	if op == ShiftLeft || op == ShiftRight {
		t = l.source.Target.Promoted(e.X)
	} else if t.Kind != syntax.Pointer {
		t = l.source.Target.Common(e.X, e.Y)
	}
	result := l.arithmetic(e, op, t, old, l.use(e.Y))
	return l.store(to, e.X.Type, l.converted(result, t, e.X.Type), l.site(e.X, to.pointer))
}

func (l *lowering) increment(e *syntax.Expr) Operand {
	to := l.locate(e.X, true)
	old, site := l.load(to, e.X), l.site(e.X, to.pointer)
	l.markUsed(old, e.X)
	before := old
	if e.Postfix && to.inSlot {
		before = l.compute(Instr{Op: Move, A: old, B: None})
	}
	var after Operand
	if e.Type.Kind == syntax.Pointer {
		after = l.index(old, l.number(1), e.Type.Elem, e.Op == "--")
	} else {
		after = l.compute(Instr{Op: binaryOps[e.Op[:1]], A: old, B: l.number(1), Type: scalarOf(e.Type)})
	}
	if after = l.store(to, e.X.Type, after, site); e.Postfix {
		return before
	}
	return after
}

func (l *lowering) call(e *syntax.Expr) Operand {
	in := Instr{Op: Invoke, A: l.use(e.X), B: None, Type: scalarOf(e.Type), Site: l.site(e, e.X)}
	signature := e.X.Type
	if signature.Kind == syntax.Pointer {
		signature = signature.Elem
	}
	text := l.sites[in.Site].Text
	call := Call{Args: make([]Arg, len(e.Args)), Repeated: l.spellings[text], ReturnsTwice: e.Callee() != nil && flow.ReturnsTwice(e.Callee())}
	l.spellings[text] = true
	for i, x := range e.Args {
		arg := Arg{Value: l.use(x), Type: scalarOf(x.Type), Record: x.Type.IsRecord(), Room: memberRoom(x.Uncast())}
		if i < len(signature.Params) && signature.Prototyped && !arg.Record && !signature.Params[i].Type.IsRecord() {
			arg.Value = l.converted(arg.Value, x.Type, signature.Params[i].Type)
		}
		if arg.Type.Pointer {
			arg.Site = l.site(x.Uncast(), nil)
		}
		call.Args[i] = arg
	}
	if e.Type.IsRecord() {
		in.B, in.Size = l.scratch(e), e.Type.Size
	}
	in.Offset, l.f.Calls = int64(len(l.f.Calls)), append(l.f.Calls, call)
	if result := l.compute(in); !e.Type.IsRecord() {
		return result
	}
	return in.B
}
