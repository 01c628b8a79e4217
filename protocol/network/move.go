package network

import (
	"slices"
	"strings"
)

// Kind says how far the model defines a move.
type Kind uint8

// The kinds of moves, from the best defined to the worst.
const (
	Defined Kind = iota
	Assumed      // a signal was dropped because no machine was ready for it, or went to several that were
	Refused      // no machine takes the input
	Endless      // the machines never stop signalling
)

// Move is the effect of one external input.
type Move struct {
	To     State
	Output int32
	Kind   Kind
	Fired  []int32 // the transitions taken, in order
	snag   int     // the symbol that made the move Assumed
}

// Fault is one wrong transition: it leads to Target, and sends Signal in place of its first signal.
type Fault struct {
	Transition, Target int32
	Signal             int32 // or SameSignal, or LostSignal
}

// The values of Fault.Signal that name no signal.
const (
	SameSignal = -1
	LostSignal = -2
)

var refused = &Move{Kind: Refused, To: none}

// Move gives an external input. The result is shared. A Refused move has no target: see After.
func (n *Network) Move(s State, input int) *Move {
	if n.moves[s] == nil {
		n.moves[s] = make([]*Move, len(n.Inputs))
	}
	if n.moves[s][input] == nil {
		move := refused
		if m := n.run(s, input, Fault{Transition: none}); m.Kind != Refused {
			move = new(m)
		}
		n.moves[s][input] = move
	}
	return n.moves[s][input]
}

// After returns what an implementation with a fault, if one is given, does on an input. It ignores a refused one.
func (n *Network) After(s State, input int, fault *Fault) (to State, output int32) {
	move := n.Move(s, input)
	switch {
	case move.Kind == Refused:
		return s, Silent
	case fault == nil || !slices.Contains(move.Fired, fault.Transition):
		return move.To, move.Output
	case n.Single():
		return n.With(s, int(fault.Target)), move.Output
	}
	faulty := n.run(s, input, *fault)
	return faulty.To, faulty.Output
}

// SignalFaults returns the ways in which a transition can lose its signal, or send another of its machine's.
func (n *Network) SignalFaults(transition int) (faults []Fault) {
	own := n.rules[transition]
	if len(own.signals) == 0 {
		return nil
	}
	others := []int{LostSignal}
	for _, r := range n.rules {
		if r.machine == own.machine && len(r.signals) > 0 && r.signals[0] != own.signals[0] {
			others = appendNew(others, r.signals[0])
		}
	}
	for _, signal := range others {
		faults = append(faults, Fault{int32(transition), int32(own.to), int32(signal)})
	}
	return faults
}

func (n *Network) run(s State, input int, fault Fault) Move {
	const endlessAfter = 1000 // signals
	locals := n.scratch
	copy(locals, n.Locals(s))
	move := Move{snag: none}
	var outputs []string
	for queue, delivered := []int{input}, 0; len(queue) > 0; queue, delivered = queue[1:], delivered+1 {
		if delivered == endlessAfter {
			slices.Sort(move.Fired)
			return Move{To: s, Output: none, Kind: Endless, Fired: slices.Clone(slices.Compact(move.Fired))}
		}
		before := len(move.Fired)
		for _, machine := range n.takers[queue[0]] {
			transition := n.takes[locals[machine]][queue[0]]
			if transition == none {
				continue
			}
			r := n.rules[transition]
			if transition == int(fault.Transition) {
				r = r.with(fault)
			}
			locals[machine], move.Fired = int32(r.to), append(move.Fired, int32(transition))
			queue, outputs = append(queue, r.signals...), append(outputs, r.outputs...)
		}
		if len(move.Fired) == 0 {
			return *refused
		}
		if len(move.Fired) != before+1 && move.Kind == Defined {
			move.Kind, move.snag = Assumed, queue[0]
		}
	}
	key := strings.Join(outputs, "\x00")
	if _, seen := n.outputNumbers[key]; !seen {
		n.outputNumbers[key], n.outputs = int32(len(n.outputs)), append(n.outputs, outputs)
	}
	move.To, move.Output = n.number(locals), n.outputNumbers[key]
	return move
}

func (r rule) with(fault Fault) rule {
	r.to = int(fault.Target)
	switch fault.Signal {
	case SameSignal:
	case LostSignal:
		r.signals = r.signals[1:]
	default:
		r.signals = append([]int{int(fault.Signal)}, r.signals[1:]...)
	}
	return r
}
