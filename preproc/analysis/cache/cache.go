// Package cache checks a project's sources, and keeps each file's digest and the last result for the next time.
//
// A digest is used again if its compiler and flags are the same, the project's files behind it have the same text,
// the system's headers have the same size and time, and no header has appeared where one of them was looked for.
package cache

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"bist/internal/atomicfile"
	"bist/internal/toolcache"
	"bist/preproc"
	"bist/preproc/analysis"
	"bist/preproc/cflags"
	"bist/preproc/project"
	"bist/templates"
)

// folder, in the data folder, carries the version of the layout; the keys cover that of bist itself.
const folder = "check-1"

// Unit is a source that has been digested.
type Unit struct {
	File *analysis.File
	// Paths and System list the project's files and the system's that it was made from. Key covers all of them.
	Paths, System []string
	Key           string
}

// Outcome is the check of a project.
type Outcome struct {
	Units []project.Result[*Unit]
	Files []*analysis.File // of the units that did not fail
	*analysis.Result
	// Reused counts the units that did not have to be read again.
	Reused int
}

// Covers reports whether a file, given by absolute path, went into the check.
func (o Outcome) Covers(path string) bool {
	return slices.ContainsFunc(o.Units, func(u project.Result[*Unit]) bool { return u.Err == nil && slices.Contains(u.Value.Paths, path) })
}

type store struct {
	dir, key  string
	templates *templates.Library
	described *sync.Map // by path, as many units share their headers
}

// Check analyses a project's sources as one program.
func Check(ctx context.Context, p *project.Project, library *templates.Library) Outcome {
	program, _ := os.Executable()
	s := store{
		dir: filepath.Join(p.DataDir(), folder), templates: library, described: &sync.Map{},
		key: toolcache.Key(toolcache.ProgramStamp(program), p.Settings.Path, string(p.Settings.Text)),
	}
	reused := make(chan bool, len(p.Sources))
	units := project.Each(ctx, "checking", p.Sources, func(source preproc.Source) (*Unit, error) { return s.unit(ctx, source, reused) })
	outcome := Outcome{Units: project.WithoutFragments(units, func(u *Unit) []string { return u.Paths }), Reused: len(reused)}
	var keys []string
	for _, unit := range outcome.Units {
		if unit.Err == nil {
			outcome.Files, keys = append(outcome.Files, unit.Value.File), append(keys, unit.Value.Key)
		}
	}
	path, key := filepath.Join(s.dir, "result"), toolcache.Key(keys...)
	if outcome.Result = atomicfile.Load[analysis.Result](path, key); outcome.Result == nil {
		outcome.Result = analysis.Check(outcome.Files, analysis.Options{Templates: library, Enabled: p.Settings.Enabled})
		_ = atomicfile.Store(path, key, outcome.Result) // without it, the next check merely takes as long as this one
	}
	return outcome
}

func (s store) unit(ctx context.Context, source preproc.Source, reused chan<- bool) (*Unit, error) {
	path := filepath.Join(s.dir, toolcache.Key(project.AbsPath(source)))
	key := toolcache.Key(slices.Concat(
		[]string{s.key, source.Dir, toolcache.ProgramStamp(source.Compiler[0]), preproc.SearchPaths()},
		source.Compiler, source.Flags)...)
	if old := atomicfile.Load[Unit](path, key); old != nil {
		texts := []string{key}
		for _, file := range old.Paths {
			text, _ := os.ReadFile(file)
			texts = append(texts, string(text))
		}
		if toolcache.Key(append(texts, s.surroundings(source, old)...)...) == old.Key {
			reused <- true
			return old, nil
		}
	}
	parsed, err := preproc.Load(ctx, source)
	if err != nil {
		return nil, err
	}
	unit, texts := &Unit{File: analysis.Digest(parsed, s.templates)}, []string{key}
	for _, file := range parsed.Files {
		if file.System {
			unit.System = append(unit.System, file.Path)
		} else {
			unit.Paths, texts = append(unit.Paths, file.Path), append(texts, string(file.Text))
		}
	}
	unit.Key = toolcache.Key(append(texts, s.surroundings(source, unit)...)...)
	_ = atomicfile.Store(path, key, unit) // without it, the source is read again
	return unit, nil
}

// surroundings describes a unit's system headers, and the headers in the folders that its includes search.
func (s store) surroundings(source preproc.Source, unit *Unit) (facts []string) {
	paths := slices.Clone(unit.System)
	for _, path := range unit.Paths {
		paths = append(paths, filepath.Dir(path))
	}
	for _, argument := range cflags.Parse(source.Flags).Anchored(source.Dir) {
		if slices.Contains([]string{"-I", "-iquote", "-isystem"}, argument.Option) {
			paths = append(paths, argument.Value)
		}
	}
	for _, path := range paths {
		fact, known := s.described.Load(path)
		if !known {
			fact, _ = s.described.LoadOrStore(path, describe(path))
		}
		facts = append(facts, fact.(string))
	}
	return facts
}

func describe(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	if !info.IsDir() {
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	headers, _ := fs.Glob(os.DirFS(path), "*.h")
	return toolcache.Key(headers...)
}
