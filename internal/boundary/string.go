package boundary

import (
	"math/big"
	"strings"
)

// StringRange is the strings of MinLength to MaxLength bytes.
type StringRange struct{ MinLength, MaxLength int }

// Contains reports whether s has a valid length.
func (r StringRange) Contains(s string) bool { return len(s) >= r.MinLength && len(s) <= r.MaxLength }

// Typical returns a short word of a valid length.
func (r StringRange) Typical() string { return Letters(min(max(5, r.MinLength), r.MaxLength)) }

// Cases returns a string of each boundary length, and each constant with its near misses where they are valid:
// one byte shorter, one byte longer, and with its last byte changed.
func (r StringRange) Cases(constants ...string) []Case[string] {
	p := picker[string]{contains: r.Contains, same: func(a, b string) bool { return a == b }}
	if n := len(r.Typical()); n != r.MinLength && n != r.MaxLength {
		p.inside(Typical, r.Typical())
	}
	var invalid []Case[*big.Int]
	for _, length := range Ints(int64(r.MinLength), int64(r.MaxLength)).Cases() {
		switch {
		case !length.Valid && length.Value.Sign() >= 0:
			invalid = append(invalid, length)
		case length.Valid && length.Class != Typical:
			p.inside(length.Class, Letters(int(length.Value.Int64())))
		}
	}
	for _, c := range constants {
		p.inside(NearConstant, c, c+"a")
		if last := len(c) - 1; last >= 0 {
			changed := "x"
			if c[last] == 'x' {
				changed = "y"
			}
			p.inside(NearConstant, c[:last], c[:last]+changed)
		}
	}
	for _, length := range invalid {
		p.outside(length.Class, Letters(int(length.Value.Int64())))
	}
	return p.cases
}

// Letters returns the first n bytes of the alphabet, repeated.
func Letters(n int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz"
	return strings.Repeat(alphabet, n/len(alphabet)+1)[:n]
}
