// Package render writes inputs as tests in plain C.
package render

import (
	"fmt"
	"slices"
	"strings"

	"bist/preproc/syntax"
	"bist/testgen/ctext"
	"bist/testgen/harness"
	"bist/testgen/search"
)

// keywords holds those that a type's name, in lower case, may well become.
var keywords = strings.Fields("auto bool case char const default double enum float int long register short signed static struct switch union unix linux void")

// Case is one test.
type Case struct {
	Name       string
	Comment    []string
	Statements []*Statement
	// needs holds the definitions that must stand before it.
	needs     []string
	failsCall bool
}

// Statement is one line of a test.
type Statement struct {
	// Code is the line as it stands without a check, or empty.
	Code string
	// Check is the start of a check, up to what is expected, or empty.
	Check, Expected string
	// Blank is set for a check that is not worth keeping if that is its result.
	Blank string
}

func (s *Statement) text() string {
	if s.Check == "" {
		return s.Code
	}
	return s.Check + s.Expected + ");"
}

// caseWriter holds what is particular to one test.
type caseWriter struct {
	*harness.Harness
	*Case
	names   map[string]bool
	handles map[uint64]handle
	// afterCall gathers the checks of what the call at hand may have changed.
	afterCall []*Statement
}

type handle struct {
	text string
	typ  *syntax.Type
}

// NewCase writes calls as a test. Its checks, if it is to have any, expect zero until they are recorded.
func NewCase(h *harness.Harness, calls []*search.Node, checked bool) *Case {
	w := &caseWriter{Harness: h, Case: &Case{}, names: map[string]bool{}, handles: map[uint64]handle{}}
	if h.Home.Defines(harness.FuzzInitializer) != nil {
		w.code("%s(&(int){1}, &(char **){(char *[]){\"program\", NULL}});", harness.FuzzInitializer)
	}
	for i, call := range calls {
		w.call(call, calls[i+1:])
	}
	w.Statements = append(w.Statements, &Statement{Check: "BIST_CHECK_OUTPUT(", Expected: `""`, Blank: `""`},
		&Statement{Check: "BIST_CHECK_EVENTS(", Expected: `""`, Blank: `""`})
	w.checkGlobals(calls)
	for _, s := range w.Statements {
		if !checked {
			s.Check = ""
		}
	}
	w.needs = slices.DeleteFunc(w.needs, func(definition string) bool { return !checked && strings.HasPrefix(definition, "static void show_") })
	return w.Case
}

func (w *caseWriter) code(format string, args ...any) {
	w.Statements = append(w.Statements, &Statement{Code: fmt.Sprintf(format, args...)})
}

// name returns a variable's name that hides nothing.
func (w *caseWriter) name(stem string) string {
	if stem == "" || strings.HasPrefix(stem, "_") || slices.Contains(keywords, stem) {
		stem = "value"
	}
	name := stem
	for n := 2; w.names[name] || w.Home.Symbols[name] != nil || w.Home.IsTypeName(name); n++ {
		name = fmt.Sprint(stem, n)
	}
	w.names[name] = true
	return name
}

func (w *caseWriter) call(call *search.Node, later []*search.Node) {
	op := call.Shape.Op
	w.afterCall = nil
	switch op.Kind {
	case harness.Function:
		w.function(call, later)
	case harness.Declare:
		pointer := call.Children[0]
		w.handles[call.Value] = handle{w.value(pointer, nil, handleName(pointer.Shape.Type), false), pointer.Shape.Type}
	case harness.Assign:
		value := w.value(call.Children[0], nil, op.Name+"_value", false)
		if op.Global.Type.IsScalar() {
			w.code("%s = %s;", op.Name, value)
		} else {
			w.code("__builtin_memcpy((void *)&%s, &(__typeof__(%[1]s))%s, sizeof %[1]s);", op.Name, value)
		}
	case harness.Feed:
		for i, member := range op.Shape.Members[1:] {
			w.code("%s = %s;", memberOf(w.value(call.Children[0], call, "", false), member.Name), w.value(call.Children[i+1], call, member.Name, false))
		}
	case harness.Supply:
		if values := call.Children[0]; count(values) > 0 {
			w.need(op.Stub.Definition(true))
			w.code("BIST_SUPPLY(%s, %s, %s);", op.Name, w.elementType(values.Shape, ""), strings.Join(w.elements(values), ", "))
		}
	case harness.Stdin:
		w.code("bist_stdin(%s);", sized(call.Children[0]))
	case harness.File:
		w.code("bist_file(%s, %s);", ctext.Quote(op.Name), sized(call.Children[0]))
	}
}

func memberOf(pointer, name string) string {
	if variable, ok := strings.CutPrefix(pointer, "&"); ok {
		return variable + "." + name
	}
	return pointer + "->" + name
}

func handleName(pointer *syntax.Type) string {
	name := pointer.Elem.Typedef
	if name == "" {
		name = strings.TrimPrefix(pointer.Elem.Name, "struct ")
	}
	name = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(ctext.Identifier(name)), "_t"), "_s")
	if last := name[strings.LastIndex(name, "_")+1:]; len(last) > 3 && last[0] > '9' {
		return last
	}
	return name
}

func (w *caseWriter) function(call *search.Node, later []*search.Node) {
	op, arguments := call.Shape.Op, []string{}
	for i, member := range op.Shape.Members {
		argument := call.Children[i]
		if argument.Shape.Kind == harness.Variable && !argument.Has(search.IsNull) {
			name, pointer := w.name(member.Name), argument.Shape.Type.Elem
			w.code("%s = %s;", ctext.Declare(pointer, name), w.handleText(argument))
			w.handles[call.Value], arguments = handle{name, pointer}, append(arguments, "&"+name)
			w.afterCall = append(w.afterCall, w.check(pointer, name))
			continue
		}
		arguments = append(arguments, w.value(argument, call, member.Name, op.Flags&harness.Alone == 0 && (w.Writes(op.Function, i) || argument.Has(search.WasWritten) || argument.Shape.Most <= 1)))
		if argument.Shape.Kind == harness.Handle && argument.Shape.Has(harness.Writable) && !argument.Has(search.IsNull) && !w.isChangedIn(later, argument.Value) && op.Flags&harness.Destroys == 0 &&
			w.Writes(op.Function, i) && w.show(argument.Shape.Type.Elem) != "" {
			w.afterCall = append(w.afterCall, w.check(argument.Shape.Type, arguments[i]))
		}
	}
	text, result := op.Name+"("+strings.Join(arguments, ", ")+")", op.Function.Symbol.Type.Elem
	if call.Fails > 0 {
		w.failsCall = true
		w.code("bist_fail(%d);", call.Fails)
	}
	switch {
	case call.Has(search.DidExit):
		w.Statements = append(w.Statements, &Statement{Code: "BIST_EXIT_STATUS(" + text + ");", Check: "BIST_CHECK_INT(BIST_EXIT_STATUS(" + text + "), ", Expected: "0"})
		return
	case result.Kind == syntax.Void:
		w.code("%s;", text)
	case result.IsRecord() || op.Flags&harness.ReturnsMade != 0 && call.Has(search.MadeHandle) || result.Kind == syntax.Pointer && ctext.IsText(result.Elem):
		name := "result"
		if result.Kind == syntax.Pointer && !ctext.IsText(result.Elem) {
			name = handleName(result)
		}
		name = w.name(name)
		if w.code("%s = %s;", ctext.Declare(result, name), text); op.Flags&harness.ReturnsMade != 0 {
			w.handles[call.Value] = handle{name, result}
		}
		if !w.isChangedIn(later, call.Value) {
			w.Statements = append(w.Statements, w.check(result, name))
		}
	default:
		statement := w.check(result, text)
		if result.Kind == syntax.Pointer {
			statement = &Statement{Check: "BIST_CHECK_INT(" + text + " != NULL, ", Expected: "0"}
		}
		statement.Code = text + ";"
		w.Statements = append(w.Statements, statement)
	}
	w.Statements = append(w.Statements, w.afterCall...)
}

// isChangedIn reports whether some calls write to a handle, so that the last of them is the place to check it.
func (w *caseWriter) isChangedIn(calls []*search.Node, id uint64) bool {
	for _, call := range calls {
		for i, n := range call.Children {
			if op := call.Shape.Op; n.Shape.Kind == harness.Handle && n.Value == id && op.Kind == harness.Function && op.Flags&harness.Destroys == 0 && w.Writes(op.Function, i) {
				return true
			}
		}
	}
	return false
}

// check returns the check of a value, which is empty if there is nothing to compare.
func (w *caseWriter) check(t *syntax.Type, text string) *Statement {
	macro, expected := "INT", "0"
	switch {
	case t.Kind == syntax.Float:
		macro = "REAL"
	case t.IsInteger() && !t.Signed && t.Size == 8:
		macro = "UINT"
	case t.IsInteger():
	case t.IsRecord() && w.show(t) != "":
		macro, expected, text = "STRING", `""`, fmt.Sprintf("BIST_SHOW(%s, &%s)", w.show(t), text)
	case t.Kind == syntax.Array && t.Size > 0 && t.Size <= longestChecked && t.Elem.IsInteger():
		macro, expected, text = "BYTES", `""`, fmt.Sprintf("%s, sizeof %[1]s", text)
	case t.Kind != syntax.Pointer:
		return &Statement{}
	case ctext.IsText(t.Elem):
		macro, expected = "STRING", `""`
	case w.show(t.Elem) != "":
		macro, expected, text = "STRING", `""`, fmt.Sprintf("BIST_SHOW(%s, %s)", w.show(t.Elem), text)
	default:
		text += " != NULL"
	}
	return &Statement{Check: fmt.Sprintf("BIST_CHECK_%s(%s, ", macro, text), Expected: expected}
}

// checkGlobals checks the home's globals that the calls may assign.
func (w *caseWriter) checkGlobals(calls []*search.Node) {
	const most = 6
	var functions []*syntax.Function
	for _, call := range calls {
		functions = append(functions, call.Shape.Op.Function)
	}
	globals := w.Assigns(functions)
	for _, s := range globals[:min(len(globals), most)] {
		if s.Type.IsArithmetic() || s.Type.Kind == syntax.Array || s.Type.IsRecord() {
			statement := w.check(s.Type, s.Name)
			statement.Blank = `"{}"`
			w.Statements = append(w.Statements, statement)
		}
	}
}

func (w *caseWriter) need(definition string) {
	if !slices.Contains(w.needs, definition) {
		w.needs = append(w.needs, definition)
	}
}

// show returns the name of the function that prints a record, or "" if a test cannot see into it.
func (w *caseWriter) show(t *syntax.Type) string {
	if !t.IsRecord() || t.Kind == syntax.Union || !t.Record.Complete || len(t.Record.Fields) > mostShown || t.Name+t.Typedef == "" || !w.HomeKnows(t) {
		return ""
	}
	spelled := t.Name
	if spelled == "" {
		spelled = t.Typedef
	}
	name := "show_" + ctext.Identifier(spelled)
	if w.names[name] {
		return name
	}
	w.names[name] = true
	var body strings.Builder
	for _, field := range t.Record.Fields {
		if line := w.showMember(t, field, name); line != "" && field.Name != "" {
			body.WriteString("    " + line + ";\n")
		}
	}
	w.need(fmt.Sprintf("static void %s(const volatile %s *p, int depth) {\n    if (!bist_show_start((const void *)p, depth))\n        return;\n%s    bist_show_end();\n}\n", name, spelled, &body))
	return name
}

func (w *caseWriter) showMember(record *syntax.Type, field *syntax.Field, self string) string {
	switch t := field.Type; {
	case t.IsArithmetic():
		return "BIST_SHOW_NUMBER(p, " + field.Name + ")"
	case t.Kind == syntax.Array && ctext.IsText(t.Elem) && t.Len > 0:
		return fmt.Sprintf("BIST_SHOW_STRING(p, %s, sizeof p->%[1]s)", field.Name)
	case t.Kind == syntax.Array && t.Elem.IsInteger() && t.Len > 0 && t.Size <= longestChecked:
		return "BIST_SHOW_ARRAY(p, " + field.Name + ")"
	case t.IsRecord() && w.show(t) != "":
		return fmt.Sprintf("BIST_SHOW_PART(%s, %s, &p->%[2]s)", w.show(t), field.Name)
	case t.Kind != syntax.Pointer:
		return ""
	case ctext.IsText(t.Elem) && w.HoldsString(record, field.Name):
		return fmt.Sprintf("BIST_SHOW_STRING(p, %s, 60)", field.Name)
	case t.Elem.Record == record.Record && !harness.IsBackLink(field.Name):
		return fmt.Sprintf("BIST_SHOW_PART(%s, %s, p->%[2]s)", self, field.Name)
	}
	return "BIST_SHOW_POINTER(p, " + field.Name + ")"
}
