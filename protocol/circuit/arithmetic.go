package circuit

import (
	"math/big"
	"slices"
)

// Int is an integer in two's complement, lowest bit first. Its last bit, the sign, repeats for ever.
type Int []Bool

func (x Int) sign() Bool { return x[len(x)-1] }

func (x Int) bit(i int) Bool { return x[min(i, len(x)-1)] }

func (x Int) trimmed() Int {
	for len(x) > 1 && x[len(x)-1] == x[len(x)-2] {
		x = x[:len(x)-1]
	}
	return x
}

func build(width int, bit func(i int) Bool) Int {
	x := make(Int, width)
	for i := range x {
		x[i] = bit(i)
	}
	return x.trimmed()
}

// Unknown returns a new signed integer of the given width.
func (c *Circuit) Unknown(bits int) Int { return build(bits, func(int) Bool { return c.Lit() }) }

// Constant returns a known integer.
func (c *Circuit) Constant(v *big.Int) Int {
	return build(v.BitLen()+1, func(i int) Bool {
		if v.Bit(i) == 1 {
			return c.T
		}
		return c.F
	})
}

// Known returns an integer's value, or nil if it depends on an unknown.
func (c *Circuit) Known(x Int) *big.Int {
	if slices.ContainsFunc(x, func(b Bool) bool { return b != c.T && b != c.F }) {
		return nil
	}
	return value(x, func(b Bool) bool { return b == c.T })
}

// Truth returns 1 or 0.
func (c *Circuit) Truth(b Bool) Int { return Int{b, c.F}.trimmed() }

// NonZero is an integer as a condition.
func (c *Circuit) NonZero(x Int) Bool { return c.Ors(x...) }

// Bitwise applies a gate to each pair of bits.
func Bitwise(x, y Int, gate func(a, b Bool) Bool) Int {
	return build(max(len(x), len(y)), func(i int) Bool { return gate(x.bit(i), y.bit(i)) })
}

// Complement returns ~x.
func Complement(x Int) Int { return build(len(x), func(i int) Bool { return x[i].Not() }) }

func (c *Circuit) sum(x, y Int, carry Bool) Int {
	return build(max(len(x), len(y))+1, func(i int) Bool {
		differ := c.Xor(x.bit(i), y.bit(i))
		bit := c.Xor(differ, carry)
		carry = c.Or(c.And(x.bit(i), y.bit(i)), c.And(differ, carry))
		return bit
	})
}

// Add returns x + y.
func (c *Circuit) Add(x, y Int) Int { return c.sum(x, y, c.F) }

// Subtract returns x - y.
func (c *Circuit) Subtract(x, y Int) Int { return c.sum(x, Complement(y), c.T) }

// Negate returns -x.
func (c *Circuit) Negate(x Int) Int { return c.Subtract(Int{c.F}, x) }

// Less returns x < y.
func (c *Circuit) Less(x, y Int) Bool { return c.Subtract(x, y).sign() }

// Equal returns x == y.
func (c *Circuit) Equal(x, y Int) Bool { return c.NonZero(Bitwise(x, y, c.Xor)).Not() }

// Within returns low <= x <= high.
func (c *Circuit) Within(x Int, low, high *big.Int) Bool {
	return c.Or(c.Less(x, c.Constant(low)), c.Less(c.Constant(high), x)).Not()
}

// Shift returns x << by, which for a negative count is x >> -by.
func (c *Circuit) Shift(x Int, by int) Int {
	return build(max(len(x)+by, 1), func(i int) Bool {
		if i < by {
			return c.F
		}
		return x.bit(i - by)
	})
}

func (c *Circuit) choose(condition Bool, then, otherwise Int) Int {
	return Bitwise(then, otherwise, func(a, b Bool) Bool {
		if a == b {
			return a
		}
		return c.Choice(condition, a, b)
	})
}

// Multiply returns x * y.
func (c *Circuit) Multiply(x, y Int) Int {
	if c.Known(x) != nil {
		x, y = y, x
	}
	product := Int{c.F}
	for i, bit := range y {
		term := Bitwise(c.Shift(x, i), Int{bit}, c.And)
		if i == len(y)-1 {
			product = c.Subtract(product, term)
		} else {
			product = c.Add(product, term)
		}
	}
	return build(len(x)+len(y), product.bit)
}

// Divide returns x / y and x % y as C does, rounding towards zero. Dividing by zero gives 0 and x.
func (c *Circuit) Divide(x, y Int) (quotient, remainder Int) {
	signed := func(negative Bool, v Int) Int { return c.choose(negative, c.Negate(v), v) }
	dividend, divisor, proper := signed(x.sign(), x), signed(y.sign(), y), c.NonZero(y)
	quotient, remainder = Int{c.F}, Int{c.F}
	for _, bit := range slices.Backward(dividend) {
		remainder = append(Int{bit}, remainder...)
		less := c.Subtract(remainder, divisor)
		fits := less.sign().Not()
		remainder = append(build(len(divisor), c.choose(fits, less, remainder).bit), c.F).trimmed()
		quotient = append(Int{c.And(fits, proper)}, quotient...)
	}
	return signed(c.Xor(x.sign(), y.sign()), quotient.trimmed()), c.choose(proper, signed(x.sign(), remainder), x)
}
