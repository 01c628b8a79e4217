// Package search runs the engine, which is C and shares a process with the code under test.
//
// The search goes in rounds. In each, every job is a fresh process that starts from all that the jobs have kept so far.
// So jobs share their finds at fixed points, which makes a search repeatable, and a process that the code has ruined
// costs only the rest of its round.
package search

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"bist/instrument/build"
	"bist/testgen/harness"
	"bist/testgen/trace"
)

// Want says what a slot is to the suite.
type Want uint8

// The kinds of want.
const (
	Unwanted Want = iota
	Needed        // the search goes on until it is taken
	Welcome       // it gets a test if it is taken
	Steering      // it is searched for, but gets no test
)

// Options says how long to search, and for what.
type Options struct {
	Time    time.Duration
	Runs    uint64 // in all jobs together; if it is set, Time does not count
	Seed    uint64
	Jobs    int
	Samples [][]byte
	Wants   []Want // by slot
	// Unguarded lets the code do whatever the user may.
	Unguarded bool
	// Progress is called now and then.
	Progress func(Status)
}

// Status is how far a search has come.
type Status struct {
	Runs    uint64
	Covered func(slot int) bool
	Faults  int
}

// Result is what a search found.
type Result struct {
	Tests   []Test
	Faults  []Fault
	Runs    uint64
	CPU     time.Duration // without the choice of the tests
	Doubted int           // the places where a fault was taken for the harness's
	// Nearest holds, for slots that were missed, the operands that came nearest.
	Nearest map[int][2]uint64

	given []record // the tests, and all that was kept
}

const (
	firstRound   = 250 * time.Millisecond
	longestRound = 4 * time.Second
	firstRuns    = 20000
	// patience is how long an engine may outstay its round: it may be confirming a hang.
	patience    = 20 * time.Second
	tick        = 100 * time.Millisecond
	mostCrashes = 8
	unguardable = 73 // the engine's exit status
)

// ErrUnguardable is the error where the system does not allow the guards.
var ErrUnguardable = errors.New("the guards cannot be set up: they need Linux with seccomp, on x86-64, AArch64 or RISC-V; --unguarded does without them")

type searcher struct {
	Options
	program *build.Program
	harness *harness.Harness
	jobs    []*exchange
	corpus  []record
	faults  []record
	covered []bool
	runs    uint64
	crashes int
}

// Run searches until the time is spent, all is found or the context ends. In each case it returns what it has.
func Run(ctx context.Context, program *build.Program, h *harness.Harness, options Options) (*Result, error) {
	s := &searcher{Options: options, program: program, harness: h, covered: make([]bool, len(options.Wants))}
	for range s.Jobs {
		e, err := newExchange(len(s.Wants))
		if err != nil {
			return nil, err
		}
		defer e.close()
		s.jobs = append(s.jobs, e)
	}
	for _, sample := range s.Samples {
		s.corpus = append(s.corpus, record{kind: seedRecord, extra: string(sample)})
	}
	deadline, before := time.Now().Add(s.Time), cpuTime()
	for round := 0; ctx.Err() == nil && s.crashes < mostCrashes+round/2; round++ {
		span, runs := min(firstRound<<min(round, 8), longestRound, time.Until(deadline)), uint64(math.MaxInt64)
		if s.Runs > 0 {
			span, runs = math.MaxInt64/2, min(firstRuns<<min(round, 5), (s.Runs-min(s.runs, s.Runs))/uint64(s.Jobs))
		}
		// Two more rounds find plainer inputs for what only doubtful ones have taken.
		if round > 0 && (span < tick/2 || runs == 0) || round > 2 && s.isComplete() {
			break
		}
		if err := s.round(ctx, round, max(span, tick), runs); err != nil {
			return nil, err
		}
	}
	return s.finish(context.WithoutCancel(ctx), &Result{Runs: s.runs, CPU: cpuTime() - before, Nearest: map[int][2]uint64{}})
}

// cpuTime returns what bist has used, with the processes that it has waited for.
func cpuTime() (total time.Duration) {
	for _, who := range []int{unix.RUSAGE_SELF, unix.RUSAGE_CHILDREN} {
		var usage unix.Rusage
		if unix.Getrusage(who, &usage) == nil {
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	return total
}

func (s *searcher) isComplete() bool {
	for slot, want := range s.Wants {
		if want == Needed && !s.covered[slot] {
			return false
		}
	}
	return true
}

// weigh tells a job what is wanted, and how much is still missed behind each slot.
func (s *searcher) weigh(e *exchange) {
	base := 0
	for _, u := range s.harness.Linked {
		for n, site := range u.Sites {
			for i := range trace.SlotsPerSite {
				slot := base + trace.SlotsPerSite*n + i
				weight := map[Want]int{Needed: 8, Welcome: 2, Steering: 3}[s.Wants[slot]]
				for _, behind := range site.Behind[i%2] {
					if i < 2 && s.Wants[base+behind] == Needed && !s.covered[base+behind] {
						weight += 2
					}
				}
				e.slots[slot].weight, e.slots[slot].wanted = uint8(min(weight, 64)), uint8(s.Wants[slot]%Steering)
			}
		}
		base += trace.SlotsPerSite * len(u.Sites)
	}
}

// launch runs an engine to its end, in an empty folder.
func (s *searcher) launch(ctx context.Context, e *exchange, limit time.Duration) error {
	dir, err := os.MkdirTemp(filepath.Dir(s.program.Path), "scratch")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	run := build.Run{Stdin: e.file, Dir: dir, Timeout: limit, Options: []string{"leaks=0"}, Env: []string{"BIST_TEST_UNGUARDED="}}
	if s.Unguarded {
		run.Env[0] += "1"
	}
	defer context.AfterFunc(ctx, func() { atomic.StoreUint64(&e.stop, 1) })()
	outcome, err := s.program.Run(context.WithoutCancel(ctx), run)
	if outcome.Status == unguardable {
		return ErrUnguardable
	}
	return err
}

func (s *searcher) round(ctx context.Context, round int, span time.Duration, runs uint64) error {
	var group sync.WaitGroup
	failures := make([]error, len(s.jobs))
	for job, e := range s.jobs {
		e.give(s.corpus)
		s.weigh(e)
		e.mode, e.mostRuns, e.mostMilliseconds = resume, runs, uint64(span.Milliseconds())
		if e.seed = (s.Seed*1000003+uint64(round))*1000003 + uint64(job); round == 0 && job == 0 {
			e.mode = start
		}
		group.Go(func() { failures[job] = s.launch(ctx, e, span+patience) })
	}
	done := make(chan struct{})
	go func() { group.Wait(); close(done) }()
	for waiting := true; waiting; {
		select {
		case <-done:
			waiting = false
		case <-time.After(tick):
		}
		s.report()
	}
	s.gather()
	return errors.Join(slices.CompactFunc(failures, errors.Is)...)
}

func (s *searcher) report() {
	status := Status{Runs: s.runs, Faults: len(s.faults), Covered: func(slot int) bool {
		return s.covered[slot] || slices.ContainsFunc(s.jobs, func(e *exchange) bool { return e.slots[slot].covered })
	}}
	for _, e := range s.jobs {
		status.Runs += atomic.LoadUint64(&e.runs)
	}
	s.Progress(status)
}

// gather joins what the jobs have kept.
func (s *searcher) gather() {
	var corpus []record
	for _, e := range s.jobs {
		s.runs += max(e.runs, 1)
		for slot := range s.covered {
			s.covered[slot] = s.covered[slot] || e.slots[slot].covered
		}
		var kept []record
		for _, r := range e.take() {
			switch {
			case r.kind == faultRecord:
				s.addFault(r)
			case len(r.input) == 8: // the mark between the journal and what counts
				kept = nil
			default:
				kept = append(kept, r)
			}
		}
		// A job that was stopped may not have replayed all that it was given.
		if corpus = append(corpus, kept...); e.finished == 0 || atomic.LoadUint64(&e.stop) != 0 {
			corpus = append(corpus, s.corpus...)
		}
		if e.finished == 0 {
			s.crashes++
		}
	}
	slices.SortFunc(corpus, func(a, b record) int {
		if len(a.input) != len(b.input) {
			return len(a.input) - len(b.input)
		}
		return strings.Compare(a.input+a.extra, b.input+b.extra)
	})
	s.corpus = slices.Compact(corpus)
}

// addFault keeps the smallest input for each line.
func (s *searcher) addFault(r record) {
	key := func(r record) string {
		if fault, err := r.fault(s.harness); err == nil && fault.File == "" {
			return fault.Rule + fault.Calls[len(fault.Calls)-1].Shape.Op.Name
		}
		return strings.Join(strings.SplitN(r.extra+"\n\n\n", "\n", 4)[1:3], "\n")
	}
	switch i := slices.IndexFunc(s.faults, func(known record) bool { return key(known) == key(r) }); {
	case i < 0:
		s.faults = append(s.faults, r)
	case len(r.input) < len(s.faults[i].input):
		s.faults[i] = r
	}
}

// choose has an engine pick and shrink the tests. Wild code can kill it, and the next one then stays clear of the
// step at which that happened: an input to replay, or one of the tests to shrink.
func (s *searcher) choose(ctx context.Context, e *exchange) error {
	mostShrunk := uint64(math.MaxInt64)
	for attempt := range uint64(mostCrashes) {
		e.give(s.corpus)
		s.weigh(e)
		e.mode, e.seed, e.mostRuns = finish, s.Seed+attempt, mostShrunk
		if err := s.launch(ctx, e, 10*patience); err != nil || e.finished != 0 {
			return err
		}
		switch given := uint64(len(s.corpus)); {
		case e.step == 0:
		case e.step <= given:
			s.corpus = slices.Delete(s.corpus, int(e.step-1), int(e.step))
		case e.step-given <= mostShrunk:
			mostShrunk = e.step - given - 1
		default:
			mostShrunk = 0
		}
	}
	return errors.New("the search's process keeps dying: the code may use threads, or fail as it starts")
}

func (s *searcher) finish(ctx context.Context, result *Result) (*Result, error) {
	for _, e := range s.jobs {
		result.Doubted = max(result.Doubted, int(e.doubted))
	}
	e := s.jobs[0]
	if err := s.choose(ctx, e); err != nil {
		return nil, err
	}
	for slot, state := range e.slots {
		if state.approached && !state.covered {
			result.Nearest[slot] = [2]uint64{state.left, state.right}
		}
	}
	result.given = s.corpus
	if err := result.addTests(s.harness, e.take(), false); err != nil {
		return nil, err
	}
	for _, r := range s.faults {
		if fault, err := r.fault(s.harness); err == nil {
			result.Faults = append(result.Faults, fault)
		}
	}
	return result, nil
}
