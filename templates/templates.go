// Package templates is the library of template functions: one entry per function, which says what the function
// reads, writes, allocates and frees. Static checks read those effects; at run time a wrapper that is generated from
// them, BIST_<name>, stands in for the function.
//
// The built-in entries are in entries/, one file per family, in the form that a project uses in bist.toml. The
// helpers that wrappers call are in c/.
package templates

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"

	"bist/runtime/embedded"
)

// The families that are treated in a way of their own.
const (
	OwnFamily        = "project" // a project's entries
	mathFamily       = "math"
	checkpointFamily = "checkpoint"
)

// Library holds the built-in entries and a project's own. A nil Library has the built-in ones.
type Library struct{ entries map[string]*Entry }

// New returns the built-in library with a project's entries, which replace built-in ones of the same name.
func New(own Definitions) (*Library, error) {
	library := &Library{entries: map[string]*Entry{}}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		entry, err := newEntry(name, OwnFamily, own[name])
		if err != nil {
			return nil, fmt.Errorf("template.%s: %w", name, err)
		}
		library.entries[name] = entry
	}
	return library, nil
}

// Lookup returns a function's entry, or nil. It takes __builtin_memcpy for memcpy.
func (l *Library) Lookup(name string) *Entry {
	if l != nil && l.entries[name] != nil {
		return l.entries[name]
	}
	if entry := builtIn()[strings.TrimPrefix(name, "__builtin_")]; entry != nil {
		return entry()
	}
	return nil
}

// Own returns the project's entries, by name.
func (l *Library) Own() []*Entry {
	if l == nil {
		return nil
	}
	return slices.SortedFunc(maps.Values(l.entries), func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) })
}

// Entries returns all entries, by family and name.
func (l *Library) Entries() []*Entry {
	all := map[string]*Entry{}
	for name, entry := range builtIn() {
		all[name] = entry()
	}
	if l != nil {
		maps.Copy(all, l.entries)
	}
	return slices.SortedFunc(maps.Values(all), func(a, b *Entry) int {
		return cmp.Or(cmp.Compare(a.Family, b.Family), cmp.Compare(a.Name, b.Name))
	})
}

//go:embed entries/*.toml
var entryFiles embed.FS

// builtIn decodes each entry when it is first asked for: every compilation is a process of its own, and needs few.
var builtIn = sync.OnceValue(func() map[string]func() *Entry {
	const heading = "[template."
	entries := map[string]func() *Entry{}
	files, _ := entryFiles.ReadDir("entries")
	for _, file := range files {
		text, _ := entryFiles.ReadFile("entries/" + file.Name())
		for _, table := range strings.Split(string(text), "\n"+heading)[1:] {
			name, keys, _ := strings.Cut(table, "]")
			entries[name] = sync.OnceValue(func() *Entry { return decodeBuiltIn(name, strings.TrimSuffix(file.Name(), ".toml"), keys) })
		}
	}
	return entries
})

func decodeBuiltIn(name, family, keys string) *Entry {
	var definition Definition
	if _, err := toml.Decode(keys, &definition); err != nil {
		panic(fmt.Errorf("template.%s: %w", name, err))
	}
	entry, err := newEntry(name, family, definition)
	if err != nil {
		panic(fmt.Errorf("template.%s: %w", name, err))
	}
	return entry
}

//go:embed c
var helperFiles embed.FS

// Header is the text of bist.h, which gives a project BIST_CHECKPOINT and BIST_EXPECT.
//
//go:embed bist.h
var Header string

// Prelude returns the declarations that wrappers need. It goes after the runtime's shared.h and library.h.
func Prelude() string { return RuntimeFiles()["templates.h"] }

// RuntimeFiles returns, by name, the helpers that are compiled as part of the runtime. The map is shared.
var RuntimeFiles = sync.OnceValue(func() map[string]string { return embedded.Read(helperFiles) })
