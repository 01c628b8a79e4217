package dot

import (
	"html"
	"regexp"
	"strings"

	"bist/protocol/model"
)

// symbols is one input with its output.
type symbols struct{ input, output string }

var (
	htmlBreak = regexp.MustCompile(`(?i)<br\s*/?>`)
	htmlTag   = regexp.MustCompile(`<[^<>]*>`)
	entity    = regexp.MustCompile(`&#?\w+;`)
	lineBreak = regexp.MustCompile(`\\[nlr]|\n`)
)

// lines returns the lines of a label that have any text.
func lines(label string) []string {
	var parts []string
	if strings.HasPrefix(label, "<") {
		for _, part := range htmlBreak.Split(label[1:len(label)-1], -1) {
			parts = append(parts, html.UnescapeString(htmlTag.ReplaceAllString(part, "")))
		}
	} else {
		for i, piece := range strings.Split(entity.ReplaceAllStringFunc(unquote(label), html.UnescapeString), `\\`) {
			split := lineBreak.Split(piece, -1)
			if i > 0 {
				parts[len(parts)-1] += `\` + split[0]
				split = split[1:]
			}
			parts = append(parts, split...)
		}
	}
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return kept
}

// mealyLabel reads "input/output", once a line. It returns nil for a label of any other form.
func mealyLabel(label string) []symbols {
	parts := lines(label)
	var pairs []symbols
	for _, part := range parts {
		if pair, ok := cutSlash(part); ok {
			pairs = append(pairs, pair)
		}
	}
	switch {
	case len(pairs) == len(parts):
		return pairs
	case len(pairs) == 0 && len(parts) == 2 && strings.HasPrefix(label, "<"):
		// LearnLib's merged edges: <a | b<br />output>.
		for input := range strings.SplitSeq(parts[0], " | ") {
			pairs = append(pairs, symbols{strings.TrimSpace(input), parts[1]})
		}
		return pairs
	case len(pairs) == 1:
		pair, ok := cutSlash(strings.Join(parts, " "))
		if ok {
			return []symbols{pair}
		}
	}
	return nil
}

// cutSlash prefers a slash between spaces, so that symbols such as "GET /index" can hold one.
func cutSlash(text string) (symbols, bool) {
	input, output, found := strings.Cut(text, " / ")
	if !found {
		input, output, found = strings.Cut(text, "/")
	}
	pair := symbols{strings.TrimSpace(input), orSilence(output)}
	return pair, found && pair.input != ""
}

// mooreOutput reads a state's output from "{ name | output }", "name|output" or "name / output".
func mooreOutput(n *node) (string, bool) {
	text := strings.Join(lines(n.attributes["label"]), " ")
	if strings.HasPrefix(text, "{") {
		text = strings.TrimSuffix(text[1:], "}")
	}
	if _, output, found := strings.Cut(text, "|"); found {
		return orSilence(output), true
	}
	pair, found := cutSlash(text)
	return pair.output, found
}

func orSilence(output string) string {
	if output = strings.TrimSpace(output); output != "" {
		return output
	}
	return model.Silence
}
