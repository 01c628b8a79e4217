package paths

import (
	"fmt"
	"math/big"
	"slices"

	"bist/internal/boundary"
	"bist/internal/prose"
	"bist/protocol/circuit"
	"bist/protocol/expr"
	"bist/protocol/suite"
)

// samples gives each slot of a path a value.
type samples []sample

func (g *generator) solution(p *path, values samples) circuit.Evaluation {
	solution := circuit.Solution{}
	for i, s := range p.slots {
		solution.Set(s.size, values[i].size)
		solution.Set(s.content, big.NewInt(int64(values[i].content)))
		solution[s.malformed[0].Var()] = values[i].isMalformed()
	}
	return g.Under(solution)
}

// is returns the condition that a slot holds a sample. A malformed one has no value to hold.
func (g *generator) is(s *slot, v sample) circuit.Bool {
	if v.isMalformed() {
		return s.malformed[0]
	}
	value := symbolic{size: g.Constant(v.size)}
	if s.content != nil {
		value.content = g.number(v.content)
	}
	return g.And(g.same(s.symbolic, value), s.malformed[0].Not())
}

// complete finds values under which the conditions hold, keeping as many of the preferred ones as it can, in order.
// The slot at index fixed, if there is one, must keep its value.
func (g *generator) complete(p *path, conditions []circuit.Bool, preferred samples, fixed int) (samples, bool) {
	if evaluation := g.solution(p, preferred); !slices.ContainsFunc(conditions, func(b circuit.Bool) bool { return !evaluation.Holds(b) }) {
		return preferred, true
	}
	if conditions = slices.Clip(conditions); fixed >= 0 {
		conditions = append(conditions, g.is(p.slots[fixed], preferred[fixed]))
	}
	if !g.Possible(conditions...) {
		return nil, false
	}
	values := slices.Clone(preferred)
	for i, s := range p.slots {
		if !g.Possible(append(conditions, g.is(s, values[i]))...) || values[i].isMalformed() {
			values[i] = g.extreme(s, false, conditions, values[i])
		}
		conditions = append(conditions, g.is(s, values[i]))
		if values[i].isMalformed() {
			conditions = append(conditions, g.Equal(s.size, g.Constant(values[i].size)))
		}
	}
	return values, true
}

// extreme returns like, with the least or greatest size that the conditions allow, and a content that fits.
func (g *generator) extreme(s *slot, greatest bool, conditions []circuit.Bool, like sample) sample {
	conditions = slices.Clip(conditions)
	if !like.isMalformed() {
		if g.Possible(append(conditions, s.malformed[0].Not())...) {
			conditions = append(conditions, s.malformed[0].Not())
		} else {
			like.kind = suite.Missing
		}
	}
	like.size = g.Extreme(s.size, greatest, conditions)
	if s.content != nil {
		conditions = append(conditions, g.Equal(s.size, g.Constant(like.size)))
		if like.content = len(g.texts); !g.Possible(append(conditions, g.Equal(s.content, g.number(like.content)))...) {
			like.content = int(g.Extreme(s.content, false, conditions).Int64())
		}
	}
	return like
}

func (g *generator) ordinaries(p *path) (values samples) {
	for _, s := range p.slots {
		values = append(values, g.ordinary(s))
	}
	return values
}

func with(values samples, i int, v sample) samples {
	values = slices.Clone(values)
	values[i] = v
	return values
}

// nearConstants returns the values at and beside the numbers in those of the path's guards that name the field.
func (g *generator) nearConstants(p *path, s *slot) (near []sample) {
	var constants []*big.Int
	for _, e := range p.events {
		guard := g.machine.Effects[e.transition].Guard
		if guard == nil {
			continue
		}
		guard.Walk(func(comparison *expr.Expr) {
			if len(comparison.Operands) != 2 || !slices.Contains([]string{"==", "!=", "<", "<=", ">", ">="}, comparison.Text) {
				return
			}
			for side, subject := range comparison.Operands {
				if subject.Kind == expr.Operation && subject.Text == "len" {
					subject = subject.Operands[0]
				}
				other := comparison.Operands[1-side]
				if other.Kind == expr.Number && subject.Kind == expr.Name && s.IsNamed(subject.Text) {
					constants = append(constants, other.Value)
				}
			}
		})
	}
	for _, c := range constants {
		for _, step := range []int64{0, -1, 1} {
			if size := boundary.Plus(c, step); s.Width().Contains(size) {
				near = append(near, g.sized(s, size, string(boundary.NearConstant)))
			}
		}
	}
	return near
}

// validTests instantiates a path that valid values can follow: once with ordinary values, and then with each field
// in turn at the ends of what the path allows, at each listed value, and beside each constant of the guards.
func (g *generator) validTests(p *path, title string, base samples) {
	conditions := append(p.conditions, p.allValid)
	g.addTest(title, g.steps(p, base))
	for i, s := range p.slots {
		var tried []sample
		try := func(v sample) bool {
			if v.equals(base[i]) || slices.ContainsFunc(tried, v.equals) {
				return true
			}
			values, ok := g.complete(p, conditions, with(base, i, v), i)
			if ok {
				tried = append(tried, v)
				g.addTest(g.purpose(title, s, v), g.steps(p, values))
			}
			return ok
		}
		for _, member := range s.Members {
			try(g.sampleOf(member, "listed"))
		}
		if s.Members != nil {
			continue
		}
		if !try(g.sized(s, s.Range.Min, string(boundary.Minimum))) {
			try(g.extreme(s, false, conditions, sample{class: "the least on this path"}))
		}
		if !try(g.sized(s, s.Range.Max, string(boundary.Maximum))) {
			try(g.extreme(s, true, conditions, sample{class: "the greatest on this path"}))
		}
		for _, v := range g.nearConstants(p, s) {
			try(v)
		}
	}
}

// rejectionTests instantiates a path that only an invalid field can follow: the diagram's own answer to it.
func (g *generator) rejectionTests(p *path, title string) {
	for i, s := range p.slots {
		conditions := append(p.conditions, p.atMostOneInvalid, s.valid.Not())
		if !g.Possible(conditions...) {
			continue
		}
		var tried []sample
		try := func(v sample) {
			if values, ok := g.complete(p, conditions, with(g.ordinaries(p), i, v), i); ok && !slices.ContainsFunc(tried, v.equals) {
				tried, g.answered[g.invalidKey(p, s, v)] = append(tried, v), true
				g.addTest(g.purpose(title, s, v), g.steps(p, values))
			}
		}
		for _, v := range g.invalid(s) {
			try(v)
		}
		for _, v := range g.nearConstants(p, s) {
			if !s.Range.Contains(v.size) || s.Members != nil && tried == nil {
				try(v)
			}
		}
		if tried == nil {
			try(g.extreme(s, false, conditions, sample{class: "invalid"}))
		}
	}
}

// invalidKey names an invalid value at one point of the tree of paths.
func (g *generator) invalidKey(p *path, s *slot, v sample) string {
	if v.isMalformed() {
		return fmt.Sprint(p.prefixTo(s), s.Name, v.class)
	}
	return fmt.Sprint(p.prefixTo(s), s.Name, v.size, v.content)
}

// prefixTo spells the transitions up to the one that receives a slot.
func (p *path) prefixTo(s *slot) string {
	var transitions []int
	for _, e := range p.events {
		if transitions = append(transitions, e.transition); slices.Contains(e.inputs, s) {
			break
		}
	}
	return fmt.Sprint(transitions)
}

func (g *generator) purpose(title string, s *slot, v sample) string {
	value := g.field(s, v).Value()
	switch {
	case v.isMalformed():
		return fmt.Sprintf("%s, %s.%s %s", title, s.Message, s.Name, v.class)
	case !s.IsInteger() && v.content >= len(g.texts):
		value = prose.Count(int(v.size.Int64()), "byte")
	}
	return fmt.Sprintf("%s, %s.%s = %s (%s)", title, s.Message, s.Name, value, v.class)
}
