package engine

import (
	"fmt"
	"maps"
	"slices"

	"bist/internal/finding"
	"bist/preproc/analysis/ir"
)

// eventID indexes machine.events; later events have higher numbers.
type eventID int32

const (
	silent   eventID = 0 // the origin of a value that must not be blamed
	anywhere eventID = 1 // that of one which may be, but has no place of its own
)

type eventKind uint8

const (
	declared eventKind = iota
	allocated
	opened
	released
	closed
	scopeEnded
	nulled
	zeroed
	wentTrue
	wentFalse
	wentCase
	wentDefault
	called
)

var eventNotes = [...]string{
	declared: "`%[1]s` is declared here", allocated: "allocated here, by `%[2]s`", opened: "opened here, by `%[2]s`",
	released: "freed here, by `%[2]s`", closed: "closed here, by `%[2]s`", scopeEnded: "the life of `%[1]s` ends here",
	nulled: "the null pointer comes from here: `%[1]s`", zeroed: "the zero comes from here: `%[1]s`",
	wentTrue: "`%[1]s` is true", wentFalse: "`%[1]s` is false", wentCase: "case `%[1]s` is taken",
	wentDefault: "`%[1]s` matches no case", called: "`%[2]s` is called",
}

// event is a step of a path, or the origin of a value.
type event struct {
	site   *ir.Site
	unit   *unit
	before eventID
	share  float32 // of the state that took a step
	kind   eventKind
	// variable marks the declaration of a scalar whose address is never taken, and flag one with ir.Instr.Flag.
	variable, flag bool
	scalar         bool // it declares one whose address is taken
}

func (m *machine) event(kind eventKind, u *unit, site *ir.Site, before eventID) eventID {
	m.events = append(m.events, event{site: site, unit: u, before: before, kind: kind})
	return eventID(len(m.events) - 1)
}

func (m *machine) eventHere(kind eventKind, site int32) eventID {
	return m.event(kind, m.frame.unit, m.site(site), silent)
}

func (m *machine) step(s *state, kind eventKind, site *ir.Site) {
	s.trace = m.event(kind, m.frame.unit, site, s.trace)
	m.events[s.trace].share = float32(s.share)
	s.length++
}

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
			share, certain, settled = share+f.share, certain+int(truth(f.certain)), settled && f.settled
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
		best.at, best.block, best.share, best.certain, best.fullRuns = at, fr.block, share, full && settled, int32(truth(full))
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

func (m *machine) note(id eventID) finding.Note {
	e := &m.events[id]
	return finding.Note{Position: e.unit.Position(e.site), Message: fmt.Sprintf(eventNotes[e.kind], e.site.Text, e.site.Subject)}
}

// A longer path is shown by its end.
const mostSteps = 12

// describe turns a fault into its finding, while its events are still there.
func (m *machine) describe(f *fault) {
	info, _ := f.rule.Info()
	out := &f.finding
	out.Finding = finding.Finding{Position: f.unit.Position(f.site), Severity: info.Severity, Rule: f.rule, Message: f.is, Hint: f.hint}
	if !f.certain {
		out.Severity, out.Message = finding.Warning, f.may
	}
	if in := &m.top.Code[f.at]; in.Op == ir.Invoke && &m.top.Sites[in.Site] != f.site {
		out.Call = m.top.unit.Position(&m.top.Sites[in.Site])
	}
	var path []eventID
	for id := f.trace; id > anywhere && (id >= f.origin || m.events[id].kind == called); id = m.events[id].before {
		if kind := m.events[id].kind; kind == called || id == f.origin || len(path) < mostSteps && (!f.certain || f.last != nil) {
			path = append(path, id)
		}
	}
	if f.cause > anywhere {
		path = append(path, f.cause)
	}
	if f.origin > anywhere {
		origin := m.note(f.origin)
		if out.Origin = origin.Position; m.events[f.origin].kind > opened {
			path = append(path, f.origin)
		} else if origin.Position != out.Position {
			out.Notes = append(out.Notes, origin)
		}
	}
	slices.Sort(path)
	var steps []finding.Note
	for _, id := range slices.Compact(path) {
		steps = append(steps, m.note(id))
	}
	if f.last != nil {
		steps = append(steps, *f.last)
	}
	for i, step := range slices.Compact(steps) {
		step.Message = fmt.Sprintf("%d. %s", i+1, step.Message)
		out.Notes = append(out.Notes, step)
	}
}
