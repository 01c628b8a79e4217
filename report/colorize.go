package report

import (
	"bytes"
	"strings"
	"text/scanner"
)

// style is how a byte of source is shown: one of the kinds of token, and perhaps some flags.
type style uint8

const (
	plain style = iota
	keyword
	typeName
	literal
	number
	comment
	directive

	inCondition style = 8
	inMiss      style = 16
)

func (s style) classes() string {
	classes := [...]string{keyword: "k", typeName: "t", literal: "s", number: "n", comment: "c", directive: "d"}[s%inCondition]
	switch {
	case s&inMiss != 0:
		return classes + " um"
	case s&inCondition != 0:
		return classes + " u"
	}
	return classes
}

var wordStyles = func() map[string]style {
	styles := map[string]style{}
	for kind, words := range map[style]string{
		keyword: `alignas alignof asm auto break case const constexpr continue default do else enum extern for goto if inline
			register restrict return sizeof static static_assert struct switch thread_local typedef typeof union volatile while
			_Alignas _Alignof _Atomic _Generic _Noreturn _Static_assert _Thread_local`,
		typeName: "bool char double float int long short signed unsigned void FILE _Bool _Complex",
		number:   "NULL false nullptr true",
	} {
		for word := range strings.FieldsSeq(words) {
			styles[word] = kind
		}
	}
	return styles
}()

// colorize returns the style of each byte of a C source. The standard scanner is near enough to C for that, and many
// times as fast as the highlighters that work by regular expressions.
func colorize(source []byte) []style {
	styles := make([]style, len(source))
	var s scanner.Scanner
	s.Init(bytes.NewReader(bytes.ReplaceAll(source, []byte("\r"), []byte("\n"))))
	s.Mode = scanner.ScanIdents | scanner.ScanFloats | scanner.ScanChars | scanner.ScanStrings | scanner.ScanComments
	s.Error = func(*scanner.Scanner, string) {}
	var before rune
	line, opensLine := 0, false
	for token := s.Scan(); token != scanner.EOF; before, token = token, s.Scan() {
		start, end := s.Offset, s.Pos().Offset
		kind := plain
		switch word := source[start:end]; {
		case token == '#' && s.Line > line, token == scanner.Ident && before == '#' && opensLine:
			kind = directive
		case token == scanner.Int, token == scanner.Float, token == scanner.Ident && start > 0 && styles[start-1] == number:
			kind = number
		case token == scanner.Ident && bytes.HasSuffix(word, []byte("_t")):
			kind = typeName
		case token == scanner.Ident:
			kind = wordStyles[string(word)]
		case token == scanner.Char, token == scanner.String:
			kind = literal
		case token == scanner.Comment:
			kind = comment
		}
		for i := start; i < end; i++ {
			styles[i] = kind
		}
		line, opensLine = s.Line, s.Line > line
	}
	return styles
}
