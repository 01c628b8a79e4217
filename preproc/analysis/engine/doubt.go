package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
)

// A path through a branch is only as good as the engine's knowledge of the condition. Where that knowledge has been
// lost, the program may well know more: in
//
//	if (p->ready) x = 1;  update(p);  if (p->ready) use(x);
//
// the second test may agree with the first. So such a branch silences the hazards that only some of the states there
// have, which are those that it could be guarding against. A hazard that all of them share stays.

// weigh doubts a state that is about to branch on a symbol, if the outcome may be less open than it looks.
func (m *machine) weigh(s *state, peers []*state, id sym, b *ir.Block) {
	symbol, lap := &m.symbols[id], m.frame.loop
	ownCounter := lap != nil && symbol.blur == lap.id && lap.isTest(b)
	f := s.fact(id)
	// The first branch on a merged value merely tells the merged paths apart again; a second may mix them up.
	first := symbol.merges != 0 && symbol.merges&s.chosenAmong == 0
	s.chosenAmong |= symbol.merges
	if (symbol.blur == sharp || ownCounter || first) && !b.Repeated && !m.wasTested(id, id, b, f != nil && f.status&inexact == 0) {
		return
	}
	slots := s.slots[m.frame.base:]
	m.before = append(m.before[:0], slots...)
	for _, peer := range peers {
		if peer != s {
			m.silenceUnshared(s, peer, true)
		}
	}
	for i, v := range m.before {
		if isLoud(v) && !isLoud(slots[i]) && (m.events[v.origin].flag || m.frame.ignores(m.frame.block, ir.Operand(i))) {
			slots[i] = v
		}
	}
	for ; lap != nil && symbol.blur != sharp && !ownCounter; lap = lap.outer {
		if lap.general {
			m.silenceAssigned(s, lap)
		}
	}
}

// ignores reports a branch that can be no guard of a slot: its arms all meet again, and on the way they neither
// touch the slot nor set a flag.
func (f *function) ignores(branch int32, slot ir.Operand) bool {
	const mostBlocks = 200
	meeting := branch + 1
	for i := branch; i < meeting; i++ {
		b := &f.Blocks[i]
		if len(b.Edges) == 0 && b.First < b.End || i > branch+mostBlocks {
			return false
		}
		for _, edge := range b.Edges {
			if meeting = max(meeting, edge.To); edge.To < branch {
				return false
			}
		}
	}
	for _, in := range f.Code[f.Blocks[branch].End:f.Blocks[meeting].First] {
		_, lasts := slices.BinarySearch(f.Blocks[meeting].Live, in.Dst)
		if in.A == slot || in.B == slot || in.Dst == slot || lasts && in.Op == ir.Move && in.A < 0 && f.isTested(meeting, in.Dst) {
			return false
		}
	}
	return true
}

func (f *function) isTested(from int32, slot ir.Operand) bool {
	return slices.ContainsFunc(f.Blocks[from:], func(b ir.Block) bool { return b.Test.A == slot || b.Test.B == slot })
}

// wasTested reports whether other branches have depended on all that a symbol is made of, with results that are lost.
func (m *machine) wasTested(id, by sym, b *ir.Block, remembered bool) bool {
	symbol := &m.symbols[id]
	if symbol.kind == term || symbol.kind == predicate {
		return (symbol.a == number || m.wasTested(symbol.a, by, b, remembered)) && (symbol.b == number || m.wasTested(symbol.b, by, b, remembered))
	}
	return symbol.testedBy != number && symbol.testedIn != b && (symbol.testedBy != by || !remembered)
}

func (m *machine) noteTested(id, by sym, b *ir.Block) {
	if id <= number {
		return
	}
	symbol := &m.symbols[id]
	if symbol.testedBy == number {
		symbol.testedBy, symbol.testedIn = by, b
	} else if symbol.testedBy != by {
		symbol.testedBy = stale
	}
	if symbol.kind == term || symbol.kind == predicate {
		m.noteTested(symbol.a, by, b)
		m.noteTested(symbol.b, by, b)
	}
}

// silenceUnshared silences what a state has and a peer has not; unset values only if asked.
func (m *machine) silenceUnshared(s, peer *state, unsetToo bool) {
	for i := range s.slots {
		if v := &s.slots[i]; !v.same(peer.slots[i]) && m.isHazard(*v, unsetToo) {
			v.origin = silent
		}
	}
	for i := range s.cells {
		c := &s.cells[i]
		if !m.isHazard(c.value, unsetToo) {
			continue
		}
		// A peer that has dropped the object says nothing about it.
		other, _ := peer.overlapping(c.base, c.start, c.end)
		if len(other) != 1 || !other[0].value.same(c.value) || other[0].start > c.start || other[0].end < c.end {
			c.value.origin = silent
		}
	}
	for i := range s.facts {
		f := &s.facts[i]
		if f.tested == silent && f.released == silent && f.status&owned == 0 {
			continue
		}
		g := peer.fact(f.sym)
		if g == nil || g.domain != f.domain {
			f.tested = silent
		}
		if g == nil || (g.status^f.status)&(owned|freed|expired) != 0 {
			f.released, f.status = silent, f.status&^owned
		}
	}
}

func (m *machine) isHazard(v value, unsetToo bool) bool {
	return v.origin != silent && (v.sym == number || v.sym == unset && unsetToo || m.symbols[m.rootOf(v)].isObject())
}

// silenceAll is for a path that the program is not meant to take.
func (m *machine) silenceAll(s *state) {
	s.shaky = true
	for i := range s.slots {
		if m.isHazard(s.slots[i], true) {
			s.slots[i].origin = silent
		}
	}
	for i := range s.cells {
		s.cells[i].value.origin = silent
	}
	for i := range s.facts {
		f := &s.facts[i]
		if f.tested, f.released, f.status = silent, silent, f.status&^owned; m.symbols[f.sym].parameter > 0 {
			f.status |= written
		}
	}
	s.looped = true
}

// silenceAssigned silences what other laps of a loop may have set or released.
func (m *machine) silenceAssigned(s *state, lap *loop) {
	for _, a := range lap.assignments {
		if v := &s.slots[m.frame.base+int(a.slot)]; v.sym == unset {
			v.origin = silent
		}
	}
	if !lap.touchesMemory {
		return
	}
	for i := range s.cells {
		if c := &s.cells[i]; c.isUnset() {
			c.value.origin = silent
		}
	}
	for i := range s.facts {
		s.facts[i].released, s.facts[i].status = silent, s.facts[i].status&^owned
	}
}

// doubtEarlyEnd is for a state that leaves a loop by a test that it cannot decide. The loop may be known to go on
// until it has found its item or filled its array.
func (m *machine) doubtEarlyEnd(s *state, lap *loop) {
	for _, a := range lap.assignments {
		if v := &s.slots[m.frame.base+int(a.slot)]; v.sym == number {
			v.origin = silent
		}
	}
	if !lap.touchesMemory {
		return
	}
	for i := range s.cells {
		if c := &s.cells[i]; c.isUnset() && m.symbols[c.base].array || c.value.sym == number {
			c.value.origin = silent
		}
	}
}

// silenceOrigin keeps a value that has been reported from being reported again further on.
func (m *machine) silenceOrigin(s *state, origin eventID) {
	if origin <= anywhere {
		return
	}
	for i := range s.slots {
		if s.slots[i].origin == origin {
			s.slots[i].origin = silent
		}
	}
	for i := range s.cells {
		// Each member of a struct is a fault of its own.
		if c := &s.cells[i]; c.value.origin == origin && (!c.isUnset() || m.symbols[c.base].array || m.symbols[c.base].born != origin) {
			c.value.origin = silent
		}
	}
	if i := slices.IndexFunc(s.facts, func(f fact) bool { return f.tested == origin }); i >= 0 {
		s.facts[i].tested = silent
	}
}
