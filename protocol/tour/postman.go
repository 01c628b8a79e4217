package tour

import "slices"

// street is an edge that the walk must take at least once.
type street struct{ from, to, cost int }

// postman is the directed Chinese postman problem, with jumps back to the start. Every street is reachable from it.
//
// A walk enters each node as often as it leaves it, so the nodes with more streets in than out must send the
// difference to those with more out than in, over streets taken again or jumps. The cheapest such flow is the optimum.
// The walk need not end where it began: that is one free jump.
type postman struct {
	nodes, start int
	streets      []street
	freeJumps    int
	paidJumps    int // each costs 1
}

// plan says how often each street is taken and each node jumped from.
type plan struct {
	cost         int
	takes, jumps []int
}

func (p postman) solve() (result plan, feasible bool) {
	source, sink, hub := p.nodes, p.nodes+1, p.nodes+2
	f := flow{leaving: make([][]int, p.nodes+3)}
	surplus := make([]int, p.nodes)
	for _, s := range p.streets {
		result.takes = append(result.takes, f.add(s.from, s.to, unlimited, s.cost))
		surplus[s.to]++
		surplus[s.from]--
		result.cost += s.cost
	}
	needed := 0
	for node, amount := range surplus {
		result.jumps = append(result.jumps, f.add(node, hub, unlimited, 0))
		if amount > 0 {
			f.add(source, node, amount, 0)
			needed += amount
		} else if amount < 0 {
			f.add(node, sink, -amount, 0)
		}
	}
	f.add(hub, p.start, p.freeJumps, 0)
	f.add(hub, p.start, p.paidJumps, 1)
	sent, cost := f.solve(source, sink)
	result.cost += cost
	for i, arc := range result.takes {
		result.takes[i] = 1 + f.carried(arc)
	}
	for node, arc := range result.jumps {
		result.jumps[node] = f.carried(arc)
	}
	return result, sent == needed
}

// walks follows a plan by Hierholzer's algorithm, and cuts the circuit at its jumps. It returns streets by number.
func (p postman) walks(plan plan) (walks [][]int) {
	const jump = -1
	leaving := make([][]int, p.nodes)
	for i, s := range p.streets {
		leaving[s.from] = append(leaving[s.from], slices.Repeat([]int{i}, plan.takes[i])...)
	}
	for node, count := range plan.jumps {
		leaving[node] = append(leaving[node], slices.Repeat([]int{jump}, count)...)
	}
	var stack, circuit []int
	for {
		node := p.start
		if len(stack) > 0 && stack[len(stack)-1] != jump {
			node = p.streets[stack[len(stack)-1]].to
		}
		if len(leaving[node]) > 0 {
			stack, leaving[node] = append(stack, leaving[node][0]), leaving[node][1:]
		} else if len(stack) > 0 {
			stack, circuit = stack[:len(stack)-1], append(circuit, stack[len(stack)-1])
		} else {
			break
		}
	}
	slices.Reverse(circuit)
	// What follows the last jump is a round trip from the start, so it can lead the first walk.
	last := len(circuit)
	for last > 0 && circuit[last-1] != jump {
		last--
	}
	var walk []int
	for _, street := range slices.Concat(circuit[last:], circuit[:last], []int{jump}) {
		if street != jump {
			walk = append(walk, street)
		} else if walk != nil {
			walks, walk = append(walks, walk), nil
		}
	}
	return walks
}
