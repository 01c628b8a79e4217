package cflags

import (
	"os"
	"strings"

	"bist/internal/fspath"
)

// deepestResponse bounds response files that name each other.
const deepestResponse = 16

// Expand replaces each @FILE with the words in the file. As in gcc, one that cannot be read stays as it is.
func Expand(words []string, dir string) []string { return expand(words, dir, 0) }

func expand(words []string, dir string, depth int) []string {
	var expanded []string
	for _, word := range words {
		if path, ok := strings.CutPrefix(word, "@"); ok && depth < deepestResponse {
			if text, err := os.ReadFile(fspath.From(dir, path)); err == nil {
				expanded = append(expanded, expand(responseWords(text), dir, depth+1)...)
				continue
			}
		}
		expanded = append(expanded, word)
	}
	return expanded
}

// responseWords splits as gcc does. Unlike in a shell, a backslash escapes any byte, within any quotes.
func responseWords(text []byte) []string {
	var words []string
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word, started = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, started = c, true
		case quote == 0 && strings.IndexByte(" \t\r\n\f\v", c) >= 0:
			if started {
				words = append(words, string(word))
			}
			word, started = word[:0], false
		default:
			word, started = append(word, c), true
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words
}

// Response returns the text of a response file that holds the words.
func Response(words []string) []byte {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	var text []byte
	for _, word := range words {
		text = append(text, `"`+escaper.Replace(word)+"\"\n"...)
	}
	return text
}
