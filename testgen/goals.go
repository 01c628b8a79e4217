package testgen

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"

	"bist/internal/atomicfile"
	"bist/internal/datadir"
	"bist/internal/finding"
	"bist/report"
	"bist/runtime/rundata"
	"bist/testgen/harness"
	"bist/testgen/search"
	"bist/testgen/trace"
)

// outcome names a branch, or a function's start, alike in all units and in reports.
type outcome struct {
	finding.Position
	text  string
	truth bool
}

func outcomeOf(site *trace.Site, slot int) outcome {
	o := outcome{site.Position, site.Text, (slot%2 == 1) != site.Negated}
	if site.Role == trace.Entry {
		o.Line, o.Column = 0, 0
	}
	return o
}

// coverage holds the outcomes that runs have taken.
type coverage map[outcome]bool

func (g *generator) loadCoverage(ctx context.Context) (coverage, error) {
	taken := coverage{}
	r, err := report.Load(ctx, report.Options{Root: g.project.Dir, Dirs: datadir.Find(g.project.Dir)})
	if errors.Is(err, report.ErrNoData) {
		return taken, nil
	} else if err != nil {
		return nil, err
	}
	for _, file := range r.Files {
		// One macro call may hold like conditions, which count as taken only if all are.
		note := func(line, column int, text string, truth bool, hits uint64) {
			o := outcome{finding.Position{File: file.Path, Line: line, Column: column}, text, truth}
			before, seen := taken[o]
			taken[o] = hits > 0 && (before || !seen)
		}
		for _, f := range file.Functions {
			note(0, 0, f.Name, true, f.Hits)
		}
		for _, d := range file.Decisions {
			for _, c := range d.Conditions {
				note(c.Line, c.Column, c.Text, true, c.True.Hits)
				note(c.Line, c.Column, c.Text, false, c.False.Hits)
			}
		}
		for _, s := range file.Switches {
			for _, arm := range s.Arms {
				note(arm.Line, 0, trace.ArmText(s.Text, arm.Labels), true, arm.Hits)
			}
		}
	}
	return taken, nil
}

// wants says what each of a harness's slots is to the suite. A comparison that is no branch gets a test only along with
// the code around it, so that a second search adds nothing for it.
func (c coverage) wants(h *harness.Harness) []search.Want {
	wants := make([]search.Want, trace.SlotsPerSite*len(h.Sites))
	var entry *trace.Site
	for slot := range wants {
		site, i := h.Sites[slot/trace.SlotsPerSite], slot%trace.SlotsPerSite
		if site.Role == trace.Entry {
			entry = site
		}
		switch {
		case !site.HasSlot(i) || !h.Reached[site.Function] && (!h.Helping[site.Function] || i >= 2):
		case site.Role == trace.Guide || !h.Reached[site.Function]:
			wants[slot] = search.Steering
		case site.Role == trace.Comparison:
			if !c[outcomeOf(entry, 1)] {
				wants[slot] = map[bool]search.Want{true: search.Welcome, false: search.Steering}[i < 2]
			}
		case c[outcomeOf(site, i)]:
			if i < 2 { // it may be the way to one that is missed
				wants[slot] = search.Steering
			}
		case i >= 2:
			wants[slot] = search.Steering
		default:
			wants[slot] = search.Needed
		}
	}
	return wants
}

// branches calls visit for each branch that the harness's targets lead to.
func branches(h *harness.Harness, visit func(site *trace.Site, slot int)) {
	for n, site := range h.Sites {
		for i := range 2 {
			if h.Reached[site.Function] && site.HasSlot(i) && (site.Role == trace.Branch || site.Role == trace.Arm) {
				visit(site, trace.SlotsPerSite*n+i)
			}
		}
	}
}

// Miss is a branch that no test takes.
type Miss struct {
	rundata.Nearest
	IsArm bool
}

func nearestText(site *trace.Site, operands [2]uint64) string {
	switch site.Operands {
	case trace.Signed:
		return fmt.Sprintf("%d against %d", int64(operands[0]), int64(operands[1]))
	case trace.Reals:
		return fmt.Sprintf("%v against %v", math.Float64frombits(operands[0]), math.Float64frombits(operands[1]))
	}
	return fmt.Sprintf("%d against %d", operands[0], operands[1])
}

// saveNearest leaves the near misses for reports.
func saveNearest(dataDir string, misses []Miss) error {
	var text []byte
	for _, miss := range misses {
		if line, err := json.Marshal(miss.Nearest); err == nil && miss.Nearest.Nearest != "" && !miss.IsArm {
			text = append(append(text, line...), '\n')
		}
	}
	if dir := rundata.RunDir(dataDir, "gen"); text != nil {
		return atomicfile.Write(filepath.Join(dir, rundata.NearestName), text, 0o666)
	}
	return nil
}
