package engine

import (
	"cmp"
	"fmt"

	"bist/internal/finding"
	"bist/internal/prose"
	"bist/preproc/analysis/ir"
)

// use describes an access, for its messages.
type use struct {
	site   *ir.Site
	writes bool
	// pointer spells the argument, where the access is a library function's; room is then its ir.Arg.Room.
	pointer string
	room    int64
}

func (u use) subject() string { return cmp.Or(u.pointer, u.site.Subject, u.site.Text) }

func (u use) deed() string {
	if u.pointer != "" {
		return fmt.Sprintf("passed to `%s`", u.site.Subject)
	}
	return "dereferenced"
}

// Lower addresses are a null pointer with an offset; higher ones may be a device's.
const firstPage = 4096

// checkAccess checks that some bytes can be accessed, and reports whether the address is worth following.
func (m *machine) checkAccess(s *state, address, size value, u use) bool {
	if !m.checkPointer(s, address, u) {
		return false
	}
	if symbol := &m.symbols[m.rootOf(address)]; symbol.isObject() || u.room > 0 {
		if m.checkBounds(s, address, size, u) && u.writes && symbol.literal != nil && address.origin != silent {
			m.raise(s, &fault{
				faultKey: faultKey{u.site, finding.LiteralWrite},
				is:       fmt.Sprintf("`%s` is written through, but points to a string literal", u.subject()),
				may:      fmt.Sprintf("`%s` is written through, but may point to a string literal", u.subject()),
			})
		}
	}
	return true
}

// checkPointer checks that a pointer leads to a live object.
func (m *machine) checkPointer(s *state, address value, u use) bool {
	root := m.rootOf(address)
	if root == number {
		if address.sym == number && 0 <= address.offset && address.offset < firstPage {
			m.usedNull(s, address.origin, u)
		}
		return false
	}
	m.noteDereference(s, root)
	f := s.fact(root)
	if f == nil {
		if !m.symbols[root].has(0) {
			return true
		}
		f = m.learn(s, root)
	}
	switch {
	case f.low == 0 && f.high == 0:
		m.usedNull(s, value{origin: f.tested}.from(address).origin, u)
		return false
	case f.status&(freed|expired) != 0:
		m.usedDead(s, address, u)
		return false
	}
	f.domain, _ = f.without(0, 0)
	return true
}

func (m *machine) usedNull(s *state, origin eventID, u use) {
	if origin == silent {
		m.silenceAll(s) // either the path cannot be taken, or it ends here
		return
	}
	m.raise(s, &fault{
		faultKey: faultKey{u.site, finding.NullDereference}, origin: origin,
		is:  fmt.Sprintf("`%s` is null when it is %s", u.subject(), u.deed()),
		may: fmt.Sprintf("`%s` may be null when it is %s", u.subject(), u.deed()),
	})
	m.silenceOrigin(s, origin)
}

// roomAt returns the bytes from an address to the end of its object or member, if they are known.
func (m *machine) roomAt(address value, u use) (value, bool) {
	root, offset := m.split(address)
	size := m.symbols[root].size
	if u.room > 0 {
		return constant(u.room), true
	}
	if root == number || size.sym == stale {
		return value{}, false
	}
	room, _ := m.linear(ir.Subtract, size, offset)
	return room.from(size).from(address), true
}

// excess returns by how many bytes an access may run over the room that it has.
func (m *machine) excess(s *state, size, room value) domain {
	if size.sym == room.sym {
		return between(size.offset-room.offset, size.offset-room.offset)
	}
	return m.domain(s, size).sum(m.domain(s, room).scaled(-1))
}

func (m *machine) checkBounds(s *state, address, size value, u use) (ok bool) {
	room, known := m.roomAt(address, u)
	root, offset := m.split(address)
	if !known || room.origin == silent || size.origin == silent || m.domain(s, size).high <= 0 {
		return true
	}
	before := m.symbols[root].isObject() && m.domain(s, offset).high < 0 && m.isTrusted(s, offset)
	if !before && (m.excess(s, size, room).low <= 0 || size.sym != room.sym && (!m.isTrusted(s, size) || !m.isTrusted(s, room))) {
		return true
	}
	verb := map[bool]string{false: "read", true: "write"}[u.writes]
	what, object := "`"+u.site.Text+"`", m.describeObject(root)
	if u.pointer != "" {
		what = "`" + u.site.Subject + "`"
	}
	if u.room > 0 {
		object = fmt.Sprintf("`%s` (%s)", u.pointer, bytes(u.room))
	}
	var where string
	switch {
	case before:
		where = "before the start of " + object
	case size.sym == number && offset.sym == number && u.room == 0 && offset.offset > 0:
		where = fmt.Sprintf("%s at offset %d, past the end of %s", bytes(size.offset), offset.offset, object)
	case size.sym == number && offset.sym == number:
		where = fmt.Sprintf("%s, past the end of %s", bytes(size.offset), object)
	default:
		where = "past the end of " + object
	}
	m.raise(s, &fault{
		faultKey: faultKey{u.site, finding.OutOfBounds}, origin: m.symbols[root].born,
		is: fmt.Sprintf("%s %ss %s", what, verb, where), may: fmt.Sprintf("%s may %s %s", what, verb, where),
	})
	return false
}

// isTrusted reports a value whose domain rests on nothing but its type and the function's own plain tests.
func (m *machine) isTrusted(s *state, v value) bool {
	if v.sym <= number {
		return true
	}
	symbol, known := &m.symbols[v.sym], s.fact(v.sym)
	return symbol.blur == sharp && (known == nil || known.tested != silent) && m.isTrusted(s, value{sym: symbol.a}) && m.isTrusted(s, value{sym: symbol.b})
}

func (m *machine) describeObject(root sym) string {
	symbol := &m.symbols[root]
	name := "a block"
	if symbol.literal != nil {
		name = "a string literal"
	} else if born := m.events[symbol.born]; symbol.born > anywhere && born.kind == declared {
		name = "`" + born.site.Text + "`"
	}
	if symbol.size.sym == number {
		name += " (" + bytes(symbol.size.offset) + ")"
	}
	return name
}

// checkIndex checks an index against the length in its array's type.
func (m *machine) checkIndex(s *state, index value, in *ir.Instr) {
	m.noteOperand(index)
	d, site := m.domain(s, index), m.site(in.Site)
	if index.sym < number || index.origin == silent || d.low >= 0 && d.high < in.Size {
		return
	}
	f := &fault{faultKey: faultKey{site, finding.OutOfBounds}}
	if known := s.fact(index.sym); index.sym != number {
		if known == nil || known.tested == silent {
			return
		}
		f.origin = known.tested
	}
	array := fmt.Sprintf("`%s`, which has %d elements", site.Subject, in.Size)
	switch {
	case d.isSingle():
		f.is, f.may = fmt.Sprintf("index %d is outside %s", d.low, array), fmt.Sprintf("the index may be %d, outside %s", d.low, array)
	case m.symbols[index.sym].blur > sharp && m.symbols[index.sym].shifted(index.offset).only(0, in.Size-1).isEmpty():
		return // a counter that was never within the array has not moved, as the test has kept it from that
	case d.high < 0 || d.low >= in.Size:
		f.is, f.may = "the index is outside "+array, "the index may be outside "+array
	case d.high == in.Size && m.symbols[index.sym].blur == sharp && m.symbols[index.sym].shifted(index.offset).high > d.high:
		f.may = fmt.Sprintf("the test lets the index be %d, outside %s", d.high, array)
	default:
		return
	}
	m.raise(s, f)
	if in.A >= 0 {
		m.set(s, in.A, index.from(value{}))
	}
}

func (m *machine) checkDivisor(s *state, divisor value, in *ir.Instr) {
	m.noteOperand(divisor)
	if divisor = m.resolve(s, divisor); !divisor.isZero() || divisor.origin == silent {
		return
	}
	site := m.site(in.Site)
	m.raise(s, &fault{
		faultKey: faultKey{site, finding.DivideByZero}, origin: divisor.origin,
		is: fmt.Sprintf("the divisor `%s` is zero", site.Subject), may: fmt.Sprintf("the divisor `%s` may be zero", site.Subject),
	})
	m.silenceOrigin(s, divisor.origin)
}

func bytes(n int64) string { return prose.Count(int(n), "byte") }
