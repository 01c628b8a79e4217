package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"bist/preproc"
	"bist/preproc/syntax"
)

// Result is the outcome of the work on one source.
type Result[T any] struct {
	Source preproc.Source
	Value  T
	Err    error
}

// Load reads the sources in parallel and hands each unit to use, whose results it returns in the sources' order.
// Units are large: keep only what is needed. A file that fails alone, but that another includes, has no result.
func Load[T any](ctx context.Context, label string, sources []preproc.Source,
	use func(preproc.Source, *syntax.Unit) (T, error),
) []Result[T] {
	var included sync.Map
	results := Each(ctx, label, sources, func(source preproc.Source) (value T, err error) {
		unit, err := preproc.Load(ctx, source)
		if err != nil {
			return value, err
		}
		for _, file := range unit.Files[1:] {
			included.Store(file.Path, true)
		}
		return use(source, unit)
	})
	return withoutFragments(results, func(path string) bool {
		_, fragment := included.Load(path)
		return fragment
	})
}

// WithoutFragments drops the failures of files that are not meant to compile alone: those that a good one includes.
func WithoutFragments[T any](results []Result[T], filesOf func(T) []string) []Result[T] {
	included := map[string]bool{}
	for _, result := range results {
		if result.Err == nil {
			for _, path := range filesOf(result.Value) {
				included[path] = true
			}
		}
	}
	return withoutFragments(results, func(path string) bool { return included[path] })
}

func withoutFragments[T any](results []Result[T], included func(path string) bool) []Result[T] {
	return slices.DeleteFunc(results, func(r Result[T]) bool { return Rejected(r.Err) && included(AbsPath(r.Source)) })
}

// Rejected reports whether an error is the compiler's verdict on a source.
func Rejected(err error) bool {
	_, rejected := errors.AsType[*preproc.CompilerError](err)
	return rejected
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
	progress := progressbar.NewOptions(len(sources), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(len(sources) > 1 && term.IsTerminal(int(os.Stderr.Fd()))),
		progressbar.OptionSetDescription(label), progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetWidth(30), progressbar.OptionThrottle(50*time.Millisecond))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, i := range order {
		group.Go(func() error {
			result := &results[i]
			if result.Err = ctx.Err(); result.Err == nil {
				result.Value, result.Err = Contained(result.Source, work)
			}
			return progress.Add(1)
		})
	}
	_ = group.Wait() // the progress bar's errors do not matter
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

// PrintErrors writes each different error among the results once, and returns how many sources failed.
func PrintErrors[T any](w io.Writer, results []Result[T]) (failed int) {
	said := map[string]bool{}
	for _, result := range results {
		if result.Err == nil {
			continue
		}
		failed++
		message := "bist: " + result.Err.Error()
		switch {
		case errors.Is(result.Err, context.Canceled):
			continue
		case Rejected(result.Err):
			message = result.Err.Error()
			if strings.Contains(message, "No such file or directory") || strings.Contains(message, "file not found") {
				message += "\nbist: name a missing header's folder with -I, or build once with \"bist cc\" to record the flags"
			}
		case errors.Is(result.Err, exec.ErrNotFound):
			message += "\nbist: install gcc or clang, or name the compiler with --cc"
		}
		if !said[message] {
			said[message] = true
			fmt.Fprintln(w, message)
		}
	}
	return failed
}
