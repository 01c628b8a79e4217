package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"bist/internal/prose"
	"bist/protocol/complete"
	"bist/protocol/mealy"
	"bist/protocol/model"
	"bist/protocol/network"
	"bist/protocol/paths"
	"bist/protocol/suite"
	"bist/protocol/tour"
	"bist/protocol/uio"
)

// Method is a way to choose tests.
type Method string

// The methods.
const (
	Tour     Method = "tour"
	UIO      Method = "uio"
	Complete Method = "complete"
	Paths    Method = "paths"
)

// Options say which suite to generate.
type Options struct {
	Method      Method // by default, the strongest that suits the model
	ExtraStates int
	paths.Limits
}

// Generate returns the model's suite. The same model and options always give the same suite.
func (m *Model) Generate(options Options) (*suite.Suite, error) {
	method, err := m.method(options)
	if err != nil {
		return nil, err
	}
	var s *suite.Suite
	if method == Paths {
		s, err = paths.Generate(m.diagram, options.Limits)
	} else {
		s, err = m.generateWalks(method, options.ExtraStates)
	}
	if err != nil {
		return nil, err
	}
	s.Method = string(method)
	slices.SortStableFunc(s.Warnings, func(a, b model.Warning) int { return a.Line - b.Line })
	return s, nil
}

func (m *Model) method(options Options) (Method, error) {
	usual := Complete
	if m.diagram != nil {
		usual = Paths
	} else if !m.network.Single() && options.ExtraStates == 0 {
		usual = UIO
	}
	switch method := cmp.Or(options.Method, usual); {
	case !slices.Contains([]Method{Tour, UIO, Complete, Paths}, method):
		return "", fmt.Errorf("there is no method %q; the methods are tour, uio, complete and paths", method)
	case method == Paths && m.diagram == nil:
		return "", fmt.Errorf("%s: the paths method needs an activity diagram; for state machines, use tour, uio or complete", m.File)
	case method != Paths && m.diagram != nil:
		return "", fmt.Errorf("%s: the %s method needs state machines in DOT; for an activity diagram, use paths", m.File, method)
	case options.ExtraStates < 0 || options.Loops < 0 || options.MaxPaths < 1:
		return "", errors.New("--extra-states and --loops must be at least 0, and --max-paths at least 1")
	case options.ExtraStates > 0 && method != Complete:
		return "", fmt.Errorf("--extra-states is for the complete method, not %s", method)
	default:
		return method, nil
	}
}

func (m *Model) generateWalks(method Method, extraStates int) (*suite.Suite, error) {
	planner := m.network.NewPlanner()
	s := &suite.Suite{Graph: m.Graph, Warnings: planner.Review()}
	if loops := m.network.Unlisted(""); m.network.Single() && loops != nil {
		s.Warnings = append(s.Warnings, m.Warn(loops[0].Line, model.Partial, fmt.Sprintf(
			"state %s does not list input %s; the tests leave out all %d such pairs, unless --otherwise gives their output",
			m.StateName(loops[0].From), loops[0].Input, len(loops))))
	}
	var walks [][]int
	var err error
	switch method {
	case Tour:
		walks = m.tour(planner, s)
	case UIO:
		walks = m.uio(planner, s)
	default:
		walks, err = m.complete(extraStates, s)
	}
	for _, walk := range walks {
		if test, _ := m.test(walk); test.Steps != nil {
			s.Tests = append(s.Tests, test)
		}
	}
	if err == nil && s.Tests == nil {
		initial := m.Machines[0].Initial
		err = m.Refuse(m.States[initial].Line, fmt.Sprintf("no test can leave the initial state %s", m.network.Name(network.Initial)))
	}
	return s, err
}

// share spells how many of the transitions can be triggered.
func (m *Model) share(planner *network.Planner) string {
	triggerable := len(slices.DeleteFunc(planner.Triggerable(), func(found bool) bool { return !found }))
	if triggerable == len(m.Transitions) {
		return "all " + prose.Count(triggerable, "transition")
	}
	return fmt.Sprintf("%d of the %d transitions", triggerable, len(m.Transitions))
}

func (m *Model) tour(planner *network.Planner, s *suite.Suite) [][]int {
	t := tour.Shortest(planner)
	s.Guarantee = fmt.Sprintf("takes %s in %d inputs and resets; ", m.share(planner), t.Length())
	if t.Length() == t.Bound {
		s.Guarantee += "no shorter walk does"
	} else {
		s.Guarantee += fmt.Sprintf("the shortest such walk has at least %d", t.Bound)
	}
	return t.Tests
}

func (m *Model) uio(planner *network.Planner, s *suite.Suite) [][]int {
	result := uio.Generate(planner)
	hidden := map[int32]int{}
	for _, fault := range result.Hidden {
		hidden[fault.Transition]++
	}
	for i, fault := range result.Hidden {
		if i > 0 && result.Hidden[i-1].Transition == fault.Transition {
			continue
		}
		target := m.States[fault.Target]
		line, message := target.Line, fmt.Sprintf("no test was found to show a start in state %s", m.StateName(int(fault.Target)))
		if t := int(fault.Transition); t < len(m.Transitions) {
			wrong := "leading to " + target.Name
			if fault.Signal != network.SameSignal {
				wrong = "sending the wrong signal, or none,"
			}
			line, message = m.Transitions[t].Line, fmt.Sprintf("no test was found to show %s %s instead", m.TransitionName(t), wrong)
		}
		if more := hidden[fault.Transition] - 1; more > 0 {
			message += fmt.Sprintf(", nor %d more of its faults", more)
		}
		s.Warnings = append(s.Warnings, m.Warn(line, model.Unobservable, message))
	}
	s.Guarantee = "finds any one wrong output or wrong target in " + m.share(planner)
	if len(result.Hidden) > 0 {
		s.Guarantee += fmt.Sprintf(", but for the %s in the warnings", prose.Count(len(result.Hidden), "fault"))
	}
	if m.network.Unlisted("") != nil {
		s.Guarantee += ", if the implementation ignores the inputs that a state does not list"
	}
	if len(result.WithoutUIO) > 0 {
		var names []string
		for _, state := range result.WithoutUIO {
			names = append(names, m.StateName(state))
		}
		s.Guarantee += fmt.Sprintf("; several sequences stand in where no UIO sequence was found: %s (%s)", prose.Count(len(names), "state"), prose.Some(names))
	}
	return result.Tests
}

func (m *Model) complete(extraStates int, s *suite.Suite) ([][]int, error) {
	product, states := m.network.Product(complete.MaxStates)
	if product == nil {
		return nil, fmt.Errorf("%s: the complete method takes up to %d states, and this model has more; use --method uio", m.File, complete.MaxStates)
	}
	// An implementation may have as many states as were drawn, even if some of them are equivalent.
	minimal := product.Minimal()
	extra := extraStates + product.States() - minimal.States()
	const affordable = 200_000 // steps
	for extra > extraStates && complete.Estimate(minimal, extra) > affordable {
		extra--
	}
	walks, err := complete.Suite(minimal, extra)
	if errors.Is(err, complete.ErrTooLarge) && extra > extraStates {
		extra = extraStates
		walks, err = complete.Suite(minimal, extra)
	}
	if err != nil {
		return nil, m.tooLarge(product, states, extraStates)
	}
	limit := minimal.States() + extra
	s.Guarantee = fmt.Sprintf("finds every fault of an implementation with up to %s", prose.Count(limit, "state"))
	if limit < product.States()+extraStates {
		s.Guarantee += fmt.Sprintf(" (the model has %d, but only %d that differ)", product.States(), minimal.States())
	}
	if slices.Contains(product.Next, mealy.Undefined) {
		s.Guarantee += ", on the inputs that the model lists"
	}
	return walks, nil
}

func (m *Model) tooLarge(product *mealy.Table, states []network.State, extraStates int) error {
	if extraStates > 0 {
		return fmt.Errorf("%s: a complete suite for --extra-states %d would pass the limit of %d steps; each extra state multiplies it by up to %d",
			m.File, extraStates, complete.MaxSteps, product.Inputs)
	}
	class, _ := product.Classes()
	a, b, found := product.Minimal().Separation().Inseparable()
	if !found {
		return fmt.Errorf("%s: a complete suite would pass the limit of %d steps; use --method tour", m.File, complete.MaxSteps)
	}
	x, y := states[slices.Index(class, int32(a))], states[slices.Index(class, int32(b))]
	return m.Refuse(m.States[m.network.Locals(y)[0]].Line, fmt.Sprintf(
		"no inputs that both list tell state %s from state %s, so a complete suite would pass the limit of %d steps; "+
			"list the missing inputs, give their output with --otherwise, or use --method uio", m.network.Name(y), m.network.Name(x), complete.MaxSteps))
}
