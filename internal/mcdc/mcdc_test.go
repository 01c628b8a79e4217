package mcdc

import (
	"reflect"
	"testing"
)

// The report's tests check formulas without constants against brute force.
func TestConstants(t *testing.T) {
	a, b := Value{0, true}, Value{1, true}
	// (a && 0) || b
	never := Formula{{Condition, 0, 0}, {Constant, 0, 0}, {And, 0, 1}, {Condition, 1, 0}, {Or, 2, 3}}
	// (a && 1) && b
	neutral := Formula{{Condition, 0, 0}, {Constant, 1, 0}, {And, 0, 1}, {Condition, 1, 0}, {And, 2, 3}}
	for i, c := range []struct {
		formula Formula
		value   Value
		step    Step
		witness []Value
	}{
		{never, a, Step{1, []int{0}}, nil},
		{never, b, Step{End, []int{0}}, []Value{{0, false}, b}},
		{neutral, a, Step{1, nil}, []Value{a, b}},
		{neutral, Value{0, false}, Step{End, nil}, []Value{{0, false}}},
	} {
		if step, witness := c.formula.After(c.value), c.formula.Witness(c.value); !reflect.DeepEqual(step, c.step) || !reflect.DeepEqual(witness, c.witness) {
			t.Errorf("case %d: got %v and %v, want %v and %v", i, step, witness, c.step, c.witness)
		}
	}
}
