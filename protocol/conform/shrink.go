package conform

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bist/protocol/mapping"
	"bist/protocol/suite"
	"bist/protocol/target"
)

// How long shrinking may take, for one failure and for all. Each is still tried once more, to see if it comes again.
const (
	shrinkTime    = 15 * time.Second
	allShrinkTime = 45 * time.Second
)

// symptom is equal for trials that go wrong alike.
func (t *Trial) symptom() string {
	switch fault := t.Fault(); {
	case fault != nil:
		return fmt.Sprint(fault.Position, fault.Rule)
	case t.Mismatch == nil:
		return t.Exit
	}
	step := t.Steps[t.Mismatch.Step]
	return fmt.Sprint(step.State, "\x00", step, "\x00", t.Mismatch.Actual, t.Exit)
}

// isLike is looser than equal symptoms, since a shorter way to a wrong state may show it by another reply.
func (t *Trial) isLike(other *Trial) bool {
	if t.Fault() != nil || other.Fault() != nil || t.Crashed || other.Crashed {
		return t.Crashed == other.Crashed && (t.Fault() == nil) == (other.Fault() == nil) && (t.Fault() == nil || t.symptom() == other.symptom())
	}
	return t.Mismatch != nil && other.Mismatch != nil && t.Steps[t.Mismatch.Step].Input.Name == other.Steps[other.Mismatch.Step].Input.Name
}

// cut drops the steps that were never given.
func (t *Trial) cut() *Trial {
	if t.Mismatch != nil {
		t.Steps = t.Steps[:t.Mismatch.Step+1]
	}
	return t
}

func (r *Runner) shrinkAll(ctx context.Context, results []*Result) error {
	firstWith, end := map[string]*Result{}, time.Now().Add(allShrinkTime)
	for _, result := range results {
		if !result.Failed() {
			continue
		}
		if result.SameAs = firstWith[result.symptom()]; result.SameAs != nil {
			continue
		}
		firstWith[result.symptom()] = result
		s := shrinker{Runner: r, ctx: ctx, tried: map[string]bool{}, end: time.Now().Add(min(shrinkTime, time.Until(end)))}
		if err := s.shrink(result); err != nil {
			return err
		}
		if result.Shrunk = s.best; s.best != nil {
			key := fmt.Sprint(s.best.Steps, s.best.symptom())
			if result.SameAs = firstWith[key]; result.SameAs == nil {
				firstWith[key] = result
			}
		}
	}
	return nil
}

type shrinker struct {
	*Runner
	ctx   context.Context
	best  *Trial
	tried map[string]bool
	end   time.Time
	err   error
}

// try runs some steps carefully. It returns nil if they cannot be run.
func (s *shrinker) try(steps []*suite.Step) *Trial {
	// Each try has a new process where bist can start one, since a process reports each fault only once.
	const run = "shrinking"
	s.Target.Close()
	trial, err := s.Runner.try(s.ctx, steps, run, true)
	s.Target.Close()
	s.Probes.forget(run)
	if _, unwritable := errors.AsType[*mapping.Unwritable](err); errors.Is(err, target.ErrUnreachable) {
		s.end = time.Now()
	} else if err != nil && !unwritable && !errors.Is(err, mapping.ErrNotCaptured) {
		s.err = err
	}
	return trial
}

func (s *shrinker) improves(steps []*suite.Step) bool {
	key := fmt.Sprint(steps)
	if len(steps) == 0 || len(steps) >= len(s.best.Steps) || s.tried[key] || s.err != nil || time.Now().After(s.end) {
		return false
	}
	s.tried[key] = true
	trial := s.try(steps)
	if trial == nil || !trial.isLike(s.best) {
		return false
	}
	s.best = trial.cut()
	return true
}

func (s *shrinker) improvesWithout(from, to int) bool {
	steps, defined := s.Replay(slices.Concat(s.best.Steps[:from], s.best.Steps[to:]))
	return defined && s.improves(steps)
}

func (s *shrinker) shrink(result *Result) error {
	original := result.Trial
	again := s.try(original.cut().Steps)
	if again == nil || !again.Failed() {
		return s.err
	}
	s.best = again.cut()
	for before := 0; before != len(s.best.Steps); {
		before = len(s.best.Steps)
		s.dropTail()
		s.borrowPrefix()
		s.dropLoops()
		for size := len(s.best.Steps) / 2; size > 0; size /= 2 {
			for from := 0; from+size <= len(s.best.Steps); {
				if !s.improvesWithout(from, from+size) {
					from += size
				}
			}
		}
	}
	return s.err
}

// dropTail bisects for the step that causes a fault, which a reply need not show.
func (s *shrinker) dropTail() {
	if s.best.Fault() == nil && s.best.Mismatch != nil {
		return
	}
	for low := 0; low+1 < len(s.best.Steps); {
		if middle := (low + len(s.best.Steps)) / 2; !s.improves(s.best.Steps[:middle]) {
			low = middle
		}
	}
}

// borrowPrefix tries the suite's shortest way to the failing step.
func (s *shrinker) borrowPrefix() {
	shortest := s.best.Steps
	last := shortest[len(shortest)-1]
	for _, test := range s.Suite.Tests {
		for i, step := range test.Steps[:min(len(test.Steps), len(shortest)-1)] {
			if step.State == last.State && step.Input.Name == last.Input.Name && step.String() == last.String() {
				shortest = test.Steps[:i+1]
				break
			}
		}
	}
	s.improves(shortest)
}

// dropLoops leaves out the steps between two visits to a state, as many at once as it can.
func (s *shrinker) dropLoops() {
	for from := 0; from < len(s.best.Steps); from++ {
		for to := len(s.best.Steps) - 1; to > from; to-- {
			if s.best.Steps[to].State == s.best.Steps[from].State {
				s.improvesWithout(from, to)
				break
			}
		}
	}
}
