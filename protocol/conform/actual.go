package conform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// actual spells all that came in this step.
func (x *exchange) actual() string {
	var parts []string
	for _, connection := range x.Connections() {
		var data []byte
		var names, words []string
		closed := false
		for _, event := range x.received {
			if event.Connection == connection {
				data, closed = append(data, event.Data...), closed || event.Closed
			}
		}
		if names = x.Recognise(connection, data[:min(len(data), shownBytes)]); names != nil {
			words = append(words, strings.Join(names, ",")+"  "+spell(data))
		} else if data != nil {
			words = append(words, spell(data))
		}
		if closed {
			words = append(words, "closed")
		}
		if words != nil && connection != "" {
			words[0] = connection + ": " + words[0]
		}
		if words != nil {
			parts = append(parts, strings.Join(words, ", then "))
		}
	}
	nothing := "silence"
	if x.calls && x.received == nil && x.session.IsOpen("") {
		nothing = fmt.Sprint("the call did not return within ", x.Timeout)
	} else if !slices.ContainsFunc(x.Connections(), x.session.IsOpen) {
		nothing = "silence, as nothing is open"
	}
	return cmp.Or(strings.Join(parts, "; "), nothing)
}

const shownBytes = 256

// spell quotes text, and writes anything else in hex.
func spell(data []byte) string {
	more := ""
	if len(data) > shownBytes {
		data, more = data[:shownBytes], fmt.Sprintf(" and %d more bytes", len(data)-shownBytes)
	}
	if utf8.Valid(data) && !slices.ContainsFunc(data, func(b byte) bool { return b < ' ' && !strings.ContainsRune("\t\r\n", rune(b)) }) {
		return fmt.Sprintf("%q%s", data, more)
	}
	return fmt.Sprintf("[% x]%s", data, more)
}
