// Package complete builds suites that find every fault of an implementation with a bounded number of states.
//
// The tests first pin down one implementation state for each of the model's, the basis. Then each transition is proven
// to lead to the right one, by telling its target from all the others. Once proven, a transition is as good as any
// other way to its target: later tests go on from where earlier ones ended, and whatever was seen after it counts as
// seen in that state. Each separating sequence is chosen for what is known at that moment, so few are needed.
// The choices are greedy, so the suite is built several times, within a fixed amount of work, and the smallest is kept.
package complete

import (
	"errors"
	"math/rand/v2"
	"slices"

	"bist/protocol/mealy"
)

// The limits on a model and on its suite.
const (
	MaxStates = 10_000
	MaxSteps  = 5_000_000
)

// ErrTooLarge says that a suite would pass MaxSteps.
var ErrTooLarge = errors.New("the suite is too large")

// Suite returns input sequences that only an implementation which conforms to the machine can pass, among those with
// up to extra more states. The machine must be minimal. On inputs that it leaves undefined, anything conforms.
func Suite(m *mealy.Table, extra int) ([][]int, error) {
	if Estimate(m, extra) > MaxSteps {
		return nil, ErrTooLarge
	}
	separation := m.Separation()
	if _, _, found := separation.Inseparable(); found {
		return countStates(m, separation, m.States()+extra)
	}
	const workLimit, attempts = 20_000_000, 200
	random := rand.New(rand.NewPCG(1, 1))
	t := firstTuning
	if len(m.Next) > 10_000 {
		t.beam = 2 // with many inputs to choose from, a wider beam gains little
	}
	var best *builder
	for work, attempt := 0, 0; work < workLimit && attempt < attempts; attempt++ {
		b := newBuilder(m, separation, extra, t, random)
		b.build()
		if best == nil || b.size < best.size {
			best = b
		}
		work, t = work+b.work, best.tuning.varied(random)
	}
	return withoutPrefixes(best.tests), nil
}

// Estimate returns the rough number of steps in a suite, or some number over MaxSteps.
func Estimate(m *mealy.Table, extra int) int {
	const stepsPerWalk = 8
	// Each walk of extra+1 inputs, from each state, ends in a separating sequence.
	walks, total := slices.Repeat([]int{1}, m.States()), 0
	for length := 1; length-1 <= extra; length++ {
		longer, sum := make([]int, len(walks)), 0
		for cell, next := range m.Next {
			if next != mealy.Undefined {
				longer[next] += walks[cell/m.Inputs]
				sum += walks[cell/m.Inputs]
			}
		}
		walks, total = longer, total+sum*(stepsPerWalk+length)
		if sum == 0 || total > MaxSteps {
			break
		}
	}
	return total
}

func withoutPrefixes(tests [][]int) (kept [][]int) {
	slices.SortFunc(tests, slices.Compare)
	for i, test := range tests {
		if i+1 == len(tests) || len(tests[i+1]) < len(test) || !slices.Equal(test, tests[i+1][:len(test)]) {
			kept = append(kept, test)
		}
	}
	return kept
}
