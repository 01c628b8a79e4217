package harness

import (
	"fmt"
	"slices"
	"strings"

	"bist/preproc/syntax"
	"bist/testgen/ctext"
)

const (
	largestState = 1 << 20
	mostElements = 64 // of an array of structs that hold more than numbers
)

// State is a struct behind a handle that views may not show whole: it is large, or has long arrays, or only a cast tells
// its type. A test checks single numbers in it, where nothing else shows a change to the code.
type State struct {
	handle  uint64
	Member  *syntax.Field // that leads to it, or nil if the handle does
	Pointer *syntax.Type
	IsCast  bool
}

func isState(pointer *syntax.Type) bool {
	if pointer == nil || pointer.Kind != syntax.Pointer || isStream(pointer) {
		return false
	}
	t := pointer.Elem
	return t.Kind == syntax.Struct && t.Record.Complete && t.Size > 0 && t.Size <= largestState && ctext.Spellable(pointer)
}

// findStates goes by the home's own code, as that says which types its tests can name.
func (h *Harness) findStates() {
	add := func(from *syntax.Type, use *usage, member *syntax.Field, to *syntax.Type) {
		key := h.handleType(slot{typ: from, use: use})
		id := slices.IndexFunc(h.handles, func(known handleType) bool { return known.key == key })
		if id <= 0 || from.Elem.Kind == syntax.Pointer || !isState(to) || slices.ContainsFunc(h.States, func(s State) bool {
			return s.handle == uint64(id) && s.Member == member && s.Pointer.Elem.Record == to.Elem.Record
		}) {
			return
		}
		if member != nil {
			from = member.Type
		}
		h.States = append(h.States, State{uint64(id), member, to, from.Elem.Record != to.Elem.Record})
	}
	converted := func(e *syntax.Expr, to *syntax.Type) {
		if e != nil && e.Kind == syntax.Member && e.Op == "->" && e.Type.Kind == syntax.Pointer && e.X.Type.Kind == syntax.Pointer &&
			!pointsTo(e.Type, e.X.Type.Elem) && slices.Contains(e.X.Type.Elem.Record.Fields, e.Field()) {
			add(e.X.Type, &usage{}, e.Field(), to)
		}
	}
	for _, f := range h.Home.Functions {
		for _, s := range h.slotsOf(f) {
			if add(s.typ, s.use, nil, s.typ); !isState(s.typ) {
				add(s.typ, s.use, nil, s.use.castTo)
			}
		}
		syntax.Visitor{Stmt: func(s *syntax.Stmt) bool {
			for _, d := range s.Declarators {
				converted(d.Init, d.Symbol.Type)
			}
			return true
		}, Expr: func(e *syntax.Expr) bool {
			switch converted(e, e.Type); e.Kind {
			case syntax.Cast:
				converted(e.X, e.Type)
			case syntax.Assign:
				converted(e.Y, e.X.Type)
			}
			return true
		}}.WalkStmt(f.Body)
	}
}

// NumberAt returns the member, such as "tree[3].length", that holds a byte of the struct, and its type; or nil.
func (s State) NumberAt(offset int64) (string, *syntax.Type) {
	path, t := numberAt(s.Pointer.Elem, offset)
	return strings.TrimPrefix(path, "."), t
}

func numberAt(t *syntax.Type, offset int64) (string, *syntax.Type) {
	switch {
	case offset < 0 || offset >= t.Size:
	case t.IsArithmetic():
		return "", t
	case t.Kind == syntax.Array:
		path, number := numberAt(t.Elem, offset%t.Elem.Size)
		return fmt.Sprintf("[%d]%s", offset/t.Elem.Size, path), number
	case t.IsRecord():
		for _, field := range placedFields(t) {
			if path, number := numberAt(field.Type, offset-field.Offset); number != nil {
				return strings.TrimSuffix("."+field.Name, ".") + path, number
			}
		}
	}
	return "", nil
}

func placedFields(t *syntax.Type) []*syntax.Field {
	return slices.DeleteFunc(slices.Clone(t.Record.Fields), func(f *syntax.Field) bool { return f.Bits > 0 || f.Offset == syntax.Unknown })
}

func holdsOnlyNumbers(t *syntax.Type) bool {
	t = t.Innermost()
	return t.IsArithmetic() || t.IsRecord() && !slices.ContainsFunc(t.Record.Fields, func(f *syntax.Field) bool { return f.Bits > 0 || !holdsOnlyNumbers(f.Type) })
}

// writeNumbers lists the start and the size of each stretch of numbers in a type.
func writeNumbers(stretches *cArray, t *syntax.Type, offset int64) {
	switch {
	case t.Size <= 0:
	case holdsOnlyNumbers(t):
		stretches.add("{%d, %d}", offset, t.Size)
	case t.Kind == syntax.Array:
		for i := range min(t.Len, mostElements) {
			writeNumbers(stretches, t.Elem, offset+i*t.Elem.Size)
		}
	case t.Kind == syntax.Struct:
		for _, field := range placedFields(t) {
			writeNumbers(stretches, field.Type, offset+field.Offset)
		}
	}
}

func (h *Harness) writeStates(text *strings.Builder) {
	var states, stretches cArray
	for _, s := range h.States {
		first, offset := stretches.count, int64(-1)
		if writeNumbers(&stretches, s.Pointer.Elem, 0); s.Member != nil {
			offset = s.Member.Offset
		}
		states.add("{%d, %d, %d, %d, %d}", s.handle, offset, s.Pointer.Elem.Size, first, stretches.count-first)
	}
	states.define(text, "struct bist_state bist_states")
	stretches.define(text, "struct bist_stretch bist_stretches")
}
