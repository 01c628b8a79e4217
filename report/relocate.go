package report

import (
	"path/filepath"
	"slices"
	"strings"

	"bist/internal/fspath"
	"bist/runtime/rundata"
)

// relocate moves the paths of units that another checkout built into this one. A checkout is recognised by a source
// that has the same content and the same end to its path; its other sources then follow, changed or not.
func (l *loader) relocate(units []*unit) {
	roots := []string{l.Root}
	for _, dir := range l.options.Dirs {
		roots = append(roots, filepath.Dir(dir))
	}
	var found []*unit
	for _, u := range units {
		if u.from, u.to = l.findCheckout(&u.Files[0], roots); u.from != "" {
			found = append(found, u)
		}
	}
	for _, u := range units {
		main := u.Files[0].Path
		if i := slices.IndexFunc(found, func(other *unit) bool { return fspath.Holds(other.from, main) }); u.from == "" && i >= 0 {
			u.from, u.to = found[i].from, found[i].to
		} else if top := filepath.Dir(u.DataDir); u.from == "" && fspath.Holds(top, main) {
			if u.from, u.to = top, l.Root; l.sources.read(u.local(main)).text == nil {
				u.from = ""
			}
		}
		for i := range u.Files {
			u.Files[i].Path = u.local(u.Files[i].Path)
		}
	}
}

func (l *loader) findCheckout(file *rundata.File, roots []string) (from, to string) {
	for _, from := range slices.Backward(fspath.Ancestors(filepath.Dir(file.Path))) {
		for _, root := range roots {
			if now := l.sources.read(filepath.Join(root, strings.TrimPrefix(file.Path, from))); now.text != nil && now.hash == file.Hash {
				return from, root
			}
		}
	}
	return "", ""
}
