package engine

import (
	"bist/preproc/analysis/ir"
	"bist/templates"
)

func (m *machine) allocate(s *state, c *libraryCall, after []*state) []*state {
	size, sized := m.evaluate(s, c, c.Allocates.Size)
	if m.noteOperand(size); !sized || m.domain(s, size).high < 0 {
		size = value{sym: stale}
	}
	block := m.newObject(s, heapObject, m.here(), m.resolve(s, size), allocated, c.in.Site)
	pointer := value{sym: block, origin: anywhere}
	old := value{}
	if c.Frees != templates.None {
		old = m.resolve(s, c.values[c.Frees])
	}
	switch oldSize := m.symbols[m.rootOf(old)].size; {
	case c.is("calloc"):
		m.put(s, cell{base: block, end: endless, value: value{origin: anywhere}, fill: true})
	case c.is("strdup", "wcsdup") && sized:
		m.putString(s, pointer, size, c.width(0))
	case c.Allocates.Set:
	case old.isZero():
		m.leaveUnset(s, block)
	case oldSize.sym == number:
		m.leaveUnset(s, block)
		m.copyBytes(s, pointer, old, oldSize.offset)
	default:
		m.escapeContents(s, m.rootOf(old), least, most)
	}
	if !old.isZero() {
		// A failure leaves the old block as it was. Code that ignores failures is not blamed for that.
		failed := m.clone(s)
		m.learn(failed, block).status = 0
		if !m.testsResult(c.in) {
			m.escape(failed, old)
		}
		m.set(failed, c.in.Dst, value{})
		failed.share, s.share = s.share/1024, s.share-s.share/1024
		failed.shaky, after = true, append(after, failed)
		m.learn(s, block).domain = notNull
		m.release(s, old, released, m.argument(c.call, int(c.Frees)))
	}
	m.set(s, c.in.Dst, pointer)
	return append(after, s)
}

// pointInto is for a search such as strchr, whose result keeps its object in sight. Its null is not to be blamed.
func (m *machine) pointInto(s *state, c *libraryCall, after []*state) []*state {
	if c.MayBeNull {
		s.share /= 2
		failed := m.clone(s)
		if m.set(failed, c.in.Dst, value{}); !m.testsResult(c.in) {
			m.escape(failed, c.values[c.ReturnsInto]) // the program may know that the search succeeds
		}
		after = append(after, failed)
	}
	m.set(s, c.in.Dst, m.index(s, c.values[c.ReturnsInto], m.fresh(between(0, unbounded), blurred), 1))
	return append(after, s)
}

// testsResult reports a call that is the last before a test for a null pointer.
func (m *machine) testsResult(call *ir.Instr) bool {
	b := &m.frame.Blocks[m.frame.block]
	for i := b.End - 1; &m.frame.Code[i] != call; i-- {
		if m.frame.Code[i].Op == ir.Invoke {
			return false
		}
	}
	return b.Test.Type.Pointer && b.Test.B < 0
}

func (m *machine) libraryResult(s *state, c *libraryCall) {
	switch {
	case c.Opens:
		m.set(s, c.in.Dst, value{sym: m.newObject(s, streamObject, m.here(), value{sym: stale}, opened, c.in.Site), origin: anywhere})
	case c.Returns != templates.None && !c.MayBeNull:
		m.set(s, c.in.Dst, c.values[c.Returns])
	case c.is("strlen", "wcslen"):
		length := m.lengthOf(s, c.values[0], c.width(0), c.Args[0].Room)
		m.symbols[length.sym].measured = length.sym != number
		m.set(s, c.in.Dst, length)
	case c.is("strcmp") && m.compareLiterals(s, c):
	case m.computePure(s, c.call, c.target):
	case c.is("rand", "random"):
		m.giveResult(s, c.call, between(0, 1<<31-1), true)
	default:
		for _, i := range []templates.Index{c.Returns, c.ReturnsInto} {
			if i != templates.None && c.in.Type.Pointer && !c.Discarded {
				m.escape(s, c.values[i])
			}
		}
		m.giveResult(s, c.call, anything, len(c.Streams) > 0 && !c.in.Type.Pointer || len(c.Parameters) == 0)
	}
}
