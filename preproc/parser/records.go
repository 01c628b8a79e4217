package parser

import (
	"regexp"
	"slices"

	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

// tagged returns the type that a tag names. A definition, or a tag that is not in sight, declares it in this scope.
func (l *lowering) tagged(kind syntax.TypeKind, keyword string, tag cc.Token, defines bool) *syntax.Type {
	t := &syntax.Type{Kind: kind, Size: syntax.Unknown, Align: 1}
	if t.IsRecord() {
		t.Record = &syntax.Record{}
	}
	if tag.Ch == 0 {
		return t
	}
	at := l.at(tag)
	name := l.text(at)
	defines = defines || l.text(at+1) == ";" && l.keyword(at-2) == ""
	for s := l.scope; s != nil && (s == l.scope || !defines); s = s.parent {
		if known := s.tags[name]; known != nil && (known.Kind == kind || known.Kind == syntax.Opaque) {
			return known
		}
	}
	if l.scope.tags == nil {
		l.scope.tags = map[string]*syntax.Type{}
	}
	t.Name, l.scope.tags[name] = keyword+" "+name, t
	return t
}

// typeAttributes returns the attributes of the definition that starts at a keyword and has its body at open.
func (l *lowering) typeAttributes(s *specifiers, keyword, open int) []attribute {
	s.recordFirst, s.recordLast = keyword, l.nextShown(l.closing(open))-1
	return l.attributesIn(s.recordFirst, s.recordLast)
}

func (l *lowering) record(s *specifiers, n *cc.StructOrUnionSpecifier) *syntax.Type {
	keyword, kind := l.at(n.StructOrUnion.Token), syntax.Struct
	if l.text(keyword) == "union" {
		kind = syntax.Union
	}
	defines := n.Case == cc.StructOrUnionSpecifierDef
	t := l.tagged(kind, l.text(keyword), n.Token, defines)
	if !defines {
		return t
	}
	attributes := l.typeAttributes(s, keyword, l.at(n.Token2))
	layout := recordLayout{union: kind == syntax.Union, align: 1, packed: hasAttribute(attributes, "packed"), most: l.packAt(keyword)}
	layout.unknown = hasAttribute(attributes, "ms_struct")
	t.Record.Fields = nil
	for list := n.StructDeclarationList; list != nil; list = list.StructDeclarationList {
		if list.StructDeclaration != nil && list.StructDeclaration.SpecifierQualifierList != nil {
			t.Record.Fields = append(t.Record.Fields, l.fields(list.StructDeclaration, &layout)...)
		}
	}
	layout.align = max(layout.align, layout.alignment(attributes))
	t.Record.Complete = true
	variable := slices.ContainsFunc(t.Record.Fields, func(f *syntax.Field) bool { return f.Type.VLA })
	for _, variant := range append(l.variants[t.Record], t) {
		// A variable record cannot be copied into a temporary, and the members of a swapped one have no address.
		if variant.Size, variant.Align = layout.size(), layout.align; variable || hasAttribute(attributes, "scalar_storage_order") {
			variant.Kind, variant.VLA = syntax.Opaque, variable
		}
	}
	return t
}

func (l *lowering) fields(n *cc.StructDeclaration, layout *recordLayout) (fields []*syntax.Field) {
	first := l.withHidden(l.start(n))
	s := l.specifierQualifiers(n.SpecifierQualifierList)
	if n.StructDeclaratorList == nil && s.base.IsRecord() {
		field := &syntax.Field{Type: s.base}
		layout.place(field, nil)
		return []*syntax.Field{field}
	}
	var shared []attribute
	for list := n.StructDeclaratorList; list != nil; list = list.StructDeclaratorList {
		member, field := list.StructDeclarator, &syntax.Field{Type: s.base}
		start := l.start(member)
		if list == n.StructDeclaratorList {
			shared = l.specifierAttributes(s, first, start)
		}
		last := start
		if member.Declarator != nil {
			d := l.declarator(member.Declarator, s.base)
			field.Name, field.Type, last = l.text(d.name), d.typ, d.last
		}
		if member.Case == cc.StructDeclaratorBitField {
			width := l.expr(member.ConstantExpression)
			field.Bits, last = int(width.Value), width.Last
			if !width.IsConst {
				field.Bits, field.Type = 1, syntax.OpaqueType
			}
		}
		attributes := append(l.attributesIn(start, l.nextShown(last)), shared...)
		field.Type = l.withAttributes(field.Type, attributes)
		if member.Case == cc.StructDeclaratorBitField {
			layout.placeBits(field, attributes)
		} else {
			layout.place(field, attributes)
		}
		if field.Name != "" {
			fields = append(fields, field)
		}
	}
	return fields
}

// specifierAttributes returns the attributes before the first declarator that do not belong to a record's definition.
func (l *lowering) specifierAttributes(s *specifiers, first, declarator int) []attribute {
	if s.recordLast == 0 {
		return l.attributesIn(first, declarator-1)
	}
	return append(l.attributesIn(first, s.recordFirst), l.attributesIn(s.recordLast+1, declarator-1)...)
}

var packPragma = regexp.MustCompile(`^#pragma\s+pack\s*\((.*)\)`)
