package scan

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"bist/internal/fspath"
	"bist/preproc/syntax"
)

// macroForm says how a name was defined, anywhere in the unit.
type macroForm uint8

const (
	objectLike macroForm = iota + 1
	functionLike
)

// reader follows the line markers of "cc -E -dD".
type reader struct {
	unit   *syntax.Unit
	dir    string
	files  map[string]int32
	macros map[string]macroForm
	// systemMacros holds those that a system header defined last; clang does not mark their expansions.
	systemMacros map[string]bool

	file, line int32
	system     bool
	pseudoFile string // "<built-in>" or "<command-line>" while the markers name one
}

// Tokens reads the output of "cc -E -dD", run in dir, into a unit that has its files, tokens and macros.
func Tokens(expanded, dir string) *syntax.Unit {
	r := &reader{
		unit:   &syntax.Unit{Tokens: make([]syntax.Token, 0, LikelyTokens(expanded)), Predefined: map[string]syntax.Macro{}},
		dir:    dir,
		files:  map[string]int32{},
		macros: map[string]macroForm{}, systemMacros: map[string]bool{},
	}
	r.read(expanded)
	align(r.unit, r.macros, r.systemMacros)
	markAssertions(r.unit.Tokens)
	return r.unit
}

// LikelyTokens guesses how many tokens a text has. Tables are far denser than code, and a slice of millions is dear to grow.
func LikelyTokens(text string) int { return len(text)/8 + 2*strings.Count(text, ",") }

func (r *reader) read(text string) {
	lineStart, spaced := 0, true
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c == '\n':
			r.line++
			i++
			lineStart, spaced = i, true
		case isBlank(c) || c == '\r':
			i++
			spaced = true
		case c == '#' && strings.TrimLeft(text[lineStart:i], " ") == "":
			end := directiveEnd(text, i)
			r.directive(strings.ReplaceAll(text[i:end], "\\\n", ""))
			i = end
		default:
			kind, end := token(text, i)
			r.add(kind, text[i:end], i-lineStart+1, spaced)
			i, spaced = end, false
		}
	}
}

// directiveEnd returns where a directive's last line ends. Only #embed, with its data, takes several.
func directiveEnd(text string, start int) int {
	for end := start; ; end++ {
		line, _, more := strings.Cut(text[end:], "\n")
		if end += len(line); !more || !strings.HasPrefix(text[start:], "#embed") || !strings.HasSuffix(line, `\`) {
			return end
		}
	}
}

func (r *reader) add(kind syntax.TokenKind, text string, column int, spaced bool) {
	if len(r.unit.Files) == 0 {
		r.enter("<input>", false)
	}
	line := r.line
	switch kind {
	case syntax.Punctuator:
		text = withoutDigraph(text)
	case syntax.StringLiteral, syntax.CharLiteral:
		r.line += int32(strings.Count(text, "\n"))
		text = strings.ReplaceAll(text, "\x00", `\000`)
	}
	r.unit.Tokens = append(r.unit.Tokens, syntax.Token{
		Text: text, Kind: kind, File: r.file, Line: line, Column: int32(column), Spaced: spaced, System: r.system,
	})
}

func (r *reader) directive(line string) {
	name, rest, _ := strings.Cut(strings.TrimLeft(line[1:], " "), " ")
	switch {
	case name == "define":
		r.define(rest)
	case name == "undef":
		if r.pseudoFile != "" {
			delete(r.unit.Predefined, rest)
		}
	case name != "" && isDigit(name[0]):
		r.marker(name, rest)
	case name != "":
		r.add(syntax.Directive, line, 1, true)
	}
}

func (r *reader) define(definition string) {
	end := wordEnd(definition, 0)
	name, macro := definition[:end], syntax.Macro{CommandLine: strings.HasPrefix(r.pseudoFile, "<command")}
	r.macros[name] = objectLike
	if _, clang := r.unit.Predefined["__clang__"]; clang {
		r.systemMacros[name] = r.system && r.pseudoFile == ""
	}
	if byteAt(definition, end) == '(' {
		r.macros[name] = functionLike
		macro.Params = definition[end : strings.IndexByte(definition, ')')+1]
	}
	if r.pseudoFile != "" {
		macro.Body = strings.TrimSpace(definition[end+len(macro.Params):])
		r.unit.Predefined[name] = macro
	}
}

// marker follows a line such as: # 12 "file.h" 1 3
func (r *reader) marker(number, rest string) {
	line, _ := strconv.Atoi(number)
	r.line = int32(line) - 1
	if !strings.HasPrefix(rest, `"`) {
		return
	}
	_, end := quoted(rest, 0)
	name, flags := string(Unescape(rest[1:max(1, end-1)])), strings.Fields(rest[end:])
	r.system, r.pseudoFile = slices.Contains(flags, "3"), ""
	switch {
	case name == "<built-in>" || name == "<command-line>" || name == "<command line>":
		r.pseudoFile = name
	case strings.HasSuffix(name, "//"): // the working directory, which -g adds
	default:
		r.enter(name, r.system && len(r.unit.Files) > 0)
	}
}

func (r *reader) enter(name string, system bool) {
	index, known := r.files[name]
	if !known {
		file := &syntax.File{Name: name, Path: fspath.From(r.dir, name), System: system}
		// A #line directive can name anything, such as a terminal.
		if !system {
			if info, err := os.Stat(file.Path); err == nil && info.Mode().IsRegular() {
				file.Text, _ = os.ReadFile(file.Path)
			}
		}
		index = int32(len(r.unit.Files))
		r.files[name] = index
		r.unit.Files = append(r.unit.Files, file)
	}
	r.file = index
}

// markAssertions finds the C library's assert, whatever macro wraps it, by the call that it makes on failure.
func markAssertions(tokens []syntax.Token) {
	for i := range tokens {
		if t := &tokens[i]; t.Expanded && (t.Text == "__assert_fail" || t.Text == "__assert_func") {
			first := enclosingDecision(tokens, i)
			for j, depth := first, 0; first >= 0 && j < len(tokens) && (j == first || depth > 0); j++ {
				depth += Nesting(tokens[j].Text)
				tokens[j].Asserted = true
			}
		}
	}
}

// enclosingDecision returns the parenthesis that opens the decision which leads to a token, or -1.
func enclosingDecision(tokens []syntax.Token, token int) int {
	depth, decided := 0, false
	for i := token - 1; i >= 0 && (depth < 0 || tokens[i].Expanded); i-- {
		text := tokens[i].Text
		depth += Nesting(text)
		decided = decided || depth == 0 && (text == "?" || text == "else" || text == "||")
		if depth > 0 && decided && text == "(" {
			return i
		}
		depth = min(depth, 0)
	}
	return -1
}
