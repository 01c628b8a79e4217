package report_test

import (
	"os"
	"path/filepath"
	"testing"

	"bist/instrument/build"
	"bist/instrument/testmode"
	"bist/internal/settings"
	"bist/preproc"
	"bist/report"
)

// project is a folder with a program in it, built in test mode.
type project struct {
	*testing.T
	dir     string
	program *build.Program
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func newProject(t *testing.T, name, text string, mode testmode.Mode, command ...string) *project {
	t.Helper()
	p := &project{T: t, dir: t.TempDir()}
	p.write(name, text)
	options := must(testmode.NewOptions(&settings.Settings{}, filepath.Join(p.dir, ".bist")))(t)
	options.Mode = mode
	builder := must(build.New(options, command[1:]))(t)
	t.Cleanup(func() { builder.Close() })
	source := preproc.Source{Path: name, Dir: p.dir, Compiler: command[:1], Flags: command[1:]}
	p.program = must(builder.Program(t.Context(), []preproc.Source{source}))(t)
	return p
}

func (p *project) write(name, text string) {
	if err := os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p *project) run(name string, args ...string) build.Outcome {
	return must(p.program.Run(p.Context(), build.Run{Args: args, Dir: p.dir, Options: []string{"run=" + name}}))(p.T)
}

func (p *project) load(tests ...string) *report.Report {
	r := must(report.Load(p.Context(), report.Options{Root: p.dir, Dirs: []string{p.program.DataDir}, Tests: tests}))(p.T)
	if len(r.Skipped) > 0 {
		p.Fatal(r.Skipped)
	}
	return r
}
