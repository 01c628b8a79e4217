package boundary

import "math"

// FloatRange is the numbers from Min to Max, both included, in a type of 32 or 64 bits.
type FloatRange struct {
	Min, Max float64
	Bits     int
}

// FloatType returns every finite number of a type of 32 or 64 bits.
func FloatType(bits int) FloatRange {
	if bits == 32 {
		return FloatRange{-math.MaxFloat32, math.MaxFloat32, bits}
	}
	return FloatRange{-math.MaxFloat64, math.MaxFloat64, bits}
}

// Contains reports whether v lies in the range. NaN never does.
func (r FloatRange) Contains(v float64) bool { return v >= r.round(r.Min) && v <= r.round(r.Max) }

// Typical returns an unremarkable value: a small fraction if the range has it, or else the middle.
func (r FloatRange) Typical() float64 {
	const small = 1.5
	if r.Min < small && small < r.Max {
		return small
	}
	return r.round(r.Min/2 + r.Max/2)
}

// Cases returns the range's boundary values, with each constant and its two neighbours where they are valid.
// A neighbour is the next number that the type can hold. NaN is an invalid case of class Special.
func (r FloatRange) Cases(constants ...float64) []Case[float64] {
	p := picker[float64]{contains: r.Contains, same: func(a, b float64) bool { return a == b }}
	low, high := r.round(r.Min), r.round(r.Max)
	p.inside(Typical, r.Typical())
	p.inside(Minimum, low)
	p.inside(Maximum, high)
	p.inside(AboveMinimum, r.next(low, +1))
	p.inside(BelowMaximum, r.next(high, -1))
	p.inside(NearZero, 0, 1, -1, r.next(0, +1), r.next(0, -1))
	for _, c := range constants {
		c = r.round(c)
		p.inside(NearConstant, c, r.next(c, -1), r.next(c, +1))
	}
	p.outside(BelowMinimum, r.next(low, -1))
	p.outside(AboveMaximum, r.next(high, +1))
	p.outside(Special, math.NaN())
	return p.cases
}

func (r FloatRange) round(v float64) float64 {
	if r.Bits == 32 {
		return float64(float32(v))
	}
	return v
}

func (r FloatRange) next(v float64, direction int) float64 {
	if r.Bits == 32 {
		return float64(math.Nextafter32(float32(v), float32(math.Inf(direction))))
	}
	return math.Nextafter(v, math.Inf(direction))
}
