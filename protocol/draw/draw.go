// Package draw writes a model as Graphviz DOT, plain or coloured by a run, and has Graphviz make an SVG of it.
package draw

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"bist/protocol/model"
)

const (
	green = `"#1a7f37"`
	amber = `"#b35900"`
	red   = `"#cf222e"`
	grey  = `"#8c959f"`
)

var escaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "&", "&amp;")

func quote(text string) string { return `"` + escaper.Replace(text) + `"` }

// DOT draws the graph. A drawing of state machines is itself a model, with the same tests.
func DOT(g *model.Graph, marks *Marks) []byte {
	var out bytes.Buffer
	out.WriteString("digraph model {\n  node [shape=box style=rounded fontname=Helvetica fontsize=11];\n  edge [fontname=Helvetica fontsize=10];\n")
	if marks != nil {
		fmt.Fprintf(&out, "  fontname=Helvetica;\n  label=%s;\n", quote(fmt.Sprintf(
			"%d of %d transitions passed (green); red failed, amber leads to the first failure, dashed was not taken", len(marks.Passed), len(g.Transitions))))
	}
	id := func(state int) string { return quote(g.StateName(state)) }
	for machine, m := range g.Machines {
		indent := "  "
		if len(g.Machines) > 1 {
			fmt.Fprintf(&out, "  subgraph %s {\n    label=%s;\n", quote("cluster_"+m.Name), quote(m.Name))
			indent = "    "
		}
		fmt.Fprintf(&out, "%s__start%d [shape=point];\n%[1]s__start%[2]d -> %s;\n", indent, machine, id(m.Initial))
		for state, s := range g.States {
			if s.Machine == machine {
				fmt.Fprintf(&out, "%s%s [%s];\n", indent, id(state), stateStyle(s))
			}
		}
		for _, e := range edges(g, machine, marks) {
			fmt.Fprintf(&out, "%s%s -> %s [label=%s%s];\n", indent, id(e.from), id(e.to), quote(e.label), e.style)
		}
		if len(g.Machines) > 1 {
			out.WriteString("  }\n")
		}
	}
	out.WriteString("}\n")
	return out.Bytes()
}

func stateStyle(s model.State) string {
	label := "label=" + quote(strings.TrimSuffix(s.Name+"\n"+s.Detail, "\n"))
	switch s.Shape {
	case model.Empty:
		return `label="" shape=circle width=0.12 tooltip=` + quote(s.Name)
	case model.Choice:
		return label + " shape=hexagon style=solid"
	case model.Final:
		return label + " shape=doublecircle"
	}
	return label
}

type edge struct {
	from, to     int
	style, label string
}

// edges draws the transitions that share their ends and their colour as one arrow, with a line for each.
func edges(g *model.Graph, machine int, marks *Marks) (all []edge) {
	places := map[edge]int{}
	for i, t := range g.Transitions {
		if g.States[t.From].Machine != machine {
			continue
		}
		label := t.Input
		if t.Output != "" {
			label += " / " + t.Output
		}
		key := edge{from: t.From, to: t.To, style: marks.style(i)}
		label += marks.steps(i)
		if at, seen := places[key]; seen {
			all[at].label += "\n" + label
		} else {
			places[key], key.label = len(all), label
			all = append(all, key)
		}
	}
	return all
}

// steps says where the failing path takes a transition.
func (m *Marks) steps(transition int) string {
	var steps []string
	for i := 0; m != nil && i < len(m.Path); i++ {
		if slices.Contains(m.Path[i], transition) {
			steps = append(steps, fmt.Sprint(i+1))
		}
	}
	if steps == nil {
		return ""
	}
	return "\n(step " + strings.Join(steps, ", ") + ")"
}

func (m *Marks) style(transition int) string {
	if m == nil {
		return ""
	}
	colour, more := grey, " style=dashed"
	if _, passed := slices.BinarySearch(m.Passed, transition); passed {
		colour, more = green, ""
	}
	if m.steps(transition) != "" {
		colour, more = amber, " penwidth=2.5"
	}
	if slices.Contains(m.Failed, transition) {
		colour, more = red, strings.TrimPrefix(more, " style=dashed")
	}
	return fmt.Sprintf(" color=%s fontcolor=%[1]s%s", colour, more)
}

// SVG lays a drawing out.
func SVG(ctx context.Context, dot []byte) ([]byte, error) {
	command := exec.CommandContext(ctx, "dot", "-Tsvg")
	command.Stdin = bytes.NewReader(dot)
	svg, err := command.Output()
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("an SVG needs Graphviz's dot program on PATH; install graphviz, or use --format dot")
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("dot failed: %s", bytes.TrimSpace(exit.Stderr))
	}
	return svg, err
}
