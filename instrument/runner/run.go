package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"bist/instrument/build"
	"bist/instrument/inject"
	"bist/runtime/rundata"
)

// Options says how to run each program.
type Options struct {
	Args    []string
	Stdin   string // a file; empty for bist's own input
	Timeout time.Duration
	Inject  bool // Set.Inject is to follow
	// Announce is called before each program starts.
	Announce func(*Program)
}

// Run runs the programs that were built, one after another, on bist's own streams. After an interruption it runs no
// more, and those that it did not reach have no RunName.
func (s *Set) Run(ctx context.Context, options Options) (err error) {
	if s.input, err = newInput(options.Stdin, len(s.Programs) > 1 || options.Inject); err != nil {
		return err
	}
	for _, program := range s.Programs {
		if program.Err != nil || ctx.Err() != nil {
			continue
		}
		stdin, done, err := s.input.next()
		if err != nil {
			return err
		}
		options.Announce(program)
		program.RunName = newRunName(program.Built)
		program.Outcome, err = program.Built.Run(ctx, build.Run{
			Args: options.Args, Stdin: stdin, Stdout: os.Stdout, Stderr: os.Stderr, Timeout: options.Timeout,
			Options: []string{"run=" + program.RunName},
		})
		done()
		if ctx.Err() != nil {
			program.Outcome = build.Outcome{Signal: syscall.SIGINT}
		} else if err != nil {
			program.Err = err
		}
		if program.Outcome.Signal == syscall.SIGINT {
			break
		}
	}
	return nil
}

// Inject reruns each program that has run, failing each of its calls in turn, and returns how many trials went wrong.
func (s *Set) Inject(ctx context.Context, options Options, w io.Writer) (faults int, err error) {
	for _, program := range s.Programs {
		if program.RunName == "" || program.Err != nil || program.Outcome.Signal == syscall.SIGINT || ctx.Err() != nil {
			continue
		}
		result, err := inject.Run(ctx, program.Built, inject.Options{
			Args: options.Args, Timeout: options.Timeout, Stdin: s.input.unattended, RunName: program.RunName,
		})
		if err != nil {
			return faults, err
		}
		result.Print(w, program.Name)
		faults += result.Faults()
	}
	return faults, nil
}

var unsafeInName = regexp.MustCompile(`[^\pL\pN_.-]`)

// newRunName reserves a name that no run has had, so that a report can show this run alone: prog, prog.2, prog.3...
func newRunName(program *build.Program) string {
	stem := unsafeInName.ReplaceAllString(filepath.Base(program.Path), "_")
	_ = os.MkdirAll(rundata.RunDir(program.DataDir, ""), 0o777) // the program will say if it cannot write there
	name := stem
	for n := 2; name == rundata.DefaultRun || os.IsExist(os.Mkdir(rundata.RunDir(program.DataDir, name), 0o777)); n++ {
		name = fmt.Sprint(stem, ".", n)
	}
	return name
}
