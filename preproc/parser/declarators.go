package parser

import (
	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

// declared is what a declarator says.
type declared struct {
	name int // its token
	last int // the declarator's last token
	typ  *syntax.Type
	// params is the scope of the innermost parameter list, which a definition's body takes over.
	params       *scope
	paramSymbols []*syntax.Symbol
	oldStyle     *cc.IdentifierList
}

func (l *lowering) declarator(n *cc.Declarator, base *syntax.Type) declared {
	d := declared{typ: l.pointers(n.Pointer, base), last: -1}
	for direct := n.DirectDeclarator; ; direct = direct.DirectDeclarator {
		if d.last < 0 {
			d.last = l.closing(l.at(direct.Token))
		}
		switch direct.Case {
		case cc.DirectDeclaratorIdent:
			d.name = l.at(direct.Token)
			return d
		case cc.DirectDeclaratorDecl:
			inner := l.declarator(direct.Declarator, d.typ)
			if inner.params == nil {
				inner.params, inner.paramSymbols, inner.oldStyle = d.params, d.paramSymbols, d.oldStyle
			}
			inner.last = d.last
			return inner
		case cc.DirectDeclaratorFuncParam, cc.DirectDeclaratorFuncIdent:
			d.typ, d.params, d.paramSymbols = l.functionType(d.typ, direct.ParameterTypeList)
			d.oldStyle = direct.IdentifierList
			d.typ.Prototyped = d.typ.Prototyped && d.oldStyle == nil
		default:
			d.typ = l.arrayOf(d.typ, direct.AssignmentExpression)
		}
	}
}

func (l *lowering) abstractDeclarator(n *cc.AbstractDeclarator, base *syntax.Type) *syntax.Type {
	if n == nil {
		return base
	}
	t := l.pointers(n.Pointer, base)
	for direct := n.DirectAbstractDeclarator; direct != nil; direct = direct.DirectAbstractDeclarator {
		switch direct.Case {
		case cc.DirectAbstractDeclaratorDecl:
			return l.abstractDeclarator(direct.AbstractDeclarator, t)
		case cc.DirectAbstractDeclaratorFunc:
			t, _, _ = l.functionType(t, direct.ParameterTypeList)
		default:
			t = l.arrayOf(t, direct.AssignmentExpression)
		}
	}
	return t
}

func (l *lowering) pointers(n *cc.Pointer, t *syntax.Type) *syntax.Type {
	for ; n != nil; n = n.Pointer {
		var s specifiers
		for q := n.TypeQualifiers; q != nil; q = q.TypeQualifiers {
			l.qualifier(&s, q.TypeQualifier)
		}
		t = l.qualified(l.target.PointerTo(t), &s.qualifiers)
	}
	return t
}

func (l *lowering) arrayOf(elem *syntax.Type, length cc.ExpressionNode) *syntax.Type {
	if length == nil {
		return sizedArray(elem, syntax.Unknown)
	}
	e := l.expr(length)
	if e.IsConst && e.Value >= 0 {
		return sizedArray(elem, e.Value)
	}
	t := sizedArray(elem, syntax.Unknown)
	// A constant that bist cannot work out, such as the size of an opaque type, makes no variable array.
	t.Unfolded = !e.Contains(func(inner *syntax.Expr) bool { return inner.IsVariable() || inner.Kind == syntax.StmtExpr })
	if !t.Unfolded {
		t.VLA = true
		l.sizes = append(l.sizes, e)
	}
	return t
}

func sizedArray(elem *syntax.Type, length int64) *syntax.Type {
	t := &syntax.Type{Kind: syntax.Array, Elem: elem, Len: length, Size: syntax.Unknown, Align: elem.Align, VLA: elem.VLA}
	if length != syntax.Unknown && elem.Size != syntax.Unknown {
		t.Size = length * elem.Size
	}
	return t
}

func (l *lowering) functionType(result *syntax.Type, list *cc.ParameterTypeList) (*syntax.Type, *scope, []*syntax.Symbol) {
	t := &syntax.Type{Kind: syntax.Func, Elem: result.Unqualified(), Size: 1, Align: 1, Prototyped: list != nil || l.c23}
	l.openScope()
	sizes := l.sizes
	defer func() { l.closeScope(); l.sizes = sizes }()
	if list == nil {
		return t, l.scope, nil
	}
	t.Variadic = list.Case == cc.ParameterTypeListVar
	var symbols []*syntax.Symbol
	for p := list.ParameterList; p != nil; p = p.ParameterList {
		n := p.ParameterDeclaration
		s := l.declarationSpecifiers(n.DeclarationSpecifiers)
		symbol := &syntax.Symbol{Storage: syntax.Parameter, Register: s.storage["register"]}
		if n.Declarator != nil {
			d := l.declarator(n.Declarator, s.base)
			symbol.Name, symbol.Token = l.text(d.name), d.name
			symbol.Type = l.withAttributes(d.typ, l.attributesIn(l.withHidden(l.start(n)), l.nextShown(d.last)))
			l.bind(symbol.Name, entity{symbol: symbol})
		} else if symbol.Type = l.abstractDeclarator(n.AbstractDeclarator, s.base); symbol.Type.Kind == syntax.Void {
			continue
		}
		symbol.Type = l.adjusted(symbol.Type)
		symbols = append(symbols, symbol)
		t.Params = append(t.Params, syntax.Param{Name: symbol.Name, Type: symbol.Type})
	}
	return t, l.scope, symbols
}

// adjusted returns the true type of a parameter: int a[10] declares a pointer, with no bound.
func (l *lowering) adjusted(t *syntax.Type) *syntax.Type {
	if t.Kind == syntax.Array || t.Kind == syntax.Func {
		return l.target.Decayed(t)
	}
	return t
}
