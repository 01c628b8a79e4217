// Package protocol makes conformance tests from a model of a protocol.
//
//	DOT ─ dot ─ network ─ tour, uio, complete ─┬─ suite ─ mapping ─ target ─ conform ─ draw
//	PlantUML ─ activity ─ paths ───────────────┘
package protocol

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bist/protocol/activity"
	"bist/protocol/dot"
	"bist/protocol/model"
	"bist/protocol/network"
	"bist/protocol/suite"
)

// Model is a model file that has been read: a converted diagram, or state machines.
type Model struct {
	*model.Graph
	diagram *activity.Machine
	network *network.Network
	steps   map[*network.Move]*suite.Step
}

var plantUML = regexp.MustCompile(`(?m)^\s*@startuml`)

// Load reads a model in DOT or PlantUML. If otherwise is not empty, each external input that a state does not list
// gives that output and changes nothing.
func Load(path, otherwise string) (*Model, error) {
	text, err := model.ReadText(path)
	if err != nil {
		return nil, err
	}
	if plantUML.MatchString(text) || slices.Contains([]string{".puml", ".pu", ".plantuml"}, strings.ToLower(filepath.Ext(path))) {
		if otherwise != "" {
			return nil, fmt.Errorf("%s: --otherwise is for state machines, not activity diagrams", path)
		}
		diagram, err := activity.Parse(path, text)
		if err != nil {
			return nil, err
		}
		return &Model{Graph: diagram.Graph, diagram: diagram}, nil
	}
	g, err := dot.Parse(path, text)
	if err != nil {
		return nil, err
	}
	n := network.New(g)
	if len(n.Inputs) == 0 {
		return nil, g.Refuse(g.Transitions[0].Line, fmt.Sprintf("every input, such as %s in state %s, is an internal signal, so no test can do anything",
			g.Transitions[0].Input, g.StateName(g.Transitions[0].From)))
	}
	if otherwise != "" {
		g.Transitions = append(g.Transitions, n.Unlisted(otherwise)...)
		n = network.New(g)
	}
	return &Model{Graph: g, network: n, steps: map[*network.Move]*suite.Step{}}, nil
}

// test spells inputs as a test. It returns false if the model does not define them all.
func (m *Model) test(inputs []int) (test suite.Test, defined bool) {
	state := network.Initial
	for _, input := range inputs {
		move := m.network.Move(state, input)
		if move.Kind > network.Assumed {
			return test, false
		}
		if m.steps[move] == nil {
			step := &suite.Step{Input: suite.Message{Name: m.network.Inputs[input]}, State: m.network.Name(state), Line: m.Transitions[move.Fired[0]].Line}
			for _, output := range m.network.Outputs(move) {
				step.Outputs = append(step.Outputs, suite.Message{Name: output})
			}
			for _, t := range move.Fired {
				step.Transitions = append(step.Transitions, int(t))
			}
			m.steps[move] = step
		}
		test.Steps, state = append(test.Steps, m.steps[move]), move.To
	}
	return test, true
}

// Replay returns the test that gives the same inputs as some steps do, with the outputs that the model expects of
// them in that order. It returns false if the model does not define that, which a diagram never does.
func (m *Model) Replay(steps []*suite.Step) ([]*suite.Step, bool) {
	if m.network == nil {
		return nil, false
	}
	var inputs []int
	for _, step := range steps {
		inputs = append(inputs, slices.Index(m.network.Inputs, step.Input.Name))
	}
	test, defined := m.test(inputs)
	return test.Steps, defined
}
