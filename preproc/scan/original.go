package scan

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

// sourceToken is a token of a user's file as it is written, outside directives.
type sourceToken struct {
	text         string
	offset       int32
	line, column int32
	kind         syntax.TokenKind
	opensLine    bool // the first of a logical line
}

// sourceReader lexes a user's file, and notes its conditions and its comments to bist on the way.
type sourceReader struct {
	file      *syntax.File
	text      string
	tokens    []sourceToken
	line      int32
	lineStart int
	waiting   int // how many of the last comments stand alone and wait for their subject
}

func readOriginal(file *syntax.File) []sourceToken {
	r := &sourceReader{file: file, text: string(file.Text), line: 1}
	r.tokens = make([]sourceToken, 0, LikelyTokens(r.text))
	if strings.HasPrefix(r.text, "\ufeff") {
		r.lineStart = len("\ufeff")
	}
	for i := r.lineStart; i < len(r.text); {
		i = r.logicalLine(i)
	}
	slices.Sort(file.Conditions)
	file.Conditions = slices.Compact(file.Conditions)
	return r.tokens
}

func (r *sourceReader) logicalLine(i int) int {
	first, text := len(r.tokens), r.text
	for i < len(text) && text[i] != '\n' && text[i] != '\r' {
		var end int
		switch c, next := text[i], byteAt(text, i+1); {
		case isBlank(c):
			i++
			continue
		case c == '/' && (next == '*' || next == '/'):
			end = commentEnd(text, i)
			r.comment(i, end, len(r.tokens) == first)
		case spliceLength(text, i) > 0:
			end = i + spliceLength(text, i)
		default:
			end = r.token(i, len(r.tokens) == first)
		}
		i = r.advance(i, end)
	}
	if line := r.tokens[first:]; len(line) > 0 && line[0].text == "#" {
		r.directive(line[1:])
		r.tokens = r.tokens[:first]
	}
	return r.advance(i, min(i+1, len(text)))
}

func (r *sourceReader) token(start int, opensLine bool) int {
	kind, end := token(r.text, start)
	r.tokens = append(r.tokens, sourceToken{
		text: withoutDigraph(r.text[start:end]), offset: int32(start), line: r.line,
		column: int32(start - r.lineStart + 1), kind: kind, opensLine: opensLine,
	})
	for ; r.waiting > 0; r.waiting-- {
		r.file.Comments[len(r.file.Comments)-r.waiting].Subject = int(r.line)
	}
	return end
}

// advance counts the line ends in text[start:end], as compilers do: LF, CRLF or a lone CR.
func (r *sourceReader) advance(start, end int) int {
	for i := start; i < end; i++ {
		if c := r.text[i]; c == '\n' || c == '\r' && byteAt(r.text, i+1) != '\n' {
			r.line++
			r.lineStart = i + 1
		}
	}
	return end
}

func commentEnd(text string, start int) int {
	if text[start+1] == '*' {
		if length := strings.Index(text[start+2:], "*/"); length >= 0 {
			return start + length + len("/**/")
		}
		return len(text)
	}
	end := start
	for end < len(text) && text[end] != '\n' && text[end] != '\r' {
		end += max(1, spliceLength(text, end))
	}
	return end
}

func (r *sourceReader) comment(start, end int, alone bool) {
	at := strings.Index(r.text[start:end], "bist:")
	if at < 0 {
		return
	}
	r.file.Comments = append(r.file.Comments, syntax.Comment{
		Text: strings.TrimSpace(strings.TrimSuffix(r.text[start+at:end], "*/")),
		Line: int(r.line), Column: start - r.lineStart + 1, Subject: int(r.line),
	})
	if alone {
		r.waiting++
	}
}

func (r *sourceReader) directive(tokens []sourceToken) {
	if len(tokens) == 0 || !strings.HasPrefix(strings.TrimPrefix(tokens[0].text, "el"), "if") {
		return
	}
	for _, t := range tokens[1:] {
		if t.kind == syntax.Word && t.text != "defined" {
			r.file.Conditions = append(r.file.Conditions, t.text)
		}
	}
}
