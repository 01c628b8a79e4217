package instrument

import (
	"math/big"
	"strconv"

	"bist/instrument/proof"
	"bist/internal/finding"
	"bist/preproc/syntax"
)

// operation is one arithmetic step: a Binary, a negation, or the arithmetic of a compound assignment.
type operation struct {
	*syntax.Expr
	op   string
	x, y *syntax.Expr
}

// hazards says what can go wrong in an operation.
type hazards struct {
	typ                                                       *syntax.Type // in which it is computed
	overflow, wrap, zero, floatZero, quotient, count, shifted bool
}

func (h hazards) exist() bool { return h != hazards{typ: h.typ} }

func (f *function) hazardsOf(o operation) hazards {
	h := hazards{typ: f.Target.Common(o.x, o.y)}
	if o.op == "<<" || o.op == ">>" {
		h.typ = f.Target.Promoted(o.x)
	}
	if h.typ.Kind == syntax.Float && o.op == "/" {
		h.floatZero = (o.y.Kind != syntax.FloatConst || o.y.Real == 0) && proof.RangeOf(o.y).Holds(0) && !isClosed(o.Expr) &&
			f.enabled(finding.FloatDivide, o.Expr)
	}
	if h.typ.Kind != syntax.Integer || !o.y.Type.IsInteger() {
		return h
	}
	x, y, limit := proof.RangeOf(o.x), proof.RangeOf(o.y), proof.TypeRange(8*h.typ.Size, h.typ.Signed)
	overflows := h.typ.Signed && !f.wraps && f.enabled(finding.SignedOverflow, o.Expr)
	switch o.op {
	case "+", "-", "*":
		if !proof.Apply(o.op, x, y).Within(limit) {
			h.overflow, h.wrap = overflows, !h.typ.Signed && f.enabled(finding.UnsignedWrap, o.Expr)
		}
	case "/", "%":
		h.zero = y.Holds(0) && f.enabled(finding.DivideByZero, o.Expr)
		h.quotient = h.typ.Signed && y.Holds(-1) && x.Low <= limit.Low && f.enabled(finding.SignedOverflow, o.Expr)
	case "<<", ">>":
		if f.enabled(finding.Shift, o.Expr) {
			h.count = !y.Within(proof.Range{High: float64(8*h.typ.Size - 1)})
			// Before C99, and where arithmetic wraps, a signed value shifts as its bits do.
			h.shifted = o.op == "<<" && h.typ.Signed && !f.wraps && f.Predefined["__STDC_VERSION__"].Body != "" &&
				!proof.Apply(o.op, x, y).Within(limit)
		}
	}
	if h.exist() && isClosed(o.Expr) && (!o.x.IsConst || !o.y.IsConst) {
		return hazards{typ: h.typ}
	}
	return h
}

// isClosed reports an expression of constants, which may stand where the compiler needs one.
func isClosed(e *syntax.Expr) bool {
	return !e.Contains(func(inner *syntax.Expr) bool {
		// The right operand is looked at early, or a long sum would be walked to its far end for each of its terms.
		return inner.IsVariable() || inner.Y != nil && inner.Y.IsVariable() || inner.Kind == syntax.Other || inner.Kind == syntax.StmtExpr
	})
}

func (f *function) needsChecks(o operation) bool {
	h := f.hazardsOf(o)
	return h.exist() || h.typ.Kind == syntax.Float && o.x.Type.Kind == syntax.Integer && f.enabled(finding.FloatConversion, o.Expr)
}

func (f *function) arithmetic(e *syntax.Expr) string {
	o, checked := f.checkedOperation(e)
	if !checked {
		return f.operands(e)
	}
	var c code
	return c.yield(f.operate(&c, o))
}

// checkedOperation returns the operation of a Unary or a Binary, if it needs a check.
func (f *function) checkedOperation(e *syntax.Expr) (operation, bool) {
	o := operation{Expr: e, op: e.Op, x: e.X, y: e.Y}
	switch {
	case e.IsConst || e.IsComparison():
		return o, false
	case e.Kind == syntax.Unary && e.Op == "-" && e.Type.Signed:
		o.x, o.y = &syntax.Expr{Kind: syntax.IntConst, Type: f.Target.Int, IsConst: true}, e.X
	case e.Kind != syntax.Binary:
		return o, false
	}
	return o, f.hazardsOf(o).exist()
}

func (f *function) operate(c *code, o operation) string {
	x, y := "0", ""
	switch {
	case o.Kind == syntax.Unary:
		y = f.operand(c, o.y)
	case o.x.Kind == syntax.Name && o.y.HasSideEffects() && (f.Class(o.x.Symbol) == proof.Plain || !f.clang && (o.op == "+" || o.op == "*")):
		// gcc reads a variable last where the operands commute, so that g + change_g() sees the change.
		y = f.operand(c, o.y)
		x = f.operand(c, o.x)
	default:
		x = f.operand(c, o.x)
		y = f.operand(c, o.y)
	}
	return f.compute(c, o, x, y)
}

// operand evaluates into the same statements as its operation, so that a long sum does not nest.
func (f *function) operand(c *code, e *syntax.Expr) string {
	if o, checked := f.checkedOperation(e); checked {
		return f.let(c, e, f.operate(c, o))
	}
	return f.let(c, e, f.value(e))
}

// compute checks an operation on two values without side effects, and returns its result.
func (f *function) compute(c *code, o operation, x, y string) string {
	h := f.hazardsOf(o)
	typed := func(like, value string) string {
		name := f.name("t")
		c.add("__typeof__(", like, ") ", name, value)
		return name
	}
	if h.overflow || h.wrap {
		kind, result := checkOverflow, typed(x+" + "+y, "")
		if h.wrap {
			// The builtin would take a negative operand at its value, not as C converts it.
			kind, x, y = checkWrap, typed(result, " = "+x), typed(result, " = "+y)
		}
		macro := map[string]string{"+": "BIST_ADD", "-": "BIST_SUBTRACT", "*": "BIST_MULTIPLY"}[o.op]
		c.invoke(macro, result, promoted(o.x, x), promoted(o.y, y), f.overflowSite(kind, o, h.typ))
		return result
	}
	switch {
	case h.zero:
		c.invoke("BIST_STOP_IF", "!"+y, f.site(checkDivisor, noTrait, o.Expr, ""), "0", "0")
	case h.floatZero:
		c.invoke("BIST_IF", y+" == 0", f.site(checkFloatDivisor, noTrait, o.Expr, ""), "0", "0")
	}
	if h.quotient {
		x, y = typed(x+" + "+y, " = "+x), typed(x+" + "+y, " = "+y)
		c.invoke("BIST_QUOTIENT", x, y, f.overflowSite(checkOverflow, o, h.typ))
	}
	if h.count {
		y = typed("+"+y, " = "+y)
		c.invoke("BIST_COUNT", "+"+x, y, f.site(checkShift, kindCode(o.y.Type), o.Expr, h.typ.Name))
	}
	if h.shifted {
		c.invoke("BIST_SHIFTED", "(+"+x+")", y, f.site(checkShifted, noTrait, o.Expr, h.typ.Name))
	}
	return x + " " + o.op + " " + y
}

// promoted spells a value so that the overflow builtins take it: they refuse booleans and enumerations.
func promoted(e *syntax.Expr, text string) string {
	if e.Type.Kind == syntax.Bool || e.Type.Enumerators != nil {
		return "+" + text
	}
	return text
}

func (f *function) overflowSite(kind check, o operation, t *syntax.Type) string {
	return f.site(kind, o.op[0], o.Expr, string([]byte{byte(8 * t.Size)})+t.Name)
}

// stored checks the conversion of a compound assignment's result back to its target's type.
func (f *function) stored(o operation, result string) string {
	computed := &syntax.Expr{Span: o.Span, At: o.At, Kind: syntax.Other, Type: f.hazardsOf(o).typ}
	bits := 0
	if o.x.IsBitField() {
		bits = o.x.Field().Bits
	}
	return f.floatChecked(computed, result, o.x.Type, bits)
}

func widthOf(t *syntax.Type, bits int) int64 {
	if bits > 0 {
		return int64(bits)
	}
	return 8 * t.Size
}

// floatChecked checks that a floating value fits the integer type that it is converted to.
func (f *function) floatChecked(e *syntax.Expr, text string, to *syntax.Type, bits int) string {
	if e.Type.Kind != syntax.Float || to.Kind != syntax.Integer || isClosed(e) || !f.enabled(finding.FloatConversion, e) {
		return text
	}
	var c code
	value, width := f.temporary(&c, e, text), widthOf(to, bits)
	// Powers of two are exact in every floating type; one less than the lowest integer may round to it.
	suffix := ".0"
	if e.Type.Size > 8 {
		suffix = ".0L"
	}
	limit := new(big.Int).Lsh(big.NewInt(1), uint(width-syntax.Truth(to.Signed))).String() + suffix
	fits := value + " > -1 && " + value + " < " + limit
	if to.Signed {
		fits = "(" + value + " > -" + limit + " - 1 || " + value + " == -" + limit + ") && " + value + " < " + limit
	}
	c.invoke("BIST_CONVERTS", value, fits, f.site(checkConversion, noTrait, e, to.Unqualified().String()))
	return c.yield(value)
}

// narrowChecked checks that an implicit conversion to a narrower integer keeps the value.
func (f *function) narrowChecked(e *syntax.Expr, text string, to *syntax.Type, bits int) string {
	width := widthOf(to, bits)
	if e.Type.Kind != syntax.Integer || to.Kind != syntax.Integer || width >= e.Bits() || width >= 64 || e.IsConst ||
		!f.enabled(finding.Narrowing, e) || proof.RangeOf(e).Within(proof.TypeRange(width, to.Signed)) {
		return text
	}
	var c code
	value, magnitude := f.temporary(&c, e, text), strconv.FormatInt(width-syntax.Truth(to.Signed), 10)
	lost := value + " >> " + magnitude + " != 0"
	if to.Signed && e.Type.Signed {
		lost += " && " + value + " >> " + magnitude + " != -1"
	}
	c.invoke("BIST_IF", lost, f.site(checkNarrowing, kindCode(e.Type), e, to.Unqualified().String()), value, "0")
	return c.yield(value)
}

// signedWraps reports whether the compiler's flags define signed overflow. The last that speaks of it wins.
func signedWraps(flags []string) (wraps bool) {
	for _, flag := range flags {
		switch flag {
		case "-fwrapv", "-fno-strict-overflow":
			wraps = true
		case "-fno-wrapv", "-fstrict-overflow", "-ftrapv":
			wraps = false
		}
	}
	return wraps
}
