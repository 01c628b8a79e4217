package project

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/internal/fspath"
)

// OutputMark names the entry by which bist knows a folder of its own making. No sources are looked for in one.
const OutputMark = ".bist-out"

// cFiles returns a file itself, or the .c files in and below a folder.
func cFiles(workingDir, path string) ([]string, error) {
	path = filepath.Clean(path)
	info, err := os.Stat(path)
	switch {
	case os.IsNotExist(err):
		return nil, fmt.Errorf("%s: no such file or folder", path)
	case err != nil:
		return nil, err
	case !info.IsDir() && (filepath.Ext(path) != ".c" || !info.Mode().IsRegular()):
		return nil, fmt.Errorf("%s: not a .c file or a folder", path)
	case !info.IsDir():
		return []string{path}, nil
	}
	w := &walk{workingDir: workingDir, tops: []string{fspath.Real(fspath.From(workingDir, path))}}
	err = w.folder(path)
	return w.files, err
}

// walk gathers .c files. It follows links to folders, since a build would, but visits no folder twice.
type walk struct {
	workingDir string
	tops       []string // without links
	files      []string
}

func (w *walk) folder(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path, kind := filepath.Join(dir, entry.Name()), entry.Type()
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "CMakeFiles" || entry.Name() == "meson-private" {
			continue
		}
		if kind == fs.ModeSymlink {
			info, err := os.Stat(path)
			if err != nil || info.IsDir() && !w.isNew(fspath.Real(fspath.From(w.workingDir, path))) {
				continue
			}
			kind = info.Mode().Type()
		}
		if kind.IsRegular() && filepath.Ext(path) == ".c" {
			w.files = append(w.files, path)
		} else if kind.IsDir() && !IsOutput(path) {
			err = cmp.Or(err, w.folder(path))
		}
	}
	return err
}

func (w *walk) isNew(dir string) bool {
	if slices.ContainsFunc(w.tops, func(top string) bool { return fspath.Holds(top, dir) || fspath.Holds(dir, top) }) {
		return false
	}
	w.tops = append(w.tops, dir)
	return true
}

// IsOutput reports whether bist made a folder.
func IsOutput(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, OutputMark))
	return err == nil
}
