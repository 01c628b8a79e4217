package instrument

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bist/instrument/proof"
	"bist/internal/finding"
	"bist/preproc/syntax"
	"bist/templates"
)

// mostDescribed bounds the arguments that a site describes.
const mostDescribed = 200

// isBuiltin reports a function that the compiler expands in place.
func isBuiltin(s *syntax.Symbol) bool {
	return s != nil && s.System && !s.Type.Prototyped && strings.HasPrefix(s.Name, "__")
}

// template returns the entry whose wrapper stands in for a call, and the wrapper, or nil.
func (r *rewriter) template(call *syntax.Expr) (*templates.Entry, string) {
	callee := call.Callee()
	if callee == nil || r.bare {
		return nil, ""
	}
	entry := r.Templates.Lookup(callee.Name)
	if entry == nil || !entry.Accepts(len(call.Args)) || !entry.Own && (callee.Defined || callee.Storage != syntax.External) {
		return nil, ""
	}
	// The compiler folds sqrt(2.0), so such a program links without the library.
	if entry.Family == "math" && !slices.ContainsFunc(call.Args, func(arg *syntax.Expr) bool { return !isClosed(arg) }) {
		return nil, ""
	}
	if !entry.Own && !callee.System && !callee.Implicit && !fitsEntry(callee.Type, entry) {
		return nil, ""
	}
	if wrapper := r.wrapper(entry, call); wrapper != "" {
		return entry, wrapper
	}
	return nil, ""
}

func (r *rewriter) wrapper(entry *templates.Entry, firstCall *syntax.Expr) string {
	wrapper, known := r.wrapperText[entry]
	if !known {
		named := r.Symbols[entry.Name]
		wrapper = entry.Wrapper(named != nil && named.Type.Prototyped && named.Token < firstCall.First && (named.System || entry.Own))
		r.wrapperText[entry] = wrapper
	}
	return wrapper
}

// needWrapper makes sure that a wrapper stands before the function at hand.
func (r *rewriter) needWrapper(entry *templates.Entry, wrapper string) {
	if !r.wrappers[entry] {
		r.wrappers[entry] = true
		r.newWrappers.WriteString(wrapper + "\n")
	}
}

// redirected sends a call through a pointer to the wrapper of the allocation function that it turns out to hold, as
// a library's replaceable hooks do. The pointer itself keeps its value, since programs compare it.
func (f *function) redirected(plan *callPlan, pointer string) string {
	target := pointer
	for _, name := range []string{"malloc", "calloc", "realloc", "free"} {
		s, entry := f.Symbols[name], f.Templates.Lookup(name)
		if s != nil && s.AddressTaken && s.System && !s.Defined && s.Token < f.First && plan.typ.Prototyped && syntax.Compatible(s.Type, plan.typ) &&
			!slices.ContainsFunc(slices.Concat(f.Params, f.Locals), func(local *syntax.Symbol) bool { return local.Name == name }) {
			f.needWrapper(entry, f.wrapper(entry, plan.Expr))
			plan.redirects = append(plan.redirects, name)
			target = "(" + pointer + " == " + name + " ? BIST_" + name + " : " + target + ")"
		}
	}
	return target
}

// fitsEntry reports whether a program's own declaration of a library function could be the library's.
func fitsEntry(declared *syntax.Type, entry *templates.Entry) bool {
	return !declared.Prototyped || declared.Variadic == entry.Variadic && slices.EqualFunc(declared.Params, entry.Parameters,
		func(p syntax.Param, q templates.Parameter) bool { return q.Pointer == (p.Type.Kind == syntax.Pointer) })
}

// markCheckedFunctions defines the marks by which other units know that this one's functions are checked.
func (r *rewriter) markCheckedFunctions() {
	for _, f := range r.Functions {
		if s := f.Symbol; s.Storage == syntax.External && s.RunsAsDefined() {
			r.marks[s.Name] = true
			fmt.Fprintf(&r.head, "const char BIST_MARK(%s) = 0;\n", s.Name)
		}
	}
}

// mark returns the name of a function that another unit defines, having declared its mark.
func (r *rewriter) mark(s *syntax.Symbol) string {
	if !r.marks[s.Name] {
		r.marks[s.Name] = true
		fmt.Fprintf(&r.head, "extern const char BIST_MARK(%s);\n", s.Name)
	}
	return s.Name
}

// callPlan is what a call's arguments need to know of it.
type callPlan struct {
	*syntax.Expr
	callee *syntax.Symbol
	typ    *syntax.Type
	entry  *templates.Entry
	site   string // empty where the call is not recorded
	// pointer names the callee's address, if the arguments need it; before holds the statements that evaluate it.
	pointer   string
	before    code
	redirects []string // the functions whose wrappers the pointer may stand for
}

// call records the site before a call, for the callee's reports:
//
//	strcpy(a, b)        (BIST_CALL(57), BIST_strcpy(a, b))
func (f *function) call(e *syntax.Expr, u use) string {
	if f.bare {
		return f.deviceCall(e)
	}
	plan := &callPlan{Expr: e, callee: e.Callee(), typ: f.Target.Decayed(e.X.Type).Elem}
	if isAlloca(e) {
		return f.alloca(e)
	}
	entry, wrapper := f.template(e)
	if entry != nil && (!entry.Own || entry.Name != f.Symbol.Name) {
		plan.entry = entry
		f.needWrapper(entry, wrapper)
	}
	if way, _ := f.recordingOf(e); way != unrecorded {
		plan.site = f.callSite(plan, u)
	}
	edits := []edit{f.calleeEdit(plan)}
	for i, arg := range e.Args {
		edits = append(edits, edit{arg.Span, f.argument(plan, i)})
	}
	text := f.splice(e.Span, edits...)
	text = plan.before.yield(text)
	if plan.site != "" {
		text = "(" + f.record(plan) + ", " + text + ")"
	}
	return f.afterCall(plan, text, u)
}

func (f *function) callSite(plan *callPlan, u use) string {
	s := site{check: noCheck, trait: noTrait, token: plan.At, function: f.Function, text: f.Spelling(plan.X.Span)}
	switch {
	case plan.entry != nil:
		if s.text, s.args = plan.entry.Name, plan.Args[:min(len(plan.Args), mostDescribed)]; u.discarded {
			s.trait = traitDiscarded
		} else if f.plainBlocks[plan.Expr] {
			s.trait = traitPlain
		}
	case plan.callee != nil && plan.callee.Definition != nil:
		s.trait, s.text = traitDirect, plan.callee.Name
	}
	return f.sites.add(s)
}

func (f *function) calleeEdit(plan *callPlan) edit {
	switch callee := proof.Callee(plan.Expr); {
	case plan.entry != nil:
		name := "BIST_" + plan.entry.Name
		if s := plan.callee; !plan.entry.Own && !s.System && !s.Implicit {
			// The program declares it, so it may be the program's own.
			name = "(" + invocation("BIST_UNCHECKED", f.mark(s)) + " ? (__typeof__(&" + s.Name + "))" + name + " : " + s.Name + ")"
		}
		return edit{callee.Span, name}
	case callee.Type.Kind == syntax.Pointer:
		var c code
		pointer := f.let(&c, callee, f.value(callee))
		if f.enabled(finding.NullDereference, plan.Expr) {
			c.invoke("BIST_NULL", pointer, f.site(checkNull, noTrait, plan.Expr, f.Spelling(callee.Span)))
		}
		if f.bare {
			return edit{callee.Span, c.yield(pointer)}
		}
		f.recordAgain(&c, plan, callee)
		if !takesBytes(plan.typ) {
			return edit{callee.Span, c.yield(f.redirected(plan, pointer))}
		}
		plan.pointer = f.temporary(&plan.before, callee, c.yield(pointer))
		return edit{callee.Span, f.redirected(plan, plan.pointer)}
	default:
		return edit{callee.Span, f.value(callee)}
	}
}

func (f *function) argument(plan *callPlan, i int) string {
	arg, param := plan.Args[i], syntax.OpaqueType
	if plan.typ != nil && plan.typ.Prototyped && i < len(plan.typ.Params) {
		param = plan.typ.Params[i].Type
	}
	if arg.Uncast().Kind == syntax.StringConst && !plan.needsBoxed(i) {
		return f.splice(arg.Span)
	}
	if i > 0 && isBuiltin(plan.callee) && strings.HasSuffix(plan.callee.Name, "va_start") {
		return f.splice(arg.Span) // it must be the parameter itself
	}
	var c, after code
	const name = "bist_argument"
	if passed, passes := f.boundsOfArgument(plan, i); passes {
		after.invoke("BIST_PASS_BOUNDS", strconv.Itoa(i), name, passed.start, passed.size, plan.site)
	}
	if plan.entry != nil && measures(plan.entry, i) {
		leap, stray := f.strayOfArgument(arg, name)
		if after.WriteString(leap); stray != "" {
			after.add("if (BIST_RARELY(", stray, ")) ", invocation("BIST_PASS_BOUNDS", strconv.Itoa(i), name, stray, "0", plan.site))
		}
	}
	var text string
	if arg.Type.IsRecord() && (plan.callee == nil || !plan.callee.System) {
		text = f.passRecord(arg, strconv.Itoa(i)+" % BIST_PASSED")
	} else {
		text = f.converted(arg, param, 0, use{})
	}
	f.expose(&after, plan, arg, param, name)
	if f.recordAgain(&after, plan, arg); after.Len() == 0 || arg.Type.Kind == syntax.Opaque && arg.Type.VLA {
		return text
	}
	value := f.temporary(&c, arg, text)
	c.WriteString(strings.ReplaceAll(after.String(), name, value))
	return c.yield(value)
}

// needsBoxed reports whether a literal argument may be overrun or written. Builtins and formats want theirs as it is.
func (plan *callPlan) needsBoxed(i int) bool {
	if plan.entry == nil {
		return plan.callee == nil || !plan.callee.System
	}
	at := func(a templates.Access) bool { return int(a.At) == i }
	return slices.ContainsFunc(plan.entry.Writes, at) || int(plan.entry.Frees) == i || int(plan.entry.Returns) == i ||
		int(plan.entry.ReturnsInto) == i || slices.ContainsFunc(plan.entry.Reads, func(a templates.Access) bool { return at(a) && !a.String })
}

func (f *function) afterCall(plan *callPlan, text string, u use) string {
	var c code
	if u.unset == "" || !plan.Type.IsRecord() || plan.callee != nil && plan.callee.System {
		return text
	}
	record := f.temporary(&c, plan.Expr, text)
	c.add(u.unset, " = bist_calls.origins[BIST_PASSED]")
	return c.yield(record)
}

func isAlloca(call *syntax.Expr) bool {
	callee := call.Callee()
	return callee != nil && !callee.Defined && strings.TrimPrefix(callee.Name, "__builtin_") == "alloca" && len(call.Args) == 1
}

func (f *function) alloca(e *syntax.Expr) string {
	if f.allocas == "" {
		f.allocas = f.name("allocas")
		f.prologue.add("void *BIST_HANDLE(CHAIN, ", f.allocas, ") = {0}")
		f.prologue.add("(void)__builtin_frame_address(0)") // the function keeps the frame pointer that alloca gives it
	}
	trait := byte(noTrait)
	if f.plainBlocks[e] {
		trait = traitPlain
	}
	return invocation("bist_alloca", f.allocas, "("+f.value(e.Args[0])+")", "BIST_SITE("+f.site(noCheck, trait, e, "")+")")
}
