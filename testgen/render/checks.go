package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bist/preproc/syntax"
	"bist/testgen/ctext"
	"bist/testgen/harness"
	"bist/testgen/search"
)

const (
	longestChecked = 256 // bytes of a buffer
	longestRow     = 16  // as show.h prints it
	mostRows       = 8
	mostGlobals    = 12
)

func expecting(expected, format string, args ...any) *Statement {
	return &Statement{Check: "BIST_CHECK_" + fmt.Sprintf(format, args...) + ", ", Expected: expected}
}

// check returns the checks of a value, if there is anything to compare.
func (w *caseWriter) check(t *syntax.Type, text string) []*Statement {
	switch view := w.ViewOf(t); {
	case view == nil:
		return nil
	case view.Kind == harness.Number && t.Kind == syntax.Float:
		return []*Statement{expecting("0", "REAL(%s", text)}
	case view.Kind == harness.Number && !t.Signed && t.Size == 8:
		return []*Statement{expecting("0", "UINT(%s", text)}
	case view.Kind == harness.Number:
		return []*Statement{expecting("0", "INT(%s", text)}
	case view.Kind == harness.String:
		return []*Statement{expecting(`""`, "STRING(%s", text)}
	case view.Kind == harness.Chars:
		return []*Statement{expecting(`""`, "STRING(BIST_SHOW_TEXT(%s)", text)}
	case view.Kind == harness.Row:
		return w.checkRow(view.Target, text, t.Len)
	case view.Kind == harness.Struct:
		return w.checkStruct(view, "&"+text, text)
	case view.Kind == harness.Link:
		return w.checkStruct(view.Target, text, "")
	}
	return []*Statement{expecting("0", "INT(%s != NULL", text)}
}

// checkStruct also gives a check of the plain members alone, for where arrays or other structs turn out to be unset.
func (w *caseWriter) checkStruct(view *harness.View, pointer, example string) []*Statement {
	whole := expecting(`""`, "STRING(BIST_SHOW(%s, %s)", w.show(view, example), pointer)
	if !slices.ContainsFunc(view.Members, func(m harness.ViewedMember) bool { return isDeep(m) && m.Target != view }) {
		return []*Statement{whole}
	}
	flat := expecting(`""`, "STRING(BIST_SHOW_FLAT(%s, %s)", w.show(view, example), pointer)
	flat.InPlaceOf = whole
	return []*Statement{flat, whole}
}

func isDeep(m harness.ViewedMember) bool {
	return m.Kind != harness.Number && m.Kind != harness.Address && m.Kind != harness.String
}

func (w *caseWriter) checkRow(element *harness.View, array string, count int64) (checks []*Statement) {
	if element.Type.Kind == syntax.Array {
		for i := range min(count, mostRows) {
			checks = append(checks, w.check(element.Type, fmt.Sprintf("%s[%d]", array, i))...)
		}
		return checks
	}
	return []*Statement{expecting(`""`, "STRING(BIST_SHOW_ROW(%s, %d, %s)", array, count, w.showElement(element, array))}
}

// checkBuffer shows the start of a long buffer of integers, and adds a hash of the whole.
func (w *caseWriter) checkBuffer(s *harness.Shape, name string, length int, isSingle bool) (checks []*Statement) {
	element, shown := s.Element.Type, longestRow
	switch {
	case isSingle:
		return w.check(element, name)
	case element.Size == 1 && (s.Has(harness.Terminated) || ctext.IsText(element) && s.Has(harness.Guessed)):
		return w.check(w.Home.Target.PointerTo(w.Home.Target.Char), name)
	case element.Size == 1:
		shown = longestChecked
		checks = []*Statement{{Check: fmt.Sprintf("BIST_CHECK_BYTES(%s, %d, ", name, min(length, shown)), Expected: `""`}}
	default:
		if view := w.ViewOf(&syntax.Type{Kind: syntax.Array, Elem: element, Len: int64(length)}); view != nil && view.Kind == harness.Row {
			checks = w.checkRow(view.Target, name, int64(length))
		}
	}
	if length > shown && element.IsInteger() {
		checks = append(checks, expecting("0", "UINT(bist_hash(%s, sizeof %[1]s)", name))
	}
	return checks
}

// checkPeeks checks numbers in the state behind a handle.
func (w *caseWriter) checkPeeks(peeks []search.Peek, handle string) {
	var done []string
	for _, peek := range slices.SortedStableFunc(slices.Values(peeks), func(a, b search.Peek) int { return cmp.Compare(a.Offset, b.Offset) }) {
		pointer := handle
		if peek.Member != nil {
			pointer = memberOf(handle, peek.Member.Name)
		}
		if peek.IsCast {
			pointer = "((" + ctext.Declare(peek.Pointer, "") + ")" + pointer + ")"
		}
		if member, t := peek.NumberAt(peek.Offset); t != nil && !slices.Contains(done, memberOf(pointer, member)) {
			done = append(done, memberOf(pointer, member))
			w.afterCall = append(w.afterCall, w.check(t, memberOf(pointer, member))...)
		}
	}
}

// checkWritten checks a file's text after the call, unless it is as it was.
func (w *caseWriter) checkWritten(text, unchanged string) {
	statement := expecting(unchanged, "STRING(%s", text)
	statement.Blank = unchanged
	w.afterCall = append(w.afterCall, statement)
}

// checkGlobals checks the home's globals that the calls may assign.
func (w *caseWriter) checkGlobals(calls []*search.Node) {
	var functions []*syntax.Function
	for _, call := range calls {
		functions = append(functions, call.Shape.Op.Function)
	}
	globals := w.Assigns(functions)
	for _, s := range globals[:min(len(globals), mostGlobals)] {
		w.Statements = append(w.Statements, w.check(s.Type, s.Name)...)
	}
}

func (w *caseWriter) checkRegisters(registers []harness.Register) {
	for _, r := range registers {
		if view := w.RegisterView(r); view != nil && view.Kind == harness.Struct {
			w.Statements = append(w.Statements, w.checkStruct(view, r.PointerText(), "")...)
		} else if view != nil {
			w.Statements = append(w.Statements, w.check(view.Type, r.Text())...)
		}
	}
}

// showElement returns the last arguments of the macros that print rows.
func (w *caseWriter) showElement(view *harness.View, array string) string {
	switch view.Kind {
	case harness.String:
		return "STRINGS"
	case harness.Struct:
		return "STRUCTS, " + w.show(view, array+"[0]")
	case harness.Link:
		return "LINKS, " + w.show(view.Target, "")
	}
	return "NUMBERS"
}

// show returns the name of the function that prints a struct. The example is an object of its type, if that has no name.
func (w *caseWriter) show(view *harness.View, example string) string {
	spelled := cmp.Or(view.Type.Name, view.Type.Typedef, "__typeof__("+example+")")
	name := "show_" + ctext.Identifier(strings.NewReplacer("__typeof__", "", "*)0", "", "[0]", "").Replace(spelled))
	head := fmt.Sprintf("static void %s(const volatile %s *p, int depth)", name, spelled)
	if done, started := w.shown[name]; started {
		if !done && w.showing != name {
			w.need(head + ";\n")
		}
		return name
	}
	outer := w.showing
	w.shown[name], w.showing = false, name
	var body strings.Builder
	for _, m := range view.Members {
		body.WriteString("    BIST_SHOW_" + w.showMember(m, fmt.Sprintf("((%s *)0)->%s", spelled, m.Field.Name)) + ";\n")
	}
	w.shown[name], w.showing = true, outer
	w.need(fmt.Sprintf("%s {\n    if (!bist_show_start(depth))\n        return;\n%s    bist_show_end();\n}\n", head, &body))
	return name
}

func (w *caseWriter) showMember(m harness.ViewedMember, example string) string {
	switch name := m.Field.Name; m.Kind {
	case harness.Number:
		return fmt.Sprintf("NUMBER(p, %s)", name)
	case harness.String:
		return fmt.Sprintf("STRING(p, %s)", name)
	case harness.Chars:
		return fmt.Sprintf("CHARS(p, %s)", name)
	case harness.Struct:
		return fmt.Sprintf("PART(p, %s, %s)", name, w.show(m.View, example))
	case harness.Link:
		return fmt.Sprintf("LINK(p, %s, %s)", name, w.show(m.Target, ""))
	case harness.Row:
		count := fmt.Sprint(m.Type.Len)
		if m.Count != nil && m.Type.Kind == syntax.Array {
			count = fmt.Sprintf("p->%s < %s ? p->%[1]s : %[2]s", m.Count.Name, count)
		} else if m.Count != nil {
			count = "p->" + m.Count.Name
		}
		return fmt.Sprintf("ARRAY(p, %s, %s, %s)", name, count, w.showElement(m.Target, example))
	default:
		return fmt.Sprintf("POINTER(p, %s)", name)
	}
}
