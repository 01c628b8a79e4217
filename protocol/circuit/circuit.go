// Package circuit solves conditions over integers exactly, by building them from gates and asking a SAT solver.
//
// Integers are those of mathematics: each operation is as wide as its result needs, so nothing wraps. Equal
// expressions share their gates, and constants fold away, so a program without unknowns is simply run.
package circuit

import (
	"errors"
	"math/big"
	"slices"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"
)

// Bool is the output of a gate, or an unknown bit.
type Bool = z.Lit

// Circuit holds the gates, and a solver that has learned about them.
type Circuit struct {
	*logic.C
	solver *gini.Gini
	added  []int8
	// Err is set once the solver has run out of time. It finds no solutions from then on.
	Err error
}

// New returns an empty circuit.
func New() *Circuit { return &Circuit{C: logic.NewC(), solver: gini.New()} }

// Solution gives each unknown bit a value. It is false unless it is set.
type Solution map[z.Var]bool

// Set gives an unknown integer a value.
func (s Solution) Set(unknown Int, value *big.Int) {
	for i, bit := range unknown {
		s[bit.Var()] = value.Bit(i) == 1
	}
}

// Possible reports whether the conditions can all hold.
func (c *Circuit) Possible(conditions ...Bool) bool {
	const patience = 10 * time.Second
	if c.Err != nil || slices.Contains(conditions, c.F) {
		return false
	}
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(b Bool) bool { return b == c.T })
	c.added, _ = c.CnfSince(c.solver, c.added, conditions...)
	c.solver.Assume(conditions...)
	result := c.solver.Try(patience)
	if result == 0 {
		c.Err = errors.New("a guard is too hard to solve")
	}
	return result == 1
}

// Extreme returns the least or the greatest value that x has where the conditions, which must be possible, hold.
func (c *Circuit) Extreme(x Int, greatest bool, conditions []Bool) *big.Int {
	conditions, chosen := slices.Clip(conditions), map[Bool]bool{}
	for i, bit := range slices.Backward(x) {
		wanted := bit
		if isSign := i == len(x)-1; isSign == greatest {
			wanted = bit.Not()
		}
		if !c.Possible(append(conditions, wanted)...) {
			wanted = wanted.Not()
		}
		conditions, chosen[bit] = append(conditions, wanted), wanted == bit
	}
	return value(x, func(bit Bool) bool { return chosen[bit] })
}

// Evaluation computes gates from a solution, each at most once.
type Evaluation struct {
	circuit  *Circuit
	unknowns Solution
	gates    map[z.Var]bool
}

// Under returns the evaluation for a solution, which must not change meanwhile.
func (c *Circuit) Under(s Solution) Evaluation {
	return Evaluation{c, s, map[z.Var]bool{c.T.Var(): c.T.IsPos()}}
}

// Holds returns the value of a condition.
func (e Evaluation) Holds(b Bool) bool {
	v, known := e.gates[b.Var()]
	if !known {
		if left, right := e.circuit.Ins(b); left == z.LitNull {
			v = e.unknowns[b.Var()]
		} else {
			v = e.Holds(left) && e.Holds(right)
			e.gates[b.Var()] = v
		}
	}
	return v == b.IsPos()
}

// Value returns the value of an integer.
func (e Evaluation) Value(x Int) *big.Int { return value(x, e.Holds) }

func value(x Int, holds func(Bool) bool) *big.Int {
	v := new(big.Int)
	if holds(x.sign()) {
		v.SetInt64(-1)
	}
	for i, bit := range x {
		if v.SetBit(v, i, 0); holds(bit) {
			v.SetBit(v, i, 1)
		}
	}
	return v
}
