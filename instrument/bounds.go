package instrument

import (
	"slices"
	"sync"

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

// carrying says what a pointer variable keeps its bounds for.
type carrying uint8

const (
	carriesNothing carrying = iota
	carriesForCalls
	carriesForAccesses
)

// source is where a pointer comes from: a variable, an array, or neither.
type source struct {
	variable *syntax.Symbol
	array    *syntax.Expr
	member   bool // the array is a member, or has no guards for another reason
}

// sourceOf follows a pointer back through casts and arithmetic. Bounds end where it is taken for a record that the
// array does not hold, as container_of does.
func (r *rewriter) sourceOf(e *syntax.Expr, as *syntax.Type) source {
	for e != nil && !e.IsConst {
		if pointee := as.Elem; as.IsAddress() && pointee.IsRecord() && e.Type.IsAddress() && e.Type.Elem.Record != pointee.Record {
			return source{}
		}
		switch as = e.Type; {
		case e.Type.Kind == syntax.Array:
			return r.arraySource(e)
		case e.Type.Kind != syntax.Pointer:
			return source{}
		case e.Kind == syntax.Name:
			return source{variable: e.Symbol}
		}
		e, _, _ = derivation(e)
	}
	return source{}
}

// derivation returns the pointer that another is derived from, or nil, and any offset with its sign.
func derivation(e *syntax.Expr) (from, offset *syntax.Expr, sign string) {
	switch {
	case e.Kind == syntax.Cast || e.Kind == syntax.IncDec || e.Kind == syntax.Selected:
		return e.X, nil, ""
	case e.Kind == syntax.Comma:
		return e.Y, nil, ""
	case e.Kind == syntax.Address && e.X.Kind == syntax.Index:
		return e.X.X, e.X.Y, "+"
	case e.Kind == syntax.Binary && e.Y.Type.IsAddress():
		return e.Y, e.X, "+"
	case e.Kind == syntax.Binary || e.Kind == syntax.Assign && e.Op != "=":
		return e.X, e.Y, e.Op[:1]
	}
	return nil, nil, ""
}

// arraySource widens a row to its whole array, which programs walk as one.
func (r *rewriter) arraySource(array *syntax.Expr) source {
	for array.Kind != syntax.Member && array.Whole() != nil {
		array = array.Whole()
	}
	inUnion := array.Kind == syntax.Member && (len(array.Path) > 1 || r.Target.Decayed(array.X.Type).Kind == syntax.Union ||
		array.Op == "->" && array.X.Type.Elem.Kind == syntax.Union)
	if array.Kind != syntax.Member && array.Kind != syntax.Name || inUnion || !hasBound(array) {
		return source{}
	}
	return source{array: array, member: array.Kind == syntax.Member || r.bare && !array.Symbol.Pinned}
}

// pointerFlow is one assignment of a pointer, or one argument of a call within the unit.
type pointerFlow struct {
	from source
	to   *syntax.Symbol
}

// chooseCarriers picks the pointer variables whose bounds are worth their cost.
func (r *rewriter) chooseCarriers() {
	var flows []pointerFlow
	wanted := map[*syntax.Symbol]bool{} // by a template function
	for _, f := range r.Functions {
		syntax.Visitor{
			Stmt: func(s *syntax.Stmt) bool {
				for _, d := range s.Declarators {
					if d.Init != nil && d.Symbol.Type.Kind == syntax.Pointer {
						flows = append(flows, pointerFlow{from: r.sourceOf(d.Init, d.Symbol.Type), to: d.Symbol})
					}
				}
				return true
			},
			Expr: func(e *syntax.Expr) bool {
				switch {
				case e.Kind == syntax.Assign && e.X.Kind == syntax.Name && e.Type.Kind == syntax.Pointer && e.Op == "=":
					flows = append(flows, pointerFlow{from: r.sourceOf(e.Y, e.Type), to: e.X.Symbol})
				case e.Kind == syntax.Call:
					flows = r.flowsOfCall(e, flows, wanted)
				}
				return true
			},
		}.WalkStmt(f.Body)
	}
	flows = slices.DeleteFunc(flows, func(flow pointerFlow) bool { return !flow.to.IsAutomatic() })
	r.carriers = settleCarriers(r.Functions, flows, wanted)
}

func (r *rewriter) flowsOfCall(call *syntax.Expr, flows []pointerFlow, wanted map[*syntax.Symbol]bool) []pointerFlow {
	entry, _ := r.template(call)
	targets := sync.OnceValue(func() []*syntax.Function { return r.targetsOf(call) })
	r.offers = r.offers || entry != nil && entry.Offers
	for i, arg := range call.Args {
		switch {
		case !arg.Type.IsAddress():
		case entry != nil:
			if variable := r.sourceOf(arg, arg.Type).variable; variable != nil && measures(entry, i) {
				wanted[variable] = true
			}
		default:
			for _, target := range targets() {
				if i < len(target.Params) {
					flows = append(flows, pointerFlow{from: r.sourceOf(arg, target.Params[i].Type), to: target.Params[i]})
				}
			}
		}
	}
	return flows
}

// targetsOf returns the unit's functions that a call may reach.
func (r *rewriter) targetsOf(call *syntax.Expr) (targets []*syntax.Function) {
	if callee := call.Callee(); callee != nil {
		if callee.Definition != nil {
			targets = append(targets, callee.Definition)
		}
		return targets
	}
	called := r.Target.Decayed(call.X.Type).Elem
	for _, f := range r.Functions {
		if called != nil && f.Symbol.AddressTaken && syntax.Compatible(f.Symbol.Type, called) {
			targets = append(targets, f)
		}
	}
	return targets
}

// measures reports whether a template function checks the size of what an argument points to.
func measures(entry *templates.Entry, argument int) bool {
	at := func(a templates.Access) bool { return int(a.At) == argument }
	return slices.ContainsFunc(entry.Writes, at) || slices.ContainsFunc(entry.Reads, at) || entry.Format != nil && argument >= len(entry.Parameters)
}

// spread adds to a set of variables, along the flows or against them, until nothing changes.
func spread(set map[*syntax.Symbol]bool, flows []pointerFlow, forward bool) {
	for changed := true; changed; {
		changed = false
		for _, flow := range flows {
			from, to := flow.from.variable, flow.to
			if !forward {
				from, to = to, from
			}
			if from != nil && to != nil && set[from] && !set[to] {
				set[to], changed = true, true
			}
		}
	}
}

func settleCarriers(functions []*syntax.Function, flows []pointerFlow, wanted map[*syntax.Symbol]bool) map[*syntax.Symbol]carrying {
	fromMember, fromOutside := map[*syntax.Symbol]bool{}, map[*syntax.Symbol]bool{}
	for _, flow := range flows {
		fromMember[flow.to] = fromMember[flow.to] || flow.from.member
	}
	for _, f := range functions {
		for _, param := range f.Params {
			fromOutside[param] = f.Symbol.Storage == syntax.External && param.Type.Kind == syntax.Pointer && !param.Type.Elem.IsRecord()
		}
	}
	spread(fromMember, flows, true)
	spread(fromOutside, flows, true)
	spread(wanted, flows, false)
	carriers := map[*syntax.Symbol]carrying{}
	for s := range wanted {
		if fromOutside[s] {
			carriers[s] = carriesForCalls
		}
	}
	for s, carries := range fromMember {
		if carries {
			carriers[s] = carriesForAccesses
		}
	}
	return carriers
}

func (f *function) newBounds(stem string) bounds {
	b := bounds{f.name(stem + "start"), f.name(stem + "size")}
	f.prologue.add("bist_word ", b.start, " = 0, ", b.size, " = -1")
	return b
}

// boundsOf returns what holds a source's bounds once it has been evaluated. It must precede the source's rewriting.
func (f *function) boundsOf(s source) (bounds, bool) {
	switch {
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

// capturing makes an array that is being rewritten leave its bounds, if they are wanted.
func (f *function) capturing(array *syntax.Expr, text string) string {
	b, wanted := f.captures[array]
	if !wanted {
		return text
	}
	var c code
	pointer := f.name("t")
	c.add("BIST_LET ", pointer, " = &", text)
	c.add(b.start, " = (bist_word)", pointer, ", ", b.size, " = sizeof *", pointer)
	return "(*" + c.yield(pointer) + ")"
}

// carryBounds returns the statement that must follow an assignment to a variable.
func (f *function) carryBounds(to *syntax.Symbol, value *syntax.Expr) string {
	own, carries := f.bounds[to]
	if !carries {
		return ""
	}
	b, known := f.boundsOf(f.sourceOf(value, to.Type))
	if !known {
		b = bounds{"0", "-1"}
	}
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
