package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bist/internal/mcdc"
)

// Miss says in words what the runs have not done at one place.
type Miss struct {
	Line    int    `json:"line"`
	Column  int    `json:"column,omitempty"` // 0 where the miss is about the whole line
	Message string `json:"message"`
	// Try gives the values of the decision's conditions that would cover it, where there is more than one.
	Try string `json:"try,omitempty"`
}

// Misses lists what is missed in code that has run, and the functions that have not.
func (f *File) Misses() (misses []Miss) {
	for _, function := range f.Functions {
		if function.Hits == 0 && !function.Excluded {
			misses = append(misses, Miss{Line: function.Line, Message: fmt.Sprintf("`%s` was never called", function.Name)})
		}
	}
	for _, d := range f.Decisions {
		if d.Conditions[0].Evaluated() {
			for i := range d.Conditions {
				misses = append(misses, d.misses(i)...)
			}
		}
	}
	for _, s := range f.Switches {
		if s.Evaluated() {
			misses = append(misses, s.misses()...)
		}
	}
	slices.SortStableFunc(misses, func(a, b Miss) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return misses
}

func (d *Decision) misses(index int) (misses []Miss) {
	c := &d.Conditions[index]
	subject := "`" + c.Text + "`"
	if c.Macro != "" {
		subject += " in " + c.Macro
	}
	for _, truth := range [...]bool{true, false} {
		miss := Miss{Line: c.Line, Column: c.Column}
		switch outcome := c.Outcome(truth); {
		case outcome.Excluded || !c.Evaluated() && !truth && !c.True.Excluded:
			continue
		case !c.Evaluated():
			miss.Message = subject + " was never evaluated"
		case outcome.Hits == 0:
			miss.Message = fmt.Sprintf("%s was never %t", subject, truth)
			if outcome.Nearest != "" {
				miss.Message += "; the nearest input gave " + outcome.Nearest
			}
		case c.Counts() && outcome.CanShow && outcome.Shown == 0:
			miss.Message = fmt.Sprintf("%s was %t, but that never decided the result (MC/DC)", subject, truth)
		default:
			continue
		}
		if witness := d.Formula.Witness(mcdc.Value{Condition: index, Truth: truth}); len(witness) > 1 {
			var values []string
			for _, v := range witness {
				values = append(values, fmt.Sprintf("`%s` %t", d.Conditions[v.Condition].Text, v.Truth))
			}
			miss.Try = strings.Join(values, ", ")
		}
		misses = append(misses, miss)
	}
	return misses
}

func (s *Switch) misses() (misses []Miss) {
	for _, arm := range s.Arms {
		switch {
		case arm.Hits > 0 || arm.Excluded:
		case len(arm.Labels) == 0:
			misses = append(misses, Miss{Line: s.Line, Column: s.Column, Message: fmt.Sprintf("`%s` always matched a case: the missing `default` was never taken", s.Text)})
		default:
			misses = append(misses, Miss{Line: arm.Line, Message: fmt.Sprintf("`%s` never chose `%s`", s.Text, strings.Join(arm.Labels, ": "))})
		}
	}
	return misses
}
