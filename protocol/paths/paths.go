// Package paths tests every feasible path of an extended state machine, with boundary values and invalid classes.
//
// Paths are followed symbolically: each field received is an unknown, and a guard that cannot hold ends the search
// there. At most one field of a test is invalid. A path that valid fields can follow gets their boundary values; one
// that needs an invalid field is the diagram's answer to it, and gets the invalid classes.
package paths

import (
	"fmt"
	"slices"

	"bist/internal/prose"
	"bist/protocol/activity"
	"bist/protocol/circuit"
	"bist/protocol/expr"
	"bist/protocol/model"
	"bist/protocol/suite"
)

// Limits bound the search.
type Limits struct {
	Loops    int // how often a path may choose to repeat each loop
	MaxPaths int
}

const (
	mostRounds   = 256 // of a loop, in the search for a transition that Limits.Loops does not reach
	stepsPerPath = 1000
	testsPerPath = 20
)

type generator struct {
	*circuit.Circuit
	Limits
	machine  *activity.Machine
	outgoing [][]int
	fields   map[string][]*activity.Field // by message
	texts    []string
	slots    map[slotKey]*slot

	isLoop, isShut, taken                   []bool // by transition; a shut one's guard is always false
	isHead, isDrawn, canEnd, stuck, nearNew []bool // by state

	paths    []path
	answered map[string]bool // invalid values that have a test
	suite    *suite.Suite
}

// Generate returns the tests of a converted diagram.
func Generate(m *activity.Machine, limits Limits) (*suite.Suite, error) {
	g := newGenerator(m, limits)
	first := explorer{generator: g, bound: limits.Loops, steps: max(limits.MaxPaths*stepsPerPath, 10*longestPath)}
	if err := first.explore(g.start()); err != nil {
		return nil, err
	} else if first.steps < 0 {
		return nil, g.explosion()
	}
	bounded, cut := len(g.paths), first.cut
	for bound := 2 * max(limits.Loops, 1); cut && bound <= mostRounds && g.leadsToNew(0); bound *= 2 {
		again := explorer{generator: g, bound: bound, onlyNew: true, steps: 6000 + 2*bound*len(m.Transitions)}
		if err := again.explore(g.start()); err != nil {
			return nil, err
		}
		if cut = again.cut; again.steps < 0 && bound >= mostRounds/4 {
			break
		}
	}
	if len(g.paths) == 0 {
		return nil, m.Refuse(m.States[0].Line, "the search through the loops gave up, and no path reaches the end")
	}
	g.review(cut)
	if err := g.instantiate(); err != nil {
		return nil, err
	}
	g.suite.Guarantee = g.guarantee(bounded)
	return g.suite, nil
}

func newGenerator(m *activity.Machine, limits Limits) *generator {
	byState := func() []bool { return make([]bool, len(m.States)) }
	byTransition := func() []bool { return make([]bool, len(m.Transitions)) }
	g := &generator{Circuit: circuit.New(), Limits: limits, machine: m, outgoing: m.Outgoing(), texts: findTexts(m),
		fields: map[string][]*activity.Field{}, slots: map[slotKey]*slot{}, answered: map[string]bool{},
		isLoop: byTransition(), isShut: byTransition(), taken: byTransition(), isHead: byState(), isDrawn: byState(), stuck: byState(),
		suite: &suite.Suite{Graph: m.Graph, Warnings: slices.Clone(m.Warnings)}}
	for _, f := range m.Fields {
		g.fields[f.Message] = append(g.fields[f.Message], f)
	}
	for t, effect := range m.Effects {
		if effect.Guard != nil {
			// A guard that names anything fails to evaluate on a path that has nothing.
			value, err := g.evaluate(expr.Apply("!", effect.Guard), &path{})
			g.isShut[t] = err == nil && g.NonZero(value.size) == g.T
		}
	}
	g.findLoops(0, byState())
	g.canEnd = g.leadingTo(func(t int) bool { return len(g.outgoing[m.Transitions[t].To]) == 0 })
	return g
}

func (g *generator) instantiate() error {
	var valid []validPath
	for i := range g.paths {
		p := &g.paths[i]
		title := fmt.Sprintf("path %d of %s", i+1, prose.Count(g.length(p), "state"))
		if base, ok := g.complete(p, append(p.conditions, p.allValid), g.ordinaries(p), -1); ok {
			valid = append(valid, validPath{p, title, base})
			g.validTests(p, title, base)
		} else {
			g.rejectionTests(p, title)
		}
		if limit := max(g.MaxPaths*testsPerPath, 1000); len(g.suite.Tests) > limit {
			return fmt.Errorf("%s: the %d paths need more than %d tests; lower --loops, split the diagram, or raise --max-paths", g.machine.File, len(g.paths), limit)
		}
	}
	g.unansweredTests(valid)
	if g.Err != nil {
		return fmt.Errorf("%s: %w", g.machine.File, g.Err)
	}
	return nil
}

func (g *generator) addTest(purpose string, steps []*suite.Step) {
	g.suite.Tests = append(g.suite.Tests, suite.Test{Purpose: purpose, Steps: steps})
}

// length counts a path's states as the paper does, without the empty ones.
func (g *generator) length(p *path) int {
	states := 1
	for _, e := range p.events {
		if g.machine.States[g.machine.Transitions[e.transition].To].Shape != model.Empty {
			states++
		}
	}
	return states
}

func (g *generator) warn(line int, rule model.Rule, message string) {
	g.suite.Warnings = append(g.suite.Warnings, g.machine.Warn(line, rule, message))
}

func (g *generator) review(cut bool) {
	m, reached := g.machine, make([]bool, len(g.machine.States))
	reached[0] = true
	for i, t := range m.Transitions {
		reached[t.To] = reached[t.To] || g.taken[i]
	}
	for i, t := range m.Transitions {
		if g.taken[i] || !reached[t.From] || g.isShut[i] || g.isLoop[i] && g.Loops == 0 {
			continue
		}
		message := "no feasible path takes " + m.TransitionName(i)
		if cut {
			message = "the search through the loops gave up before it found a path that takes " + m.TransitionName(i)
		}
		g.warn(t.Line, model.Untriggerable, message)
	}
	for state, s := range m.States {
		name := s.Name
		if s.Detail != "" {
			name += fmt.Sprintf(" (%s)", s.Detail)
		}
		switch {
		case g.stuck[state]:
			g.warn(s.Line, model.Deadlock, "a path can get stuck in state "+name)
		case !reached[state] && s.Shape == model.Final:
			g.warn(s.Line, model.Unreachable, "no path reaches the end, so the tests stop at the loop bound")
		case !reached[state] && s.Shape != model.Empty:
			g.warn(s.Line, model.Unreachable, "no test reaches state "+name)
		}
	}
}

func (g *generator) guarantee(bounded int) string {
	longest := 0
	for i := range g.paths {
		longest = max(longest, g.length(&g.paths[i]))
	}
	text := fmt.Sprintf("takes every feasible path that repeats no loop more than %s by choice (%s",
		prose.Count(g.Loops, "time"), prose.Count(bounded, "path"))
	if more := len(g.paths) - bounded; more > 0 {
		text += fmt.Sprintf(", and %d more for transitions that need more rounds", more)
	}
	text += fmt.Sprintf("; the longest has %s)", prose.Count(longest, "state"))
	if len(g.machine.Fields) > 0 {
		text += ", with each field's boundary values and invalid classes, one invalid field at a time"
	}
	return text
}
