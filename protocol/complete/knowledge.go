package complete

import (
	"slices"

	"bist/protocol/mealy"
)

// class is a set of test prefixes that are proven to reach one state of any implementation that passes the tests.
// Classes 0 to n-1, the basis, stand for the model's states. Every other class hangs in a tree below one of them.
type class = int32

const unknown class = -1

// knowledge is the tests so far, folded by what they prove.
type knowledge struct {
	*mealy.Table
	states int
	access [][]int

	child  []class   // by class and input
	tried  [][]int32 // the inputs that have a child
	state  []int32   // the model's state
	parent []class   // outside the basis
	via    []int32   // the input from the parent
	ends   [][]int   // the tests that end in the class, and so can go on from it without a reset

	proven [][]int32 // for each state, the cells of the proven transitions into it
	tests  [][]int
	size   int // inputs, plus one for each test

	toward []int32 // scratch for wayIn
	queue  []class
}

func newKnowledge(m *mealy.Table) *knowledge {
	k := &knowledge{Table: m, states: m.States()}
	access, order := m.Access()
	k.access, k.proven, k.toward = access, make([][]int32, k.states), slices.Repeat([]int32{-1}, k.states)
	for state := range k.states {
		k.newClass(state, unknown, 0)
	}
	inner := make([]bool, k.states)
	for _, state := range order[1:] {
		last := len(access[state]) - 1
		from := m.After(0, access[state][:last])
		k.link(class(from), access[state][last], class(state))
		inner[from] = true
	}
	for _, state := range order {
		if !inner[state] {
			k.ends[state] = []int{k.newTest(state)}
		}
	}
	return k
}

func (k *knowledge) newClass(state int, parent class, via int) class {
	for range k.Inputs {
		k.child = append(k.child, unknown)
	}
	k.state, k.parent, k.via, k.ends = append(k.state, int32(state)), append(k.parent, parent), append(k.via, int32(via)), append(k.ends, nil)
	k.tried = append(k.tried, nil)
	return class(len(k.state) - 1)
}

func (k *knowledge) newTest(state int) int {
	k.tests = append(k.tests, slices.Clone(k.access[state]))
	k.size += 1 + len(k.access[state])
	return len(k.tests) - 1
}

func (k *knowledge) inBasis(c class) bool { return c != unknown && int(c) < k.states }

func (k *knowledge) next(c class, input int) class { return k.child[int(c)*k.Inputs+input] }

func (k *knowledge) link(from class, input int, to class) {
	cell := int(from)*k.Inputs + input
	if k.child[cell] == unknown {
		k.tried[from] = append(k.tried[from], int32(input))
	}
	k.child[cell] = to
	if k.inBasis(to) {
		k.proven[to] = append(k.proven[to], int32(cell))
	} else {
		k.parent[to], k.via[to] = from, int32(input)
	}
}

// apart reports whether the tests get different outputs from two classes. The first must be outside the basis, or the
// walk could circle for ever.
func (k *knowledge) apart(a, b class) bool {
	x, y := int(k.state[a])*k.Inputs, int(k.state[b])*k.Inputs
	if x == y {
		return false
	}
	for _, i := range k.tried[a] {
		input := int(i)
		if d := k.next(b, input); d != unknown && (k.Output[x+input] != k.Output[y+input] || k.apart(k.next(a, input), d)) {
			return true
		}
	}
	return false
}

// way is the cheapest means of bringing a test into a class.
type way struct {
	from   class // where a test ends that can go on, or unknown for a new test
	inputs []int // from there, or from the basis state for a new test
	basis  class
	cost   int
}

// wayIn searches backwards from a class, along proven transitions only, for the end of a test.
func (k *knowledge) wayIn(c class) way {
	var tail []int
	for ; !k.inBasis(c) && len(k.ends[c]) == 0; c = k.parent[c] {
		tail = append(tail, int(k.via[c]))
	}
	slices.Reverse(tail)
	if len(k.ends[c]) > 0 {
		return way{from: c, inputs: tail, cost: len(tail)}
	}
	best := way{unknown, tail, c, 1 + len(k.access[c]) + len(tail)}
	k.queue = append(k.queue[:0], c)
	k.toward[c] = 0
search:
	for head, distance := 0, 1; distance <= len(k.access[c]); distance++ {
		for last := len(k.queue); head < last; head++ {
			for _, cell := range k.proven[k.queue[head]] {
				from := cell / int32(k.Inputs)
				if k.toward[from] >= 0 {
					continue
				}
				k.toward[from], k.queue = cell, append(k.queue, from)
				if len(k.ends[from]) > 0 {
					best = way{from: from, cost: distance + len(tail)}
					for at := from; at != c; at = k.child[k.toward[at]] {
						best.inputs = append(best.inputs, int(k.toward[at])%k.Inputs)
					}
					best.inputs = append(best.inputs, tail...)
					break search
				}
			}
		}
	}
	for _, visited := range k.queue {
		k.toward[visited] = -1
	}
	return best
}

// apply makes sure that some test gives the inputs in a class, and returns the class that they lead to.
func (k *knowledge) apply(c class, inputs []int) class {
	for len(inputs) > 0 && k.next(c, inputs[0]) != unknown {
		c, inputs = k.next(c, inputs[0]), inputs[1:]
	}
	if len(inputs) == 0 {
		return c
	}
	w := k.wayIn(c)
	var test int
	if w.from == unknown {
		test = k.newTest(int(w.basis))
	} else {
		last := len(k.ends[w.from]) - 1
		test, k.ends[w.from] = k.ends[w.from][last], k.ends[w.from][:last]
	}
	k.tests[test] = append(append(k.tests[test], w.inputs...), inputs...)
	k.size += len(w.inputs) + len(inputs)
	for _, input := range inputs {
		state, _ := k.Step(int(k.state[c]), input)
		next := k.newClass(state, c, input)
		k.link(c, input, next)
		c = next
	}
	k.ends[c] = append(k.ends[c], test)
	return c
}

// prove records that a transition leads to the model's target, and folds what followed it into that state.
func (k *knowledge) prove(from class, input int) {
	c := k.next(from, input)
	k.link(from, input, k.state[c])
	k.fold(c, k.state[c])
}

func (k *knowledge) fold(c, into class) {
	k.ends[into], k.ends[c] = append(k.ends[into], k.ends[c]...), nil
	for input := range k.Inputs {
		switch below, there := k.next(c, input), k.next(into, input); {
		case below == unknown:
		case there == unknown:
			k.link(into, input, below)
		default:
			k.fold(below, there)
		}
	}
}
