package engine

import (
	"cmp"
	"fmt"

	"bist/internal/finding"
	"bist/preproc/analysis/ir"
	"bist/preproc/syntax"
)

// newObject makes a local, a block or a stream. Its size is stale if unknown.
func (m *machine) newObject(s *state, kind symbolKind, key uint64, size value, born eventKind, site int32) sym {
	id, created := m.intern(mix(key, int64(size.sym), size.offset, syntax.Truth(size.origin == silent)))
	if created != nil {
		created.kind, created.size, created.frame, created.array = kind, size, m.frame, born != declared
		if created.born = m.eventHere(born, site); kind == localObject {
			created.domain = notNull
		}
	}
	if kind != localObject {
		m.learn(s, id).status = owned
	}
	return id
}

func (m *machine) leaveUnset(s *state, object sym) {
	symbol, end := &m.symbols[object], int64(endless)
	if symbol.size.sym == number {
		end = symbol.size.offset
	}
	m.put(s, cell{base: object, end: end, value: value{sym: unset, origin: symbol.born}})
}

func (m *machine) newLocal(s *state, in *ir.Instr) value {
	size := value{sym: stale}
	if in.A != ir.None {
		size = m.known(m.get(s, in.A))
	}
	id := m.newObject(s, localObject, mix(m.frame.moment, -2, in.Offset), size, declared, in.Site)
	m.symbols[id].array, m.symbols[id].x = in.Array, in.Offset
	m.events[m.symbols[id].born].scalar = in.Type != ir.Scalar{}
	if f := s.fact(id); f != nil {
		f.status, f.released = 0, silent // the declaration of an earlier lap
	}
	m.leaveUnset(s, id)
	return value{sym: id, origin: anywhere}
}

// expire ends the life of a local, if anything still points to it.
func (m *machine) expire(s *state, in *ir.Instr) {
	m.eachHeld(s, func(root sym) {
		if symbol := &m.symbols[root]; m.isOwnLocal(root) && symbol.x == in.Offset && m.events[symbol.born].kind == declared {
			m.endLife(s, root, m.site(in.Site))
		}
	})
}

func (m *machine) isOwnLocal(root sym) bool {
	return m.symbols[root].kind == localObject && m.symbols[root].frame.moment == m.frame.moment
}

func (m *machine) eachHeld(s *state, visit func(root sym)) {
	for _, v := range s.slots {
		visit(m.rootOf(v))
	}
	for _, c := range s.cells {
		visit(m.rootOf(c.value))
	}
}

func (m *machine) endLife(s *state, local sym, at *ir.Site) {
	if f := m.learn(s, local); f.status&expired == 0 {
		site := *at
		site.Text = m.events[m.symbols[local].born].site.Text
		f.status, f.released = f.status|expired, m.event(scopeEnded, m.frame.unit, &site, silent)
	}
}

// usedDead is for a pointer to what has been freed, closed, or has gone out of scope.
func (m *machine) usedDead(s *state, address value, u use) {
	root := m.rootOf(address)
	known := s.fact(root)
	if known.released == silent || address.origin == silent {
		return
	}
	f := &fault{faultKey: faultKey{u.site, finding.UseAfterFree}, origin: cmp.Or(m.symbols[root].born, known.released), cause: known.released}
	end := "it was freed"
	switch m.events[known.released].kind {
	case scopeEnded:
		f.rule, end = finding.UseAfterScope, fmt.Sprintf("the life of `%s` has ended", m.events[known.released].site.Text)
	case closed:
		f.rule, end = finding.FileMisuse, "it was closed"
	}
	f.is, f.may = fmt.Sprintf("`%s` is %s after %s", u.subject(), u.deed(), end), fmt.Sprintf("`%s` may be %s after %s", u.subject(), u.deed(), end)
	known.released = silent
	m.raise(s, f)
}

// release frees a block, or closes a stream.
func (m *machine) release(s *state, pointer value, how eventKind, u use) {
	root, offset := m.split(pointer)
	if root == number || m.resolve(s, value{sym: root}).isZero() {
		return
	}
	m.noteDereference(s, root)
	symbol, known := &m.symbols[root], m.learn(s, root)
	f := &fault{faultKey: faultKey{u.site, finding.InvalidFree}, origin: symbol.born}
	switch {
	case known.status&freed != 0 && how == closed:
		m.usedDead(s, pointer, u)
		return
	case known.status&freed != 0:
		f.rule, f.cause, f.origin = finding.DoubleFree, known.released, cmp.Or(symbol.born, known.released)
		f.is, f.may = fmt.Sprintf("`%s` is freed a second time", u.pointer), fmt.Sprintf("`%s` may be freed a second time", u.pointer)
		if known.released == silent {
			return
		}
		known.released = silent
	case how == released && symbol.isObject() && symbol.kind != heapObject:
		f.is = fmt.Sprintf("`%s` is freed, but points to %s, which is not on the heap", u.pointer, m.describeObject(root))
		f.may = fmt.Sprintf("`%s` is freed, but may point to %s, which is not on the heap", u.pointer, m.describeObject(root))
	case how == released && symbol.kind == heapObject && !m.domain(s, offset).has(0) && (offset.sym == number || m.domain(s, offset).low > 0):
		known.status &^= owned
		f.is = fmt.Sprintf("`%s` is freed, but does not point to the start of its block", u.pointer)
		f.may = fmt.Sprintf("`%s` is freed, but may not point to the start of its block", u.pointer)
	case !offset.isZero():
		m.escape(s, pointer)
		return
	default:
		known.status, known.released = known.status&^owned|freed, m.event(how, m.frame.unit, u.site, silent)
		m.parameters.freed |= m.parameterBit(root)
		m.parameters.releases = m.parameters.releases || s.share > half && m.symbols[root].kind == input
		if how == released {
			s.erase(root, least, most)
		}
		return
	}
	if pointer.origin != silent {
		m.raise(s, f)
	}
}

func (m *machine) returnFrom(s *state, in *ir.Instr) {
	fr, site := m.frame, m.site(in.Site)
	if !fr.loop.lets(-1) {
		m.discard(s)
		return
	}
	result := m.assigned(m.get(s, in.A), in)
	if in.Size == 0 && m.isOwnLocal(m.rootOf(result)) && in.Type.Pointer && result.origin != silent {
		local := m.describeObject(m.rootOf(result))
		m.raise(s, &fault{
			faultKey: faultKey{site, finding.UseAfterScope}, origin: m.symbols[m.rootOf(result)].born,
			is:  fmt.Sprintf("`%s` returns the address of %s, whose life ends with the call", fr.global.Name, local),
			may: fmt.Sprintf("`%s` may return the address of %s, whose life ends with the call", fr.global.Name, local),
		})
		result.origin = silent
	}
	s.slots = append(s.slots[:fr.base], result)
	m.collect(s)
	m.checkLeaks(s, site)
	m.eachHeld(s, func(root sym) {
		if m.isOwnLocal(root) && (in.Size == 0 || root != m.rootOf(result)) {
			m.endLife(s, root, site)
		}
	})
	fr.exits = append(fr.exits, s)
}

// checkLeaks looks, just after collect, for what the returning function has acquired and lost.
func (m *machine) checkLeaks(s *state, at *ir.Site) {
	fr := m.frame
	for i := range s.facts {
		known := &s.facts[i]
		symbol := &m.symbols[known.sym]
		if known.status&owned == 0 || m.isMarked(known.sym) {
			continue
		}
		// The finding stands at the call by which this function came to own it.
		site, maker := m.events[symbol.born].site, symbol.frame
		for ; maker != nil && maker.moment != fr.moment; maker = maker.parent {
			site = maker.call
		}
		if maker == nil {
			continue
		}
		known.status &^= owned
		f := &fault{faultKey: faultKey{site, finding.Leak}, origin: symbol.born}
		f.may = fmt.Sprintf("the block from `%s` is not freed before its last pointer is lost", site.Text)
		if symbol.kind == streamObject {
			f.rule, f.may = finding.FileLeak, fmt.Sprintf("the stream from `%s` is not closed before its last pointer is lost", site.Text)
		}
		f.last = &finding.Note{Position: fr.unit.Position(at), Message: fmt.Sprintf("`%s` returns without it", fr.global.Name)}
		m.raise(s, f)
	}
}
