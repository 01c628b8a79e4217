package dot

import (
	"cmp"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

var (
	htmlBreak = regexp.MustCompile(`(?i)<br\b[^<>]*>|</tr\s*>`)
	htmlTag   = regexp.MustCompile(`<[^<>]*>`)
	entity    = regexp.MustCompile(`&#?\w+;`)
	escape    = regexp.MustCompile(`(?s)\\.`)
)

// unquote returns the name that an ID stands for, however it is written.
func unquote(id string) string {
	switch {
	case strings.HasPrefix(id, `"`):
		return strings.ReplaceAll(id[1:len(id)-1], `\"`, `"`)
	case isHTML(id):
		return id[1 : len(id)-1]
	}
	return id
}

func isHTML(id string) bool { return strings.HasPrefix(id, "<") }

// lines returns those lines of a label, as Graphviz shows it, that have any text. names gives what the escapes \N, \T and
// \H stand for.
func lines(label string, names map[byte]string) (kept []string) {
	text := unquote(label)
	if isHTML(label) {
		text = htmlBreak.ReplaceAllString(strings.ReplaceAll(text, "\n", ""), "\n")
		text = html.UnescapeString(htmlTag.ReplaceAllString(text, ""))
	} else {
		text = escape.ReplaceAllStringFunc(entity.ReplaceAllStringFunc(text, html.UnescapeString), func(pair string) string {
			if strings.Contains("nlr", pair[1:]) {
				return "\n"
			}
			return cmp.Or(names[pair[1]], pair[1:])
		})
	}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			kept = append(kept, line)
		}
	}
	return kept
}

// isInvisible looks through the style, which is a list.
func (a attributes) isInvisible() bool {
	listed := strings.FieldsFunc(unquote(a["style"]), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	return slices.Contains(listed, "invis") || slices.Contains(listed, "invisible")
}
