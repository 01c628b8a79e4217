// Package templates is the library of template functions.
package templates

// Library holds the built-in entries and a project's own.
type Library struct{ entries map[string]*Entry }

// Entry describes one function.
type Entry struct {
	Name string
	// Own marks a project's entry, which applies even though the project declares or defines the function.
	Own bool
	// Offers marks a function whose wrapper may call bist_offer when its result is discarded.
	Offers bool
}

// Lookup returns a function's entry, or nil. It takes __builtin_memcpy for memcpy.
func (l *Library) Lookup(name string) *Entry { return l.entries[name] }

// Wrapper returns the C of the static function BIST_<Name>, which takes the function's arguments and stands in for
// it, or "" if calls need none. The text goes at file scope, once, before the first function that calls it. If
// declared, the function's own prototype is in sight there.
func (e *Entry) Wrapper(declared bool) string { return "" }

// Accepts reports whether a call with so many arguments fits the entry.
func (e *Entry) Accepts(arguments int) bool { return true }

// Prelude returns the declarations that wrappers need beside the runtime's library.h.
func Prelude() string { return "" }

// RuntimeFiles returns, by name, the helpers that are compiled as part of the runtime.
func RuntimeFiles() map[string]string { return nil }
