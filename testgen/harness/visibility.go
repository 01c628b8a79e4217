package harness

import (
	"regexp"
	"slices"
	"strings"

	"bist/preproc/syntax"
)

var privateHeader = regexp.MustCompile(`(?i)(priv|intern|impl\b|_int\b)[^/]*\.h$`)

// isInternal reports a function whose callers are all known, and may keep to rules of their own.
func (p *Project) isInternal(f *syntax.Function) bool {
	s, u := f.Symbol, p.facts[f].unit
	isPrivate := s.Storage != syntax.External || s.Has("visibility") && u.isHidden(f) || strings.HasPrefix(s.Name, "_") ||
		slices.ContainsFunc(s.Declarators, func(d *syntax.Declarator) bool { return privateHeader.MatchString(u.FileOf(d.Name).Path) })
	return isPrivate && (p.facts[f].isCalled || s.AddressTaken)
}

// Serves returns the functions that a unit's tests should answer for: its own, and the internal ones that they lead to.
// It is nil where only other units have the right to call it.
func (p *Project) Serves(u *Unit) map[*syntax.Function]bool {
	if !slices.ContainsFunc(u.Functions, func(f *syntax.Function) bool { return !p.isInternal(f) }) {
		return nil
	}
	served := map[*syntax.Function]bool{}
	functions, _ := p.reach(u.Functions...)
	for _, f := range functions {
		other := p.facts[f].unit
		served[f] = other == u || !slices.ContainsFunc(other.Functions, func(g *syntax.Function) bool { return !p.isInternal(g) })
	}
	return served
}

func (u *Unit) isHidden(f *syntax.Function) bool {
	spans := append(each(f.Symbol.Declarators, func(d *syntax.Declarator) syntax.Span { return syntax.Span{First: max(0, d.First-16), Last: d.Last} }),
		syntax.Span{First: f.First, Last: f.Body.First})
	return slices.ContainsFunc(spans, func(span syntax.Span) bool {
		text := u.Expansion(span)
		return strings.Contains(text, `"hidden"`) || strings.Contains(text, `"internal"`)
	})
}
