package proof

import (
	"slices"

	"bist/preproc/syntax"
)

// cause is something whose change ends facts: a variable, a field of any record, or one of the two below.
type cause struct {
	symbol *syntax.Symbol
	field  *syntax.Field
	call   bool
}

var (
	anyElement = cause{} // a store to memory that is no field
	anyCall    = cause{call: true}
)

// shape tells expressions apart by what they compute.
type shape struct {
	op     string
	x, y   *key
	symbol *syntax.Symbol
	field  *syntax.Field
	number int64
}

// key stands for all the expressions of one shape.
type key struct {
	whole *key // the aggregate that it is a part of
	// What the address of a place depends on, and what its value does.
	addressCauses, valueCauses []cause
	set, valid, nonNull        fact
	// reaching lists the places that are reached through this pointer at a constant offset.
	reaching []reach
	anchor   *anchor   // that this key stands for
	indexes  []*anchor // that have this key as their index
}

type reach struct {
	end   int64
	valid fact
}

// fact is an index into a state; 0 stands for none.
type fact int32

type keyTable struct {
	*Proof
	target *syntax.Target
	keys   map[shape]*key
	ended  map[cause][]fact
	facts  fact
}

func (t *keyTable) intern(s shape, own ...cause) *key {
	if k := t.keys[s]; k != nil {
		return k
	}
	k := &key{}
	for _, operand := range []*key{s.x, s.y} {
		switch {
		case operand == nil:
		case operand == s.x && (s.op == "." || s.op == "element"):
			k.whole, k.addressCauses = operand, append(k.addressCauses, operand.addressCauses...)
		default:
			k.addressCauses = append(k.addressCauses, operand.valueCauses...)
		}
	}
	k.valueCauses = slices.Concat(k.addressCauses, own)
	t.keys[s] = k
	return k
}

// causeOf returns what a store to a place changes.
func causeOf(place *syntax.Expr) cause {
	switch place.Kind {
	case syntax.Name:
		return cause{symbol: place.Symbol}
	case syntax.Member:
		return cause{field: place.Field()}
	}
	return anyElement
}

func (t *keyTable) variable(s *syntax.Symbol) *key {
	if t.Class(s) == Plain {
		return t.intern(shape{symbol: s}, cause{symbol: s})
	}
	k := t.intern(shape{symbol: s}, cause{symbol: s}, anyCall)
	if s.IsAutomatic() && k.addressCauses == nil {
		k.addressCauses = []cause{{symbol: s}} // each time that it is declared, it is a new object
	}
	return k
}

// keyOf returns an expression's key, or nil if it has other side effects than ++x, or is not worth following.
func (t *keyTable) keyOf(e *syntax.Expr) *key {
	switch {
	case e.IsConst:
		return t.intern(shape{op: "constant", number: e.Value})
	case e.Type.Volatile || e.Type.Atomic:
		return nil
	case e.Kind == syntax.Name:
		return t.variable(e.Symbol)
	case e.Kind == syntax.IncDec && !e.Postfix:
		return t.keyOf(e.X) // its change has been seen by now
	case e.Kind != syntax.Member && e.Kind != syntax.Index && e.Kind != syntax.Deref &&
		e.Kind != syntax.Cast && e.Kind != syntax.Address && e.Kind != syntax.Binary:
		return nil
	}
	x := t.keyOf(e.X)
	if x == nil {
		return nil
	}
	switch e.Kind {
	case syntax.Cast:
		if e.Type.Kind == syntax.Pointer && e.X.Type.Kind == syntax.Pointer {
			return x
		}
		return t.intern(shape{op: "cast", x: x, number: 2*e.Type.Size + syntax.Truth(e.Type.Signed)})
	case syntax.Address:
		return t.intern(shape{op: "address", x: x})
	case syntax.Member:
		if e.Op == "->" {
			x = t.element(e, x, t.intern(shape{op: "constant"}), e.X.Type.Elem)
		}
		for _, field := range e.Path {
			x = t.intern(shape{op: ".", x: x, field: field}, cause{field: field}, anyCall)
		}
		return x
	case syntax.Deref:
		return t.element(e, x, t.intern(shape{op: "constant"}), e.Type)
	}
	y := t.keyOf(e.Y)
	switch {
	case y == nil:
		return nil
	case e.Kind == syntax.Index:
		return t.element(e, x, y, e.Type)
	case e.Type.Kind == syntax.Pointer:
		return t.intern(shape{op: e.Op, x: x, y: y, number: e.Type.Elem.Size})
	}
	return t.intern(shape{op: e.Op, x: x, y: y})
}

func (t *keyTable) element(e *syntax.Expr, x, index *key, elem *syntax.Type) *key {
	s := shape{op: "pointee", x: x, y: index, number: elem.Size}
	if e.X.Type.Kind == syntax.Array {
		s.op = "element"
	}
	return t.intern(s, anyElement, anyCall)
}

// ensure gives a key's fact its number, and says what ends it.
func (t *keyTable) ensure(f *fact, causes []cause, more ...cause) fact {
	if *f == 0 {
		t.facts++
		*f = t.facts
		for _, c := range slices.Concat(causes, more) {
			t.ended[c] = append(t.ended[c], *f)
		}
	}
	return *f
}

// endOffset returns where a place ends, from the pointer that leads to it, if that is a constant.
func endOffset(place *syntax.Expr) (int64, bool) {
	end := place.Type.Size
	if place.IsBitField() {
		end = 1
	}
	for e := place; e != nil && end > 0; e = e.Whole() {
		switch {
		case e.Kind == syntax.Index && (!e.Y.IsConst || e.Y.Value < 0 || e.Type.Size < 0):
			return 0, false
		case e.Kind == syntax.Index:
			end += e.Y.Value * e.Type.Size
		case e.Kind == syntax.Member:
			for _, field := range e.Path {
				if field.Offset == syntax.Unknown {
					return 0, false
				}
				end += field.Offset
			}
		}
	}
	return end, end > 0
}
