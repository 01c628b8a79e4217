package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"bist/bench/debian"
	"bist/internal/datadir"
	"bist/internal/finding"
	"bist/internal/toolcache"
	"bist/report"
)

// trial is one build of one program.
type trial struct {
	*corpus
	recipe             recipe
	way, compiler, opt string
}

func (t trial) dir() string {
	compiler := strings.Trim(strings.ReplaceAll(t.compiler, "/", "-"), "-")
	return filepath.Join(debian.Cache(), "trials", t.recipe.name, fmt.Sprintf("%s-%s-O%s", t.way, compiler, t.opt))
}

// scripts holds the steps of each way to build. Those of check come last, and alone write to standard output.
var scripts = map[string]string{
	"plain":  `{ configure; build; } >&2; check`,
	"cc":     `CC="bist cc $CC"; { configure; build; } >&2; check`,
	"tree":   `{ instrument; cd bist-out; configure; CC="$CC -DBIST_TEST"; CFLAGS="$CFLAGS -DBIST_TEST"; build; } >&2; check`,
	"normal": `{ instrument; cd bist-out; configure; build; } >&2`,
}

// execute builds and tests in a fresh copy. It leaves the output and the log beside the copy.
func (t trial) execute() error {
	source, err := debian.Source(t.recipe.name)
	if err == nil {
		err = debian.Copy(source, t.dir())
	}
	if err != nil {
		return err
	}
	command := exec.Command("sh", "-ec", `exec 2>"$PWD.log" >"$PWD.out"; configure() { :; }; . "$0"
		[ ! -f "${0%.sh}.toml" ] || cp "${0%.sh}.toml" bist.toml; `+scripts[t.way], t.recipe.path)
	command.Dir = t.dir()
	command.Env = append(command.Environ(), "CC="+t.compiler, "CFLAGS=-O"+t.opt, "WORKLOADS="+t.workloads, fmt.Sprint("JOBS=", t.jobs),
		fmt.Sprint("MAKEFLAGS=-j", t.jobs), "PATH="+filepath.Dir(t.bist)+":"+os.Getenv("PATH"), "LC_ALL=C")
	if err := command.Run(); err != nil {
		return fmt.Errorf("failed (%w): see %s.log", err, t.dir())
	}
	return nil
}

// reference makes the plain build, unless this recipe has made it before.
func (t trial) reference() (trial, error) {
	t.way = "plain"
	text, err := os.ReadFile(t.recipe.path)
	if err != nil {
		return t, err
	}
	workloads, _ := filepath.Glob(filepath.Join(t.workloads, "*"))
	for _, path := range workloads {
		if bytes.Contains(text, []byte(filepath.Base(path))) {
			workload, _ := os.ReadFile(path)
			text = append(text, workload...)
		}
	}
	done := filepath.Join(t.dir(), "done-"+toolcache.Key(string(text), toolcache.ProgramStamp(t.compiler)))
	if _, err := os.Stat(done); err == nil {
		return t, nil
	}
	if err := t.execute(); err != nil {
		return t, fmt.Errorf("the plain build %w", err)
	}
	return t, os.WriteFile(done, nil, 0o666)
}

// judge makes the build, and says what it showed.
func (t trial) judge() (string, error) {
	plain, err := t.reference()
	if err != nil {
		return "", err
	}
	failure := t.execute()
	if t.way == "normal" && failure == nil {
		return sameObjects(plain.dir(), filepath.Join(t.dir(), "bist-out"))
	}
	summary, err := t.findings()
	if err := errors.Join(failure, err, t.wholeWasChecked()); err != nil {
		return "", err
	}
	want, _ := os.ReadFile(plain.dir() + ".out")
	if got, _ := os.ReadFile(t.dir() + ".out"); len(want) == 0 || !bytes.Equal(got, want) {
		return "", fmt.Errorf("the output differs: diff %s.out %s.out", plain.dir(), t.dir())
	}
	return summary, nil
}

var uncheckedPattern = regexp.MustCompile(`.*(bist cannot read|a fault in bist itself|compiled without checks).*`)

func (t trial) wholeWasChecked() error {
	log, err := os.ReadFile(t.dir() + ".log")
	if lines := uncheckedPattern.FindAll(log, 5); lines != nil {
		return errors.New(string(bytes.Join(lines, []byte("\n"))))
	}
	return err
}

// findings reads the run data as "bist report" does in the project's top folder. An error that a run raised fails.
func (t trial) findings() (string, error) {
	r, err := report.Load(context.Background(), report.Options{Root: t.dir(), Dirs: datadir.Find(t.dir())})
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
