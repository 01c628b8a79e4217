package conform

import (
	"cmp"
	"maps"
	"slices"

	"bist/protocol/draw"
)

// covered returns the transitions of the steps that went as the model says, in order, and how many states they touch.
func (v *Verdict) covered() (transitions []int, states int) {
	taken, reached := map[int]bool{}, map[int]bool{}
	for _, result := range v.Results {
		steps := result.Steps
		if result.Mismatch != nil {
			steps = steps[:result.Mismatch.Step]
		}
		for _, step := range steps {
			for _, t := range step.Transitions {
				taken[t], reached[v.Graph.Transitions[t].From], reached[v.Graph.Transitions[t].To] = true, true, true
			}
		}
	}
	return slices.Sorted(maps.Keys(taken)), len(reached)
}

// Marks returns what a drawing of the run shows.
func (v *Verdict) Marks() draw.Marks {
	var marks draw.Marks
	marks.Passed, _ = v.covered()
	for _, result := range v.Results {
		if !result.Failed() || result.SameAs != nil {
			continue
		}
		steps := cmp.Or(result.Shrunk, new(result.Trial).cut()).Steps
		if marks.Failed == nil {
			for _, step := range steps {
				marks.Path = append(marks.Path, step.Transitions)
			}
		}
		marks.Failed = append(marks.Failed, steps[len(steps)-1].Transitions...)
	}
	return marks
}
