package tree

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"bist/instrument/testmode"
	"bist/preproc/syntax"
)

// refused is the macro that a guard defines when the build does not suit the text.
const refused = "BIST_REFUSED"

// targetMacros tell the compiler and the ABI.
var targetMacros = []string{
	"__GNUC__", "__clang_major__",
	"__x86_64__", "__i386__", "__aarch64__", "__arm__", "__riscv", "__powerpc__", "__s390__", "__mips__",
	"__SIZEOF_POINTER__", "__SIZEOF_LONG__", "__SIZEOF_LONG_DOUBLE__", "__SIZEOF_WCHAR_T__", "__CHAR_UNSIGNED__",
	"__BYTE_ORDER__",
}

// unguarded matches bist's own macros, those that follow the flags which a build is free to change, and the
// preprocessor's operators and moving values, which are defined without being listed.
var unguarded = regexp.MustCompile(`^(BIST_TEST|__BIST__|_FORTIFY_SOURCE|_Pragma|true|false|__(has|is|building)_\w+|` +
	`__(OPTIMIZE|OPTIMIZE_SIZE|NO_INLINE|PIC|pic|PIE|pie|LINE|FILE|FILE_NAME|BASE_FILE|COUNTER|INCLUDE_LEVEL|DATE|TIME|TIMESTAMP|VA_OPT|VA_ARGS)__)$`)

var decimal = regexp.MustCompile(`^-?\d{1,18}[uUlL]*$`)

// guardedNames returns the macros whose state at the start of a compilation shaped the text.
func guardedNames(text *testmode.Text) []string {
	unit := text.Unit
	names := append([]string{"NDEBUG"}, targetMacros...)
	for _, file := range unit.Files {
		names = append(names, file.Conditions...)
	}
	for name, macro := range unit.Predefined {
		if macro.CommandLine && !strings.HasPrefix(name, "__GCC_") { // clang passes one of these to itself
			names = append(names, name)
		}
	}
	if unit.Target.Long.Size < 8 {
		names = append(names, "_FILE_OFFSET_BITS", "_TIME_BITS")
	}
	if slices.ContainsFunc(slices.Collect(maps.Values(unit.Symbols)), dependsOnFeatures) {
		names = append(names, "_GNU_SOURCE", "_DEFAULT_SOURCE", "_BSD_SOURCE", "_POSIX_C_SOURCE", "_XOPEN_SOURCE")
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool {
		return unguarded.MatchString(name) || slices.Contains(text.Forced, name)
	})
}

// dependsOnFeatures reports whether a feature-test macro could declare a function, or declare another in its place.
func dependsOnFeatures(symbol *syntax.Symbol) bool {
	return symbol.Implicit && !strings.HasPrefix(symbol.Name, "__") ||
		symbol.System && slices.Contains([]string{"strerror_r", "basename", "getopt", "signal"}, symbol.Name)
}

// guard returns directives that stop a build whose macros are not those that the text was made with.
func guard(text *testmode.Text) string {
	var chain, spellings strings.Builder
	chain.WriteString("#if 0\n")
	refuse := func(condition, state string) {
		fmt.Fprintf(&chain, "#elif %s\n#error %s\n#define %s\n", condition, complaint(state), refused)
	}
	for _, name := range guardedNames(text) {
		macro, defined := text.Unit.Predefined[name]
		state := "with " + name + macro.Params + "=" + macro.Body
		if slices.Contains(targetMacros, name) {
			state = "for another compiler or target (" + name + " differs)"
		} else if !defined {
			state = "without " + name
		}
		switch {
		case !defined:
			refuse("defined "+name, state)
		case macro.Params == "" && (decimal.MatchString(macro.Body) || name == "__BYTE_ORDER__"):
			refuse(fmt.Sprintf("!defined %s || %[1]s + 0 != %s", name, macro.Body), state)
		default:
			refuse("!defined "+name, state)
		}
		// #if compares numbers only.
		if macro.CommandLine && !strings.Contains(macro.Body, "#") && !strings.Contains(macro.Params, "...") &&
			strings.Count(macro.Body, "(") == strings.Count(macro.Body, ")") {
			fmt.Fprintf(&spellings, "BIST_SAME(__builtin_strcmp(BIST_SPELLING(%s%s), BIST_SPELLING(%s)) == 0, %s);\n",
				name, macro.Params, macro.Body, complaint(state))
		}
	}
	if spellings.Len() > 0 {
		// With a forced header, the C library may have put a macro in the keyword's place.
		fmt.Fprintf(&chain, "#else\n#undef _Static_assert\n#define BIST_SAME __extension__ _Static_assert\n"+
			"#define BIST_QUOTED(...) #__VA_ARGS__\n#define BIST_SPELLING(...) BIST_QUOTED(__VA_ARGS__)\n%s"+
			"#undef BIST_SAME\n#undef BIST_QUOTED\n#undef BIST_SPELLING\n", &spellings)
	}
	return chain.String() + "#endif\n"
}

// complaint returns a refusal's message, as a string literal.
func complaint(state string) string {
	plain := strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' || strings.ContainsRune(`"'\?`, r) {
			return -1
		}
		return r
	}, state)
	return `"this file was instrumented ` + plain + `: rerun bist instrument with the compiler and the flags of this build"`
}
