package scan

import (
	"cmp"
	"slices"
	"strings"

	"bist/preproc/syntax"
)

// align gives the tokens of the project's files their true places.
func align(unit *syntax.Unit, macros map[string]macroForm, systemMacros map[string]bool) {
	for _, name := range []string{"__LINE__", "__FILE__", "__DATE__", "__TIME__", "__COUNTER__", "__BASE_FILE__", "__FILE_NAME__"} {
		macros[name] = objectLike
	}
	macros["_Pragma"] = functionLike
	originals := make([][]sourceToken, len(unit.Files))
	for i, file := range unit.Files {
		if file.Text != nil {
			originals[i] = readOriginal(file)
		}
	}
	m := &matcher{macros: macros, systemMacros: systemMacros, failed: map[[2]int]bool{}}
	for tokens := unit.Tokens; len(tokens) > 0; {
		first, count := tokens[0], 1
		if original := originals[first.File]; original != nil && first.Kind != syntax.Directive {
			written := m.passage(original, first.Line)
			lastLine := first.Line
			if len(written) > 0 {
				lastLine = max(lastLine, written[len(written)-1].line)
			}
			for count < len(tokens) && tokens[count].File == first.File &&
				first.Line <= tokens[count].Line && tokens[count].Line <= lastLine {
				count++
			}
			m.place(written, tokens[:count])
		}
		tokens = tokens[count:]
	}
}

// matcher matches a passage of source with its expansion, like a glob in which each macro call is a star.
type matcher struct {
	macros       map[string]macroForm
	systemMacros map[string]bool
	written      []sourceToken
	expanded     []syntax.Token
	balanced     bool // a macro must expand to balanced brackets
	failed       map[[2]int]bool
	budget       int
}

// passage returns the tokens of the logical line that holds a line, and of those that its macro calls run on to.
func (m *matcher) passage(original []sourceToken, line int32) []sourceToken {
	start, found := slices.BinarySearchFunc(original, line, func(t sourceToken, line int32) int { return cmp.Compare(t.line, line) })
	if !found {
		return nil
	}
	for !original[start].opensLine {
		start--
	}
	end := start
	for end < len(original) && (end == start || !original[end].opensLine) {
		if m.macros[original[end].text] == functionLike {
			end = callEnd(original, end)
		} else {
			end++
		}
	}
	return original[start:end]
}

// callEnd returns the index after a name and the parenthesized list that follows it, if one does.
func callEnd(tokens []sourceToken, name int) int {
	depth := 0
	for i := name + 1; i < len(tokens) && tokens[name+1].text == "("; i++ {
		switch tokens[i].text {
		case "(":
			depth++
		case ")":
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return name + 1
}

func (m *matcher) place(written []sourceToken, expanded []syntax.Token) {
	m.written, m.expanded = written, expanded
	for _, m.balanced = range []bool{true, false} {
		clear(m.failed)
		m.budget = 64 * (len(written) + len(expanded))
		if m.match(0, 0) {
			return
		}
	}
	m.placeLoosely()
}

func same(written *sourceToken, expanded *syntax.Token) bool {
	return written.text == expanded.Text ||
		written.kind == expanded.Kind && (strings.Contains(written.text, "\n") || strings.HasPrefix(expanded.Text, `\U`))
}

// match reports whether written[w:] expands to expanded[e:], and places those tokens if it does.
func (m *matcher) match(w, e int) bool {
	run := 0
	for w+run < len(m.written) && e+run < len(m.expanded) && same(&m.written[w+run], &m.expanded[e+run]) && !m.isCall(w+run) {
		run++
	}
	m.budget -= run + 1
	if w+run == len(m.written) && e+run == len(m.expanded) || w+run < len(m.written) && m.matchCall(w+run, e+run) {
		for i := range run {
			put(&m.expanded[e+i], m.written[w+i:w+i+1], false)
		}
		return true
	}
	return false
}

func (m *matcher) isCall(w int) bool {
	if m.written[w].kind != syntax.Word {
		return false
	}
	form := m.macros[m.written[w].text]
	return form == objectLike || form == functionLike && w+1 < len(m.written) && m.written[w+1].text == "("
}

// matchCall tries each extent of the macro call at written[w].
func (m *matcher) matchCall(w, e int) bool {
	if !m.isCall(w) || m.budget < 0 || m.failed[[2]int{w, e}] {
		return false
	}
	// The name may not be defined here, or may expand to itself.
	if e < len(m.expanded) && same(&m.written[w], &m.expanded[e]) && m.match(w+1, e+1) {
		put(&m.expanded[e], m.written[w:w+1], false)
		return true
	}
	end := callEnd(m.written, w)
	if m.macros[m.written[w].text] == objectLike && end > w+1 && m.matchExpansion(w, w+1, e) || m.matchExpansion(w, end, e) {
		return true
	}
	m.failed[[2]int{w, e}] = true
	return false
}

func (m *matcher) matchExpansion(w, end, e int) bool {
	depth := 0
	for last := e; last <= len(m.expanded) && (depth >= 0 || !m.balanced); last++ {
		if (depth == 0 || !m.balanced) && m.match(end, last) {
			m.placeCall(m.written[w:end], m.expanded[e:last])
			return true
		}
		if last < len(m.expanded) {
			depth += Nesting(m.expanded[last].Text)
		}
	}
	return false
}

// placeCall places a macro's expansion at its name, and then each piece of an argument that it finds at its own place.
func (m *matcher) placeCall(call []sourceToken, expansion []syntax.Token) {
	for i := range expansion {
		put(&expansion[i], call, true)
		expansion[i].Asserted = call[0].text == "assert"
		expansion[i].System = expansion[i].System || m.systemMacros[call[0].text]
	}
	pieces := m.argumentPieces(call)
	const mostComparisons = 1 << 22
	if len(pieces) == 0 || len(pieces)*len(expansion) > mostComparisons {
		return
	}
	for e := 0; e < len(expansion); e++ {
		for _, piece := range pieces {
			if piece[0].text == expansion[e].Text && len(piece) <= len(expansion)-e &&
				slices.EqualFunc(piece, expansion[e:e+len(piece)], func(w sourceToken, t syntax.Token) bool { return w.text == t.Text }) {
				for i := range piece {
					put(&expansion[e+i], piece[i:i+1], false)
					expansion[e+i].System = expansion[e+i].System && !m.systemMacros[call[0].text]
				}
				e += len(piece) - 1
				break
			}
		}
	}
}

// argumentPieces returns the runs of a call's arguments that hold a name and no macro, longest first.
func (m *matcher) argumentPieces(call []sourceToken) (pieces [][]sourceToken) {
	start := 2
	inMacro := []bool{true} // for each open parenthesis, whether it holds a macro's arguments
	for i := start; i < len(call); i++ {
		text, divides := call[i].text, false
		switch text {
		case "(":
			divides = m.macros[call[i-1].text] == functionLike
			inMacro = append(inMacro, divides)
		case ",", ")":
			divides = inMacro[len(inMacro)-1]
			if text == ")" {
				inMacro = inMacro[:len(inMacro)-1]
			}
		default:
			divides = m.macros[text] != 0
		}
		if divides {
			if piece := call[start:i]; slices.ContainsFunc(piece, func(t sourceToken) bool { return t.kind == syntax.Word }) {
				pieces = append(pieces, piece)
			}
			start = i + 1
		}
	}
	slices.SortStableFunc(pieces, func(a, b []sourceToken) int { return len(b) - len(a) })
	return pieces
}

// placeLoosely serves a passage that did not match: each token takes the next like it on its line, if there is one.
func (m *matcher) placeLoosely() {
	const reach = 64
	w := 0
	for e := range m.expanded {
		t := &m.expanded[e]
		for w < len(m.written) && m.written[w].line < t.Line {
			w++
		}
		near := m.written[w:min(len(m.written), w+reach)]
		if i := slices.IndexFunc(near, func(s sourceToken) bool { return s.line == t.Line && same(&s, t) }); i >= 0 {
			t.Column = near[i].column
			w += i + 1
		} else if len(near) > 0 && near[0].line == t.Line {
			t.Column = near[0].column
		}
	}
}

func put(t *syntax.Token, written []sourceToken, expanded bool) {
	first, last := &written[0], &written[len(written)-1]
	t.Line, t.Column, t.Expanded = first.line, first.column, expanded
	t.Offset, t.End = first.offset, last.offset+int32(len(last.text))
}
