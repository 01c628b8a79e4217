package circuit

import (
	"math/big"
	"testing"
)

func TestArithmeticIsThatOfIntegers(t *testing.T) {
	c := New()
	x, y := c.Unknown(5), c.Unknown(4)
	quotient, remainder := c.Divide(x, y)
	for name, operation := range map[string]struct {
		result Int
		want   func(a, b int64) int64
	}{
		"+":  {c.Add(x, y), func(a, b int64) int64 { return a + b }},
		"-":  {c.Subtract(x, y), func(a, b int64) int64 { return a - b }},
		"*":  {c.Multiply(x, y), func(a, b int64) int64 { return a * b }},
		"^":  {Bitwise(x, Complement(y), c.Xor), func(a, b int64) int64 { return a ^ ^b }},
		"<<": {c.Add(c.Shift(x, 3), c.Shift(y, -2)), func(a, b int64) int64 { return a<<3 + b>>2 }},
		"<":  {c.Truth(c.Less(x, y)), func(a, b int64) int64 { return int64(uint64(a-b) >> 63) }},
		"/%": {c.Add(c.Shift(quotient, 8), remainder), func(a, b int64) int64 {
			if b == 0 {
				return a
			}
			return (a/b)<<8 + a%b
		}},
	} {
		for a := int64(-16); a < 16; a++ {
			for b := int64(-8); b < 8; b++ {
				solution := Solution{}
				solution.Set(x, big.NewInt(a))
				solution.Set(y, big.NewInt(b))
				if got := c.Under(solution).Value(operation.result).Int64(); got != operation.want(a, b) {
					t.Fatalf("%d %s %d gives %d", a, name, b, got)
				}
			}
		}
	}
}

func TestSolving(t *testing.T) {
	c := New()
	x, y, z := c.Unknown(33), c.Unknown(33), c.Unknown(33)
	if c.Possible(c.Less(x, y), c.Less(y, z), c.Less(z, x)) {
		t.Error("x < y < z < x is possible")
	}
	small := c.Unknown(12)
	conditions := []Bool{c.Less(c.Multiply(small, small), c.Constant(big.NewInt(1000)))}
	if low, high := c.Extreme(small, false, conditions), c.Extreme(small, true, conditions); low.Int64() != -31 || high.Int64() != 31 {
		t.Errorf("x*x < 1000 from %v to %v", low, high)
	}
}
