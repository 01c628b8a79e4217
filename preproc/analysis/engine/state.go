package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
	"bist/preproc/syntax"
)

// state stands for a set of paths to one point.
type state struct {
	slots []value // of all active frames
	cells []cell  // sorted by base and offset, without overlap; memory that has none is set, to an unknown value
	facts []fact  // sorted by symbol

	trace     eventID // the last step of its shortest path
	lastGuess eventID // the last undecided branch that was not a loop's test
	// lastDeepGuess is the last one on anything but an integer parameter or the outside world.
	lastDeepGuess eventID
	length        int32
	// share is the part of the function's calls that come this way, taking each undecided branch on its inputs as even.
	share float64
	// chosenAmong has the bits of the merges among whose paths a branch has since chosen.
	chosenAmong uint64
	// shaky marks a state that rests on an assumption, so that its faults are never errors.
	shaky bool
	// doubted marks one whose paths are all unlikely to be taken, and ended one whose paths have all made a call
	// that may not return.
	doubted, ended bool
	// forgetful marks one that dropped cells for room, and looped one that skipped laps of a loop.
	forgetful, looped bool

	print fingerprint
}

// Shares that count as all calls, and as half of them.
const nearlyAll, half = 0.99, 0.49

type status uint8

const (
	owned   status = 1 << iota // a block or a stream that this code must release
	escaped                    // code or pointers that the engine does not follow can reach the object
	written                    // through this parameter
	freed
	expired // a local whose scope has ended
	absent  // a parameter that is null, to which nothing is owed
	inexact // the domain has lost something that a branch found out
)

// fact is what one state knows of a symbol.
type fact struct {
	domain
	sym      sym
	tested   eventID // the branch that narrowed the domain, or silent
	released eventID // where it was freed or expired, or silent
	status   status
}

func (f *fact) isNull() bool { return f.low == 0 && f.high == 0 || f.status&absent != 0 }

func (m *machine) clone(s *state) *state {
	c := &state{}
	if n := len(m.spare); n > 0 {
		c, m.spare = m.spare[n-1], m.spare[:n-1]
	}
	slots, cells, facts := c.slots, c.cells, c.facts
	*c = *s
	c.slots, c.cells, c.facts = append(slots[:0], s.slots...), append(cells[:0], s.cells...), append(facts[:0], s.facts...)
	return c
}

func (m *machine) discard(states ...*state) { m.spare = append(m.spare, states...) }

func (s *state) searchFacts(id sym) int {
	low, high := 0, len(s.facts)
	for low < high {
		if middle := (low + high) / 2; s.facts[middle].sym < id {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// fact returns what is known of a symbol, or nil. The pointer is good until the next fact is added.
func (s *state) fact(id sym) *fact {
	if i := s.searchFacts(id); i < len(s.facts) && s.facts[i].sym == id {
		return &s.facts[i]
	}
	return nil
}

func (s *state) has(id sym, wanted status) bool {
	f := s.fact(id)
	return f != nil && f.status&wanted != 0
}

func (m *machine) learn(s *state, id sym) *fact {
	i := s.searchFacts(id)
	if i == len(s.facts) || s.facts[i].sym != id {
		s.facts = slices.Insert(s.facts, i, fact{sym: id, domain: m.symbols[id].domain})
	}
	return &s.facts[i]
}

// domain returns the numbers that a value can be.
func (m *machine) domain(s *state, v value) domain {
	switch {
	case v.sym == number:
		return between(v.offset, v.offset)
	case v.sym < number:
		return anything
	}
	return m.symbolDomain(s, v.sym).shifted(v.offset)
}

func (m *machine) symbolDomain(s *state, id sym) domain {
	symbol := &m.symbols[id]
	d := symbol.domain
	if f := s.fact(id); f != nil {
		d = f.domain
	}
	computed := anything
	switch {
	case symbol.kind == predicate:
		if holds, decided := symbol.condition().decide(m.symbolDomain(s, symbol.a)); decided {
			computed = between(syntax.Truth(holds), syntax.Truth(holds))
		}
	case symbol.kind != term:
		return d
	case symbol.op == ir.Multiply && symbol.b == number:
		computed = m.symbolDomain(s, symbol.a).scaled(symbol.x)
	case symbol.op == ir.Add:
		computed = m.symbolDomain(s, symbol.a).sum(m.symbolDomain(s, symbol.b))
	case symbol.op == ir.Subtract:
		computed = m.symbolDomain(s, symbol.a).sum(m.symbolDomain(s, symbol.b).scaled(-1))
	case symbol.op == ir.Convert:
		if operand := m.symbolDomain(s, symbol.a).shifted(symbol.x); operand.liesIn(symbol.low, symbol.high) {
			computed = operand
		}
	default:
		return d
	}
	if both := d.meet(computed); !both.isEmpty() {
		return both
	}
	return d
}

// resolve turns a value that a branch has pinned down into a number, whose origin is that branch.
func (m *machine) resolve(s *state, v value) value {
	if v.sym <= number {
		return v
	}
	if f := s.fact(v.sym); f != nil && f.isSingle() {
		return value{offset: f.low + v.offset, origin: f.tested}.from(v)
	}
	return v
}
