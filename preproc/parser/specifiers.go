package parser

import (
	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

// specifiers is what stands before a declaration's declarators.
type specifiers struct {
	base        *syntax.Type
	words       []string        // basic type keywords
	storage     map[string]bool // storage classes and function specifiers
	qualifiers  syntax.Type
	inferred    bool
	recordFirst int // where the attributes that belong to a struct, union or enum begin and end
	recordLast  int
}

func (l *lowering) declarationSpecifiers(list *cc.DeclarationSpecifiers) *specifiers {
	s := &specifiers{}
	for ; list != nil; list = list.DeclarationSpecifiers {
		switch list.Case {
		case cc.DeclarationSpecifiersStorage:
			s.store(l.keyword(l.at(list.StorageClassSpecifier.Token)))
		case cc.DeclarationSpecifiersFunc:
			s.store(l.keyword(l.at(list.FunctionSpecifier.Token)))
		case cc.DeclarationSpecifiersTypeSpec:
			l.typeSpecifier(s, list.TypeSpecifier)
		case cc.DeclarationSpecifiersTypeQual:
			l.qualifier(s, list.TypeQualifier)
		}
	}
	s.inferred = s.inferred || l.c23 && s.storage["auto"] && s.base == nil && len(s.words) == 0
	return l.finish(s)
}

func (s *specifiers) store(keyword string) {
	if s.storage == nil {
		s.storage = map[string]bool{}
	}
	s.storage[keyword] = true
}

func (l *lowering) specifierQualifiers(list *cc.SpecifierQualifierList) *specifiers {
	s := &specifiers{}
	for ; list != nil; list = list.SpecifierQualifierList {
		switch list.Case {
		case cc.SpecifierQualifierListTypeSpec:
			l.typeSpecifier(s, list.TypeSpecifier)
		case cc.SpecifierQualifierListTypeQual:
			l.qualifier(s, list.TypeQualifier)
		}
	}
	return l.finish(s)
}

func (l *lowering) finish(s *specifiers) *specifiers {
	if s.base == nil || len(s.words) > 0 {
		s.base = basicType(l.target.Basic, s.words)
	}
	s.base = l.qualified(s.base, &s.qualifiers)
	return s
}

func (l *lowering) qualifier(s *specifiers, n *cc.TypeQualifier) {
	switch l.keyword(l.at(n.Token)) {
	case "constexpr":
		s.store("constexpr")
		s.qualifiers.Const = true
	case "const":
		s.qualifiers.Const = true
	case "volatile":
		s.qualifiers.Volatile = true
	case "_Atomic":
		s.qualifiers.Atomic = true
	}
}

// variant returns a copy of a type that is completed when the type is.
func (l *lowering) variant(t *syntax.Type) *syntax.Type {
	copied := *t
	if t.IsRecord() && !t.Record.Complete {
		l.variants[t.Record] = append(l.variants[t.Record], &copied)
	}
	return &copied
}

// qualified adds the qualifiers of another type. Those of an array go to its elements.
func (l *lowering) qualified(t, like *syntax.Type) *syntax.Type {
	if !like.Const && !like.Volatile && !like.Atomic {
		return t
	}
	t = l.variant(t)
	if t.Kind == syntax.Array {
		t.Elem = l.qualified(t.Elem, like)
		return t
	}
	t.Const, t.Volatile, t.Atomic = t.Const || like.Const, t.Volatile || like.Volatile, t.Atomic || like.Atomic
	return t
}

func (l *lowering) typeSpecifier(s *specifiers, n *cc.TypeSpecifier) {
	switch n.Case {
	case cc.TypeSpecifierStructOrUnion:
		s.base = l.record(s, n.StructOrUnionSpecifier)
	case cc.TypeSpecifierEnum:
		s.base = l.enumeration(s, n.EnumSpecifier)
	case cc.TypeSpecifierTypeName:
		s.base = syntax.OpaqueType
		if e, _ := l.lookup(l.text(l.at(n.Token))); e.typedef != nil {
			s.base = e.typedef
		}
	case cc.TypeSpecifierAtomic:
		s.base, s.qualifiers.Atomic = l.typeName(n.AtomicTypeSpecifier.TypeName), true
	case cc.TypeSpecifierTypeofExpr, cc.TypeSpecifierTypeofType:
		if n.TypeName != nil {
			s.base = l.typeName(n.TypeName)
		} else {
			s.base = l.unevaluated(n.ExpressionList).Type
		}
		if l.keyword(l.at(n.Token)) == "__typeof_unqual__" {
			s.base = s.base.Unqualified()
		}
	default:
		if word := l.keyword(l.at(n.Token)); word == "__auto_type" {
			s.inferred = true
		} else {
			s.words = append(s.words, word)
		}
	}
}

func (l *lowering) typeName(n *cc.TypeName) *syntax.Type {
	first := l.withHidden(l.start(n))
	t := l.abstractDeclarator(n.AbstractDeclarator, l.specifierQualifiers(n.SpecifierQualifierList).base)
	last := first
	for last < len(l.hidden)-1 && l.text(last) != ")" && l.text(last) != "," && l.text(last) != ":" {
		last = l.closing(last) + 1
	}
	return l.withAttributes(t, l.attributesIn(first, last))
}

// withAttributes applies the attributes that change a type.
func (l *lowering) withAttributes(t *syntax.Type, attributes []attribute) *syntax.Type {
	if !hasAttribute(attributes, "vector_size", "ext_vector_type", "neon_vector_type", "mode") {
		return t
	}
	if t.Elem != nil {
		derived := *t
		derived.Elem = l.withAttributes(t.Elem, attributes)
		if t.Kind == syntax.Array {
			derived.Size = syntax.Unknown
		}
		return &derived
	}
	return l.qualified(syntax.OpaqueType, t)
}
