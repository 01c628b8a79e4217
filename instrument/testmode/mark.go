package testmode

import (
	"bytes"
	"io"
	"os"
	"slices"
)

// Mark opens each file that "bist instrument" has written, after any byte-order mark.
const Mark = "/* Written by bist instrument"

// IsInstrumented reports whether a file holds test-mode text already.
func IsInstrumented(path string) bool { return StartsWith(path, Mark, "\ufeff"+Mark) }

// StartsWith reports whether a path names a regular file that starts with one of some short texts.
func StartsWith(path string, texts ...string) bool {
	// Reading from a pipe would take the text away from its reader.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 64))
	return slices.ContainsFunc(texts, func(text string) bool { return bytes.HasPrefix(start, []byte(text)) })
}
