package report

import (
	"bist/internal/finding"
	"bist/runtime/rundata"
)

// addHits fills the files with what each test stored.
func (l *loader) addHits() {
	for _, u := range l.live {
		u.hits = u.NewHits()
	}
	for _, test := range l.Tests {
		byUnit := map[*unit]rundata.Hits{}
		for _, s := range l.stored[test] {
			if byUnit[s.unit] == nil {
				byUnit[s.unit] = s.unit.NewHits()
			}
			s.unit.Add(byUnit[s.unit], s.bytes)
		}
		grown := map[*TestSet]*TestSet{}
		for u, hits := range byUnit {
			for point, n := range hits {
				u.hits[point] += n
			}
			for line, points := range u.bindings.lines {
				if most(hits, points) > 0 && (line.Tests == nil || line.Tests.last != test) {
					if grown[line.Tests] == nil {
						grown[line.Tests] = &TestSet{test, line.Tests}
					}
					line.Tests = grown[line.Tests]
				}
			}
		}
	}
	for _, u := range l.live {
		for _, b := range u.bindings.counters {
			*b.hits += u.hits[b.point]
		}
		for line, points := range u.bindings.lines {
			line.Hits += most(u.hits, points)
		}
	}
	for _, file := range l.Files {
		if file.Counted {
			file.countEvaluations()
		} else {
			file.dropCounts()
		}
	}
}

// addNearest tells the conditions how close test generation came to their values.
func (l *loader) addNearest() {
	if len(l.nearest) == 0 {
		return
	}
	closest := map[rundata.Nearest]string{}
	for _, n := range l.nearest {
		closest[rundata.Nearest{Position: n.Position, Text: n.Text, Truth: n.Truth}] = n.Nearest
	}
	for _, file := range l.Files {
		for _, d := range file.Decisions {
			for i, c := range d.Conditions {
				at := finding.Position{File: file.Path, Line: c.Line, Column: c.Column}
				for _, truth := range [...]bool{false, true} {
					d.Conditions[i].Outcome(truth).Nearest = closest[rundata.Nearest{Position: at, Text: c.Text, Truth: truth}]
				}
			}
		}
	}
}

func most(hits rundata.Hits, points []rundata.PointID) (n uint64) {
	for _, point := range points {
		n = max(n, hits[point])
	}
	return n
}

// countEvaluations makes the line of a loop's test count each time that it is made.
func (f *File) countEvaluations() {
	evaluations := map[int]uint64{}
	for _, d := range f.Decisions {
		for _, c := range d.Conditions {
			evaluations[c.Line] = max(evaluations[c.Line], c.True.Hits+c.False.Hits)
		}
	}
	for _, line := range f.Lines {
		line.Hits = max(line.Hits, evaluations[line.Number])
	}
}

// dropCounts turns sums of flags back into flags.
func (f *File) dropCounts() {
	flag := func(hits *uint64) { *hits = min(*hits, 1) }
	for _, line := range f.Lines {
		flag(&line.Hits)
	}
	for _, function := range f.Functions {
		flag(&function.Hits)
	}
	for _, d := range f.Decisions {
		for i := range d.Conditions {
			flag(&d.Conditions[i].True.Hits)
			flag(&d.Conditions[i].False.Hits)
		}
	}
	for _, s := range f.Switches {
		for i := range s.Arms {
			flag(&s.Arms[i].Hits)
		}
	}
}
