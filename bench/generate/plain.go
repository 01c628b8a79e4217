package main

import (
	"bytes"
	"path/filepath"
	"slices"

	"bist/testgen/suite"
)

// untilFailure runs a suite until a test fails.
const untilFailure = `BIST_TEST_SECONDS=2 ./suite | grep -E -m1 '^(not ok|1\.\.)' | grep -q '^1'`

// passes builds each test file with gcc alone, and runs it some times. If a source is named as changed, it builds and runs
// only what holds that, with the other objects that the last whole build left.
func (w *workspace) passes(files []*suite.File, level, changed string, times int) (built, passed bool) {
	includes := func(f *suite.File) bool { return bytes.Contains(f.Text, []byte(`#include "../`+changed+`"`)) }
	if i := slices.IndexFunc(files, includes); i >= 0 { // the likeliest to fail
		files = slices.Concat(files[i:], files[:i])
	}
	compiled := map[string]bool{}
	for _, file := range files {
		link, isAffected := []string{"gcc", "-o", "suite"}, false
		for _, source := range append([]string{file.Path}, file.Links...) {
			object, isStale := source+".o", changed == ""
			if filepath.Base(source) == changed || source == file.Path && includes(file) {
				object, isStale = source+".mutant.o", true
			}
			if isStale && !compiled[object] && w.do(slices.Concat([]string{"gcc", "-w", "-pipe", level, "-c", source, "-o", object}, file.Flags.All())) != nil {
				return false, false
			}
			link, compiled[object], isAffected = append(link, object), true, isAffected || isStale
		}
		if !isAffected {
			continue
		}
		if w.do(append(link, "-lm")) != nil {
			return false, false
		}
		if w.do(slices.Repeat([][]string{{"sh", "-c", untilFailure}}, times)...) != nil {
			return true, false
		}
	}
	return true, true
}
