package instrument

import (
	"slices"
	"strconv"

	"bist/instrument/proof"
	"bist/preproc/syntax"
)

// isBlockCall reports a call of the library's memcpy or memmove with a constant size.
func (f *function) isBlockCall(call *syntax.Expr) bool {
	if len(call.Args) != 3 || !call.Args[2].IsConst || call.Args[2].Value <= 0 {
		return false
	}
	entry, _ := f.template(call)
	return entry != nil && !entry.Own && call.Callee().System && slices.Contains([]string{"memcpy", "memmove"}, entry.Name)
}

// isFetch reports a block call that fills a variable which stays in place. It is how portable code spells a load.
func (f *function) isFetch(call *syntax.Expr) bool {
	if !f.isBlockCall(call) {
		return false
	}
	target := f.Lent(call.Args[0])
	return target != nil && target.Type.Size == call.Args[2].Value && !target.Type.Const && call.Args[1].Type.IsAddress()
}

// isReadSafely reports that a block call copies from within a variable that is sure to be set.
func (f *function) isReadSafely(call *syntax.Expr, argument int, name *syntax.Expr) bool {
	return argument == 1 && f.isBlockCall(call) && call.Args[2].Value <= name.Type.Size && f.Accesses[name].Set
}

// fetch checks such a call as a load. A fault is still the template's to report.
//
//	memcpy(&x, p, 4)        ({ BIST_LET t = p; BIST_FETCH_NULL(t, 40); BIST_FETCH(t, 4, x_unset, 61);
//	                           __builtin_memcpy(&x, t, 4); })
func (f *function) fetch(call *syntax.Expr) string {
	var c code
	entry, _ := f.template(call)
	target, from, size := f.Lent(call.Args[0]), call.Args[1], strconv.FormatInt(call.Args[2].Value, 10)
	described := site{check: checkFetch, trait: byte(target.Type.Size), token: call.At, function: f.Function, text: entry.Name, args: call.Args}
	site := f.sites.add(described)
	pointer := f.name("t")
	passed, passes := f.boundsOfArgument(&callPlan{Expr: call, callee: call.Callee(), entry: entry, site: site}, 1)
	leap, stray := f.strayOfArgument(from, pointer)
	c.add("register const volatile void *", pointer, " = (", f.value(from), ")")
	if mayBeNull(from) {
		stops := described
		stops.detail = "null" // a site of its own, which no fault that was survived can silence
		c.invoke("BIST_FETCH_NULL", pointer, f.sites.add(stops))
	}
	if passes {
		c.invoke("BIST_FETCH_WITHIN", pointer, size, passed.start, passed.size, site)
	}
	if c.WriteString(leap); stray != "" {
		c.invoke("BIST_FETCH_STRAYED", pointer, stray, site)
	}
	unset := f.companions[target.Symbol]
	if unset == "" {
		unset = f.name("u")
		c.add("char ", unset)
	}
	c.invoke("BIST_FETCH", pointer, size, unset, site)
	return c.yield(f.splice(call.Span, edit{proof.Callee(call).Span, "__builtin_memcpy"},
		edit{call.Args[0].Span, f.value(call.Args[0])}, edit{from.Span, "(const void *)" + pointer}))
}
