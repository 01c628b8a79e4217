// Package suite builds and runs folders of tests in C, and brings their expected results up to date.
package suite

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"bist/internal/atomicfile"
)

// The names within a suite.
const (
	DefaultDir = "bist-tests"
	FaultsDir  = "faults"
	HeaderName = "bist_test.h"
)

//go:embed c
var parts embed.FS

var partNames = []string{"opening.h", "guard.h", "inputs.h", "expect.h", "show.h", "runner.h"}

// Parts returns the pieces of the header by name.
func Parts() map[string]string {
	files := map[string]string{}
	for _, name := range partNames {
		text, _ := parts.ReadFile("c/" + name)
		files[name] = string(text)
	}
	return files
}

// Header returns the text of bist_test.h.
func Header() (text string) {
	files := Parts()
	for _, name := range partNames {
		text += files[name]
	}
	return text
}

// WriteHeader puts bist_test.h in a folder, unless it has one.
func WriteHeader(dir string) error {
	path := filepath.Join(dir, HeaderName)
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return atomicfile.Write(path, []byte(Header()), 0o666)
}
