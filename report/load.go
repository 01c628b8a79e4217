package report

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"bist/internal/datadir"
	"bist/internal/prose"
	"bist/internal/settings"
	"bist/runtime/rundata"
)

// Options says what to report on.
type Options struct {
	Root string   // the project's folder, absolute
	Dirs []string // the data folders, absolute
	// Merge holds more data folders. What they say of another checkout is applied to the same files in Root.
	Merge []string
	// Logs holds files with what microcontrollers have sent.
	Logs []string
	// Tests, Units and Paths, where they are not empty, limit the report: to runs or programs by name or pattern,
	// to units by ID, and to absolute files or folders.
	Tests, Units, Paths []string
	Exclude             []Exclusion
	// Diff limits the report to the lines that have changed since a git revision.
	Diff string
}

// Exclusion is a pattern for paths, relative to Dir.
type Exclusion struct {
	Dir  string
	Glob settings.Glob
}

// ErrNoData says that nothing has been built.
var ErrNoData = errors.New("there is nothing to report: build with `bist instrument` or `bist cc`, and run the program first")

// loader holds the work of Load.
type loader struct {
	*Report
	options     Options
	units       map[string]*unit // by ID, superseded ones too
	live        []*unit
	stored      map[string][]stored // by test
	logged      []logged
	checkpoints []*rundata.Checkpoint
	nearest     []rundata.Nearest
}

// stored is what one unit's probes stored in one lane.
type stored struct {
	unit  *unit
	bytes []byte
}

// logged is a finding that a test raised.
type logged struct {
	rundata.Logged
	test string
}

// Load reads the data folders. Data that cannot be used is named in the report, and is no error.
func Load(ctx context.Context, options Options) (*Report, error) {
	l := newLoader(options)
	if l.readUnits(); len(l.units) == 0 && len(l.Skipped) == 0 {
		return nil, ErrNoData
	}
	l.readRuns()
	for _, path := range options.Logs {
		l.readDeviceLog(path)
	}
	l.Tests = slices.Sorted(maps.Keys(l.stored))
	for _, pattern := range options.Tests {
		if len(options.Units) == 0 && !slices.ContainsFunc(l.Tests, func(test string) bool { return matchesTest(pattern, test) }) {
			return nil, fmt.Errorf("no run is named %q; `bist report --list-tests` shows the names", pattern)
		}
	}
	l.joinUnits()
	l.addHits()
	l.addNearest()
	l.joinFindings()
	l.joinCheckpoints()
	if err := l.narrow(ctx); err != nil {
		return nil, err
	}
	for _, file := range l.Files {
		file.Totals = file.tally()
		l.Totals.add(file.Totals)
	}
	return l.Report, nil
}

func newLoader(options Options) *loader {
	return &loader{
		Report: &Report{
			Root: options.Root, Diff: options.Diff, byPath: map[string]*File{},
			sources: sources{}, stale: map[string]bool{}, lines: map[string][]string{},
		},
		options: options, units: map[string]*unit{}, stored: map[string][]stored{},
	}
}

func matchesTest(pattern, test string) bool {
	return rundata.RunName(pattern) == test || settings.Glob{Pattern: pattern}.MatchName(test)
}

func (l *loader) wantsTest(test string) bool {
	return len(l.options.Tests) == 0 ||
		slices.ContainsFunc(l.options.Tests, func(pattern string) bool { return matchesTest(pattern, test) })
}

// dirs returns each data folder once.
func (l *loader) dirs() (dirs []string) {
	for _, dir := range slices.Concat(l.options.Dirs, l.options.Merge) {
		if !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// note records why some data could not be read, if it could not.
func (l *loader) note(err error) {
	if errors.Is(err, rundata.ErrUnfinished) {
		l.Warnings = append(l.Warnings, err.Error())
	} else if err != nil {
		l.Skipped = append(l.Skipped, err.Error())
	}
}

func (l *loader) readRuns() {
	for _, dir := range l.dirs() {
		runs, err := rundata.Runs(dir)
		l.note(err)
		for _, run := range runs {
			if run.Name == rundata.DefaultRun || l.wantsTest(run.Name) {
				l.readRun(run)
			}
		}
	}
}

func (l *loader) readRun(run rundata.Run) {
	ran := map[*unit]bool{}
	for _, path := range run.Flags {
		flags, err := rundata.ReadFlags(path)
		if l.note(err); err != nil {
			continue
		}
		test := run.Name
		if test == rundata.DefaultRun && (l.wantsTest(flags.Program) || !l.wantsTest(test)) {
			test = flags.Program
		}
		if l.wantsTest(test) {
			for _, s := range l.usable(path, flags) {
				l.stored[test], ran[s.unit] = append(l.stored[test], s), true
			}
		}
	}
	// The other files do not say which program wrote them, only which unit.
	wanted := func(unitID string) bool { return l.wantsTest(run.Name) || ran[l.units[unitID]] }
	l.readCheckpoints(run, wanted)
	if run.Nearest != "" {
		nearest, err := rundata.ReadNearest(run.Nearest)
		l.note(err)
		l.nearest = append(l.nearest, nearest...)
	}
	if run.Findings != "" {
		findings, err := rundata.ReadFindings(run.Findings)
		l.note(err)
		for _, f := range findings {
			if wanted(f.Unit) {
				l.logged = append(l.logged, logged{f, run.Name})
			}
		}
	}
}

// usable returns the parts of a lane that belong to live units.
func (l *loader) usable(path string, flags *rundata.Flags) (parts []stored) {
	unknown := 0
	for id, bytes := range flags.Units {
		u := l.units[id]
		switch {
		case u == nil && len(l.options.Units) == 0:
			unknown++
		case u == nil:
		case u.superseded:
			u.ran = true
		default:
			if err := u.Check(bytes); err != nil {
				l.note(fmt.Errorf("%s: %w", path, err))
				return nil
			}
			parts = append(parts, stored{u, bytes})
		}
	}
	if unknown > 0 {
		l.note(fmt.Errorf("%s: no map describes %s of %q; it may be another project's", path, prose.Count(unknown, "unit"), flags.Program))
	}
	for _, part := range parts {
		part.unit.ran = true
	}
	return parts
}

// DataFolder returns the data folder that a path names, or holds.
func DataFolder(path string) (string, error) {
	for _, dir := range []string{filepath.Join(path, datadir.Name), path} {
		for _, part := range []string{filepath.Dir(rundata.MapPath(dir, "")), rundata.RunDir(dir, "")} {
			if _, err := os.Stat(part); err == nil {
				return dir, nil
			}
		}
	}
	return "", fmt.Errorf("%s is not a data folder, and has no %s in it", path, datadir.Name)
}
