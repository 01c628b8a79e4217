package engine

import "bist/preproc/analysis/ir"

func (m *machine) execute(s *state, in *ir.Instr) {
	switch in.Op {
	case ir.Move:
		m.set(s, in.Dst, m.assigned(m.read(s, in.A, in), in))
	case ir.Declare:
		origin := m.declaration(in.Site)
		m.events[origin].flag = in.Flag
		m.set(s, in.Dst, value{sym: unset, origin: origin})
	case ir.Allocate:
		m.set(s, in.Dst, m.newLocal(s, in))
	case ir.Expire:
		m.expire(s, in)
	case ir.Use:
		if v := m.read(s, in.A, in); v.sym == unset {
			m.usedUnset(s, v, in)
		}
	case ir.Escape:
		m.giveAway(s, m.get(s, in.A))
	case ir.Member:
		m.set(s, in.Dst, m.known(m.get(s, in.A)).plus(in.Offset))
	case ir.BitField:
		m.set(s, in.Dst, m.bitField(s, in))
	case ir.Index:
		m.set(s, in.Dst, m.index(s, m.get(s, in.A), m.get(s, in.B), in.Size))
	case ir.Bound:
		m.checkIndex(s, m.get(s, in.A), in)
	case ir.Reach, ir.Load, ir.Store, ir.Copy, ir.Zero:
		m.access(s, in)
	case ir.Convert:
		m.set(s, in.Dst, m.convert(s, m.get(s, in.A), in.Type))
	case ir.Equal, ir.NotEqual, ir.Less, ir.LessEqual:
		a, b := m.get(s, in.A), m.get(s, in.B)
		m.set(s, in.Dst, m.truthOf(s, m.compare(s, in.Op, in.Type, a, b)).from(a).from(b))
	case ir.Return:
		m.returnFrom(s, in)
	default:
		a, b := m.get(s, in.A), m.get(s, in.B)
		if in.Site != 0 && in.Type.Bits > 0 {
			m.checkDivisor(s, b, in)
		}
		m.set(s, in.Dst, m.arithmetic(s, in.Op, in.Type, a, b))
	}
}

// assigned gives a zero the place where it is assigned, for the notes of a fault that it may cause.
func (m *machine) assigned(v value, in *ir.Instr) value {
	if v.isZero() && v.origin == anywhere && in.Site != 0 {
		kind := zeroed
		if in.Type.Pointer {
			kind = nulled
		}
		v.origin = m.eventHere(kind, in.Site)
	}
	return v
}

func (m *machine) bitField(s *state, in *ir.Instr) value {
	at := m.known(m.get(s, in.A)).plus(in.Offset)
	if at.sym == number {
		return at
	}
	_, offset := m.split(at)
	return m.standIn(at, int64(in.Class), m.domain(s, offset).sum(between(0, in.Size-1)))
}

func (m *machine) access(s *state, in *ir.Instr) {
	address := m.known(m.get(s, in.A)).plus(in.Offset)
	use := use{site: m.site(in.Site), writes: in.Op != ir.Load && in.Op != ir.Reach}
	if !m.checkAccess(s, address, constant(in.Size), use) {
		address = m.fresh(anything, blurred)
	}
	switch in.Op {
	case ir.Load:
		v := m.load(s, address, in)
		if m.set(s, in.Dst, v); v.sym == unset && in.Used {
			s.erase(address.sym, address.offset, address.offset+in.Size) // so that it is reported once
		}
	case ir.Store:
		v := m.assigned(m.read(s, in.B, in), in)
		m.clearsErrno = m.clearsErrno || v.isZero() && m.symbols[address.sym].errno
		if isLoud(v) && !m.isPrivate(s, m.rootOf(address)) {
			v = m.storedUnset(s, v, in)
		}
		m.write(s, address, in.Size, cell{value: v, class: in.Class})
	case ir.Zero:
		m.write(s, address, in.Size, cell{value: constant(0), fill: true})
	case ir.Copy:
		from := m.known(m.get(s, in.B))
		m.copyBytes(s, address, from, in.Size)
	}
}
