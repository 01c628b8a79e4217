package engine

import (
	"math/bits"
	"slices"
)

// fingerprint hashes a state's parts into bits, so that the distance between two states takes no time to estimate.
type fingerprint struct {
	hazards uint64 // what is unset, freed, owned or written
	shape   uint64 // constants, and pointers to known objects
	facts   uint64 // what branches found out
}

const (
	hazardWeight = 1 << 12
	shapeWeight  = 1 << 6
)

func (f fingerprint) distance(g fingerprint) int {
	return hazardWeight*bits.OnesCount64(f.hazards^g.hazards) + shapeWeight*bits.OnesCount64(f.shape^g.shape) +
		bits.OnesCount64(f.facts^g.facts)
}

func hashBit(a, b int64) uint64 {
	return 1 << ((uint64(a)*0x9e3779b97f4a7c15 + uint64(b)) * 0xd6e8feb86659fd93 >> 58)
}

// twoBits makes it unlikely that two differences hide each other.
func twoBits(a, b int64) uint64 { return hashBit(a, b) | hashBit(b+1, a) }

func (m *machine) fingerprint(s *state) {
	var f fingerprint
	add := func(where int64, v value) {
		switch {
		case v.sym == unset && v.origin != silent:
			f.hazards ^= twoBits(where, 0)
		case v.sym == number:
			f.shape ^= twoBits(where, v.offset)
		case v.sym > number && m.symbols[m.symbols[v.sym].root].isObject():
			f.shape ^= twoBits(where, int64(v.sym)<<32+v.offset)
		}
	}
	for i, v := range s.slots {
		add(int64(i), v)
	}
	for i := range s.cells {
		if c := &s.cells[i]; c.fill || m.symbols[c.base].isObject() {
			add(int64(c.base)<<32+c.start+c.end<<16, c.value)
		} else if c.value.sym == number {
			f.facts ^= hashBit(int64(c.base)<<32+c.start, c.value.offset)
		}
	}
	for i := range s.facts {
		fact := &s.facts[i]
		if tracked := fact.status & (owned | freed | expired | written); tracked&^written != 0 && !fact.isSingle() {
			f.hazards ^= twoBits(int64(fact.sym)<<32, int64(tracked))
		} else if tracked == written && m.tracksWrites {
			f.shape ^= twoBits(int64(fact.sym)<<32, 1)
		}
		if fact.low == 0 && fact.high == 0 && fact.tested != silent {
			f.shape ^= hashBit(int64(fact.sym)<<32, 0)
		} else if fact.domain != m.symbols[fact.sym].domain {
			f.facts ^= hashBit(int64(fact.sym), fact.low^fact.high<<8^fact.holeLow<<16)
		}
	}
	s.print = f
}

// admit adds a state to those at one point, and merges the nearest two if they are alike or there is no room.
func (m *machine) admit(states []*state, s *state) []*state {
	m.steps += 1 + (len(s.slots)+len(s.cells)+len(s.facts))/16
	m.fingerprint(s)
	if len(states) == 0 {
		return append(states, s)
	}
	states = append(states, s)
	last := len(states) - 1
	a, b, nearest := 0, last, most
	for j := last; j > 0 && (j == last || last >= m.room()); j-- {
		for i := range j {
			if d := states[i].print.distance(states[j].print); d < nearest {
				a, b, nearest = i, j, d
			}
		}
	}
	if nearest > tolerance(last) && last < m.room() {
		return states
	}
	m.merge(states[a], states[b])
	m.fingerprint(states[a])
	return slices.Delete(states, b, b+1)
}

// tolerance is the distance at which states merge although there is room, given how many there are.
func tolerance(count int) int {
	switch {
	case count < 2:
		return 1
	case count < 4:
		return shapeWeight - 1
	}
	return hazardWeight - 1
}

// merge makes a stand for b's paths too, and discards b.
func (m *machine) merge(a, b *state) {
	m.steps += 1 + (len(a.slots)+len(a.cells)+len(a.facts))/8
	m.mergeCount++
	a.chosenAmong |= b.chosenAmong
	for i, v := range a.slots {
		if w := b.slots[i]; !v.same(w) {
			a.slots[i] = m.join(a, v, b, w)
		} else {
			a.slots[i].origin = mergedOrigin(v, w)
		}
	}
	m.mergeCells(a, b)
	m.mergeFacts(a, b)
	if b.length < a.length {
		a.trace, a.length = b.trace, b.length
	}
	a.lastGuess, a.share = max(a.lastGuess, b.lastGuess), min(a.share+b.share, m.frame.share)
	a.shaky, a.forgetful, a.looped = a.shaky || b.shaky, a.forgetful || b.forgetful, a.looped || b.looped
	a.lastDeepGuess = max(a.lastDeepGuess, b.lastDeepGuess)
	a.doubted, a.ended = a.doubted && b.doubted, a.ended && b.ended
	m.discard(b)
}

// mergedOrigin keeps an unset value at fault if either path has it so, and any other only if both do.
func mergedOrigin(v, w value) eventID {
	if v.sym == unset && v.origin == silent {
		return w.origin
	} else if v.sym == unset {
		return v.origin
	}
	return v.from(w).origin
}

// join returns a value that stands for two different ones.
func (m *machine) join(a *state, v value, b *state, w value) value {
	if v.sym == unset && w.sym == unset {
		v.offset |= w.offset
		return v
	}
	root := m.rootOf(v)
	if root != number && root == m.rootOf(w) && m.symbols[root].isObject() {
		_, x := m.split(v)
		_, y := m.split(w)
		offset := m.join(a, x, b, y)
		return value{sym: m.within(root, offset.sym), origin: anywhere}.from(v).from(w)
	}
	m.escape(a, v)
	m.escape(b, w)
	if v.sym == stale || w.sym == stale {
		return value{sym: stale}
	}
	d := m.domain(a, v).hull(m.domain(b, w))
	id, symbol := m.newSymbol()
	if symbol.domain = d; m.matters(v) || m.matters(w) {
		symbol.blur = blurred
	}
	if m.isFaithful(v) && m.isFaithful(w) && d.isUnion(m.domain(a, v), m.domain(b, w)) {
		symbol.merges = 1<<(m.mergeCount%64) | m.symbols[v.sym].merges | m.symbols[w.sym].merges
	}
	return value{sym: id, origin: anywhere}
}

// isFaithful reports a value whose domain holds only numbers that it can really be.
func (m *machine) isFaithful(v value) bool {
	return v.sym >= number && m.symbols[v.sym].kind == input && (m.symbols[v.sym].blur == sharp || m.symbols[v.sym].merges != 0)
}

func (m *machine) mergeCells(a, b *state) {
	merged := m.merged[:0]
	keep := func(c cell) {
		if n := len(merged); n == 0 || merged[n-1].base != c.base || merged[n-1].end <= c.start {
			merged = append(merged, c)
		}
	}
	lose := func(s *state, c cell) {
		if m.escape(s, c.value); !c.fill && m.matters(c.value) {
			c.value = value{sym: stale}
			keep(c)
		}
	}
	for i, j := 0, 0; i < len(a.cells) || j < len(b.cells); {
		if j == len(b.cells) || i < len(a.cells) && a.cells[i].before(&b.cells[j]) {
			lose(a, a.cells[i])
			i++
			continue
		}
		if i == len(a.cells) || b.cells[j].before(&a.cells[i]) {
			lose(b, b.cells[j])
			j++
			continue
		}
		c, d := a.cells[i], b.cells[j]
		both := c
		both.start, both.end = max(c.start, d.start), min(c.end, d.end)
		switch aligned := c.start == d.start && c.end == d.end; {
		case c.fill == d.fill && c.value.same(d.value) && (aligned || c.fill):
			both.value.origin = mergedOrigin(c.value, d.value)
			keep(both)
		case aligned && !c.fill && !d.fill:
			both.value = m.join(a, c.value, b, d.value)
			keep(both)
		default:
			m.escape(a, c.value)
			m.escape(b, d.value)
			both.value, both.fill = value{sym: stale}, true
			keep(both)
		}
		if c.end <= d.end {
			i++
		}
		if d.end <= c.end {
			j++
		}
	}
	a.cells, m.merged = merged, a.cells
}

func (c *cell) before(d *cell) bool { return c.base < d.base || c.base == d.base && c.end <= d.start }

func (m *machine) mergeFacts(a, b *state) {
	merged := m.mergedFacts[:0]
	for i, j := 0, 0; i < len(a.facts) || j < len(b.facts); {
		var f, g fact
		switch {
		case j == len(b.facts) || i < len(a.facts) && a.facts[i].sym < b.facts[j].sym:
			f, g, i = a.facts[i], fact{sym: a.facts[i].sym, domain: m.symbols[a.facts[i].sym].domain}, i+1
		case i == len(a.facts) || b.facts[j].sym < a.facts[i].sym:
			f, g, j = b.facts[j], fact{sym: b.facts[j].sym, domain: m.symbols[b.facts[j].sym].domain}, j+1
		default:
			f, g, i, j = a.facts[i], b.facts[j], i+1, j+1
		}
		// What happens to an object on the paths where it is null does not count.
		if f.isNull() {
			f.status, f.released = g.status, g.released
		} else if g.isNull() {
			g.status, g.released = f.status, f.released
		}
		if f.domain != g.domain {
			f.domain, f.tested, f.status = f.hull(g.domain), silent, f.status|inexact
		} else if g.tested == silent {
			f.tested = silent
		}
		const sure = owned | freed | expired
		if f.status&sure != g.status&sure {
			f.status |= escaped | written
		}
		if f.status = f.status&g.status&sure | (f.status|g.status)&^sure; g.released == silent {
			f.released = silent
		}
		if f.status&^inexact != 0 || f.domain != m.symbols[f.sym].domain {
			merged = append(merged, f)
		}
	}
	a.facts, m.mergedFacts = merged, a.facts
}
