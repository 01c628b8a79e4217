package engine

import (
	"fmt"
	"slices"
	"strings"

	"bist/internal/finding"
	"bist/preproc/analysis/ir"
)

func (m *machine) declaration(site int32) eventID {
	origin := m.eventHere(declared, site)
	m.events[origin].variable = true
	return origin
}

// read returns an operand's value. Doubt does not excuse an unset variable that no branch can be guarding.
func (m *machine) read(s *state, operand ir.Operand, in *ir.Instr) value {
	v := m.get(s, operand)
	if in.Declared == 0 || v.sym != unset || v.origin != silent || s.doubted || s.ended && s.share < nearlyAll {
		return v
	}
	if !slices.ContainsFunc(m.frame.faults, func(f *fault) bool { return m.events[f.origin].site == m.site(in.Declared) }) {
		v.origin = m.declaration(in.Declared)
	}
	return v
}

func (m *machine) usedUnset(s *state, v value, in *ir.Instr) {
	m.set(s, in.A, m.fresh(anything, blurred))
	if v.origin == silent {
		return
	}
	site := m.site(in.Site)
	name := "`" + site.Text + "`"
	switch born := m.events[v.origin]; {
	case born.variable && (site.Macro || strings.Contains(name, " ")):
		name = "`" + born.site.Text + "`" // and not the whole expression that passed it on
	case site.Macro && born.site != nil && born.kind == declared:
		name = "part of `" + born.site.Text + "`"
	}
	m.raise(s, &fault{
		faultKey: faultKey{site, finding.Uninitialized}, origin: v.origin,
		is: name + " is used uninitialized", may: name + " may be used uninitialized",
	})
	m.silenceOrigin(s, v.origin)
}

// storedUnset is for an unset variable that is stored where the engine cannot see who uses it. That is only a copy,
// so it is never an error; but code has no reason to publish a variable that it has not set.
func (m *machine) storedUnset(s *state, v value, in *ir.Instr) value {
	born := m.events[v.origin]
	if born.site == nil || !born.variable || v.offset != 0 {
		return v
	}
	site := m.site(in.Site)
	m.raise(s, &fault{
		faultKey: faultKey{site, finding.Uninitialized}, origin: v.origin,
		may: fmt.Sprintf("`%s` may be uninitialized when it is stored in `%s`", born.site.Text, site.Text),
	})
	m.silenceOrigin(s, v.origin)
	return value{sym: unset}
}

// readUnset is for unset bytes that a library function uses.
func (m *machine) readUnset(s *state, origin eventID, u use, what string) {
	if origin == silent {
		return
	}
	m.raise(s, &fault{
		faultKey: faultKey{u.site, finding.Uninitialized}, origin: origin,
		is:  fmt.Sprintf("`%s` reads %s of `%s`", u.site.Subject, what, u.pointer),
		may: fmt.Sprintf("`%s` may read %s of `%s`", u.site.Subject, what, u.pointer),
	})
	m.silenceOrigin(s, origin)
}

// checkSet checks a range that a library function uses. Part of it may be padding, so all of it must be unset.
func (m *machine) checkSet(s *state, address value, size int64, u use) {
	if address.sym <= number || size <= 0 {
		return
	}
	root, start, end := m.extent(s, address, size)
	cells, _ := s.overlapping(root, start, end)
	if len(cells) == 0 {
		m.noteRead(s, address, size)
	} else if c := cells[0]; c.isUnset() && c.start <= start && end <= c.end {
		m.readUnset(s, c.value.from(address).origin, u, "uninitialized bytes")
	}
}
