package parser

import (
	"slices"

	"bist/preproc/scan"
	"bist/preproc/syntax"
)

// item is one file-scope declaration or function definition of the view.
type item struct {
	tokens []viewToken
	body   int // the index of a function's opening brace, otherwise 0
	system bool
	names  []int32 // those that it may declare
	// shown says how much of the item the parser gets.
	shown extent
}

type extent uint8

const (
	nothing  extent = iota
	headOnly        // a function with an empty body
	whole
)

func (it *item) span() syntax.Span {
	return syntax.Span{First: int(it.tokens[0].first), Last: int(it.tokens[len(it.tokens)-1].last)}
}

// split divides the view into items, by its brackets and semicolons.
func (v *view) split() []*item {
	var items []*item
	start, depth, body, initialized := 0, 0, 0, false
	starts := []int{}
	for i := range v.tokens {
		text := v.tokens[i].text
		if depth == 0 && text == "{" && i > 0 && !initialized {
			switch v.tokens[i-1].text {
			case ";": // K&R: the head and its parameters' declarations were taken for items
				for len(items) > 0 && !hasOldStyleHead(v.tokens[start:i]) {
					start, starts, items = starts[len(starts)-1], starts[:len(starts)-1], items[:len(items)-1]
				}
				body = i - start
			case ")", "]":
				body = i - start
			}
		}
		depth = max(0, depth+scan.Nesting(text))
		initialized = initialized || depth == 0 && text == "="
		if depth == 0 && (text == ";" || text == "}" && body > 0) || i == len(v.tokens)-1 {
			it := &item{tokens: v.tokens[start : i+1], body: body}
			it.system = v.unit.FileOf(it.span().First).System && v.unit.FileOf(it.span().Last).System
			items, starts = append(items, it), append(starts, start)
			start, body, initialized = i+1, 0, false
		}
	}
	return items
}

// hasOldStyleHead looks for "name(a, b)" followed by a declaration.
func hasOldStyleHead(tokens []viewToken) bool {
	for i := 2; i+1 < len(tokens); i++ {
		if next := tokens[i+1].text[0]; tokens[i].text == ")" && tokens[i-1].name != 0 && (next == '_' || 'a' <= next && next <= 'z') {
			return true
		}
	}
	return false
}

// choose shows the project's own items, and of the system headers only what those need. That is a small part,
// which makes parsing quick and keeps most of the compiler's private syntax out of it. It returns which names are types.
func (v *view) choose(items []*item) (typedefs []bool) {
	providers := make([][]*item, len(v.shownNames))
	typedefs = make([]bool, len(v.shownNames))
	var pending []*item
	for _, it := range items {
		if it.names = it.declaredNames(typedefs); !it.system {
			it.shown = whole
			pending = append(pending, it)
			continue
		}
		for _, name := range it.names {
			providers[name] = append(providers[name], it)
		}
	}
	for len(pending) > 0 {
		it := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for _, t := range it.shownTokens() {
			for _, provider := range providers[t.name] {
				if provider.shown == nothing {
					provider.shown = headOnly
					pending = append(pending, provider)
				}
			}
			providers[t.name] = nil
		}
	}
	return typedefs
}

// head returns the item without any function body.
func (it *item) head() []viewToken {
	if it.body > 0 {
		return it.tokens[:it.body]
	}
	return it.tokens
}

func isTagWord(text string) bool { return text == "struct" || text == "union" || text == "enum" }

func (it *item) shownTokens() []viewToken {
	switch {
	case it.shown == nothing:
		return nil
	case it.shown == headOnly && it.body > 0:
		return append(slices.Clone(it.tokens[:it.body+1]), it.tokens[len(it.tokens)-1])
	}
	return it.tokens
}

// declaredNames returns the names, tags and enumerators that the item may declare, and notes its typedef names.
func (it *item) declaredNames(typedefs []bool) (names []int32) {
	tokens := it.head()
	isTypedef := slices.ContainsFunc(tokens, func(t viewToken) bool { return t.text == "typedef" })
	depth, braces, named, inEnum := 0, 0, false, false
	for i, t := range tokens {
		depth += scan.Nesting(t.text)
		switch t.text {
		case "{":
			braces++
		case "}":
			braces, inEnum = braces-1, false
		case "enum":
			inEnum = true
		case ",":
			named = named && depth > 0
		}
		switch {
		case t.name == 0:
		case i > 0 && isTagWord(tokens[i-1].text):
			if i+1 < len(tokens) && (tokens[i+1].text == "{" || tokens[i+1].text == ":") {
				names = append(names, t.name)
			}
		case braces > 0:
			if inEnum {
				names = append(names, t.name)
			}
		case !typedefs[t.name] && (depth == 0 || !named):
			names, named = append(names, t.name), true
			typedefs[t.name] = isTypedef
		}
	}
	return names
}

// functionName returns the name that a function definition gives, as far as brackets can tell.
func (v *view) functionName(it *item) string {
	for i := 0; i < it.body; i++ {
		if t := it.tokens[i]; t.name != 0 && it.tokens[i+1].text == "(" && it.tokens[i+2].text != "*" {
			return v.text(int(t.first))
		}
	}
	return ""
}
