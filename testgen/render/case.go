// Package render writes inputs as tests in plain C.
package render

import (
	"fmt"
	"slices"
	"strings"

	"bist/internal/cstring"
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
	needs         []string
	needsStandIns bool
}

// Statement is one line of a test.
type Statement struct {
	// Code is the line as it stands without a check, or empty.
	Code string
	// Check is the start of a check, up to what is expected, or empty.
	Check, Expected string
	// Blank is set for a check that is not worth keeping if that is its result.
	Blank string
	// IsFixed reports a check that is worth keeping only if it passes as it stands.
	IsFixed bool
	// InPlaceOf is a better check, if any. This one is left out while that one stands, once both are recorded.
	InPlaceOf  *Statement
	IsRecorded bool
}

func (s *Statement) text() string {
	if s.Check == "" || s.IsRecorded && s.InPlaceOf != nil && s.InPlaceOf.Check != "" {
		return s.Code
	}
	return s.Check + s.Expected + ");"
}

// caseWriter holds what is particular to one test.
type caseWriter struct {
	*harness.Harness
	*Case
	names      map[string]bool
	handles    map[uint64]handle
	shown      map[string]bool // whether each function that prints a struct is whole yet
	showing    string
	lastBuffer string
	// afterCall gathers the checks of what the call at hand may have changed.
	afterCall []*Statement
	// atEnd gathers those of the buffers that later calls write.
	atEnd []*Statement
}

type handle struct {
	text string
	typ  *syntax.Type
}

// NewCase writes calls as a test. Its checks, if it is to have any, expect zero until they are recorded.
func NewCase(h *harness.Harness, calls []*search.Node, checked bool) *Case {
	w := &caseWriter{Harness: h, Case: &Case{}, names: map[string]bool{}, handles: map[uint64]handle{}, shown: map[string]bool{}}
	if h.Home.Defines(harness.FuzzInitializer) != nil {
		w.code("%s(&(int){1}, &(char **){(char *[]){\"program\", NULL}});", harness.FuzzInitializer)
	}
	registers := h.RegistersOf(opsOf(calls))
	for _, r := range registers {
		w.code("bist_memory_at(%#x, %d);", r.Address, r.Pointer.Elem.Size)
	}
	for i, call := range calls {
		w.call(call, calls[i+1:])
	}
	w.Statements = append(w.Statements, w.atEnd...)
	w.Statements = append(w.Statements, &Statement{Check: "BIST_CHECK_OUTPUT(", Expected: `""`, Blank: `""`},
		&Statement{Check: "BIST_CHECK_ERRORS(", Expected: `""`, Blank: `""`}, &Statement{Check: "BIST_CHECK_EVENTS(", Expected: `""`, Blank: `""`})
	w.checkGlobals(calls)
	w.checkRegisters(registers)
	if checked && calls[0].Has(search.FreedAll) && h.Home.CountsBlocks() {
		w.needsStandIns = true
		w.Statements = append(w.Statements, &Statement{Check: "BIST_CHECK_INT(bist_unfreed_blocks(), ", Expected: "0", IsFixed: true})
	}
	for _, s := range w.Statements {
		if !checked {
			s.Check = ""
		}
	}
	w.needs = slices.DeleteFunc(w.needs, func(definition string) bool { return !checked && strings.HasPrefix(definition, "static void show_") })
	return w.Case
}

func opsOf(calls []*search.Node) (ops []*harness.Op) {
	for _, call := range calls {
		ops = append(ops, call.Shape.Op)
	}
	return ops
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
		value := w.value(call.Children[0], nil, ctext.Identifier(op.Name)+"_value", false)
		switch t := call.Children[0].Shape.Type; {
		case t.IsScalar() && (op.Register == nil || !t.Const):
			w.code("%s = %s;", op.Name, value)
		case op.Register != nil:
			w.code("__builtin_memcpy((void *)%#x, (void *)&(%s){%s}, %d);", op.Register.Address, ctext.Declare(t, ""), strings.TrimSuffix(strings.TrimPrefix(value, "{"), "}"), t.Size)
		default:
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
		w.code("bist_file(%s, %s);", cstring.Quote(op.Name), sized(call.Children[0]))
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
			w.afterCall = append(w.afterCall, w.check(pointer, name)...)
			continue
		}
		arguments = append(arguments, w.value(argument, call, member.Name, op.Flags&harness.Alone == 0 && (w.Writes(op.Function, i) || argument.Has(search.WasWritten) || argument.Shape.Most <= 1)))
		if argument.Shape.Kind == harness.Handle && argument.Shape.Has(harness.Writable) && !argument.Has(search.IsNull) && !w.isChangedIn(later, argument.Value) && op.Flags&harness.Destroys == 0 &&
			w.Writes(op.Function, i) && w.ViewOf(argument.Shape.Type).Kind == harness.Link {
			w.afterCall = append(w.afterCall, w.check(argument.Shape.Type, arguments[i])...)
		}
	}
	if len(call.Peeks) > 0 {
		w.checkPeeks(call.Peeks, arguments[0])
	}
	text, result := op.Name+"("+strings.Join(arguments, ", ")+")", op.Function.Symbol.Type.Elem
	if call.Fails > 0 {
		w.needsStandIns = true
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
			w.Statements = append(w.Statements, w.check(result, name)...)
		}
	case call.ResultSize > 0 && w.ResultView(result).Kind == harness.Row:
		name := w.name("result")
		w.code("%s = %s;", ctext.Declare(result, name), text)
		w.Statements = append(w.Statements, expecting("0", "INT(%s != NULL", name))
		w.Statements = append(w.Statements, w.checkRow(w.ResultView(result).Target, name, call.ResultSize/result.Elem.Size)...)
	default:
		statement := expecting("0", "INT(%s != NULL", text)
		if result.IsArithmetic() {
			statement = w.check(result, text)[0]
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

func (w *caseWriter) need(definition string) {
	if !slices.Contains(w.needs, definition) {
		w.needs = append(w.needs, definition)
	}
}
