package engine

import (
	"maps"
	"slices"

	"bist/internal/finding"
	"bist/preproc/analysis/ir"
	"bist/preproc/syntax"
)

type faultKey struct {
	site *ir.Site
	rule finding.Rule
}

// fault is a finding in the making.
type fault struct {
	faultKey
	unit *unit
	// is and may are the message where every path has the fault, and where only some do.
	is, may, hint string
	origin, cause eventID // cause is a second place to show, such as where a block was freed
	last          *finding.Note

	trace, lastGuess eventID
	length           int32
	share            float64
	certain          bool
	// settled marks a fault that no other lap of a loop can undo.
	settled bool

	turn                int   // tells apart the states of one step
	at, block, fullRuns int32 // in the frame that holds the fault: its own, or a caller's
	finding             Finding
}

// raise notes a fault of one state at the step at hand. It is certain, unless it has no message for that.
func (m *machine) raise(s *state, f *fault) {
	if m.rehearsing > 0 || f.site.Line == 0 {
		return
	}
	if slices.ContainsFunc(m.raised, func(g *fault) bool { return g.faultKey == f.faultKey && g.turn == m.turn }) {
		return
	}
	if f.turn = m.turn; f.unit == nil {
		f.unit, f.trace, f.length, f.share, f.certain = m.frame.unit, s.trace, s.length, s.share, f.is != ""
		f.lastGuess = s.lastGuess
	}
	lap := m.frame.loop
	f.certain = f.certain && !s.shaky
	f.settled = lap == nil || s.lastGuess < lap.entered && (!lap.general || lap.last)
	m.raised = append(m.raised, f)
}

// record files the faults that an instruction raised, when it ran for so many states.
func (m *machine) record(at int32, states int) {
	fr := m.frame
	for len(m.raised) > 0 {
		best, share, certain, settled := m.raised[0], 0.0, 0, true
		key, hits, tests := best.faultKey, 0, map[eventID]float64{}
		m.raised = slices.DeleteFunc(m.raised, func(f *fault) bool {
			if f.faultKey != key {
				return false
			}
			tests[f.origin] = float64(m.events[f.origin].share)
			if hits++; f.length < best.length {
				best = f
			}
			share, certain, settled = share+f.share, certain+int(syntax.Truth(f.certain)), settled && f.settled
			return true
		})
		full := certain >= states
		if hits < states && best.origin == anywhere && best.rule == finding.NullDereference && fr.Code[at].Op == ir.Invoke {
			continue // a literal NULL is passed on purpose, and suits some of the paths
		}
		tested := 0.0
		for _, origin := range slices.Sorted(maps.Keys(tests)) {
			tested += tests[origin]
		}
		if !full && share < nearlyAll*tested {
			continue // a branch since the test that the value is known from may well be what guards against it
		}
		best.at, best.block, best.share, best.certain, best.fullRuns = at, fr.block, share, full && settled, int32(syntax.Truth(full))
		i := slices.IndexFunc(fr.faults, func(f *fault) bool { return f.faultKey == key && f.at == at })
		if i < 0 {
			// A use that went well in an earlier lap is not sure to go wrong in this one.
			best.certain = best.certain && (fr.runs[fr.block] == 1 || key.rule != finding.Uninitialized)
			fr.faults = append(fr.faults, best)
			continue
		}
		old := fr.faults[i]
		old.fullRuns, old.share = old.fullRuns+best.fullRuns, max(old.share, share)
	}
}

// passUp raises a callee's faults at its call, where the caller's state makes them likely enough.
func (m *machine) passUp(s *state, callee *frame) {
	for _, f := range callee.faults {
		if m.top.verdict.seen == nil {
			m.top.verdict.seen = map[faultKey]bool{}
		}
		m.top.verdict.seen[f.faultKey] = true
		// A loop may not run at all, but only a null or a zero is ever passed in the knowledge that it will not.
		likelihood := f.share / callee.share
		unguessed := f.lastGuess == s.lastGuess && (f.rule == finding.Uninitialized || f.rule == finding.UseAfterFree || f.rule == finding.DoubleFree)
		// A scalar that a callee mostly reads through its address is an input, whatever the callee tests first.
		input := f.rule == finding.Uninitialized && m.events[f.origin].scalar && f.origin < callee.entered
		if likelihood > nearlyAll || likelihood > half && (unguessed || input) {
			f.certain = f.certain && likelihood > nearlyAll
			m.raise(s, f)
		}
	}
}
