package tree

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bist/instrument/runtimelib"
	"bist/instrument/testmode"
	"bist/internal/atomicfile"
	"bist/internal/toolcache"
	"bist/preproc"
	"bist/preproc/cflags"
	"bist/preproc/project"
	"bist/runtime/rundata"
)

func (w *writer) unit(ctx context.Context, source preproc.Source) (*Unit, error) {
	relative := w.within(project.AbsPath(source))
	target, err := w.target(relative)
	if err != nil {
		return nil, err
	}
	key := toolcache.Key(w.options.Key(source), w.headersKey, preproc.SearchPaths())
	if old := w.previous.Entries[relative]; old != nil && old.Key == key && w.stillGood(old, target) {
		return &Unit{Unchanged: true, entry: old}, nil
	}
	if testmode.IsInstrumented(project.AbsPath(source)) {
		return nil, errors.New(project.Name(source) + " is bist's own output; name the original source")
	}
	text, err := testmode.Make(ctx, source, w.options)
	if err != nil {
		return nil, err
	}
	library, err := runtimelib.For(ctx, source, w.options.DataDir)
	if err != nil {
		return nil, err
	}
	unit := &Unit{entry: w.newEntry(text, key), digest: text.Digest()}
	allocator := !w.options.CoverageOnly && text.TakesAllocator()
	parts, used, err := shape(text, library, &w.sides, target, allocator)
	if err != nil {
		return nil, err
	}
	err = cmp.Or(atomicfile.Store(w.marked(text.ID), text.ID, &unit.digest), writeChanged(target, parts))
	unit.entry.Sides, unit.entry.Written = used, stampOf(target)
	return unit, err
}

// settling is how far a file's time may lag behind the clock.
const settling = 10 * time.Millisecond

func (w *writer) newEntry(text *testmode.Text, key string) *entry {
	e := &entry{Key: key, ID: text.ID, Warnings: text.Warnings(), OwnMalloc: text.Defines("malloc") && !text.Defines("main")}
	for _, file := range text.Unit.Files {
		in := input{Path: file.Path, Stamp: w.stamps.of(file.Path), System: file.System}
		// A file that was saved just now may have been read in an earlier state.
		if age := w.started.Sub(time.Unix(0, in.Stamp.Modified)); age < settling && -age < time.Since(w.started) && !in.System {
			if now, _ := os.ReadFile(file.Path); age < 0 || string(now) != string(file.Text) {
				e.Key = ""
			}
		}
		e.Inputs = append(e.Inputs, in)
	}
	for _, argument := range cflags.Parse(text.Source.Flags).Anchored(text.Source.Dir) {
		if argument.Option == "-include" {
			e.Forced = append(e.Forced, argument.Value)
		}
	}
	return e
}

func (w *writer) stillGood(e *entry, target string) bool {
	missing := func(path string) bool { return w.stamps.of(path) == stamp{} }
	return stampOf(target) == e.Written && !missing(rundata.MapPath(w.options.DataDir, e.ID)) && !missing(w.marked(e.ID)) &&
		!slices.ContainsFunc(e.Inputs, func(in input) bool { return w.stamps.of(in.Path) != in.Stamp }) &&
		!slices.ContainsFunc(e.Sides, func(name string) bool { return missing(filepath.Join(w.sides.dir, name)) })
}

// writeUninstrumented writes a source that failed, in a form that no test-mode build can take for checked.
func (w *writer) writeUninstrumented(relative string, cause error) error {
	original, unread := os.ReadFile(filepath.Join(w.base, relative))
	target, err := w.target(relative)
	if err != nil || unread != nil {
		return err
	}
	if _, unwritten := errors.AsType[*fs.PathError](cause); unwritten {
		return cause
	}
	return writeChanged(target, around(string(original), testModeCondition,
		"#error \"bist could not instrument this file: rerun bist instrument to see why, or build with bist cc\"\n"))
}

// writeChanged leaves a file that has this text already alone, so that make does not compile it again.
func writeChanged(path string, parts []string) error {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(size) {
		if present, err := os.ReadFile(path); err == nil && string(present) == strings.Join(parts, "") {
			return nil
		}
	}
	return atomicfile.WriteStrings(path, 0o666, parts...)
}
