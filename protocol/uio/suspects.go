package uio

import (
	"slices"

	"bist/protocol/network"
)

// suspect is a faulty implementation whose state differs from the model's, though its outputs have not yet.
type suspect struct {
	fault network.Fault
	state network.State
	aside bool // no sequence from here exposes it
}

// tracker writes the tests, and runs them on every implementation with one fault that they have not yet exposed.
//
// Faults are grouped by their subject: a transition, or, numbered after the transitions, a machine's initial state.
type tracker struct {
	*network.Planner
	tests    [][]int
	state    network.State
	classes  []int32
	tried    []bool            // by subject
	dormant  [][]network.Fault // by subject: in step with the model
	exposed  []int             // by subject
	suspects []suspect
}

func newTracker(p *network.Planner) *tracker {
	subjects := len(p.Transitions) + len(p.Machines)
	return &tracker{Planner: p, classes: p.LocalClasses(),
		tried: make([]bool, subjects), dormant: make([][]network.Fault, subjects), exposed: make([]int, subjects)}
}

func (t *tracker) machineOf(subject int) int {
	if subject >= len(t.Transitions) {
		return subject - len(t.Transitions)
	}
	return t.MachineOf(subject)
}

// wake returns the subject's dormant faults, which then no longer are. The first time, that is all of them.
func (t *tracker) wake(subject, target int) []network.Fault {
	faults := t.dormant[subject]
	if !t.tried[subject] {
		for state, s := range t.States {
			if s.Machine == t.States[target].Machine && t.classes[state] != t.classes[target] {
				faults = append(faults, network.Fault{Transition: int32(subject), Target: int32(state), Signal: network.SameSignal})
			}
		}
		if subject < len(t.Transitions) {
			faults = append(faults, t.SignalFaults(subject)...)
		}
	}
	t.tried[subject], t.dormant[subject] = true, nil
	return faults
}

// endTest lets the suspects go dormant.
func (t *tracker) endTest() {
	for _, s := range t.suspects {
		t.dormant[s.fault.Transition] = append(t.dormant[s.fault.Transition], s.fault)
	}
	t.suspects = t.suspects[:0]
}

func (t *tracker) newTest() {
	t.endTest()
	if len(t.tests) == 0 || t.tests[len(t.tests)-1] != nil {
		t.tests = append(t.tests, nil)
	}
	t.state = network.Initial
	for machine, m := range t.Machines {
		for _, fault := range t.wake(len(t.Transitions)+machine, m.Initial) {
			t.suspects = append(t.suspects, suspect{fault: fault, state: t.With(t.state, int(fault.Target)), aside: true})
		}
	}
}

func (t *tracker) give(inputs []int) {
	for _, input := range inputs {
		move := t.Move(t.state, input)
		for _, fired := range move.Fired {
			for _, fault := range t.wake(int(fired), t.Transitions[fired].To) {
				t.suspects = append(t.suspects, suspect{fault: fault, state: t.state})
			}
		}
		kept := t.suspects[:0]
		for _, s := range t.suspects {
			var output int32
			switch s.state, output = t.After(s.state, input, &s.fault); {
			case output != move.Output:
				t.exposed[s.fault.Transition]++
			case s.state == move.To:
				t.dormant[s.fault.Transition] = append(t.dormant[s.fault.Transition], s.fault)
			default:
				kept = append(kept, s)
			}
		}
		t.suspects, t.state = kept, move.To
	}
	t.tests[len(t.tests)-1] = append(t.tests[len(t.tests)-1], inputs...)
}

// isHidden reports whether no test has exposed a fault.
func (t *tracker) isHidden(fault network.Fault) bool {
	return slices.Contains(t.dormant[fault.Transition], fault) || slices.ContainsFunc(t.suspects, func(s suspect) bool { return s.fault == fault })
}
