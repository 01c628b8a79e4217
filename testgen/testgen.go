// Package testgen makes tests for C code that has no harness.
//
// For each source file it works out what can be called (harness), searches for inputs that take the branches which no
// run has taken (trace, search), adds those whose results would show a small change to the code, writes them as C
// (render), and records their results by running them (suite).
package testgen

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bist/instrument/build"
	"bist/instrument/testmode"
	"bist/preproc"
	"bist/preproc/project"
	"bist/preproc/syntax"
	"bist/runtime/rundata"
	"bist/testgen/ctext"
	"bist/testgen/harness"
	"bist/testgen/search"
	"bist/testgen/suite"
	"bist/testgen/trace"
)

// Options says what to make tests for.
type Options struct {
	Dir       string // for the tests; absolute
	Functions []string
	Time      time.Duration
	Runs      uint64
	Until     Enough
	Seed      uint64
	Jobs      int
	Samples   [][]byte
	Unguarded bool
	Progress  func(Progress)
}

// Enough is a number of branches, or a percentage of them, at which a search ends. Zero means all.
type Enough struct {
	Amount    float64
	IsPercent bool
}

func (e Enough) isReachedBy(p Progress) bool {
	if e.IsPercent {
		return 100*float64(p.Taken) >= e.Amount*float64(p.Branches)
	}
	return e.Amount > 0 && float64(p.Taken) >= e.Amount
}

// Progress is what the work on one source has come to.
type Progress struct {
	Source, Step            string
	Runs                    uint64
	Taken, Branches, Faults int
}

// Summary is what came of one source.
type Summary struct {
	Source, File     string // absolute
	Err              error
	Tests            int
	Runs             uint64
	CPU              time.Duration // of the search
	Branches, Before int
	Misses           []Miss
	Faults           []Fault
	Doubted          int
	Skipped          []harness.Skip
	Stubs, Refused   []string
	Unsharpened      error    // why no tests for small changes were sought
	Exits            []string // the functions that a test saw exit

	written bool // the passing tests
}

// testTimeout limits the CPU time of each test while it is recorded. The search has let only quick inputs pass.
const testTimeout = 2 * time.Second

// refused lists the library functions that the guards make fail.
var refused = []string{"system", "popen", "fork", "execl", "execlp", "execv", "execvp", "execve", "posix_spawn", "socket", "kill"}

type generator struct {
	Options
	project            *project.Project
	steady, changeable *variant
	runner             *suite.Runner
	engine             string
	analysis           *harness.Project
	faultHomes         map[string]*harness.Unit // by the name of its test
	sharpening         *sharpening
}

// Generate adds tests for a project's sources. When the context ends, it writes what it has found.
func Generate(ctx context.Context, p *project.Project, mode testmode.Options, options Options) ([]Summary, error) {
	g := &generator{Options: options, project: p, faultHomes: map[string]*harness.Unit{}, sharpening: newSharpening(options)}
	p.Sources = slices.DeleteFunc(p.Sources, func(s preproc.Source) bool { return isTestFile(project.AbsPath(s)) })
	if len(p.Sources) == 0 {
		return nil, errors.New("those are tests themselves: name the sources")
	}
	scratch, err := os.MkdirTemp("", "bist-gen-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	g.runner, err = suite.NewRunner(suite.Options{Mode: mode, Dir: p.Dir, Compiler: p.Sources[0].Compiler, Timeout: testTimeout, Unguarded: options.Unguarded})
	if err != nil {
		return nil, err
	}
	defer g.runner.Close()
	if g.steady, err = g.newVariant(ctx, mode, scratch, false); err != nil {
		return nil, err
	}
	defer g.steady.Close()
	if g.changeable, err = g.newVariant(ctx, mode, scratch, true); err != nil {
		return nil, err
	}
	defer g.changeable.Close()
	summaries, err := g.compile(ctx, mode, scratch)
	if err != nil {
		return summaries, err
	}
	homes, err := g.homes()
	if err != nil {
		return summaries, err
	}
	if err := g.replayExisting(ctx, homes); err != nil {
		return summaries, err
	}
	var misses []Miss
	for i, home := range homes {
		if ctx.Err() != nil {
			break
		}
		summary := Summary{Source: home.Path(), File: filepath.Join(g.Dir, g.fileName(home))}
		summary.Err = g.cover(ctx, home, homes[i:], &summary)
		summaries, misses = append(summaries, summary), append(misses, summary.Misses...)
	}
	return summaries, saveNearest(mode.DataDir, misses)
}

func isTestFile(path string) bool {
	text, _ := os.ReadFile(path)
	return strings.Contains(string(text), suite.HeaderName+`"`)
}

// homes returns the units that have targets. Those that others do not need go first: their tests reach into the rest.
func (g *generator) homes() ([]*harness.Unit, error) {
	homes := slices.DeleteFunc(slices.Clone(g.analysis.Units), func(u *harness.Unit) bool { return len(u.Targets(g.Functions)) == 0 })
	for _, name := range g.Functions {
		if !slices.ContainsFunc(homes, func(u *harness.Unit) bool { return u.Defines(name) != nil }) {
			return nil, fmt.Errorf("no function '%s' is defined in %s", name, strings.Join(g.project.Paths, ", "))
		}
	}
	needs := map[*harness.Unit]int{}
	for _, u := range homes {
		if g.analysis.Serves(u) != nil {
			needs[u] = len(g.linkedWith(u, nil))
		}
	}
	slices.SortStableFunc(homes, func(a, b *harness.Unit) int { return needs[b] - needs[a] })
	return homes, nil
}

// fileName returns the name of a source's test file, with as many of its folders as tell it from the other sources'.
func (g *generator) fileName(home *harness.Unit) string {
	name := filepath.Base(home.Path())
	text, _ := os.ReadFile(filepath.Join(g.Dir, "test_"+name))
	relative, _ := filepath.Rel(g.Dir, home.Path())
	if len(text) > 0 && !strings.Contains(string(text), `"`+relative+`"`) ||
		slices.ContainsFunc(g.analysis.Units, func(u *harness.Unit) bool { return u != home && filepath.Base(u.Path()) == name }) {
		name = ctext.Identifier(strings.TrimSuffix(project.Name(home.Source), ".c")) + "_tests.c"
	}
	return "test_" + name
}

// replayExisting runs the tests that are there already, so that what they take counts as taken.
func (g *generator) replayExisting(ctx context.Context, homes []*harness.Unit) error {
	for _, home := range homes {
		if file, err := suite.Read(filepath.Join(g.Dir, g.fileName(home))); err == nil {
			if _, err := g.runner.Replay(ctx, file, nil); err != nil {
				return fmt.Errorf("cannot run the tests that %s has already:\n%w", project.Name(preproc.Source{Path: file.Path}), err)
			}
		}
	}
	return nil
}

// share returns the part of what is left of the budget that goes to the first of some units.
func (g *generator) share(homes []*harness.Unit, taken coverage) float64 {
	missed, total := make([]float64, len(homes)), 0.0
	for i, home := range homes {
		served := g.analysis.Serves(home)
		missed[i] = 8
		for _, u := range g.analysis.Units {
			for _, site := range u.Sites {
				switch {
				case site.Role == trace.Guide || site.Role == trace.Comparison || taken[outcomeOf(site, 1)] && (site.Role != trace.Branch || taken[outcomeOf(site, 0)]):
				case served[site.Function]:
					missed[i]++
				case u == home:
					missed[i] += 0.1
				}
			}
		}
		total += missed[i]
	}
	return missed[0] / total
}

// cover searches for one unit's tests and writes them. homes holds it and those that are still to come.
func (g *generator) cover(ctx context.Context, home *harness.Unit, homes []*harness.Unit, summary *Summary) error {
	progress := Progress{Source: home.Path(), Step: "building"}
	g.Progress(progress)
	h, program, err := g.link(ctx, home)
	if err != nil {
		return err
	}
	summary.note(h)
	taken, err := g.loadCoverage(ctx)
	if err != nil {
		return err
	}
	branches(h, func(site *trace.Site, slot int) {
		summary.Branches++
		summary.Before += int(syntax.Truth(taken[outcomeOf(site, slot)]))
	})
	result := &search.Result{}
	if slices.ContainsFunc(h.Ops, func(op *harness.Op) bool { return op.Flags&harness.Target != 0 }) {
		if result, err = g.search(ctx, h, program, taken, homes, &progress, summary); err != nil {
			return err
		}
	}
	progress.Step = "recording"
	g.Progress(progress)
	// Ctrl-C also ends the compilers, so a recording that it cuts short starts again, with fewer builds.
	if ctx.Err() == nil {
		err = g.write(ctx, h, result, false, summary)
	}
	if interrupted := ctx.Err() != nil; interrupted && (err != nil || !summary.written) {
		g.runner.Forget()
		err = g.write(context.WithoutCancel(ctx), h, result, true, summary)
	}
	if ctx = context.WithoutCancel(ctx); err != nil {
		return err
	}
	if taken, err = g.loadCoverage(ctx); err != nil {
		return err
	}
	branches(h, func(site *trace.Site, slot int) {
		if o := outcomeOf(site, slot); !taken[o] {
			miss := Miss{rundata.Nearest{Version: 1, Position: o.Position, Text: o.text, Truth: o.truth}, site.Role == trace.Arm}
			if operands, approached := result.Nearest[slot]; approached {
				miss.Nearest.Nearest = nearestText(site, operands)
			}
			summary.Misses = append(summary.Misses, miss)
		}
	})
	return nil
}

func (s *Summary) note(h *harness.Harness) {
	s.Skipped = h.Skipped
	for _, part := range h.Home.Unreadable {
		if part.Function != "" && !h.Home.FileOf(part.Token).System {
			s.Skipped = append(s.Skipped, harness.Skip{Name: part.Function, Reason: "bist cannot read it: " + part.Reason})
		}
	}
	for _, stub := range h.Stubs {
		if stub.Missing {
			s.Stubs = append(s.Stubs, stub.Name)
		}
	}
	s.Refused = slices.DeleteFunc(slices.Clone(refused), func(name string) bool { return !h.Uses(name) })
}

func (g *generator) search(ctx context.Context, h *harness.Harness, program *build.Program, taken coverage, homes []*harness.Unit, progress *Progress, summary *Summary) (*search.Result, error) {
	share := g.share(homes, taken)
	searching, end := context.WithCancel(ctx)
	defer end()
	options := search.Options{
		Time: time.Duration(share * float64(g.Time)), Seed: g.Seed, Jobs: g.Jobs, Samples: g.Samples, Wants: taken.wants(h), Unguarded: g.Unguarded,
		Progress: func(status search.Status) {
			*progress = Progress{Source: progress.Source, Step: "searching", Runs: status.Runs, Faults: status.Faults}
			branches(h, func(site *trace.Site, slot int) {
				progress.Branches++
				progress.Taken += int(syntax.Truth(status.Covered(slot) || taken[outcomeOf(site, slot)]))
			})
			if g.Progress(*progress); g.Until.isReachedBy(*progress) {
				end()
			}
		},
	}
	if g.Runs > 0 {
		options.Runs = max(1, uint64(share*float64(g.Runs)))
	}
	started := time.Now()
	result, err := search.Run(searching, program, h, options)
	if g.Time -= min(time.Since(started), options.Time); g.Runs > 0 {
		g.Runs = max(1, g.Runs-options.Runs)
	}
	if err != nil || ctx.Err() != nil {
		return result, err
	}
	options.Time = time.Since(started)
	return result, g.sharpen(ctx, h, homes[1:], result, options, *progress, summary)
}

func (g *generator) write(ctx context.Context, h *harness.Harness, result *search.Result, hurried bool, summary *Summary) error {
	summary.Runs, summary.CPU, summary.Doubted = result.Runs, result.CPU, result.Doubted
	if len(result.Tests)+len(result.Faults) == 0 {
		return nil
	}
	for _, test := range result.Tests {
		if last := test.Calls[len(test.Calls)-1]; last.Has(search.DidExit) && !slices.Contains(summary.Exits, last.Shape.Op.Name) {
			summary.Exits = append(summary.Exits, last.Shape.Op.Name)
		}
	}
	if err := suite.WriteHeader(g.Dir); err != nil {
		return err
	}
	var failures [2]error
	if !summary.written {
		summary.Tests, failures[0] = g.writeTests(ctx, h, result.Tests, hurried)
		summary.written = failures[0] == nil
	}
	summary.Faults, failures[1] = g.writeFaults(ctx, h, result.Faults)
	return errors.Join(failures[:]...)
}
