package templates

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/BurntSushi/toml"
)

// Summary says in a few words what the entry is about.
func (e *Entry) Summary() string {
	var parts []string
	add := func(holds bool, format string, arguments ...any) {
		if holds {
			parts = append(parts, fmt.Sprintf(format, arguments...))
		}
	}
	names := func(has func(Index) bool) string {
		var list []string
		for i, parameter := range e.Parameters {
			if has(Index(i)) {
				list = append(list, parameter.Name)
			}
		}
		return strings.Join(list, ", ")
	}
	add(len(e.Reads) > 0, "reads %s", names(e.isRead))
	add(len(e.Writes) > 0, "writes %s", names(e.isWritten))
	add(e.formatIs(Printf), "printf format")
	add(e.formatIs(Scanf), "scanf format")
	add(e.Allocates != nil, "allocates")
	add(e.Frees != None, "frees")
	add(e.definition.Resets, "resets its pool")
	add(e.Opens, "opens a stream")
	add(e.Closes != None, "closes a stream")
	add(len(e.Streams) > 0 && e.Closes == None, "uses a stream")
	add(e.Outside != nil, "has a domain")
	add(e.NoReturn, "does not return")
	add(e.Fails != nil, "can be made to fail")
	add(e.Safer != "", "risky")
	add(len(parts) == 0 && e.needsWrapper(), "has checks of its own")
	add(len(parts) == 0, "touches no memory")
	return strings.Join(parts, "; ")
}

// Source returns the entry as it would stand in bist.toml.
func (e *Entry) Source() string {
	var text bytes.Buffer
	encoder := toml.NewEncoder(&text)
	encoder.Indent = ""
	_ = encoder.Encode(map[string]Definitions{"template": {e.Name: e.definition}}) // it holds only strings and booleans
	return strings.TrimPrefix(text.String(), "[template]\n")
}
