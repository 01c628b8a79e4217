package network

import "bist/protocol/mealy"

// Product returns the reachable global states as one machine, with the global state of each of its rows.
// It gives up, with nil, beyond limit states.
func (n *Network) Product(limit int) (*mealy.Table, []State) {
	table := &mealy.Table{Inputs: len(n.Inputs)}
	states, rows := []State{Initial}, map[State]int32{Initial: 0}
	for row := 0; row < len(states); row++ {
		for input := range n.Inputs {
			next, output := int32(mealy.Undefined), int32(mealy.Undefined)
			if move := n.Move(states[row], input); move.Kind <= Assumed {
				if _, seen := rows[move.To]; !seen {
					rows[move.To], states = int32(len(states)), append(states, move.To)
				}
				next, output = rows[move.To], move.Output
			}
			table.Next, table.Output = append(table.Next, next), append(table.Output, output)
		}
		if len(states) > limit {
			return nil, nil
		}
	}
	return table, states
}

// LocalClasses numbers the machines' states so that two get the same number just when they are of one machine, and
// take and send the same symbols for ever after.
func (n *Network) LocalClasses() []int32 {
	table := &mealy.Table{Inputs: len(n.symbols) + 1}
	outputs := map[string]int32{}
	for state, row := range n.takes {
		for _, transition := range row {
			next, output := int32(mealy.Undefined), int32(mealy.Undefined)
			if transition != none {
				t := n.Transitions[transition]
				if _, seen := outputs[t.Output]; !seen {
					outputs[t.Output] = int32(len(outputs))
				}
				next, output = int32(t.To), outputs[t.Output]
			}
			table.Next, table.Output = append(table.Next, next), append(table.Output, output)
		}
		// A last column keeps the machines apart.
		table.Next, table.Output = append(table.Next, mealy.Undefined), append(table.Output, int32(n.States[state].Machine))
	}
	class, _ := table.Classes()
	return class
}
