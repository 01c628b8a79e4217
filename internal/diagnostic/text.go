package diagnostic

import (
	"bytes"
	"iter"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
)

// Lines splits a source file into lines, without a byte-order mark or line ends.
func Lines(source []byte) []string {
	var lines []string
	for start, end := range LineBounds(source) {
		lines = append(lines, string(source[start:end]))
	}
	return lines
}

// LineBounds yields where the text of each line starts and ends. As for a compiler, LF, CRLF and CR all end a line.
func LineBounds(source []byte) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for rest := bytes.TrimPrefix(source, []byte("\uFEFF")); len(rest) > 0; {
			start, length := len(source)-len(rest), bytes.IndexAny(rest, "\r\n")
			if length < 0 {
				length = len(rest)
			}
			if !yield(start, start+length) {
				return
			}
			rest = bytes.TrimPrefix(bytes.TrimPrefix(rest[length:], []byte("\r")), []byte("\n"))
		}
	}
}

// Printable replaces what a terminal would obey instead of showing, and bytes that are not UTF-8.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Blanks returns white space that is as wide as the text, whatever the width of a tab.
func Blanks(text string) string {
	pieces := strings.Split(Printable(text), "\t")
	for i, piece := range pieces {
		pieces[i] = strings.Repeat(" ", uniseg.StringWidth(piece))
	}
	return strings.Join(pieces, "\t")
}
