// Package datadir decides where maps and run data are written, and finds them again.
package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"bist/internal/fspath"
	"bist/internal/settings"
	"bist/internal/toolcache"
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
// Where that cannot be written, it lies at the top of the build.
func ForSource(source, dir string) string {
	var top string
	if path := settings.Locate(source); path != "" {
		top = filepath.Dir(path)
	} else if above := fspath.Ancestors(filepath.Dir(source)); fspath.Holds(dir, source) {
		top = topOfBuild(dir)
	} else {
		top = topOfBuild(above[max(0, slices.IndexFunc(above, hasBuildFile))])
	}
	if unix.Access(top, unix.W_OK) != nil && unix.Access(filepath.Join(top, Name), unix.W_OK) != nil {
		top = topOfBuild(dir)
	}
	return In(top)
}

// topOfBuild climbs from a folder for as long as each folder has a build file.
func topOfBuild(dir string) string {
	for dir != filepath.Dir(dir) && hasBuildFile(dir) && hasBuildFile(filepath.Dir(dir)) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// signposts is the folder, in a build's own data folder, of links to those that its data went to.
const signposts = "elsewhere"

// Signpost lets commands in a build's folder find a data folder that is neither below nor above it. That is only a
// convenience, so failure is ignored.
func Signpost(dir, data string) {
	if _, ok := chosen(); ok || fspath.Holds(filepath.Dir(data), dir) || fspath.Holds(dir, data) {
		return
	}
	own := In(topOfBuild(dir))
	if Make(own) == nil && os.MkdirAll(filepath.Join(own, signposts), 0o777) == nil {
		_ = os.Symlink(data, filepath.Join(own, signposts, toolcache.Key(data)))
	}
}

// Make makes a data folder. One of bist's own naming is hidden from git.
func Make(data string) error {
	if err := os.MkdirAll(filepath.Dir(data), 0o777); err != nil {
		return err
	}
	if err := os.Mkdir(data, 0o777); os.IsExist(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot make the data folder %s (%s can name another): %w", data, Variable, errors.Unwrap(err))
	}
	if filepath.Base(data) != Name {
		return nil
	}
	return os.WriteFile(filepath.Join(data, ".gitignore"), []byte("*\n"), 0o666)
}

func hasBuildFile(dir string) bool {
	return slices.ContainsFunc(buildFiles, func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	})
}

// Find returns the existing data folders that a command given in an absolute folder should read: $BIST_DIR if it
// is set, or else all those in and below the folder, or else the nearest one above it; and those that they signpost.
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
		found = above[:1]
	}
	for _, data := range found {
		links, _ := os.ReadDir(filepath.Join(data, signposts))
		for _, link := range links {
			if other, err := filepath.EvalSymlinks(filepath.Join(data, signposts, link.Name())); err == nil && !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

// Above returns the existing data folders in and above an absolute folder, nearest first; or $BIST_DIR alone.
func Above(dir string) []string {
	var found []string
	for _, folder := range fspath.Ancestors(dir) {
		if info, err := os.Stat(In(folder)); err == nil && info.IsDir() {
			found = append(found, In(folder))
		}
	}
	return slices.Compact(found)
}
