package tour

import (
	"math/rand/v2"
	"slices"

	"bist/protocol/network"
	"bist/protocol/queue"
)

func ofNetwork(p *network.Planner, triggerable []bool) Tour {
	const effort = 300_000 // transitions looked at, summed over the steps of all attempts
	random := rand.New(rand.NewPCG(1, 1))
	best := greedy(p, triggerable, random)
	bound := lowerBound(p.Network, triggerable, best.Length())
	for range min(effort/(1+best.Length()*len(triggerable)), 100) {
		if best.Length() <= bound {
			break
		}
		if t := greedy(p, triggerable, random); t.Length() < best.Length() {
			best = t
		}
	}
	best.Bound = min(bound, best.Length())
	if best.Length() > bound {
		best = improve(p, triggerable, best)
	}
	return best
}

// greedy always goes to the nearest transition left, preferring one after which its machine has more to do.
func greedy(p *network.Planner, triggerable []bool, random *rand.Rand) (tour Tour) {
	left, at := slices.Clone(triggerable), network.Initial
	rank := func(i int) int {
		t, rank := p.Transitions[i], random.IntN(100)
		switch {
		case t.From == t.To:
			rank += 200
		case slices.ContainsFunc(p.Leaving(t.To), func(next int) bool { return left[next] }):
			rank += 90
		}
		return rank
	}
	for {
		route, found := p.Nearest(at, func(t int) bool { return left[t] }, rank)
		if !found {
			return tour
		}
		if route.Reset || tour.Tests == nil {
			tour.Tests, at = append(tour.Tests, nil), network.Initial
		}
		last := len(tour.Tests) - 1
		tour.Tests[last] = append(tour.Tests[last], route.Inputs...)
		for _, input := range route.Inputs {
			move := p.Move(at, input)
			for _, t := range move.Fired {
				left[t] = false
			}
			at = move.To
		}
	}
}

// lowerBound uses the fact that a tour with r resets holds, for each machine, a tour of its own with r resets.
func lowerBound(n *network.Network, triggerable []bool, known int) int {
	shared := n.SharesInputs()
	inputs := func(resets int) (total int, feasible bool) {
		for machine := range n.Machines {
			problem, _ := postmanOf(n, machine, triggerable)
			problem.freeJumps = resets + 1
			plan, feasible := problem.solve()
			switch {
			case !feasible:
				return 0, false
			case shared:
				total = max(total, plan.cost)
			default:
				total += plan.cost
			}
		}
		return total, true
	}
	fewest, _ := inputs(known)
	for resets := 0; resets+fewest < known; resets++ {
		if total, feasible := inputs(resets); feasible {
			known = min(known, total+resets)
		}
	}
	return known
}

// progress is a point in the exact search.
type progress struct {
	state network.State
	left  string // a byte for each transition
}

type searchNode struct {
	progress
	before        *searchNode
	input, length int
}

const reset = -1

// improve is an A* search for a shorter tour. If it ends within its limit, the result is the shortest.
func improve(p *network.Planner, triggerable []bool, best Tour) Tour {
	const effort = 6_000_000 // bytes of progress made
	shared := p.SharesInputs()
	atLeast := func(left []byte) (inputs int) {
		for t, isLeft := range left {
			if isLeft == 1 && !shared && p.IsExternal(t) {
				inputs++
			}
		}
		return max(inputs, int(slices.Max(left)))
	}
	left := make([]byte, len(triggerable))
	for t, wanted := range triggerable {
		if wanted {
			left[t] = 1
		}
	}
	var open queue.Queue[*searchNode]
	open.Push(&searchNode{progress: progress{network.Initial, string(left)}}, 0)
	shortest, limit := map[progress]int{}, best.Length()
	for work := 0; open.Len() > 0; {
		at := open.Pop()
		if !slices.Contains([]byte(at.left), 1) {
			return Tour{at.tests(), at.length}
		}
		for input := reset; input < len(p.Inputs); input++ {
			if work += len(left) + 32; work > effort {
				return best
			}
			copy(left, at.left)
			next := &searchNode{before: at, input: input, length: at.length + 1}
			if input != reset {
				move := p.Move(at.state, input)
				if !p.Allows(move) {
					continue
				}
				for _, t := range move.Fired {
					left[t] = 0
				}
				next.state = move.To
			}
			next.left = string(left)
			total := next.length + atLeast(left)
			if length, seen := shortest[next.progress]; total < limit && (!seen || next.length < length) {
				shortest[next.progress] = next.length
				// Among equals, the node nearest to the end goes first.
				open.Push(next, float64(total)-float64(next.length)/float64(limit))
			}
		}
	}
	return Tour{best.Tests, limit}
}

func (n *searchNode) tests() [][]int {
	if n.before == nil {
		return [][]int{nil}
	}
	tests := n.before.tests()
	if n.input == reset {
		return append(tests, nil)
	}
	tests[len(tests)-1] = append(tests[len(tests)-1], n.input)
	return tests
}
