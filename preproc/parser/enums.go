package parser

import (
	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

func (l *lowering) enumeration(s *specifiers, n *cc.EnumSpecifier) *syntax.Type {
	defines := n.Case == cc.EnumSpecifierDef
	t := l.tagged(syntax.Integer, "enum", n.Token2, defines)
	var fixed *syntax.Type
	if n.EnumTypeSpecifier != nil {
		fixed = l.specifierQualifiers(n.EnumTypeSpecifier.SpecifierQualifierList).base
		represent(t, fixed)
	} else if t.Size == syntax.Unknown {
		represent(t, l.target.Basic["unsigned int"])
	}
	if !defines {
		return t
	}
	packed := hasAttribute(l.typeAttributes(s, l.at(n.Token), l.at(n.Token3)), "packed") || l.shortEnums
	next := syntax.Expr{Kind: syntax.IntConst, IsConst: true}
	var lowest, highest int64
	for list := n.EnumeratorList; list != nil; list = list.EnumeratorList {
		if given := list.Enumerator.ConstantExpression; given != nil {
			e := l.expr(given)
			next.IsConst, next.Value = e.IsConst, e.Value
			if e.Value < 0 && !e.Type.Signed {
				next.IsConst, fixed = false, syntax.OpaqueType
			}
		}
		constant, name := next, l.text(l.at(list.Enumerator.Token))
		switch {
		case fixed != nil:
			constant.Type = fixed
		case l.target.Int.Wrap(next.Value) == next.Value:
			constant.Type = l.target.Int
		default:
			constant.Type = t
		}
		l.bind(name, entity{constant: &constant})
		t.Enumerators = append(t.Enumerators, syntax.Enumerator{Name: name, Value: next.Value})
		lowest, highest = min(lowest, next.Value), max(highest, next.Value)
		if fixed == nil {
			represent(t, l.fitting(lowest, highest, packed))
		}
		next.Value++
	}
	return t
}

// fitting returns the integer type that compilers choose for an enumeration's range.
func (l *lowering) fitting(lowest, highest int64, packed bool) *syntax.Type {
	size := l.target.Int.Size
	if packed {
		size = 1
	}
	for ; ; size *= 2 {
		if t := l.target.IntegerOf(size, lowest < 0); t.Wrap(lowest) == lowest && t.Wrap(highest) == highest {
			return t
		}
	}
}

func represent(enum, as *syntax.Type) {
	enum.Size, enum.Align, enum.Signed = as.Size, as.Align, as.Signed
	if as.Kind == syntax.Opaque {
		enum.Kind = syntax.Opaque
	}
}
