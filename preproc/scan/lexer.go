// Package scan turns the preprocessor's output into tokens, and finds each token's true place in the user's files.
//
// Line markers give the file and the line. Columns, and what came from a macro, are recovered by matching each
// line's tokens with those of the original line, which works with any compiler.
package scan

import (
	"strings"

	"bist/preproc/syntax"
)

var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 0x80 || c == '_' || c == '$' || isDigit(byte(c)) || c|0x20 >= 'a' && c|0x20 <= 'z'
	}
	return table
}()

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isBlank(c byte) bool { return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == 0 }

// byteAt returns text[i], or 0 past the end.
func byteAt(text string, i int) byte {
	if i < len(text) {
		return text[i]
	}
	return 0
}

// token returns the kind and the end of the token that starts at text[start].
func token(text string, start int) (syntax.TokenKind, int) {
	c := text[start]
	switch {
	case isDigit(c) || c == '.' && isDigit(byteAt(text, start+1)):
		return syntax.Number, numberEnd(text, start)
	case c == '"' || c == '\'':
		return quoted(text, start)
	case wordBytes[c] || isUniversalName(text, start):
		end := wordEnd(text, start)
		if next := byteAt(text, end); next == '"' || next == '\'' {
			switch text[start:end] {
			case "L", "u", "U", "u8":
				return quoted(text, end)
			case "R", "LR", "uR", "UR", "u8R":
				if rawEnd, ok := rawStringEnd(text, end); ok {
					return syntax.StringLiteral, rawEnd
				}
			}
		}
		return syntax.Word, end
	}
	return syntax.Punctuator, start + punctuatorLength(text[start:])
}

func isUniversalName(text string, i int) bool {
	return text[i] == '\\' && byteAt(text, i+1)|0x20 == 'u'
}

func wordEnd(text string, i int) int {
	for i < len(text) && (wordBytes[text[i]] || isUniversalName(text, i)) {
		i++
	}
	return i
}

func numberEnd(text string, i int) int {
	for i++; i < len(text); i++ {
		c, exponent := text[i], text[i-1]|0x20
		signed := (c == '+' || c == '-') && (exponent == 'e' || exponent == 'p')
		if !wordBytes[c] && c != '.' && !signed && (c != '\'' || !wordBytes[byteAt(text, i+1)]) {
			break
		}
	}
	return i
}

// quoted scans a literal from its opening quote. One without its closing quote ends with the line.
func quoted(text string, open int) (syntax.TokenKind, int) {
	kind := syntax.StringLiteral
	if text[open] == '\'' {
		kind = syntax.CharLiteral
	}
	for i := open + 1; i < len(text); i++ {
		switch text[i] {
		case text[open]:
			return kind, i + 1
		case '\n':
			return kind, i
		case '\\':
			i += max(1, spliceLength(text, i)-1)
		}
	}
	return kind, len(text)
}

// rawStringEnd scans GNU C's R"tag(...)tag" from its opening quote.
func rawStringEnd(text string, open int) (int, bool) {
	const longestTag = 16
	tag, _, found := strings.Cut(text[open+1:min(len(text), open+2+longestTag)], "(")
	if text[open] != '"' || !found || strings.ContainsAny(tag, " )\\\n\"") {
		return 0, false
	}
	closing := ")" + tag + `"`
	length := strings.Index(text[open:], closing)
	return open + length + len(closing), length >= 0
}

// spliceLength returns the length of the backslash and line end at text[i], or 0 if there is none.
func spliceLength(text string, i int) int {
	if text[i] != '\\' {
		return 0
	}
	end := i + 1
	for end < len(text) && (isBlank(text[end]) || text[end] == '\r') {
		end++
	}
	if byteAt(text, end) != '\n' {
		return 0
	}
	return end + 1 - i
}

func punctuatorLength(text string) int {
	if len(text) >= 3 {
		switch text[:3] {
		case "...", "<<=", ">>=":
			return 3
		}
	}
	if len(text) >= 2 {
		switch text[:2] {
		case "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=", "/=", "%=", "&=",
			"^=", "|=", "##", "::", "<:", ":>", "<%", "%>", "%:":
			return 2
		}
	}
	return 1
}

// withoutDigraph returns a punctuator's usual spelling.
func withoutDigraph(punctuator string) string {
	switch punctuator {
	case "<:":
		return "["
	case ":>":
		return "]"
	case "<%":
		return "{"
	case "%>":
		return "}"
	case "%:":
		return "#"
	}
	return punctuator
}

// Nesting returns 1 for an opening bracket of any kind, -1 for a closing one, and otherwise 0.
func Nesting(text string) int {
	if len(text) == 1 {
		switch text[0] {
		case '(', '[', '{':
			return 1
		case ')', ']', '}':
			return -1
		}
	}
	return 0
}
