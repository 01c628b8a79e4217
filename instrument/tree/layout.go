package tree

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"bist/internal/fspath"
	"bist/preproc/project"
)

// layout says where in the tree each file goes.
type layout struct {
	base    string   // the folder that the tree mirrors
	folders []string // those in it that are mirrored whole
	out     string
}

// newLayout maps one folder to the tree itself, and anything else from the folder that holds all of the paths. It
// refuses an output that could cost the user a file.
func newLayout(p *project.Project, output string) (*layout, error) {
	l := &layout{out: fspath.Real(p.Abs(output))}
	for i, given := range p.Paths {
		path := p.Abs(given)
		if fspath.Holds(l.out, fspath.Real(path)) {
			return nil, fmt.Errorf("the output folder %s would overwrite %s; choose another with -o", output, given)
		}
		if slices.ContainsFunc(fspath.Ancestors(fspath.Real(path)), project.IsOutput) {
			return nil, fmt.Errorf("%s is bist's own output; name the original sources", given)
		}
		top := filepath.Dir(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			top, l.folders = path, append(l.folders, path)
		}
		if i == 0 {
			l.base = top
		}
		for !fspath.Holds(l.base, top) {
			l.base = filepath.Dir(l.base)
		}
	}
	if _, err := os.Lstat(filepath.Join(l.base, sideFolder)); err == nil && slices.Contains(l.folders, l.base) {
		return nil, fmt.Errorf("%s: bist needs this name for itself in %s", filepath.Join(l.base, sideFolder), output)
	}
	entries, err := os.ReadDir(l.out)
	switch {
	case err != nil && !os.IsNotExist(err):
		return nil, fmt.Errorf("cannot use %s as the output folder: %w", output, err)
	case len(entries) > 0 && !project.IsOutput(l.out):
		return nil, fmt.Errorf("%s holds files that bist did not put there; choose another output folder with -o", output)
	}
	return l, nil
}

// within returns the path in the tree of a file below the base.
func (l *layout) within(path string) string {
	relative, _ := filepath.Rel(l.base, path)
	return relative
}

// target returns the absolute form of a path in the tree. No folder on the way is a link, which could lead a write
// out of the tree and into the sources.
func (l *layout) target(relative string) (string, error) {
	path := filepath.Join(l.out, relative)
	if dir := filepath.Dir(path); fspath.Real(dir) != dir {
		return "", fmt.Errorf("%s leads through a symbolic link; bist will not write there", path)
	}
	return path, nil
}

func (l *layout) marked(name string) string { return filepath.Join(l.out, project.OutputMark, name) }
