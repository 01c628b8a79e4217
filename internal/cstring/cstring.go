// Package cstring spells text as C.
package cstring

import "strconv"

// Quote returns a string literal that no trigraph or character set can change.
func Quote(text string) string {
	literal := append(make([]byte, 0, len(text)+len(text)/8+2), '"')
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '?' && i > 0 && text[i-1] == '?':
			literal = append(literal, '\\', c)
		case c == '\n':
			literal = append(literal, `\n`...)
		case c == '\t':
			literal = append(literal, `\t`...)
		case c >= ' ' && c <= '~':
			literal = append(literal, c)
		case i+1 < len(text) && text[i+1] >= '0' && text[i+1] <= '9':
			literal = append(literal, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		default:
			literal = strconv.AppendUint(append(literal, '\\'), uint64(c), 8)
		}
	}
	return string(append(literal, '"'))
}
