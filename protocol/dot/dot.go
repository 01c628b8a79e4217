// Package dot reads Mealy machines, Moore machines and communicating machines from Graphviz DOT.
//
// A Moore machine becomes a Mealy machine whose transitions give their target's output. Clusters that no edge joins are
// communicating machines; other clusters only group the drawing. What it returns is deterministic.
package dot

import (
	"cmp"
	"fmt"
	"slices"

	"bist/protocol/model"
)

type stateKey struct {
	machine int
	node    *node
}

type reader struct {
	*drawing
	graph    *model.Graph
	machines map[int]int // by cluster; nil where the file holds one machine
	states   map[stateKey]int
}

// Parse reads the text of a DOT file.
func Parse(file, text string) (*model.Graph, error) {
	d, err := parse(file, text)
	if err != nil {
		return nil, err
	}
	r := reader{drawing: d, graph: &model.Graph{File: file}, states: map[stateKey]int{}}
	var starts, edges []edge
	for _, e := range d.edges {
		if isStart(e) {
			starts = append(starts, e)
		} else {
			edges = append(edges, e)
		}
	}
	if len(edges) == 0 {
		return nil, r.graph.Refuse(1, `the model has no transitions; draw one as s0 -> s1 [label="input/output"]`)
	}
	r.findMachines(starts, edges)
	for _, n := range d.nodes {
		marksStart := n.isStartMark() || slices.ContainsFunc(starts, func(e edge) bool { return e.from == n })
		if machine, ok := r.machines[n.cluster]; !marksStart && (ok || r.machines == nil) {
			r.state(machine, n, n.line)
		}
	}
	if err := r.addTransitions(edges); err != nil {
		return nil, err
	}
	return r.graph, r.setInitialStates(starts)
}

func isStart(e edge) bool {
	shape := unquote(e.from.attributes["shape"])
	hidden := slices.Contains([]string{"point", "none", "plain", "plaintext"}, shape) || e.from.attributes.isInvisible()
	return e.from.isStartMark() || hidden && len(e.text) == 0
}

// home returns the cluster that an edge belongs to.
func home(e edge) int {
	if e.cluster != noCluster {
		return e.cluster
	}
	return e.to.cluster
}

// findMachines tells communicating machines from one machine drawn in groups.
// Clusters that each have a start edge are machines even if they reuse a state's name.
func (r *reader) findMachines(starts, edges []edge) {
	machines := map[int]int{}
	apart, eachStarts := true, true
	for _, e := range edges {
		cluster := home(e)
		apart = apart && cluster != noCluster && e.from.cluster == cluster && e.to.cluster == cluster
		if _, seen := machines[cluster]; !seen {
			machines[cluster] = len(machines)
			eachStarts = eachStarts && cluster != noCluster && slices.ContainsFunc(starts, func(s edge) bool { return home(s) == cluster })
		}
	}
	if len(machines) == 1 || !apart && !eachStarts {
		r.graph.Machines = make([]model.Machine, 1)
		return
	}
	r.machines = machines
	r.graph.Machines = make([]model.Machine, len(machines))
	for cluster, machine := range machines {
		r.graph.Machines[machine].Name = cmp.Or(clusterPrefix.ReplaceAllString(r.clusters[cluster], ""), fmt.Sprint("machine", machine+1))
	}
}

func (r *reader) state(machine int, n *node, line int) int {
	key := stateKey{machine, n}
	if _, seen := r.states[key]; !seen {
		r.states[key] = len(r.graph.States)
		r.graph.States = append(r.graph.States, model.State{Name: n.name, Machine: machine, Line: line})
	}
	return r.states[key]
}

func (r *reader) addTransitions(edges []edge) error {
	moore := map[int]bool{}
	for _, e := range edges {
		if _, hasOutput := mooreOutput(e.to); hasOutput && mealyLabel(e) == nil {
			moore[r.machines[home(e)]] = true
		}
	}
	type use struct {
		state int
		input string
	}
	drawn := map[use]model.Transition{}
	for _, e := range edges {
		machine := r.machines[home(e)]
		from, to := r.state(machine, e.from, e.line), r.state(machine, e.to, e.line)
		pairs := mealyLabel(e)
		if moore[machine] {
			output, ok := mooreOutput(e.to)
			if !ok {
				return r.graph.Refuse(e.to.line, fmt.Sprintf(`state %s of this Moore machine has no output; label it "%[1]s|output"`, e.to.name))
			}
			r.graph.States[to].Detail, pairs = output, nil
			for _, input := range e.text {
				pairs = append(pairs, symbols{input, output})
			}
		}
		if len(pairs) == 0 {
			return r.graph.Refuse(e.line, fmt.Sprintf(`the transition from state %s to %s needs a label of the form "input/output", not %s`,
				e.from.name, e.to.name, cmp.Or(e.label, "none")))
		}
		for _, pair := range pairs {
			t := model.Transition{From: from, To: to, Input: pair.input, Output: pair.output, Line: e.line}
			first, repeated := drawn[use{from, t.Input}]
			switch {
			case t.Input == model.Silence:
				return r.graph.Refuse(e.line, fmt.Sprintf("state %s has a transition without an input, which no test could control", e.from.name))
			case !repeated:
				drawn[use{from, t.Input}] = t
				r.graph.Transitions = append(r.graph.Transitions, t)
			case first.To != t.To || first.Output != t.Output:
				return r.graph.Refuse(e.line, fmt.Sprintf(
					"state %s is nondeterministic: input %s gives %s and leads to %s here, but gives %s and leads to %s on line %d",
					r.graph.StateName(from), t.Input, t.Output, e.to.name, first.Output, r.graph.States[first.To].Name, first.Line))
			}
		}
	}
	return nil
}

func (r *reader) setInitialStates(starts []edge) error {
	marked := map[int]edge{}
	for _, e := range starts {
		machine, ok := r.machines[home(e)]
		if !ok && r.machines != nil {
			return r.graph.Refuse(e.line, fmt.Sprintf("initial state %s has no transitions in any machine", e.to.name))
		}
		if first, seen := marked[machine]; seen && first.to != e.to {
			return r.graph.Refuse(e.line, fmt.Sprintf("state %s is a second initial state, after %s on line %d; "+
				"communicating machines each need a cluster that no edge leaves", e.to.name, first.to.name, first.line))
		}
		marked[machine] = e
	}
	for machine := range r.graph.Machines {
		initial := slices.IndexFunc(r.graph.States, func(s model.State) bool { return s.Machine == machine })
		if e, ok := marked[machine]; ok {
			initial = r.state(machine, e.to, e.line)
		}
		r.graph.Machines[machine].Initial = initial
	}
	return nil
}
