package testmode

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bist/preproc/syntax"
)

// Opening returns the directives that come before the prelude. The text has been preprocessed once already, so the
// macros that stand at the start of a compilation must not act on it again.
//
// Imports are the C library's names that the runtime uses. Its assembly would bind to a static of the same name in
// this file, so such a static is renamed.
func (t *Text) Opening(startUp map[string]syntax.Macro, imports []string) string {
	var text strings.Builder
	reserved := func(name string) bool { return strings.HasPrefix(name, "__") }
	for _, name := range slices.Sorted(maps.Keys(startUp)) {
		if (startUp[name].CommandLine || !reserved(name)) && name != "BIST_TEST" && name != "__BIST__" {
			fmt.Fprintf(&text, "#undef %s\n", name)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(imports))) {
		if symbol := t.Unit.Symbols[name]; symbol != nil && symbol.Storage == syntax.Internal && !symbol.System {
			fmt.Fprintf(&text, "#define %s bist_own_%[1]s\n", name)
		}
	}
	return text.String()
}
