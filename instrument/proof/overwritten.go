package proof

import (
	"slices"

	"bist/preproc/syntax"
)

// markOverwritten finds a block's stores whose value nobody need be told of, as in the rounds of a hash:
//
//	h->a += h->b; h->b ^= h->a; h->a = rotate(h->a);
//
// Unlike a fact, a wrong mark could raise a false alarm, so all the places between must be members of one variable's target.
func markOverwritten(events []event) {
	var pending []*event
	for i := range events {
		switch e := &events[i]; {
		case e.kind == barrier, e.kind == access && e.variable == nil && !isFixedMember(e):
			pending = nil
		case e.kind == access && e.variable == nil:
			pending = slices.DeleteFunc(pending, func(earlier *event) bool {
				isApart := earlier.end <= e.end-e.typ.Size || e.end <= earlier.end-earlier.typ.Size
				if earlier.pointer != e.pointer || earlier.key != e.key && !isApart || earlier.key == e.key && e.Role != Write && !e.Set {
					return true
				}
				earlier.Overwritten = earlier.key == e.key && e.Role.Writes()
				return earlier.Overwritten
			})
			if e.Role.Writes() {
				pending = append(pending, e)
			}
		case e.kind != access && len(pending) > 0 && (e.cause == anyCall || slices.Contains(pending[0].pointer.valueCauses, e.cause)):
			pending = nil
		}
	}
}

func isFixedMember(e *event) bool {
	return e.end > 0 && e.typ.IsInteger() && !e.place.IsBitField() && e.place.Root().X.Kind == syntax.Name && len(e.pointer.valueCauses) == 1
}
