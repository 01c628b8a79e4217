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
	offset := int64(int32(first))
	number := fmt.Sprint(offset)
	if s.trait == 'u' {
		number = fmt.Sprint(first)
	}
	switch s.check {
	case 'n':
		return finding.NullDereference, saysNull.with(s.detail, s.text)
	case 'i':
		plural := "s"
		if second == 1 {
			plural = ""
		}
		return finding.OutOfBounds, saysIndex.with(number, s.text, s.detail, second, plural)
	case 'b':
		return finding.OutOfBounds, saysBounds.with(s.text, offset, second, s.detail)
	case 'v':
		return finding.Uninitialized, saysUnset.with(s.text)
	case 'o':
		return finding.SignedOverflow, saysTooLarge.with(s.text, s.detail[1:])
	case 'W':
		return finding.UnsignedWrap, saysTooLarge.with(s.text, s.detail[1:])
	case 'd':
		return finding.DivideByZero, saysZeroDivisor.with(s.text)
	case 'D':
		return finding.FloatDivide, saysZeroDivisor.with(s.text)
	case 'h':
		return finding.Shift, saysShift.with(s.text, number, s.detail, second)
	case 'H': // the operand may be wider than the word that was sent, so its sign is unknown
		return finding.Shift, saysTooLarge.with(s.text, s.detail) + ", or shifts a negative value"
	case 'f':
		return finding.FloatConversion, saysConversion.with(s.text, math.Float64frombits(uint64(first)<<32|uint64(second)), s.detail)
	case 'N':
		return finding.Narrowing, saysTooLarge.with(s.text, s.detail)
	case 'e':
		return finding.Expectation, saysExpected.with(s.detail)
	}
	return "", ""
}
