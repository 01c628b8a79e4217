package engine

import (
	"bist/preproc/analysis/ir"
	"bist/preproc/syntax"
)

var (
	sizeType = ir.Scalar{Bits: 64}
	spelling = map[ir.Op]string{
		ir.Add: "+", ir.Subtract: "-", ir.Multiply: "*", ir.Divide: "/", ir.Remainder: "%", ir.And: "&", ir.Or: "|",
		ir.Xor: "^", ir.ShiftLeft: "<<", ir.ShiftRight: ">>",
	}
)

// known returns a value that can be computed with: an unknown one in place of an unset one.
func (m *machine) known(v value) value {
	if v.sym < number {
		return m.fresh(anything, blurred)
	}
	return v
}

func (m *machine) arithmetic(s *state, op ir.Op, t ir.Scalar, a, b value) value {
	if (op == ir.And || op == ir.Or) && (a.sym == unset || b.sym == unset) {
		return m.mask(op, t, a, b)
	}
	a, b = m.known(a), m.known(b)
	origin := anywhere
	if a.sym == number && a.origin > anywhere {
		origin = a.origin
	}
	if t.Bits > 0 && op == ir.Subtract && m.rootOf(a) == m.rootOf(b) && a.sym != number {
		_, a = m.split(a)
		_, b = m.split(b)
	}
	if b.sym != number || op != ir.Add && op != ir.Subtract {
		m.escape(s, a) // an address that is computed with as a number
		m.escape(s, b)
	}
	result := m.compute(s, op, t, a, b)
	result.origin = origin
	return result.from(a).from(b)
}

func (m *machine) compute(s *state, op ir.Op, t ir.Scalar, a, b value) value {
	if t.Bits == 0 {
		return m.opaque(op, a, b, anything)
	}
	if a.sym == number && b.sym == number {
		c := syntax.Type{Kind: syntax.Integer, Size: int64(t.Bits+7) / 8, Signed: t.Signed}
		if n, defined := c.Fold(spelling[op], a.offset, b.offset); defined {
			return constant(t.Wrap(n))
		}
		return m.unknown(t)
	}
	if a.sym == number && (op == ir.Add || op == ir.Multiply || op == ir.And || op == ir.Or || op == ir.Xor) {
		a, b = b, a
	}
	if exact, ok := m.linear(op, a, b); ok {
		// Overflow of int and wider signed types is undefined, and that of a size is taken not to happen.
		if low, high := t.Range(); t.Bits == 64 || t.Signed && t.Bits >= 32 || m.domain(s, exact).liesIn(low, high) {
			return exact
		}
		return m.convert(s, exact, t)
	}
	d := domainOf(t)
	if b.sym != number {
		if divisor := m.domain(s, b); op == ir.Remainder && !t.Signed && divisor.low >= 0 {
			d = between(0, divisor.high)
		}
		return m.opaque(op, a, b, d)
	}
	operand, n := m.domain(s, a), b.offset
	switch source := &m.symbols[a.sym]; {
	case op == ir.And && n == 0:
		return constant(0)
	case op == ir.And && source.kind == term && source.op == ir.Or && source.b == number && a.offset == 0 && n&^source.x == 0:
		return constant(n)
	case op == ir.And && n > 0:
		d = between(0, n)
	case op == ir.Or && n != 0:
		d, _ = d.without(0, 0)
	case n == 0 && op != ir.Divide && op != ir.Remainder:
		return a
	case op == ir.Remainder && n > 0 && (operand.low >= 0 || !t.Signed):
		d = between(0, n-1)
	case op == ir.Remainder && n > 0:
		d = between(1-n, n-1)
	case op == ir.Divide && n > 0 && operand.low >= 0:
		d = between(0, m.symbols[a.sym].shifted(a.offset).high/n)
	case op == ir.ShiftRight && 0 < n && n < 64 && d.low == 0:
		d = between(0, d.high>>n)
	}
	return m.opaque(op, a, b, d)
}

// opaque returns a term that only its domain describes. The constant operand, if there is one, is in x.
func (m *machine) opaque(op ir.Op, a, b value, d domain) value {
	if op == ir.Add || op == ir.Subtract || op == ir.Multiply {
		op += ir.Return // not the linear term of the same operands
	}
	return value{sym: m.term(term, op, a.sym, b.sym, b.offset, a.offset, d), origin: anywhere}
}

// linear returns a sum, a difference or a multiple over the integers, with its constant part kept outside the term.
func (m *machine) linear(op ir.Op, a, b value) (value, bool) {
	v := value{origin: anywhere}
	switch {
	case op == ir.Add:
		if v.offset, v.sym = a.offset+b.offset, max(a.sym, b.sym); a.sym != number && b.sym != number {
			v.sym = m.term(term, ir.Add, v.sym, min(a.sym, b.sym), 0, 0, anything)
		}
	case op == ir.Subtract && b.sym == number:
		v.offset, v.sym = a.offset-b.offset, a.sym
	case op == ir.Subtract && a.sym == number:
		v, _ = m.linear(ir.Multiply, b, constant(-1))
		v.offset += a.offset
	case op == ir.Subtract:
		if v.offset = a.offset - b.offset; a.sym != b.sym {
			v.sym = m.term(term, ir.Subtract, a.sym, b.sym, 0, 0, anything)
		}
	case op == ir.Multiply && b.sym == number:
		if v.offset = a.offset * b.offset; b.offset == 1 {
			v.sym = a.sym
		} else if b.offset != 0 && a.sym != number {
			v.sym = m.term(term, ir.Multiply, a.sym, number, b.offset, 0, anything)
		}
	default:
		return v, false
	}
	return v, true
}

// mask follows the bits that & and | set in an unset word, as code that fills a word piece by piece does.
func (m *machine) mask(op ir.Op, t ir.Scalar, word, bits value) value {
	if word.sym != unset {
		word, bits = bits, word
	}
	const all = -1
	switch {
	case bits.sym != number && op == ir.And && word.offset != 0:
		return m.unknown(t)
	case bits.sym != number:
		word.offset |= all * syntax.Truth(op == ir.Or)
	case op == ir.Or:
		word.offset |= bits.offset
	case bits.offset&^word.offset == 0:
		return m.unknown(t)
	default:
		word.offset |= ^bits.offset
	}
	return word
}

func (m *machine) convert(s *state, v value, t ir.Scalar) value {
	low, high := t.Range()
	switch {
	case v.sym < number:
		return v
	case t.Bits == 1:
		return m.truthOf(s, m.compare(s, ir.NotEqual, sizeType, v, constant(0))).from(v)
	case t.Bits == 0:
		return m.opaque(ir.Move, v, constant(0), anything)
	case v.sym == number:
		v.offset = t.Wrap(v.offset)
		return v
	case m.domain(s, v).liesIn(low, high):
		return v
	}
	m.escape(s, v)
	return value{sym: m.term(term, ir.Convert, v.sym, number, v.offset, 0, between(low, high)), origin: v.origin}
}

// index returns the address pointer + index*size.
func (m *machine) index(s *state, pointer, index value, size int64) value {
	if pointer.sym < number {
		return m.known(pointer)
	}
	bytes, _ := m.linear(ir.Multiply, m.known(index), constant(size))
	if pointer = pointer.from(index); bytes.sym == number {
		return pointer.plus(bytes.offset)
	}
	if pointer.sym == number {
		return pointer // null stays null, for the check of the access
	}
	root, offset := m.split(pointer)
	offset, _ = m.linear(ir.Add, offset, bytes)
	return value{sym: m.within(root, offset.sym), offset: offset.offset, origin: pointer.origin}
}
