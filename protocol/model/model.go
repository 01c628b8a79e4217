// Package model is the state graph that every stage shares: what a model file draws, whatever its format.
//
// States and transitions are numbered across the whole model, so tests, coverage and drawings can all name them.
package model

import "fmt"

// Silence is the output of a step that gives none, and the input of a step that takes none.
const Silence = "-"

// Graph is one machine, several communicating ones, or a converted activity diagram.
type Graph struct {
	File        string
	Machines    []Machine
	States      []State
	Transitions []Transition
}

// Machine is one state machine of a graph.
type Machine struct {
	Name    string
	Initial int
}

// State is a node of a graph.
type State struct {
	Name    string
	Detail  string // a Moore state's output, or the activity that a converted state stands for
	Machine int
	Line    int
	Shape   Shape
}

// Shape is the part that a state plays in a converted activity diagram.
type Shape int

// The shapes of states.
const (
	Plain  Shape = iota
	Empty        // a pseudo-state that only joins two transitions
	Choice       // a pseudo-state whose transitions are guarded
	Final
)

// Transition is an edge of a graph.
type Transition struct {
	From, To      int
	Input, Output string
	Line          int
}

// Label spells the transition as it is drawn.
func (t Transition) Label() string {
	if t.Output == "" {
		return t.Input
	}
	return t.Input + "/" + t.Output
}

// StateName names a state, with its machine where there are several.
func (g *Graph) StateName(state int) string {
	s := g.States[state]
	if len(g.Machines) > 1 {
		return g.Machines[s.Machine].Name + "." + s.Name
	}
	return s.Name
}

// TransitionName spells a transition with both of its ends.
func (g *Graph) TransitionName(transition int) string {
	t := g.Transitions[transition]
	return fmt.Sprintf("%s -> %s [%s]", g.StateName(t.From), g.States[t.To].Name, t.Label())
}

// Outgoing lists the transitions that leave each state.
func (g *Graph) Outgoing() [][]int {
	outgoing := make([][]int, len(g.States))
	for i, t := range g.Transitions {
		outgoing[t.From] = append(outgoing[t.From], i)
	}
	return outgoing
}
