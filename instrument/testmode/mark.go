package testmode

import (
	"bytes"
	"io"
	"os"
)

// Mark opens each file that "bist instrument" has written, after any byte-order mark.
const Mark = "/* Written by bist instrument"

// IsInstrumented reports whether a file holds test-mode text already.
func IsInstrumented(path string) bool {
	// Reading from a pipe would take the text away from the compiler.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len("\ufeff"+Mark))))
	return bytes.Contains(start, []byte(Mark))
}
