package boundary

import "math/big"

// IntRange is the integers from Min to Max, both included.
// They are big because the neighbours of a 64-bit range do not fit in 64 bits.
type IntRange struct{ Min, Max *big.Int }

// IntType returns the range of a two's-complement type of the given width.
func IntType(bits int, signed bool) IntRange {
	if signed {
		half := new(big.Int).Lsh(big.NewInt(1), uint(bits-1))
		return IntRange{new(big.Int).Neg(half), Plus(half, -1)}
	}
	return IntRange{new(big.Int), Plus(new(big.Int).Lsh(big.NewInt(1), uint(bits)), -1)}
}

// Ints returns the range from low to high.
func Ints(low, high int64) IntRange { return IntRange{big.NewInt(low), big.NewInt(high)} }

// Contains reports whether v lies in the range.
func (r IntRange) Contains(v *big.Int) bool { return v.Cmp(r.Min) >= 0 && v.Cmp(r.Max) <= 0 }

// Typical returns an unremarkable value: a small positive one if the range has it, or else the middle.
func (r IntRange) Typical() *big.Int {
	if small := big.NewInt(42); small.Cmp(r.Min) > 0 && small.Cmp(r.Max) < 0 {
		return small
	}
	sum := new(big.Int).Add(r.Min, r.Max)
	return sum.Rsh(sum, 1)
}

// Cases returns the range's boundary values, with each constant and its two neighbours where they are valid.
// The invalid cases may lie outside the type that holds the range.
func (r IntRange) Cases(constants ...*big.Int) []Case[*big.Int] {
	p := picker[*big.Int]{contains: r.Contains, same: func(a, b *big.Int) bool { return a.Cmp(b) == 0 }}
	if typical := r.Typical(); typical.Cmp(r.Min) != 0 {
		p.inside(Typical, typical)
	}
	p.inside(Minimum, r.Min)
	p.inside(Maximum, r.Max)
	p.inside(AboveMinimum, Plus(r.Min, 1))
	p.inside(BelowMaximum, Plus(r.Max, -1))
	p.inside(NearZero, big.NewInt(0), big.NewInt(1), big.NewInt(-1))
	for _, c := range constants {
		p.inside(NearConstant, c, Plus(c, -1), Plus(c, 1))
	}
	p.outside(BelowMinimum, Plus(r.Min, -1))
	p.outside(AboveMaximum, Plus(r.Max, 1))
	return p.cases
}

// Plus returns v + n, as a new number.
func Plus(v *big.Int, n int64) *big.Int { return new(big.Int).Add(v, big.NewInt(n)) }
