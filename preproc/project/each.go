package project

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bist/internal/progress"
	"bist/preproc"
)

// Result is the outcome of the work on one source.
type Result[T any] struct {
	Source preproc.Source
	Value  T
	Err    error
}

// Each does some work on every source, on all cores, largest first, with progress under the label if standard error
// is a terminal. The results are in the sources' order. A panic becomes the error of its source.
func Each[T any](ctx context.Context, label string, sources []preproc.Source, work func(preproc.Source) (T, error)) []Result[T] {
	results := make([]Result[T], len(sources))
	order, sizes := make([]int, len(sources)), make([]int64, len(sources))
	for i, source := range sources {
		order[i], results[i].Source = i, source
		if info, err := os.Stat(AbsPath(source)); err == nil {
			sizes[i] = info.Size()
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	bar := progress.New(label, len(sources))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, i := range order {
		group.Go(func() error {
			result := &results[i]
			if result.Err = ctx.Err(); result.Err == nil {
				result.Value, result.Err = Contained(result.Source, work)
			}
			bar.Step()
			return nil
		})
	}
	_ = group.Wait() // each error is in its result
	return results
}

// Contained does some work on a source, and turns a panic into an error.
func Contained[T any](source preproc.Source, work func(preproc.Source) (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: a fault in bist itself left this file out (%v, in %s)", Name(source), cause, panicSite())
		}
	}()
	return work(source)
}

// panicSite names the function that panicked, which is all that a bug report needs.
func panicSite() string {
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(3, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", frame.Function, frame.Line)
		}
	}
}
