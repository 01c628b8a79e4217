// Package specimen makes models and faulty implementations of them, to judge the methods by in tests and benchmarks.
// It runs machines by itself, so that it shares no mistake with what it judges.
package specimen

import (
	"fmt"
	"iter"
	"math/rand/v2"
	"slices"
	"strings"

	"bist/protocol/model"
)

// Machine is a Mealy machine that starts in state 0.
type Machine struct {
	Inputs []string
	Cells  [][]Cell // by state and input
}

// Cell is a transition. Its output is empty where there is none.
type Cell struct {
	Next   int
	Output string
}

// Random returns a complete machine in which every state is reachable.
func Random(random *rand.Rand, states, inputs, outputs int) Machine {
	var m Machine
	for input := range inputs {
		m.Inputs = append(m.Inputs, fmt.Sprint("i", input))
	}
	var free [][2]int
	for state := range states {
		if state > 0 {
			pick := random.IntN(len(free))
			m.Cells[free[pick][0]][free[pick][1]].Next = state
			free = slices.Delete(free, pick, pick+1)
		}
		m.Cells = append(m.Cells, nil)
		for input := range inputs {
			m.Cells[state] = append(m.Cells[state], Cell{random.IntN(states), fmt.Sprint("o", random.IntN(outputs))})
			free = append(free, [2]int{state, input})
		}
	}
	return m
}

// FromGraph returns the machine that a model draws.
func FromGraph(g *model.Graph) Machine {
	var m Machine
	for _, t := range g.Transitions {
		if !slices.Contains(m.Inputs, t.Input) {
			m.Inputs = append(m.Inputs, t.Input)
		}
	}
	for range g.States {
		m.Cells = append(m.Cells, make([]Cell, len(m.Inputs)))
	}
	row := func(state int) int { return (state - g.Machines[0].Initial + len(g.States)) % len(g.States) }
	for _, t := range g.Transitions {
		m.Cells[row(t.From)][slices.Index(m.Inputs, t.Input)] = Cell{row(t.To), t.Output}
	}
	return m
}

// DOT draws the machine.
func (m Machine) DOT() string {
	var out strings.Builder
	out.WriteString("digraph g {\n__start0 -> s0\n")
	for state, row := range m.Cells {
		for input, c := range row {
			if c.Output != "" {
				fmt.Fprintf(&out, "s%d -> s%d [label=\"%s/%s\"]\n", state, c.Next, m.Inputs[input], c.Output)
			}
		}
	}
	return out.String() + "}\n"
}

func (m Machine) clone() Machine {
	m.Cells = slices.Clone(m.Cells)
	for state, row := range m.Cells {
		m.Cells[state] = slices.Clone(row)
	}
	return m
}

// SingleMutants yields the machine with each one wrong output and each one wrong target. A mutant lasts one iteration.
func (m Machine) SingleMutants() iter.Seq[Machine] {
	return func(yield func(Machine) bool) {
		mutant := m.clone()
		for state, row := range m.Cells {
			for input, right := range row {
				for next := 0; next < len(m.Cells) && right.Output != ""; next++ {
					wrong := Cell{next, right.Output}
					if wrong == right {
						wrong.Output = "wrong"
					}
					if mutant.Cells[state][input] = wrong; !yield(mutant) {
						return
					}
				}
				mutant.Cells[state][input] = right
			}
		}
	}
}

// Mutant returns the machine with some wrong targets, and with extra states: each is a copy of a state, takes over one
// way into it, and differs from it in one transition.
func (m Machine) Mutant(random *rand.Rand, wrongTargets, extraStates int) Machine {
	m = m.clone()
	anyCell := func() *Cell { return &m.Cells[random.IntN(len(m.Cells))][random.IntN(len(m.Inputs))] }
	for range extraStates {
		way := anyCell()
		row := slices.Clone(m.Cells[way.Next])
		way.Next, m.Cells = len(m.Cells), append(m.Cells, row)
		if changed := &row[random.IntN(len(row))]; random.IntN(4) == 0 {
			changed.Output = anyCell().Output
		} else {
			changed.Next = random.IntN(len(m.Cells))
		}
	}
	for range wrongTargets {
		anyCell().Next = random.IntN(len(m.Cells))
	}
	return m
}

// Passes reports whether an implementation answers the tests as the machine does.
func (m Machine) Passes(implementation Machine, tests [][]int) bool {
	for _, test := range tests {
		var right, actual Cell
		for _, input := range test {
			if right, actual = m.Cells[right.Next][input], implementation.Cells[actual.Next][input]; right.Output != actual.Output {
				return false
			}
		}
	}
	return true
}

// Conforms reports whether an implementation answers every sequence that the machine defines as the machine does.
func (m Machine) Conforms(implementation Machine) bool {
	seen := map[[2]int]bool{{}: true}
	for queue := [][2]int{{}}; len(queue) > 0; queue = queue[1:] {
		for input, right := range m.Cells[queue[0][0]] {
			actual := implementation.Cells[queue[0][1]][input]
			if right.Output == "" {
				continue
			}
			if right.Output != actual.Output {
				return false
			}
			if pair := [2]int{right.Next, actual.Next}; !seen[pair] {
				seen[pair], queue = true, append(queue, pair)
			}
		}
	}
	return true
}

// Chain draws machines of four states, each of which signals the next. Their product has 4 to the power of count
// states. In a tight chain, a machine needs its neighbour's signal to get round; in a loose one, it only reacts to it.
func Chain(count int, tight bool) string {
	var out strings.Builder
	out.WriteString("digraph g {\n")
	for m := range count {
		fmt.Fprintf(&out, "subgraph cluster_m%d {\n__start%[1]d -> m%[1]d_0\n", m)
		edge := func(from, to int, input, output string) {
			fmt.Fprintf(&out, "m%d_%d -> m%[1]d_%[3]d [label=\"%s/%s\"]\n", m, from, to, input, output)
		}
		name := func(prefix string, n int) string { return fmt.Sprint(prefix, n) }
		for state := range 4 {
			input, output := name("next", m), fmt.Sprint("at", m, "_", state)
			if state == 3 && m+1 < count {
				output = name("signal", m+1)
			}
			if state == 1 && m > 0 && tight {
				input = name("signal", m)
			}
			edge(state, (state+1)%4, input, output)
			edge(state, state/2, name("back", m), fmt.Sprint("back", m, "_", state%2))
			if m > 0 && !tight {
				edge(state, 2*(state%2), name("signal", m), name("heard", m))
			}
		}
		out.WriteString("}\n")
	}
	return out.String() + "}\n"
}
