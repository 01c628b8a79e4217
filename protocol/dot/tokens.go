package dot

import (
	"regexp"
	"strings"
)

// token is a name of the text. The parser's tree has no positions, so it is walked in step with these.
type token struct {
	text string
	line int
}

var tokenPattern = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|#[^\n]*|"(?:[^"\\]|\\.)*"|<(?:[^<>]|<[^<>]*>)*>|` +
	`[A-Za-z_[:^ascii:]][\w[:^ascii:]]*|-?(?:\.\d+|\d+\.?\d*)`)

func tokensOf(text string) (tokens []token) {
	line, counted := 1, 0
	for _, at := range tokenPattern.FindAllStringIndex(text, -1) {
		line += strings.Count(text[counted:at[0]], "\n")
		counted = at[0]
		tokens = append(tokens, token{strings.ReplaceAll(text[at[0]:at[1]], "\\\n", ""), line})
	}
	return tokens
}

// joinStrings turns "a" + "b", which the parser does not know, into one string on the same lines.
func joinStrings(text string) string {
	var joined strings.Builder
	copied, stringEnd := 0, -1
	for _, at := range tokenPattern.FindAllStringIndex(text, -1) {
		if text[at[0]] != '"' {
			continue
		}
		if between := text[max(stringEnd, 0):at[0]]; stringEnd > 0 && strings.TrimSpace(between) == "+" {
			joined.WriteString(text[copied:stringEnd-1] + strings.Repeat("\\\n", strings.Count(between, "\n")))
			copied = at[0] + 1
		}
		stringEnd = at[1]
	}
	return joined.String() + text[copied:]
}

// pass moves beyond the next use of a name and returns its line.
func (d *drawing) pass(name string) int {
	for i := 0; name != "" && i < len(d.tokens); i++ {
		if t := d.tokens[i]; t.text == name {
			d.tokens = d.tokens[i+1:]
			return t.line
		}
	}
	return 1
}
