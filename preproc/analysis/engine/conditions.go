package engine

import (
	"bist/preproc/analysis/ir"
	"bist/preproc/syntax"
)

// condition says that a symbol lies from low to high, or, if negated, that it does not. Every comparison takes this
// form: one of two symbols is a condition on their difference.
type condition struct {
	sym       sym
	low, high int64
	negated   bool
}

func decided(holds bool) condition { return condition{sym: number, negated: !holds} }

func (c condition) not() condition {
	c.negated = !c.negated
	return c
}

func (s *symbol) condition() condition { return condition{s.a, s.x, s.y, s.op == ir.NotEqual} }

func (c condition) decide(d domain) (holds, decided bool) {
	if d.liesIn(c.low, c.high) {
		return !c.negated, true
	}
	return c.negated, d.only(c.low, c.high).isEmpty()
}

func (m *machine) decide(s *state, c condition) (holds, decided bool) {
	return c.decide(m.domain(s, value{sym: c.sym}))
}

// inRange returns the condition low <= v <= high.
func (m *machine) inRange(v value, low, high int64) condition {
	c := condition{sym: v.sym, low: boundedSum(low, -v.offset), high: boundedSum(high, -v.offset)}
	if v.sym == number {
		return decided(low <= v.offset && v.offset <= high)
	}
	if symbol := &m.symbols[v.sym]; symbol.kind == predicate {
		ifFalse, ifTrue := c.low <= 0 && 0 <= c.high, c.low <= 1 && 1 <= c.high
		if ifFalse == ifTrue {
			return decided(ifTrue)
		}
		c = symbol.condition()
		c.negated = c.negated != ifFalse
	}
	return c
}

func (m *machine) compare(s *state, op ir.Op, t ir.Scalar, a, b value) condition {
	if op == ir.NotEqual {
		return m.compare(s, ir.Equal, t, a, b).not()
	}
	if op == ir.LessEqual {
		return m.compare(s, ir.Less, t, b, a).not()
	}
	a, b = m.known(a), m.known(b)
	if t.Bits == 0 {
		return m.opaqueComparison(op, a, b)
	}
	if t.Pointer {
		rootA, offsetA := m.split(a)
		rootB, offsetB := m.split(b)
		switch {
		case rootA == rootB && rootA != number:
			return m.compare(s, op, ir.Scalar{Bits: 64, Signed: true}, offsetA, offsetB)
		case op == ir.Equal && (m.apart(s, rootA, rootB) || m.apart(s, rootB, rootA)):
			return decided(false)
		case op == ir.Equal && b.isZero() && rootA != number:
			return m.inRange(value{sym: rootA}, 0, 0)
		}
	}
	a, b = m.resolve(s, a), m.resolve(s, b)
	unsigned := t.Bits == 64 && !t.Signed
	switch {
	case op == ir.Equal && a.sym == number:
		return m.inRange(b, a.offset, a.offset)
	case op == ir.Equal && b.sym == number:
		return m.inRange(a, b.offset, b.offset)
	case op == ir.Equal:
		return m.difference(a, b, 0, 0)
	case a.same(b):
		return decided(false)
	case unsigned && a.sym == number && b.sym == number:
		return decided(uint64(a.offset) < uint64(b.offset))
	case unsigned && (a.sym == number && a.offset < 0 || b.sym == number && b.offset < 0):
		return m.opaqueComparison(op, a, b)
	case unsigned && a.sym == number:
		return m.inRange(b, 0, a.offset).not()
	case unsigned && b.sym == number:
		return m.inRange(a, 0, b.offset-1)
	case a.sym == number:
		return m.inRange(b, least, a.offset).not()
	case b.sym == number:
		return m.inRange(a, b.offset, most).not()
	case unsigned && (a.sym == b.sym || m.domain(s, a).high < 0 || m.domain(s, b).high < 0):
		return m.opaqueComparison(op, a, b) // a test for wrapping
	}
	return m.difference(a, b, least, -1)
}

// apart reports that an object cannot be what another pointer points to.
func (m *machine) apart(s *state, object, other sym) bool {
	if object == number || other == number || !m.symbols[object].isObject() {
		return false
	}
	if kind := m.symbols[object].kind; m.symbols[other].isObject() {
		return kind != literalObject || m.symbols[other].kind != literalObject
	} else if kind >= globalObject {
		return false
	}
	return !s.has(object, escaped) || other < object && m.symbols[other].kind == input
}

// difference returns the condition low <= a-b <= high.
func (m *machine) difference(a, b value, low, high int64) condition {
	if a.sym == b.sym {
		return m.inRange(constant(a.offset-b.offset), low, high)
	}
	if a.sym < b.sym {
		a, b, low, high = b, a, boundedProduct(high, -1), boundedProduct(low, -1)
	}
	return m.inRange(value{sym: m.term(term, ir.Subtract, a.sym, b.sym, 0, 0, anything), offset: a.offset - b.offset}, low, high)
}

// opaqueComparison is one that can only be recognised when it is made again.
func (m *machine) opaqueComparison(op ir.Op, a, b value) condition {
	id := m.term(term, op, a.sym, b.sym, a.offset, b.offset, between(0, 1))
	m.symbols[id].blur = blurred
	return condition{sym: id, negated: true}
}

// truthOf returns a condition as a value.
func (m *machine) truthOf(s *state, c condition) value {
	if holds, decided := m.decide(s, c); decided {
		return constant(syntax.Truth(holds))
	}
	op := ir.Equal
	if c.negated {
		op = ir.NotEqual
	}
	return value{sym: m.term(predicate, op, c.sym, number, c.low, c.high, between(0, 1)), origin: anywhere}
}

// assume narrows a state to where an undecided condition holds.
func (m *machine) assume(s *state, c condition, tested eventID) {
	d, exact := m.symbolDomain(s, c.sym), true
	if c.negated {
		d, exact = d.without(c.low, c.high)
	} else {
		d = d.only(c.low, c.high)
	}
	f := m.learn(s, c.sym)
	if f.domain, f.tested = d, tested; !exact {
		f.status |= inexact
	}
	switch symbol := &m.symbols[c.sym]; {
	case symbol.kind != term:
	case symbol.op == ir.Subtract:
		a, b := m.symbolDomain(s, symbol.a), m.symbolDomain(s, symbol.b)
		m.confine(s, symbol.a, a, b.sum(d))
		m.confine(s, symbol.b, b, a.sum(d.scaled(-1)))
	case symbol.op == ir.And && symbol.b == number && symbol.y == 0 && !d.has(0):
		m.confine(s, symbol.a, m.symbolDomain(s, symbol.a), notNull)
	}
}

// confine narrows an operand by what a branch says of its term, where that tells more than the limits of a type.
func (m *machine) confine(s *state, id sym, now, bounds domain) {
	const small = 1 << 30
	if bounds.low < -small {
		bounds.low = least
	}
	if bounds.high > small {
		bounds.high = most
	}
	if d := now.meet(bounds); d != now && !d.isEmpty() {
		f := m.learn(s, id)
		f.domain, f.tested = d, silent
	}
}
