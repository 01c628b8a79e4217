// Package settings reads a project's optional bist.toml.
//
// The keys for the compiler and the rules are read here. Any other package adds a table of its own with Register.
package settings

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/pelletier/go-toml/v2"

	"bist/internal/fspath"
)

// FileName is the name of the settings file.
const FileName = "bist.toml"

// Settings is what a bist.toml says. The zero value holds the defaults.
type Settings struct {
	Path   string // absolute; empty where there is no file
	Text   []byte // the file's content, for whatever must change when the settings do
	tables map[string]reflect.Value
}

// Words is a command line, written as one string that is split as a shell would split it.
type Words struct{ List []string }

// UnmarshalText splits the text.
func (w *Words) UnmarshalText(text []byte) (err error) {
	w.List, err = shellquote.Split(string(text))
	return err
}

var (
	compilerKey = Register[Words]("cc")
	flagsKey    = Register[Words]("cflags")
)

// Compiler returns the compiler's command, or nil if the settings name none.
func (s *Settings) Compiler() []string {
	words := append([]string(nil), compilerKey.Of(s).List...)
	if len(words) > 0 {
		words[0] = fspath.Program(s.Dir(), words[0])
	}
	return words
}

// Flags returns the compiler's flags. Paths in them are relative to Dir.
func (s *Settings) Flags() []string { return flagsKey.Of(s).List }

// Dir returns the folder that paths in the settings are relative to.
func (s *Settings) Dir() string { return filepath.Dir(s.Path) }

// Locate returns the nearest bist.toml in or above a file or folder, or "".
func Locate(start string) string {
	dir, err := filepath.Abs(start)
	if err != nil {
		return ""
	}
	for _, folder := range fspath.Ancestors(dir) {
		path := filepath.Join(folder, FileName)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

// Find reads the nearest bist.toml in or above the first of the files or folders that has one.
func Find(starts ...string) (*Settings, error) {
	for _, start := range starts {
		if path := Locate(start); path != "" {
			text, err := os.ReadFile(path)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, err
			}
			return Parse(path, text)
		}
	}
	return &Settings{}, nil
}

// Parse reads the text of the settings file at an absolute path.
func Parse(path string, text []byte) (*Settings, error) {
	s := &Settings{Path: path, Text: bytes.TrimPrefix(text, []byte("\ufeff")), tables: map[string]reflect.Value{}}
	document := reflect.New(reflect.StructOf(fields))
	if err := toml.NewDecoder(bytes.NewReader(s.Text)).DisallowUnknownFields().Decode(document.Interface()); err != nil {
		return nil, placed(path, err)
	}
	for i, field := range fields {
		s.tables[field.Tag.Get("toml")] = document.Elem().Field(i)
	}
	return s, nil
}

// placed words a decoder's error as a compiler would.
func placed(path string, err error) error {
	at := func(e *toml.DecodeError, message string) error {
		line, column := e.Position()
		return fmt.Errorf("%s:%d:%d: %s", path, line, column, message)
	}
	var unknown *toml.StrictMissingError
	var malformed *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		var all []error
		for i := range unknown.Errors {
			e := &unknown.Errors[i]
			all = append(all, at(e, fmt.Sprintf("unknown key %q", strings.Join(e.Key(), "."))))
		}
		return errors.Join(all...)
	case errors.As(err, &malformed):
		message := strings.TrimPrefix(malformed.Error(), "toml: ")
		// The decoder names Go's types, which mean nothing to the file's author.
		if rest, mismatch := strings.CutPrefix(message, "cannot decode TOML "); mismatch {
			kind, _, _ := strings.Cut(rest, " into ")
			message = "this key takes no " + kind
		}
		return at(malformed, message)
	}
	return fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
}
