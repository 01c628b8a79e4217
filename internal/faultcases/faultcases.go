// Package faultcases runs C files of fault cases, for the tests and the benchmarks.
//
// A case is a function void NAME(int bad) under a comment "// case NAME RULE". NAME(1) commits one fault, on the line
// that ends in "// <-". NAME(0) is correct, and must be silent and compute what a plain build does. A case without a
// rule is only correct. A line "// says TEXT" asks for that text in the report.
package faultcases

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"bist/internal/finding"
)

//go:embed c/prelude.h
var prelude []byte

//go:embed c/driver.c
var driver []byte

//go:embed c/unchecked.c
var unchecked []byte

type faultCase struct {
	name string
	rule finding.Rule
	line int
	says []string
}

// Result lists, with the reason, the cases that went wrong.
type Result struct {
	Faults, Twins       int
	Missed, FalseAlarms []string
}

func parse(source string) (cases []faultCase) {
	for i, line := range strings.Split(source, "\n") {
		if words := strings.Fields(line); strings.HasPrefix(line, "// case ") {
			cases = append(cases, faultCase{name: words[2], rule: finding.Rule(strings.Join(words[3:], ""))})
		} else if text, found := strings.CutPrefix(line, "// says "); found {
			cases[len(cases)-1].says = append(cases[len(cases)-1].says, text)
		} else if strings.HasSuffix(line, "// <-") {
			cases[len(cases)-1].line = i + 1
		}
	}
	return cases
}

// patience is far more than a build or a run of the cases takes, also under an emulator.
const patience = 10 * time.Minute

// Run builds the cases in an empty folder, plainly and with bist, and runs each. The compiler comes with its flags.
func Run(dir, source, bist string, compiler ...string) (Result, error) {
	return RunUnder(nil, dir, source, bist, compiler...)
}

// RunUnder is Run for programs that a command, such as an emulator, has to start.
func RunUnder(emulator []string, dir, source, bist string, compiler ...string) (Result, error) {
	cases := parse(source)
	var list strings.Builder
	for _, c := range cases {
		fmt.Fprintf(&list, "CASE(%s)\n", c.name)
	}
	for name, text := range map[string][]byte{
		"prelude.h": prelude, "driver.c": driver, "unchecked.c": unchecked, "cases.c": []byte(source), "cases.inc": []byte(list.String()),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o666); err != nil {
			return Result{}, err
		}
	}
	link := []string{"-w", "cases.c", "driver.c", "unchecked.o", "-lm", "-pthread", "-o"}
	for _, command := range [][]string{
		slices.Concat(compiler, []string{"-w", "-c", "unchecked.c"}),
		slices.Concat(compiler, link, []string{"plain", "-O0"}),
		slices.Concat([]string{bist, "cc"}, compiler, link, []string{"checked"}),
	} {
		if _, stderr, err := Execute(dir, patience, command...); err != nil || stderr != "" {
			return Result{}, fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), cmp.Or(err, errors.New("it is not silent")), stderr)
		}
	}
	run := func(arguments ...string) (stdout, stderr string, err error) {
		return Execute(dir, patience, slices.Concat(emulator, arguments)...)
	}
	var result Result
	for _, c := range cases {
		if result.Twins++; c.rule != "" {
			result.Faults++
			result.Missed = append(result.Missed, c.miss(run)...)
		}
		result.FalseAlarms = append(result.FalseAlarms, c.falseAlarm(run)...)
	}
	return result, nil
}

type runner func(arguments ...string) (stdout, stderr string, err error)

func (c faultCase) falseAlarm(run runner) []string {
	want, _, plainErr := run("./plain", c.name, "0")
	if got, stderr, err := run("./checked", c.name, "0"); plainErr != nil || err != nil || stderr != "" || got != want {
		return []string{fmt.Sprintf("%s: printed %q for %q, ended with %v for %v\n%s", c.name, got, want, err, plainErr, stderr)}
	}
	return nil
}

func (c faultCase) miss(run runner) []string {
	info, _ := c.rule.Info()
	_, stderr, err := run("./checked", c.name, "1")
	wanted := regexp.MustCompile(fmt.Sprintf(`\Acases\.c:%d:\d+: %s: .* \[%s\]\n`, c.line, info.Severity, c.rule))
	if !wanted.MatchString(stderr) || (err != nil) != (info.Severity == finding.Error) ||
		slices.ContainsFunc(c.says, func(text string) bool { return !strings.Contains(stderr, text) }) {
		return []string{fmt.Sprintf("%s: want %s at line %d, ended with %v\n%s", c.name, c.rule, c.line, err, stderr)}
	}
	return nil
}
