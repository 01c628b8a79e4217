package tree

import (
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bist/instrument/testmode"
	"bist/internal/atomicfile"
	"bist/internal/datadir"
	"bist/internal/fspath"
	"bist/preproc"
	"bist/preproc/project"
)

// A build's products are left out, because make would take a stale one for up to date, and it would stay unchecked.
var (
	skippedNames = []string{
		".git", ".hg", ".svn", datadir.Name, "CMakeFiles", "CMakeCache.txt", "meson-private", ".libs", ".ninja_log",
		".ninja_deps",
	}
	productSuffixes = []string{".o", ".lo", ".la", ".gch", ".pch", ".gcda", ".gcno"}
	productMagics   = []string{"\x7fELF", "!<arch>\n", "!<thin>\n", "BC\xc0\xde"}
)

// listing holds the kind of each file, link and folder to mirror, by its path in the tree.
type listing map[string]fs.FileMode

// list takes a link to a folder for the folder itself where it leads to sources, which would else stay unchecked.
func (l *layout) list(sources []preproc.Source) (listing, error) {
	found := listing{}
	for folders := slices.Clone(l.folders); len(folders) > 0; folders = folders[1:] {
		folder := folders[0]
		// The trailing separator lets the walk start at a symbolic link.
		err := filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch path = filepath.Clean(path); {
			case err != nil || path == folder:
				return err
			case entry.IsDir() && (slices.Contains(skippedNames, entry.Name()) || project.IsOutput(path)):
				return fs.SkipDir
			case slices.Contains(skippedNames, entry.Name()):
			case entry.Type() == fs.ModeSymlink && slices.ContainsFunc(sources, func(s preproc.Source) bool {
				return fspath.Holds(path, filepath.Dir(project.AbsPath(s)))
			}):
				found[l.within(path)], folders = fs.ModeDir, append(folders, path)
			case entry.IsDir() || !slices.Contains(productSuffixes, filepath.Ext(path)) && entry.Type()&^fs.ModeSymlink == 0:
				found[l.within(path)] = entry.Type()
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// mirror brings one item of the listing into the tree, and reports whether it belongs there. A copy whose original
// has not changed is left as it is, even if a configure script has since edited it.
func (w *writer) mirror(relative string, kind fs.FileMode) (bool, error) {
	original := filepath.Join(w.base, relative)
	previous, known := w.previous.Files[relative]
	if _, err := os.Lstat(filepath.Join(w.out, relative)); err == nil && known && (kind.IsDir() || kind.IsRegular() && previous == w.stamps.of(original)) {
		return true, nil
	}
	if testmode.StartsWith(original, productMagics...) {
		return false, nil
	}
	target, err := w.target(relative)
	switch {
	case err != nil:
		return false, err
	case kind.IsDir():
		return true, os.MkdirAll(target, 0o777)
	case kind.IsRegular():
		return true, copyFile(original, target)
	}
	return true, w.copyLink(original, target)
}

// copyFile keeps the original's time, or make would try to regenerate files such as configure.
func copyFile(original, target string) error {
	from, err := os.Open(original)
	if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	return atomicfile.Fill(target, info.Mode().Perm(), func(to *os.File) error {
		if _, err := io.Copy(to, from); err != nil {
			return err
		}
		return os.Chtimes(to.Name(), time.Time{}, info.ModTime())
	})
}

// copyLink makes a link lead to the same place: to its copy if it is mirrored, so that a build stays in the tree.
func (w *writer) copyLink(original, target string) error {
	destination, err := os.Readlink(original)
	if err != nil {
		return err
	}
	destination = fspath.From(filepath.Dir(original), destination)
	if slices.ContainsFunc(w.folders, func(folder string) bool { return fspath.Holds(folder, destination) }) {
		destination, _ = filepath.Rel(filepath.Dir(original), destination)
	}
	if present, _ := os.Readlink(target); present == destination {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	os.Remove(target)
	return os.Symlink(destination, target)
}

// removeStale deletes what an earlier run wrote and this one will not. Anything else in the tree is the user's.
func (w *writer) removeStale(wanted func(relative string, present fs.FileMode) bool) {
	var stale []string
	for relative := range w.previous.Files {
		if info, err := os.Lstat(filepath.Join(w.out, relative)); err == nil && !wanted(relative, info.Mode().Type()) {
			stale = append(stale, relative)
		}
	}
	slices.Sort(stale)
	for _, relative := range slices.Backward(stale) {
		if target, err := w.target(relative); err == nil && filepath.IsLocal(relative) {
			os.Remove(target) // a folder that holds the user's files stays
			delete(w.previous.Files, relative)
		}
	}
}

func (w *writer) mirrorAll(items listing) error {
	var forced []string
	for _, e := range w.next.Entries {
		forced = append(forced, slices.DeleteFunc(e.projectFiles(), func(path string) bool {
			return !slices.ContainsFunc(e.Forced, func(name string) bool { return path == name || strings.HasSuffix(path, "/"+name) })
		})...)
	}
	for _, relative := range slices.Sorted(maps.Keys(items)) {
		original := filepath.Join(w.base, relative)
		if _, source := w.next.Files[relative]; source {
			continue
		}
		if slices.Contains(forced, original) && items[relative].IsRegular() {
			w.next.Files[relative] = stamp{}
			if err := w.writeForced(relative); err != nil {
				return err
			}
		} else if belongs, err := w.mirror(relative, items[relative]); err != nil {
			return err
		} else if belongs {
			w.next.Files[relative] = w.stamps.of(original)
		}
	}
	w.removeStale(func(relative string, _ fs.FileMode) bool {
		_, wanted := w.next.Files[relative]
		return wanted
	})
	return nil
}

// writeForced writes a header that -include names. Test-mode text holds it already, and must not get it twice.
func (w *writer) writeForced(relative string) error {
	original, err := os.ReadFile(filepath.Join(w.base, relative))
	if err != nil {
		return err
	}
	target, err := w.target(relative)
	if err != nil {
		return err
	}
	return writeChanged(target, around(string(original), testModeBuild))
}
