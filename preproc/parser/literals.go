package parser

import (
	"math"
	"strconv"
	"strings"

	"bist/preproc/scan"
	"bist/preproc/syntax"
)

// constant fills in a number, a character or one of C23's constant keywords.
func (l *lowering) constant(e *syntax.Expr) {
	e.Kind, e.Type, e.IsConst = syntax.IntConst, l.target.Int, true
	switch t := &l.unit.Tokens[e.First]; {
	case t.Text == "(": // a static compound literal, which must stay where it is
		e.Kind, e.Type, e.IsConst = syntax.Other, syntax.OpaqueType, false
		l.pin(e.Span)
	case e.Last > e.First: // a whole table
		e.IsConst = false
	case t.Kind == syntax.Number:
		l.number(e, strings.ToLower(strings.ReplaceAll(t.Text, "'", "")))
	case t.Kind == syntax.CharLiteral:
		l.character(e, t.Text)
	case t.Kind == syntax.Directive:
		e.IsConst = false
	case t.Text == "nullptr":
		e.Type = l.variant(l.target.VoidPointer)
		e.Type.Name = "nullptr_t"
	default:
		e.Type, e.Value = l.target.Bool, syntax.Truth(t.Text == "true")
	}
}

func (l *lowering) number(e *syntax.Expr, text string) {
	hex := strings.HasPrefix(text, "0x")
	if hex && strings.Contains(text, "p") || !hex && strings.ContainsAny(text, ".e") {
		l.real(e, text)
		return
	}
	digits := strings.TrimRight(text, "ul")
	value, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		e.Type, e.IsConst = syntax.OpaqueType, false
		return
	}
	suffix, decimal := text[len(digits):], digits[0] != '0'
	unsigned := strings.Contains(suffix, "u")
	e.Value, e.Type = int64(value), syntax.OpaqueType
	for _, name := range []string{"int", "long", "long long"}[min(2, strings.Count(suffix, "l")):] {
		most := uint64(math.MaxUint64) >> (64 - 8*l.target.Basic[name].Size)
		switch {
		case !unsigned && value <= most/2:
			e.Type = l.target.Basic[name]
			return
		case (unsigned || !decimal) && value <= most:
			e.Type = l.target.Basic["unsigned "+name]
			return
		}
	}
	e.IsConst = false
}

func (l *lowering) real(e *syntax.Expr, text string) {
	e.Kind, e.IsConst, e.Type = syntax.FloatConst, false, l.target.Double
	if digits, ok := strings.CutSuffix(text, "f"); ok {
		text, e.Type = digits, l.target.Basic["float"]
	} else if digits, ok := strings.CutSuffix(text, "l"); ok {
		text, e.Type = digits, l.target.Basic["long double"]
	}
	var err error
	if e.Real, err = strconv.ParseFloat(text, 64); err != nil && !math.IsInf(e.Real, 0) {
		e.Type = syntax.OpaqueType
	}
}

// elementType returns the type of the elements of a literal with a prefix.
func (l *lowering) elementType(prefix string) *syntax.Type {
	switch prefix {
	case "L":
		return macroType(l.unit, l.target.Basic, "__WCHAR_TYPE__")
	case "u":
		return macroType(l.unit, l.target.Basic, "__CHAR16_TYPE__")
	case "U":
		return macroType(l.unit, l.target.Basic, "__CHAR32_TYPE__")
	case "u8":
		if l.c23 {
			return l.target.Basic["unsigned char"]
		}
	}
	return l.target.Char
}

func (l *lowering) character(e *syntax.Expr, text string) {
	prefix, body, _ := strings.Cut(text, "'")
	element := l.elementType(prefix)
	units := scan.CodeUnits(strings.TrimSuffix(body, "'"), element.Size)
	if prefix != "" {
		e.Type = element
	}
	if e.IsConst = len(units) == 1; e.IsConst {
		e.Value = element.Wrap(units[0])
	}
}

func (l *lowering) stringLiteral(e *syntax.Expr) {
	tokens := l.unit.Tokens[e.First : e.Last+1]
	element := l.target.Char
	for _, t := range tokens {
		if prefix := strings.TrimSuffix(t.Text[:strings.IndexByte(t.Text, '"')], "R"); prefix != "" {
			element = l.elementType(prefix)
		}
	}
	length := 1
	for _, t := range tokens {
		prefix, body, _ := strings.Cut(strings.TrimSuffix(t.Text, `"`), `"`)
		if tag, rest, found := strings.Cut(body, "("); found && strings.HasSuffix(prefix, "R") {
			body = strings.ReplaceAll(strings.TrimSuffix(rest, ")"+tag), `\`, `\\`)
		}
		if element.Size == 1 {
			e.Text += string(scan.Unescape(body))
		} else {
			length += len(scan.CodeUnits(body, element.Size))
		}
	}
	e.Kind, e.Type = syntax.StringConst, sizedArray(element, int64(length+len(e.Text)))
}
