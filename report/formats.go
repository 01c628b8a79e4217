package report

import (
	"encoding/json"
	"fmt"
	"io"
	"os"

	"bist/internal/atomicfile"
	"bist/internal/fspath"
)

// Streams holds the writers of the formats that are one file, by name.
var Streams = map[string]func(*Report, io.Writer) error{
	"text":      (*Report).WriteText,
	"lcov":      (*Report).WriteLcov,
	"cobertura": (*Report).WriteCobertura,
	"sarif":     (*Report).WriteSARIF,
	"json":      (*Report).WriteJSON,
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
		for source := range r.sources {
			if fspath.Same(source, path) {
				return fmt.Errorf("%s is a source file, which a report must not replace", path)
			}
		}
	}
	return atomicfile.WriteOutput(path, content)
}

func writeJSON[T any](w io.Writer, document T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

// mapped returns what a function makes of each item. It is never nil, so that JSON has a list for it.
func mapped[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
