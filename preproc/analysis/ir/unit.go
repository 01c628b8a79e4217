package ir

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

// A table with more items than this is taken for unknown data.
const mostItems = 128

type unitLowering struct {
	source  *syntax.Unit
	unit    *Unit
	globals map[*syntax.Symbol]int32
	texts   []string // of the files
	fields  map[*syntax.Field]Class
}

// Lower translates a unit.
func Lower(source *syntax.Unit) *Unit {
	u := &unitLowering{source: source, unit: &Unit{}, globals: map[*syntax.Symbol]int32{}, fields: map[*syntax.Field]Class{}}
	for _, file := range source.Files {
		u.unit.Files = append(u.unit.Files, file.Path)
		u.texts = append(u.texts, string(file.Text))
	}
	for _, s := range source.Declarations {
		for _, d := range s.Declarators {
			if d.Symbol.Defined {
				u.global(d.Symbol)
			}
		}
	}
	l := &lowering{unitLowering: u}
	for _, f := range source.Functions {
		u.unit.Functions = append(u.unit.Functions, l.function(f))
	}
	return u.unit
}

func (u *unitLowering) global(s *syntax.Symbol) int32 {
	index, seen := u.globals[s]
	if seen {
		return index
	}
	index = int32(len(u.unit.Globals))
	u.globals[s] = index
	u.unit.Globals = append(u.unit.Globals, Global{})
	element := s.Type
	for element.Kind == syntax.Array {
		element = element.Elem
	}
	g := Global{
		Name: s.Name, Size: objectSize(s.Type), Function: s.Type.Kind == syntax.Func, Static: s.Storage != syntax.External,
		Defined: s.Defined || s.Storage == syntax.StaticLocal, Const: element.Const || s.Type.Const, Exposed: s.AddressTaken,
		Unpredictable: s.Pinned || element.Volatile || element.Atomic || s.Has("weak") || s.Has("section") || s.Has("alias"),
		System:        s.System, Library: s.System || s.Implicit || !s.Type.Prototyped, Site: u.place(s.Token, s.Name),
	}
	if g.Defined && !g.Function {
		g.InitialKnown = true
		for _, d := range s.Declarators {
			if d.Init != nil {
				u.addItems(&g, d.Init)
			}
		}
	}
	u.unit.Globals[index] = g
	return index
}

// objectSize is a type's size, unless a flexible member may make an object larger.
func objectSize(t *syntax.Type) int64 {
	if t.Kind == syntax.Struct && len(t.Record.Fields) > 0 {
		if last := t.Record.Fields[len(t.Record.Fields)-1].Type; last.Kind == syntax.Array && last.Len <= 0 {
			return syntax.Unknown
		}
	}
	if t.Size == 0 {
		return syntax.Unknown
	}
	return t.Size
}

func (u *unitLowering) addItems(g *Global, e *syntax.Expr) {
	if e.Kind == syntax.InitList {
		g.InitialKnown = g.InitialKnown && !hidesLayout(u.source, e)
		for _, item := range e.Args {
			u.addItems(g, item)
		}
		return
	}
	item := Item{Offset: e.Offset, Size: e.Slot.Size, Value: u.initialValue(e)}
	if !g.InitialKnown || len(g.Items) == mostItems || item.Offset < 0 || item.Size < 0 {
		g.Items, g.InitialKnown = nil, false
		return
	}
	g.Items = append(g.Items, item)
}

// hidesLayout reports a list whose items do not say all about the bytes that they set: it has bit-fields, a range
// of indexes or an #embed.
func hidesLayout(source *syntax.Unit, list *syntax.Expr) bool {
	for i, item := range list.Args {
		from := list.First
		if i > 0 {
			from = list.Args[i-1].Last
		}
		for _, t := range source.Tokens[min(from, item.First) : item.First+1] {
			if t.Text == "..." || t.Kind == syntax.Directive {
				return true
			}
		}
		if item.Offset < 0 || item.Slot.Size < 0 {
			return true
		}
	}
	return holds(list.Type, func(f *syntax.Field) bool { return f.Bits > 0 })
}

// holds reports whether a type, or a member at any depth, passes a test.
func holds(t *syntax.Type, test func(*syntax.Field) bool) bool {
	switch {
	case test(&syntax.Field{Type: t}):
		return true
	case t.Kind == syntax.Array:
		return holds(t.Elem, test)
	}
	return t.IsRecord() && slices.ContainsFunc(t.Record.Fields, func(f *syntax.Field) bool { return test(f) || holds(f.Type, test) })
}

func (u *unitLowering) initialValue(e *syntax.Expr) Constant {
	if e.IsConst && e.Slot.IsInteger() {
		return Constant{Kind: Number, Value: e.Slot.Wrap(e.Value)}
	}
	inner := e.Uncast()
	switch {
	case e.Slot.Kind != syntax.Pointer:
	case e.IsConst:
		return Constant{Kind: Number, Value: e.Value}
	case inner.Kind == syntax.StringConst:
		return u.literal(inner)
	case inner.Kind == syntax.Address && inner.X.Kind == syntax.Name:
		return Constant{Kind: GlobalAddress, Index: u.global(inner.X.Symbol)}
	case inner.Kind == syntax.Name && (inner.Type.Kind == syntax.Func || inner.Type.Kind == syntax.Array):
		return Constant{Kind: GlobalAddress, Index: u.global(inner.Symbol)}
	}
	return Constant{}
}

func (u *unitLowering) literal(e *syntax.Expr) Constant {
	u.unit.Literals = append(u.unit.Literals, Literal{Text: e.Text, Size: e.Type.Size})
	return Constant{Kind: LiteralText, Index: int32(len(u.unit.Literals) - 1)}
}

func (u *unitLowering) place(token int, text string) Site {
	t := &u.source.Tokens[token]
	return Site{Text: text, File: t.File, Line: t.Line, Column: t.Column, Macro: t.Expanded}
}

// spelling is syntax.Unit.Spelling for what fits a message, without a copy where the source has it on one line.
func (u *unitLowering) spelling(s syntax.Span) string {
	const mostTokens = 24
	if s.Last-s.First >= mostTokens {
		return u.spelling(syntax.Span{First: s.First, Last: s.First + mostTokens/3}) + " ..."
	}
	first, last := &u.source.Tokens[s.First], &u.source.Tokens[s.Last]
	if s.First == s.Last && !first.Expanded {
		return first.Text
	}
	if !first.Expanded && !last.Expanded && first.File == last.File && first.Line == last.Line && 0 < first.End && first.End <= last.End {
		if text := u.texts[first.File][first.Offset:last.End]; strings.Count(text, "(") == strings.Count(text, ")") {
			return text
		}
	}
	return u.source.Spelling(s)
}

// CharClass is the class of the characters of any string.
var CharClass = typeClass(&syntax.Type{Kind: syntax.Integer, Size: 1})
