package instrument

import (
	"slices"

	"bist/preproc/syntax"
)

// expose tells the runtime of memory that unchecked code may write through an argument. What such code writes may
// look unset, and nobody would be there to say that it is not.
func (f *function) expose(c *code, plan *callPlan, arg *syntax.Expr, param *syntax.Type, name string) {
	callee := plan.callee
	if plan.entry != nil && !plan.entry.Variadic || plan.entry != nil && plan.entry.Format != nil ||
		callee != nil && (callee.RunsAsDefined() || callee.Has("const") || callee.Has("pure")) {
		return
	}
	if f.bare || arg.IsConst || !arg.Type.IsAddress() || arg.Uncast().Kind == syntax.StringConst {
		return
	}
	pointee := arg.Type.Elem
	if param.Kind == syntax.Pointer && (param.Elem.Kind != syntax.Void || param.Elem.Const) {
		pointee = param.Elem
	}
	element := pointee.Innermost()
	switch {
	case element.Kind == syntax.Func || element.Name == "struct _IO_FILE" || element.IsRecord() && !element.Record.Complete:
	case callee == nil || isBuiltin(callee):
		// These are too hot to pay for what is most likely checked or harmless, and only bytes are easily mistaken.
		switch {
		case !isWritableBytes(element) || callee != nil && (callee.Name == "__builtin_prefetch" || callee.Name == "__builtin_assume_aligned"):
		case plan.pointer != "":
			unknown := invocation("BIST_UNSIGNED", plan.pointer)
			for _, wrapped := range plan.redirects {
				unknown = plan.pointer + " != " + wrapped + " && " + unknown
			}
			c.add("if (", unknown, ") ", invocation("bist_expose_bytes", name))
		default:
			c.invoke("bist_expose_bytes", name)
		}
	default:
		from := arg.Uncast().Type
		itself := !element.Const && !isStatic(arg)
		targets := leadsToData(element, 0) || element.Kind == syntax.Void && from.IsAddress() && leadsToData(from.Elem, 0)
		f.exposeTo(c, callee, name, itself, targets)
	}
}

// exposeTo exposes what a pointer points to, what the pointers in that do, or both.
func (f *function) exposeTo(c *code, callee *syntax.Symbol, pointer string, itself, targets bool) {
	if !callee.System && !callee.Defined && (itself || targets) {
		trait := byte('0' + syntax.Truth(itself) + 2*syntax.Truth(targets))
		c.invoke("BIST_EXPOSE", f.mark(callee), pointer, f.sites.add(site{check: checkExposure, trait: trait, token: f.First, function: f.Function}))
		return
	}
	if itself {
		c.invoke("bist_expose", pointer)
	}
	if targets {
		c.invoke("bist_expose_targets", pointer, "sizeof *"+pointer)
	}
}

func isWritableBytes(t *syntax.Type) bool {
	return !t.Const && (t.Kind == syntax.Void || t.Kind == syntax.Integer && t.Size < 4)
}

// takesBytes reports a type of function whose calls through a pointer expose an argument.
func takesBytes(function *syntax.Type) bool {
	return function != nil && slices.ContainsFunc(function.Params, func(p syntax.Param) bool {
		return p.Type.Kind == syntax.Pointer && isWritableBytes(p.Type.Elem.Innermost())
	})
}

// sign spares the function's later calls through a pointer their exposure.
func (f *function) sign(c *code) {
	hidden := slices.ContainsFunc(f.Params, func(param *syntax.Symbol) bool { return param.Name == f.Symbol.Name })
	if s := f.Symbol; s.AddressTaken && takesBytes(s.Type) && !hidden && !f.bare && !f.Nested && s.HasOneBody() {
		c.invoke("BIST_SIGN", s.Name)
	}
}

// isStatic reports a pointer into a global, which never holds unset bytes.
func isStatic(pointer *syntax.Expr) bool {
	if pointer = pointer.Uncast(); pointer.Kind == syntax.Address {
		pointer = pointer.X
	} else if pointer.Type.Kind != syntax.Array {
		return false
	}
	root := pointer.Root()
	return root.Kind == syntax.Name && !root.Symbol.IsAutomatic()
}

// leadsToData reports whether an object of a type holds a pointer to something that could be written.
func leadsToData(t *syntax.Type, depth int) bool {
	const deepest = 1
	switch {
	case t.Kind == syntax.Array:
		return leadsToData(t.Elem, depth)
	case t.Kind == syntax.Pointer:
		isData := t.Elem.Kind == syntax.Void || t.Elem.IsArithmetic()
		return isData && !t.Elem.Const || depth < deepest && leadsToData(t.Elem, depth+1)
	case t.IsRecord():
		return slices.ContainsFunc(t.Record.Fields, func(field *syntax.Field) bool { return leadsToData(field.Type, depth) })
	}
	return false
}
