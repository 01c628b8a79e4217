// Package boundary picks test values by boundary-value analysis and equivalence classes.
//
// A range splits its type into three classes: below, inside and above. Faults gather where classes meet, so each
// range yields its two ends, their neighbours on both sides, and one typical value. A constant that the code compares
// with splits the valid class again. Valid cases come first, the typical one at their head, and no value is repeated.
package boundary

// Class says why a value was picked. Its text is fit for a test's name or comment.
type Class string

// The classes of values.
const (
	Typical      Class = "typical"
	Minimum      Class = "minimum"
	Maximum      Class = "maximum"
	AboveMinimum Class = "just above the minimum"
	BelowMaximum Class = "just below the maximum"
	NearZero     Class = "at or near zero"
	NearConstant Class = "at or near a compared constant"
	Special      Class = "special"
	BelowMinimum Class = "below the minimum"
	AboveMaximum Class = "above the maximum"
)

// Case is one picked value. Valid says whether it lies in the range.
type Case[T any] struct {
	Value T
	Class Class
	Valid bool
}

// Valid returns the values that lie in their range, in order.
func Valid[T any](cases []Case[T]) []T {
	var values []T
	for _, c := range cases {
		if c.Valid {
			values = append(values, c.Value)
		}
	}
	return values
}

// picker gathers cases, keeping the first class under which a value is offered.
type picker[T any] struct {
	cases    []Case[T]
	contains func(T) bool
	same     func(a, b T) bool
}

func (p *picker[T]) inside(class Class, values ...T) { p.add(class, true, values) }

func (p *picker[T]) outside(class Class, values ...T) { p.add(class, false, values) }

func (p *picker[T]) add(class Class, valid bool, values []T) {
next:
	for _, v := range values {
		if p.contains(v) != valid {
			continue
		}
		for _, c := range p.cases {
			if p.same(c.Value, v) {
				continue next
			}
		}
		p.cases = append(p.cases, Case[T]{v, class, valid})
	}
}
