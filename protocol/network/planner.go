package network

import (
	"slices"

	"bist/protocol/queue"
)

// Route is a way to fire a transition: its last input does.
type Route struct {
	Reset  bool // it starts from the initial state
	Inputs []int
}

// Planner finds ways to fire transitions, looking at as few global states as it can.
// It avoids Assumed moves wherever it finds another way.
type Planner struct {
	*Network
	estimate *estimate
	initial  map[int]search // by transition, from the initial state
}

// search is the outcome of looking for a way to a transition.
type search struct {
	inputs    []int
	worst     Kind // of the moves that were allowed
	exhausted bool // there is no way
}

// NewPlanner returns a planner for the network.
func (n *Network) NewPlanner() *Planner { return &Planner{n, n.newEstimate(), map[int]search{}} }

// Way returns inputs that fire a transition after a reset. Without any, certain says that there are none.
func (p *Planner) Way(transition int) (inputs []int, certain bool) {
	s := p.fromInitial(transition)
	return s.inputs, s.exhausted
}

// Allows reports whether tests may make a move: it is Defined, or fires a transition that has no Defined way.
func (p *Planner) Allows(move *Move) bool {
	return move.Kind == Defined || move.Kind == Assumed && slices.ContainsFunc(move.Fired, func(t int32) bool {
		return p.fromInitial(int(t)).worst == Assumed
	})
}

func (p *Planner) fromInitial(transition int) search {
	s, done := p.initial[transition]
	if !done {
		for _, worst := range []Kind{Defined, Assumed} {
			if worst == Defined && p.isAlwaysShared(transition) {
				continue
			}
			if s = p.search(Initial, transition, worst, true); s.inputs == nil {
				s = p.search(Initial, transition, worst, false)
			}
			if s.inputs != nil {
				break
			}
		}
		p.initial[transition] = s
	}
	return s
}

// isAlwaysShared reports whether another machine takes the transition's input in each of its states.
func (n *Network) isAlwaysShared(transition int) bool {
	r := n.rules[transition]
	return slices.ContainsFunc(n.takers[r.symbol], func(machine int) bool {
		for state, s := range n.States {
			if s.Machine == machine && n.takes[state][r.symbol] == none {
				return false
			}
		}
		return machine != r.machine
	})
}

// Nearest returns a short route to any wanted transition. Among equally near ones it takes the highest rank.
func (p *Planner) Nearest(from State, wanted func(transition int) bool, rank func(transition int) int) (Route, bool) {
	if p.Single() {
		return p.breadthFirst(from, wanted, rank)
	}
	p.estimate.from(from)
	var targets []int
	distance, ranks := make([]int, len(p.rules)), make([]int, len(p.rules))
	for t := range p.rules {
		if wanted(t) {
			targets, distance[t], ranks[t] = append(targets, t), p.estimate.distance(t), rank(t)
		}
	}
	slices.SortStableFunc(targets, func(a, b int) int {
		if distance[a] != distance[b] {
			return distance[a] - distance[b]
		}
		return ranks[b] - ranks[a]
	})
	for _, t := range targets {
		fresh := p.fromInitial(t)
		if fresh.inputs == nil {
			continue
		}
		if onward := p.Onward(from, t); onward != nil && len(onward) <= len(fresh.inputs)+1 {
			return Route{Inputs: onward}, true
		}
		return Route{from != Initial, fresh.inputs}, true
	}
	return Route{}, false
}

// Onward returns inputs that fire a transition without a reset, or nil if it finds none quickly.
func (p *Planner) Onward(from State, transition int) []int {
	return p.search(from, transition, p.fromInitial(transition).worst, true).inputs
}

// step is a node of a search tree.
type step struct {
	state  State
	before *step
	input  int
	length int
}

func (s *step) then(input int, to State) *step { return &step{to, s, input, s.length + 1} }

func (s *step) route() (r Route) {
	for ; s.before != nil; s = s.before {
		r.Inputs = append(r.Inputs, s.input)
	}
	slices.Reverse(r.Inputs)
	r.Reset = s.length > 0
	return r
}

func (p *Planner) breadthFirst(from State, wanted func(int) bool, rank func(int) int) (Route, bool) {
	seen := map[State]bool{from: true}
	for level := []*step{{state: from}}; len(level) > 0; {
		var next []*step
		var best *step
		bestRank := 0
		for _, at := range level {
			for input := range p.Inputs {
				move := p.Move(at.state, input)
				if move.Kind != Defined {
					continue
				}
				if t := int(move.Fired[0]); wanted(t) && (best == nil || rank(t) > bestRank) {
					best, bestRank = at.then(input, move.To), rank(t)
				}
				if !seen[move.To] {
					seen[move.To], next = true, append(next, at.then(input, move.To))
				}
			}
		}
		if best != nil {
			return best.route(), true
		}
		if !seen[Initial] {
			seen[Initial], next = true, append(next, &step{length: 1})
		}
		level = next
	}
	return Route{}, false
}

// search goes best first, by the estimate. A focused search gives inputs only to the machines on the estimate's way,
// and to those that were not ready for a signal.
func (p *Planner) search(from State, target int, worst Kind, focused bool) search {
	if p.Single() {
		route, found := p.breadthFirst(from, func(t int) bool { return t == target }, func(int) int { return 0 })
		return search{inputs: route.Inputs, exhausted: !found}
	}
	const statesToTry = 3000
	var open queue.Queue[*step]
	open.Push(&step{state: from}, 0)
	seen := map[State]bool{from: true}
	for open.Len() > 0 && len(seen) < statesToTry {
		at := open.Pop()
		var machines []int
		if p.estimate.from(at.state); p.estimate.transition[target] == never {
			continue
		} else if focused {
			machines = p.estimate.helpers(nil, int32(target), map[int32]bool{})
		} else {
			machines = p.influences(target, worst)
		}
		var fresh []*step
		for i := 0; i < len(machines); i++ {
			for _, input := range p.inputsOf[machines[i]] {
				move := p.Move(at.state, input)
				if move.Kind == Assumed && worst == Defined {
					for _, late := range p.takers[move.snag] {
						machines = appendNew(machines, late)
					}
				}
				switch {
				case move.Kind > worst:
				case slices.Contains(move.Fired, int32(target)):
					return search{inputs: at.then(input, move.To).route().Inputs, worst: worst}
				case !seen[move.To]:
					seen[move.To], fresh = true, append(fresh, at.then(input, move.To))
				}
			}
		}
		for _, next := range fresh {
			p.estimate.from(next.state)
			open.Push(next, float64(next.length+3*p.estimate.distance(target)))
		}
	}
	return search{worst: worst, exhausted: open.Len() == 0 && !focused}
}

// influences returns the machines whose inputs bear on whether a transition can fire. Where signals may be dropped,
// a machine that only receives has no say.
func (p *Planner) influences(transition int, worst Kind) []int {
	machines := []int{p.MachineOf(transition)}
	for i := 0; i < len(machines); i++ {
		for _, peer := range p.peers[machines[i]] {
			if worst == Defined || p.sendsTo(peer, machines[i]) {
				machines = appendNew(machines, peer)
			}
		}
	}
	return machines
}

func (n *Network) sendsTo(sender, receiver int) bool {
	return slices.ContainsFunc(n.rules, func(r rule) bool {
		return r.machine == sender && slices.ContainsFunc(r.signals, func(s int) bool { return slices.Contains(n.takers[s], receiver) })
	})
}
