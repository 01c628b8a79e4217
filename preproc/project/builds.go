package project

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"bist/internal/atomicfile"
	"bist/internal/datadir"
	"bist/internal/fspath"
	"bist/preproc"
	"bist/preproc/cflags"
)

const (
	databaseName = "compile_commands.json"
	// recordsFolder, in the data folder, holds one compile command for each source. Its name carries the version.
	recordsFolder = "commands-1"
)

// compileCommand is an entry of clang's JSON compilation database.
type compileCommand struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments,omitempty"`
	Command   string   `json:"command,omitempty"`
}

// builds holds the way that a build compiled each source.
type builds struct {
	// byPath has each source, and each folder's first, under its absolute path without links.
	byPath map[string]compiled
	origin string // of the commands being added
}

type compiled struct {
	preproc.Source
	origin string
}

// Record keeps a source's compiler and flags in a data folder, for later commands.
func Record(dataDir string, source preproc.Source) error {
	text, err := json.Marshal(compileCommand{
		Directory: source.Dir, File: source.Path, Arguments: slices.Concat(source.Compiler, source.Flags),
	})
	if err != nil {
		return err
	}
	name := sha256.Sum256([]byte(AbsPath(source)))
	return atomicfile.Write(filepath.Join(dataDir, recordsFolder, fmt.Sprintf("%x.json", name[:12])), text, 0o666)
}

// knownBuilds reads the database that the user named, or else the ones and the records that lie near the sources.
func knownBuilds(p *Project, database string) (*builds, error) {
	known := &builds{byPath: map[string]compiled{}}
	if database != "" {
		if info, err := os.Stat(database); err == nil && info.IsDir() {
			database = filepath.Join(database, databaseName)
		}
		return known, known.readDatabase(p.Abs(database))
	}
	dirs, dataDirs := []string{p.Dir}, datadir.Above(p.Dir)
	for _, path := range p.Paths {
		dir := p.Abs(path)
		if filepath.Ext(dir) == ".c" {
			dir = filepath.Dir(dir)
		} else {
			dataDirs = append(dataDirs, datadir.Find(dir)...)
		}
		if !slices.Contains(dirs, dir) {
			dirs, dataDirs = append(dirs, dir), append(dataDirs, datadir.Above(dir)...)
		}
	}
	for _, dir := range dirs {
		for _, path := range []string{filepath.Join(dir, databaseName), filepath.Join(dir, "build", databaseName)} {
			if err := known.readDatabase(path); err != nil && !errors.Is(err, os.ErrNotExist) {
				return nil, err
			}
		}
	}
	for i, dataDir := range dataDirs {
		if slices.Index(dataDirs, dataDir) == i {
			known.readRecords(filepath.Join(dataDir, recordsFolder))
		}
	}
	return known, nil
}

func (b *builds) readDatabase(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	b.origin = "in " + Name(preproc.Source{Path: path})
	var commands []compileCommand
	if err := json.Unmarshal(text, &commands); err != nil {
		if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("%s:%d: %w", path, 1+bytes.Count(text[:malformed.Offset], []byte("\n")), err)
		}
		return fmt.Errorf(`%s: expected a list of objects with "directory", "file" and "arguments" or "command"`, path)
	}
	for i, command := range commands {
		command.Directory = fspath.From(filepath.Dir(path), command.Directory)
		if err := b.add(command); err != nil {
			return fmt.Errorf("%s: entry %d: %w", path, i+1, err)
		}
	}
	return nil
}

// readRecords skips what it cannot read, and builds whose folder is gone: the next build writes them again.
func (b *builds) readRecords(dir string) {
	b.origin = "that bist cc recorded"
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		var command compileCommand
		if text, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil && json.Unmarshal(text, &command) == nil {
			if _, err := os.Stat(command.Directory); err == nil {
				_ = b.add(command)
			}
		}
	}
}

// add keeps the first command for each C file.
func (b *builds) add(command compileCommand) (err error) {
	words := command.Arguments
	if len(words) == 0 {
		if words, err = shellquote.Split(command.Command); err != nil {
			return err
		}
	}
	if len(words) == 0 || command.File == "" {
		return errors.New(`"file", and "arguments" or "command", are needed`)
	}
	call := cflags.SplitCommand(words)
	source := preproc.Source{
		Path: command.File, Dir: filepath.Clean(command.Directory), Compiler: []string{cmp.Or(call.Compiler, cflags.DefaultCompiler)},
		Flags: cflags.Parse(cflags.Expand(call.Arguments, command.Directory)).SourceFlags(),
	}
	path := fspath.Real(AbsPath(source))
	for _, key := range []string{path, filepath.Dir(path)} {
		if b.byPath[key].Dir == "" && filepath.Ext(path) == ".c" {
			b.byPath[key] = compiled{source, b.origin}
		}
	}
	return nil
}

// source returns the way to compile a file, and whether a build did compile it. A file that none did borrows the
// flags of a neighbour in its folder; without one, the source is empty.
func (b *builds) source(path string) (c compiled, listed bool) {
	if len(b.byPath) == 0 {
		return c, false
	}
	target := fspath.Real(path)
	if c, listed = b.byPath[target]; !listed {
		c = b.byPath[filepath.Dir(target)]
	}
	if AbsPath(c.Source) != path {
		c.Path = path
	}
	return c, listed
}
