package rundata

import (
	"bytes"
	"errors"
	"fmt"
	"os"
)

var (
	errForeign   = errors.New("not a file of bist's")
	errVersion   = errors.New("written by another version of bist")
	errCorrupt   = errors.New("corrupt")
	errTruncated = errors.New("truncated")
)

// cutMagic removes the word that opens a format, whose last character is its version.
func cutMagic(content []byte, magic string) ([]byte, error) {
	switch {
	case bytes.HasPrefix(content, []byte(magic)):
		return content[len(magic):], nil
	case bytes.HasPrefix([]byte(magic), content):
		return nil, errTruncated
	case bytes.HasPrefix(content, []byte(magic[:len(magic)-1])):
		return nil, errVersion
	}
	return nil, errForeign
}

func readLog[T any](path string, decode func(line []byte) (T, error)) ([]T, error) {
	content, err := os.ReadFile(path)
	var entries []T
	seen := map[string]bool{}
	number, bad := 0, 0
	for line := range bytes.Lines(content) {
		if number++; seen[string(line)] || len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		seen[string(line)] = true
		if entry, lineErr := decode(line); lineErr == nil {
			entries = append(entries, entry)
		} else if bad++; bad == 1 {
			err = fmt.Errorf("%s:%d: %w", path, number, lineErr)
		}
	}
	if bad > 1 {
		err = fmt.Errorf("%w, like %d more of its lines", err, bad-1)
	}
	return entries, err
}

// readFile decodes a file, and names it in the error.
func readFile[T any](path string, decode func(content []byte) (*T, error)) (*T, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	value, err := decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}
