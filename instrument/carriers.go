package instrument

import (
	"maps"
	"slices"
	"sync"

	"bist/instrument/proof"
	"bist/preproc/syntax"
	"bist/templates"
)

// carrying says what a pointer variable keeps its bounds for.
type carrying uint8

const (
	carriesNothing carrying = iota
	carriesForCalls
	carriesForAccesses
)

// source is where a pointer comes from: a variable, a function's result, an array, or none of those.
type source struct {
	variable *syntax.Symbol // or the function
	shared   *syntax.Expr   // what reads the variable or the result, if other functions can change its bounds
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
		case e.Kind == syntax.Name && e.Symbol.IsAutomatic():
			return source{variable: e.Symbol}
		case e.Kind == syntax.Call:
			return source{variable: e.Callee(), shared: e}
		case proof.Stepped(e).Kind == syntax.Name && !proof.Stepped(e).Symbol.IsAutomatic():
			return source{variable: proof.Stepped(e).Symbol, shared: e}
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

// pointerFlow is one assignment or return of a pointer, or one argument of a call within the unit.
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
				if result := f.Symbol.Type.Elem; s.Kind == syntax.Return && s.X != nil && result.Kind == syntax.Pointer {
					flows = append(flows, pointerFlow{from: r.sourceOf(s.X, result), to: f.Symbol})
				}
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
	flows = slices.DeleteFunc(flows, func(flow pointerFlow) bool { return !r.canCarry(flow.to) })
	r.carriers = settleCarriers(r.Functions, flows, wanted)
	for _, f := range r.Functions {
		if r.carriers[f.Symbol] != carriesNothing && r.studied[f].mayLoopByTailCalls(f, map[*syntax.Function]bool{}) {
			delete(r.carriers, f.Symbol)
		}
	}
	maps.DeleteFunc(r.carriers, func(s *syntax.Symbol, _ carrying) bool {
		return s.Storage == syntax.Internal && s.Type.Kind == syntax.Pointer && r.systemHeaderNames(s)
	})
}

// systemHeaderNames reports a variable that a system header's functions, which are not rewritten, may assign.
func (r *rewriter) systemHeaderNames(s *syntax.Symbol) bool {
	for i := s.Token; i < len(r.Tokens); i++ {
		if r.Tokens[i].Text == s.Name && r.FileOf(i).System {
			return true
		}
	}
	return s.System
}

// canCarry reports a variable, or a function's result, whose every value this unit's own assignments give it.
func (r *rewriter) canCarry(s *syntax.Symbol) bool {
	switch {
	case s.IsAutomatic():
		return true
	case r.bare || s.Pinned:
		return false
	case s.Definition != nil && s.Definition.HasCleanup():
		return false // its calls would come between the result's bounds and the caller
	case s.Type.Kind == syntax.Func:
		return s.HasOneBody() && r.Templates.Lookup(s.Name) == nil
	}
	// A generated test sets globals behind the unit's back.
	return s.Storage != syntax.External && !s.AddressTaken && !s.ThreadLocal && !s.Type.Volatile && !s.Type.Atomic && len(s.Attributes) == 0 && r.Replan == nil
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
