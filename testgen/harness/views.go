package harness

import (
	"regexp"
	"slices"
	"strings"

	"bist/preproc/syntax"
	"bist/testgen/ctext"
)

const mostViewed = 24 // members of a struct

// ViewKind is the engine's bist_view_kind.
type ViewKind uint8

// The kinds of view; table.h describes them.
const (
	Number ViewKind = iota + 1
	Address
	String
	Chars
	Struct
	Link
	Row
)

// View says what a test can check of a value. Tests print by it, and the engine foresees by it what they would notice.
type View struct {
	Kind    ViewKind
	Type    *syntax.Type
	Target  *View // a Link's struct, or a Row's element
	Members []ViewedMember
}

// ViewedMember is a member of a Struct. Count is the member that says how much of a Row is in use, or nil for all.
type ViewedMember struct {
	*View
	Field, Count *syntax.Field
}

var (
	usedName = regexp.MustCompile(`(?i)len|count|cnt|used|^n$|^n_|^num|^top$`)
	roomName = regexp.MustCompile(`(?i)cap|max|alloc|bucket|slots`)
)

// ViewOf returns the view of an argument, a result or a global, or nil if nothing of it can be compared.
func (h *Harness) ViewOf(t *syntax.Type) *View {
	record := t.Innermost()
	if record.Kind == syntax.Pointer {
		record = record.Elem
	}
	switch {
	case !record.IsRecord() || h.homeKnows(record):
		return h.view(t)
	case t.Kind == syntax.Pointer:
		return &View{Kind: Address, Type: t}
	}
	return nil
}

// ResultView also sees the numbers that a result points to.
func (h *Harness) ResultView(t *syntax.Type) *View {
	if t.Kind == syntax.Pointer && t.Elem.IsArithmetic() && !ctext.IsText(t.Elem) {
		return h.row(t)
	}
	return h.ViewOf(t)
}

func isNamed(t *syntax.Type) bool { return t.Name+t.Typedef != "" }

func (h *Harness) view(t *syntax.Type) *View {
	switch {
	case t.IsArithmetic():
		return &View{Kind: Number, Type: t}
	case t.IsRecord():
		return h.structView(t)
	case t.Kind == syntax.Array && t.Len > 0 && ctext.IsText(t.Elem):
		return &View{Kind: Chars, Type: t}
	case t.Kind == syntax.Array && t.Len > 0:
		return h.row(t)
	case t.Kind != syntax.Pointer:
		return nil
	case ctext.IsText(t.Elem):
		return &View{Kind: String, Type: t}
	case !isStream(t) && isNamed(t.Elem) && h.structView(t.Elem) != nil:
		return &View{Kind: Link, Type: t, Target: h.structView(t.Elem)}
	}
	return &View{Kind: Address, Type: t}
}

func (h *Harness) row(t *syntax.Type) *View {
	element := h.view(t.Elem)
	if element == nil || element.Kind == Address || element.Kind == Struct && t.Kind == syntax.Pointer && !isNamed(t.Elem) {
		return nil
	}
	return &View{Kind: Row, Type: t, Target: element}
}

func (h *Harness) structView(t *syntax.Type) *View {
	if !t.IsRecord() || !t.Record.Complete || len(t.Record.Fields) > mostViewed {
		return nil
	}
	if known := h.views[t.Record]; known != nil {
		return known
	}
	view := &View{Kind: Struct, Type: t}
	h.views[t.Record] = view
	fields := t.Record.Fields
	if t.Kind == syntax.Union {
		// Nothing says which member is in use. The widest number shows the most of it.
		fields = slices.DeleteFunc(slices.Clone(fields), func(f *syntax.Field) bool { return !f.Type.IsArithmetic() })
		slices.SortStableFunc(fields, func(a, b *syntax.Field) int { return int(b.Type.Size - a.Type.Size) })
		fields = fields[:min(len(fields), 1)]
	}
	for _, field := range fields {
		if member := h.viewMember(t, field); member.View != nil && (member.Kind != Row || member.Target.Type.Kind != syntax.Array) && field.Name != "" && field.Offset != syntax.Unknown {
			view.Members = append(view.Members, member)
		}
	}
	return view
}

func (h *Harness) viewMember(record *syntax.Type, field *syntax.Field) ViewedMember {
	t, use := field.Type, h.member(record, field.Name)
	member := ViewedMember{View: h.view(t), Field: field}
	count := countOf(record, t)
	switch {
	case t.Kind == syntax.Array && member.View != nil && member.Kind == Row:
		member.Count = count
	case t.Kind != syntax.Pointer || member.Kind == String && (use.asString || count == nil):
	case count != nil && use.walked && !pointsTo(t, record) && h.row(t) != nil:
		member.View, member.Count = h.row(t), count
	case member.Kind == String || backLink.MatchString(field.Name):
		member.View = &View{Kind: Address, Type: t}
	}
	return member
}

// countOf guesses, by names, the member that counts an array's elements. A table of pointers is in use to its end.
func countOf(record, array *syntax.Type) *syntax.Field {
	rank := func(f *syntax.Field) int {
		switch isTable := array.Elem != nil && array.Elem.Kind == syntax.Pointer; {
		case f.Type.Kind != syntax.Integer || f.Bits > 0:
			return 0
		case roomName.MatchString(f.Name):
			return int(syntax.Truth(isTable)) * (1 + 3*int(syntax.Truth(strings.Contains(strings.ToLower(f.Name), "bucket"))))
		case usedName.MatchString(f.Name):
			return 3
		}
		return 2 * int(syntax.Truth(lengthName.MatchString(f.Name)))
	}
	if best := slices.MaxFunc(record.Record.Fields, func(a, b *syntax.Field) int { return rank(a) - rank(b) }); rank(best) > 0 {
		return best
	}
	return nil
}

// homeKnows reports whether a record is one that the home unit's functions take, give or keep in a global, or a part of one.
func (h *Harness) homeKnows(t *syntax.Type) bool {
	var mentions func(*syntax.Type) bool
	mentions = func(u *syntax.Type) bool {
		for u.IsAddress() {
			u = u.Elem
		}
		return u.Record == t.Record || u.IsRecord() && slices.ContainsFunc(u.Record.Fields, func(f *syntax.Field) bool { return f.Type.IsRecord() && mentions(f.Type) })
	}
	return slices.ContainsFunc(h.Home.Functions, func(f *syntax.Function) bool {
		return mentions(f.Symbol.Type.Elem) || slices.ContainsFunc(h.facts[f].assigns, func(s *syntax.Symbol) bool { return h.Home.Symbols[s.Name] == s && mentions(s.Type) }) ||
			slices.ContainsFunc(f.Params, func(p *syntax.Symbol) bool { return mentions(p.Type) })
	})
}

// viewTable numbers views for the engine. The number 0 stands for none.
type viewTable struct {
	numbers map[*View]int
	list    []*View
}

func (t *viewTable) number(v *View) int {
	if v != nil && t.numbers[v] == 0 {
		t.list = append(t.list, v)
		t.numbers[v] = len(t.list)
	}
	return t.numbers[v]
}

func (t *viewTable) write(text *strings.Builder) {
	var views, members cArray
	views.add("{0}")
	for i := 0; i < len(t.list); i++ {
		v := t.list[i]
		views.add("{%d, %d, %d, %d, %d, %d}", v.Kind, v.Type.Size, syntax.Truth(v.Type.Kind == syntax.Pointer), t.number(v.Target), members.count, len(v.Members))
		for _, m := range v.Members {
			count := [2]int64{}
			if m.Count != nil {
				count = [2]int64{m.Count.Offset, m.Count.Type.Size}
			}
			members.add("{%d, %d, %d, %d, %d, %d}", t.number(m.View), m.Field.Offset, m.Field.Bits, m.Field.Shift, count[0], count[1])
		}
	}
	views.define(text, "struct bist_view bist_views")
	members.define(text, "struct bist_viewed_member bist_viewed_members")
}
