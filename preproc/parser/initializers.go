package parser

import (
	"slices"

	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

// initializer lowers the initializer of an object. It also returns its last token, and the object's type, which
// it completes if that is an array of unknown length.
func (l *lowering) initializer(n *cc.Initializer, t *syntax.Type) (*syntax.Expr, int, *syntax.Type) {
	if n.Case == cc.InitializerInitList {
		list := l.initList(n.InitializerList, l.at(n.Token), t, 0)
		return list, list.Last, list.Type
	}
	e, span := l.operand(n.AssignmentExpression)
	if isOpenArray(t) && e.Type.Kind == syntax.Array {
		t = sizedArray(t.Elem, e.Type.Len)
	}
	e.Slot = t
	return e, span.Last, t
}

// isOpenArray reports an array that takes its length from its initializer.
func isOpenArray(t *syntax.Type) bool {
	return t.Kind == syntax.Array && t.Len == syntax.Unknown && !t.VLA && !t.Unfolded
}

// level is the place that an initializer has reached in one aggregate.
type level struct {
	typ           *syntax.Type
	offset, index int64
}

func addOffsets(a, b int64) int64 {
	if a == syntax.Unknown || b == syntax.Unknown {
		return syntax.Unknown
	}
	return a + b
}

// part returns the type and offset of the current part, or nil past the last.
func (v level) part() (*syntax.Type, int64) {
	switch t := v.typ; {
	case t.Kind == syntax.Array && (t.Len == syntax.Unknown || v.index < t.Len):
		if t.Elem.Size == syntax.Unknown {
			return t.Elem, syntax.Unknown
		}
		return t.Elem, addOffsets(v.offset, v.index*t.Elem.Size)
	case t.IsRecord() && v.index < int64(len(t.Record.Fields)):
		field := t.Record.Fields[v.index]
		return field.Type, addOffsets(v.offset, field.Offset)
	case t.Kind == syntax.Opaque || t.IsScalar() && v.index == 0:
		return t, v.offset
	}
	return nil, syntax.Unknown
}

// cursor is the path from the braces at hand to the next part, through any whose braces are left out.
type cursor []level

func (c *cursor) top() *level { return &(*c)[len(*c)-1] }

func (c *cursor) descend() {
	t, offset := c.top().part()
	if t == nil {
		t = syntax.OpaqueType
	}
	*c = append(*c, level{typ: t, offset: offset})
}

func (c *cursor) advance() {
	for {
		top := c.top()
		if top.index++; top.typ.Kind == syntax.Union {
			top.index = int64(len(top.typ.Record.Fields))
		}
		if t, _ := top.part(); t != nil || len(*c) == 1 {
			return
		}
		*c = (*c)[:len(*c)-1]
	}
}

func (l *lowering) initList(items *cc.InitializerList, open int, t *syntax.Type, offset int64) *syntax.Expr {
	list := &syntax.Expr{Kind: syntax.InitList, Span: syntax.Span{First: open, Last: l.closing(open)}, At: open, Offset: offset}
	at, length, countable := cursor{{typ: t, offset: offset}}, int64(0), true
	for ; items != nil; items = items.InitializerList {
		if items.Designation != nil {
			at = at[:1]
			countable = l.designate(&at, items.Designation.DesignatorList) && countable
		}
		item := l.initItem(items.Initializer, &at)
		list.Args = append(list.Args, item)
		for i := item.First; item.Kind == syntax.IntConst && item.Last-item.First >= longestTable-1 && i < item.Last; i++ {
			if l.text(i) == "," {
				at.advance()
				at.enter(item)
			}
		}
		length = max(length, at[0].index+1)
		if item.Kind == syntax.StringConst && len(at) == 1 && item.Slot == t {
			length = item.Type.Len
		}
		// Nothing says how many values an #embed, or a vector without its braces, takes.
		countable = countable && l.unit.Tokens[item.First].Kind != syntax.Directive &&
			(item.Slot.Kind != syntax.Opaque || item.Kind == syntax.InitList)
		at.advance()
	}
	if isOpenArray(t) && countable {
		t = sizedArray(t.Elem, length)
	}
	list.Type, list.Slot = t, t
	return list
}

func (l *lowering) initItem(n *cc.Initializer, at *cursor) *syntax.Expr {
	slot, offset := at.top().part()
	if slot == nil {
		slot = syntax.OpaqueType
	}
	if n.Case == cc.InitializerInitList {
		return l.initList(n.InitializerList, l.at(n.Token), slot, offset)
	}
	e := l.expr(n.AssignmentExpression)
	if whole := at.top(); e.Kind == syntax.StringConst && whole.typ.Kind == syntax.Array && slot.IsInteger() && whole.index == 0 {
		e.Slot, e.Offset = whole.typ, offset // char text[] = {"abc"}
	} else {
		e.Slot, e.Offset = at.enter(e)
	}
	return e
}

// enter descends to the part that a value without braces sets.
func (c *cursor) enter(e *syntax.Expr) (*syntax.Type, int64) {
	slot, offset := c.top().part()
	for slot != nil && (slot.Kind == syntax.Array || slot.IsRecord()) && !fillsWhole(e, slot) {
		c.descend()
		slot, offset = c.top().part()
	}
	if slot == nil {
		return syntax.OpaqueType, offset
	}
	return slot, offset
}

func fillsWhole(e *syntax.Expr, t *syntax.Type) bool {
	if t.Kind == syntax.Array {
		return e.Kind == syntax.StringConst && t.Elem.IsInteger()
	}
	return e.Type.Record == t.Record
}

// designate moves the cursor to a designated part, and reports whether it could tell which that is.
func (l *lowering) designate(at *cursor, list *cc.DesignatorList) (known bool) {
	known = true
	for first := list; list != nil; list = list.DesignatorList {
		if list != first {
			at.descend()
		}
		d := list.Designator
		if d.Case == cc.DesignatorIndex || d.Case == cc.DesignatorIndex2 {
			index := l.expr(d.ConstantExpression)
			if d.ConstantExpression2 != nil {
				index = l.expr(d.ConstantExpression2)
			}
			at.top().index, known = index.Value, known && index.IsConst
			continue
		}
		name := d.Token2
		if d.Case == cc.DesignatorField2 {
			name = d.Token
		}
		for i, field := range findField(at.top().typ, l.text(l.at(name))) {
			if i > 0 {
				at.descend()
			}
			at.top().index = int64(slices.Index(at.top().typ.Record.Fields, field))
		}
	}
	return known
}

// findField returns the path to a record's member, through anonymous ones, or nil.
func findField(t *syntax.Type, name string) []*syntax.Field {
	if !t.IsRecord() {
		return nil
	}
	for i, field := range t.Record.Fields {
		if field.Name == name {
			return t.Record.Fields[i : i+1 : i+1]
		}
		if field.Name == "" {
			if path := findField(field.Type, name); path != nil {
				return append([]*syntax.Field{field}, path...)
			}
		}
	}
	return nil
}
