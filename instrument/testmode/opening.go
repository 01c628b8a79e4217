package testmode

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"bist/preproc/cflags"
	"bist/preproc/syntax"
)

// Opening returns the directives that come before the prelude. The text has been preprocessed once already, so the
// macros that stand at the start of a compilation must not act on it again.
//
// Imports are the C library's names that the runtime uses. Its assembly would bind to a static of the same name in
// this file, so such a static is renamed.
func (t *Text) Opening(imports []string) string {
	var text strings.Builder
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(t.Unit.Predefined)), t.Forced) {
		// The prelude needs the compiler's own macros, and their names cannot be in the text.
		if (t.Unit.Predefined[name].CommandLine || !strings.HasPrefix(name, "__")) && name != "BIST_TEST" && name != "__BIST__" {
			fmt.Fprintf(&text, "#undef %s\n", name)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(imports))) {
		if symbol := t.Unit.Symbols[name]; symbol != nil && symbol.Storage == syntax.Internal && !symbol.System {
			fmt.Fprintf(&text, "#define %s bist_own_%[1]s\n", name)
		}
	}
	if t.usesIntelSyntax() {
		text.WriteString("#define BIST_INTEL_SYNTAX\n")
	}
	if slices.ContainsFunc(t.Unit.Tokens, namesProcessor) {
		text.WriteString("#define BIST_MIXED_PROCESSORS\n")
	}
	return text.String()
}

func (t *Text) usesIntelSyntax() bool {
	return cflags.Parse(t.Source.AllFlags()).Value("-masm=") == "intel"
}

// namesProcessor matches a target pragma or attribute with arch=. Any other text that it matches costs only speed.
func namesProcessor(t syntax.Token) bool {
	return (t.Kind == syntax.Directive || t.Kind == syntax.StringLiteral) && !t.System &&
		(strings.Contains(t.Text, `"arch=`) || strings.Contains(t.Text, ",arch="))
}

// forcedMacros reads the preprocessor's output up to the marker that comes back to the source.
func forcedMacros(unit *syntax.Unit, expanded string) []string {
	var names []string
	source := ""
	for line := range strings.Lines(expanded) {
		if definition, ok := strings.CutPrefix(line, "#define "); ok {
			name := definition[:strings.IndexAny(definition+" ", " (\n")]
			if _, predefined := unit.Predefined[name]; !predefined {
				names = append(names, name)
			}
		} else if quote := strings.IndexByte(line, '"'); strings.HasPrefix(line, "# ") && quote > 0 {
			file := line[quote : strings.LastIndexByte(line, '"')+1]
			if file == source {
				break
			}
			source = cmp.Or(source, file)
		}
	}
	return names
}
