package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bist/bench/must"
	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/report"
)

// line is what one tool says of a line.
type line struct {
	ran      bool
	branches []bool
}

type lines map[finding.Position]*line

func (all lines) at(file string, number int) *line {
	at := finding.Position{File: file, Line: number}
	all[at] = cmp.Or(all[at], &line{})
	return all[at]
}

func gcovLines(dir string) (lines, error) {
	out, err := shell(dir, "gcov --branch-probabilities --json-format --stdout *.gcda")
	all := lines{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var unit struct {
			Files []struct {
				File  string
				Lines []struct {
					Number   int `json:"line_number"`
					Count    int64
					Branches []struct{ Count int64 }
				}
			}
		}
		err = decoder.Decode(&unit)
		for _, file := range unit.Files {
			for _, from := range file.Lines {
				to := all.at(filepath.Clean(file.File), from.Number)
				to.ran = to.ran || from.Count > 0
				for i, branch := range from.Branches {
					if i == len(to.branches) {
						to.branches = append(to.branches, false)
					}
					to.branches[i] = to.branches[i] || branch.Count > 0
				}
			}
		}
	}
	return all, err
}

func bistLines(r *report.Report) lines {
	all := lines{}
	for _, file := range r.Files {
		for _, from := range file.Lines {
			all.at(file.Name, from.Number).ran = from.Hits > 0
		}
		for _, d := range file.Decisions {
			for _, c := range d.Conditions {
				to := all.at(file.Name, c.Line)
				to.branches = append(to.branches, c.True.Hits > 0, c.False.Hits > 0)
			}
		}
		for _, s := range file.Switches {
			for _, arm := range s.Arms {
				to := all.at(file.Name, s.Line)
				to.branches = append(to.branches, arm.Hits > 0)
			}
		}
	}
	return all
}

func (l *line) tally() (t report.Tally) {
	for _, taken := range l.branches {
		if t.Total++; taken {
			t.Covered++
		}
	}
	return t
}

// agreement prints how many lines and branches the tools agree on, and each place where they do not.
func agreement(name, ourDir, theirDir string) error {
	r, err := report.Load(context.Background(), report.Options{Root: ourDir, Dirs: []string{filepath.Join(ourDir, ".bist")}})
	if err != nil {
		return err
	}
	ours, theirs := bistLines(r), must.Have(gcovLines(theirDir))
	both := maps.Clone(ours)
	maps.Copy(both, theirs)
	sources := map[string][]string{}
	for _, file := range r.Files {
		sources[file.Name] = diagnostic.Lines(file.Source)
	}
	kinds := map[string][]string{}
	// The tools can put the branches of a statement on different lines of it, so whole statements are compared.
	var ourBranches, theirBranches line
	for _, at := range slices.SortedFunc(maps.Keys(both), finding.Position.Compare) {
		if at.Line > len(sources[at.File]) {
			continue
		}
		text := strings.TrimSpace(sources[at.File][at.Line-1])
		add := func(kind, detail string) {
			kinds[kind] = append(kinds[kind], fmt.Sprintf("%s:%d: %s%s", at.File, at.Line, detail, text))
		}
		a, b := ours[at], theirs[at]
		switch {
		case a == nil:
			add("lines that only gcov counts", "")
		case b == nil:
			add("lines that only bist counts", "")
		case a.ran != b.ran:
			add("lines on which they differ", fmt.Sprintf("bist %t, gcov %t: ", a.ran, b.ran))
		default:
			add(sameLines, "")
		}
		ourBranches.branches = append(ourBranches.branches, cmp.Or(a, &line{}).branches...)
		theirBranches.branches = append(theirBranches.branches, cmp.Or(b, &line{}).branches...)
		if !endsStatement.MatchString(text) {
			continue
		}
		switch x, y := ourBranches.tally(), theirBranches.tally(); {
		case x.Total != y.Total:
			add("statements with other numbers of branches", fmt.Sprintf("bist %s, gcov %s: ", x, y))
		case x != y:
			add("statements on whose branches they differ", fmt.Sprintf("bist %s, gcov %s: ", x, y))
		case x.Total > 0:
			add(sameBranches, "")
		}
		ourBranches, theirBranches = line{}, line{}
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		if fmt.Printf("%s: %d %s\n", name, len(kinds[kind]), kind); kind != sameLines && kind != sameBranches {
			fmt.Printf("\t%s\n", strings.Join(kinds[kind], "\n\t"))
		}
	}
	return nil
}

const (
	sameLines    = "lines on which they agree"
	sameBranches = "statements on whose branches they agree"
)

var endsStatement = regexp.MustCompile(`[;{}]\s*(/[*/].*)?$`)
