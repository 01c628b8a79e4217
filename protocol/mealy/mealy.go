// Package mealy holds a deterministic machine as a table, and tells its states apart.
package mealy

import (
	"encoding/binary"
	"slices"
)

// Undefined is the target and the output of an input that a state does not list.
const Undefined = -1

// Table is a machine whose initial state is 0. Its rows are states and its columns inputs.
type Table struct {
	Inputs       int
	Next, Output []int32
}

// States returns the number of states.
func (m *Table) States() int { return len(m.Next) / m.Inputs }

// Step returns the target and the output of an input.
func (m *Table) Step(state, input int) (next, output int) {
	i := state*m.Inputs + input
	return int(m.Next[i]), int(m.Output[i])
}

// After returns the state to which defined inputs lead.
func (m *Table) After(state int, inputs []int) int {
	for _, input := range inputs {
		state, _ = m.Step(state, input)
	}
	return state
}

// Access returns a shortest way to each state, and the reachable states, nearest first. The ways form a tree.
func (m *Table) Access() (ways [][]int, order []int) {
	ways, order = make([][]int, m.States()), []int{0}
	ways[0] = []int{}
	for i := 0; i < len(order); i++ {
		for input := range m.Inputs {
			if next, _ := m.Step(order[i], input); next != Undefined && ways[next] == nil {
				ways[next] = append(slices.Clip(ways[order[i]]), input)
				order = append(order, next)
			}
		}
	}
	return ways, order
}

// Classes numbers the states so that two get the same number just when they take the same input sequences and
// answer them alike. Numbers are given in order of first use.
func (m *Table) Classes() (class []int32, count int) {
	class, count = make([]int32, m.States()), 1
	var signature []byte
	for {
		numbers := make(map[string]int32, count)
		refined := make([]int32, len(class))
		for state := range class {
			signature = signature[:0]
			for input := range m.Inputs {
				next, output := m.Step(state, input)
				signature = binary.AppendVarint(signature, int64(output))
				if next != Undefined {
					signature = binary.AppendVarint(signature, int64(class[next]))
				}
			}
			number, seen := numbers[string(signature)]
			if !seen {
				number = int32(len(numbers))
				numbers[string(signature)] = number
			}
			refined[state] = number
		}
		if len(numbers) == count {
			return refined, count
		}
		class, count = refined, len(numbers)
	}
}

// Minimal returns the machine with one state for each class.
func (m *Table) Minimal() *Table {
	class, count := m.Classes()
	minimal := &Table{m.Inputs, make([]int32, count*m.Inputs), make([]int32, count*m.Inputs)}
	for i, next := range m.Next {
		if next != Undefined {
			next = class[next]
		}
		at := int(class[i/m.Inputs])*m.Inputs + i%m.Inputs
		minimal.Next[at], minimal.Output[at] = next, m.Output[i]
	}
	return minimal
}
