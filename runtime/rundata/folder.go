package rundata

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// DefaultRun is the name of a run that was given none.
const DefaultRun = "default"

// Run lists the files of one named run.
type Run struct {
	Name        string
	Dir         string
	Flags       []string
	Findings    string // empty if there were none
	Nearest     string // likewise
	Checkpoints []string
}

// Files lists all that programs have written for the run.
func (r Run) Files() []string {
	logs := slices.DeleteFunc([]string{r.Findings, r.Nearest}, func(path string) bool { return path == "" })
	return slices.Concat(r.Flags, r.Checkpoints, logs)
}

// RunName returns the name that a program keeps a run under: one folder's, and not a hidden one's.
func RunName(given string) string {
	if rest, hidden := strings.CutPrefix(given, "."); hidden {
		given = "_" + rest
	}
	return strings.ReplaceAll(given, "/", "_")
}

// RunDir returns the folder that holds a run's files.
func RunDir(dataDir, run string) string { return filepath.Join(dataDir, "runs", RunName(run)) }

// MapFiles lists the maps in a data folder.
func MapFiles(dataDir string) ([]string, error) {
	dir := filepath.Dir(MapPath(dataDir, ""))
	entries, err := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".map" {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, unlessAbsent(err)
}

// Runs lists the runs in a data folder.
func Runs(dataDir string) ([]Run, error) {
	top := RunDir(dataDir, "")
	var runs []Run
	var failures []error
	indexes := map[string]int{}
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			failures = append(failures, unlessAbsent(err))
			return nil
		}
		dir := filepath.Dir(path)
		if _, known := indexes[dir]; !known {
			indexes[dir] = len(runs)
			runs = append(runs, Run{Name: strings.TrimPrefix(dir, top+string(filepath.Separator)), Dir: dir})
		}
		switch run := &runs[indexes[dir]]; {
		case filepath.Ext(path) == checkpointExtension:
			run.Checkpoints = append(run.Checkpoints, path)
		case filepath.Ext(path) == ".flags":
			run.Flags = append(run.Flags, path)
		case entry.Name() == findingsName:
			run.Findings = path
		case entry.Name() == NearestName:
			run.Nearest = path
		}
		return nil
	})
	return runs, errors.Join(failures...)
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
