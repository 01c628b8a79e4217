package report

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// Streams holds the writers of the formats that are one file, by name.
var Streams = map[string]func(*Report, io.Writer) error{
	"text": (*Report).WriteText,
}

// LeftOut names the files that have no figures because they are not as they were built.
func (r *Report) LeftOut() (messages []string) {
	for _, file := range r.Files {
		if file.State == Changed || file.State == Missing {
			messages = append(messages, file.Name+": "+file.State.Words())
		}
	}
	return messages
}

// Save writes a report to a file, but never over a source.
func (r *Report) Save(path string, content []byte) error {
	if _, err := os.Stat(path); err == nil {
		for _, source := range r.inputs {
			if sameFile(source, path) {
				return fmt.Errorf("%s is a source file, which a report must not replace", path)
			}
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o666)
}

func (r *Report) WriteHTML(dir string) (string, error) { return "", errors.New("not yet") }
