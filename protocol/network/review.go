package network

import (
	"fmt"
	"slices"
	"strings"

	"bist/protocol/model"
)

// Review returns what is odd about the model, in order of line: unreachable and equivalent states, deadlocks,
// and transitions that no test can trigger, or can only on an assumption.
func (p *Planner) Review() []model.Warning {
	reached := make([]bool, len(p.States))
	for _, m := range p.Machines {
		reached[m.Initial] = true
	}
	warnings := p.reviewTransitions(reached)
	type behaviour struct {
		class       int32
		mooreOutput string
	}
	class, alike := p.LocalClasses(), map[behaviour]int{}
	for state, s := range p.States {
		first, seen := alike[behaviour{class[state], s.Detail}]
		switch {
		case !reached[state]:
			warnings = append(warnings, p.Warn(s.Line, model.Unreachable, fmt.Sprintf("no test reaches state %s", p.StateName(state))))
		case len(p.outgoing[state]) == 0:
			warnings = append(warnings, p.Warn(s.Line, model.Deadlock, fmt.Sprintf("no transition leaves state %s", p.StateName(state))))
		case seen:
			warnings = append(warnings, p.Warn(s.Line, model.Equivalent,
				fmt.Sprintf("state %s behaves exactly as %s does", p.StateName(state), p.StateName(first))))
		default:
			alike[behaviour{class[state], s.Detail}] = state
		}
	}
	if !p.Single() {
		warnings = append(warnings, p.reviewGlobalStates()...)
	}
	return warnings
}

// Triggerable reports, for each transition, whether a way to fire it was found.
func (p *Planner) Triggerable() []bool {
	found := make([]bool, len(p.rules))
	p.estimate.from(Initial)
	for t := range found {
		found[t] = p.estimate.transition[t] != never
	}
	for t := 0; t < len(found) && !p.Single(); t++ {
		found[t] = found[t] && p.fromInitial(t).inputs != nil
	}
	return found
}

func (p *Planner) reviewTransitions(reached []bool) (warnings []model.Warning) {
	assumed := map[string]bool{} // by input
	for i, triggerable := range p.Triggerable() {
		t := p.Transitions[i]
		switch {
		case triggerable:
			reached[t.To] = true
			if !p.Single() && p.fromInitial(i).worst == Assumed && !assumed[t.Input] {
				assumed[t.Input] = true
				warnings = append(warnings, p.Warn(t.Line, model.Assumption, fmt.Sprintf(
					"the way to %s assumes that a signal is dropped when no machine is ready for it, and goes to each machine that is", p.TransitionName(i))))
			}
		case p.Single() || p.fromInitial(i).exhausted:
			warnings = append(warnings, p.Warn(t.Line, model.Untriggerable, "no test can trigger "+p.TransitionName(i)))
		default:
			warnings = append(warnings, p.Warn(t.Line, model.Untriggerable, "the search gave up before it found a test that triggers "+p.TransitionName(i)))
		}
	}
	return warnings
}

// reviewGlobalStates looks for machines that wait for ever, signal for ever, or miss a signal. In a large product it
// sees only the states nearest to the initial one and to each transition.
func (p *Planner) reviewGlobalStates() (warnings []model.Warning) {
	const movesToTry = 50_000
	steps, seen := []*step{{}}, map[State]bool{Initial: true}
	visit := func(next *step) {
		if !seen[next.state] {
			seen[next.state], steps = true, append(steps, next)
		}
	}
	for t := range p.rules {
		at := steps[0]
		for _, input := range p.fromInitial(t).inputs {
			at = at.then(input, p.Move(at.state, input).To)
			visit(at)
		}
	}
	said := map[string]bool{}
	warn := func(line int, problem string, at *step) {
		if !said[problem] {
			said[problem] = true
			warnings = append(warnings, p.Warn(line, model.Deadlock, problem+p.after(at)))
		}
	}
	seeds := len(steps)
	for i := 0; i < len(steps) && (i < seeds || i*len(p.Inputs) < movesToTry); i++ {
		at := steps[i]
		p.estimate.from(at.state)
		for _, local := range p.Locals(at.state) {
			leaving := p.outgoing[local]
			if len(leaving) > 0 && !slices.ContainsFunc(leaving, func(t int) bool { return p.estimate.transition[t] != never }) {
				warn(p.States[local].Line, fmt.Sprintf("state %s waits for a signal that can no longer come", p.StateName(int(local))), at)
			}
		}
		stuck := true
		for input := range p.Inputs {
			switch move := p.Move(at.state, input); move.Kind {
			case Endless:
				first := int(move.Fired[0])
				warn(p.Transitions[first].Line, "the machines signal each other for ever through "+p.TransitionName(first), at.then(input, at.state))
			case Defined, Assumed:
				stuck = false
				visit(at.then(input, move.To))
			}
		}
		if stuck {
			warn(p.States[p.Locals(at.state)[0]].Line, fmt.Sprintf("no machine takes an input in state %s", p.Name(at.state)), at)
		}
	}
	return warnings
}

func (p *Planner) after(at *step) string {
	var names []string
	for _, input := range at.route().Inputs {
		names = append(names, p.Inputs[input])
	}
	if names == nil {
		return ", from the start"
	}
	return ", after " + strings.Join(names, " ")
}
