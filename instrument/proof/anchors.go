package proof

import (
	"slices"

	"bist/preproc/syntax"
)

// NarrowestGuard is how far past an object an access may land and still meet a marker.
const NarrowestGuard = 16

const mostSteps = 3

// anchor stands for pointer[index]. An index that moves in small steps cannot jump a guard, so where each step is
// checked for markers, none needs to be checked for reach:
//
//	for (i = 0; i < n; i++) sum += p[i];
type anchor struct {
	// within[k] is the fact that it lies at most k elements from a checked one, or from where the pointer points.
	within [mostSteps + 1]fact
}

// stepOf returns the size of a constant that is added to an integer or a pointer, unless the sum may wrap to a far value.
func (t *keyTable) stepOf(operand *syntax.Expr, op string, constant *syntax.Expr) (size int64, small bool) {
	if !operand.Type.IsInteger() && operand.Type.Kind != syntax.Pointer || constant != nil && !constant.IsConst || op[0] != '+' && op[0] != '-' {
		return 0, false
	}
	if size = 1; constant != nil {
		size = constant.Value
	}
	if operand.Type.Kind == syntax.Pointer {
		return size, constant == nil || size >= 0 && size <= mostSteps && size*operand.Type.Elem.Size <= NarrowestGuard
	}
	wrapsWell := operand.Type.Signed && operand.Bits() >= 8*t.target.Int.Size || operand.Bits() == 8*t.target.VoidPointer.Size ||
		!operand.Type.Signed && op[0] == '+'
	return size, wrapsWell && size >= 0 && size <= mostSteps
}

// anchorOf returns the anchor that a place's element lies beside, and how many elements away. It may return nil.
func (t *keyTable) anchorOf(place *syntax.Expr, pointer *key) (*anchor, int64) {
	if part := place.Type; part.Volatile || part.Atomic || part.Kind == syntax.Opaque {
		return nil, 0 // it is not checked for markers
	}
	for place.Kind == syntax.Member && place.Op == "." {
		place = place.X
	}
	if place.Kind != syntax.Index || place.Whole() != nil || place.Type.Size <= 0 {
		return nil, 0
	}
	base, offset := place.Y, int64(0)
	if base.Kind == syntax.Binary || base.Kind == syntax.IncDec {
		if step, small := t.stepOf(base.X, base.Op, base.Y); small {
			if offset = step; base.Kind == syntax.IncDec && !base.Postfix {
				offset = 0
			}
			base = base.X
		}
	}
	index := t.keyOf(base)
	if index == nil || base.IsConst || slices.Contains(pointer.valueCauses, causeOf(base)) {
		return nil, 0
	}
	element := t.intern(shape{op: "anchor", x: pointer, y: index, number: place.Type.Size})
	if element.anchor == nil {
		element.anchor = &anchor{}
		index.indexes = append(index.indexes, element.anchor)
		for k := range element.anchor.within {
			t.ensure(&element.anchor.within[k], element.valueCauses)
		}
	}
	return element.anchor, offset
}

// moveOf describes an assignment that leaves it near its old value, or near 0.
func (t *keyTable) moveOf(place *syntax.Expr, op string, value *syntax.Expr) (e event, moves bool) {
	e = event{kind: step, cause: causeOf(place)}
	if op != "=" {
		e.steps, moves = t.stepOf(place, op, value)
	} else if moves = place.Type.IsInteger() && value.IsConst && value.Value >= 0 && value.Value <= mostSteps; moves {
		e.kind, e.steps = restart, value.Value
	}
	if moves {
		e.key = t.keyOf(place)
	}
	return e, e.key != nil
}

// Stepped returns p for p++ and its kin, and any other pointer as it is.
func Stepped(pointer *syntax.Expr) *syntax.Expr {
	if pointer.Kind == syntax.IncDec {
		return pointer.X
	}
	return pointer
}

// distance returns the least k for which within[k] holds, or more than mostSteps.
func (a *anchor) distance(s state) (k int64) {
	for k <= mostSteps && !s.has(a.within[k]) {
		k++
	}
	return k
}

func (a *anchor) establish(s state, distance int64) {
	for _, f := range a.within[min(distance, mostSteps+1):] {
		s.add(f)
	}
}

func (a *analysis) move(e *event) {
	type distances struct{ held, checked int64 }
	before := make([]distances, len(e.key.indexes))
	for i := 0; e.kind == step && i < len(before); i++ {
		before[i] = distances{e.key.indexes[i].distance(a.holds), e.key.indexes[i].distance(a.checked)}
	}
	held, checked := a.holds.has(e.key.nonNull), a.checked.has(e.key.nonNull)
	if a.end(e.cause); held {
		a.holds.add(e.key.nonNull)
	} else if checked {
		a.checked.add(e.key.nonNull)
	}
	for i, anchor := range e.key.indexes {
		anchor.establish(a.holds, before[i].held+e.steps)
		anchor.establish(a.checked, before[i].checked+e.steps)
	}
}

func (a *analysis) accessBeside(e *event) {
	distance := e.anchor.distance(a.holds)
	e.Near = distance <= mostSteps && (distance+e.steps)*e.place.Root().Type.Size <= NarrowestGuard
	e.anchor.establish(a.checked, e.steps)
}
