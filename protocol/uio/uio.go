// Package uio verifies each transition's target, and each initial state, by a unique input/output sequence.
//
// It walks to the nearest unverified transition, takes it, and gives a sequence that tells its target from each other
// state of its machine. All the while it simulates every single fault, so whatever the walk verifies by the way is not
// verified again. Where a state has no such sequence, the transition is taken once for each of several that together
// do the job. Only external inputs are given and only external outputs compared, on the global states that the walk
// meets, so communicating machines need no product.
package uio

import (
	"slices"

	"bist/protocol/network"
)

// Suite is the tests, with what they leave open.
type Suite struct {
	Tests      [][]int
	Hidden     []network.Fault // those that no test was found to expose; see tracker for their subjects
	WithoutUIO []int           // the states of a single machine for which none was found
}

type generator struct {
	*tracker
	identifier
	failures map[int32]int // by subject: the sequences that exposed none of its faults
}

// Generate returns tests that expose every single wrong output, wrong target, and lost or wrong internal signal,
// in an implementation that ignores the inputs which the model does not list.
func Generate(p *network.Planner) Suite {
	g := generator{newTracker(p), identifier{p, map[string]sequence{}}, map[int32]int{}}
	g.newTest()
	g.verifyTransitions()
	suite := Suite{Hidden: g.exposeTheRest(), WithoutUIO: g.statesWithoutUIO()}
	suite.Tests = withoutPrefixes(g.tests)
	return suite
}

// withoutPrefixes drops each test that another starts with, since it can show nothing more.
func withoutPrefixes(tests [][]int) (kept [][]int) {
	startsWith := func(test, start []int) bool { return len(start) <= len(test) && slices.Equal(test[:len(start)], start) }
	for _, test := range tests {
		if len(test) > 0 && !slices.ContainsFunc(kept, func(other []int) bool { return startsWith(other, test) }) {
			kept = append(slices.DeleteFunc(kept, func(other []int) bool { return startsWith(test, other) }), test)
		}
	}
	return kept
}

func (g generator) verifyTransitions() {
	t := g.tracker
	// A transition is taken again only as long as that exposes more of its faults.
	exposedBefore := slices.Repeat([]int{-1}, len(t.Transitions))
	wanted := func(i int) bool { return !t.tried[i] || len(t.dormant[i]) > 0 && t.exposed[i] > exposedBefore[i] }
	rank := func(i int) int {
		if t.Transitions[i].From == t.Transitions[i].To {
			return 1
		}
		return 0
	}
	for {
		route, found := t.Nearest(t.state, wanted, rank)
		if !found {
			if len(t.suspects) == 0 || t.tests[len(t.tests)-1] == nil {
				return
			}
			t.newTest()
			continue
		}
		if route.Reset {
			t.newTest()
		}
		last := len(route.Inputs) - 1
		t.give(route.Inputs[:last])
		for _, fired := range t.Move(t.state, route.Inputs[last]).Fired {
			exposedBefore[fired] = t.exposed[fired]
		}
		t.give(route.Inputs[last:])
		g.settle()
	}
}

// settle gives UIO sequences until no suspect is left that one would expose.
func (g generator) settle() {
	t := g.tracker
	for {
		first := slices.IndexFunc(t.suspects, func(s suspect) bool { return !s.aside })
		if first < 0 {
			return
		}
		subject := t.suspects[first].fault.Transition
		var others []network.State
		for i, s := range t.suspects {
			if s.fault.Transition == subject {
				others, t.suspects[i].aside = append(others, s.state), true
			}
		}
		// A sequence fails if it takes the faulty transition again in just the wrong way.
		const patience = 2
		if exposed := t.exposed[subject]; g.failures[subject] < patience {
			t.give(g.identify(t.machineOf(int(subject)), t.state, others, nil).inputs)
			if t.exposed[subject] == exposed {
				g.failures[subject]++
			}
		}
	}
}

// exposeTheRest writes a test for each fault that is left, by a search that allows for the fault striking again.
func (g generator) exposeTheRest() []network.Fault {
	t := g.tracker
	t.endTest()
	for _, fault := range slices.Concat(t.dormant...) {
		if !t.isHidden(fault) {
			continue
		}
		if test := g.testFor(fault); test != nil {
			t.newTest()
			t.give(test)
		}
	}
	t.endTest()
	return slices.Concat(t.dormant...)
}

// testFor strikes the fault and looks for a sequence that shows it: at once, or after a transition that the machine,
// in either state, may need distant machines to trigger.
func (g generator) testFor(fault network.Fault) []int {
	t := g.tracker
	machine := t.machineOf(int(fault.Transition))
	var way []int
	start := network.Initial
	if int(fault.Transition) < len(t.Transitions) {
		way, _ = t.Way(int(fault.Transition))
	} else {
		start = t.With(start, int(fault.Target))
	}
	try := func(inputs []int) (test []int, right, wrong network.State) {
		right, wrong = network.Initial, start
		for i, input := range inputs {
			move := t.Move(right, input)
			var output int32
			if wrong, output = t.After(wrong, input, &fault); output != move.Output {
				return inputs[:i+1], right, wrong
			}
			right = move.To
		}
		if s := g.identify(machine, right, []network.State{wrong}, &fault); s.unique {
			return slices.Concat(inputs, s.inputs), right, wrong
		}
		return nil, right, wrong
	}
	test, right, wrong := try(way)
	if test != nil || t.Single() {
		return test
	}
	for m, local := range slices.Clone(t.Locals(right)) {
		if local == t.Locals(wrong)[m] {
			continue
		}
		for _, next := range t.Leaving(int(local)) {
			if onward := t.Onward(right, next); onward != nil {
				if test, _, _ := try(slices.Concat(way, onward)); test != nil {
					return test
				}
			}
		}
	}
	return nil
}

func (g generator) statesWithoutUIO() (states []int) {
	t := g.tracker
	if !t.Single() {
		return nil
	}
	for state := range t.States {
		if !slices.ContainsFunc(t.Leaving(state), func(i int) bool { return t.tried[i] }) {
			continue
		}
		var others []network.State
		for other := range t.States {
			if t.classes[other] != t.classes[state] {
				others = append(others, t.With(network.Initial, other))
			}
		}
		if others != nil && !g.identify(0, t.With(network.Initial, state), others, nil).unique {
			states = append(states, state)
		}
	}
	return states
}
