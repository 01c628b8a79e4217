package rundata

import (
	"encoding/json"
	"path/filepath"
	"unicode/utf8"

	"bist/internal/finding"
)

const (
	findingsName = "findings.jsonl"
	logVersion   = 1
)

// Logged is a finding that a program made.
type Logged struct {
	finding.Finding
	Version int    `json:"version"`
	Unit    string `json:"unit"`
}

// ReadFindings reads a run's log, without its repeats. It skips the lines that it cannot read, and then returns an
// error beside the findings of the others.
func ReadFindings(path string) ([]Logged, error) { return readLog(path, decodeFinding) }

// RunFindings is ReadFindings for a run by its name. One that has no log has found nothing.
func RunFindings(dataDir, run string) ([]finding.Finding, error) {
	logged, err := ReadFindings(filepath.Join(RunDir(dataDir, run), findingsName))
	var findings []finding.Finding
	for _, entry := range logged {
		findings = append(findings, entry.Finding)
	}
	return findings, unlessAbsent(err)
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
