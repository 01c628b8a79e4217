// Package syntax is bist's own view of a C translation unit: the preprocessed tokens, each with its true place in
// the user's files, and a small typed tree whose nodes are spans of those tokens.
//
// Nothing here depends on the parser. The tree drops parentheses and leaves conversions implicit.
package syntax

import (
	"slices"
	"strings"

	"bist/internal/finding"
)

// File is a source file or header that contributed to a unit.
type File struct {
	Name   string // as the compiler spelled it
	Path   string // absolute and clean
	System bool
	// Text is the file's content when it was read. It is nil for system headers, and where a #line directive
	// names a file that does not exist.
	Text []byte
	// Comments holds the comments that speak to bist: those that contain "bist:".
	Comments []Comment
	// Conditions holds the identifiers in the file's #if, #ifdef and #elif lines, taken or not.
	Conditions []string
}

// Comment is a comment in a user's file.
type Comment struct {
	Text         string // from "bist:" on, without the comment's closing mark
	Line, Column int
	// Subject is the line that the comment is about: its own, or the next with code if it stands alone.
	Subject int
}

// Macro is a macro's definition.
type Macro struct {
	Params      string // with the parentheses; empty for an object-like macro
	Body        string
	CommandLine bool // from -D, not built into the compiler
}

// TokenKind classifies a token.
type TokenKind uint8

// The token kinds.
const (
	Word TokenKind = iota // an identifier or a keyword
	Number
	CharLiteral
	StringLiteral
	Punctuator
	Directive // a whole #pragma or #ident line
)

// Token is one token of the preprocessed text.
type Token struct {
	Text string
	// Symbol is the object or function that an identifier refers to. It is nil in declarators.
	Symbol *Symbol
	File   int32 // index into Unit.Files
	Line   int32
	// Column counts bytes from 1, after any byte-order mark. A token that a macro made has the place of the
	// outermost macro's name; a macro's argument keeps its own place where that can be told.
	Column int32
	// Offset and End bound the token, or the macro call that made it, in File.Text. Both are 0 where unknown.
	Offset, End int32
	Kind        TokenKind
	Spaced      bool // white space precedes it
	// Expanded marks a token that is not written at its place: it came from a macro's body.
	Expanded bool
	// Asserted marks a token within the expansion of assert(...).
	Asserted bool
	// System marks a token of a system header, or of the body of a macro that one defines.
	System bool
}

// Span is a run of tokens, both ends included.
type Span struct{ First, Last int }

// Contains reports whether the token lies within the span.
func (s Span) Contains(token int) bool { return s.First <= token && token <= s.Last }

// Unit is one translation unit.
type Unit struct {
	Files  []*File // Files[0] is the main source
	Tokens []Token
	// Declarations holds the file-scope declarations of the project's own files, in order.
	Declarations []*Stmt
	// Functions holds the readable function definitions of the project's own files, in order.
	Functions []*Function
	// Unreadable lists what the front end had to leave out. Those tokens pass through unchanged.
	Unreadable []Unreadable
	// Symbols holds the file-scope objects and functions that the project's code declares or uses, by name.
	Symbols map[string]*Symbol
	Target  Target
	// Predefined holds the macros that were defined before the first line.
	Predefined map[string]Macro
	Spares     Spares
}

// Spares holds the headers' declarations and inline functions that mean nothing to the compiler unless they are named.
type Spares struct {
	Spans []Span // in order
	// Declaring returns the indexes of the spans that may declare a name or a tag.
	Declaring func(name string) []int32
}

// Unreadable is a function or declaration that the front end could not read.
type Unreadable struct {
	Span
	Function string // empty for a declaration
	Token    int    // where reading failed
	Reason   string
}

// FileOf returns the file that a token stands in.
func (u *Unit) FileOf(token int) *File { return u.Files[u.Tokens[token].File] }

// Position returns a token's place, with the file's absolute path.
func (u *Unit) Position(token int) finding.Position {
	t := &u.Tokens[token]
	return finding.Position{File: u.Files[t.File].Path, Line: int(t.Line), Column: int(t.Column)}
}

// Expansion returns a span's preprocessed text, on one line.
func (u *Unit) Expansion(s Span) string {
	var text strings.Builder
	for i := s.First; i <= s.Last; i++ {
		t := &u.Tokens[i]
		if t.Kind == Directive {
			continue
		}
		if t.Spaced && i > s.First {
			text.WriteByte(' ')
		}
		text.WriteString(t.Text)
	}
	return text.String()
}

// Spelling returns a span's text for messages: as the source spells it where the span is written out there,
// macro calls and all, and otherwise as it was expanded. A very long one is cut short.
func (u *Unit) Spelling(s Span) string {
	const most = 400
	if s.Last-s.First > most {
		return u.Expansion(Span{s.First, s.First + most/10}) + " ..."
	}
	if source, ok := u.source(s); ok {
		return strings.Join(strings.Fields(strings.ReplaceAll(string(source), "\\\n", "")), " ")
	}
	return u.Expansion(s)
}

// source returns the piece of a user's file that expands to just this span.
func (u *Unit) source(s Span) ([]byte, bool) {
	if s.Last < s.First {
		return nil, false
	}
	for u.sameCall(s.First-1, s.Last+1) && u.Tokens[s.First-1].Text == "(" && u.Tokens[s.Last+1].Text == ")" &&
		(u.Tokens[s.First].Expanded || u.Tokens[s.Last].Expanded || u.hasExpansion(s)) {
		s = Span{s.First - 1, s.Last + 1}
	}
	first, last := &u.Tokens[s.First], &u.Tokens[s.Last]
	if first.End == 0 || u.sameCall(s.First-1, s.First) || u.sameCall(s.Last, s.Last+1) {
		return nil, false
	}
	for i := s.First; i <= s.Last; i++ {
		if t := &u.Tokens[i]; t.File != first.File || t.Offset < first.Offset || t.End > last.End {
			return nil, false
		}
	}
	return u.Files[first.File].Text[first.Offset:last.End], true
}

func (u *Unit) hasExpansion(s Span) bool {
	return slices.ContainsFunc(u.Tokens[s.First:s.Last+1], func(t Token) bool { return t.Expanded })
}

// sameCall reports whether one macro call made both tokens.
func (u *Unit) sameCall(i, j int) bool {
	if i < 0 || j >= len(u.Tokens) {
		return false
	}
	a, b := &u.Tokens[i], &u.Tokens[j]
	return a.Expanded && b.Expanded && a.File == b.File && a.Offset == b.Offset
}
