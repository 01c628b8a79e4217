package paths

import (
	"fmt"
	"maps"
	"slices"

	"bist/protocol/circuit"
	"bist/protocol/model"
)

// path is a walk from the start, with what it takes to follow it. Paths that are being explored share their slices.
type path struct {
	state      int
	events     []event
	slots      []*slot
	conditions []circuit.Bool
	variables  map[string]symbolic

	allValid, atMostOneInvalid circuit.Bool

	choices int         // how often another way was open
	visits  map[int]int // by loop head: choices, when it was last there
	rounds  map[int]int // by loop transition
}

// event is a transition taken.
type event struct {
	transition int
	inputs     []*slot
	outputs    []symbolic
}

const longestPath = 50_000 // transitions

// explorer searches depth first.
type explorer struct {
	*generator
	bound int // how often a loop may be repeated
	// A search for what the first one missed keeps only paths that take a new transition, and has few steps.
	onlyNew bool
	steps   int
	cut     bool // a path was given up
}

func (g *generator) start() path {
	p := path{variables: map[string]symbolic{}, allValid: g.T, atMostOneInvalid: g.T, visits: map[int]int{}, rounds: map[int]int{}}
	for name, initial := range g.machine.Variables {
		p.variables[name] = g.literal(initial)
	}
	return p
}

func (x *explorer) explore(p path) error {
	if x.steps--; x.steps < 0 || len(p.events) > longestPath {
		x.cut = true
		return nil
	}
	if x.onlyNew && !x.hasNew(&p) && !x.leadsToNew(p.state) {
		return nil
	}
	if x.isHead[p.state] {
		p.visits = maps.Clone(p.visits)
		p.visits[p.state] = p.choices
	}
	open, guards, err := x.openTransitions(&p)
	if err != nil {
		return err
	}
	if len(open) == 0 {
		return x.record(p)
	}
	if len(open) > 1 {
		p.choices++
	}
	for i, t := range open {
		next := p
		if guards[i] != x.T {
			next.conditions = append(next.conditions, guards[i])
		}
		to := x.machine.Transitions[t].To
		// A round that the variables forced, as in a counted loop, is no repeat.
		if x.isLoop[t] && (p.visits[to] != p.choices || !x.canEnd[to]) {
			if next.rounds = maps.Clone(p.rounds); next.rounds[t] == x.bound {
				if x.cut = true; !x.canEnd[to] {
					err = x.record(next)
				}
				if err != nil {
					return err
				}
				continue
			}
			next.rounds[t]++
		}
		if err := x.take(&next, t); err != nil {
			return x.machine.Refuse(x.machine.Transitions[t].Line, err.Error())
		}
		if err := x.explore(next); err != nil {
			return err
		}
	}
	return nil
}

// openTransitions returns those out of the path's state whose guards can hold, with the guards.
func (x *explorer) openTransitions(p *path) (open []int, guards []circuit.Bool, err error) {
	line, none := x.machine.States[p.state].Line, x.T
	for _, t := range x.outgoing[p.state] {
		guard := x.T
		if e := x.machine.Effects[t].Guard; e != nil {
			value, err := x.evaluate(e, p)
			if err == nil && value.content != nil {
				err = errMixedTypes
			}
			if err != nil {
				return nil, nil, x.machine.Refuse(line, err.Error())
			}
			guard = x.NonZero(value.size)
		}
		none = x.And(none, guard.Not())
		if x.onlyNew && guard != x.T && guard != x.F {
			x.steps -= len(p.slots) // the solver's time grows with the fields
		}
		if guard == x.T || x.Possible(append(p.conditions, guard, p.atMostOneInvalid)...) {
			open, guards = append(open, t), append(guards, guard)
		}
	}
	if x.machine.States[p.state].Shape != model.Final && !x.stuck[p.state] && x.Possible(append(p.conditions, none, p.allValid)...) {
		x.stuck[p.state] = true
	}
	if x.Err != nil {
		return nil, nil, x.machine.Refuse(line, x.Err.Error())
	}
	return open, guards, nil
}

func (g *generator) take(p *path, t int) error {
	effect, e := g.machine.Effects[t], event{transition: t}
	for _, f := range g.fields[effect.Input] {
		nth := 0
		for _, earlier := range p.slots {
			if earlier.Field == f {
				nth++
			}
		}
		s := g.slot(f, nth)
		e.inputs, p.slots, p.conditions = append(e.inputs, s), append(p.slots, s), append(p.conditions, s.possible)
		p.allValid, p.atMostOneInvalid = g.And(p.allValid, s.valid), g.Or(p.allValid, g.And(p.atMostOneInvalid, s.valid))
	}
	for _, f := range effect.Fields {
		value, err := g.evaluate(f.Value, p)
		if err != nil {
			return err
		}
		e.outputs = append(e.outputs, value)
	}
	for _, a := range effect.Assignments {
		value, err := g.evaluate(a.Value, p)
		if err != nil {
			return err
		}
		p.variables = maps.Clone(p.variables)
		p.variables[a.Name] = value
	}
	p.events, p.state = append(p.events, e), g.machine.Transitions[t].To
	return nil
}

func (x *explorer) record(p path) error {
	if x.onlyNew && !x.hasNew(&p) {
		return nil
	}
	if len(x.paths) == x.MaxPaths {
		return x.explosion()
	}
	p.events, p.slots, p.conditions = slices.Clone(p.events), slices.Clone(p.slots), slices.Clip(slices.Clone(p.conditions))
	for _, e := range p.events {
		x.taken[e.transition] = true
	}
	x.paths, x.nearNew = append(x.paths, p), nil
	return nil
}

func (g *generator) explosion() error {
	return fmt.Errorf("%s: there are more than %d paths with --loops %d; lower --loops, split the diagram, or raise --max-paths",
		g.machine.File, g.MaxPaths, g.Loops)
}

func (g *generator) hasNew(p *path) bool {
	return slices.ContainsFunc(p.events, func(e event) bool { return !g.taken[e.transition] })
}

func (g *generator) leadsToNew(state int) bool {
	if g.nearNew == nil {
		g.nearNew = g.leadingTo(func(t int) bool { return !g.taken[t] })
	}
	return g.nearNew[state]
}

// leadingTo marks the states from which a wanted transition can be reached, as far as the drawing alone tells.
func (g *generator) leadingTo(wanted func(transition int) bool) []bool {
	leads := make([]bool, len(g.machine.States))
	for changed := true; changed; {
		changed = false
		for i, t := range slices.Backward(g.machine.Transitions) {
			if !leads[t.From] && !g.isShut[i] && (wanted(i) || leads[t.To]) {
				leads[t.From], changed = true, true
			}
		}
	}
	return leads
}

// findLoops marks the transitions that go back to a state on the way to them, and the states that the start leads to.
func (g *generator) findLoops(state int, onTheWay []bool) {
	g.isDrawn[state], onTheWay[state] = true, true
	for _, t := range g.outgoing[state] {
		if to := g.machine.Transitions[t].To; onTheWay[to] {
			g.isLoop[t], g.isHead[to] = true, true
		} else if !g.isDrawn[to] {
			g.findLoops(to, onTheWay)
		}
	}
	onTheWay[state] = false
}
