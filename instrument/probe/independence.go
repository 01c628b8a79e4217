package probe

import (
	"fmt"
	"slices"
	"strings"

	"bist/internal/mcdc"
	"bist/runtime/rundata"
)

// A word of MC/DC bits is an unsigned int, with two bits for each condition.
const wordBits = 32

// trackedDecision is a decision whose outcomes alone do not tell which path it took. Local words gather the values of
// its conditions, drop those that get masked, and are added to the unit's words at its end:
//
//	(a || b) && c    →    (m = 0, (a ? (m |= aT, 1) : (m |= aF, 0)) || ... ) ? (SHOWN(m), 1) : (SHOWN(m), 0)
type trackedDecision struct {
	*decision
	steps     map[mcdc.Value]mcdc.Step
	firstWord int
}

func valuesOf(conditions int) []mcdc.Value {
	values := make([]mcdc.Value, 0, 2*conditions)
	for i := range conditions {
		values = append(values, mcdc.Value{Condition: i}, mcdc.Value{Condition: i, Truth: true})
	}
	return values
}

func bitOf(v mcdc.Value) int {
	if v.Truth {
		return 2*v.Condition + 1
	}
	return 2 * v.Condition
}

// addIndependence finds the evidence that each value of each condition decided the decision.
func (f *function) addIndependence(d *decision, conditions []rundata.Condition) {
	outcome := func(v mcdc.Value) *rundata.Outcome { return conditions[v.Condition].Outcome(v.Truth) }
	values := valuesOf(len(conditions))
	steps := map[mcdc.Value]mcdc.Step{}
	before := map[int]mcdc.Value{}
	merges := false
	for _, v := range values {
		steps[v] = d.formula.After(v)
		if next := steps[v].Next; next != mcdc.End {
			_, reached := before[next]
			merges, before[next] = merges || reached, v
		}
	}
	if merges {
		f.tracked = append(f.tracked, &trackedDecision{d, steps, f.words})
		for _, v := range values {
			if d.formula.Witness(v) != nil {
				bit := rundata.Point{Kind: rundata.Bit, At: int32(f.words*wordBits + bitOf(v))}
				outcome(v).Shown = []rundata.PointID{f.newID(bit)}
			}
		}
		f.words += wordsFor(len(conditions))
		return
	}
	// With one way to each condition, the last outcome tells the whole path.
	for _, last := range values {
		var masked []int
		for v, more := last, steps[last].Next == mcdc.End; more; v, more = before[v.Condition] {
			masked = append(masked, steps[v].Masked...)
			if !slices.Contains(masked, v.Condition) && d.formula.Witness(v) != nil {
				outcome(v).Shown = append(outcome(v).Shown, outcome(last).Taken)
			}
		}
	}
}

func wordsFor(conditions int) int { return (2*conditions + wordBits - 1) / wordBits }

func (d *trackedDecision) local(word int) string { return fmt.Sprint("bist_path", d.firstWord+word) }

// update returns the expressions that record a value, each followed by a comma.
func (d *trackedDecision) update(v mcdc.Value) string {
	words := wordsFor(len(d.leaves))
	set, cleared := make([]uint32, words), make([]uint32, words)
	set[bitOf(v)/wordBits] = 1 << (bitOf(v) % wordBits)
	for _, masked := range d.steps[v].Masked {
		cleared[2*masked/wordBits] |= 3 << (2 * masked % wordBits)
	}
	var text strings.Builder
	for word := range words {
		if name := d.local(word); cleared[word] != 0 {
			fmt.Fprintf(&text, "%s = (%[1]s | %#xu) & ~%#xu, ", name, set[word], cleared[word])
		} else if set[word] != 0 {
			fmt.Fprintf(&text, "%s |= %#xu, ", name, set[word])
		}
	}
	return text.String()
}

// frame returns the declaration of the decision's words, and the text that clears them before it and saves them after.
func (d *trackedDecision) frame() (declaration string, around Wrap) {
	var reset, save string
	for word := range wordsFor(len(d.leaves)) {
		declaration += fmt.Sprintf("unsigned %s; ", d.local(word))
		reset += d.local(word) + " = 0, "
		save += fmt.Sprintf("BIST_SHOWN(%d, %s), ", d.firstWord+word, d.local(word))
	}
	return declaration, Wrap{"(" + reset, fmt.Sprintf(" ? (%s1) : (%[1]s0))", save)}
}
