// Package conform runs a suite against an implementation, shrinks what fails, and reports the verdict.
package conform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"bist/internal/finding"
	"bist/protocol/mapping"
	"bist/protocol/suite"
	"bist/protocol/target"
)

// Runner holds what a run needs.
type Runner struct {
	Suite   *suite.Suite
	Mapping *mapping.Mapping
	Target  *target.Target
	Probes  *Probes
	// Replay gives the test for some steps' inputs, if the model defines it.
	Replay      func([]*suite.Step) ([]*suite.Step, bool)
	Only        []int // the numbers of the tests to run, from 1; all if empty
	Jobs        int
	MaxFailures int    // after which the rest is not run; 0 for no limit
	Progress    func() // called after each test
}

// Trial is one execution of some steps.
type Trial struct {
	Steps    []*suite.Step
	Mismatch *Mismatch
	target.Outcome
	Findings []finding.Finding
}

// Fault returns the first error that a test-mode build reported, or nil.
func (t *Trial) Fault() *finding.Finding {
	if i := slices.IndexFunc(t.Findings, func(f finding.Finding) bool { return f.Severity == finding.Error }); i >= 0 {
		return &t.Findings[i]
	}
	return nil
}

// Failed reports whether the implementation did anything wrong.
func (t *Trial) Failed() bool { return t.Mismatch != nil || t.Crashed || t.Fault() != nil }

// Result is the verdict on one test.
type Result struct {
	Index int // in the suite
	Trial
	Skipped *Skip
	Time    time.Duration
	Shrunk  *Trial // the shortest trial that failed likewise; nil if the failure did not come again
	SameAs  *Result
	// Of a test-mode build: the branches that the test took, and those among them that no earlier test did.
	Branches, NewBranches []Branch
}

// Verdict is the results of a run.
type Verdict struct {
	*suite.Suite
	Results []*Result
}

// Skip says why a test did not run.
type Skip struct{ Reason, Subject string }

func (s *Skip) String() string { return s.Reason + ": " + s.Subject }

// Run runs the tests. An error means that the implementation could not be tested.
func (r *Runner) Run(ctx context.Context) (*Verdict, error) {
	defer r.Target.Close()
	if err := r.check(); err != nil {
		return nil, err
	}
	v := &Verdict{Suite: r.Suite}
	var failures atomic.Int32
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	for i, test := range r.Suite.Tests {
		if len(r.Only) > 0 && !slices.Contains(r.Only, i+1) {
			continue
		}
		result := &Result{Index: i, Skipped: &Skip{"too many tests failed", fmt.Sprint("--max-failures is ", r.MaxFailures)}}
		v.Results = append(v.Results, result)
		group.Go(func() error {
			defer r.Progress()
			if r.MaxFailures > 0 && int(failures.Load()) >= r.MaxFailures || running.Err() != nil {
				return running.Err()
			}
			err := r.runTest(running, test, result)
			if result.Failed() {
				failures.Add(1)
			}
			// A server that a failed test has brought down is part of the verdict.
			if errors.Is(err, target.ErrUnreachable) && failures.Load() > 0 {
				result.Skipped, err = &Skip{"the server is gone", err.Error()}, nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	r.Probes.markNew(v.Results)
	return v, r.shrinkAll(ctx, v.Results)
}

func (r *Runner) check() error {
	switch connections := r.Mapping.Connections(); {
	case !r.Target.IsSocket() && !slices.Equal(connections, []string{""}):
		return errors.New("the mapping names connections, which need --tcp or --udp")
	case r.Jobs < 1 || r.Jobs > 1 && !r.Target.AllowsParallel():
		return errors.New("--jobs must be 1, unless each test has a process of its own and, for a server, a free port (port 0)")
	case len(r.Only) > 0 && (slices.Min(r.Only) < 1 || slices.Max(r.Only) > len(r.Suite.Tests)):
		return fmt.Errorf("the suite has only the tests 1 to %d", len(r.Suite.Tests))
	}
	return r.Target.Check()
}

func (r *Runner) runTest(ctx context.Context, test suite.Test, result *Result) error {
	run, start := fmt.Sprint("test-", result.Index+1), time.Now()
	if !r.Target.Restarts() {
		run = "server"
	}
	trial, err := r.try(ctx, test.Steps, run, false)
	if unwritable, ok := errors.AsType[*mapping.Unwritable](err); ok {
		result.Skipped = (*Skip)(unwritable)
		return nil
	} else if err != nil {
		return err
	}
	result.Trial, result.Skipped, result.Time = *trial, nil, time.Since(start)
	result.Branches, err = r.Probes.branches(run)
	return err
}

func (r *Runner) try(ctx context.Context, steps []*suite.Step, run string, careful bool) (*Trial, error) {
	if err := r.Mapping.Writable(steps); err != nil {
		return nil, err
	}
	session, err := r.Target.Start(ctx, r.Probes.environment(run))
	if err != nil {
		return nil, err
	}
	x := exchange{Mapping: r.Mapping, session: session, calls: r.Target.Kind == target.Function, careful: careful, captures: mapping.Captures{}}
	trial := &Trial{Steps: steps}
	trial.Mismatch, err = x.run(steps)
	if trial.Outcome = session.End(trial.Mismatch != nil); err != nil {
		return nil, err
	}
	trial.Findings, err = r.Probes.newFindings(run)
	return trial, err
}

// Count returns how many tests passed, failed and were skipped.
func (v *Verdict) Count() (passed, failed, skipped int) {
	for _, result := range v.Results {
		switch {
		case result.Skipped != nil:
			skipped++
		case result.Failed():
			failed++
		default:
			passed++
		}
	}
	return passed, failed, skipped
}
