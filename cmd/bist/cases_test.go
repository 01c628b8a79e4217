package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bist/internal/faultcases"
)

func runCases(t *testing.T, source, compiler string) faultcases.Result {
	t.Helper()
	result, err := faultcases.Run(t.TempDir(), source, "bist", strings.Fields(compiler)...)
	if err != nil {
		t.Fatal(err)
	}
	for _, alarm := range result.FalseAlarms {
		t.Error("false alarm:", alarm)
	}
	return result
}

func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/cases/*.c")
	for _, path := range paths {
		// 32-bit x86 has the portable form of the checks.
		for _, compiler := range []string{"gcc -O0", "gcc -O3", "clang -O2", "gcc -O1 -m32"} {
			t.Run(filepath.Base(path)+" "+compiler, func(t *testing.T) {
				t.Parallel()
				source, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				result := runCases(t, string(source), compiler)
				for _, missed := range result.Missed {
					t.Error("missed:", missed)
				}
				if result.Twins == 0 {
					t.Error("the file has no cases")
				}
			})
		}
	}
}

func TestGeneratedFaults(t *testing.T) {
	t.Parallel()
	result := runCases(t, faultcases.Generate(1, 150, false), "gcc -O1")
	if len(result.Missed)*50 > result.Faults {
		t.Errorf("missed %d of %d:\n%s", len(result.Missed), result.Faults, strings.Join(result.Missed, "\n"))
	}
}
