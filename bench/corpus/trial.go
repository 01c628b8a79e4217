package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"bist/bench/corpus/recipes"
	"bist/internal/datadir"
	"bist/internal/finding"
	"bist/report"
)

// trial is a build to be judged.
type trial struct{ recipes.Build }

// judge makes the build, and says what it showed.
func (t trial) judge() (string, error) {
	plain, err := t.Reference()
	if err != nil {
		return "", err
	}
	failure := t.Execute()
	if t.Way == "normal" && failure == nil {
		return sameObjects(plain.Dir(), filepath.Join(t.Dir(), "bist-out"))
	}
	summary, err := t.findings()
	if err := errors.Join(failure, err, t.wholeWasChecked()); err != nil {
		return "", err
	}
	want, _ := os.ReadFile(plain.Dir() + ".out")
	if got, _ := os.ReadFile(t.Dir() + ".out"); len(want) == 0 || !bytes.Equal(got, want) {
		return "", fmt.Errorf("the output differs: diff %s.out %s.out", plain.Dir(), t.Dir())
	}
	return summary, nil
}

var uncheckedPattern = regexp.MustCompile(`.*(bist cannot read|a fault in bist itself|compiled without checks).*`)

func (t trial) wholeWasChecked() error {
	log, err := os.ReadFile(t.Dir() + ".log")
	if lines := uncheckedPattern.FindAll(log, 5); lines != nil {
		return errors.New(string(bytes.Join(lines, []byte("\n"))))
	}
	return err
}

// findings reads the run data as "bist report" does in the project's top folder. An error that a run raised fails.
func (t trial) findings() (string, error) {
	r, err := report.Load(context.Background(), report.Options{Root: t.Dir(), Dirs: datadir.Find(t.Dir())})
	if err != nil {
		return "", err
	}
	var raised []error
	warnings := 0
	for _, f := range r.Findings {
		switch {
		case f.Evidence != report.AtRunTime && f.Evidence != report.Confirmed:
		case f.Severity == finding.Error:
			raised = append(raised, errors.New(f.String()))
		default:
			warnings++
		}
	}
	if r.Totals[report.Lines].Covered == 0 {
		raised = append(raised, errors.New("no checked code ran"))
	}
	return fmt.Sprintf("same output, no error, %d warnings, %s of %d lines ran", warnings, r.Totals[report.Lines].Percent(),
		r.Totals[report.Lines].Total), errors.Join(raised...)
}

// sameObjects checks that each object file of one build is, byte for byte, in another.
func sameObjects(original, copied string) (string, error) {
	count := 0
	err := fs.WalkDir(os.DirFS(original), ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".o" {
			return err
		}
		count++
		want, _ := os.ReadFile(filepath.Join(original, path))
		if got, err := os.ReadFile(filepath.Join(copied, path)); err != nil || !bytes.Equal(got, want) {
			return fmt.Errorf("%s differs in %s", path, copied)
		}
		return nil
	})
	if err == nil && count == 0 {
		err = errors.New("the build left no object files to compare")
	}
	return fmt.Sprintf("%d objects are identical", count), err
}
