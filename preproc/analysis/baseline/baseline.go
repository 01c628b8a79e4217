// Package baseline remembers the findings that a project has accepted, so that only new ones count.
//
// A finding is known by its file, function, rule and the text of its line, and not by the line's number, so it is
// still known after code has moved or been indented anew.
package baseline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/internal/atomicfile"
	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/internal/fspath"
	"bist/preproc/analysis"
)

const version = 1

type document struct {
	Version  int     `json:"version"`
	Findings []entry `json:"findings"`
}

type entry struct {
	File     string       `json:"file"` // relative to the baseline, which can so be committed
	Function string       `json:"function"`
	Rule     finding.Rule `json:"rule"`
	Source   string       `json:"source"`
}

// key leaves out the spacing that a formatter may change.
func (e entry) key() entry {
	e.Source = strings.ReplaceAll(e.Source, " ", "")
	return e
}

func entries(path string, findings []analysis.Finding) ([]entry, error) {
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	dir = fspath.Real(dir)
	list, lines := make([]entry, len(findings)), map[string][]string{}
	for i, f := range findings {
		if _, read := lines[f.File]; !read {
			text, _ := os.ReadFile(f.File) // a #line directive may name a file that does not exist
			lines[f.File] = diagnostic.Lines(text)
		}
		relative, err := filepath.Rel(dir, f.File)
		if err != nil {
			return nil, err
		}
		list[i] = entry{File: strings.ToValidUTF8(filepath.ToSlash(relative), "?"), Function: f.Function, Rule: f.Rule}
		if 0 < f.Line && f.Line <= len(lines[f.File]) {
			list[i].Source = strings.Join(strings.Fields(strings.ToValidUTF8(lines[f.File][f.Line-1], "?")), " ")
		}
	}
	return list, nil
}

func read(path string) (document, error) {
	var doc document
	text, err := os.ReadFile(path)
	if err != nil {
		return doc, err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &doc); err != nil {
		return doc, fmt.Errorf("%s is not a baseline: %w", path, err)
	}
	if doc.Version != version {
		return doc, fmt.Errorf("%s is not a baseline of version %d", path, version)
	}
	return doc, nil
}

// Write records the findings of the checked files, and keeps what the baseline has on other files that still exist.
// It refuses to replace a file that is no baseline.
func Write(path string, findings []analysis.Finding, checked func(file string) bool) error {
	old, err := read(path)
	if info, unseen := os.Stat(path); err != nil && unseen == nil && info.Size() > 0 {
		return err
	}
	list, err := entries(path, findings)
	if err != nil {
		return err
	}
	for _, e := range old.Findings {
		file, _ := filepath.Abs(filepath.Join(filepath.Dir(path), e.File))
		if real, err := filepath.EvalSymlinks(file); err == nil && !checked(file) && !checked(real) {
			list = append(list, e)
		}
	}
	slices.SortStableFunc(list, func(a, b entry) int { return cmp.Compare(a.File, b.File) })
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document{version, list}); err != nil {
		return err
	}
	return atomicfile.WriteOutput(path, text.Bytes())
}

// New returns the findings that a baseline does not hold. One entry stands for one finding, not for its copies.
func New(path string, findings []analysis.Finding) ([]analysis.Finding, error) {
	doc, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no baseline %s; add --update-baseline to make it", path)
	} else if err != nil {
		return nil, err
	}
	accepted := map[entry]int{}
	for _, e := range doc.Findings {
		accepted[e.key()]++
	}
	list, err := entries(path, findings)
	var fresh []analysis.Finding
	for i, e := range list {
		if accepted[e.key()]--; accepted[e.key()] < 0 {
			fresh = append(fresh, findings[i])
		}
	}
	return fresh, err
}
