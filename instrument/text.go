package instrument

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bist/internal/cstring"
	"bist/preproc/syntax"
)

// Rewritten text holds no line breaks of the source, since its pieces may be reordered. It holds marks instead, which
// say where a token began a line. The last pass turns them into line breaks and #line directives.
const (
	markSign  = "\x00"
	asideSign = "a"
	// mostBlankLines is the longest gap that is bridged without a #line directive.
	mostBlankLines = 24
)

func lineMark(token int) string { return markSign + strconv.Itoa(token) + markSign }

// aside puts text before a token, in a segment of its own.
func (r *rewriter) aside(text string, token int) string {
	r.asides = append(r.asides, text)
	return markSign + asideSign + strconv.Itoa(len(r.asides)-1) + markSign + lineMark(token)
}

// edit replaces a span of tokens. An empty span inserts before its First.
type edit struct {
	syntax.Span
	text string
}

func insertion(before int, text string) edit {
	return edit{syntax.Span{First: before, Last: before - 1}, text}
}

// splice returns a span's text with some edits, which must not overlap.
func (r *rewriter) splice(span syntax.Span, edits ...edit) string {
	slices.SortStableFunc(edits, func(a, b edit) int { return (a.First + a.Last) - (b.First + b.Last) })
	var text strings.Builder
	next := span.First
	copyTo := func(end int) {
		for ; next < end; next++ {
			if next > span.First {
				r.gap(&text, next)
			}
			if t := &r.Tokens[next]; t.Kind == syntax.Directive {
				text.WriteString("\n" + t.Text + "\n")
			} else {
				text.WriteString(t.Text)
			}
		}
	}
	for _, e := range edits {
		copyTo(e.First)
		if e.First > span.First && e.First <= e.Last {
			r.gap(&text, e.First)
		}
		if n := text.Len(); n > 0 && isWordByte(text.String()[n-1]) && e.text != "" && isWordByte(e.text[0]) {
			text.WriteByte(' ')
		}
		text.WriteString(e.text)
		if next = e.Last + 1; next < len(r.Tokens) && r.Tokens[next].Kind != syntax.Punctuator && !r.Tokens[next].Spaced {
			text.WriteByte(' ')
		}
	}
	copyTo(span.Last + 1)
	return text.String()
}

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// gap writes what separates a token from the one before.
func (r *rewriter) gap(text *strings.Builder, token int) {
	switch t, before := &r.Tokens[token], &r.Tokens[token-1]; {
	case t.Line != before.Line || t.File != before.File || before.Kind == syntax.Directive:
		text.WriteString(lineMark(token))
	case t.Spaced:
		text.WriteByte(' ')
	}
}

// layout follows the compiler's idea of the current line while segments are written.
type layout struct {
	*rewriter
	done       []Segment
	text       strings.Builder
	own        bool
	file, line int32 // the file is -1 where the next mark needs a directive
}

func (r *rewriter) segments(marked string) []Segment {
	l := &layout{rewriter: r, file: -1}
	for len(r.Tokens) > 0 && marked != "" {
		plain, rest, _ := strings.Cut(marked, markSign)
		l.text.WriteString(plain)
		l.line += int32(strings.Count(plain, "\n"))
		var mark string
		mark, marked, _ = strings.Cut(rest, markSign)
		number, isAside := strings.CutPrefix(mark, asideSign)
		switch n, err := strconv.Atoi(number); {
		case err != nil:
		case isAside:
			l.begin(false)
			l.text.WriteString("\n" + r.asides[n])
			l.file = -1
		default:
			l.moveTo(n)
		}
	}
	l.begin(!l.own)
	return l.done
}

func (l *layout) begin(own bool) {
	if own != l.own && l.text.Len() > 0 {
		l.done = append(l.done, Segment{Text: strings.TrimPrefix(l.text.String(), "\n") + "\n", Own: l.own})
		l.text.Reset()
	}
	l.own = own
}

func (l *layout) moveTo(token int) {
	t := &l.Tokens[token]
	l.begin(t.File == 0)
	switch ahead := t.Line - l.line; {
	case t.File != l.file:
		fmt.Fprintf(&l.text, "\n#line %d %s\n", max(1, t.Line), cstring.Quote(l.Files[t.File].Name))
	case ahead > 0 && ahead <= mostBlankLines:
		l.text.WriteString(strings.Repeat("\n", int(ahead)))
	case ahead == 0 || ahead < 0 && !strings.Contains(";{}", l.Tokens[token-1].Text):
		// Within an expression, a piece from an earlier line stays where it has been put.
		l.text.WriteByte(' ')
		return
	default:
		fmt.Fprintf(&l.text, "\n#line %d\n", max(1, t.Line))
	}
	l.file, l.line = t.File, t.Line
	if l.own && t.End > 0 {
		before := l.Files[0].Text[t.Offset-(t.Column-1) : t.Offset]
		l.text.Write(before[:len(before)-len(strings.TrimLeft(string(before), " \t"))])
	}
}

// code is a run of statements.
type code struct{ strings.Builder }

// add appends one statement, given in pieces.
func (c *code) add(pieces ...string) {
	for _, piece := range pieces {
		c.WriteString(piece)
	}
	c.WriteString("; ")
}

// invoke appends a statement that invokes a macro or a function.
func (c *code) invoke(name string, args ...string) { c.add(invocation(name, args...)) }

func invocation(name string, args ...string) string {
	return name + "(" + strings.Join(args, ", ") + ")"
}

// yield returns an expression that runs the statements and has a value.
func (c *code) yield(value string) string {
	if c.Len() == 0 {
		return value
	}
	return "({ " + c.String() + value + "; })"
}

// block returns an expression that runs the statements and has no value.
func (c *code) block() string { return "({ " + c.String() + "(void)0; })" }
