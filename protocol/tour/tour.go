// Package tour finds the shortest walk over every transition. Its length is its inputs plus the resets between tests.
//
// For one machine that is a minimum-cost flow, and exact. For communicating machines it is NP-hard: greedy walks give
// an upper bound, the machines' own tours a lower one, and a bounded exact search tries to close the gap.
package tour

import (
	"slices"

	"bist/protocol/network"
)

// Tour is a set of tests that fires every transition that can be fired.
type Tour struct {
	Tests [][]int
	Bound int // no tour is shorter
}

// Length returns the number of inputs and resets.
func (t Tour) Length() int {
	length := max(len(t.Tests)-1, 0)
	for _, test := range t.Tests {
		length += len(test)
	}
	return length
}

// Shortest returns the shortest tour that it can find, which for one machine is the shortest there is.
func Shortest(p *network.Planner) Tour {
	triggerable := p.Triggerable()
	if !p.Single() {
		return ofNetwork(p, triggerable)
	}
	problem, transitions := postmanOf(p.Network, 0, triggerable)
	problem.freeJumps, problem.paidJumps = 1, unlimited
	plan, _ := problem.solve()
	tour := Tour{Tests: problem.walks(plan), Bound: plan.cost}
	for _, test := range tour.Tests {
		for i, street := range test {
			test[i] = slices.Index(p.Inputs, p.Transitions[transitions[street]].Input)
		}
	}
	return tour
}

// postmanOf poses the problem for one machine, in which only external inputs cost anything.
func postmanOf(n *network.Network, machine int, triggerable []bool) (problem postman, transitions []int) {
	problem = postman{nodes: len(n.States), start: n.Machines[machine].Initial}
	for i, t := range n.Transitions {
		if triggerable[i] && n.MachineOf(i) == machine {
			s := street{from: t.From, to: t.To}
			if n.IsExternal(i) {
				s.cost = 1
			}
			problem.streets, transitions = append(problem.streets, s), append(transitions, i)
		}
	}
	return problem, transitions
}
