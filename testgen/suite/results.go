package suite

import (
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"bist/internal/junit"
)

// Result is how one test went.
type Result struct {
	Name       string
	File       string
	Line       int
	Passed     bool
	Mismatches []Mismatch
	// Ending says how the test ended, if not by returning; CheckLine is the check that it was in then.
	Ending    string
	CheckLine int
	Stderr    string
}

// Mismatch is a check that failed. The values are spelled as C.
type Mismatch struct {
	Line                   int
	What, Expected, Actual string
}

var (
	verdictLine = regexp.MustCompile(`^(not )?ok \d+ - (\w+)$`)
	checkLine   = regexp.MustCompile(`^# (check|within the check) at line (\d+)(?:: (.*))?$`)
)

// parseResults reads the runner's TAP, and reports whether it is whole.
func parseResults(f *File, output string) (results []Result, whole bool) {
	lines := f.Cases()
	for line := range strings.Lines(output) {
		line = strings.TrimSuffix(line, "\n")
		if match := verdictLine.FindStringSubmatch(line); match != nil {
			results = append(results, Result{Name: match[2], File: f.Path, Line: lines[match[2]], Passed: match[1] == ""})
		}
		if whole = whole || strings.HasPrefix(line, "1.."); len(results) > 0 {
			results[len(results)-1].read(line)
		}
	}
	return results, whole
}

func (r *Result) read(line string) {
	if match := checkLine.FindStringSubmatch(line); match != nil {
		if number, _ := strconv.Atoi(match[2]); match[1] == "check" {
			r.Mismatches = append(r.Mismatches, Mismatch{Line: number, What: match[3]})
		} else {
			r.CheckLine = number
		}
	} else if text, ok := strings.CutPrefix(line, "#   expected: "); ok && len(r.Mismatches) > 0 {
		r.Mismatches[len(r.Mismatches)-1].Expected = text
	} else if text, ok := strings.CutPrefix(line, "#   actual:   "); ok && len(r.Mismatches) > 0 {
		r.Mismatches[len(r.Mismatches)-1].Actual = text
	} else if text, ok := strings.CutPrefix(line, "# ended: "); ok {
		r.Ending = text
	} else if text, ok := strings.CutPrefix(line, "# | "); ok {
		if place, rest, isFinding := strings.Cut(text, ":"); isFinding && strings.Contains(place, "/../") && !strings.Contains(place, " ") {
			text = filepath.Clean(place) + ":" + rest // a test includes its source by such a path
		}
		r.Stderr += text + "\n"
	}
}

// Details says why a test failed. name shortens a path.
func (r *Result) Details(name func(string) string) string {
	var text strings.Builder
	for _, m := range r.Mismatches {
		fmt.Fprintf(&text, "%s:%d: %s\n    expected: %s\n    actual:   %s\n", name(r.File), m.Line, m.What, m.Expected, m.Actual)
	}
	if r.Ending != "" {
		fmt.Fprintf(&text, "%s:%d: %s\n", name(r.File), max(r.Line, r.CheckLine), r.Ending)
	}
	return text.String() + r.Stderr
}

// WriteTAP writes results in the Test Anything Protocol, version 13.
func WriteTAP(w io.Writer, results []Result, name func(string) string) error {
	text := fmt.Appendf(nil, "TAP version 13\n1..%d\n", len(results))
	for i, r := range results {
		text = fmt.Appendf(text, "%s %d - %s: %s\n", map[bool]string{true: "ok", false: "not ok"}[r.Passed], i+1, strings.ReplaceAll(name(r.File), "#", `\#`), r.Name)
		for line := range strings.Lines(r.Details(name)) {
			text = append(text, "# "+line...)
		}
	}
	_, err := w.Write(text)
	return err
}

// WriteJUnit writes results as JUnit XML, with a suite for each file.
func WriteJUnit(w io.Writer, results []Result, name func(string) string) error {
	var suites []junit.Suite
	for _, r := range results {
		if len(suites) == 0 || suites[len(suites)-1].Name != name(r.File) {
			suites = append(suites, junit.Suite{Name: name(r.File)})
		}
		c := junit.Case{Name: r.Name, File: name(r.File), Line: r.Line, Stderr: r.Stderr}
		if r.Ending != "" {
			c.Error = &junit.Problem{Message: r.Ending, Details: r.Details(name)}
		} else if len(r.Mismatches) > 0 {
			m := r.Mismatches[0]
			c.Failure = &junit.Problem{Message: fmt.Sprintf("%s: expected %s, actual %s", m.What, m.Expected, m.Actual), Details: r.Details(name)}
		}
		suites[len(suites)-1].Cases = append(suites[len(suites)-1].Cases, c)
	}
	return junit.Write(w, suites...)
}
