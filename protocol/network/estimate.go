package network

import "math"

const never = math.MaxInt32 / 4

// estimate is how many inputs each state, signal and transition is away, if a machine could stay in every state
// that it has reached. What is never reached under that licence is never reached at all.
type estimate struct {
	*Network
	state, signal, transition []int32
	stateBy, signalBy         []int32 // the cheapest transition that gives it, or none
}

func (n *Network) newEstimate() *estimate {
	return &estimate{n, make([]int32, len(n.States)), make([]int32, len(n.symbols)), make([]int32, len(n.rules)),
		make([]int32, len(n.States)), make([]int32, len(n.symbols))}
}

func (e *estimate) from(s State) {
	for i := range e.state {
		e.state[i], e.stateBy[i] = never, none
	}
	for i := range e.signal {
		e.signal[i], e.signalBy[i] = never, none
		if i < len(e.Inputs) {
			e.signal[i] = 1
		}
	}
	for _, local := range e.Locals(s) {
		e.state[local] = 0
	}
	for changed := true; changed; {
		changed = false
		for i := range e.rules {
			r := &e.rules[i]
			source, signal := e.state[e.Transitions[i].From], e.signal[r.symbol]
			if source == never || signal == never {
				e.transition[i] = never
				continue
			}
			cost := min(source+signal, never-1)
			e.transition[i] = cost
			if cost < e.state[r.to] {
				e.state[r.to], e.stateBy[r.to], changed = cost, int32(i), true
			}
			for _, sent := range r.signals {
				if cost < e.signal[sent] {
					e.signal[sent], e.signalBy[sent], changed = cost, int32(i), true
				}
			}
		}
	}
}

// helpers appends the machines that move on the cheapest way to a transition.
func (e *estimate) helpers(machines []int, transition int32, seen map[int32]bool) []int {
	if transition == none || seen[transition] {
		return machines
	}
	seen[transition] = true
	r := e.rules[transition]
	machines = e.helpers(appendNew(machines, r.machine), e.stateBy[e.Transitions[transition].From], seen)
	return e.helpers(machines, e.signalBy[r.symbol], seen)
}

// distance is the estimate for a transition, plus that for the receivers of its signals to be ready.
func (e *estimate) distance(transition int) int {
	total := int(e.transition[transition])
	for _, signal := range e.rules[transition].signals {
		ready := int32(never)
		for state, row := range e.takes {
			if row[signal] != none && e.States[state].Machine != e.rules[transition].machine {
				ready = min(ready, e.state[state])
			}
		}
		if ready != never {
			total += int(ready)
		}
	}
	return total
}
