package instrument

import (
	"bist/instrument/proof"
	"bist/preproc/syntax"
)

// store names the member or the variable that holds a place, or that points to it.
type store struct {
	field    *syntax.Field
	variable *syntax.Symbol
}

func storeOf(place *syntax.Expr) store {
	for place.Kind == syntax.Index || place.Kind == syntax.Deref {
		place = proof.Stepped(place.X.Uncast())
	}
	if place.Kind == syntax.Member {
		return store{field: place.Field()}
	}
	return store{variable: place.Symbol}
}

// findScrambled notes what the unit uses in an exclusive or. Such values are likely to be random, and would often
// pass the quickest tests for markers.
func (r *rewriter) findScrambled() {
	r.scrambled = map[store]bool{}
	for _, f := range r.Functions {
		syntax.Visitor{Expr: func(e *syntax.Expr) bool {
			if e.Op == "^" || e.Op == "^=" {
				r.scrambled[storeOf(e.X.Uncast())], r.scrambled[storeOf(e.Y.Uncast())] = true, true
			}
			return true
		}}.WalkStmt(f.Body)
	}
	delete(r.scrambled, store{})
}
