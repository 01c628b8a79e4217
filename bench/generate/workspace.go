package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"

	"bist/bench/debian"
	"bist/report"
)

//go:embed harnesses
var harnesses embed.FS

// workspace is a scratch copy of a library's sources and headers, with the files in harnesses/.
type workspace struct {
	*library
	dir, origin string
	spent       time.Duration // the CPU time of the last command
}

func (l *library) open() (*workspace, error) {
	source, err := debian.Source(l.name)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(scratch, l.name+"-")
	files, _ := filepath.Glob(filepath.Join(source, "*.h"))
	for _, name := range l.sources {
		files = append(files, filepath.Join(source, name))
	}
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, filepath.Base(file)), text, 0o666))
	}
	for from, to := range map[string]string{l.name + ".c": "harness.c", "replay.c": "replay.c"} {
		text, _ := harnesses.ReadFile("harnesses/" + from)
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, to), text, 0o666))
	}
	return &workspace{library: l, dir: dir, origin: source}, err
}

// run returns a command's output. Status 1, which says that something was found, is no error.
func (w *workspace) run(words ...string) (output string, found bool, err error) {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = w.dir, append(os.Environ(), "GOMAXPROCS=1", "BIST_DIR="+filepath.Join(w.dir, ".bist"))
	text, err := command.CombinedOutput()
	if state := command.ProcessState; state != nil {
		found, w.spent = state.ExitCode() == 1, state.UserTime()+state.SystemTime()
	}
	if err != nil && !found {
		return string(text), false, fmt.Errorf("%s: %w\n%s", words[0], err, text)
	}
	return string(text), found, nil
}

// do runs commands that must succeed.
func (w *workspace) do(commands ...[]string) error {
	for _, command := range commands {
		if output, failed, err := w.run(command...); err != nil || failed {
			return fmt.Errorf("%q failed: %s", command, output)
		}
	}
	return nil
}

// generation is what came of one bist gen. Its times are CPU seconds.
type generation struct {
	output        string
	search, whole float64
	files         []fileCoverage
	branches      report.Tally
}

func (g generation) String() string {
	return fmt.Sprintf("bist takes %d branches in %.1f s", g.branches.Covered, g.search)
}

var searchTime = regexp.MustCompile(`runs? in ([0-9.]+) s of CPU`)

func (w *workspace) generate(more ...string) (g generation, err error) {
	budget := []string{"--time", span.String(), fmt.Sprint("--runs=", *runs), fmt.Sprint("--seed=", *seed)}
	if g.output, _, err = w.run(slices.Concat([]string{*bist, "gen", "-j1"}, budget, w.flags, w.sources, more)...); err != nil {
		return g, err
	}
	g.whole = w.spent.Seconds()
	for _, match := range searchTime.FindAllStringSubmatch(g.output, -1) {
		seconds, _ := strconv.ParseFloat(match[1], 64)
		g.search += seconds
	}
	g.files, g.branches, err = w.coverage()
	return g, errors.Join(err, os.WriteFile(filepath.Join(w.dir, "gen.log"), []byte(g.output), 0o666))
}

type fileCoverage struct {
	File   string
	Totals map[string]report.Tally
	Lines  []struct{ Line, Hits int }
}

// coverage returns that of the library's own sources, and of the harness where that has run.
func (w *workspace) coverage() (files []fileCoverage, branches report.Tally, err error) {
	if _, _, err = w.run(*bist, "report", "--format", "json", "-o", "report.json"); err != nil {
		return nil, branches, err
	}
	var whole struct{ Files []fileCoverage }
	text, err := os.ReadFile(filepath.Join(w.dir, "report.json"))
	err = errors.Join(err, json.Unmarshal(text, &whole))
	for _, file := range whole.Files {
		if slices.Contains(w.sources, file.File) || file.File == "harness.c" && file.Totals["branches"].Covered > 0 {
			files = append(files, file)
			branches.Covered += file.Totals["branches"].Covered
			branches.Total += file.Totals["branches"].Total
		}
	}
	return files, branches, err
}
