package parser

import (
	"slices"
	"strings"

	"bist/preproc/scan"
	"bist/preproc/syntax"
)

// outwardAttributes make a declaration count even if nothing names it.
var outwardAttributes = []string{"used", "retain", "constructor", "destructor", "alias", "ifunc", "symver", "weak"}

// spares finds the headers' items that do nothing unless they are named.
func (v *view) spares(items []*item, typedefs []bool) syntax.Spares {
	var spans []syntax.Span
	providers := make([][]int32, len(v.shownNames))
	mentioned := make([]bool, len(v.shownNames)) // as a tag
	attributes, next := v.attributes, 0
	for _, it := range items {
		span := syntax.Span{First: next, Last: it.span().Last}
		next = span.Last + 1
		for it.system && v.isLonePragma(span.First) {
			span.First++
		}
		count := 0
		for count < len(attributes) && attributes[count].token <= span.Last {
			count++
		}
		own := attributes[:count]
		attributes = attributes[count:]
		if !it.isInert(own, typedefs) ||
			slices.ContainsFunc(v.unit.Tokens[span.First:next], func(t syntax.Token) bool { return t.File == 0 || t.Kind == syntax.Directive }) {
			continue
		}
		// A tag's first mention declares it, and a name in parentheses may be a declarator that declaredNames missed.
		head, opened, names := it.head(), false, it.names
		for i, t := range head {
			declares := opened && !typedefs[t.name]
			if i > 0 && isTagWord(head[i-1].text) {
				declares = declares || !mentioned[t.name] || len(head) == 3
				mentioned[t.name] = true
			}
			if declares && t.name != 0 {
				names = append(names, t.name)
			}
			opened = t.text == "(" || opened && (t.text == "*" || t.text == "const" || t.text == "volatile")
		}
		for _, name := range names {
			providers[name] = append(providers[name], int32(len(spans)))
		}
		spans = append(spans, span)
	}
	names := v.names
	return syntax.Spares{Spans: spans, Declaring: func(name string) []int32 { return providers[names[name]] }}
}

// isLonePragma reports whether a token is a directive that does not belong to the declaration after it.
func (v *view) isLonePragma(i int) bool {
	return strings.HasPrefix(v.text(i), "#pragma GCC ") || strings.HasPrefix(v.text(i), "#pragma clang ")
}

// isInert reports whether the item puts nothing into an object file by itself.
func (it *item) isInert(attributes []attribute, typedefs []bool) bool {
	head := it.head()
	has := func(text string) bool {
		return slices.ContainsFunc(head, func(t viewToken) bool { return t.text == text })
	}
	marked := func(names ...string) bool {
		return slices.ContainsFunc(attributes, func(a attribute) bool { return slices.Contains(names, a.name) })
	}
	switch {
	case len(head) < 3 || marked(outwardAttributes...) || has("__asm__"): // an asm label renames a builtin too
		return false
	case it.body > 0:
		return has("__inline__") && (has("static") || has("extern") && marked("gnu_inline"))
	case has("typedef") || isTagWord(head[0].text) && (len(head) == 3 || head[len(head)-2].text == "}" && it.outer("=") == 0):
		return true
	case it.outer("=") > 0:
		return false
	case has("extern"):
		return true
	}
	// What is left of a lone prototype is "type name(parameters);".
	open := slices.IndexFunc(head, func(t viewToken) bool { return t.text == "(" })
	return open > 1 && head[open-1].name != 0 && !typedefs[head[open-1].name] && !isTagWord(head[open-2].text) &&
		head[len(head)-2].text == ")" && it.outer(")") == 1 && it.outer(",") == 0
}

// outer counts a token where it leaves no bracket open.
func (it *item) outer(text string) (count int) {
	depth := 0
	for _, t := range it.tokens {
		if depth += scan.Nesting(t.text); depth == 0 && t.text == text {
			count++
		}
	}
	return count
}
