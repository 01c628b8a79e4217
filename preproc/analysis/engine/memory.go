package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
	"bist/preproc/syntax"
)

// cell is what a state knows of the bytes from base+start to base+end. It holds one scalar, or it is a fill: unset
// bytes, one repeated byte, nonzero characters, or the text of a literal, which then starts at base+value.offset.
type cell struct {
	start, end int64
	value      value
	base       sym
	class      ir.Class
	fill       bool
}

const (
	// endless is the end of an object of unknown size.
	endless = 1 << 60
	// With more cells than this, a state forgets the plain ones.
	mostCells = 64
)

func (c *cell) isUnset() bool { return c.value.sym == unset }

// searchCells returns the index of the first cell of a base that ends after an offset, or of the next base.
func (s *state) searchCells(base sym, offset int64) int {
	low, high := 0, len(s.cells)
	for low < high {
		middle := (low + high) / 2
		if c := &s.cells[middle]; c.base < base || c.base == base && c.end <= offset {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// overlapping returns the cells that touch a range, and the index of the first.
func (s *state) overlapping(base sym, start, end int64) ([]cell, int) {
	first := s.searchCells(base, start)
	last := first
	for last < len(s.cells) && s.cells[last].base == base && s.cells[last].start < end {
		last++
	}
	return s.cells[first:last], first
}

func (s *state) contents(base sym) []cell {
	cells, _ := s.overlapping(base, least, most)
	return cells
}

// erase makes a range unknown and set, and returns the index at which a cell for it belongs.
func (s *state) erase(base sym, start, end int64) int {
	cells, at := s.overlapping(base, start, end)
	if len(cells) == 0 {
		return at
	}
	var kept [2]cell
	rest, next := kept[:0], at
	if head := cells[0]; head.fill && head.start < start {
		head.end, next = start, at+1
		rest = append(rest, head)
	}
	if tail := cells[len(cells)-1]; tail.fill && end < tail.end {
		tail.start = end
		rest = append(rest, tail)
	}
	s.cells = slices.Replace(s.cells, at, at+len(cells), rest...)
	return next
}

func (m *machine) put(s *state, c cell) {
	if c.start >= c.end {
		return
	}
	c.fill = c.fill || c.isUnset()
	at := s.erase(c.base, c.start, c.end)
	if s.cells = slices.Insert(s.cells, at, c); len(s.cells) > mostCells {
		m.makeRoom(s)
	}
}

func (m *machine) makeRoom(s *state) {
	s.forgetful = true
	s.cells = slices.DeleteFunc(s.cells, func(c cell) bool { return !c.fill && !m.symbols[m.rootOf(c.value)].isObject() })
	if len(s.cells) > mostCells*3/4 {
		for _, c := range s.cells {
			m.escape(s, c.value)
		}
		s.cells = s.cells[:0]
	}
}

// escape records that pointers which the engine does not follow can now reach an object, and all that it points to.
func (m *machine) escape(s *state, pointer value) {
	root := m.rootOf(pointer)
	if symbol := &m.symbols[root]; symbol.parameter == 0 && (!symbol.isObject() || symbol.kind >= globalObject) {
		return
	}
	f := m.learn(s, root)
	if f.status&escaped != 0 {
		return
	}
	f.status = f.status&^owned | escaped
	m.parameters.escaped |= m.parameterBit(root)
	m.escapeContents(s, root, least, most)
}

func (m *machine) escapeContents(s *state, root sym, start, end int64) {
	cells, _ := s.overlapping(root, start, end)
	for i := range cells {
		m.escape(s, cells[i].value)
	}
}

// isPrivate reports an object that only the pointers which the engine follows can reach.
func (m *machine) isPrivate(s *state, root sym) bool {
	kind := m.symbols[root].kind
	return (kind == localObject || kind == heapObject) && !s.has(root, escaped)
}

// spoil makes stale the cells that the test picks. Unset ones become set, as someone may have written them.
func (m *machine) spoil(s *state, affected func(c *cell, root sym) bool) {
	dropped := false
	for i := range s.cells {
		c := &s.cells[i]
		if c.value.sym == stale || !affected(c, m.symbols[c.base].root) {
			continue
		}
		m.escape(s, c.value)
		if c.value.sym == unset || !m.matters(c.value) {
			c.end, dropped = c.start, true
		}
		c.value = value{sym: stale}
	}
	if dropped {
		s.cells = slices.DeleteFunc(s.cells, func(c cell) bool { return c.start == c.end })
	}
}

// matters reports a value whose loss could make an impossible path look possible.
func (m *machine) matters(v value) bool {
	if v.sym <= number {
		return true
	}
	symbol := &m.symbols[v.sym]
	return symbol.kind != input || symbol.testedBy != number || symbol.blur != sharp || symbol.measured
}

// suffer applies the effects of code that the engine does not run.
func (m *machine) suffer(s *state, e *effects) {
	if e.reach == ownLocals {
		return
	}
	m.spoil(s, func(c *cell, root sym) bool {
		symbol := &m.symbols[root]
		if g := symbol.global; g != nil {
			if e.reach == outside && c.value.sym == number {
				c.value.origin = silent // a callback or a thread may write it
			}
			return e.reach == everything || e.globals.has(g.class()) || g.exposed && e.reach >= pointees ||
				!g.Static && e.reach == outside
		}
		if e.reach < pointees || m.isPrivate(s, root) {
			return false
		}
		if c.value.sym == number {
			c.value.origin = silent // classes do not see all that memcpy and unions can change
		}
		return e.reach >= outside || symbol.isObject() || c.fill || e.classes.has(c.class)
	})
}

// extent returns the bytes of its object that an access of some size may touch.
func (m *machine) extent(s *state, address value, size int64) (root sym, start, end int64) {
	root, offset := m.split(address)
	d := m.domain(s, offset)
	if m.symbols[root].isObject() {
		d.low = max(d.low, 0)
	}
	return root, d.low, boundedSum(d.high, size)
}

// prepareWrite forgets what a write of some size may change, apart from the cells under the very same base.
func (m *machine) prepareWrite(s *state, address value, size int64, class ir.Class) {
	root, start, end := m.extent(s, address, size)
	m.noteWrite(s, root)
	isObject, private := m.symbols[root].isObject(), m.isPrivate(s, root)
	if address.sym != root {
		m.blot(s, root, start, end)
	}
	m.spoil(s, func(c *cell, other sym) bool {
		switch symbol := &m.symbols[other]; {
		case c.base == address.sym:
			return false
		case other == root:
			if c.base == root {
				return false
			}
			_, from, to := m.extent(s, value{sym: c.base, offset: c.start}, c.end-c.start)
			return from < end && start < to
		case private:
			return false
		case !symbol.isObject():
			// A pointer to a member has the class of its type, so it may change a cell of another class.
			alike := c.fill || c.end-c.start == size || size > 8
			if alike && c.value.sym == number {
				c.value.origin = silent
			}
			return c.class == class && !c.fill || alike && m.symbols[root].blur != sharp
		case isObject:
			return false
		case symbol.global != nil:
			return symbol.global.exposed
		}
		return !m.isPrivate(s, other)
	})
}

// blot makes a range of an object set and unknown, where a write may or may not have reached.
func (m *machine) blot(s *state, root sym, start, end int64) {
	cells, _ := s.overlapping(root, start, end)
	if len(cells) == 0 {
		return
	}
	lost := slices.ContainsFunc(cells, func(c cell) bool { return !c.isUnset() && m.matters(c.value) })
	m.escapeContents(s, root, start, end)
	if s.erase(root, start, end); lost {
		m.put(s, cell{base: root, start: max(start, -endless), end: min(end, endless), value: value{sym: stale}, fill: true})
	}
}

// clobber makes unknown the bytes from an address on, up to a size.
func (m *machine) clobber(s *state, address value, size int64) {
	if address.sym > number {
		m.prepareWrite(s, address, size, 0)
		m.blot(s, address.sym, address.offset, boundedSum(size, address.offset))
	}
}

// write puts a scalar or a fill at an address.
func (m *machine) write(s *state, address value, size int64, c cell) {
	if address.sym <= number || size <= 0 {
		m.escape(s, c.value)
		m.clobber(s, address, endless)
		return
	}
	m.prepareWrite(s, address, size, c.class)
	if !m.isPrivate(s, address.sym) {
		m.escape(s, c.value)
	}
	c.base, c.start, c.end = address.sym, address.offset, address.offset+size
	m.put(s, c)
}

// copyBytes moves a range with all that is known of it, set or not.
func (m *machine) copyBytes(s *state, to, from value, size int64) {
	if to.sym <= number || from.sym <= number || size <= 0 || m.symbols[from.sym].kind == inside {
		m.escapeContents(s, m.rootOf(from), least, most)
		m.clobber(s, to, max(size, endless*syntax.Truth(size <= 0)))
		return
	}
	source, _ := s.overlapping(from.sym, from.offset, from.offset+size)
	source = append(m.copied[:0], source...)
	m.copied = source
	if m.symbols[from.sym].literal != nil {
		source = append(source, cell{start: from.offset, end: from.offset + size, value: value{sym: from.sym}, fill: true})
	} else if len(source) == 0 {
		m.noteRead(s, from, size)
	}
	m.prepareWrite(s, to, size, 0)
	s.erase(to.sym, to.offset, to.offset+size)
	for _, c := range source {
		start, end := max(c.start, from.offset), min(c.end, from.offset+size)
		whole := c.fill || start == c.start && end == c.end
		if !whole || !m.isPrivate(s, to.sym) {
			m.escape(s, c.value)
		}
		if shift := to.offset - from.offset; whole {
			if c.base, c.start, c.end = to.sym, start+shift, end+shift; c.fill && c.value.sym > number {
				c.value.offset += shift
			}
			m.put(s, c)
		}
	}
}
