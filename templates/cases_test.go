package templates_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"bist/instrument/build"
	"bist/instrument/testmode"
	"bist/internal/finding"
	"bist/internal/settings"
	"bist/preproc"
	"bist/templates"
)

var caseFiles = []string{"string.c", "memory.c", "stdio.c", "file.c", "own.c"}

// libraryCase is a CASE of testdata; cases.h says what it means.
type libraryCase struct {
	file        string
	first, last int // its lines, with the helpers above it
	rules       []string
	contained   string
}

var caseStart = regexp.MustCompile(`^CASE\((\w+), "([^"]*)", "([^"]*)"\)`)

func readCases(t *testing.T) map[string]*libraryCase {
	cases := map[string]*libraryCase{}
	for _, file := range caseFiles {
		first := 1
		for i, line := range strings.Split(readFile(t, file), "\n") {
			if match := caseStart.FindStringSubmatch(line); match != nil {
				cases[match[1]] = &libraryCase{file, first, i + 1, strings.Fields(match[2]), match[3]}
				first = i + 2
			}
		}
	}
	return cases
}

func readFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryWrapperHasACase(t *testing.T) {
	var all strings.Builder
	for _, file := range caseFiles {
		all.WriteString(readFile(t, file))
	}
	for _, entry := range (*templates.Library)(nil).Entries() {
		called := regexp.MustCompile(`[^\w]` + entry.Name + `\(`)
		if entry.Wrapper(true) != "" && !entry.Own && !called.MatchString(all.String()) {
			t.Errorf("no case calls %s", entry.Name)
		}
	}
}

// TestCases tries a few builds. TEMPLATE_BUILDS names others, as in "gcc -O3,clang -O0".
func TestCases(t *testing.T) {
	builds := []string{"gcc -O2", "clang -O0"}
	if wanted := os.Getenv("TEMPLATE_BUILDS"); wanted != "" {
		builds = strings.Split(wanted, ",")
	}
	cases := readCases(t)
	plain := runCases(t, buildPlain(t), "0")
	for _, command := range builds {
		t.Run(command, func(t *testing.T) {
			words := strings.Fields(command)
			if _, err := exec.LookPath(words[0]); err != nil {
				t.Skip(err)
			}
			program := buildChecked(t, words[0], words[1:], caseFiles, "driver.c")
			good, bad := runCases(t, program, "0"), runCases(t, program, "1")
			for name, c := range cases {
				if good[name] != plain[name] || !strings.HasSuffix(plain[name], "\nstatus 0") {
					t.Errorf("the correct %s gives\n%s\nand in a plain build\n%s", name, good[name], plain[name])
				}
				if problem := c.judge(bad[name]); problem != "" && len(c.rules) > 0 {
					t.Errorf("the faulty %s %s:\n%s", name, problem, bad[name])
				}
			}
		})
	}
}

var diagnosticLine = regexp.MustCompile(`(\w+\.c):(\d+):\d+: (error|warning|note): .*?(?:\[([a-z-]+)\])?\n`)

func (c *libraryCase) judge(output string) string {
	var rules []string
	status := 0
	for _, match := range diagnosticLine.FindAllStringSubmatch(output, -1) {
		if line, _ := strconv.Atoi(match[2]); match[3] != "note" {
			if !strings.HasSuffix(match[1], c.file) || line < c.first || line > c.last {
				return "is reported elsewhere"
			}
			rules = append(rules, match[4])
		}
		if match[3] == string(finding.Error) {
			status = 1
		}
	}
	if !slices.Equal(rules, c.rules) {
		return fmt.Sprint("should raise ", c.rules)
	}
	want, stops := strings.CutSuffix(c.contained, "STOP")
	if !stops {
		want += " END"
	}
	want += fmt.Sprint(" status ", status)
	printed := regexp.MustCompile(regexp.QuoteMeta(c.file)+`:\d+:\d+: .*\n`).ReplaceAllString(output, "")
	if strings.Join(strings.Fields(printed), "") != strings.Join(strings.Fields(want), "") {
		return fmt.Sprintf("should print %q", want)
	}
	return ""
}

func buildPlain(t *testing.T) *build.Program {
	path := filepath.Join(t.TempDir(), "plain")
	command := exec.Command("gcc", slices.Concat([]string{"-w", "-o", path, "driver.c"}, caseFiles, []string{"-lm"})...)
	command.Dir = "testdata"
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return &build.Program{Path: path}
}

func buildChecked(t *testing.T, compiler string, flags, checked []string, unchecked ...string) *build.Program {
	must := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	dir, err := filepath.Abs("testdata")
	must(err)
	found, err := settings.Find(dir)
	must(err)
	options, err := testmode.NewOptions(found, t.TempDir())
	must(err)
	builder, err := build.New(options, nil)
	must(err)
	t.Cleanup(func() { builder.Close() })
	source := func(name string) preproc.Source {
		return preproc.Source{Path: name, Dir: dir, Compiler: []string{compiler}, Flags: append([]string{"-w"}, flags...)}
	}
	var sources []preproc.Source
	for _, name := range checked {
		sources = append(sources, source(name))
	}
	var objects []*build.Object
	for _, result := range builder.CompileAll(t.Context(), sources) {
		must(result.Err)
		if objects = append(objects, result.Value); len(result.Value.Warnings) > 0 {
			t.Error(result.Value.Warnings)
		}
	}
	for _, name := range unchecked {
		object, err := builder.CompilePlain(t.Context(), source(name))
		must(err)
		objects = append(objects, object)
	}
	program, err := builder.Link(t.Context(), objects...)
	must(err)
	return program
}

// runCases returns what each case printed.
func runCases(t *testing.T, program *build.Program, bad string) map[string]string {
	var output bytes.Buffer
	if _, err := program.Run(context.Background(), build.Run{Args: []string{bad}, Dir: t.TempDir(), Stdout: &output}); err != nil {
		t.Fatal(err)
	}
	printed := map[string]string{}
	for _, part := range strings.Split(output.String(), "\n== ")[1:] {
		name, text, _ := strings.Cut(part, "\n")
		printed[name] = text
	}
	return printed
}
