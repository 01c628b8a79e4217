package paths

import (
	"errors"
	"fmt"
	"slices"

	"bist/protocol/circuit"
	"bist/protocol/expr"
)

const maxBits = 512

var errMixedTypes = errors.New("a string can only be compared with another, by == or !=, or measured by len()")

// evaluate builds the circuit for an expression, at the point that a path has reached.
func (g *generator) evaluate(e *expr.Expr, p *path) (symbolic, error) {
	switch {
	case e.Kind == expr.Name:
		if value, isVariable := p.variables[e.Text]; isVariable {
			return value, nil
		}
		s, err := p.latest(e.Text)
		if err != nil {
			return symbolic{}, err
		}
		return s.symbolic, nil
	case e.Kind != expr.Operation:
		return g.literal(e), nil
	case e.Text == "valid":
		valid, err := g.validity(e.Operands[0].Text, p)
		return symbolic{size: g.Truth(valid)}, err
	}
	var operands []symbolic
	for _, operand := range e.Operands {
		value, err := g.evaluate(operand, p)
		if err != nil {
			return symbolic{}, err
		}
		operands = append(operands, value)
	}
	result, err := g.operate(e.Text, operands)
	if len(result) > maxBits {
		err = fmt.Errorf("a value here grows beyond %d bits", maxBits)
	}
	return symbolic{size: result}, err
}

// latest returns a field as it was last received.
func (p *path) latest(name string) (*slot, error) {
	for _, s := range slices.Backward(p.slots) {
		if s.IsNamed(name) {
			return s, nil
		}
	}
	return nil, fmt.Errorf("%s is used on a path that has not received it", name)
}

// validity is whether a field, or every field of a message, is valid.
func (g *generator) validity(name string, p *path) (circuit.Bool, error) {
	var names []string
	for _, f := range g.machine.FieldsOf(name) {
		names = append(names, f.Message+"."+f.Name)
	}
	if names == nil {
		names = []string{name}
	}
	valid := g.T
	for _, name := range names {
		s, err := p.latest(name)
		if err != nil {
			return g.F, err
		}
		valid = g.And(valid, s.valid)
	}
	return valid, nil
}

func (g *generator) operate(operator string, operands []symbolic) (circuit.Int, error) {
	a, b := operands[0], operands[len(operands)-1]
	isText := a.content != nil
	switch {
	case isText != (b.content != nil):
		return nil, errMixedTypes
	case operator == "==":
		return g.Truth(g.same(a, b)), nil
	case operator == "!=":
		return g.Truth(g.same(a, b).Not()), nil
	case isText != (operator == "len"):
		return nil, errMixedTypes
	case len(operands) == 1:
		return g.unary(operator, a.size), nil
	case operator == "<<" || operator == ">>":
		by := g.Known(b.size)
		if by == nil || by.Sign() < 0 || by.BitLen() > 9 {
			return nil, fmt.Errorf("a shift needs a count below %d that no field decides", maxBits)
		}
		if operator == ">>" {
			by.Neg(by)
		}
		return g.Shift(a.size, int(by.Int64())), nil
	}
	return g.binary(operator, a.size, b.size), nil
}

func (g *generator) unary(operator string, x circuit.Int) circuit.Int {
	switch operator {
	case "!":
		return g.Truth(g.NonZero(x).Not())
	case "-":
		return g.Negate(x)
	case "~":
		return circuit.Complement(x)
	}
	return x
}

func (g *generator) binary(operator string, x, y circuit.Int) circuit.Int {
	switch operator {
	case "+":
		return g.Add(x, y)
	case "-":
		return g.Subtract(x, y)
	case "*":
		return g.Multiply(x, y)
	case "/":
		quotient, _ := g.Divide(x, y)
		return quotient
	case "%":
		_, remainder := g.Divide(x, y)
		return remainder
	case "&":
		return circuit.Bitwise(x, y, g.And)
	case "|":
		return circuit.Bitwise(x, y, g.Or)
	case "^":
		return circuit.Bitwise(x, y, g.Xor)
	case "&&":
		return g.Truth(g.And(g.NonZero(x), g.NonZero(y)))
	case "||":
		return g.Truth(g.Or(g.NonZero(x), g.NonZero(y)))
	case "<":
		return g.Truth(g.Less(x, y))
	case ">":
		return g.Truth(g.Less(y, x))
	case "<=":
		return g.Truth(g.Less(y, x).Not())
	}
	return g.Truth(g.Less(x, y).Not())
}
