package testgen

import (
	"context"
	"slices"
	"time"

	"bist/internal/finding"
	"bist/preproc/syntax"
	"bist/testgen/harness"
	"bist/testgen/search"
	"bist/testgen/trace"
)

// budgetOf returns the time or the runs for sharpening one source's tests, given its share of the whole search's. That is
// a third of the share, or more of it where there are many changes.
func budgetOf[T time.Duration | uint64](share, forChanges, least T) T {
	return max(least, share/3, min(share, forChanges))
}

const (
	timePerChange, leastTime = time.Millisecond, time.Second
	runsPerChange, leastRuns = 100, 20000
)

// change is a slot of a site, or a nudge. It is the same in all harnesses.
type change struct {
	site  *trace.Site
	slot  int
	nudge *trace.Nudge
}

func changesOf(sites []*trace.Site, nudges []*trace.Nudge) (all []change) {
	for _, site := range sites {
		for slot := range trace.SlotsPerSite {
			all = append(all, change{site: site, slot: slot})
		}
	}
	for _, nudge := range nudges {
		all = append(all, change{nudge: nudge})
	}
	return all
}

// place returns nil for a slot that cannot be changed.
func (c change) place() (*syntax.Function, finding.Position) {
	switch {
	case c.nudge != nil:
		return c.nudge.Function, lineOf(c.nudge.Position)
	case (c.site.Role == trace.Branch || c.site.Role == trace.Comparison) && c.site.HasSlot(c.slot):
		return c.site.Function, lineOf(c.site.Position)
	}
	return nil, finding.Position{}
}

func lineOf(p finding.Position) finding.Position { return finding.Position{File: p.File, Line: p.Line} }

// sharpening is what the sources' turns have in common. The tests should notice changes in the functions that no earlier
// run had entered, and on the lines with a new branch, whichever source's tests got there first.
type sharpening struct {
	time      time.Duration // of the whole search
	runs      uint64
	functions map[*syntax.Function]bool
	lines     map[finding.Position]bool
	noticed   map[change]bool
}

func newSharpening(o Options) *sharpening {
	return &sharpening{o.Time, o.Runs, map[*syntax.Function]bool{}, map[finding.Position]bool{}, map[change]bool{}}
}

// wantedChanges leaves a change in another source to a later one that answers for it, whose tests get nearer to it.
func (g *generator) wantedChanges(h *harness.Harness, later []*harness.Unit, tests []search.Test) (wanted []bool) {
	s, left := g.sharpening, map[*syntax.Function]bool{}
	for _, test := range tests {
		for _, slot := range test.Slots {
			site := h.Sites[slot/trace.SlotsPerSite]
			s.functions[site.Function], s.lines[lineOf(site.Position)] = s.functions[site.Function] || site.Role == trace.Entry, true
		}
	}
	for _, u := range later {
		for f, isServed := range g.analysis.Serves(u) {
			left[f] = left[f] || isServed && len(g.Functions) == 0 && !slices.Contains(h.Home.Functions, f)
		}
	}
	for _, c := range changesOf(h.Sites, h.Nudges) {
		f, line := c.place()
		wanted = append(wanted, h.Reached[f] && (s.functions[f] || s.lines[line]) && !s.noticed[c] && !left[f])
	}
	return wanted
}

func (g *generator) countChanges() (total int) {
	for _, u := range g.analysis.Units {
		total += len(slices.DeleteFunc(changesOf(u.Sites, u.Nudges), func(c change) bool { f, _ := c.place(); return f == nil }))
	}
	return total
}

// sharpen adds tests for small changes. The options say what the search has spent. A fuzz target has no results to
// notice changes by.
func (g *generator) sharpen(ctx context.Context, h *harness.Harness, later []*harness.Unit, result *search.Result, options search.Options, progress Progress, summary *Summary) error {
	if h.Home.Defines(harness.FuzzTarget) != nil {
		return nil
	}
	wanted := g.wantedChanges(h, later, result.Tests)
	count := len(slices.DeleteFunc(slices.Clone(wanted), func(is bool) bool { return !is }))
	if count == 0 {
		return nil
	}
	progress.Step = "sharpening"
	g.Progress(progress)
	program, err := g.linkChangeable(ctx, h)
	if err != nil {
		if ctx.Err() == nil {
			summary.Unsharpened = err
		}
		return nil
	}
	s, share := g.sharpening, float64(count)/float64(g.countChanges())
	// A search that ended early had no need of its time.
	options.Time = budgetOf(min(3*options.Time, time.Duration(share*float64(s.time))), time.Duration(count)*timePerChange, leastTime)
	if options.Runs > 0 {
		options.Runs = budgetOf(uint64(share*float64(s.runs)), uint64(count)*runsPerChange, leastRuns)
	}
	noticed, err := result.Sharpen(ctx, program, h, wanted, options)
	for i, c := range changesOf(h.Sites, h.Nudges)[:len(noticed)] {
		s.noticed[c] = s.noticed[c] || noticed[i]
	}
	return err
}
