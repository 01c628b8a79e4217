package search

import (
	"context"
	"math"
	"time"

	"bist/instrument/build"
	"bist/testgen/harness"
	"bist/testgen/trace"
)

const (
	// sharpeningShare is the part of the search's own budget that comes on top of it.
	sharpeningShare = 3
	leastSharpening = time.Second
	mostRestarts    = 30
)

// Sharpen adds tests for the wanted changes that the result's tests would not notice, and drops those that this
// makes superfluous. A change is a slot or a nudge, and the program is a changeable build. A change that
// ruins the engine's process is passed over.
func (r *Result) Sharpen(ctx context.Context, program *build.Program, h *harness.Harness, wanted []bool, options Options) error {
	s, slots := &searcher{Options: options, program: program}, trace.SlotsPerSite*len(h.Sites)
	e, err := newExchange(program.Path+".exchange", slots+len(wanted))
	if err != nil {
		return err
	}
	defer e.close()
	changes := e.slots[slots:]
	for change, is := range wanted {
		if is {
			changes[change].wanted = 1
		}
	}
	span, runs := max(s.Time/sharpeningShare, leastSharpening), uint64(math.MaxInt64)
	if s.Runs > 0 {
		span, runs = math.MaxInt64/2, max(s.Runs/sharpeningShare, firstRuns)
	}
	for restarts, deadline := 0, time.Now().Add(span); e.finished == 0 && restarts < mostRestarts && runs > 0 && span > 0 && ctx.Err() == nil; restarts++ {
		e.give(r.given)
		e.mode, e.seed, e.mostRuns, e.mostMilliseconds = sharpen, s.Seed+uint64(restarts), runs, uint64(span.Milliseconds())
		if err := s.launch(ctx, e, span+patience); err != nil {
			return err
		}
		if err := r.addTests(h, e.take(), true); err != nil {
			break
		}
		changes[min(e.change, uint64(len(wanted)-1))].wanted = 0
		span, runs = time.Until(deadline), runs-min(runs, e.runs)
	}
	return nil
}

func (r *Result) addTests(h *harness.Harness, records []record, forChanges bool) error {
	dropped := map[int]bool{}
	for _, record := range records {
		if record.kind == droppedRecord && len(record.extra) == 4 {
			dropped[int(order.Uint32([]byte(record.extra)))] = true
			continue
		}
		test, err := record.test(h)
		if err != nil {
			return err
		}
		test.IsForChanges = forChanges
		r.Tests, r.given = append(r.Tests, test), append(r.given, record)
	}
	var kept []Test
	for n, test := range r.Tests {
		if !dropped[n] {
			kept = append(kept, test)
		}
	}
	r.Tests = kept
	return nil
}
