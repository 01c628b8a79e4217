// Package network runs one machine, or several that communicate, as a tester sees them.
//
// A signal that one machine sends and another takes is internal. The environment is slow: after each external input,
// internal signals are delivered in order until none is left, and the step's output is whatever came out meanwhile.
// Global states are numbered as they are met, so the product of the machines is never built unless it is asked for.
package network

import (
	"encoding/binary"
	"slices"
	"strings"

	"bist/protocol/model"
)

// State is a global state: one state of each machine, with no signal under way.
type State int32

// Initial is the global state after a reset.
const Initial State = 0

// Silent is the number of the output of a step that gives none.
const Silent = 0

const none = -1

// Network is a model with the global states and moves met so far.
type Network struct {
	*model.Graph
	Inputs []string // the external ones

	symbols  []string // Inputs, then the internal signals
	rules    []rule   // by transition
	takes    [][]int  // by local state and symbol: the transition, or none
	takers   [][]int  // by symbol: the machines
	outgoing [][]int
	inputsOf [][]int // by machine
	peers    [][]int // by machine: those that it shares a signal or an input with

	outputs       [][]string
	outputNumbers map[string]int32
	locals        []int32 // by global state and machine
	numbers       map[string]State
	moves         [][]*Move // by global state and input

	scratch []int32
	key     []byte
}

// rule is what a transition does.
type rule struct {
	machine, symbol, to int
	signals             []int
	outputs             []string
}

// New sorts a model's symbols into external and internal ones.
func New(g *model.Graph) *Network {
	n := &Network{Graph: g, outgoing: g.Outgoing(), numbers: map[string]State{}, outputNumbers: map[string]int32{"": Silent}, outputs: [][]string{nil}}
	takers := map[string][]int{}
	var taken []string
	for _, t := range g.Transitions {
		if takers[t.Input] == nil {
			taken = append(taken, t.Input)
		}
		takers[t.Input] = appendNew(takers[t.Input], g.States[t.From].Machine)
	}
	sent, internal := make([][]string, len(g.Transitions)), map[string]bool{}
	for i, t := range g.Transitions {
		forAnother := func(symbol string) bool {
			return slices.ContainsFunc(takers[symbol], func(m int) bool { return m != g.States[t.From].Machine })
		}
		sent[i] = strings.Split(strings.ReplaceAll(t.Output, ", ", ","), ",")
		if forAnother(t.Output) || !slices.ContainsFunc(sent[i], forAnother) {
			sent[i] = []string{t.Output}
		}
		for _, symbol := range sent[i] {
			internal[symbol] = internal[symbol] || forAnother(symbol)
		}
	}
	n.Inputs = slices.DeleteFunc(slices.Clone(taken), func(s string) bool { return internal[s] })
	n.symbols = slices.Concat(n.Inputs, slices.DeleteFunc(taken, func(s string) bool { return !internal[s] }))
	for _, symbol := range n.symbols {
		n.takers = append(n.takers, takers[symbol])
	}
	n.compile(sent)
	for _, m := range g.Machines {
		n.scratch = append(n.scratch, int32(m.Initial))
	}
	n.number(n.scratch)
	return n
}

func (n *Network) compile(sent [][]string) {
	numbers := map[string]int{}
	for i, symbol := range n.symbols {
		numbers[symbol] = i
	}
	n.inputsOf, n.peers = make([][]int, len(n.Machines)), make([][]int, len(n.Machines))
	for range n.States {
		n.takes = append(n.takes, slices.Repeat([]int{none}, len(n.symbols)))
	}
	for i, t := range n.Transitions {
		r := rule{machine: n.States[t.From].Machine, symbol: numbers[t.Input], to: t.To}
		for _, symbol := range sent[i] {
			if number, taken := numbers[symbol]; taken && number >= len(n.Inputs) {
				r.signals = append(r.signals, number)
			} else if symbol != model.Silence {
				r.outputs = append(r.outputs, symbol)
			}
		}
		n.rules, n.takes[t.From][r.symbol] = append(n.rules, r), i
		if n.IsExternal(i) {
			n.inputsOf[r.machine] = appendNew(n.inputsOf[r.machine], r.symbol)
		}
		for _, symbol := range append([]int{r.symbol}, r.signals...) {
			for _, peer := range n.takers[symbol] {
				n.peers[r.machine], n.peers[peer] = appendNew(n.peers[r.machine], peer), appendNew(n.peers[peer], r.machine)
			}
		}
	}
}

func appendNew(list []int, v int) []int {
	if slices.Contains(list, v) {
		return list
	}
	return append(list, v)
}

func (n *Network) number(locals []int32) State {
	n.key = n.key[:0]
	for _, local := range locals {
		n.key = binary.AppendUvarint(n.key, uint64(local))
	}
	state, seen := n.numbers[string(n.key)]
	if !seen {
		state = State(len(n.moves))
		n.numbers[string(n.key)] = state
		n.locals, n.moves = append(n.locals, locals...), append(n.moves, nil)
	}
	return state
}

// Locals returns each machine's state.
func (n *Network) Locals(s State) []int32 {
	return n.locals[int(s)*len(n.Machines) : int(s+1)*len(n.Machines)]
}

// With returns the global state in which one machine is in the given state instead.
func (n *Network) With(s State, local int) State {
	copy(n.scratch, n.Locals(s))
	n.scratch[n.States[local].Machine] = int32(local)
	return n.number(n.scratch)
}

// Name spells a global state.
func (n *Network) Name(s State) string {
	var names []string
	for _, local := range n.Locals(s) {
		names = append(names, n.States[local].Name)
	}
	return strings.Join(names, ",")
}

// Outputs returns the external outputs of a move, in order.
func (n *Network) Outputs(m *Move) []string { return n.outputs[m.Output] }

// Single reports whether the model is one machine.
func (n *Network) Single() bool { return len(n.Machines) == 1 }

// MachineOf returns the machine that a transition belongs to.
func (n *Network) MachineOf(transition int) int { return n.rules[transition].machine }

// IsExternal reports whether a tester gives the transition's input.
func (n *Network) IsExternal(transition int) bool { return n.rules[transition].symbol < len(n.Inputs) }

// Leaving returns the transitions out of a machine's state.
func (n *Network) Leaving(local int) []int { return n.outgoing[local] }

// SharesInputs reports whether several machines take one external input.
func (n *Network) SharesInputs() bool {
	return slices.ContainsFunc(n.takers[:len(n.Inputs)], func(machines []int) bool { return len(machines) > 1 })
}

// Neighbourhoods returns ever wider sets of external inputs: a machine's own, then with its peers', and so on.
func (n *Network) Neighbourhoods(machine int) (sets [][]int) {
	machines := []int{machine}
	var inputs []int
	for done := 0; done < len(machines); {
		before := len(inputs)
		for _, m := range machines[done:] {
			for _, input := range n.inputsOf[m] {
				inputs = appendNew(inputs, input)
			}
			for _, peer := range n.peers[m] {
				machines = appendNew(machines, peer)
			}
			done++
		}
		if len(inputs) > before {
			sets = append(sets, inputs)
		}
	}
	return sets
}

// Unlisted returns a loop with the given output for each external input that a machine takes, but not in some state.
func (n *Network) Unlisted(output string) (loops []model.Transition) {
	for state, s := range n.States {
		for _, input := range n.inputsOf[s.Machine] {
			if n.takes[state][input] == none {
				loops = append(loops, model.Transition{From: state, To: state, Input: n.Inputs[input], Output: output, Line: s.Line})
			}
		}
	}
	return loops
}
