package report

import (
	"fmt"
	"strings"
)

// Measure is a kind of coverage.
type Measure int

// The measures, in the order in which tables show them.
const (
	Lines      Measure = iota
	Branches           // the outcomes of conditions and switches
	Conditions         // those that were both true and false
	MCDC               // the conditions that decided their decision both ways
	Functions
	measures
)

var measureTitles = [measures]string{"Lines", "Branches", "Conditions", "MC/DC", "Functions"}

// Title is the measure's name in a table.
func (m Measure) Title() string { return measureTitles[m] }

// Key is the measure's name in options and in JSON.
func (m Measure) Key() string { return strings.ToLower(strings.ReplaceAll(m.Title(), "/", "")) }

// Tally is so many covered of so many.
type Tally struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

// Totals holds a tally for each measure.
type Totals [measures]Tally

func (t *Tally) count(covered bool) {
	if t.Total++; covered {
		t.Covered++
	}
}

// Rate is the share that is covered: 1 where there is nothing to cover.
func (t Tally) Rate() float64 {
	if t.Total == 0 {
		return 1
	}
	return float64(t.Covered) / float64(t.Total)
}

// Percent shows the rate. It is 0% or 100% only if that is exact.
func (t Tally) Percent() string {
	if t.Total == 0 {
		return "-"
	}
	percent := 100 * t.Rate()
	if t.Covered > 0 && t.Covered < t.Total {
		percent = min(max(percent, 0.1), 99.9)
	}
	return fmt.Sprintf("%.1f%%", percent)
}

func (t Tally) String() string { return fmt.Sprintf("%d/%d", t.Covered, t.Total) }

func (t *Totals) add(other Totals) {
	for m := range t {
		t[m].Covered += other[m].Covered
		t[m].Total += other[m].Total
	}
}

// branch is one outcome that counts, for the formats that know only lines and numbered branches.
type branch struct {
	line     int
	group    int // tells apart the conditions and switches of a file
	hits     uint64
	excluded *bool // in the model
}

// branches lists the file's outcomes that count. A switch's arms stand on the switch's line.
func (f *File) branches() (all []branch) {
	add := func(b branch) {
		if !*b.excluded {
			all = append(all, b)
		}
	}
	group := 0
	for _, d := range f.Decisions {
		for i := range d.Conditions {
			c := &d.Conditions[i]
			group++
			add(branch{c.Line, group, c.True.Hits, &c.True.Excluded})
			add(branch{c.Line, group, c.False.Hits, &c.False.Excluded})
		}
	}
	for _, s := range f.Switches {
		group++
		for i, arm := range s.Arms {
			add(branch{s.Line, group, arm.Hits, &s.Arms[i].Excluded})
		}
	}
	return all
}

// branchesByLine tallies the branches of each line that has any.
func (f *File) branchesByLine() map[int]Tally {
	tallies := map[int]Tally{}
	for _, b := range f.branches() {
		tally := tallies[b.line]
		tally.count(b.hits > 0)
		tallies[b.line] = tally
	}
	return tallies
}

func (f *File) tally() (t Totals) {
	for _, line := range f.Lines {
		if !line.Excluded {
			t[Lines].count(line.Hits > 0)
		}
	}
	for _, function := range f.Functions {
		if !function.Excluded {
			t[Functions].count(function.Hits > 0)
		}
	}
	for _, b := range f.branches() {
		t[Branches].count(b.hits > 0)
	}
	for _, d := range f.Decisions {
		for _, c := range d.Conditions {
			if !c.Counts() {
				continue
			}
			t[Conditions].count(c.True.Hits > 0 && c.False.Hits > 0)
			if c.True.CanShow {
				t[MCDC].count(c.Independent())
			}
		}
	}
	return t
}
