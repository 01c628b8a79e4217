package rundata

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"unicode/utf8"

	"bist/internal/finding"
)

const logVersion = 1

// Logged is a finding that a program made.
type Logged struct {
	finding.Finding
	Version int    `json:"version"`
	Unit    string `json:"unit"`
}

// ReadFindings reads a run's log, without its repeats. It skips the lines that it cannot read, and then returns an
// error beside the findings of the others.
func ReadFindings(path string) ([]Logged, error) { return readLog(path, decodeFinding) }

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

func decodeFinding(line []byte) (f Logged, err error) {
	// JSON has no room for a path that is not UTF-8, so each byte passes through it as a character of its own.
	raw := !utf8.Valid(line)
	if raw {
		line = widen(line)
	}
	switch {
	case json.Unmarshal(line, &f) != nil:
		return f, errCorrupt
	case f.Version == 0 || f.Rule == "" || f.Severity != finding.Error && f.Severity != finding.Warning:
		return f, errForeign
	case f.Version != logVersion:
		return f, errVersion
	}
	if raw {
		f.File, f.Message = narrow(f.File), narrow(f.Message)
		for i, note := range f.Notes {
			f.Notes[i].File, f.Notes[i].Message = narrow(note.File), narrow(note.Message)
		}
	}
	return f, nil
}

func widen(raw []byte) (text []byte) {
	for _, b := range raw {
		text = utf8.AppendRune(text, rune(b))
	}
	return text
}

func narrow(text string) string {
	var raw []byte
	for _, r := range text {
		raw = append(raw, byte(r))
	}
	return string(raw)
}
