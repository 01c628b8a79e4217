// Package mcdc holds the logic of masking MC/DC: which conditions of a decision shaped its value.
//
// When the right side of && is false, or that of || true, the left side made no difference: its conditions are
// masked. A condition's value is shown to matter by any evaluation that gives it that value and does not mask it.
package mcdc

// Op is the kind of a term.
type Op uint8

// The kinds of term.
const (
	Condition Op = iota // X is its number, in the order of evaluation
	Constant            // X is 0 or 1
	Not                 // !X
	And                 // X && Y
	Or                  // X || Y
)

// Term is one node of a formula. The operands of an operator are the indexes of earlier terms.
type Term struct {
	Op   Op
	X, Y int
}

// Formula is a decision in postfix order: its last term is the whole.
type Formula []Term

// Value is a condition with one of its values.
type Value struct {
	Condition int
	Truth     bool
}

// Step says what follows when a condition takes a value.
type Step struct {
	// Next is the condition that is evaluated next, or End.
	Next int
	// Masked lists the conditions that have now turned out to make no difference.
	Masked []int
}

// End stands for the end of a decision.
const End = -1

// locate returns the index of a condition's term.
func (f Formula) locate(condition int) int {
	for i, t := range f {
		if t.Op == Condition && t.X == condition {
			return i
		}
	}
	return -1
}

// parent returns the operator that a term is an operand of, or -1.
func (f Formula) parent(term int) int {
	for i := term + 1; i < len(f); i++ {
		if t := f[i]; t.Op >= Not && t.X == term || t.Op >= And && t.Y == term {
			return i
		}
	}
	return -1
}

// first returns the leftmost leaf under a term.
func (f Formula) first(term int) int {
	for f[term].Op >= Not {
		term = f[term].X
	}
	return term
}

// After returns what follows when a condition takes a value.
func (f Formula) After(v Value) Step {
	var step Step
	term, truth := f.locate(v.Condition), v.Truth
	for above := f.parent(term); above >= 0; above = f.parent(term) {
		t := f[above]
		decisive := truth == (t.Op == Or)
		switch {
		case t.Op == Not:
			truth = !truth
		case term == t.X && !decisive:
			if above = f.first(t.Y); f[above].Op == Condition {
				step.Next = f[above].X
				return step
			}
			truth = f[above].X != 0
		case term == t.Y && decisive:
			for _, left := range f[f.first(t.X) : t.X+1] {
				if left.Op == Condition {
					step.Masked = append(step.Masked, left.X)
				}
			}
		}
		term = above
	}
	step.Next = End
	return step
}

// Witness returns an evaluation that shows a value to matter: the values of the conditions that it evaluates, in
// order. It returns nil where constants leave no such evaluation.
func (f Formula) Witness(v Value) []Value {
	values := []Value{v}
	term, truth := f.locate(v.Condition), v.Truth
	for above := f.parent(term); above >= 0; term, above = above, f.parent(above) {
		t := f[above]
		if t.Op == Not {
			truth = !truth
			continue
		}
		neutral := t.Op == And
		other, possible := f.force(t.X+t.Y-term, neutral)
		switch {
		case !possible:
			return nil
		case term == t.Y:
			values = append(other, values...)
		case truth == neutral:
			values = append(values, other...)
		}
	}
	return values
}

// force returns an evaluation that gives a term a value.
func (f Formula) force(term int, truth bool) (values []Value, possible bool) {
	t := f[term]
	switch t.Op {
	case Condition:
		return []Value{{t.X, truth}}, true
	case Constant:
		return nil, truth == (t.X != 0)
	case Not:
		return f.force(t.X, !truth)
	}
	neutral := t.Op == And
	if truth != neutral {
		if values, possible = f.force(t.X, truth); possible {
			return values, true
		}
	}
	left, leftPossible := f.force(t.X, neutral)
	right, rightPossible := f.force(t.Y, truth)
	return append(left, right...), leftPossible && rightPossible
}
