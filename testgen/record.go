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
	"strings"

	"golang.org/x/sync/errgroup"

	"bist/internal/atomicfile"
	"bist/testgen/harness"
	"bist/testgen/render"
	"bist/testgen/search"
	"bist/testgen/suite"
)

const (
	longestExpected = 2000
	mostRevisions   = 4 // each needs a build
	mostTries       = 12
	runsPerProgram  = 2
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
	if err := atomicfile.Write(path, []byte(text), 0o666); err != nil {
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

// build builds the new tests with the compiler alone, at each level, leaving out those that it rejects.
func (d *draft) build(ctx context.Context, levels []string) ([]*suite.Program, error) {
	defer os.Remove(d.trialPath())
	for revision := 1; ; revision++ {
		file, err := d.write(d.trialPath())
		if err != nil {
			return nil, err
		}
		programs := make([]*suite.Program, len(levels))
		var group errgroup.Group
		for i, level := range levels {
			group.Go(func() (err error) {
				programs[i], err = d.runner.Build(ctx, file, level)
				return err
			})
		}
		if err := group.Wait(); err == nil || revision == mostRevisions || !d.dropRejected(err) {
			return programs, err
		}
	}
}

// try runs some tests in each program, with fresh memory filled in two ways. It passes over the checks that are dropped.
func (d *draft) try(ctx context.Context, programs []*suite.Program, names []string) ([]suite.Result, error) {
	without := "BIST_TEST_WITHOUT_LINES="
	for line, s := range d.lines {
		if s.Check == "" && s.Code == "" {
			without += fmt.Sprint(line, " ")
		}
	}
	runs := make([][]suite.Result, runsPerProgram*len(programs))
	var group errgroup.Group
	for i := range runs {
		group.Go(func() error {
			fills := i % runsPerProgram
			run, err := programs[i/runsPerProgram].Run(ctx, names, without, fmt.Sprint("MALLOC_PERTURB_=", []int{0xFF, 0x55, 0xFF, 0xAA}[i]), fmt.Sprint("GLIBC_TUNABLES=glibc.malloc.tcache_count=", 7*(1-fills)))
			if err == nil {
				runs[i] = run.Results
			}
			return err
		})
	}
	err := group.Wait()
	return slices.Concat(runs...), err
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

// dropEnded takes out what ended a test: the check that it was in, or else the test. It returns the tests that need
// another run.
func (d *draft) dropEnded(results []suite.Result, lastChance bool) (again []string) {
	for _, result := range results {
		switch s := d.lines[result.CheckLine]; {
		case result.Ending == "":
		case s != nil && s.Code == "" && !lastChance:
			s.Check, again = "", append(again, result.Name)
		default:
			d.drop(result.Name)
		}
	}
	return slices.DeleteFunc(d.caseNames(), func(name string) bool { return !slices.Contains(again, name) })
}

// record gives each check the result on which all runs agree, and takes out the others.
func (d *draft) record(ctx context.Context, levels []string) error {
	if len(d.Cases) == 0 {
		return nil
	}
	programs, err := d.build(ctx, levels)
	if err != nil {
		return err
	}
	actuals := map[int][]string{}
	for names, tries := d.caseNames(), 1; len(names) > 0; tries++ {
		results, err := d.try(ctx, programs, names)
		if err != nil {
			return err
		}
		names = d.dropEnded(results, tries == mostTries)
		for _, result := range slices.DeleteFunc(results, func(r suite.Result) bool { return slices.Contains(names, r.Name) }) {
			for _, m := range result.Mismatches {
				actuals[m.Line] = append(actuals[m.Line], m.Actual)
			}
		}
	}
	for line, s := range d.lines {
		if seen := actuals[line]; !s.IsFixed && len(seen) == runsPerProgram*len(programs) && len(slices.Compact(seen)) == 1 && len(seen[0]) <= longestExpected && !d.namesSource(seen[0]) {
			s.Expected = seen[0]
		} else if len(seen) > 0 {
			s.Check = ""
		}
		if s.IsRecorded = true; s.Expected == s.Blank {
			s.Check = ""
		}
	}
	return nil
}

// namesSource reports a result that may hold __FILE__, which differs with the folder that the tests are built in.
func (d *draft) namesSource(result string) bool {
	return slices.ContainsFunc(d.Harness.Linked, func(u *harness.Unit) bool { return strings.Contains(result, filepath.Base(u.Path())) })
}

// dropUnsetChecks takes out the checks in which test mode has found an error, as one that shows a member that is unset.
// It returns the other results.
func (d *draft) dropUnsetChecks(results []suite.Result) []suite.Result {
	calledFrom := regexp.MustCompile(regexp.QuoteMeta(filepath.Base(d.Path)) + `:(\d+):\d+: (?:error|note: called from)`)
	return slices.DeleteFunc(slices.Clone(results), func(result suite.Result) (dropped bool) {
		for _, match := range calledFrom.FindAllStringSubmatch(result.Stderr, -1) {
			line, _ := strconv.Atoi(match[1])
			if s := d.lines[line]; s != nil && s.Code == "" {
				s.Check, dropped = "", true
			}
		}
		return dropped
	})
}

// restore puts the file back as it was. Where settle could give it a second name, that needs no room on the disk.
func (d *draft) restore() error {
	if d.Existing == "" {
		return os.Remove(d.Path)
	} else if os.Rename(d.trialPath(), d.Path) == nil {
		return nil
	}
	return atomicfile.Write(d.Path, []byte(d.Existing), 0o666)
}

// settle writes the file and runs it in test mode, until revise has nothing more to take out of it.
func (d *draft) settle(ctx context.Context, revise func(results []suite.Result, lastChance bool) bool) (*suite.Run, error) {
	defer os.Remove(d.trialPath())
	for revision := 1; len(d.Cases) > 0; revision++ {
		_, _ = os.Remove(d.trialPath()), os.Link(d.Path, d.trialPath())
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
		if lastChance {
			d.dropEnded(results, true)
		} else {
			d.dropEnded(d.dropUnsetChecks(results), false)
		}
		return slices.ContainsFunc(results, func(r suite.Result) bool { return !r.Passed })
	})
	if err != nil {
		return 0, err
	}
	return len(d.Cases), nil
}
