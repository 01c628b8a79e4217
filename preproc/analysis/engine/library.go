package engine

import (
	"slices"
	"strings"

	"bist/preproc/analysis/ir"
	"bist/templates"
)

// libraryCall is a call of a function that has a template entry.
type libraryCall struct {
	*call
	*templates.Entry
	target *global
	// produced is the length of the text that a printf makes.
	produced text
	// raised counts the faults before the call, so that a faulty call is not also called risky.
	raised int
}

// width is the size of the elements that a parameter points to, or 0 if only the compiler knows it.
func (c *libraryCall) width(i templates.Index) int64 {
	switch t := c.Parameters[i].Type; {
	case strings.Count(t, "*") != 1:
		return 0
	case strings.Contains(t, "wchar_t"):
		return 4
	case strings.Contains(t, "char") || strings.Contains(t, "void"):
		return 1
	}
	return 0
}

func (m *machine) callLibrary(s *state, site *call, target *global, after []*state) []*state {
	e := target.entry
	c := &libraryCall{call: site, target: target, Entry: e, raised: len(m.raised)}
	for _, stream := range e.Streams {
		if stream != e.Closes && m.isGiven(s, c, stream) {
			m.checkPointer(s, c.values[stream], m.argument(site, int(stream)))
		}
	}
	for _, read := range e.Reads {
		m.libraryRead(s, c, read)
	}
	if e.Format != nil {
		m.convertArguments(s, c)
	} else {
		for i := len(e.Parameters); i < len(c.values); i++ {
			m.handOver(s, site, i)
		}
	}
	if e.NoReturn {
		m.discard(s)
		return after
	}
	for _, write := range e.Writes {
		m.libraryWrite(s, c, write)
	}
	for _, kept := range e.Keeps {
		m.handOver(s, site, int(kept))
	}
	if len(e.Keeps) > 0 || e.Own {
		m.suffer(s, outsideEffects)
	}
	if e.Closes != templates.None && m.checkPointer(s, c.values[e.Closes], m.argument(site, int(e.Closes))) {
		m.release(s, c.values[e.Closes], closed, m.argument(site, int(e.Closes)))
	}
	switch {
	case e.Pool:
		if e.Frees != templates.None {
			m.giveAway(s, c.values[e.Frees])
		}
		m.giveResult(s, site, anything, false)
	case e.Allocates != nil:
		return m.allocate(s, c, after)
	case e.ReturnsInto != templates.None && c.in.Type.Pointer && !c.Discarded && m.isPrivate(s, m.rootOf(c.values[e.ReturnsInto])):
		return m.pointInto(s, c, after)
	case e.Frees != templates.None:
		m.release(s, c.values[e.Frees], released, m.argument(site, int(e.Frees)))
		fallthrough
	default:
		m.libraryResult(s, c)
	}
	return append(after, s)
}

// isGiven reports an argument that is not a null which the function allows.
func (m *machine) isGiven(s *state, c *libraryCall, i templates.Index) bool {
	return !c.Parameters[i].Nullable || !m.domain(s, c.values[i]).has(0) || m.symbols[m.rootOf(c.values[i])].isObject() && !m.resolve(s, c.values[i]).isZero()
}

// evaluate computes a size or a condition of an entry. It fails for one that needs the result.
func (m *machine) evaluate(s *state, c *libraryCall, x *templates.Expr) (value, bool) {
	if x == nil || x.Has(templates.Result) || x.Has(templates.Target) {
		return value{}, false
	}
	switch x.Op {
	case templates.Constant:
		return constant(x.Value), true
	case templates.Argument:
		return c.values[x.Parameter], true
	case templates.Length:
		if x.Operands[0].Op != templates.Argument {
			return value{}, false
		}
		at := x.Operands[0].Parameter
		length := m.lengthOf(s, c.values[at], c.width(at), c.Args[at].Room)
		if len(x.Operands) == 1 {
			return length, true
		}
		limit, ok := m.evaluate(s, c, x.Operands[1])
		return m.smaller(s, length, limit), ok
	}
	if len(x.Operands) != 2 {
		return value{}, false
	}
	a, okA := m.evaluate(s, c, x.Operands[0])
	b, okB := m.evaluate(s, c, x.Operands[1])
	if x.Op == templates.Min && okA && okB {
		return m.smaller(s, a, b), true
	}
	for op, text := range spelling {
		if text == string(x.Op) && okA && okB {
			return m.arithmetic(s, op, sizeType, a, b), true
		}
	}
	return value{}, false
}

func (m *machine) smaller(s *state, a, b value) value {
	x, y := m.domain(s, a), m.domain(s, b)
	switch {
	case x.high <= y.low:
		return a
	case 0 <= y.low && y.high <= x.low:
		return b
	case y.low < 0:
		y.high = most
	}
	return m.fresh(between(max(min(x.low, y.low), 0), min(x.high, y.high)), blurred)
}

// span returns where an access starts and how many bytes it takes, if the entry says so before the call.
func (m *machine) span(s *state, c *libraryCall, a templates.Access, count *templates.Expr) (address, size value, sized bool) {
	address, width := c.values[a.At], c.width(a.At)
	if a.Offset != nil {
		offset, ok := m.evaluate(s, c, a.Offset)
		if !ok {
			offset = m.fresh(between(0, most), blurred)
		}
		address = m.index(s, address, offset, max(width, 1))
	}
	if size, sized = m.evaluate(s, c, count); sized && width > 0 {
		m.noteOperand(size)
		bytes, _ := m.linear(ir.Multiply, size, constant(width))
		return address, bytes.from(size), true
	}
	return address, constant(0), false
}

// isSure reports an access that happens, whatever the call's result and however small its size may be.
func (m *machine) isSure(s *state, c *libraryCall, a templates.Access) bool {
	if !m.isGiven(s, c, a.At) || a.When != nil && !a.When.Has(templates.Result) {
		return false
	}
	for _, x := range []*templates.Expr{a.Count, a.Most} {
		if n, ok := m.evaluate(s, c, x); ok && m.domain(s, n).has(0) && (m.resolve(s, n).isZero() || m.domain(s, c.values[a.At]).isSingle()) {
			return false // memcpy(to, NULL, 0) does no harm
		}
	}
	return true
}

func (m *machine) libraryRead(s *state, c *libraryCall, a templates.Access) {
	if !m.isSure(s, c, a) {
		return
	}
	u := m.argument(c.call, int(a.At))
	address, size, sized := m.span(s, c, a, a.Count)
	if a.String {
		limit := int64(most)
		if n, ok := m.evaluate(s, c, a.Most); a.Count != nil || a.Most != nil {
			if limit = 1; ok && a.Count == nil {
				limit = max(m.domain(s, n).low, 1)
			}
		}
		m.readString(s, address, c.width(a.At), limit, u)
		return
	}
	if u.room = 0; !sized || a.Most != nil {
		size = constant(max(c.width(a.At), 1))
	}
	if m.checkAccess(s, address, size, u) && !a.Copied && c.width(a.At) > 0 {
		m.checkSet(s, address, m.domain(s, size).low, u)
	}
}

func (m *machine) libraryWrite(s *state, c *libraryCall, a templates.Access) {
	u := m.argument(c.call, int(a.At))
	u.writes = true
	address, size, exact := m.span(s, c, a, a.Count)
	if !m.isSure(s, c, a) {
		if a.From != templates.None {
			m.escapeContents(s, m.rootOf(c.values[a.From]), least, most)
		}
		m.clobber(s, address, endless)
		return
	}
	if a.String && a.Most == nil {
		m.writeString(s, c, a, address, size, exact, u)
		return
	}
	if !a.String {
		u.room = 0 // memset and memcpy are used across members
	}
	if a.Most != nil {
		_, size, exact = m.span(s, c, a, a.Most)
		if m.checkPointer(s, address, u) && exact {
			m.checkCapacity(s, c, address, size, u)
		}
	} else if !m.checkAccess(s, address, size, u) {
		return
	}
	reach := m.domain(s, size).high
	if !exact || m.domain(s, size).low < 0 {
		reach = endless
	}
	if size = m.resolve(s, size); a.From != templates.None {
		from, source := c.values[a.From], m.argument(c.call, int(a.From))
		if source.room = 0; m.checkAccess(s, from, size, source) && size.sym == number && a.Most == nil {
			m.copyBytes(s, address, from, size.offset)
			return
		}
		m.escapeContents(s, m.rootOf(from), least, most)
	}
	if exact && size.sym == number && a.Most == nil && m.fill(s, c, address, size.offset) {
		return
	}
	m.clobber(s, address, min(reach, endless))
}

func (c *libraryCall) is(names ...string) bool { return !c.Own && slices.Contains(names, c.Name) }

// fill writes what memset and strncpy leave, which entries do not describe, and reports whether it did.
func (m *machine) fill(s *state, c *libraryCall, address value, size int64) bool {
	switch {
	case c.is("bzero", "explicit_bzero") || c.is("memset", "wmemset") && c.values[1].isZero():
		m.write(s, address, size, cell{value: constant(0), fill: true})
	case c.is("memset") && c.values[1].sym == number:
		m.write(s, address, size, cell{value: constant(c.values[1].offset & 0xff), fill: true})
	case c.is("wmemset") && c.values[1].sym == number:
		m.write(s, address, size, cell{value: value{sym: nonzero, offset: c.width(0)}, fill: true})
	case c.is("strncpy", "wcsncpy", "stpncpy"):
		length := m.lengthOf(s, c.values[1], c.width(1), c.Args[1].Room)
		if length.sym != number {
			return false
		}
		m.write(s, address, size, cell{value: constant(0), fill: true})
		m.write(s, address, min(length.offset*c.width(0), size), cell{value: value{sym: nonzero, offset: c.width(0)}, fill: true})
	default:
		return false
	}
	return true
}
