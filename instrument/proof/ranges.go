package proof

import (
	"math"

	"bist/preproc/syntax"
)

// Range bounds an integer. Floating point is exact enough for it: only ranges well inside 64 bits prove anything.
type Range struct{ Low, High float64 }

// Within reports whether every value of the range surely lies in another.
func (r Range) Within(outer Range) bool {
	const exact = 1 << 52
	return r.Low >= max(outer.Low, -exact) && r.High <= min(outer.High, exact)
}

// Holds reports whether the range may include a small value.
func (r Range) Holds(value float64) bool { return r.Low <= value && value <= r.High }

// TypeRange returns the values of an integer of some width.
func TypeRange(bits int64, signed bool) Range {
	if signed {
		return Range{-math.Ldexp(1, int(bits-1)), math.Ldexp(1, int(bits-1)) - 1}
	}
	return Range{0, math.Ldexp(1, int(bits)) - 1}
}

var anyValue = Range{math.Inf(-1), math.Inf(1)}

// RangeOf bounds an expression by its types and constants alone.
func RangeOf(e *syntax.Expr) Range { return rangeOf(e, 0) }

func rangeOf(e *syntax.Expr, depth int) Range {
	const deepest = 8
	switch {
	case !e.Type.IsInteger():
		return anyValue
	case e.IsConst && !e.Type.Signed:
		return Range{float64(uint64(e.Value)), float64(uint64(e.Value))}
	case e.IsConst:
		return Range{float64(e.Value), float64(e.Value)}
	case e.IsComparison() || e.Kind == syntax.Logical || e.Op == "!":
		return Range{0, 1}
	}
	limit, r := TypeRange(e.Bits(), e.Type.Signed), anyValue
	switch {
	case depth > deepest:
	case e.Kind == syntax.Cast || e.Kind == syntax.Selected:
		r = rangeOf(e.X, depth+1)
	case e.Kind == syntax.Conditional && e.Y != nil:
		y, z := rangeOf(e.Y, depth+1), rangeOf(e.Z, depth+1)
		r = Range{min(y.Low, z.Low), max(y.High, z.High)}
	case e.Kind == syntax.Binary:
		r = Apply(e.Op, rangeOf(e.X, depth+1), rangeOf(e.Y, depth+1))
	}
	if r.Within(limit) {
		return r
	}
	return limit
}

// Apply bounds the true result of an operation, before any wrapping.
func Apply(op string, x, y Range) Range {
	if math.IsInf(x.High, 0) || math.IsInf(y.High, 0) {
		return anyValue
	}
	switch {
	case op == "+":
		return Range{x.Low + y.Low, x.High + y.High}
	case op == "-":
		return Range{x.Low - y.High, x.High - y.Low}
	case op == "*":
		a, b, c, d := x.Low*y.Low, x.Low*y.High, x.High*y.Low, x.High*y.High
		return Range{min(a, b, c, d), max(a, b, c, d)}
	case op == "&" && x.Low >= 0 && y.Low >= 0:
		return Range{0, min(x.High, y.High)}
	case op == "&" && y.Low >= 0:
		return Range{0, y.High}
	case op == "&" && x.Low >= 0:
		return Range{0, x.High}
	case y.Low < 0:
	case (op == "|" || op == "^") && x.Low >= 0:
		_, bits := math.Frexp(max(x.High, y.High))
		return TypeRange(int64(bits), false)
	case op == "<<" && x.Low >= 0 && y.High < 64:
		return Range{0, math.Ldexp(x.High, int(y.High))}
	case op == ">>" && y.Low < 64:
		return Range{min(0, math.Floor(math.Ldexp(x.Low, -int(y.Low)))), max(0, math.Floor(math.Ldexp(x.High, -int(y.Low))))}
	case op == "/" && y.Low > 0 && x.Low >= 0:
		return Range{0, x.High / y.Low}
	case op == "%" && x.Low >= 0:
		return Range{0, y.High - 1}
	}
	return anyValue
}
