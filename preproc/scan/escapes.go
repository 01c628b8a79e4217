package scan

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Unescape returns the bytes that the inside of a narrow literal stands for.
func Unescape(body string) []byte {
	if !strings.Contains(body, `\`) {
		return []byte(body)
	}
	var text []byte
	for _, unit := range CodeUnits(body, 1) {
		text = append(text, byte(unit))
	}
	return text
}

// CodeUnits returns the elements, of the given size in bytes, that the inside of a literal stands for.
func CodeUnits(body string, size int64) []int64 {
	var units []int64
	for body != "" {
		value, length, character := int64(body[0]), 1, false
		if body[0] == '\\' && len(body) > 1 {
			value, length, character = escape(body)
		} else if size > 1 {
			r, n := utf8.DecodeRuneInString(body)
			value, length, character = int64(r), n, true
		}
		body = body[length:]
		switch {
		case character && size == 1:
			for _, b := range utf8.AppendRune(nil, rune(value)) {
				units = append(units, int64(b))
			}
		case character && size == 2:
			for _, half := range utf16.AppendRune(nil, rune(value)) {
				units = append(units, int64(half))
			}
		default:
			units = append(units, value)
		}
	}
	return units
}

// escape reads the escape sequence that text starts with. A universal name is a character, still to be encoded.
func escape(text string) (value int64, length int, character bool) {
	const hex = "0123456789abcdefABCDEF"
	number := func(start, most, base int, digits string) (int64, int) {
		end := start
		for end < len(text) && end-start < most && strings.IndexByte(digits, text[end]) >= 0 {
			end++
		}
		n, _ := strconv.ParseUint(text[start:end], base, 64)
		return int64(n), end
	}
	switch c := text[1]; {
	case '0' <= c && c <= '7':
		value, length = number(1, 3, 8, hex[:8])
	case c == 'x':
		value, length = number(2, len(text), 16, hex)
	case c == 'u':
		value, length = number(2, 4, 16, hex)
	case c == 'U':
		value, length = number(2, 8, 16, hex)
	default:
		if i := strings.IndexByte("abeEfnrtv", c); i >= 0 {
			c = "\a\b\x1b\x1b\f\n\r\t\v"[i]
		}
		value, length = int64(c), 2
	}
	return value, length, text[1]|0x20 == 'u'
}
