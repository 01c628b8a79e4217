package instrument

import (
	"fmt"

	"bist/internal/finding"
	"bist/preproc/syntax"
)

// deviceCall rewrites a call on bare metal, where calls are not recorded and the library is left alone.
func (f *function) deviceCall(e *syntax.Expr) string {
	callee := e.Callee()
	if callee != nil && callee.Name == "bist_expect" && len(e.Args) == 2 && f.enabled(finding.Expectation, e) {
		var c code
		holds := f.temporary(&c, e.Args[1], f.value(e.Args[1]))
		c.invoke("BIST_IF", "!"+holds, f.site(checkExpectation, noTrait, e, e.Args[0].Uncast().Text), "0", "0")
		return c.block()
	}
	plan := &callPlan{Expr: e, callee: callee, typ: f.Target.Decayed(e.X.Type).Elem}
	edits := []edit{f.calleeEdit(plan)}
	for i, arg := range e.Args {
		edits = append(edits, edit{arg.Span, f.argument(plan, i)})
	}
	return f.splice(e.Span, edits...)
}

// keptInFrame is kept for a target that has no side stack.
func (f *function) keptInFrame(e *syntax.Expr, address string) string {
	var c code
	storage, pointer := f.name("h"), f.name("t")
	f.prologue.add(fmt.Sprintf("char %s[%d] __attribute__((aligned(%d)))", storage, max(e.Type.Size, 0), max(e.Type.Align, 1)))
	c.add("__auto_type ", pointer, " = ", address)
	c.add("(void)sizeof(char[sizeof *", pointer, " <= sizeof ", storage, " ? 1 : -1])")
	c.invoke("BIST_MOVE", "*"+pointer, storage)
	return "(*" + c.yield("(__typeof__("+pointer+"))"+storage) + ")"
}
