package engine

import (
	"fmt"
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
