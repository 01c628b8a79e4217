// Package datadir decides where maps and run data are written, and finds them again.
package datadir

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/internal/settings"
)

const (
	// Name is the data folder's name.
	Name = ".bist"
	// Variable is the environment variable that moves the data folder.
	Variable = "BIST_DIR"
)

// buildFiles mark a folder as part of a project's build.
var buildFiles = []string{
	"Makefile", "makefile", "GNUmakefile", "Makefile.am", "Makefile.in", "configure", "CMakeLists.txt", "meson.build",
}

func chosen() (string, bool) {
	dir := os.Getenv(Variable)
	if dir == "" {
		return "", false
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return dir, true
}

// In returns the data folder for a command that the user gave in an absolute folder.
func In(dir string) string {
	if data, ok := chosen(); ok {
		return data
	}
	return filepath.Join(dir, Name)
}

// ForSource returns the data folder for a source that a build compiles in dir; both paths are absolute. It lies at
// the top of the source's project, so that recursive and out-of-tree builds all use the same one.
func ForSource(source, dir string) string {
	if path := settings.Locate(source); path != "" {
		return In(filepath.Dir(path))
	}
	top := dir
	if !Holds(dir, source) {
		top = filepath.Dir(source)
		if above := Ancestors(top); slices.ContainsFunc(above, hasBuildFile) {
			top = above[slices.IndexFunc(above, hasBuildFile)]
		}
	}
	for parent := filepath.Dir(top); parent != top && hasBuildFile(top) && hasBuildFile(parent); parent = filepath.Dir(top) {
		top = parent
	}
	return In(top)
}

func hasBuildFile(dir string) bool {
	return slices.ContainsFunc(buildFiles, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// Find returns the existing data folders that a command given in an absolute folder should read: $BIST_DIR if it
// is set, or else all those in and below the folder, or else the nearest one above it.
func Find(dir string) []string {
	var found []string
	if _, ok := chosen(); !ok {
		// The trailing separator lets the walk start at a symbolic link.
		_ = filepath.WalkDir(dir+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil || !entry.IsDir() || filepath.Clean(path) == dir:
				return nil
			case entry.Name() == Name:
				found = append(found, path)
				return fs.SkipDir
			case strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules":
				return fs.SkipDir
			}
			return nil
		})
	}
	if above := Above(dir); len(found) == 0 && len(above) > 0 {
		return above[:1]
	}
	return found
}

// Above returns the existing data folders in and above an absolute folder, nearest first; or $BIST_DIR alone.
func Above(dir string) []string {
	var found []string
	for _, folder := range Ancestors(dir) {
		if info, err := os.Stat(In(folder)); err == nil && info.IsDir() {
			found = append(found, In(folder))
		}
	}
	return slices.Compact(found)
}

// Ancestors returns an absolute folder and each one above it.
func Ancestors(dir string) []string {
	all := []string{dir}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		all = append(all, filepath.Dir(dir))
	}
	return all
}

// Holds reports whether a path is a folder itself or lies below it. Both are absolute.
func Holds(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
