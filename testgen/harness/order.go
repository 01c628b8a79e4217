package harness

import (
	"regexp"
	"slices"
	"strings"

	"bist/preproc/syntax"
)

var (
	comments    = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*(?:\s*//[^\n]*)*`)
	sentenceEnd = regexp.MustCompile(`[.;!]\s`)
	word        = regexp.MustCompile(`\w+`)
	// statedOrder matches a sentence's words, and gives those before the rule and those that name the other function.
	statedOrder = regexp.MustCompile(`(?i)^(.*?)\b(?:` +
		`(?:must|shall|should|has to|needs to|(?:can|may) only)(?: only| always)? be (?:called|used|invoked)(?: \w+){0,3}? (?:before|prior to)|` +
		`(?:not|cannot|never|don t)(?: be)? (?:call|called|use|used|invoke|invoked)(?: \w+){0,3}? (?:after|once)` +
		`)((?: \w+){1,8})`)
)

// readOrder notes the functions that the comments at an operation's declarations forbid to call before it.
func (h *Harness) readOrder(op *Op) {
	named := func(names string) (ops []*Op) {
		for name := range strings.FieldsSeq(names) {
			if i := slices.IndexFunc(h.Ops, func(other *Op) bool { return other.Kind == Function && other.Name == name }); i >= 0 {
				ops = append(ops, h.Ops[i])
			}
		}
		return ops
	}
	for _, comment := range op.Unit.commentsAt(op.Function) {
		for _, sentence := range sentenceEnd.Split(comment, -1) {
			match := statedOrder.FindStringSubmatch(strings.Join(word.FindAllString(sentence, -1), " "))
			if match == nil {
				continue
			}
			// A sentence that names only other functions before its rule is about those.
			if subjects, others := named(match[1]), named(match[2]); len(others) > 0 && others[0] != op &&
				(len(subjects) == 0 || slices.Contains(subjects, op) || strings.Contains(strings.ToLower(match[1]), "this function")) {
				op.Precedes = append(op.Precedes, others[0])
			}
		}
	}
}

// commentsAt returns the comments that end just above a function's declarations, and those just below that name it.
func (u *Unit) commentsAt(f *syntax.Function) (texts []string) {
	spans := []syntax.Span{{First: f.First, Last: f.Body.First}}
	for _, s := range u.Declarations {
		if slices.ContainsFunc(s.Declarators, func(d *syntax.Declarator) bool { return d.Symbol == f.Symbol }) {
			spans = append(spans, s.Span)
		}
	}
	for _, span := range spans {
		first, last := int(u.Tokens[span.First].Line), int(u.Tokens[span.Last].Line)
		for _, c := range u.commentsOf(u.FileOf(span.Last)) {
			if c.last == first-1 || (c.first == last || c.first == last+1) && slices.Contains(word.FindAllString(c.text, -1), f.Symbol.Name) {
				texts = append(texts, c.text)
			}
		}
	}
	return texts
}

type comment struct {
	text        string
	first, last int // lines
}

func (u *Unit) commentsOf(file *syntax.File) []comment {
	if known, read := u.comments[file]; read {
		return known
	}
	var all []comment
	text, line, at := string(file.Text), 1, 0
	for _, span := range comments.FindAllStringIndex(text, -1) {
		line, at = line+strings.Count(text[at:span[0]], "\n"), span[0]
		all = append(all, comment{text[at:span[1]], line, line + strings.Count(text[at:span[1]], "\n")})
	}
	u.comments[file] = all
	return all
}
