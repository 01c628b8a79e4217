// Package inject is "bist run --inject": it runs a program again for each call that allocates or does I/O, makes
// that one call fail, and tells what the error path did.
package inject

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"bist/instrument/build"
	"bist/internal/capture"
	"bist/internal/finding"
	"bist/runtime/rundata"
)

// Without a timeout of the user's, an error path may take this much longer than the undisturbed run.
const (
	slowdown = 10
	grace    = 2 * time.Second
)

// Options says how to run the program.
type Options struct {
	Args    []string
	Timeout time.Duration
	// Stdin returns the input for one more run, which may be nil, and a function to call when the run has ended.
	Stdin func() (*os.File, func(), error)
	// RunName is the stem of the names under which the runs' coverage and findings are kept. No run may have had it.
	RunName string
}

// Call is a call site that can be made to fail.
type Call struct {
	finding.Position
	Callee string
}

// Trial is a run in which one call failed.
type Trial struct {
	Call
	RunName string
	Reached bool // false where the program took another path this time
	Outcome build.Outcome
	// Findings holds those that the undisturbed run did not make.
	Findings []finding.Finding
	// Said is the first line on standard error that the undisturbed run did not write.
	Said string
}

// Result is what became of all the trials of a program.
type Result struct {
	Undisturbed build.Outcome
	Trials      []Trial
}

// Run makes the trials one after another, since runs may share files. After an interruption it returns those so far.
func Run(ctx context.Context, program *build.Program, options Options) (*Result, error) {
	scratch, err := os.MkdirTemp("", "bist-inject-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	r := runs{program, options, scratch}
	start := time.Now()
	undisturbed, err := r.observe(ctx, scratch, "undisturbed")
	if err != nil {
		return &Result{}, unlessInterrupted(ctx, err)
	}
	r.Timeout = cmp.Or(r.Timeout, slowdown*time.Since(start)+grace)
	result := &Result{Undisturbed: undisturbed.outcome}
	for i, call := range undisturbed.calls {
		name := fmt.Sprintf("%s.fail%d", options.RunName, i+1)
		failed, err := r.observe(ctx, program.DataDir, name, "fail="+call.String())
		if err != nil {
			return result, unlessInterrupted(ctx, err)
		}
		trial := Trial{Call: call, RunName: name, Reached: slices.Contains(failed.calls, call), Outcome: failed.outcome}
		trial.Findings = slices.DeleteFunc(failed.findings, func(f finding.Finding) bool {
			return slices.ContainsFunc(undisturbed.findings, func(g finding.Finding) bool { return f.Position == g.Position && f.Rule == g.Rule })
		})
		if at := slices.IndexFunc(failed.said, func(line string) bool { return !slices.Contains(undisturbed.said, line) }); at >= 0 {
			trial.Said = failed.said[at]
		}
		result.Trials = append(result.Trials, trial)
	}
	return result, nil
}

func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}

type runs struct {
	program *build.Program
	Options
	scratch string
}

type observation struct {
	outcome  build.Outcome
	calls    []Call
	findings []finding.Finding
	said     []string
}

func (r runs) observe(ctx context.Context, dataDir, name string, settings ...string) (*observation, error) {
	stdin, done, err := r.Stdin()
	if err != nil {
		return nil, err
	}
	defer done()
	list, stderr := filepath.Join(r.scratch, "calls"), &capture.Head{}
	if err := os.WriteFile(list, nil, 0o666); err != nil {
		return nil, err
	}
	run := build.Run{
		Args: r.Args, Stderr: stderr, DataDir: dataDir, Timeout: r.Timeout,
		Options: append([]string{"run=" + name, "log=" + os.DevNull, "fail=0", "list_failable=" + list}, settings...),
	}
	if stdin != nil {
		run.Stdin = stdin
	}
	o := &observation{}
	if o.outcome, err = r.program.Run(ctx, run); err != nil {
		return nil, err
	}
	o.said = strings.FieldsFunc(stderr.Take(), func(c rune) bool { return c == '\n' || c == '\r' })
	if o.calls, err = readCalls(list); err != nil {
		return nil, err
	}
	o.findings, err = rundata.RunFindings(dataDir, name)
	return o, err
}

// readCalls reads what templates/c/inject.c has listed, in the order of the sources.
func readCalls(path string) ([]Call, error) {
	content, err := os.ReadFile(path)
	var calls []Call
	for fields := strings.Split(string(content), "\x00"); len(fields) > 4; fields = fields[4:] {
		line, _ := strconv.Atoi(fields[1])
		column, _ := strconv.Atoi(fields[2])
		calls = append(calls, Call{finding.Position{File: fields[0], Line: line, Column: column}, fields[3]})
	}
	slices.SortStableFunc(calls, func(a, b Call) int { return a.Compare(b.Position) })
	// The calls that one macro makes share its place, and only the first of them can be named.
	return slices.CompactFunc(calls, func(a, b Call) bool { return a.Position == b.Position }), err
}
