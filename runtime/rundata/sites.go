package rundata

import (
	"fmt"
	"math"
	"strings"

	"bist/internal/finding"
)

// site is one entry of Map.Sites, whose format the hosted runtime's sites.c gives.
type site struct {
	finding.Position
	check, trait byte
	text, detail string
	related      uint64
}

func (m *Map) siteAt(offset uint64) (s site, err error) {
	const head = 3 // no site on a device describes arguments
	if offset+head > uint64(len(m.Sites)) {
		return s, errCorrupt
	}
	var self, file, function uint64
	parts := strings.SplitN(m.Sites[offset+head:], "\x00", 4)
	if _, err := fmt.Sscanf(parts[0], "%x %x %x %x %x %x", &self, &s.Line, &s.Column, &file, &function, &s.related); err != nil ||
		self != offset || len(parts) < 4 {
		return s, errCorrupt
	}
	s.check, s.trait, s.text, s.detail = m.Sites[offset], m.Sites[offset+1], parts[1], parts[2]
	s.File = strings.SplitN(m.Sites[file:], "\x00", 3)[1]
	return s, nil
}

// findingAt words a fault that a device has sent as a site and two operands.
func (m *Map) findingAt(offset uint64, first, second uint32) (finding.Finding, error) {
	s, err := m.siteAt(offset)
	if err != nil {
		return finding.Finding{}, err
	}
	rule, message := s.describe(first, second)
	info, known := rule.Info()
	if !known {
		return finding.Finding{}, errCorrupt
	}
	found := finding.Finding{Position: s.Position, Severity: info.Severity, Rule: rule, Message: message}
	if declared, err := m.siteAt(s.related); err == nil {
		found.Notes = []finding.Note{{Position: declared.Position, Message: "declared here"}}
	}
	return found, nil
}

// describe follows enum bist_check, which says what each check's operands are.
func (s site) describe(first, second uint32) (finding.Rule, string) {
	quoted, number := "'"+s.text+"'", int64(int32(first))
	if s.trait == 'u' {
		number = int64(first)
	}
	switch s.check {
	case 'n':
		return finding.NullDereference, fmt.Sprintf("'%s' is null in %s", s.detail, quoted)
	case 'i':
		return finding.OutOfBounds, fmt.Sprintf("index %d is out of bounds in %s: '%s' has a length of %d", number, quoted, s.detail, second)
	case 'b':
		return finding.OutOfBounds, fmt.Sprintf("%s is at offset %d of the %d-byte object that '%s' points into", quoted, number, second, s.detail)
	case 'v':
		return finding.Uninitialized, quoted + " is used uninitialized"
	case 'o':
		return finding.SignedOverflow, quoted + " does not fit in " + s.detail[1:]
	case 'W':
		return finding.UnsignedWrap, quoted + " does not fit in " + s.detail[1:]
	case 'd':
		return finding.DivideByZero, quoted + " divides by zero"
	case 'D':
		return finding.FloatDivide, quoted + " divides by zero"
	case 'h':
		return finding.Shift, fmt.Sprintf("%s shifts by %d, but %s has %d bits", quoted, number, s.detail, second)
	case 'H':
		return finding.Shift, fmt.Sprintf("%s shifts a negative value, or does not fit in %s", quoted, s.detail)
	case 'f':
		value := math.Float64frombits(uint64(first)<<32 | uint64(second))
		return finding.FloatConversion, fmt.Sprintf("%s is %g, which does not fit in %s", quoted, value, s.detail)
	case 'N':
		return finding.Narrowing, quoted + " does not fit in " + s.detail
	case 'e':
		return finding.Expectation, fmt.Sprintf("expected '%s', but it is false", s.detail)
	}
	return "", ""
}
