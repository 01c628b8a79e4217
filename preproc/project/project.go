// Package project turns the paths on a command line into sources, each with its compiler and flags, and loads them.
//
// A source's flags are, in this order: those of its build (from compile_commands.json, or recorded by "bist cc"),
// those of bist.toml, and those of the command line.
package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/internal/datadir"
	"bist/internal/fspath"
	"bist/internal/settings"
	"bist/preproc"
	"bist/preproc/cflags"
)

// Options is what the command line says about compiling.
type Options struct {
	Compiler []string
	Flags    []string
	Database string // a compile_commands.json, or its folder
}

// Project is the sources that a command works on.
type Project struct {
	Dir      string   // the working folder, absolute
	Paths    []string // as they were given
	Sources  []preproc.Source
	Settings *settings.Settings
	// LinkFlags holds the libraries and linker options among the flags of bist.toml and the command line.
	LinkFlags []string
	// FlagsOrigin completes "with the flags ...", if a build gave any.
	FlagsOrigin string
}

// Open finds the C files that the paths name or hold, and the way to compile each.
func Open(paths []string, options Options) (*Project, error) {
	dir, err := WorkingDir()
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: dir, Paths: paths}
	if p.Settings, err = settings.Find(append(slices.Clone(paths), dir)...); err != nil {
		return nil, err
	}
	known, err := knownBuilds(p, options.Database)
	if err != nil {
		return nil, err
	}
	lasting := cflags.Parse(cflags.Expand(p.Settings.Flags(), p.Settings.Dir())).Anchored(p.Settings.Dir())
	given := cflags.Parse(cflags.Expand(options.Flags, dir))
	p.LinkFlags = slices.Concat(lasting, given).Words(cflags.Link, cflags.Input)
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := cFiles(dir, path)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			absolute := p.Abs(file)
			built, listed := known.source(absolute)
			if seen[absolute] || options.Database != "" && !listed && file != filepath.Clean(path) {
				continue
			}
			seen[absolute], p.FlagsOrigin = true, cmp.Or(p.FlagsOrigin, built.origin)
			source := built.Source
			here := given
			if source.Dir == "" {
				source = preproc.Source{Path: file, Dir: dir, Compiler: p.Settings.Compiler()}
			} else if source.Dir != dir {
				here = given.Anchored(dir)
			}
			if len(options.Compiler) > 0 {
				source.Compiler = slices.Clone(options.Compiler)
				source.Compiler[0] = fspath.Program(dir, source.Compiler[0])
			} else if len(source.Compiler) == 0 {
				source.Compiler = []string{cflags.DefaultCompiler}
			}
			source.Flags = slices.Concat(source.Flags, lasting.SourceFlags(), here.SourceFlags())
			p.Sources = append(p.Sources, source)
		}
	}
	if len(p.Sources) == 0 {
		if options.Database != "" {
			return nil, fmt.Errorf("%s lists no C file in %s", options.Database, strings.Join(paths, ", "))
		}
		return nil, fmt.Errorf("no C file in %s", strings.Join(paths, ", "))
	}
	return p, nil
}

// WorkingDir returns the working folder without symbolic links, so that ".." means what it means to a compiler.
func WorkingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", fmt.Errorf("cannot tell the working folder: %w", err)
	}
	return filepath.EvalSymlinks(dir)
}

// DataDir returns the folder for the maps and run data of what this command builds.
func (p *Project) DataDir() string { return datadir.In(p.Dir) }

// Abs returns the absolute form of a path on the command line.
func (p *Project) Abs(path string) string { return fspath.From(p.Dir, path) }

// AbsPath returns a source's absolute path, as its unit's first file has it.
func AbsPath(source preproc.Source) string { return fspath.From(source.Dir, source.Path) }

// Name returns a source's path for messages: relative where it lies below the working folder.
func Name(source preproc.Source) string {
	dir, _ := WorkingDir()
	return fspath.Short(dir, AbsPath(source))
}
