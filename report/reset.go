package report

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"bist/runtime/rundata"
)

// Reset forgets the runs with the given names or patterns; or, given none, all runs and the maps of old versions.
// It returns the number of runs.
func Reset(root string, dirs, names []string) (int, error) {
	var failures []error
	forgotten := 0
	for _, dir := range dirs {
		// $BIST_DIR can name any folder, whose "runs" may be someone else's.
		runs, err := rundata.Runs(dir)
		failures = append(failures, err)
		for _, run := range slices.Backward(runs) {
			if len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return matchesTest(name, run.Name) }) {
				continue
			}
			files := run.Files()
			for _, path := range files {
				failures = append(failures, os.Remove(path))
			}
			_ = os.Remove(run.Dir) // it stays if it holds anything else
			forgotten += min(len(files), 1)
		}
	}
	if len(names) > 0 && forgotten == 0 {
		failures = append(failures, fmt.Errorf("no run is named %q", names[0]))
	} else if len(names) == 0 {
		l := newLoader(Options{Root: root, Dirs: dirs})
		l.readUnits()
		for _, u := range l.units {
			if u.superseded {
				failures = append(failures, os.Remove(u.path))
			}
		}
	}
	return forgotten, errors.Join(failures...)
}
