package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
)

func (m *machine) load(s *state, address value, in *ir.Instr) value {
	if address.sym <= number || in.Size <= 0 {
		return m.unknown(in.Type)
	}
	if in.Volatile {
		m.escapeContents(s, m.rootOf(address), least, most)
		return m.fresh(domainOf(in.Type), blurred)
	}
	if m.symbols[address.sym].errno && !m.clearsErrno {
		return m.fresh(between(1, 1<<31-1), sharp) // code that has not cleared it reads it after a failure
	}
	b := sharp
	if s.forgetful {
		b = blurred
	}
	cells, _ := s.overlapping(address.sym, address.offset, address.offset+in.Size)
	root, start, end := m.extent(s, address, in.Size)
	if len(cells) == 1 && !cells[0].fill && cells[0].start == address.offset && cells[0].end == address.offset+in.Size &&
		cells[0].value.sym != stale {
		return m.reinterpret(s, cells[0].value, in.Type)
	}
	if size := m.symbols[root].size; size.sym == number && address.sym != root {
		end = min(end, size.offset)
	}
	if len(cells) == 0 {
		cells, _ = s.overlapping(root, start, end)
	}
	if v, found := m.loadFills(cells, start, end, address.sym == root, in); found {
		return v.from(address)
	}
	if v, found := m.loadConstant(root, start, end, in); found {
		return v.from(address)
	}
	for i := range cells {
		if m.escape(s, cells[i].value); !cells[i].isUnset() {
			b = blurred
		}
	}
	if len(cells) == 0 {
		m.noteRead(s, address, in.Size)
	}
	v := m.fresh(domainOf(in.Type), b)
	if len(cells) == 0 || cells[0].base != address.sym || len(cells) == 1 && cells[0].value.sym == stale {
		m.put(s, cell{base: address.sym, start: address.offset, end: address.offset + in.Size, value: v, class: in.Class})
	}
	return v
}

// reinterpret reads a stored scalar as a type of the same size.
func (m *machine) reinterpret(s *state, v value, t ir.Scalar) value {
	if t.Bits <= 1 || t.Bits == 64 || t.Signed && t.Bits == 32 && v.sym != number {
		return v
	}
	return m.convert(s, v, t)
}

// loadFills reads somewhere in a range, or all of it if exact, from the cells there.
func (m *machine) loadFills(cells []cell, start, end int64, exact bool, in *ir.Instr) (value, bool) {
	if len(cells) == 0 {
		return value{}, false
	}
	c := &cells[0]
	if !c.fill || c.start > start || c.end < end {
		if i := slices.IndexFunc(cells, func(c cell) bool { return c.isUnset() }); i >= 0 && exact {
			return value{sym: unset, offset: -1, origin: cells[i].value.origin}, true // partly set, as after masking
		}
		return value{}, false
	}
	switch v := c.value; {
	case v.sym == unset:
		return v, true
	case in.Type.Bits == 0:
	case v.sym == number && (v.offset == 0 || in.Size == 1):
		v.offset = in.Type.Wrap(v.offset)
		return v, true
	case v.sym == nonzero && in.Size == v.offset:
		return m.fresh(domainOf(in.Type).meet(notNull), blurred), true
	case v.sym > number && exact && in.Size == 1:
		return m.loadConstant(v.sym, start-v.offset, end-v.offset, in)
	}
	return value{}, false
}

// loadConstant reads a literal, or a global that never changes.
func (m *machine) loadConstant(root sym, start, end int64, in *ir.Instr) (value, bool) {
	symbol := &m.symbols[root]
	if end-start != in.Size || start < 0 || in.Type.Bits == 0 {
		return value{}, false
	}
	if l := symbol.literal; l != nil && in.Size == 1 && int64(len(l.Text))+1 == l.Size && start < l.Size {
		if start == l.Size-1 {
			return constant(0), true
		}
		return constant(in.Type.Wrap(int64(l.Text[start]))), true
	}
	g := symbol.global
	if g == nil || !g.isConstant() || !g.InitialKnown {
		return value{}, false
	}
	v := constant(0)
	for _, item := range g.Items {
		if item.Offset < end && start < item.Offset+item.Size {
			if item.Offset != start || item.Size != in.Size || item.Value.Kind == ir.Anything {
				return value{}, false
			}
			if v = m.constantValue(g.unit, item.Value); v.sym == number {
				v.offset = in.Type.Wrap(v.offset)
			}
		}
	}
	if !g.Const && !g.Static {
		// A file that is not among those checked may write it; a null pointer is surely waiting for that.
		v.origin = silent
		return v, !in.Type.Pointer || !v.isZero() || len(g.Items) > 1
	}
	return v, true
}
