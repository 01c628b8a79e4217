package paths

import (
	"cmp"
	"fmt"
	"slices"

	"bist/protocol/model"
	"bist/protocol/suite"
)

// steps cuts a path at its inputs. What comes before the first input is a step of its own only if it sends something.
func (g *generator) steps(p *path, values samples) []*suite.Step {
	evaluation := g.solution(p, values)
	step := &suite.Step{Input: suite.Message{Name: model.Silence}, State: "s0", Line: g.machine.States[0].Line}
	steps := []*suite.Step{step}
	for _, e := range p.events {
		t, effect := g.machine.Transitions[e.transition], g.machine.Effects[e.transition]
		if effect.Input != "" {
			if step.Input.Name != model.Silence || step.Outputs != nil {
				step = &suite.Step{State: g.machine.States[t.From].Name}
				steps = append(steps, step)
			}
			step.Input.Name, step.Line = effect.Input, t.Line
			for _, s := range e.inputs {
				f := g.field(s, values[0])
				f.Invalid = !evaluation.Holds(s.valid)
				step.Input.Fields, values = append(step.Input.Fields, f), values[1:]
			}
		}
		if effect.Condition != "" {
			step.Given = append(step.Given, effect.Condition)
		}
		if effect.Output != "" {
			output := suite.Message{Name: effect.Output}
			for i, value := range e.outputs {
				f := suite.Field{Name: effect.Fields[i].Name, Number: evaluation.Value(value.size)}
				if value.content != nil {
					f = suite.Field{Name: f.Name, Kind: suite.Text, Text: g.text(int(f.Number.Int64()), int(evaluation.Value(value.content).Int64()))}
				}
				output.Fields = append(output.Fields, f)
			}
			step.Outputs = append(step.Outputs, output)
		}
		step.Transitions = append(step.Transitions, e.transition)
	}
	return steps
}

// receiving returns the transition that receives a slot, and the index of its step.
func (g *generator) receiving(p *path, s *slot, steps []*suite.Step) (transition, step int) {
	at := slices.IndexFunc(p.events, func(e event) bool { return slices.Contains(e.inputs, s) })
	for left := at; left >= len(steps[step].Transitions); step++ {
		left -= len(steps[step].Transitions)
	}
	return p.events[at].transition, step
}

// validPath is a path with its ordinary values.
type validPath struct {
	*path
	title string
	base  samples
}

// unansweredTests sends each invalid value that no path of the diagram answers, once for each way to its message.
// The test ends there. It expects the declared rejection, or else anything but the reply to a valid message. Where
// valid messages get several replies or none, one of these may well be the rejection, so any reply passes.
func (g *generator) unansweredTests(valid []validPath) {
	replies := map[string][]string{}
	for _, p := range valid {
		steps := g.steps(p.path, p.base)
		for _, s := range p.slots {
			_, step := g.receiving(p.path, s, steps)
			replies[p.prefixTo(s)] = append(replies[p.prefixTo(s)], fmt.Sprint(names(steps[step].Outputs)))
		}
	}
	warned := map[int]bool{}
	for _, p := range valid {
		for i, s := range p.slots {
			for _, v := range g.invalid(s) {
				key := g.invalidKey(p.path, s, v)
				if g.answered[key] {
					continue
				}
				g.answered[key] = true
				steps := g.steps(p.path, with(p.base, i, v))
				transition, at := g.receiving(p.path, s, steps)
				last := steps[at]
				last.Transitions = last.Transitions[:1+slices.Index(last.Transitions, transition)]
				last.Outputs = names(last.Outputs)
				switch rejection := cmp.Or(g.machine.Rejections[s.Message], g.machine.Rejections[""]); {
				case rejection == model.Silence:
					last.Outputs = nil
				case rejection != "":
					last.Outputs = []suite.Message{{Name: rejection}}
				case last.Outputs != nil && len(slices.Compact(slices.Clone(replies[p.prefixTo(s)]))) == 1:
					last.Match = suite.AnythingBut
				default:
					last.Match, last.Outputs = suite.Anything, nil
					if !warned[transition] {
						warned[transition] = true
						g.warn(last.Line, model.Assumption, fmt.Sprintf(`any reply to an invalid %s passes; declare "@invalid %[1]s -> REPLY", or branch on valid(%[1]s)`, s.Message))
					}
				}
				g.addTest(g.purpose(p.title, s, v), steps[:at+1])
			}
		}
	}
}

func names(messages []suite.Message) (bare []suite.Message) {
	for _, m := range messages {
		bare = append(bare, suite.Message{Name: m.Name})
	}
	return bare
}
