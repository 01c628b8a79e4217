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

	"bist/internal/fspath"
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
			if word = fspath.From(filepath.Dir(path), word); !slices.Contains(f.Links, word) {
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
		all = append(all, preproc.Source{Path: fspath.Short(dir, path), Dir: dir, Compiler: compiler, Flags: slices.Concat(f.Flags.SourceFlags(), flags)})
	}
	return all
}
