// Package activity turns a PlantUML activity diagram into an extended finite state machine.
//
// The diagram shows the implementation: what it receives is a test's input, and what it sends is the expected output.
// It is scanned into statements, joined into the paper's formal activity diagram, and converted by the paper's rules:
//
//  1. The start becomes the state s0.
//  2. A system action becomes an event state, entered by a system transition.
//  3. An input action becomes an empty pseudo-state, entered by an input transition.
//  4. An output action becomes an output state, entered by an automatic transition.
//  5. A judge becomes a fork-join pseudo-state, with a constraint transition to an empty pseudo-state for each exit.
//  6. A connector becomes nothing.
//  7. Each end becomes the one state sF.
package activity

import (
	"cmp"
	"fmt"
	"slices"

	"bist/protocol/expr"
	"bist/protocol/model"
)

// Machine is an extended finite state machine. Its initial state is 0.
type Machine struct {
	*model.Graph
	Effects    []Effect              // by transition
	Variables  map[string]*expr.Expr // with their initial values
	Fields     []*Field
	Rejections map[string]string // the reply to an invalid message, by its name or, for any, by ""
	Warnings   []model.Warning
}

// Effect is what a transition needs and does. The assignments come last.
type Effect struct {
	Guard       *expr.Expr
	Condition   string // a guard in prose, which the tester must arrange
	Input       string
	Output      string
	Fields      []Assignment // of the output
	Assignments []Assignment
}

// Assignment gives a variable, or an output's field, a value.
type Assignment struct {
	Name  string
	Value *expr.Expr
}

// FieldsOf returns a message's fields, in order.
func (m *Machine) FieldsOf(message string) []*Field {
	return slices.DeleteFunc(slices.Clone(m.Fields), func(f *Field) bool { return f.Message != message })
}

// Parse reads and converts the text of a PlantUML file.
func Parse(file, text string) (*Machine, error) {
	g := &model.Graph{File: file, Machines: make([]model.Machine, 1)}
	scanned, err := scan(g, text)
	if err != nil {
		return nil, err
	}
	diagram, err := build(g, scanned.statements)
	if err != nil {
		return nil, err
	}
	m := &Machine{Graph: g, Variables: map[string]*expr.Expr{}, Rejections: map[string]string{}, Warnings: diagram.warnings}
	r := reader{m, map[string]*expr.Expr{}}
	for _, s := range scanned.declarations {
		if err := m.declare(s, r.constants); err != nil {
			return nil, m.Refuse(s.line, err.Error())
		}
	}
	if err := r.findVariables(diagram.nodes); err != nil {
		return nil, err
	}
	c := converter{reader: r, states: map[*node]int{}, entries: map[*node]entry{}, counts: map[string]int{}}
	if err := c.convert(diagram); err != nil {
		return nil, err
	}
	for _, f := range m.Fields {
		if !slices.ContainsFunc(m.Effects, func(e Effect) bool { return e.Input == f.Message }) {
			return nil, m.Refuse(f.Line, fmt.Sprintf(`no activity receives %s; one would read ":receive %[1]s;"`, f.Message))
		}
	}
	return m, nil
}

type converter struct {
	reader
	states  map[*node]int
	entries map[*node]entry
	counts  map[string]int
}

// entry is the transition into a node's state.
type entry struct {
	trigger, output string
	effect          Effect
}

const automatic = "Trig_Automation"

func (c *converter) numbered(prefix string) string {
	c.counts[prefix]++
	return fmt.Sprint(prefix, "_", c.counts[prefix])
}

func (c *converter) addState(name, detail string, shape model.Shape, line int) int {
	c.States = append(c.States, model.State{Name: name, Detail: detail, Shape: shape, Line: max(line, 1)})
	return len(c.States) - 1
}

func (c *converter) convert(diagram *builder) error {
	c.addState("s0", "", model.Plain, diagram.start.line)
	for _, n := range diagram.nodes {
		if err := c.addNode(n); err != nil {
			return err
		}
	}
	c.states[diagram.end], c.entries[diagram.end] = c.addState("sF", "", model.Final, diagram.end.line), entry{trigger: automatic}
	c.join(0, diagram.start)
	for _, n := range diagram.nodes {
		if n.kind == action {
			c.join(c.states[n], n.next)
			continue
		}
		effects, byInput := c.guards(n), c.chosenByInput(n)
		for i, e := range n.exits {
			if byInput {
				effects[i].Condition = ""
			}
			empty := c.addState(c.numbered("St_Empty"), "", model.Empty, e.line)
			trigger := c.numbered("Trig_Constraint") + " [" + condition(n, i) + "]"
			c.addTransition(model.Transition{From: c.states[n], To: empty, Input: trigger, Line: e.line}, effects[i])
			c.join(empty, e.to)
		}
	}
	return nil
}

func (c *converter) addNode(n *node) error {
	text := plain(n.text)
	if n.kind == judge {
		c.states[n], c.entries[n] = c.addState(c.numbered("St_ForkJoin"), text, model.Choice, n.line), entry{trigger: automatic}
		return nil
	}
	effect, err := c.action(n)
	switch {
	case effect.Input != "":
		c.states[n], c.entries[n] = c.addState(c.numbered("St_Empty"), "", model.Empty, n.line), entry{"?" + effect.Input, "", effect}
	case effect.Output != "":
		c.states[n], c.entries[n] = c.addState(c.numbered("St_Output"), text, model.Plain, n.line), entry{automatic, "!" + effect.Output, effect}
	default:
		c.states[n], c.entries[n] = c.addState(c.numbered("St_Event"), text, model.Plain, n.line), entry{c.numbered("Trig_SystemAction"), "", effect}
	}
	return err
}

// beyondConnectors returns nil where the flow stops, or circles without an activity.
func beyondConnectors(n *node) *node {
	for seen := map[*node]bool{}; n != nil && n.kind == connector; n = n.next {
		if seen[n] {
			return nil
		}
		seen[n] = true
	}
	return n
}

func (c *converter) join(from int, to *node) {
	if to = beyondConnectors(to); to != nil {
		e := c.entries[to]
		line := cmp.Or(to.line, c.States[from].Line)
		c.addTransition(model.Transition{From: from, To: c.states[to], Input: e.trigger, Output: e.output, Line: line}, e.effect)
	}
}

func (c *converter) addTransition(t model.Transition, effect Effect) {
	c.Transitions, c.Effects = append(c.Transitions, t), append(c.Effects, effect)
}

// chosenByInput reports whether each exit of a judge starts by receiving a different message, so that the test's
// input is all that it takes to choose one.
func (c *converter) chosenByInput(n *node) bool {
	var inputs []string
	for _, e := range n.exits {
		input := c.entries[beyondConnectors(e.to)].effect.Input
		if input == "" || slices.Contains(inputs, input) {
			return false
		}
		inputs = append(inputs, input)
	}
	return true
}
