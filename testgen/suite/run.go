package suite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"bist/instrument/build"
	"bist/instrument/testmode"
	"bist/internal/finding"
	"bist/preproc"
	"bist/preproc/cflags"
	"bist/preproc/project"
	"bist/runtime/rundata"
)

// Options says how to build and run tests.
type Options struct {
	Mode      testmode.Options
	Dir       string // the working folder
	Compiler  []string
	Flags     []string
	Timeout   time.Duration // of each test: the time that it computes or is blocked
	Unguarded bool
}

// Runner builds test files, and compiles what they link only once. It is safe for concurrent use.
type Runner struct {
	Options
	builder *build.Builder
	objects sync.Map // of func() (*build.Object, error), by source and flags
	tests   sync.Map // the paths of the test files
}

// NewRunner returns a runner, which must be closed.
func NewRunner(options Options) (*Runner, error) {
	builder, err := build.New(options.Mode, cflags.Parse(options.Flags).Words(cflags.Link, cflags.Input))
	if err != nil {
		return nil, err
	}
	r := &Runner{Options: options, builder: builder}
	builder.Inspect = r.leaveOutTests
	return r, errors.Join(WriteHeader(builder.Dir()), os.WriteFile(filepath.Join(builder.Dir(), systemHeader), []byte(Header()), 0o666))
}

// Close deletes what was built.
func (r *Runner) Close() error { return r.builder.Close() }

// Forget drops what has been compiled, or has failed to be.
func (r *Runner) Forget() { r.objects.Clear() }

// leaveOutTests keeps the tests' own lines out of the coverage.
func (r *Runner) leaveOutTests(text *testmode.Text) error {
	own := &text.Output.Probes.Map.Files[0]
	if _, isTest := r.tests.Load(own.Path); !isTest {
		return nil
	}
	*own = rundata.File{Path: own.Path, Hash: own.Hash}
	return text.WriteMap()
}

// Program is a built test file.
type Program struct {
	*build.Program
	file   *File
	runner *Runner
}

// Build builds a file in test mode; or, given flags such as -O2, with the compiler alone.
func (r *Runner) Build(ctx context.Context, f *File, plain ...string) (*Program, error) {
	r.tests.Store(f.Path, true)
	sources := f.sources(r.Dir, r.Compiler, slices.Concat(cflags.Parse(r.Flags).SourceFlags(), plain))
	// As one of the system's, the header gets no checks and no probes.
	sources[0].Flags = append(sources[0].Flags, "-isystem", r.builder.Dir(), "-include", systemHeader)
	objects := make([]*build.Object, len(sources))
	var group errgroup.Group
	group.SetLimit(4)
	for i, source := range sources {
		compile := sync.OnceValues(func() (*build.Object, error) { return r.compile(ctx, source, len(plain) > 0) })
		if i > 0 {
			shared, _ := r.objects.LoadOrStore(fmt.Sprint(source), compile)
			compile = shared.(func() (*build.Object, error))
		}
		group.Go(func() (err error) {
			objects[i], err = compile()
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	libraries := f.Flags.Words(cflags.Link, cflags.Input)
	if len(plain) == 0 {
		for _, word := range libraries {
			objects = append(objects, &build.Object{Path: word})
		}
		program, err := r.builder.Link(ctx, objects...)
		return &Program{program, f, r}, err
	}
	program := &build.Program{Path: objects[0].Path + ".out"}
	arguments := cflags.Parse(sources[0].Flags).Words(cflags.Compile)
	for _, object := range objects {
		arguments = append(arguments, object.Path)
	}
	return &Program{program, f, r}, build.Compiler(ctx, sources[0], slices.Concat(arguments, libraries, []string{"-w", "-lm", "-pthread", "-o", program.Path}))
}

func (r *Runner) compile(ctx context.Context, source preproc.Source, plain bool) (*build.Object, error) {
	if plain {
		return r.builder.CompilePlain(ctx, source)
	}
	return r.builder.Compile(ctx, source)
}

// Run is one run of a program's tests. Its run data stays apart, where the tests may write, until it is kept.
type Run struct {
	Results []Result
	data    string
}

const (
	scratchRun   = "scratch"
	systemHeader = "bist_test_own.h"
	// The program limits each test itself. The clock only ends one that hangs outside them, so it allows for a busy machine.
	overload = 5
)

// Run runs the named tests, or all. env holds more variables.
func (p *Program) Run(ctx context.Context, names []string, env ...string) (*Run, error) {
	dir, err := os.MkdirTemp(p.runner.builder.Dir(), "")
	run := &Run{data: filepath.Join(dir, "data")}
	if err = errors.Join(err, os.Mkdir(run.data, 0o777)); err != nil {
		return nil, err
	}
	var stdout, stderr strings.Builder
	outcome, err := p.Program.Run(ctx, build.Run{
		Args: names, Dir: dir, Stdout: &stdout, Stderr: &stderr, DataDir: run.data, Options: []string{"run=" + scratchRun, "leaks=0"},
		Timeout: overload * (p.runner.Timeout + time.Second) * time.Duration(len(p.file.Cases())+10),
		Env: append(env, "TMPDIR="+dir, "BIST_TEST_WRITABLE="+run.data, fmt.Sprint("BIST_TEST_SECONDS=", p.runner.Timeout.Seconds()),
			"BIST_TEST_UNGUARDED="+map[bool]string{true: "1"}[p.runner.Unguarded]),
	})
	if err != nil {
		return nil, err
	}
	results, whole := parseResults(p.file, stdout.String())
	if run.Results = results; !whole {
		return nil, fmt.Errorf("%s: its tests did not all run (%s); does it include %s?\n%s",
			project.Name(preproc.Source{Path: p.file.Path}), outcome, HeaderName, strings.TrimSpace(stderr.String()))
	}
	return run, nil
}

// Findings returns what the checks found.
func (r *Run) Findings() []finding.Finding {
	findings, _ := rundata.RunFindings(r.data, scratchRun)
	return findings
}

// RunName returns the name under which a test file's coverage and findings are kept.
func RunName(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), ".c")
	if filepath.Base(filepath.Dir(path)) == FaultsDir {
		return FaultsDir + "_" + name
	}
	return name
}

// Keep makes the run's data that of a named run in a data folder, in place of what that had.
func (r *Run) Keep(dataDir, name string) error {
	from, to := rundata.RunDir(r.data, scratchRun), rundata.RunDir(dataDir, name)
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	if err := os.CopyFS(to, os.DirFS(from)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Replay builds a file in test mode, runs it and keeps its data.
func (r *Runner) Replay(ctx context.Context, f *File, names []string) (*Run, error) {
	program, err := r.Build(ctx, f)
	if err != nil {
		return nil, err
	}
	run, err := program.Run(ctx, names)
	if err != nil {
		return nil, err
	}
	return run, run.Keep(r.Mode.DataDir, RunName(f.Path))
}

// Test replays a file. With update, a test whose mismatches have all become the expected results counts as passed.
func (r *Runner) Test(ctx context.Context, path string, names []string, update bool) ([]Result, error) {
	f, err := Read(path)
	if err != nil {
		return nil, err
	}
	run, err := r.Replay(ctx, f, names)
	if err != nil {
		return nil, err
	} else if !update {
		return run.Results, nil
	}
	settled, err := f.Update(run.Results)
	for i, result := range run.Results {
		run.Results[i].Passed = err == nil && result.Ending == "" && !slices.ContainsFunc(result.Mismatches, func(m Mismatch) bool { return !slices.Contains(settled, m) })
	}
	return run.Results, err
}
