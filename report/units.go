package report

import (
	"cmp"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bist/internal/fspath"
	"bist/runtime/rundata"
)

// unit is a map, with its paths made local.
type unit struct {
	*rundata.Map
	path string // of the map's file
	// from and to are the folders of the checkout that built it, and of this one, if they differ.
	from, to string
	// aliases gives the report's name for each file that the unit reached through another symbolic link.
	aliases map[string]string
	// superseded reports that its source has been built again since one of its files changed.
	superseded bool
	ran        bool
	bindings   bindings
	hits       rundata.Hits // of all tests
}

// local returns the place in this checkout of a path that the unit knows.
func (u *unit) local(path string) string {
	if u.from != "" && fspath.Holds(u.from, path) {
		path = filepath.Join(u.to, strings.TrimPrefix(path, u.from))
	}
	return cmp.Or(u.aliases[path], path)
}

func (l *loader) readUnits() {
	var all, foreign []*unit
	for _, dir := range l.dirs() {
		for _, u := range l.readMaps(dir) {
			if l.units[u.ID] != nil {
				continue
			}
			l.units[u.ID], all = u, append(all, u)
			if !slices.ContainsFunc(l.options.Dirs, func(own string) bool { return fspath.Same(own, u.DataDir) }) {
				foreign = append(foreign, u)
			}
		}
	}
	l.relocate(foreign)
	unifyLinks(all)
	l.supersede(all)
}

// unifyLinks gives one path to each file that the units know by several: its real one, if that is among them.
func unifyLinks(units []*unit) {
	resolved, chosen, aliases := map[string]string{}, map[string]string{}, map[string]string{}
	for _, u := range units {
		for _, file := range u.Files {
			if _, known := resolved[file.Path]; !known {
				real := fspath.Real(file.Path)
				if resolved[file.Path] = real; chosen[real] == "" || real == file.Path {
					chosen[real] = file.Path
				}
			}
		}
	}
	for _, u := range units {
		u.aliases = aliases
		for i, file := range u.Files {
			aliases[file.Path] = chosen[resolved[file.Path]]
			u.Files[i].Path = aliases[file.Path]
		}
	}
}

func (l *loader) readMaps(dir string) (units []*unit) {
	paths, err := rundata.MapFiles(dir)
	l.note(err)
	if len(l.options.Units) > 0 {
		paths = slices.DeleteFunc(paths, func(path string) bool {
			return !slices.ContainsFunc(l.options.Units, func(id string) bool { return rundata.MapPath(dir, id) == path })
		})
	}
	read, failures := make([]*rundata.Map, len(paths)), make([]error, len(paths))
	_ = inParallel(len(paths), func(i int) error {
		read[i], failures[i] = rundata.ReadMap(paths[i])
		return nil
	})
	for i, m := range read {
		if l.note(failures[i]); m != nil {
			units = append(units, &unit{Map: m, path: paths[i]})
		}
	}
	return units
}

func inParallel(n int, work func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		group.Go(func() error { return work(i) })
	}
	return group.Wait()
}

// supersede keeps, of the units of each source, those that are built from its files as they are now; or, if there are
// none, those that agree with the latest.
func (l *loader) supersede(all []*unit) {
	slices.SortStableFunc(all, func(a, b *unit) int { return b.Built.Compare(a.Built) })
	upToDate := func(u *unit) bool {
		return !slices.ContainsFunc(u.Files, func(file rundata.File) bool { return !l.sources.matches(&file) })
	}
	best := map[string]*unit{}
	for _, u := range all {
		if other := best[u.Files[0].Path]; other == nil || upToDate(u) && !upToDate(other) {
			best[u.Files[0].Path] = u
		}
	}
	for _, u := range all {
		if u.superseded = l.conflicts(u, best[u.Files[0].Path]); !u.superseded {
			l.live = append(l.live, u)
		}
	}
}

// conflicts reports whether a unit holds an older version of any file than the best unit of its source does.
func (l *loader) conflicts(u, best *unit) bool {
	hashes := map[string]rundata.Hash{}
	for _, file := range best.Files {
		hashes[file.Path] = file.Hash
	}
	return slices.ContainsFunc(u.Files, func(file rundata.File) bool {
		hash, shared := hashes[file.Path]
		// A header that only this unit has, and that is not here, may be one that another machine generated.
		return shared && hash != file.Hash || !shared && l.sources.read(file.Path).text != nil && !l.sources.matches(&file)
	})
}
