package analysis

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"bist/internal/finding"
	"bist/preproc"
)

// want matches a comment such as "// want error uninitialized", which may name several findings and leave out severities.
var want = regexp.MustCompile(`// want (.*)`)

func load(t *testing.T, paths ...string) (files []*File, wanted map[string]finding.Severity) {
	t.Helper()
	dir, _ := filepath.Abs(".")
	wanted = map[string]finding.Severity{}
	for _, path := range paths {
		unit, err := preproc.Load(context.Background(), preproc.Source{Path: path, Dir: dir, Compiler: []string{"gcc"}})
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, Digest(unit, nil))
		for i, line := range strings.Split(string(unit.Files[0].Text), "\n") {
			var severity finding.Severity
			for _, word := range strings.Fields(strings.TrimPrefix(want.FindString(line), "// want")) {
				if word == "error" || word == "warning" {
					severity = finding.Severity(word)
				} else {
					wanted[fmt.Sprintf("%s:%d %s", filepath.Base(path), i+1, word)] = severity
				}
			}
		}
	}
	return files, wanted
}

// TestWants checks each file of testdata alone, and each folder as one program.
func TestWants(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*")
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			sources, _ := filepath.Glob(path + "/*.c")
			if sources == nil {
				sources = []string{path}
			}
			files, wanted := load(t, sources...)
			result, met := Check(files, Options{}), map[string]bool{}
			for _, f := range slices.Concat(result.Findings, result.Stale) {
				key := fmt.Sprintf("%s:%d %s", filepath.Base(f.File), f.Line, f.Rule)
				severity, expected := wanted[key]
				if met[key] = true; !expected || severity != "" && severity != f.Severity {
					t.Errorf("unwanted: %s", f.Plain())
				}
			}
			for key := range wanted {
				if !met[key] {
					t.Errorf("missed: %s", key)
				}
			}
			for _, failure := range result.Failed {
				t.Error(failure)
			}
		})
	}
}

func TestTangledFunctionGetsTheCheaperAnalysis(t *testing.T) {
	var sets, uses strings.Builder
	for i := range 400 {
		fmt.Fprintf(&sets, "int c%[1]d = input(), x%[1]d; if (c%[1]d) x%[1]d = 1;\n", i)
		fmt.Fprintf(&uses, "if (c%[1]d) use(x%[1]d);\n", i)
	}
	path := filepath.Join(t.TempDir(), "tangled.c")
	text := "int input(void); void use(int); void f(void) { int never;\n" + sets.String() + uses.String() + "use(never); }"
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	files, _ := load(t, path)
	result := Check(files, Options{})
	if result.Simplified != 1 || len(result.Findings) != 1 || !strings.Contains(result.Findings[0].Message, "`never`") {
		t.Errorf("%d functions were simplified, with the findings %v", result.Simplified, result.Findings)
	}
}

func TestEachCallerHasItsOwnFinding(t *testing.T) {
	files, _ := load(t, "testdata/callers.c")
	var lines []int
	for _, f := range Check(files, Options{}).Findings {
		lines = append(lines, f.Call.Line)
	}
	if !slices.Equal(lines, []int{4, 5}) {
		t.Errorf("the findings stem from the calls on lines %v", lines)
	}
}

func TestResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.c")
	files, _ := load(t, paths...)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := Check(files, Options{})
	runtime.GOMAXPROCS(8)
	for range 5 {
		if !reflect.DeepEqual(alone, Check(files, Options{})) {
			t.Fatal("the results differ")
		}
	}
}
