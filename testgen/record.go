package testgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"bist/internal/atomicfile"
	"bist/internal/finding"
	"bist/testgen/harness"
	"bist/testgen/render"
	"bist/testgen/search"
	"bist/testgen/suite"
)

const (
	longestExpected = 2000
	mostRevisions   = 4
)

// draft is a test file whose new tests are on trial, under a hidden name beside it.
type draft struct {
	*render.File
	runner *suite.Runner
	names  map[string]int
	lines  map[int]*render.Statement
}

func (g *generator) newDraft(h *harness.Harness, path string) (*draft, error) {
	existing, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file := &render.File{Harness: h, Path: path, Existing: string(existing), LinkFlags: g.project.LinkFlags}
	return &draft{File: file, runner: g.runner, names: (&suite.File{Text: existing}).Cases()}, nil
}

func (d *draft) trialPath() string {
	return filepath.Join(filepath.Dir(d.Path), "."+filepath.Base(d.Path))
}

func (d *draft) write(path string) (*suite.File, error) {
	text, lines := d.Text()
	d.lines = lines
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), atomicfile.Write(path, []byte(text), 0o666)); err != nil {
		return nil, err
	}
	return suite.Read(path)
}

func (d *draft) caseNames() (names []string) {
	for _, c := range d.Cases {
		names = append(names, c.Name)
	}
	return names
}

func (d *draft) drop(name string) {
	d.Cases = slices.DeleteFunc(d.Cases, func(c *render.Case) bool { return c.Name == name })
}

// try runs the new tests as the compiler alone builds them: at each level, with fresh memory filled in two ways.
func (d *draft) try(ctx context.Context, levels []string) ([][]suite.Result, error) {
	file, err := d.write(d.trialPath())
	if err != nil {
		return nil, err
	}
	defer os.Remove(file.Path)
	runs := make([][]suite.Result, 2*len(levels))
	var group errgroup.Group
	for i, level := range levels {
		group.Go(func() error {
			program, err := d.runner.Build(ctx, file, level)
			for j := 0; j < 2 && err == nil; j++ {
				var run *suite.Run
				if run, err = program.Run(ctx, d.caseNames(), fmt.Sprint("MALLOC_PERTURB_=", 85*j*(i+1)), "GLIBC_TUNABLES=glibc.malloc.tcache_count="+fmt.Sprint(7*(1-j))); err == nil {
					runs[2*i+j] = run.Results
				}
			}
			return err
		})
	}
	return runs, group.Wait()
}

// dropRejected takes out the tests that the compiler has found errors in, as where a macro has a variable's name. It
// reports whether there were any.
func (d *draft) dropRejected(err error) bool {
	before := len(d.Cases)
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(filepath.Base(d.Path))+`:(\d+):\d+: (?:error|note: in expansion)`).FindAllStringSubmatch(err.Error(), -1) {
		line, _ := strconv.Atoi(match[1])
		d.Cases = slices.DeleteFunc(d.Cases, func(c *render.Case) bool { return slices.Contains(c.Statements, d.lines[line]) })
	}
	return len(d.Cases) < before
}

// dropEnded takes out what ended a test: the check that it was in, or else the test. It reports whether a test needs
// another run.
func (d *draft) dropEnded(results []suite.Result, lastChance bool) (again bool) {
	for _, result := range results {
		switch s := d.lines[result.CheckLine]; {
		case result.Ending == "":
		case s != nil && s.Code == "" && !lastChance:
			s.Check, again = "", true
		default:
			d.drop(result.Name)
		}
	}
	return again
}

// record gives each check the result on which all runs agree, and takes out the others.
func (d *draft) record(ctx context.Context, levels []string) error {
	for revision := 1; len(d.Cases) > 0; revision++ {
		runs, err := d.try(ctx, levels)
		if err != nil && revision < mostRevisions && d.dropRejected(err) {
			continue
		} else if err != nil {
			return err
		}
		if d.dropEnded(slices.Concat(runs...), revision == mostRevisions) {
			continue
		}
		actuals := map[int][]string{}
		for _, result := range slices.Concat(runs...) {
			for _, m := range result.Mismatches {
				actuals[m.Line] = append(actuals[m.Line], m.Actual)
			}
		}
		for line, s := range d.lines {
			if seen := actuals[line]; len(seen) == len(runs) && len(slices.Compact(seen)) == 1 && len(seen[0]) <= longestExpected {
				s.Expected = seen[0]
			} else if len(seen) > 0 {
				s.Check = ""
			}
			if s.Expected == s.Blank {
				s.Check = ""
			}
		}
		break
	}
	return nil
}

// restore puts the file back as it was.
func (d *draft) restore() error {
	if d.Existing == "" {
		return os.Remove(d.Path)
	}
	return atomicfile.Write(d.Path, []byte(d.Existing), 0o666)
}

// settle writes the file and runs it in test mode, until revise has nothing more to take out of it.
func (d *draft) settle(ctx context.Context, revise func(results []suite.Result, lastChance bool) bool) (*suite.Run, error) {
	for revision := 1; len(d.Cases) > 0; revision++ {
		file, err := d.write(d.Path)
		if err != nil {
			return nil, err
		}
		program, err := d.runner.Build(ctx, file)
		var run *suite.Run
		if err == nil {
			run, err = program.Run(ctx, nil)
		}
		if err != nil {
			if failure := d.restore(); failure != nil || revision >= mostRevisions || !d.dropRejected(err) {
				return nil, errors.Join(err, failure)
			}
			continue
		}
		names := d.caseNames()
		if !revise(slices.DeleteFunc(slices.Clone(run.Results), func(r suite.Result) bool { return !slices.Contains(names, r.Name) }), revision >= mostRevisions) {
			return run, run.Keep(d.runner.Mode.DataDir, suite.RunName(d.Path))
		}
		if err := d.restore(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// writeTests adds the tests that pass in every build, and returns their number.
func (g *generator) writeTests(ctx context.Context, h *harness.Harness, tests []search.Test, hurried bool) (int, error) {
	d, err := g.newDraft(h, filepath.Join(g.Dir, g.fileName(h.Home)))
	if err != nil {
		return 0, err
	}
	slices.SortStableFunc(tests, func(a, b search.Test) int {
		return cmp.Or(subjectOf(a.Calls).Index-subjectOf(b.Calls).Index, slices.Max(a.Slots)-slices.Max(b.Slots))
	})
	for _, test := range tests {
		d.Cases = append(d.Cases, newTestCase(h, test, d.names))
	}
	if err := d.record(ctx, map[bool][]string{false: {"-O0", "-O2"}, true: {"-O0"}}[hurried]); err != nil {
		return 0, err
	}
	_, err = d.settle(ctx, func(results []suite.Result, lastChance bool) bool {
		for _, result := range results {
			for _, m := range result.Mismatches {
				if s := d.lines[m.Line]; s != nil {
					s.Check = ""
				}
			}
		}
		d.dropEnded(results, lastChance)
		return slices.ContainsFunc(results, func(r suite.Result) bool { return !r.Passed })
	})
	return len(d.Cases), err
}

// Fault is a fault with a test that reproduces it.
type Fault struct {
	finding.Finding
	Test, File string
}

// writeFaults adds a test for each fault that one reproduces.
func (g *generator) writeFaults(ctx context.Context, h *harness.Harness, found []search.Fault) (faults []Fault, err error) {
	d, err := g.newDraft(h, filepath.Join(g.Dir, suite.FaultsDir, g.fileName(h.Home)))
	if err != nil {
		return nil, err
	}
	d.Faults = true
	for _, fault := range found {
		c := newFaultCase(h, &fault)
		if first := g.faultHomes[c.Name]; first != nil && first != h.Home || slices.ContainsFunc(faults, func(f Fault) bool { return f.Test == c.Name }) {
			continue
		}
		if g.faultHomes[c.Name] = h.Home; d.names[c.Name] == 0 {
			d.Cases = append(d.Cases, c)
		}
		fault.Column = max(fault.Column, 1)
		faults = append(faults, Fault{finding.Finding{Position: fault.Position, Severity: finding.Error, Rule: finding.Rule(fault.Rule), Message: fault.Message}, c.Name, d.Path})
	}
	run, err := d.settle(ctx, func(results []suite.Result, _ bool) (changed bool) {
		for _, result := range results {
			if result.Passed {
				d.drop(result.Name)
				changed = true
			}
		}
		return changed
	})
	faults = slices.DeleteFunc(faults, func(f Fault) bool { return d.names[f.Test] == 0 && !slices.Contains(d.caseNames(), f.Test) })
	if run != nil {
		for _, logged := range run.Findings() {
			if i := slices.IndexFunc(faults, func(f Fault) bool {
				return f.File == d.Path && f.Position.File == logged.File && f.Line == logged.Line && f.Rule == logged.Rule
			}); i >= 0 {
				faults[i].Finding = logged
			}
		}
	}
	return faults, err
}
