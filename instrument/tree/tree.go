// Package tree writes the instrumented copy of a project.
//
// Each source becomes one file that holds both its test-mode text and its original (shape.go), behind a guard against
// other flags (guard.go). All else is copied (mirror.go). A manifest tells the next run what is still good.
package tree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"bist/instrument/testmode"
	"bist/internal/atomicfile"
	"bist/internal/finding"
	"bist/internal/fspath"
	"bist/internal/prose"
	"bist/internal/toolcache"
	"bist/preproc"
	"bist/preproc/project"
)

// DefaultOutput is the tree's folder unless the user names another.
const DefaultOutput = "bist-out"

// Unit is an instrumented source.
type Unit struct {
	Unchanged bool // an earlier run's work was still good
	entry     *entry
	digest    testmode.Digest
}

// Result is what Write did.
type Result struct {
	Units    []project.Result[*Unit]
	Warnings []string
	Findings []finding.Finding
}

type writer struct {
	*layout
	options        testmode.Options
	started        time.Time
	previous, next manifest
	stamps         stamps
	sides          sides
	headersKey     string
}

// Write brings the tree in the output folder up to date. A source that fails has its error among the units.
func Write(ctx context.Context, p *project.Project, output string, options testmode.Options) (*Result, error) {
	l, err := newLayout(p, output)
	if err != nil {
		return nil, err
	}
	lock, err := toolcache.Lock(l.marked("lock"))
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	w := &writer{layout: l, options: options, started: time.Now(), sides: sides{dir: filepath.Join(l.out, sideFolder)}}
	w.next = manifest{Entries: map[string]*entry{}, Files: map[string]stamp{}}
	w.previous = *cmp.Or(atomicfile.Load[manifest](l.marked(manifestName), manifestName), &manifest{})
	items, err := l.list(p.Sources)
	if err != nil {
		return nil, err
	}
	w.prepare(p, items)
	units := project.Each(ctx, "instrumenting", p.Sources, func(source preproc.Source) (*Unit, error) { return w.unit(ctx, source) })
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	result := &Result{Units: project.WithoutFragments(slices.Clone(units), func(u *Unit) []string { return u.entry.projectFiles() })}
	for _, unit := range units {
		if err := w.keep(unit, items, result); err != nil {
			return nil, err
		}
	}
	if err := w.mirrorAll(items); err != nil {
		return nil, err
	}
	if err := w.check(units); err != nil {
		return nil, err
	}
	result.Findings, result.Warnings = w.next.Static.Findings, append(result.Warnings, w.next.Static.Warnings...)
	return result, w.finish()
}

// prepare takes the sources out of the listing, and clears the way of whatever has gone or changed its kind.
func (w *writer) prepare(p *project.Project, items listing) {
	// A new header may hide one further along the include path.
	w.headersKey = toolcache.Key(slices.DeleteFunc(slices.Sorted(maps.Keys(items)), func(path string) bool { return filepath.Ext(path) != ".h" })...)
	for _, source := range p.Sources {
		items[w.within(project.AbsPath(source))] = 0
	}
	w.removeStale(func(relative string, present fs.FileMode) bool {
		kind, listed := items[relative]
		return kind == present && (listed || present.IsRegular())
	})
	for _, source := range p.Sources {
		delete(items, w.within(project.AbsPath(source)))
	}
}

// keep enters a source's outcome into the manifest and the result.
func (w *writer) keep(unit project.Result[*Unit], items listing, result *Result) error {
	relative := w.within(project.AbsPath(unit.Source))
	w.next.Files[relative] = stamp{}
	if unit.Err != nil {
		return w.writeUninstrumented(relative, unit.Err)
	}
	e := unit.Value.entry
	w.next.Entries[relative] = e
	for _, warning := range e.Warnings {
		if !slices.Contains(result.Warnings, warning) {
			result.Warnings = append(result.Warnings, warning)
		}
	}
	// A file that is named alone brings the headers that lie with it.
	for _, path := range e.projectFiles() {
		if fspath.Holds(w.base, path) && !fspath.Holds(w.out, path) && w.stamps.of(path) != (stamp{}) &&
			!slices.ContainsFunc(w.folders, func(folder string) bool { return fspath.Holds(folder, path) }) {
			items[w.within(path)] = 0
		}
	}
	return nil
}

// check runs the static checks and writes the maps, unless no unit has changed.
func (w *writer) check(units []project.Result[*Unit]) (err error) {
	var ids []string
	changed := false
	units = slices.DeleteFunc(slices.Clone(units), func(unit project.Result[*Unit]) bool { return unit.Err != nil })
	for _, unit := range units {
		ids, changed = append(ids, unit.Value.entry.ID), changed || !unit.Value.Unchanged
	}
	w.next.CheckedKey, w.next.Static = toolcache.Key(ids...), w.previous.Static
	if !changed && w.next.CheckedKey == w.previous.CheckedKey {
		return nil
	}
	var digests []testmode.Digest
	for _, unit := range units {
		u := unit.Value
		digest := &u.digest
		if u.Unchanged {
			digest = atomicfile.Load[testmode.Digest](w.marked(u.entry.ID), u.entry.ID)
		}
		if digest == nil {
			os.Remove(w.marked(u.entry.ID))
			return errors.New(w.marked(u.entry.ID) + " was damaged; run the command again")
		}
		digests = append(digests, *digest)
	}
	w.next.Static, err = testmode.Conclude(digests, w.options)
	return err
}

// finish writes what depends on all the units, and deletes the side files and digests that none needs.
func (w *writer) finish() error {
	heap := "/* The tree has no allocator of its own. */\n"
	needed := map[string]bool{heapSide: true, manifestName: true, "lock": true}
	for _, e := range w.next.Entries {
		needed[e.ID] = true
		for _, name := range e.Sides {
			needed[name] = true
		}
		if e.OwnMalloc {
			heap = "#define " + ownMalloc + "\n"
		}
	}
	if err := cmp.Or(writeChanged(filepath.Join(w.sides.dir, heapSide), []string{heap}), atomicfile.Store(w.marked(manifestName), manifestName, &w.next)); err != nil {
		return err
	}
	for _, dir := range []string{w.sides.dir, w.marked("")} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if !needed[entry.Name()] {
				os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	}
	return nil
}

// Summary counts the sources in words.
func (r *Result) Summary() string {
	done, unchanged := 0, 0
	for _, unit := range r.Units {
		if unit.Err == nil {
			done++
			if unit.Value.Unchanged {
				unchanged++
			}
		}
	}
	summary := "instrumented "
	if done < len(r.Units) {
		summary += fmt.Sprint(done, " of ")
	}
	summary += prose.Count(len(r.Units), "file")
	if unchanged > 0 {
		summary += fmt.Sprintf(" (%d unchanged)", unchanged)
	}
	return summary
}
