// Package cflags takes apart the command line of gcc or clang.
package cflags

import (
	"path/filepath"
	"slices"
	"strings"
)

// Role says what an argument is for.
type Role uint8

// The roles.
const (
	Compile    Role = iota // anything not listed below: it may matter to every stage
	Preprocess             // -I, -D, -include and their kin
	Depend                 // -MD and its kin: a dependency file on the side
	Trace                  // -v, -H, -P, -save-temps: they show the compiler's work, or change how it is shown
	Link                   // -l, -L, -Wl, -shared: only the linker cares
	Stage                  // -c, -S, -E: where the compiler stops
	Output                 // -o
	Language               // -x
	Input                  // a file
)

// Argument is an option with its value, or a file.
type Argument struct {
	Words []string // as they were given
	Role  Role
	// Option is the option's name, and Value its value or the file's name. Only known options are split.
	Option, Value string
	// Language is the -x that governs an Input, or "" where its suffix does.
	Language string
}

// Line is a compiler's arguments, without the compiler.
type Line []Argument

// Parse takes the arguments apart. Response files must have been expanded.
func Parse(words []string) Line {
	var line Line
	language := ""
	for len(words) > 0 {
		argument := first(words)
		words = words[len(argument.Words):]
		switch argument.Role {
		case Language:
			language = strings.TrimPrefix(argument.Value, "none")
		case Input:
			argument.Language = language
		}
		line = append(line, argument)
	}
	return line
}

func first(words []string) Argument {
	word := words[0]
	argument := Argument{Words: words[:1], Option: word}
	if word == "-" || !strings.HasPrefix(word, "-") {
		return Argument{Words: words[:1], Role: Input, Value: word}
	}
	if name, value, attached := strings.Cut(word, "="); longOptions[name] != "" {
		short := append([]string{longOptions[name]}, words[1:min(2, len(words))]...)
		if attached {
			short = []string{longOptions[name], value}
		}
		if argument = first(short); attached {
			argument.Words = words[:1]
		} else {
			argument.Words = words[:len(argument.Words)]
		}
		return argument
	}
	if role, known := plainOptions[word]; known {
		argument.Role = role
		return argument
	}
	// CMake hands clang a precompiled header this way.
	if len(words) >= 4 && word == "-Xclang" && words[2] == "-Xclang" {
		switch words[1] {
		case "-include":
			return Argument{Words: words[:4], Role: Preprocess, Option: word}
		case "-include-pch": // it would keep the header's text out of the preprocessor's output
			return Argument{Words: words[:4], Role: Trace, Option: word}
		}
	}
	for _, option := range valueOptions {
		value, matches := strings.CutPrefix(word, option.name)
		switch {
		case matches && value == "" && option.form != joined && len(words) > 1:
			return Argument{Words: words[:2], Role: option.role, Option: option.name, Value: words[1]}
		case matches && value != "" && option.form != separate:
			return Argument{Words: words[:1], Role: option.role, Option: option.name, Value: value}
		}
	}
	return argument
}

// IsC reports whether the argument is a C source that has not been preprocessed.
func (a Argument) IsC() bool {
	return a.Role == Input && (a.Language == "c" || a.Language == "" && filepath.Ext(a.Value) == ".c")
}

// Words returns the words of the arguments that have one of the roles, in order.
func (l Line) Words(roles ...Role) []string {
	var words []string
	for _, argument := range l {
		if slices.Contains(roles, argument.Role) {
			words = append(words, argument.Words...)
		}
	}
	return words
}

// SourceFlags returns the flags that decide what a source means.
func (l Line) SourceFlags() []string { return l.Words(Compile, Preprocess) }

// Has reports whether any of the options is given.
func (l Line) Has(options ...string) bool {
	return slices.ContainsFunc(l, func(a Argument) bool { return slices.Contains(options, a.Option) })
}

// Incomplete reports whether the line ends with an option that lacks its value.
func (l Line) Incomplete() bool {
	return len(l) > 0 && len(first(append(slices.Clone(l[len(l)-1].Words), "")).Words) > len(l[len(l)-1].Words)
}

// Value returns the value that an option was last given, or "".
func (l Line) Value(option string) string {
	for _, argument := range slices.Backward(l) {
		if argument.Option == option {
			return argument.Value
		}
	}
	return ""
}

// Without returns the line less the arguments that match.
func (l Line) Without(matches func(Argument) bool) Line {
	return slices.DeleteFunc(slices.Clone(l), matches)
}

// All returns every word.
func (l Line) All() []string {
	var words []string
	for _, argument := range l {
		words = append(words, argument.Words...)
	}
	return words
}

// Feature reports whether -fNAME is in force. The last of it and -fno-NAME wins; without either, usual does.
func (l Line) Feature(name string, usual bool) bool {
	for _, argument := range slices.Backward(l) {
		if argument.Option == "-f"+name || argument.Option == "-fno-"+name {
			return argument.Option == "-f"+name
		}
	}
	return usual
}
