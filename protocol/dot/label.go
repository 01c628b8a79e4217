package dot

import (
	"regexp"
	"strings"

	"bist/protocol/model"
)

// symbols is one input with its output.
type symbols struct{ input, output string }

// mealyLabel reads "input/output", once a line. It returns nil for a label of any other form.
func mealyLabel(e edge) []symbols {
	parts := e.text
	var pairs []symbols
	for _, part := range parts {
		if pair, ok := cutSlash(part); ok {
			pairs = append(pairs, pair)
		}
	}
	switch {
	case len(pairs) == len(parts):
		return pairs
	case len(pairs) == 0 && len(parts) == 2 && isHTML(e.label):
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

// recordPort matches the name that may open a field of a record.
var recordPort = regexp.MustCompile(`([{|"]\s*)<[^<>|]*>`)

// mooreOutput reads a state's output from "{ name | output }", "name|output" or "name / output".
func mooreOutput(n *node) (string, bool) {
	label := n.attributes["label"]
	if strings.HasSuffix(unquote(n.attributes["shape"]), "record") && !isHTML(label) {
		label = recordPort.ReplaceAllString(label, "$1")
	}
	text := strings.Join(lines(label, map[byte]string{'N': n.name}), " ")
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
