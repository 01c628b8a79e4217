package uio

import (
	"encoding/binary"
	"math"
	"slices"

	"bist/protocol/network"
	"bist/protocol/queue"
)

// sequence is the outcome of the search for a UIO sequence.
type sequence struct {
	inputs    []int // tell the state from as many of the others as were found possible
	unique    bool  // from all of them
	exhausted bool  // no sequence is unique
}

// identifier searches for UIO sequences, and remembers them.
type identifier struct {
	*network.Planner
	known map[string]sequence
}

type searchNode struct {
	state  network.State
	others []network.State // those that have answered alike so far, sorted
	merged int             // how many have joined state, and so can never be told from it
	inputs []int
}

func (n searchNode) key() string {
	key := binary.AppendUvarint(make([]byte, 0, 2*len(n.others)+4), uint64(n.state))
	for _, other := range n.others {
		key = binary.AppendUvarint(key, uint64(other))
	}
	return string(key)
}

// identify finds inputs to which a global state answers as none of the others does. These differ from it in one
// machine, so that machine's inputs are tried first, then its neighbours' too. With a fault, the others have it.
func (id *identifier) identify(machine int, state network.State, others []network.State, fault *network.Fault) sequence {
	slices.Sort(others)
	start := searchNode{state: state, others: slices.Compact(others)}
	best, seen := id.known[start.key()]
	if seen && fault == nil {
		return best
	}
	best = sequence{}
	fewest := len(start.others)
	for _, inputs := range id.Neighbourhoods(machine) {
		s, left := id.search(start, inputs, fault)
		if left < fewest {
			best, fewest = s, left
		}
		// A wider search would run out of time even sooner.
		if best.exhausted = s.exhausted; s.unique || !s.exhausted {
			break
		}
	}
	if fault == nil {
		id.known[start.key()] = best
	}
	return best
}

// search goes best first. Sequences that merge no state come before all that do, so running out of them proves that
// there is no UIO sequence.
func (id *identifier) search(start searchNode, inputs []int, fault *network.Fault) (best sequence, fewest int) {
	effort := 4_000_000 // steps of any state
	if !id.Single() {
		effort = 6_000
	}
	var open queue.Queue[searchNode]
	open.Push(start, 0)
	seen := map[string]bool{start.key(): true}
	fewest = len(start.others)
	for open.Len() > 0 && effort > 0 {
		at := open.Pop()
		if at.merged > 0 && !best.exhausted {
			best.exhausted, effort = true, min(effort, 20_000)
		}
		if at.merged >= fewest {
			return best, fewest
		}
		for _, input := range inputs {
			effort -= 1 + len(at.others)
			next, allowed := id.advance(at, input, fault)
			if !allowed {
				continue
			}
			if left := next.merged + len(next.others); left < fewest {
				best.inputs, fewest = next.inputs, left
			}
			if fewest == 0 {
				return sequence{inputs: best.inputs, unique: true}, 0
			}
			if key := next.key(); len(next.others) > 0 && !seen[key] {
				seen[key] = next.merged == 0 || best.exhausted
				const mergedLast = 1e6
				open.Push(next, mergedLast*float64(next.merged)+float64(len(next.inputs))+math.Log2(float64(len(next.others))))
			}
		}
	}
	best.exhausted = best.exhausted || open.Len() == 0
	return best, fewest
}

func (id *identifier) advance(at searchNode, input int, fault *network.Fault) (next searchNode, allowed bool) {
	move := id.Move(at.state, input)
	if !id.Allows(move) {
		return next, false
	}
	next = searchNode{state: move.To, merged: at.merged, inputs: append(slices.Clip(at.inputs), input)}
	for _, other := range at.others {
		switch to, output := id.After(other, input, fault); {
		case output != move.Output:
		case to == move.To:
			next.merged++
		default:
			next.others = append(next.others, to)
		}
	}
	slices.Sort(next.others)
	next.others = slices.Compact(next.others)
	return next, true
}
