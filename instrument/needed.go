package instrument

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

// piece is a part of the unit's top level.
type piece struct {
	syntax.Span
	edits []edit
	text  string // empty until it is found to be needed
}

// neededText is the unit's text with its edits, less the declarations in headers that nothing names: those are most
// of what the compiler would read. others holds the texts that will stand around it.
func (r *rewriter) neededText(edits []edit, others ...string) string {
	pieces := r.pieces(edits)
	unread := slices.Concat(others, r.asides)
	keep := func(p *piece) {
		if p.text == "" && p.First <= p.Last {
			p.text = lineMark(p.First) + r.splice(p.Span, p.edits...)
			unread = append(unread, p.text)
		}
	}
	for i := range pieces {
		// Later functions need the wrappers that stand before this one.
		if i%2 == 0 || slices.ContainsFunc(pieces[i].edits, func(e edit) bool { return strings.Contains(e.text, markSign+asideSign) }) {
			keep(&pieces[i])
		}
	}
	for i := 0; i < len(unread); i++ {
		for word := range strings.FieldsFuncSeq(unread[i], func(c rune) bool { return c < 0x80 && c != '\\' && !isWordByte(byte(c)) }) {
			for _, spare := range r.Spares.Declaring(word) {
				keep(&pieces[2*spare+1])
			}
		}
	}
	var texts []string
	for _, p := range r.withoutIdleTargets(pieces) {
		texts = append(texts, p.text)
	}
	return strings.Join(texts, "")
}

// pieces divides the unit. Its spares are at the odd places, and the rest lie between them.
func (r *rewriter) pieces(edits []edit) []piece {
	slices.SortStableFunc(edits, func(a, b edit) int { return a.First - b.First })
	pieces, next := make([]piece, 0, 2*len(r.Spares.Spans)+1), 0
	cutAt := func(end int) {
		count := 0
		for count < len(edits) && edits[count].First < end {
			count++
		}
		pieces = append(pieces, piece{Span: syntax.Span{First: next, Last: end - 1}, edits: edits[:count]})
		edits, next = edits[count:], end
	}
	for _, spare := range r.Spares.Spans {
		cutAt(spare.First)
		cutAt(spare.Last + 1)
	}
	cutAt(len(r.Tokens))
	return pieces
}

// withoutIdleTargets returns the needed pieces, less the target pragmas that now have nothing to act on. The
// intrinsics' headers have a hundred, and gcc declares builtins at each.
func (r *rewriter) withoutIdleTargets(pieces []piece) (needed []piece) {
	ends := func(count int, pragma string) bool {
		return len(needed) >= count && needed[len(needed)-count].First == needed[len(needed)-count].Last &&
			strings.HasPrefix(r.Tokens[needed[len(needed)-count].First].Text, "#pragma GCC "+pragma)
	}
	for _, p := range pieces {
		if p.text == "" {
			continue
		}
		if slices.ContainsFunc(r.Tokens[p.First:p.Last+1], func(t syntax.Token) bool { return t.Kind != syntax.Directive }) {
			needed = append(needed, p)
			continue
		}
		for i := p.First; i <= p.Last; i++ {
			span := syntax.Span{First: i, Last: i}
			needed = append(needed, piece{Span: span, text: lineMark(i) + r.splice(span)})
			if ends(3, "push_options") && ends(2, "target") && ends(1, "pop_options") {
				needed = needed[:len(needed)-3]
			}
		}
	}
	return needed
}
