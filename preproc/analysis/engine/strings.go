package engine

import (
	"fmt"
	"strings"

	"bist/internal/finding"
	"bist/preproc/analysis/ir"
	"bist/templates"
)

// unbounded is the greatest length of a string of which nothing is known.
const unbounded = 1 << 40

// prefix is how far a string's characters are known not to end it.
type prefix struct {
	bytes int64
	ends  bool  // the terminator comes next
	next  *cell // what comes next instead, if anything is known of it
}

func (m *machine) prefixOf(s *state, address value, width int64) prefix {
	at := address.offset
	if l := m.symbols[address.sym].literal; l != nil && 0 <= at && at < l.Size {
		return prefix{bytes: terminator(l, at, width) - at, ends: true}
	}
	cells, _ := s.overlapping(address.sym, at, most)
	for i := range cells {
		c := &cells[i]
		switch v := c.value; {
		case c.start > at:
			return prefix{bytes: at - address.offset}
		case v.isZero() && (c.fill || c.end-c.start >= width):
			return prefix{bytes: at - address.offset, ends: true}
		case c.fill && v.sym > number:
			if end := terminator(m.symbols[v.sym].literal, at-v.offset, width) + v.offset; end < c.end {
				return prefix{bytes: end - address.offset, ends: true}
			}
		case v.sym == nonzero && v.offset == width, v.sym == number && !v.isZero() && (c.fill || c.end-c.start == width):
		default:
			return prefix{bytes: at - address.offset, next: c}
		}
		at = c.end
	}
	return prefix{bytes: at - address.offset}
}

// terminator returns the offset of the first terminator of a literal from an offset on.
func terminator(l *ir.Literal, from, width int64) int64 {
	if int64(len(l.Text))+1 != l.Size {
		return max(l.Size-width, from)
	}
	if from < 0 || from >= l.Size {
		return from
	}
	return from + int64(strings.IndexByte(l.Text[from:]+"\x00", 0))
}

func (m *machine) lengthAddress(address value) value { return m.standIn(address, -1, anything) }

// lengthOf returns a string's length in characters. It is the same symbol for as long as the string is not written.
func (m *machine) lengthOf(s *state, address value, width, room int64) value {
	if address.sym <= number || width == 0 {
		return m.fresh(between(0, unbounded), blurred)
	}
	known := m.prefixOf(s, address, width)
	if known.ends {
		return constant(known.bytes / width).from(address)
	}
	limit := int64(unbounded)
	if size, ok := m.roomAt(address, use{room: room}); ok {
		if high := m.domain(s, size).high; high > 0 {
			limit = min(limit, high/width-1)
		}
	}
	cells, _ := s.overlapping(address.sym, address.offset+known.bytes, most)
	for _, c := range cells {
		if c.value.isZero() && c.end-c.start >= width {
			limit = min(limit, (c.start-address.offset+width-1)/width)
		}
	}
	at := m.lengthAddress(address)
	before, _ := s.overlapping(at.sym, 0, 1)
	if len(before) == 1 && before[0].value.sym >= number {
		return before[0].value
	}
	length := m.fresh(between(min(known.bytes/width, limit), limit), sharp)
	if len(before) == 1 {
		m.symbols[length.sym].measured, m.symbols[length.sym].blur = true, blurred
	}
	m.put(s, cell{base: at.sym, end: 1, value: length, class: ir.CharClass})
	return length
}

// readString checks a string that is read up to its terminator, or for some number of characters.
func (m *machine) readString(s *state, address value, width, limit int64, u use) {
	room := u.room
	if u.room = 0; !m.checkAccess(s, address, constant(max(width, 1)), u) || width == 0 {
		return
	}
	known := m.prefixOf(s, address, width)
	switch size, sized := m.roomAt(address, use{room: room}); {
	case known.bytes == 0 && !known.ends && known.next == nil:
		m.checkSet(s, address, width, u)
	case known.ends || known.bytes/width >= limit:
	case sized && size.sym == number && known.bytes >= size.offset && size.origin != silent:
		m.raise(s, &fault{
			faultKey: faultKey{u.site, finding.OutOfBounds}, origin: m.symbols[m.rootOf(address)].born,
			is:   fmt.Sprintf("`%s` reads past the end of `%s`, which has no terminator", u.site.Subject, u.pointer),
			may:  fmt.Sprintf("`%s` may read past the end of `%s`, which has no terminator", u.site.Subject, u.pointer),
			hint: "end the string with '\\0', and leave room for it",
		})
	case known.next != nil && known.next.isUnset():
		m.readUnset(s, known.next.value.from(address).origin, u, "uninitialized characters")
	}
}

// putString writes a string that takes some bytes with its terminator.
func (m *machine) putString(s *state, address, size value, width int64) {
	if address.sym <= number || width == 0 {
		m.clobber(s, address, endless)
		return
	}
	if size.sym == number && size.offset >= width {
		m.write(s, address, size.offset, cell{value: value{sym: nonzero, offset: width}, fill: true})
		m.write(s, address.plus(size.offset-width), width, cell{value: constant(0), fill: true})
		return
	}
	m.clobber(s, address, min(m.domain(s, size).high, endless))
	if root, offset := m.split(address); width == 1 {
		// Text that is appended lengthens the string at the start of its object.
		if offset.sym != number {
			size, _ = m.linear(ir.Add, size, offset)
			address = value{sym: root}
		}
		m.put(s, cell{base: m.lengthAddress(address).sym, end: 1, value: size.plus(-1), class: ir.CharClass})
	}
}

// writeString is for a function that writes a string and is not told how much room it has.
func (m *machine) writeString(s *state, c *libraryCall, a templates.Access, address, size value, exact bool, u use) {
	measured := exact && (m.isMeasured(size) || m.asksForLength(c, len(c.Args)-1))
	if c.Format != nil && c.produced.known {
		size, measured = m.fresh(between(c.produced.least+1, c.produced.most+1), blurred), c.produced.measured
		if c.produced.least == c.produced.most {
			size = constant(c.produced.least + 1)
		}
	} else if !exact {
		size = m.fresh(between(1, unbounded), blurred)
	}
	if !m.checkPointer(s, address, u) {
		return
	}
	// What is appended counts with what is there, from the start.
	start, total := c.values[a.At], size
	if a.Offset != nil {
		_, from := m.split(start)
		_, to := m.split(address)
		skipped, _ := m.linear(ir.Subtract, to, from)
		total, _ = m.linear(ir.Add, skipped, size)
	}
	if m.checkAccess(s, start, total, u); len(m.raised) > c.raised {
		// A terminator that lies past the end would get each later read blamed for this call's fault.
		m.clobber(s, address, min(m.domain(s, size).high, endless))
		return
	}
	if c.Safer != "" {
		m.checkRisk(s, start, total, measured, u, "use "+c.Safer)
	}
	m.putString(s, address, size, c.width(a.At))
}

// compareLiterals gives the sign of a strcmp of two literals, as where a macro names a setting.
func (m *machine) compareLiterals(s *state, c *libraryCall) bool {
	var texts [2]string
	for i, v := range c.values {
		l := m.symbols[v.sym].literal
		if l == nil || v.offset != 0 || int64(len(l.Text))+1 != l.Size {
			return false
		}
		texts[i] = l.Text[:terminator(l, 0, 1)]
	}
	m.giveResult(s, c.call, [...]domain{between(least, -1), between(0, 0), between(1, most)}[1+strings.Compare(texts[0], texts[1])], false)
	return true
}
