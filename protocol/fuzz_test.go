package protocol

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bist/protocol/paths"
)

// FuzzGenerate checks that any file gives a suite or an error that names it.
func FuzzGenerate(f *testing.F) {
	for _, pattern := range []string{"*.dot", "*.puml"} {
		examples, _ := filepath.Glob("../examples/protocol/*/" + pattern)
		for _, path := range examples {
			text, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(string(text), false)
		}
	}
	f.Fuzz(func(t *testing.T, text string, tour bool) {
		options := Options{Limits: paths.Limits{Loops: 1, MaxPaths: 50}}
		if tour && !strings.Contains(text, "@startuml") {
			options.Method = Tour
		}
		if _, err := tryGenerate(t, text, options); err != nil && !strings.Contains(err.Error(), "model:") {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
