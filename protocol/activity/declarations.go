package activity

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"bist/internal/boundary"
	"bist/protocol/expr"
)

// Field is one field of an input message.
type Field struct {
	Message, Name string
	Line          int
	Type          Type
	Bits          int
	Range         boundary.IntRange // of an integer's value, or of a string's length
	Members       []*expr.Expr      // the only valid values, if they are listed
	Example       *expr.Expr
}

// Type is the kind of value that a field holds.
type Type int

// The types of fields.
const (
	Unsigned Type = iota
	Signed
	String
	Bytes
)

// IsNamed reports whether a guard can mean the field by a name.
func (f *Field) IsNamed(name string) bool { return name == f.Name || name == f.Message+"."+f.Name }

// IsInteger reports whether the field holds a number.
func (f *Field) IsInteger() bool { return f.Type <= Signed }

// Width returns all that an integer field can hold, or every length of a string.
func (f *Field) Width() boundary.IntRange { return boundary.IntType(f.Bits, f.Type == Signed) }

const lengthBits, defaultMaxLength = 20, 255

var (
	valuePattern   = lazy(`^(const|var)\s+(` + expr.Identifier + `)\s*=(.*)`)
	fieldPattern   = lazy(`^field\s+([^.]+)\.(` + expr.Identifier + `)\s*:?\s+(\w+)\s*(.*?)(?:\s*\bexample\s+(.*))?$`)
	invalidPattern = lazy(`^invalid\s+(?:(.+?)\s*->\s*)?(.+)`)
	integerPattern = lazy(`^(u|i|uint|int)(\d+)(?:_t)?$`)
	rangePattern   = lazy(`^(?:([\[(])(.+),(.+)([\])])|(.+)\.\.(.+)|([^{].*))$`)
)

func (m *Machine) declare(s statement, constants map[string]*expr.Expr) error {
	if match := valuePattern().FindStringSubmatch(s.text); match != nil {
		name := match[2]
		if constants[name] != nil || m.Variables[name] != nil {
			return fmt.Errorf("%s is declared twice", name)
		}
		value, err := literal(match[3], constants)
		if match[1] == "const" {
			constants[name] = value
		} else {
			m.Variables[name] = value
		}
		return err
	}
	if match := invalidPattern().FindStringSubmatch(s.text); match != nil {
		m.Rejections[match[1]] = match[2]
		return nil
	}
	match := fieldPattern().FindStringSubmatch(s.text)
	if match == nil {
		return fmt.Errorf("a declaration is @const NAME = VALUE, @var NAME = VALUE, @field MESSAGE.NAME TYPE [RANGE] [example VALUE], or @invalid [MESSAGE ->] REPLY")
	}
	f := &Field{Message: plain(match[1]), Name: match[2], Line: s.line}
	if slices.ContainsFunc(m.Fields, func(g *Field) bool { return g.Message == f.Message && g.Name == f.Name }) {
		return fmt.Errorf("%s.%s is declared twice", f.Message, f.Name)
	}
	m.Fields = append(m.Fields, f)
	if err := f.setType(match[3]); err != nil {
		return err
	}
	if err := f.setRange(match[4], constants); err != nil || match[5] == "" {
		return err
	}
	var err error
	if f.Example, err = literal(match[5], constants); err == nil && !f.allows(f.Example) {
		err = fmt.Errorf("the example %s is not a valid value of %s", match[5], f.Name)
	}
	return err
}

func literal(text string, constants map[string]*expr.Expr) (*expr.Expr, error) {
	e, err := expr.Parse(text)
	if e = inline(e, constants); err != nil || e.Kind != expr.Number && e.Kind != expr.String {
		return nil, fmt.Errorf("%q is not a number, a quoted string or a constant", strings.TrimSpace(text))
	}
	return e, nil
}

func inline(e *expr.Expr, constants map[string]*expr.Expr) *expr.Expr {
	e.Walk(func(part *expr.Expr) {
		if value := constants[part.Text]; part.Kind == expr.Name && value != nil {
			*part = *value
		}
	})
	return e
}

func (f *Field) setType(name string) error {
	match := integerPattern().FindStringSubmatch(name)
	switch {
	case name == "string" || name == "bytes":
		f.Type, f.Bits, f.Range = String, lengthBits, boundary.Ints(0, defaultMaxLength)
		if name == "bytes" {
			f.Type = Bytes
		}
		return nil
	case match != nil:
		if f.Bits, _ = strconv.Atoi(match[2]); match[1][0] == 'i' {
			f.Type = Signed
		}
		if f.Bits >= 1 && f.Bits <= 128 {
			f.Range = f.Width()
			return nil
		}
	}
	return fmt.Errorf("%s is not a type; the types are u1 to u128, i1 to i128, string and bytes", name)
}

func (f *Field) setRange(text string, constants map[string]*expr.Expr) error {
	if text == "" {
		return nil
	}
	match := rangePattern().FindStringSubmatch(text)
	if match == nil {
		return f.setMembers(text, constants)
	}
	var bounds []*big.Int
	for _, bound := range []string{match[2] + match[5] + match[7], match[3] + match[6] + match[7]} {
		value, err := literal(bound, constants)
		if err != nil || value.Kind != expr.Number {
			return fmt.Errorf("%s is not a range such as 1..9, (0, 0xFFFF] or {1, 2, 4}", text)
		}
		bounds = append(bounds, new(big.Int).Set(value.Value))
	}
	if match[1] == "(" {
		bounds[0].Add(bounds[0], big.NewInt(1))
	}
	if match[4] == ")" {
		bounds[1].Sub(bounds[1], big.NewInt(1))
	}
	f.Range = boundary.IntRange{Min: bounds[0], Max: bounds[1]}
	if width := f.Width(); !f.Range.Contains(f.Range.Min) || !width.Contains(f.Range.Min) || !width.Contains(f.Range.Max) {
		return fmt.Errorf("the range %s is empty, or passes the %v..%v that the type of %s allows", text, width.Min, width.Max, f.Name)
	}
	return nil
}

func (f *Field) setMembers(text string, constants map[string]*expr.Expr) error {
	members, err := expr.ParseList(strings.Trim(text, "{}"))
	if err != nil {
		return fmt.Errorf("the list %s cannot be read: %w", text, err)
	}
	f.Range = f.Width()
	var sizes []*big.Int
	for _, member := range members {
		if !f.allows(inline(member, constants)) {
			return fmt.Errorf("the list %s holds a value that is not of the type of %s", text, f.Name)
		}
		sizes = append(sizes, Size(member))
	}
	f.Members = members
	f.Range = boundary.IntRange{Min: slices.MinFunc(sizes, (*big.Int).Cmp), Max: slices.MaxFunc(sizes, (*big.Int).Cmp)}
	return nil
}

// Size returns what a field's range bounds: a number's value, or a string's length.
func Size(literal *expr.Expr) *big.Int {
	if literal.Kind == expr.String {
		return big.NewInt(int64(len(literal.Text)))
	}
	return literal.Value
}

func (f *Field) allows(e *expr.Expr) bool {
	if f.IsInteger() && e.Kind != expr.Number || !f.IsInteger() && e.Kind != expr.String || !f.Range.Contains(Size(e)) {
		return false
	}
	return f.Members == nil || slices.ContainsFunc(f.Members, func(m *expr.Expr) bool { return m.Text == e.Text && Size(m).Cmp(Size(e)) == 0 })
}
