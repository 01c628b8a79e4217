package report

import (
	"os"

	"bist/runtime/rundata"
)

// source is a file as it is now.
type source struct {
	text []byte
	hash rundata.Hash
}

type sources map[string]source

func (s sources) read(path string) source {
	if _, known := s[path]; !known {
		text, _ := os.ReadFile(path) // its hash tells that it is missing
		s[path] = source{text, rundata.HashOf(text)}
	}
	return s[path]
}

// matches reports whether a file of a unit is still as it was built.
func (s sources) matches(file *rundata.File) bool { return s.read(file.Path).hash == file.Hash }
