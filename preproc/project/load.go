package project

import (
	"context"
	"slices"
	"sync"

	"bist/preproc"
	"bist/preproc/syntax"
)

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
