package project

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"bist/internal/atomicfile"
	"bist/internal/datadir"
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

// builds holds the way that a build compiled each source, by absolute path.
type builds map[string]preproc.Source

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
func knownBuilds(p *Project, database string) (builds, error) {
	known := builds{}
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
		}
		if !slices.Contains(dirs, dir) {
			dirs, dataDirs = append(dirs, dir), slices.Concat(dataDirs, datadir.Above(dir), datadir.Find(dir))
		}
	}
	if slices.Contains(p.Paths, ".") {
		dataDirs = append(dataDirs, datadir.Find(p.Dir)...)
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

func (b builds) readDatabase(path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	var commands []compileCommand
	if err := json.Unmarshal(text, &commands); err != nil {
		if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
			return fmt.Errorf("%s:%d: %w", path, 1+bytes.Count(text[:malformed.Offset], []byte("\n")), err)
		}
		return fmt.Errorf(`%s: expected a list of objects with "directory", "file" and "arguments" or "command"`, path)
	}
	for i, command := range commands {
		if !filepath.IsAbs(command.Directory) {
			command.Directory = filepath.Join(filepath.Dir(path), command.Directory)
		}
		if err := b.add(command); err != nil {
			return fmt.Errorf("%s: entry %d: %w", path, i+1, err)
		}
	}
	return nil
}

// readRecords skips what it cannot read, and builds whose folder is gone: the next build writes them again.
func (b builds) readRecords(dir string) {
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
func (b builds) add(command compileCommand) (err error) {
	words := command.Arguments
	if len(words) == 0 {
		if words, err = shellquote.Split(command.Command); err != nil {
			return err
		}
	}
	if len(words) == 0 || command.File == "" {
		return errors.New(`"file", and "arguments" or "command", are needed`)
	}
	compiler, arguments := cflags.SplitCommand(words)
	source := preproc.Source{
		Path: command.File, Dir: filepath.Clean(command.Directory), Compiler: []string{cmp.Or(compiler, cflags.DefaultCompiler)},
		Flags: cflags.Parse(cflags.Expand(arguments, command.Directory)).SourceFlags(),
	}
	if path := resolved(AbsPath(source)); b[path].Dir == "" && filepath.Ext(path) == ".c" {
		b[path] = source
	}
	return nil
}

func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return cmp.Or(target, path)
}

// source returns the way to compile a file, and whether a build did compile it. A file that none did borrows the
// flags of a neighbour in its folder; without one, the source is empty.
func (b builds) source(path string) (source preproc.Source, listed bool) {
	target := resolved(path)
	if source, listed = b[target]; listed {
		if AbsPath(source) != path {
			source.Path = path
		}
		return source, true
	}
	for _, other := range slices.Sorted(maps.Keys(b)) {
		if filepath.Dir(other) == filepath.Dir(target) {
			source = b[other]
			source.Path = path
			break
		}
	}
	return source, false
}
