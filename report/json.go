package report

import (
	"io"

	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/internal/mcdc"
	"bist/runtime/rundata"
)

// jsonVersion changes when a field is removed or changes its meaning. docs/formats.md describes the fields.
const jsonVersion = 1

type (
	jsonReport struct {
		Version     int              `json:"version"`
		Root        string           `json:"root"`
		Diff        string           `json:"diff,omitempty"`
		Tests       []string         `json:"tests"`
		Totals      map[string]Tally `json:"totals"`
		Findings    []jsonFinding    `json:"findings"`
		Files       []jsonFile       `json:"files"`
		Checkpoints []Checkpoint     `json:"checkpoints"`
		Skipped     []string         `json:"skipped"`
		Warnings    []string         `json:"warnings"`
	}
	jsonFinding struct {
		finding.Finding
		Evidence Evidence `json:"evidence"`
		Tests    []string `json:"tests,omitempty"`
		Stale    bool     `json:"stale,omitempty"`
	}
	jsonFile struct {
		File      string             `json:"file"`
		State     State              `json:"state"`
		Counted   bool               `json:"counted"`
		Totals    map[string]Tally   `json:"totals"`
		Lines     []jsonLine         `json:"lines"`
		Functions []*Function        `json:"functions"`
		Decisions []jsonDecision     `json:"decisions"`
		Switches  []jsonSwitch       `json:"switches"`
		Misses    []Miss             `json:"misses"`
		Variables []rundata.Variable `json:"variables"`
	}
	jsonLine struct {
		Line     int      `json:"line"`
		Hits     uint64   `json:"hits"`
		Excluded bool     `json:"excluded,omitempty"`
		Tests    []string `json:"tests,omitempty"`
	}
	jsonPlace struct {
		Line   int    `json:"line"`
		Column int    `json:"column"`
		Text   string `json:"text"`
		Macro  string `json:"macro,omitempty"`
	}
	jsonDecision struct {
		jsonPlace
		Conditions []jsonCondition `json:"conditions"`
	}
	jsonCondition struct {
		jsonPlace
		True  jsonOutcome `json:"true"`
		False jsonOutcome `json:"false"`
	}
	jsonOutcome struct {
		Hits     uint64      `json:"hits"`
		Decided  *bool       `json:"decided"` // null where it never could
		Try      []jsonValue `json:"try,omitempty"`
		Excluded bool        `json:"excluded,omitempty"`
	}
	jsonValue struct {
		Condition int  `json:"condition"`
		Truth     bool `json:"value"`
	}
	jsonSwitch struct {
		jsonPlace
		Arms []Arm `json:"arms"`
	}
)

func (t Totals) byKey() map[string]Tally {
	tallies := map[string]Tally{}
	for m := range measures {
		tallies[m.Key()] = t[m]
	}
	return tallies
}

// list returns the items as a list that JSON does not write as null.
func list[T any](items []T) []T { return append([]T{}, items...) }

// WriteJSON writes the whole report.
func (r *Report) WriteJSON(w io.Writer) error {
	return writeJSON(w, jsonReport{
		Version: jsonVersion, Root: r.Root, Diff: r.Diff, Tests: list(r.Tests), Totals: r.Totals.byKey(),
		Findings: mapped(r.Findings, r.jsonFinding), Files: mapped(r.Files, (*File).json),
		Checkpoints: mapped(r.Checkpoints, func(c Checkpoint) Checkpoint {
			c.File = r.Name(c.File)
			return c
		}),
		Skipped: list(r.Skipped), Warnings: list(r.Warnings),
	})
}

func (r *Report) jsonFinding(f Finding) jsonFinding {
	f.File, f.Hint = r.Name(f.File), diagnostic.Hint(f.Finding)
	f.Notes = mapped(f.Notes, func(note finding.Note) finding.Note {
		note.File = r.Name(note.File)
		return note
	})
	return jsonFinding(f)
}

func (f *File) json() jsonFile {
	return jsonFile{
		File: f.Name, State: f.State, Counted: f.Counted, Totals: f.Totals.byKey(),
		Lines:     mapped(f.Lines, func(l *Line) jsonLine { return jsonLine{l.Number, l.Hits, l.Excluded, l.Tests.Names()} }),
		Functions: list(f.Functions), Decisions: mapped(f.Decisions, (*Decision).json), Misses: list(f.Misses()),
		Switches: mapped(f.Switches, func(s *Switch) jsonSwitch { return jsonSwitch{placeInJSON(s.Place), s.Arms} }),
		Variables: mapped(f.Variables, func(v rundata.Variable) rundata.Variable {
			v.File = f.Name
			return v
		}),
	}
}

func placeInJSON(p rundata.Place) jsonPlace { return jsonPlace{p.Line, p.Column, p.Text, p.Macro} }

func (d *Decision) json() jsonDecision {
	decision := jsonDecision{jsonPlace: placeInJSON(d.Place)}
	for i, c := range d.Conditions {
		outcome := func(truth bool) jsonOutcome {
			o := c.Outcome(truth)
			result := jsonOutcome{Hits: o.Hits, Excluded: o.Excluded}
			if o.CanShow {
				result.Decided = new(o.Shown > 0)
			}
			if o.Shown == 0 {
				result.Try = mapped(d.Formula.Witness(mcdc.Value{Condition: i, Truth: truth}), func(v mcdc.Value) jsonValue { return jsonValue(v) })
			}
			return result
		}
		decision.Conditions = append(decision.Conditions, jsonCondition{placeInJSON(c.Place), outcome(true), outcome(false)})
	}
	return decision
}
