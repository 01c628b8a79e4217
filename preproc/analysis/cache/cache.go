// Package cache checks a project's sources, and keeps each file's digest and the last result for the next time.
//
// A file is always preprocessed, which is quick and sees every change to a header, a flag or a search path. Its
// digest is used again if that text, and the text of the project's files behind it, are as they were.
package cache

import (
	"bufio"
	"context"
	"encoding/gob"
	"os"
	"path/filepath"
	"slices"

	"bist/internal/atomicfile"
	"bist/internal/toolcache"
	"bist/preproc"
	"bist/preproc/analysis"
	"bist/preproc/project"
	"bist/templates"
)

// folder, in the data folder, carries the version of the layout; the keys cover that of bist itself.
const folder = "check-1"

// Unit is a source that has been digested.
type Unit struct {
	File *analysis.File
	// Paths lists the project's files that it was made from, and Key covers all that went into it.
	Paths []string
	Key   string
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
}

// Check analyses a project's sources as one program.
func Check(ctx context.Context, p *project.Project, library *templates.Library) Outcome {
	program, _ := os.Executable()
	s := store{filepath.Join(p.DataDir(), folder), toolcache.Key(toolcache.ProgramStamp(program), p.Settings.Path, string(p.Settings.Text)), library}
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
	if outcome.Result = load[analysis.Result](path, key); outcome.Result == nil {
		outcome.Result = analysis.Check(outcome.Files, analysis.Options{Templates: library, Enabled: p.Settings.Enabled})
		save(path, key, outcome.Result)
	}
	return outcome
}

func (s store) unit(ctx context.Context, source preproc.Source, reused chan<- bool) (*Unit, error) {
	expanded, err := preproc.Preprocess(ctx, source)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(s.dir, toolcache.Key(project.AbsPath(source)))
	key := toolcache.Key(slices.Concat([]string{s.key, source.Dir, expanded}, source.Flags)...)
	if old := load[Unit](path, key); old != nil {
		texts := []string{key}
		for _, file := range old.Paths {
			text, _ := os.ReadFile(file)
			texts = append(texts, string(text))
		}
		if toolcache.Key(texts...) == old.Key {
			reused <- true
			return old, nil
		}
	}
	parsed, err := preproc.Read(ctx, source, expanded)
	if err != nil {
		return nil, err
	}
	unit, texts := &Unit{File: analysis.Digest(parsed, s.templates)}, []string{key}
	for _, file := range parsed.Files {
		if !file.System {
			unit.Paths, texts = append(unit.Paths, file.Path), append(texts, string(file.Text))
		}
	}
	unit.Key = toolcache.Key(texts...)
	save(path, key, unit)
	return unit, nil
}

// load returns what was saved under a key, or nil.
func load[T any](path, key string) *T {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	decoder, saved, value := gob.NewDecoder(bufio.NewReader(file)), "", new(T)
	if decoder.Decode(&saved) != nil || saved != key || decoder.Decode(value) != nil {
		return nil
	}
	return value
}

// save ignores failure: in a folder that cannot be written, the next check merely takes as long as this one.
func save[T any](path, key string, value *T) {
	_ = atomicfile.Fill(path, 0o666, func(file *os.File) error {
		encoder := gob.NewEncoder(file)
		if err := encoder.Encode(key); err != nil {
			return err
		}
		return encoder.Encode(value)
	})
}
