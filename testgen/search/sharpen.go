package search

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"bist/instrument/build"
	"bist/testgen/harness"
	"bist/testgen/trace"
)

const mostRestarts = 30

// Sharpen adds tests for the wanted changes that the result's tests would not notice, and drops those that this
// makes superfluous. A change is a slot or a nudge, and the program is a changeable build. A change that
// ruins the engine's process is passed over. It returns which changes the tests notice.
func (r *Result) Sharpen(ctx context.Context, program *build.Program, h *harness.Harness, wanted []bool, options Options) ([]bool, error) {
	s, slots := &searcher{Options: options, program: program}, trace.SlotsPerSite*len(h.Sites)
	e, err := newExchange(slots + len(wanted))
	if err != nil {
		return nil, err
	}
	defer e.close()
	changes := e.slots[slots:]
	for change, is := range wanted {
		if is {
			changes[change].wanted = 1
		}
	}
	span, runs := s.Time, uint64(math.MaxInt64)
	if s.Runs > 0 {
		span, runs = math.MaxInt64/2, s.Runs
	}
	for restarts, deadline := 0, time.Now().Add(span); e.finished == 0 && restarts < mostRestarts && runs > 0 && span > 0 && ctx.Err() == nil; restarts++ {
		e.give(r.given)
		e.mode, e.seed, e.mostRuns, e.mostMilliseconds = sharpen, s.Seed+uint64(restarts), runs, uint64(span.Milliseconds())
		if err := s.launch(ctx, e, span+patience); err != nil {
			return nil, err
		}
		if err := r.addTests(h, e.take(), true); err != nil {
			break
		}
		changes[min(e.change, uint64(len(wanted)-1))].wanted = 0
		span, runs = time.Until(deadline), runs-min(runs, e.runs)
	}
	r.Tests = slices.DeleteFunc(r.Tests, func(test Test) bool { return test.isDropped })
	noticed := make([]bool, len(wanted))
	for change := range noticed {
		noticed[change] = changes[change].covered
	}
	return noticed, nil
}

// note is what the engine says of a test that it has been given or has added.
type note struct{ Test, Call, State, Offset uint32 }

func (r *Result) addTests(h *harness.Harness, records []record, forChanges bool) error {
	for _, record := range records {
		if record.kind != testRecord {
			if err := r.heed(h, record); err != nil {
				return err
			}
			continue
		}
		test, err := record.test(h)
		if err != nil {
			return err
		}
		test.IsForChanges = forChanges
		r.Tests, r.given = append(r.Tests, test), append(r.given, record)
	}
	return nil
}

func (r *Result) heed(h *harness.Harness, record record) error {
	var n note
	if _, err := binary.Decode([]byte(record.extra), order, &n); err != nil || int(n.Test) >= len(r.Tests) {
		return errCorrupt
	}
	test := &r.Tests[n.Test]
	test.isDropped = record.kind == droppedRecord
	for _, call := range test.Calls {
		if record.kind == peekRecord && call.Value == uint64(n.Call) && int(n.State) < len(h.States) {
			call.Peeks = append(call.Peeks, Peek{h.States[n.State], int64(n.Offset)})
		}
	}
	return nil
}
