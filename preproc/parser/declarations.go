package parser

import (
	"slices"
	"strings"

	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

func (l *lowering) declaration(n *cc.Declaration) *syntax.Stmt {
	stmt := &syntax.Stmt{Kind: syntax.Declaration, Span: syntax.Span{First: l.withHidden(l.start(n)), Last: l.end(n.Token)}}
	outerSizes := l.sizes
	defer func() { l.sizes = outerSizes }()
	l.sizes = nil
	s := l.declarationSpecifiers(n.DeclarationSpecifiers)
	stmt.Exprs = l.sizes
	var shared []attribute
	for list := n.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
		init := list.InitDeclarator
		first := l.start(init.Declarator)
		if list == n.InitDeclaratorList {
			shared = l.specifierAttributes(s, stmt.First, first)
		} else {
			first = l.withHidden(first)
		}
		l.sizes = nil
		d := l.declarator(init.Declarator, s.base)
		last := d.last
		attributes := slices.Clone(shared)
		if init.Asm != nil {
			last = l.end(init.Asm.Token)
			attributes = append(attributes, attribute{name: "asm"})
		}
		last = l.nextShown(last) - 1
		attributes = append(attributes, l.attributesIn(first, last)...)
		d.typ = l.withAttributes(d.typ, attributes)
		if s.storage["typedef"] {
			l.defineType(l.text(d.name), d.typ, attributes)
			stmt.Exprs = append(stmt.Exprs, l.sizes...)
			continue
		}
		declarator := &syntax.Declarator{
			Span: syntax.Span{First: first, Last: last}, Name: d.name, Sizes: l.sizes,
			Symbol: l.declare(s, d, attributes), Extern: s.storage["extern"], Inferred: s.inferred,
		}
		if init.Initializer != nil {
			l.initialize(declarator, s, init.Initializer)
		}
		if symbol := declarator.Symbol; !l.unit.FileOf(d.name).System {
			symbol.Declarators = append(symbol.Declarators, declarator)
			if d.typ.Kind != syntax.Func && (!declarator.Extern || declarator.Init != nil) {
				symbol.Defined, symbol.Token = true, d.name
			}
		}
		stmt.Declarators = append(stmt.Declarators, declarator)
	}
	return stmt
}

func (l *lowering) defineType(name string, t *syntax.Type, attributes []attribute) {
	t = l.variant(t)
	t.Typedef = name
	if hasAttribute(attributes, "aligned") {
		var layout recordLayout
		t.Align = layout.alignment(attributes)
	}
	l.bind(name, entity{typedef: t})
}

func (l *lowering) initialize(d *syntax.Declarator, s *specifiers, n *cc.Initializer) {
	symbol := d.Symbol
	d.Init, d.Last, symbol.Type = l.initializer(n, symbol.Type)
	if s.inferred {
		symbol.Type = l.qualified(l.target.Decayed(d.Init.Type), &s.qualifiers)
		d.Init.Slot = symbol.Type
	}
	if s.storage["constexpr"] && d.Init.IsConst && symbol.Type.IsInteger() {
		l.bind(symbol.Name, entity{symbol: symbol, constant: d.Init})
	}
}

// declare binds a name to its symbol, which all declarations with linkage share.
func (l *lowering) declare(s *specifiers, d declared, attributes []attribute) *syntax.Symbol {
	name := l.text(d.name)
	symbol := &syntax.Symbol{Name: name, Type: d.typ, Token: d.name, System: l.unit.FileOf(d.name).System}
	isFunction := d.typ.Kind == syntax.Func
	switch {
	case l.function != nil && isFunction && s.storage["auto"]:
		if earlier := l.scope.names[name].symbol; earlier != nil {
			symbol = earlier
		}
		symbol.Storage = syntax.StaticLocal
	case l.function == nil || isFunction || s.storage["extern"]:
		symbol = l.link(symbol, s.storage["static"])
	case s.storage["static"]:
		symbol.Storage = syntax.StaticLocal
		fallthrough
	default:
		l.function.Locals = append(l.function.Locals, symbol)
	}
	symbol.Register = s.storage["register"]
	symbol.ThreadLocal = s.storage["_Thread_local"]
	symbol.Inline = symbol.Inline || s.storage["__inline__"]
	for _, keyword := range []string{"_Noreturn", "constexpr"} {
		if s.storage[keyword] {
			attributes = append(attributes, attribute{name: strings.ToLower(strings.TrimPrefix(keyword, "_"))})
		}
	}
	for _, a := range attributes {
		if !symbol.Has(a.name) {
			symbol.Attributes = append(symbol.Attributes, a.name)
		}
	}
	symbol.Pinned = symbol.Pinned || symbol.Has("cleanup") || symbol.Register && symbol.Has("asm")
	l.bind(name, entity{symbol: symbol})
	return symbol
}

// link returns the unit's one symbol of a name with linkage, and gives it the more complete type.
func (l *lowering) link(symbol *syntax.Symbol, static bool) *syntax.Symbol {
	known := l.unit.Symbols[symbol.Name]
	if known == nil {
		known, symbol.Storage = symbol, syntax.External
		l.unit.Symbols[symbol.Name] = symbol
	}
	if t := symbol.Type; known.Implicit || t.Kind == syntax.Func && t.Prototyped || t.Kind == syntax.Array && t.Len != syntax.Unknown {
		known.Type = t
	}
	if static {
		known.Storage = syntax.Internal
	}
	return known
}

func (l *lowering) functionDefinition(list *cc.DeclarationSpecifiers, n *cc.Declarator, oldStyle *cc.DeclarationList, body *cc.CompoundStatement) syntax.Span {
	first := l.start(n)
	if list != nil {
		first = l.start(list)
	}
	f := &syntax.Function{Span: syntax.Span{First: l.withHidden(first), Last: l.end(body.Token2)}, Nested: l.function != nil}
	for l.unit.Tokens[f.First].Kind == syntax.Directive {
		f.First++ // it may be the end of a header, such as the pragma that restores the target
	}
	s := l.declarationSpecifiers(list)
	d := l.declarator(n, s.base)
	if d.params == nil {
		l.doubtful = true
		return f.Span
	}
	if f.Nested {
		s.store("auto")
	}
	f.Symbol, f.Params = l.declare(s, d, l.attributesIn(f.First, l.nextShown(d.last))), d.paramSymbols
	if l.unit.FileOf(d.name).System && l.unit.FileOf(f.Last).System {
		return f.Span
	}
	f.Symbol.Defined, f.Symbol.Token = true, d.name
	if slices.ContainsFunc(l.unit.Unreadable, func(u syntax.Unreadable) bool { return u.Last == f.Last }) {
		return f.Span
	}
	outerScope, outerFunction := l.scope, l.function
	l.scope, l.function = d.params, &functionState{Function: f}
	l.scope.labels, l.function.outermost = map[string]*label{}, l.scope
	if d.oldStyle != nil {
		l.oldStyleParameters(d.oldStyle, oldStyle)
	}
	l.pinBoundsOfParameters(syntax.Span{First: d.name, Last: l.at(body.Token)})
	f.Body = l.block(body, true)
	l.function.resolveJumps()
	l.scope, l.function = outerScope, outerFunction
	if f.Nested {
		l.pin(f.Body.Span)
	}
	f.Symbol.Definition = f
	l.unit.Functions = append(l.unit.Functions, f)
	return f.Span
}

// pinBoundsOfParameters forgets the references in a function's head, as in int a[n]: they precede its body.
func (l *lowering) pinBoundsOfParameters(head syntax.Span) {
	for i := head.First; i < head.Last; i++ {
		if t := &l.unit.Tokens[i]; t.Symbol != nil {
			t.Symbol.Pinned = t.Symbol.Pinned || !t.Symbol.IsAutomatic()
			t.Symbol = nil
		}
	}
}

func (l *lowering) oldStyleParameters(names *cc.IdentifierList, declarations *cc.DeclarationList) {
	for ; names != nil; names = names.IdentifierList {
		token := l.identifierOf(names)
		symbol := &syntax.Symbol{Name: l.text(token), Token: token, Type: l.target.Int, Storage: syntax.Parameter}
		l.function.Params = append(l.function.Params, symbol)
		l.bind(symbol.Name, entity{symbol: symbol})
	}
	for ; declarations != nil; declarations = declarations.DeclarationList {
		s := l.declarationSpecifiers(declarations.Declaration.DeclarationSpecifiers)
		for list := declarations.Declaration.InitDeclaratorList; list != nil; list = list.InitDeclaratorList {
			d := l.declarator(list.InitDeclarator.Declarator, s.base)
			if symbol := l.scope.names[l.text(d.name)].symbol; symbol != nil {
				symbol.Type, symbol.Token, symbol.Register = l.adjusted(d.typ), d.name, s.storage["register"]
			}
		}
	}
}

func (l *lowering) identifierOf(list *cc.IdentifierList) int {
	if list.Token2.Ch != 0 {
		return l.at(list.Token2)
	}
	return l.at(list.Token)
}

// implicitFunction declares a function by its first call. Its result is opaque, because compilers know the true
// types of their builtins and of the library's functions, declared or not.
func (l *lowering) implicitFunction(token int) *syntax.Symbol {
	name := l.text(token)
	if known := l.unit.Symbols[name]; known != nil {
		return known
	}
	builtin := strings.HasPrefix(name, "__builtin_") || strings.HasPrefix(name, "__atomic_") ||
		strings.HasPrefix(name, "__sync_") || strings.HasPrefix(name, "__c11_atomic_")
	symbol := &syntax.Symbol{
		Name: name, Token: token, System: builtin, Implicit: !builtin,
		Type: &syntax.Type{Kind: syntax.Func, Elem: l.builtinResult(name), Size: 1},
	}
	switch strings.TrimPrefix(name, "__builtin_") {
	case "unreachable", "trap", "abort", "exit", "_exit", "_Exit", "longjmp":
		symbol.Attributes = []string{"noreturn"}
	}
	return l.link(symbol, false)
}
