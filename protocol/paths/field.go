package paths

import (
	"math/big"
	"slices"

	"bist/internal/boundary"
	"bist/protocol/activity"
	"bist/protocol/circuit"
	"bist/protocol/expr"
	"bist/protocol/suite"
)

// symbolic is a value that may depend on fields. A string is its length and a number for its content: the place of
// a literal in texts, or beyond them one of a few other strings of that length.
type symbolic struct {
	size    circuit.Int // a number's value, or a string's length
	content circuit.Int // nil for a number
}

const otherTexts = 4

// slot is a field as it is received for the nth time on a path.
type slot struct {
	*activity.Field
	symbolic
	malformed circuit.Int // 0 or -1: the field is missing or ill-typed
	possible  circuit.Bool
	valid     circuit.Bool
}

type slotKey struct {
	field *activity.Field
	nth   int
}

// sample is a value for a slot.
type sample struct {
	size    *big.Int
	content int
	kind    suite.Kind // IllTyped or Missing; otherwise the field's type decides
	class   string
}

func (s sample) isMalformed() bool { return s.kind == suite.IllTyped || s.kind == suite.Missing }

func (s sample) equals(other sample) bool {
	return s.kind == other.kind && s.content == other.content && s.size.Cmp(other.size) == 0
}

// findTexts lists the diagram's string literals.
func findTexts(m *activity.Machine) []string {
	texts := []string{""}
	add := func(e *expr.Expr) {
		if e != nil {
			e.Walk(func(part *expr.Expr) {
				if part.Kind == expr.String {
					texts = append(texts, part.Text)
				}
			})
		}
	}
	for _, initial := range m.Variables {
		add(initial)
	}
	for _, f := range m.Fields {
		for _, e := range append(slices.Clip(f.Members), f.Example) {
			add(e)
		}
	}
	for _, effect := range m.Effects {
		add(effect.Guard)
		for _, a := range slices.Concat(effect.Fields, effect.Assignments) {
			add(a.Value)
		}
	}
	slices.Sort(texts)
	return slices.Compact(texts)
}

func (g *generator) number(n int) circuit.Int { return g.Constant(big.NewInt(int64(n))) }

func (g *generator) literal(e *expr.Expr) symbolic {
	if e.Kind == expr.String {
		return symbolic{g.number(len(e.Text)), g.number(slices.Index(g.texts, e.Text))}
	}
	return symbolic{size: g.Constant(e.Value)}
}

func (g *generator) same(a, b symbolic) circuit.Bool {
	if a.content == nil {
		return g.Equal(a.size, b.size)
	}
	return g.And(g.Equal(a.size, b.size), g.Equal(a.content, b.content))
}

func (g *generator) slot(f *activity.Field, nth int) *slot {
	key := slotKey{f, nth}
	if g.slots[key] != nil {
		return g.slots[key]
	}
	// Two more bits hold the sign, and the values just beyond the field's width.
	s := &slot{Field: f, symbolic: symbolic{size: g.Unknown(f.Bits + 2)}, malformed: g.Unknown(1)}
	inRange := g.Within(s.size, f.Range.Min, f.Range.Max)
	if width := f.Width(); f.IsInteger() {
		s.possible = g.Within(s.size, boundary.Plus(width.Min, -1), boundary.Plus(width.Max, 1))
	} else {
		last := big.NewInt(int64(len(g.texts) + otherTexts - 1))
		s.content = g.Unknown(last.BitLen() + 1)
		s.possible = g.Ands(g.Within(s.size, width.Min, boundary.Plus(f.Range.Max, 1)), g.Within(s.content, width.Min, last),
			g.Or(g.NonZero(s.size), g.NonZero(s.content).Not()))
		for i, text := range g.texts {
			s.possible = g.And(s.possible, g.Implies(g.Equal(s.content, g.number(i)), g.Equal(s.size, g.number(len(text)))))
		}
	}
	if f.Members != nil {
		inRange = g.F
		for _, member := range f.Members {
			inRange = g.Or(inRange, g.same(s.symbolic, g.literal(member)))
		}
	}
	// A malformed field has no value of its own, so it must not steer a guard to where an invalid value would.
	s.possible = g.And(s.possible, g.Implies(s.malformed[0], inRange))
	s.valid = g.And(inRange, s.malformed[0].Not())
	g.slots[key] = s
	return s
}

func (g *generator) sampleOf(e *expr.Expr, class string) sample {
	return sample{size: activity.Size(e), content: slices.Index(g.texts, e.Text), class: class}
}

func (g *generator) sized(s *slot, size *big.Int, class string) sample {
	if s.IsInteger() || size.Sign() == 0 {
		return sample{size: size, class: class}
	}
	return sample{size: size, content: len(g.texts), class: class}
}

// ordinary returns the value that a field has while another is being varied.
func (g *generator) ordinary(s *slot) sample {
	const class = string(boundary.Typical)
	switch one := big.NewInt(1); {
	case s.Example != nil:
		return g.sampleOf(s.Example, class)
	case s.Members != nil:
		return g.sampleOf(s.Members[0], class)
	case !s.IsInteger():
		return g.sized(s, big.NewInt(int64(len(boundary.StringRange{MinLength: int(s.Range.Min.Int64()), MaxLength: int(s.Range.Max.Int64())}.Typical()))), class)
	case s.Range.Contains(one):
		return g.sized(s, one, class)
	}
	return g.sized(s, s.Range.Typical(), class)
}

// invalid returns one value from each invalid class of a field.
func (g *generator) invalid(s *slot) (samples []sample) {
	add := func(size *big.Int, class string) {
		next := g.sized(s, size, class)
		if (s.IsInteger() || size.Sign() >= 0) && !slices.ContainsFunc(samples, next.equals) {
			samples = append(samples, next)
		}
	}
	for _, c := range s.Range.Cases() {
		if !c.Valid {
			add(c.Value, string(c.Class))
		}
	}
	for _, member := range s.Members {
		gap := activity.Size(member)
		if s.IsInteger() {
			gap = boundary.Plus(gap, 1)
		}
		isMember := func(e *expr.Expr) bool { return g.sampleOf(e, "").equals(g.sized(s, gap, "")) }
		if s.Range.Contains(gap) && !slices.ContainsFunc(s.Members, isMember) {
			add(gap, "not in the list")
			break
		}
	}
	for _, c := range s.Width().Cases() {
		if !c.Valid && s.IsInteger() {
			add(c.Value, "beyond the field's width")
		}
	}
	illTyped, missing := g.ordinary(s), g.ordinary(s)
	illTyped.kind, illTyped.class, missing.kind, missing.class = suite.IllTyped, "ill-typed", suite.Missing, "missing"
	if s.Type != activity.Bytes {
		samples = append(samples, illTyped)
	}
	return append(samples, missing)
}

// text returns the string that a length and a content number stand for.
func (g *generator) text(length, content int) string {
	if content < len(g.texts) {
		return g.texts[content]
	}
	for first, skip := 'a', content-len(g.texts); ; first++ {
		text := string(first) + boundary.Letters(length)[1:]
		if !slices.Contains(g.texts, text) {
			if skip--; skip < 0 {
				return text
			}
		}
	}
}

// field spells a sample for the suite.
func (g *generator) field(s *slot, v sample) suite.Field {
	f := suite.Field{Name: s.Name, Kind: v.kind, Signed: s.Type == activity.Signed, MayBeEmpty: !s.IsInteger() && s.Range.Min.Sign() == 0}
	if s.IsInteger() {
		f.Bits = s.Bits
	}
	switch {
	case v.kind == suite.Missing:
	case v.kind == suite.IllTyped && s.IsInteger():
		f.Text = "#$%&*@"
	case v.kind == suite.IllTyped:
		f.Text = string(slices.Repeat([]byte{1}, max(int(v.size.Int64()), 1)))
	case s.IsInteger():
		f.Kind, f.Number = suite.Number, v.size
	default:
		f.Kind, f.Text = suite.Text, g.text(int(v.size.Int64()), v.content)
	}
	return f
}
