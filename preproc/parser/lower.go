package parser

import (
	"slices"
	"sort"

	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

// entity is what an ordinary identifier stands for: one of a symbol, a typedef and an enumerator.
type entity struct {
	symbol   *syntax.Symbol
	typedef  *syntax.Type
	constant *syntax.Expr // also set for a constexpr symbol
}

type scope struct {
	parent *scope
	names  map[string]entity
	tags   map[string]*syntax.Type
	labels map[string]*label // those declared with __label__, or all others in a function's outermost scope
}

// lowering turns cc's parse tree into bist's tree.
type lowering struct {
	*view
	shown    shownTokens
	target   *syntax.Target
	scope    *scope
	function *functionState
	// variants holds the copies of each incomplete record's type, to be completed with it.
	variants map[*syntax.Record][]*syntax.Type
	// sizes gathers the sizes of the variable arrays in the declarator or type name at hand.
	sizes    []*syntax.Expr
	packing  []packChange
	doubtful bool
}

func newLowering(v *view, shown shownTokens) *lowering {
	v.unit.Symbols = map[string]*syntax.Symbol{}
	return &lowering{
		view: v, shown: shown, target: &v.unit.Target, scope: &scope{},
		variants: map[*syntax.Record][]*syntax.Type{}, packing: packChanges(v.unit.Tokens, v.mostAligned),
	}
}

func (l *lowering) shownToken(t cc.Token) viewToken {
	return l.shown.tokens[l.shown.byOffset[t.Position().Offset]]
}

// at returns the first of the unit's tokens that a parsed token stands for.
func (l *lowering) at(t cc.Token) int { return int(l.shownToken(t).first) }

// end returns the last of them.
func (l *lowering) end(t cc.Token) int { return int(l.shownToken(t).last) }

// start returns the first token of a parsed node.
func (l *lowering) start(n cc.Node) int {
	return int(l.shown.tokens[l.shown.byOffset[n.Position().Offset]].first)
}

// withHidden extends a start over the attributes and pragmas before it.
func (l *lowering) withHidden(first int) int {
	for first > 0 && l.hidden[first-1] && l.text(first-1) != ";" {
		first--
	}
	return first
}

// nextShown returns the first token after last that the parser saw.
func (l *lowering) nextShown(last int) int {
	for last++; last < len(l.hidden) && l.hidden[last]; last++ {
	}
	return last
}

// attributesIn returns the attributes among tokens first to last, but not those within brackets there.
func (l *lowering) attributesIn(first, last int) (found []attribute) {
	i := sort.Search(len(l.attributes), func(i int) bool { return l.attributes[i].token >= first })
	for at := first; i < len(l.attributes) && l.attributes[i].token <= last; i++ {
		for at < l.attributes[i].token {
			at = l.closing(at) + 1
		}
		if at == l.attributes[i].token {
			found = append(found, l.attributes[i])
		}
	}
	return found
}

func hasAttribute(list []attribute, names ...string) bool {
	return slices.ContainsFunc(list, func(a attribute) bool { return slices.Contains(names, a.name) })
}

func (l *lowering) openScope()  { l.scope = &scope{parent: l.scope} }
func (l *lowering) closeScope() { l.scope = l.scope.parent }

func (l *lowering) bind(name string, e entity) {
	if l.scope.names == nil {
		l.scope.names = map[string]entity{}
	}
	l.scope.names[name] = e
}

func (l *lowering) lookup(name string) (entity, bool) {
	for s := l.scope; s != nil; s = s.parent {
		if e, ok := s.names[name]; ok {
			return e, true
		}
	}
	return entity{}, false
}

// pin marks the symbols that some tokens name, which the tree will not show.
func (l *lowering) pin(span syntax.Span) {
	for i := span.First; i <= span.Last; i++ {
		if e, _ := l.lookup(l.text(i)); e.symbol != nil && l.text(i-1) != "." && l.text(i-1) != "->" {
			e.symbol.Pinned = true
		}
	}
}

func (l *lowering) translationUnit(list *cc.TranslationUnit) {
	if list != nil {
		list = list.TranslationUnit // past viewOpening
	}
	for ; list != nil; list = list.TranslationUnit {
		switch n := list.ExternalDeclaration; n.Case {
		case cc.ExternalDeclarationFuncDef:
			d := n.FunctionDefinition
			l.functionDefinition(d.DeclarationSpecifiers, d.Declarator, d.DeclarationList, d.CompoundStatement)
		case cc.ExternalDeclarationDecl:
			if s := l.declaration(n.Declaration); !l.unit.FileOf(s.Last).System {
				l.unit.Declarations = append(l.unit.Declarations, s)
			}
		}
	}
	for _, u := range l.unit.Unreadable {
		l.pin(u.Span)
	}
	l.pinNamedInText()
	slices.SortStableFunc(l.unit.Functions, func(a, b *syntax.Function) int { return a.First - b.First })
	markAddresses(l.unit)
}
