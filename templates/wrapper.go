package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Wrapper returns the C of the static function BIST_<Name>, which takes the function's arguments and stands in for
// it, or "" if calls need none. The text goes at file scope, once, before the first function that calls it. If
// declared, the function's own prototype is in sight there.
//
// A wrapper checks, calls the real function, and records what it did:
//
//	static char *BIST_strcpy(char *to, const char *from) {
//	    from = bist_range_string(&read, 1, from, ...);          // a terminated copy, if from has no end
//	    to = bist_range_write(&write, 0, to, length + 1, ...);  // scratch memory, if to is too short
//	    result = strcpy(to, from);
//	    bist_range_written(&write, ...);                        // copies back what fits
//	    return result;
//	}
func (e *Entry) Wrapper(declared bool) string {
	if !e.needsWrapper() || !declared && !e.standsAlone() {
		return ""
	}
	w := wrapper{Entry: e, declared: declared}
	if !w.forwardsArguments() {
		return w.function(e.Name, false)
	}
	// Only gcc can pass variable arguments on, and only in a direct call. Elsewhere the va_list form stands in.
	fallback := fmt.Sprintf("#define BIST_%s %[1]s\n", e.Name)
	if e.Family != OwnFamily {
		fallback = wrapper{Entry: e}.function("v"+e.Name, true)
	}
	if !declared {
		return fallback
	}
	return "#if defined __clang__ || defined BIST_MIXED_PROCESSORS\n" + fallback + "#else\n" + w.function(e.Name, false) + "#endif\n"
}

func (e *Entry) needsWrapper() bool {
	d := e.definition
	switch {
	case d.Body != "":
		return true
	case e.Family == OwnFamily && e.formatIs(Scanf), e.Variadic && e.Format == nil:
		return false // what it writes cannot be told
	}
	return len(e.Reads)+len(e.Writes)+len(e.Keeps)+len(e.Streams) > 0 || e.Format != nil || e.Allocates != nil ||
		e.Frees != None || e.Pool || e.Opens || e.Outside != nil || e.Fails != nil || d.Before != "" || d.After != ""
}

func (e *Entry) formatIs(kind FormatKind) bool { return e.Format != nil && e.Format.Kind == kind }

// wrapper writes one function.
type wrapper struct {
	*Entry
	declared bool

	locals, statements []string
	lengths            map[Index]string // the known lengths of strings
	ranges             []string
}

func (w wrapper) forwardsArguments() bool {
	return w.Variadic && w.formatIs(Printf) && w.definition.Body == ""
}

func (w *wrapper) local(format string, arguments ...any) {
	w.locals = append(w.locals, fmt.Sprintf(format, arguments...))
}

func (w *wrapper) statement(format string, arguments ...any) {
	w.statements = append(w.statements, fmt.Sprintf(format, arguments...))
}

// guarded adds a statement that runs only if all the conditions hold; empty ones always do.
func (w *wrapper) guarded(conditions []string, format string, arguments ...any) {
	conditions = slices.DeleteFunc(slices.Clone(conditions), func(condition string) bool { return condition == "" })
	if len(conditions) > 0 {
		w.statement("if (%s)\n    %s", strings.Join(conditions, " && "), fmt.Sprintf(format, arguments...))
	} else {
		w.statement(format, arguments...)
	}
}

// function returns the wrapper that calls the function of this name, which may take a va_list in place of "...".
func (w wrapper) function(callee string, takesList bool) string {
	var text strings.Builder
	if !w.declared {
		text.WriteString(w.declaration(callee, takesList))
		callee = realPrefix + w.Name
	}
	storage := "static __attribute__((__unused__))"
	switch {
	case w.declared && (w.forwardsArguments() || w.isSmall()):
		storage = "BIST_WRAPPER"
	case w.isSmall():
		storage = "static __inline__" // it may be called through a pointer
	case w.NoReturn:
		storage = "static __attribute__((__unused__, __noreturn__))"
	}
	if body := w.definition.Body; body != "" {
		w.statement("%s", w.snippet(body))
	} else {
		w.generate(callee, takesList)
	}
	fmt.Fprintf(&text, "%s %s(%s) {\n", storage, declare(w.resultType(), "BIST_"+w.Name), w.parameterList("..."))
	for line := range strings.Lines(strings.Join(slices.Concat(w.locals, w.statements), "\n")) {
		text.WriteString("    " + line)
	}
	text.WriteString("\n}\n")
	if w.Family != OwnFamily {
		return text.String()
	}
	// The compiler's errors are to name the entry. Without the assertion, arguments would silently be converted.
	return fmt.Sprintf("#line 1 \"template.%s in bist.toml\"\n%s(%s);\n", w.Name, "extern "+declare(w.resultType(), "bist_as_"+w.Name), w.parameterList("...")) +
		fmt.Sprintf("_Static_assert(__builtin_types_compatible_p(__typeof__(%s), __typeof__(bist_as_%[1]s)), %q);\n", w.Name, Mismatch) +
		text.String() + "#line 1 \"<bist>\"\n"
}

// Mismatch is what the compiler says of a project's entry that misdescribes its function.
const Mismatch = "the prototype is not that of the function"

// isSmall reports whether the wrapper is best inlined: it is a few calls at most, or gains from constant arguments.
func (w wrapper) isSmall() bool {
	if w.Variadic || w.NoReturn || w.Family == OwnFamily {
		return false
	}
	return w.definition.Body != "" || w.Family == mathFamily
}

func (w *wrapper) generate(callee string, takesList bool) {
	w.lengths = map[Index]string{}
	if w.returnsValue() {
		w.local("%s;", declare(w.resultType(), resultName))
	}
	if w.Variadic && (takesList || w.formatIs(Scanf)) {
		w.local("__builtin_va_list %s;", listName)
	}
	if quick := w.definition.Quick; quick != "" {
		w.statement("if (%s)\n    return %s(%s);", w.snippet(quick), callee, strings.Join(w.names(), ", "))
	}
	w.checkStreams()
	if w.Closes == None {
		w.injectFailure()
	}
	w.checkFreed()
	afterCall := w.checkAccesses()
	w.exposeKept()
	w.call(callee, takesList)
	afterCall()
	w.recordAllocation()
	w.checkDomain()
	if w.Opens {
		w.statement("bist_stream_opened(%s);", resultName)
	}
	if after := w.definition.After; after != "" {
		w.statement("%s", w.snippet(after))
	}
	w.closeRanges()
	if w.Closes != None {
		w.injectFailure() // a stream is gone even when closing it fails
	}
	if w.returnsValue() {
		w.statement("return %s;", resultName)
	}
}

func (w *wrapper) call(callee string, takesList bool) {
	if before := w.definition.Before; before != "" {
		w.statement("%s", w.snippet(before))
	}
	arguments := w.names()
	rest := "__builtin_va_arg_pack()"
	if takesList || w.formatIs(Scanf) {
		rest = listName
	}
	if w.Variadic {
		arguments = append(arguments, rest)
	}
	if w.Variadic && rest == listName {
		w.statement("__builtin_va_start(%s, %s);", listName, arguments[len(arguments)-2])
	}
	call := fmt.Sprintf("%s(%s)", callee, strings.Join(arguments, ", "))
	switch {
	case w.formatIs(Printf):
		w.checkPrint(arguments[len(arguments)-1], takesList)
	case w.formatIs(Scanf):
		call = w.scanCall(callee, arguments[len(arguments)-1])
	}
	if w.Closes != None {
		w.statement("bist_stream_closing(%s);", w.name(w.Closes))
	}
	if w.Pool {
		w.statement("bist_pool_enter();")
	}
	if w.returnsValue() {
		call = resultName + " = " + call
	}
	w.statement("%s;", call)
	if w.Pool {
		w.statement("bist_pool_leave();")
	}
	if w.Variadic && rest == listName {
		w.statement("__builtin_va_end(%s);", listName)
	}
}

func (w *wrapper) returnsValue() bool { return w.Result != "void" }

// refusal is the statement that skips the call.
func (w *wrapper) refusal() string {
	switch {
	case !w.returnsValue():
		return "return;"
	case w.Fails != nil:
		return "return " + w.snippet(w.Fails.Result) + ";"
	case slices.Contains([]string{"int", "long", "ssize_t", "wint_t"}, w.Result):
		return "return -1;"
	}
	return fmt.Sprintf("{ static %s; return bist_none; }", declare(w.resultType(), "bist_none"))
}

func (w *wrapper) checkStreams() {
	for _, stream := range w.Streams {
		w.guarded([]string{w.ifNullable(stream), fmt.Sprintf("!bist_may_use_stream(%d, %s)", stream, w.name(stream))},
			"%s", w.refusal())
	}
}

func (w *wrapper) injectFailure() {
	if w.Fails == nil {
		return
	}
	stream := "0"
	if len(w.Streams) > 0 && w.Closes == None {
		stream = w.name(w.Streams[0])
	}
	w.statement("if (bist_must_fail(%d, %s))\n    %s", errorNumbers[w.Fails.Errno], stream, w.refusal())
}

func (w *wrapper) exposeKept() {
	for _, kept := range w.Keeps {
		// What getline and its kin keep, they also account for.
		if !w.isWritten(kept) || w.definition.Before == "" {
			w.statement("bist_expose((const void *)%s);", w.name(kept))
		}
	}
}

func (w *wrapper) checkDomain() {
	if w.Outside == nil {
		return
	}
	second := "0"
	if len(w.Parameters) > 1 {
		second = w.name(1)
	}
	w.statement("if (%s)\n    bist_outside_domain(%d, %s, %s);", w.expr(w.Outside, w.Family == mathFamily),
		min(len(w.Parameters), 2), w.name(0), second)
}

func (w *wrapper) shape() string {
	parts := []string{fmt.Sprint(w.Format.At)}
	if w.Format.Wide {
		parts = append(parts, "BIST_WIDE")
	}
	if w.Format.First == None {
		return strings.Join(append(parts, "BIST_TAKES_LIST"), " | ")
	}
	return strings.Join(append(parts, fmt.Sprintf("%d << BIST_FIRST_SHIFT", w.Format.First)), " | ")
}

// printTarget returns the buffer of sprintf and its kin, whose result is known to count the output.
func (w *wrapper) printTarget() *Access {
	if w.formatIs(Printf) && w.Family != OwnFamily && len(w.Writes) == 1 && w.Writes[0].String {
		return &w.Writes[0]
	}
	return nil
}

func (w *wrapper) checkPrint(rest string, takesList bool) {
	check, format, target, buffer := "bist_check_print", w.name(w.Format.At), "0", w.printTarget()
	if takesList || !w.Variadic {
		check += "_list"
	}
	if buffer != nil {
		target = "&bist_target"
		w.local("struct bist_print_target bist_target;")
		w.statement("bist_target.bist_to = %s;", w.name(buffer.At))
		w.statement("bist_target.bist_most = %s;", cmp.Or(w.expr(buffer.Most, false), "BIST_UNBOUNDED"))
	}
	w.statement("%s = %s(%s, %s, %[1]s, %[5]s);", format, check, w.shape(), target, rest)
	if buffer != nil {
		w.statement("%s = bist_target.bist_to;", w.name(buffer.At))
	}
}

func (w *wrapper) scanCall(callee, list string) string {
	shape, source := w.shape(), "0"
	switch {
	case len(w.Streams) > 0:
		shape, source = shape+" | BIST_FROM_STREAM", w.name(0)
	case w.Format.At > 0:
		shape, source = shape+" | BIST_FROM_STRING", w.name(0)
	}
	return fmt.Sprintf("bist_scan(%s, (void (*)(void))%s, %s, %s, %s)", shape, callee, source, w.name(w.Format.At), list)
}
