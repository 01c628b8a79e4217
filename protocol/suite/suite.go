// Package suite holds generated tests, and writes them as text and JSON.
package suite

import (
	"math/big"
	"strconv"
	"strings"

	"bist/internal/prose"
	"bist/protocol/model"
)

// Suite is the tests for one model.
type Suite struct {
	Graph     *model.Graph
	Method    string
	Guarantee string
	Tests     []Test
	Warnings  []model.Warning
}

// Test is a sequence of steps that starts from a reset. Tests may share steps.
type Test struct {
	Purpose string
	Steps   []*Step
}

// Step is one input and all that the implementation does before it waits for the next.
type Step struct {
	Input       Message  // named model.Silence where the implementation speaks first
	Given       []string // conditions in prose that must hold
	Outputs     []Message
	Match       Match
	State       string // before the step
	Line        int
	Transitions []int
}

// Match says how the implementation's outputs must relate to a step's.
type Match int

// The kinds of match. The looser ones are for an invalid input whose reply the model does not give.
const (
	Exactly Match = iota
	AnythingBut
	Anything
)

// Message is a symbol with the values of its fields.
type Message struct {
	Name   string
	Fields []Field
}

// Field is one value of a message.
type Field struct {
	Name       string
	Kind       Kind
	Number     *big.Int
	Text       string
	Bits       int // of an integer field, or 0 if it is not declared
	Signed     bool
	Invalid    bool
	MayBeEmpty bool // the empty string is valid
}

// Kind says what a field holds.
type Kind int

// The kinds of values.
const (
	Number Kind = iota
	Text
	IllTyped // Text, where that is not of the field's type
	Missing
)

// Value spells the field's value.
func (f Field) Value() string {
	switch f.Kind {
	case Number:
		return f.Number.String()
	case Missing:
		return "missing"
	}
	return strconv.Quote(f.Text)
}

func (m Message) String() string {
	if len(m.Fields) == 0 {
		return m.Name
	}
	var fields []string
	for _, f := range m.Fields {
		fields = append(fields, f.Name+"="+f.Value())
	}
	return m.Name + "(" + strings.Join(fields, ", ") + ")"
}

// Conditions spells Given as it follows the input.
func (s *Step) Conditions() string {
	if len(s.Given) == 0 {
		return ""
	}
	return " [" + strings.Join(s.Given, "; ") + "]"
}

// InputText spells the input with its conditions.
func (s *Step) InputText() string { return s.Input.String() + s.Conditions() }

// OutputText spells what is expected: "-" is silence, "!X" anything but X, and "*" anything.
func (s *Step) OutputText() string {
	text := model.Silence
	for i, output := range s.Outputs {
		if i == 0 {
			text = output.String()
		} else {
			text += "," + output.String()
		}
	}
	switch s.Match {
	case AnythingBut:
		return "!" + text
	case Anything:
		return "*"
	}
	return text
}

func (s *Step) String() string { return s.InputText() + " / " + s.OutputText() }

// Steps returns the number of steps in all the tests.
func (s *Suite) Steps() (steps int) {
	for _, test := range s.Tests {
		steps += len(test.Steps)
	}
	return steps
}

// Summary gives the suite's size and its guarantee.
func (s *Suite) Summary() string {
	return s.Method + ": " + prose.Count(len(s.Tests), "test") + ", " + prose.Count(s.Steps(), "step") + ", " +
		prose.Count(max(len(s.Tests)-1, 0), "reset") + "\nguarantee: " + s.Guarantee
}
