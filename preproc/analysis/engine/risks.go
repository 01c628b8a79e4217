package engine

import (
	"fmt"
	"strings"

	"bist/internal/finding"
	"bist/preproc/analysis/ir"
)

// isMeasured reports a size that depends on a string whose length the program has asked for.
func (m *machine) isMeasured(v value) bool {
	symbol := &m.symbols[max(v.sym, number)]
	return v.sym > number && (symbol.measured || m.isMeasured(value{sym: symbol.a}))
}

// asksForLength reports an argument that the function also passes to strlen, or to a function of its own named so.
func (m *machine) asksForLength(c *libraryCall, i int) bool {
	fr, text := m.frame, m.site(c.Args[i].Site).Text
	for j := range fr.Code {
		if in := &fr.Code[j]; in.Op == ir.Invoke {
			callee, args := fr.globalAt(in.A), fr.Calls[in.Offset].Args
			if callee != nil && len(args) > 0 && m.site(args[0].Site).Text == text && strings.Contains(strings.ToLower(callee.Name), "len") {
				return true
			}
		}
	}
	return false
}

// checkRisk warns of a write that cannot be shown to fit. Where the room is unknown, so that nothing could be shown,
// it is the writes without any bound that count, unless the program has measured the source.
func (m *machine) checkRisk(s *state, address, size value, measured bool, u use, hint string) {
	room, known := m.roomAt(address, u)
	need := m.domain(s, size)
	limitless := need.high >= unbounded/2
	var message string
	switch {
	case s.doubted || known && m.excess(s, size, room).high <= 0:
		return
	case known && room.sym == number && !limitless:
		message = fmt.Sprintf("`%s` may write up to %s into `%s`, which has room for %d", u.site.Subject, bytes(need.high), u.pointer, room.offset)
	case known && room.sym == number && (!measured || !m.wasLimited(size)):
		message = fmt.Sprintf("`%s` may write any number of bytes into `%s`, which has room for %d", u.site.Subject, u.pointer, room.offset)
	case limitless && !measured:
		message = fmt.Sprintf("`%s` may write any number of bytes into `%s`", u.site.Subject, u.pointer)
	default:
		return
	}
	m.raise(s, &fault{faultKey: faultKey{u.site, finding.RiskyCall}, may: message, hint: hint})
}

// wasLimited reports a size that some branch has depended on, or of which the engine has lost track.
func (m *machine) wasLimited(v value) bool {
	symbol := &m.symbols[max(v.sym, number)]
	return v.sym > number && (symbol.testedBy != number || symbol.blur != sharp || m.wasLimited(value{sym: symbol.a}))
}

// checkCapacity checks the room that a caller claims to have.
func (m *machine) checkCapacity(s *state, c *libraryCall, address, claimed value, u use) {
	room, known := m.roomAt(address, u)
	if !known || room.origin == silent || claimed.origin == silent || m.excess(s, claimed, room).low <= 0 {
		return
	}
	if c.Format != nil && c.produced.known {
		if m.excess(s, constant(c.produced.most+1), room).high <= 0 || !m.checkBounds(s, address, constant(c.produced.least+1), u) {
			return
		}
	}
	m.raise(s, &fault{
		faultKey: faultKey{u.site, finding.OutOfBounds}, origin: m.symbols[m.rootOf(address)].born,
		may: fmt.Sprintf("`%s` is given a size that is greater than the room in `%s`", u.site.Subject, u.pointer),
	})
}
