package instrument

import (
	"fmt"
	"slices"

	"bist/instrument/proof"
	"bist/preproc/syntax"
	"bist/templates"
)

// bounds names two values: where the array that a pointer came from starts, and its size. Guards cannot part one
// member from the next; bounds that travel with the pointer can.
type bounds struct{ start, size string }

type carriedCheck struct {
	bounds
	pointer *syntax.Expr
}

func (f *function) newBounds(stem string) bounds {
	b := bounds{f.name(stem + "start"), f.name(stem + "size")}
	f.prologue.add("bist_word ", b.start, " = 0, ", b.size, " = -1")
	return b
}

// boundsOf returns what holds a source's bounds once it has been evaluated. It must precede the source's rewriting.
func (f *function) boundsOf(s source) (bounds, bool) {
	switch {
	case s.shared != nil && f.carriers[s.variable] == carriesForAccesses:
		f.captures[s.shared] = f.newBounds("")
		return f.captures[s.shared], true
	case s.variable != nil:
		b, carries := f.bounds[s.variable]
		return b, carries
	case s.array != nil && s.array.Kind == syntax.Name:
		array := f.variable(s.array.Symbol)
		return bounds{"(bist_word)" + array, "sizeof " + array}, true
	case s.array != nil:
		f.captures[s.array] = f.newBounds("")
		return f.captures[s.array], true
	}
	return bounds{}, false
}

// boundsOfValue is boundsOf for a pointer that is taken as a type. One of unknown source may reach anywhere.
func (f *function) boundsOfValue(value *syntax.Expr, as *syntax.Type) bounds {
	if b, known := f.boundsOf(f.sourceOf(value, as)); known {
		return b
	}
	return bounds{"0", "-1"}
}

// capturing makes an array or a pointer that is being rewritten leave what is wanted of it, before anything can change
// that: its bounds, and where a leap starts. Only the first call for an expression has an effect.
func (f *function) capturing(e *syntax.Expr, text string) string {
	b, wantsBounds := f.captures[e]
	from := f.leapsFrom[e]
	if !wantsBounds && from == "" {
		return text
	}
	delete(f.captures, e)
	delete(f.leapsFrom, e)
	var c code
	chosen := e
	for chosen.Kind == syntax.Selected {
		chosen = chosen.X
	}
	// A literal has been rewritten as a pointer.
	isArray, pointer := e.Type.Kind == syntax.Array && chosen.Kind != syntax.StringConst, f.name("t")
	if isArray {
		c.add("BIST_LET ", pointer, " = &", text)
	} else {
		pointer = f.temporary(&c, e, text)
	}
	switch {
	case !wantsBounds:
	case isArray:
		c.add(b.start, " = (bist_word)", pointer, ", ", b.size, " = sizeof *", pointer)
	case e.Kind == syntax.Call:
		c.invoke("BIST_TAKE_RESULT_BOUNDS", pointer, b.start, b.size)
	default:
		own := f.staticBounds(proof.Stepped(e).Symbol)
		c.invoke("BIST_TAKE_STATIC_BOUNDS", pointer, own.start, own.size, b.start, b.size)
	}
	if from != "" {
		c.add(from, " = (bist_word)", pointer)
	}
	if isArray {
		return "(*" + c.yield(pointer) + ")"
	}
	return c.yield(pointer)
}

func (r *rewriter) staticBounds(s *syntax.Symbol) bounds {
	if _, declared := r.statics[s]; !declared {
		r.statics[s] = bounds{r.name(s.Name + "_start"), r.name(s.Name + "_size")}
		fmt.Fprintf(&r.head, "static bist_word %s, %s = -1;\n", r.statics[s].start, r.statics[s].size)
	}
	return r.statics[s]
}

// returning rewrites a function's result, and leaves its bounds for the caller.
func (f *function) returning(e *syntax.Expr) string {
	var c code
	result := f.Symbol.Type.Elem
	b := f.boundsOfValue(e, result)
	pointer := f.temporary(&c, e, f.converted(e, result, 0, use{}))
	c.invoke("BIST_PASS_RESULT_BOUNDS", pointer, b.start, b.size)
	return c.yield(pointer)
}

// carryBounds returns the statement that must follow an assignment to a variable.
func (f *function) carryBounds(to *syntax.Symbol, value *syntax.Expr) string {
	own, carries := f.bounds[to]
	if !to.IsAutomatic() && f.carriers[to] == carriesForAccesses {
		own, carries = f.staticBounds(to), true
	}
	if !carries {
		return ""
	}
	b := f.boundsOfValue(value, to.Type)
	return own.start + " = " + b.start + ", " + own.size + " = " + b.size + "; "
}

func (f *function) boundsOfAccess(pointer *syntax.Expr) (bounds, bool) {
	s := f.sourceOf(pointer, pointer.Type)
	if s.variable != nil && f.carriers[s.variable] != carriesForAccesses || s.array != nil && !s.member && f.isListed(s.array.Symbol) {
		return bounds{}, false
	}
	return f.boundsOf(s)
}

// isListed reports whether the runtime knows a variable's size.
func (f *function) isListed(s *syntax.Symbol) bool {
	return f.Class(s) == proof.Moved || f.boxes[s] != ""
}

func (f *function) boundsOfArgument(plan *callPlan, i int) (bounds, bool) {
	arg, callee := plan.Args[i], plan.callee
	as := arg.Type
	switch {
	case !arg.Type.IsAddress() || plan.site == "":
		return bounds{}, false
	case callee == nil:
	case plan.entry != nil && !measures(plan.entry, i), plan.entry == nil && callee.System:
		return bounds{}, false
	case plan.entry != nil && arg.Kind == syntax.Index && arg.Type.Kind == syntax.Array && arg.Type.Len > 0 && takesString(plan.entry, i):
		f.captures[arg] = f.newBounds("") // a row of text is a string of its own
		return f.captures[arg], true
	case plan.entry == nil && callee.Definition != nil:
		if params := callee.Definition.Params; i >= len(params) || f.carriers[params[i]] == carriesNothing {
			return bounds{}, false
		}
		as = callee.Definition.Params[i].Type
	case plan.entry == nil && arg.Type.Elem.IsRecord():
		return bounds{}, false
	}
	s := f.sourceOf(arg, as)
	if s.array != nil && !s.member && f.isListed(s.array.Symbol) {
		return bounds{}, false
	}
	return f.boundsOf(s)
}

func takesString(entry *templates.Entry, argument int) bool {
	isString := func(a templates.Access) bool { return int(a.At) == argument && a.String }
	return slices.ContainsFunc(entry.Writes, isString) || slices.ContainsFunc(entry.Reads, isString) || entry.Format != nil
}
