package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"bist/internal/finding"
	"bist/runtime/rundata"
)

// bindings says where in the model the hits of a unit's points go.
type bindings struct {
	counters []counterBinding
	lines    map[*Line][]rundata.PointID
}

type counterBinding struct {
	point rundata.PointID
	hits  *uint64
}

func (b *bindings) bind(point rundata.PointID, hits *uint64) {
	b.counters = append(b.counters, counterBinding{point, hits})
}

// joiner gathers what many units say of one file.
type joiner struct {
	*File
	lines     map[int]*Line
	functions map[functionKey]*Function
	decisions map[branchKey]*Decision
	switches  map[branchKey]*Switch
	variables map[variableKey]bool
}

type functionKey struct {
	line int
	name string
}

// branchKey identifies a decision or switch. Its shape is part of that, as a macro can differ between units.
type branchKey struct {
	line, column, ordinal int
	shape                 string
}

type variableKey struct {
	finding.Position
	scope, name string
}

func hasCode(part *rundata.File) bool { return len(part.Lines) > 0 }

// joinUnits builds the files from the live units, with no hits yet.
func (l *loader) joinUnits() {
	joiners := map[string]*joiner{}
	for _, u := range l.live {
		u.bindings.lines = map[*Line][]rundata.PointID{}
		for i := range u.Files {
			part := &u.Files[i]
			if stale, known := l.stale[part.Path]; stale || !known {
				l.stale[part.Path] = !l.sources.matches(part)
			}
			if now := l.sources.read(part.Path); hasCode(part) && now.text != nil && now.hash == part.Hash {
				if joiners[part.Path] == nil {
					joiners[part.Path] = newJoiner(l.addFile(part.Path, Current), now.text)
				}
				joiners[part.Path].join(u, part)
			}
		}
	}
	for _, u := range l.live {
		l.addStaleFiles(u)
		for _, v := range u.Variables {
			if v.File = u.local(v.File); joiners[v.File] != nil && !l.isStale(u, v.File) {
				joiners[v.File].addVariable(v)
			}
		}
	}
	for _, j := range joiners {
		j.sort()
	}
	slices.SortFunc(l.Files, func(a, b *File) int { return cmp.Compare(a.Name, b.Name) })
	l.warnOfOldRuns()
}

func (l *loader) addFile(path string, state State) *File {
	file := &File{Path: path, Name: l.Name(path), State: state}
	l.Files, l.byPath[path] = append(l.Files, file), file
	return file
}

// isStale reports whether a unit was built from another text of a file than it has now.
func (l *loader) isStale(u *unit, path string) bool {
	return slices.ContainsFunc(u.Files, func(file rundata.File) bool { return file.Path == path && !l.sources.matches(&file) })
}

// addStaleFiles lists the unit's files for which no unit has the present text. A file that is gone and never ran is
// of no interest.
func (l *loader) addStaleFiles(u *unit) {
	for i := range u.Files {
		switch part := &u.Files[i]; {
		case !hasCode(part) || l.byPath[part.Path] != nil:
		case l.sources.read(part.Path).text != nil:
			l.addFile(part.Path, Changed)
		case u.ran:
			l.addFile(part.Path, Missing)
		}
	}
}

// warnOfOldRuns explains a file that shows nothing although its program has run.
func (l *loader) warnOfOldRuns() {
	old := map[string]bool{}
	for _, u := range l.units {
		if u.superseded && u.ran {
			old[u.Files[0].Path] = true
		}
	}
	for _, u := range l.live {
		if u.ran {
			delete(old, u.Files[0].Path)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(old)) {
		l.Warnings = append(l.Warnings, l.Name(path)+": it or a header has changed since its last run, whose data is left out")
	}
}

func newJoiner(file *File, text []byte) *joiner {
	file.Source, file.Counted, file.markers = text, true, markersIn(text)
	return &joiner{
		File: file, lines: map[int]*Line{}, functions: map[functionKey]*Function{},
		decisions: map[branchKey]*Decision{}, switches: map[branchKey]*Switch{}, variables: map[variableKey]bool{},
	}
}

func (j *joiner) join(u *unit, part *rundata.File) {
	b := &u.bindings
	j.Counted = j.Counted && u.Counted
	for _, line := range part.Lines {
		j.bindLine(b, line.Number, line.Point)
	}
	for _, f := range part.Functions {
		key := functionKey{f.Line, f.Name}
		if j.functions[key] == nil {
			j.functions[key] = &Function{Name: f.Name, Line: f.Line, EndLine: f.EndLine}
			j.Functions = append(j.Functions, j.functions[key])
		}
		b.bind(f.Entry, &j.functions[key].Hits)
	}
	waived := j.waivedPoints(u.Points, part)
	for i := range part.Decisions {
		j.joinDecision(b, &part.Decisions[i], waived)
	}
	for i := range part.Switches {
		j.joinSwitch(b, &part.Switches[i], waived)
	}
}

func (j *joiner) bindLine(b *bindings, number int, point rundata.PointID) {
	line := j.lines[number]
	if line == nil {
		line = &Line{Number: number}
		j.lines[number], j.Lines = line, append(j.Lines, line)
	}
	b.lines[line] = append(b.lines[line], point)
}

func (j *joiner) joinDecision(b *bindings, from *rundata.Decision, waived pointSet) {
	var shape []byte
	for _, term := range from.Formula {
		shape = append(shape, byte(term.Op), byte(term.X))
	}
	key := branchKey{from.Line, from.Column, from.Ordinal, string(shape)}
	d := j.decisions[key]
	if d == nil {
		d = &Decision{Place: from.Place, Formula: from.Formula, Conditions: make([]Condition, len(from.Conditions))}
		for i, c := range from.Conditions {
			d.Conditions[i].Place = c.Place
		}
		j.decisions[key], j.Decisions = d, append(j.Decisions, d)
	}
	for i := range d.Conditions {
		for _, truth := range [...]bool{false, true} {
			points, outcome := from.Conditions[i].Outcome(truth), d.Conditions[i].Outcome(truth)
			b.bind(points.Taken, &outcome.Hits)
			outcome.Excluded = outcome.Excluded || waived[points.Taken]
			j.bindLine(b, d.Conditions[i].Line, points.Taken)
			for _, point := range points.Shown {
				outcome.CanShow = true
				b.bind(point, &outcome.Shown)
			}
		}
	}
}

func (j *joiner) joinSwitch(b *bindings, from *rundata.Switch, waived pointSet) {
	var shape []byte
	for _, arm := range from.Arms {
		shape = fmt.Append(shape, arm.Line, arm.Labels)
	}
	key := branchKey{from.Line, from.Column, from.Ordinal, string(shape)}
	s := j.switches[key]
	if s == nil {
		s = &Switch{Place: from.Place}
		for _, arm := range from.Arms {
			s.Arms = append(s.Arms, Arm{Line: arm.Line, Labels: arm.Labels})
		}
		j.switches[key], j.Switches = s, append(j.Switches, s)
	}
	for i, arm := range from.Arms {
		b.bind(arm.Taken, &s.Arms[i].Hits)
		s.Arms[i].Excluded = s.Arms[i].Excluded || waived[arm.Taken]
		j.bindLine(b, s.Line, arm.Taken)
	}
}

func (j *joiner) addVariable(v rundata.Variable) {
	if key := (variableKey{v.Position, v.Scope, v.Name}); !j.variables[key] {
		j.variables[key], j.Variables = true, append(j.Variables, v)
	}
}

func (j *joiner) sort() {
	slices.SortFunc(j.Lines, func(a, b *Line) int { return a.Number - b.Number })
	slices.SortFunc(j.Functions, func(a, b *Function) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Name, b.Name)) })
	slices.SortStableFunc(j.Decisions, func(a, b *Decision) int { return comparePlaces(a.Place, b.Place) })
	slices.SortStableFunc(j.Switches, func(a, b *Switch) int { return comparePlaces(a.Place, b.Place) })
	slices.SortStableFunc(j.Variables, func(a, b rundata.Variable) int { return a.Compare(b.Position) })
}

func comparePlaces(a, b rundata.Place) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}
