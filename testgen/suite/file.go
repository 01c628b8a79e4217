package suite

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"bist/internal/atomicfile"
	"bist/preproc"
	"bist/preproc/cflags"
)

// File is a C file of tests.
type File struct {
	Path string // absolute
	Text []byte
	// Links and Flags come from its bist:link and bist:flags comments. Paths in them are absolute.
	Links []string
	Flags cflags.Line
}

var (
	directive = regexp.MustCompile(`(?m)(?:/\*|//)\s*bist:(link|flags)\s(.*?)\s*(?:\*/|$)`)
	caseStart = regexp.MustCompile(`(?m)^\s*BIST_CASE\s*\(\s*(\w+)\s*\)`)
)

// List returns the absolute paths of the test files that a path names or holds.
func List(path string) ([]string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(absolute); err != nil {
		return nil, fmt.Errorf("%s: no such file or folder; `bist gen` writes tests", path)
	} else if !info.IsDir() {
		return []string{absolute}, nil
	}
	entries, err := os.ReadDir(absolute)
	var paths []string
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".c" && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(absolute, entry.Name()))
		}
	}
	return paths, err
}

// Read reads a test file.
func Read(path string) (*File, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Text: text}
	for _, match := range directive.FindAllSubmatchIndex(text, -1) {
		words, err := shellquote.Split(string(text[match[4]:match[5]]))
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, f.lineAt(match[0]), err)
		}
		if string(text[match[2]:match[3]]) == "flags" {
			f.Flags = append(f.Flags, cflags.Parse(words).Anchored(filepath.Dir(path))...)
			continue
		}
		for _, word := range words {
			if !filepath.IsAbs(word) {
				word = filepath.Join(filepath.Dir(path), word)
			}
			if !slices.Contains(f.Links, word) {
				f.Links = append(f.Links, word)
			}
		}
	}
	return f, nil
}

func (f *File) lineAt(offset int) int { return 1 + bytes.Count(f.Text[:offset], []byte("\n")) }

// Cases returns the line of each test, by name.
func (f *File) Cases() map[string]int {
	lines := map[string]int{}
	for _, match := range caseStart.FindAllSubmatchIndex(f.Text, -1) {
		lines[string(f.Text[match[2]:match[3]])] = f.lineAt(match[2])
	}
	return lines
}

// sources returns the file and those that it links, with more flags.
func (f *File) sources(dir string, compiler, flags []string) (all []preproc.Source) {
	for _, path := range append([]string{f.Path}, f.Links...) {
		if relative, err := filepath.Rel(dir, path); err == nil && !strings.HasPrefix(relative, "..") {
			path = relative
		}
		all = append(all, preproc.Source{Path: path, Dir: dir, Compiler: compiler, Flags: slices.Concat(f.Flags.SourceFlags(), flags)})
	}
	return all
}

// cToken matches the tokens that matter for finding a macro's arguments.
var cToken = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S`)

// check is a BIST_CHECK in a file.
type check struct {
	firstLine, lastLine int
	start, end          int // of what is expected
}

func (f *File) checks() (checks []check) {
	tokens := cToken.FindAllIndex(f.Text, -1)
	for i := 0; i+2 < len(tokens); i++ {
		if !bytes.HasPrefix(f.Text[tokens[i][0]:tokens[i][1]], []byte("BIST_CHECK_")) || f.Text[tokens[i+1][0]] != '(' {
			continue
		}
		for j, depth, start := i+2, 1, tokens[i+2][0]; j+1 < len(tokens) && depth > 0; j++ {
			switch f.Text[tokens[j][0]] {
			case '(':
				depth++
			case ',':
				if depth == 1 {
					start = tokens[j+1][0]
				}
			case ')':
				if depth--; depth == 0 {
					checks = append(checks, check{f.lineAt(tokens[i][0]), f.lineAt(tokens[j][0]), start, max(start, tokens[j-1][1])})
				}
			}
		}
	}
	return checks
}

// Update makes the actual results the expected ones, and returns the mismatches that it has settled so. It leaves a
// line with several checks, and a check that gave different results, as in a loop.
func (f *File) Update(results []Result) (settled []Mismatch, err error) {
	var mismatches []Mismatch
	for _, result := range results {
		mismatches = append(mismatches, result.Mismatches...)
	}
	checks, text := f.checks(), f.Text
	for _, c := range slices.Backward(checks) {
		own := slices.DeleteFunc(slices.Clone(mismatches), func(m Mismatch) bool { return m.Line < c.firstLine || m.Line > c.lastLine })
		shares := slices.ContainsFunc(checks, func(other check) bool {
			return other != c && other.firstLine <= c.lastLine && c.firstLine <= other.lastLine
		})
		if len(own) > 0 && !shares && !slices.ContainsFunc(own, func(m Mismatch) bool { return m.Actual != own[0].Actual }) {
			text, settled = slices.Concat(text[:c.start], []byte(own[0].Actual), text[c.end:]), append(settled, own...)
		}
	}
	if len(settled) == 0 {
		return nil, nil
	}
	return settled, atomicfile.Write(f.Path, text, 0o666)
}
