// Package preproctest reads pieces of C through a real compiler, for the tests of the front end and of what stands on it.
package preproctest

import (
	"os"
	"path/filepath"
	"testing"

	"bist/preproc"
	"bist/preproc/syntax"
)

// Source saves a text as a C file in a folder of its own.
func Source(t *testing.T, compiler, text string) preproc.Source {
	t.Helper()
	source := preproc.Source{Path: "a.c", Dir: t.TempDir(), Compiler: []string{compiler}}
	if err := os.WriteFile(filepath.Join(source.Dir, source.Path), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return source
}

// Load reads a text that the compiler accepts.
func Load(t *testing.T, compiler, text string) *syntax.Unit {
	t.Helper()
	unit, err := preproc.Load(t.Context(), Source(t, compiler, text))
	if err != nil {
		t.Fatal(err)
	}
	return unit
}
