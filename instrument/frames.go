package instrument

import (
	"slices"
	"strconv"

	"bist/instrument/proof"
	"bist/preproc/syntax"
)

// A report lists the calls that led to it, so checked code records each one. Most go into a ring, by their depth.
// That would cost a small helper more than its own work, so those have a height instead: 1 if they call no other
// helper, and else one more than the highest that they call. A call of one is a single store to the slot of its height.
const (
	greatestHeight = 4 // the runtime's BIST_HEIGHTS
	longestHelper  = 400
)

// recording is the way in which a call is recorded, from the cheapest.
type recording uint8

const (
	unrecorded recording = iota
	byHeight
	final     // in the ring, and it does not return
	byLibrary // in the ring, and it leads to no checked code and no allocation
	byDepth
)

// frame is what a function's calls ask of it.
type frame struct {
	height      int // 0 unless it is a helper
	dearest     recording
	callsItself bool
}

// frameOf may be asked in any order. A function that is met again on the way is recursive, and no helper.
func (r *rewriter) frameOf(f *syntax.Function) frame {
	if known, met := r.frames[f]; met {
		return known
	}
	r.frames[f] = frame{}
	result := frame{height: 1}
	syntax.Visitor{Expr: func(e *syntax.Expr) bool {
		if e.Kind == syntax.Call {
			way, height := r.recordingOf(e)
			result = frame{max(result.height, height+1), max(result.dearest, way), result.callsItself || e.Callee() == f.Symbol}
		}
		return true
	}}.WalkStmt(f.Body)
	if result.dearest == byDepth || result.height > greatestHeight || !r.mayBeHelper(f) {
		result.height = 0
	}
	r.frames[f] = result
	return result
}

// mayBeHelper reports a small function all of whose calls this unit records.
func (r *rewriter) mayBeHelper(f *syntax.Function) bool {
	return f.Body.Last-f.Body.First <= longestHelper && !r.isCalledUnseen(f.Symbol) && !f.Nested && !f.HasCleanup() &&
		!f.Symbol.Has("noreturn") && !r.bare && r.Replan == nil
}

func (r *rewriter) isCalledUnseen(s *syntax.Symbol) bool {
	return s.Storage == syntax.External || s.AddressTaken || s.Pinned || s.Has("constructor") || s.Has("destructor") ||
		s.Has("used") || r.Templates.Lookup(s.Name) != nil
}

// recordingOf also returns the callee's height.
func (r *rewriter) recordingOf(call *syntax.Expr) (way recording, height int) {
	callee := call.Callee()
	entry, _ := r.template(call)
	switch {
	case callee == nil:
		return byDepth, 0
	case isAlloca(call), entry == nil && (isBuiltin(callee) || callee.System && callee.Has("const")):
		return unrecorded, 0
	case callee.Has("noreturn"):
		return final, 0
	case entry != nil && callee.System && slices.Contains([]string{"string", "memory", "math"}, entry.Family) && entry.Allocates == nil &&
		!slices.ContainsFunc(call.Args, isFunctionPointer):
		return byLibrary, 0
	case callee.Definition != nil && r.mayBeHelper(callee.Definition) && r.frameOf(callee.Definition).height > 0:
		return byHeight, r.frameOf(callee.Definition).height
	}
	return byDepth, 0
}

func isFunctionPointer(e *syntax.Expr) bool {
	return e.Type.Kind == syntax.Func || e.Type.Kind == syntax.Pointer && e.Type.Elem.Kind == syntax.Func
}

// record returns the expression that records a call.
func (f *function) record(plan *callPlan) string {
	switch way, height := f.recordingOf(plan.Expr); {
	case way == byHeight:
		return invocation("BIST_CALL_HELPER", strconv.Itoa(height), plan.site)
	case f.frameOf(f.Function).dearest == final:
		return invocation("BIST_CALL_FINALLY", plan.site)
	}
	f.needsDepth = true
	return invocation("BIST_CALL", plan.site)
}

// recordAgain records a call once more after an operand whose own calls have overwritten it.
func (f *function) recordAgain(c *code, plan *callPlan, operand *syntax.Expr) {
	own, ownHeight := f.recordingOf(plan.Expr)
	if plan.site != "" && operand.Contains(func(e *syntax.Expr) bool {
		if e.Kind != syntax.Call {
			return false
		}
		way, height := f.recordingOf(e)
		return way > byHeight || own == byHeight && height >= ownHeight
	}) {
		c.add(f.record(plan))
	}
}

// ownCall spells the site of the call that has entered the function.
func (f *function) ownCall() string {
	if height := f.frameOf(f.Function).height; height > 0 {
		return invocation("BIST_CALL_AT", strconv.Itoa(height))
	}
	return "BIST_LAST_CALL"
}

// opening declares what a function needs to take part in the list of callers.
func (f *function) opening() string {
	var c code
	if f.Symbol.Name == "main" && (f.bare || !f.CoverageOnly) {
		c.add("BIST_MAIN")
	}
	if !f.needsDepth {
		return c.String()
	}
	// The callers of any other function set the depth anew before they need it.
	if own := f.frameOf(f.Function); own.height > 0 ||
		(f.isCalledUnseen(f.Symbol) || own.callsItself) && !f.mayLoopByTailCalls(f.Function, map[*syntax.Function]bool{}) {
		c.add("BIST_CALLBACK")
	} else {
		c.add("BIST_FUNCTION")
	}
	return c.String()
}

// mayLoopByTailCalls reports whether calls in tail position lead from a function back to this one. A program may count
// on the compiler to turn those into jumps, which any code after them would prevent.
func (f *function) mayLoopByTailCalls(from *syntax.Function, seen map[*syntax.Function]bool) bool {
	seen[from] = true
	return slices.ContainsFunc(tailCalls(from.Body), func(call *syntax.Expr) bool {
		callee := call.Callee()
		if callee == nil {
			return from == f.Function && f.Symbol.AddressTaken && call.X.Type.Kind != syntax.Opaque &&
				syntax.Compatible(f.Target.Decayed(call.X.Type).Elem.Elem, f.Symbol.Type.Elem) && call.Type.Kind != syntax.Void
		}
		return callee.Definition == f.Function || callee.Definition != nil && !seen[callee.Definition] && f.mayLoopByTailCalls(callee.Definition, seen)
	})
}

// tailCalls returns the calls in return statements, and those that end the body.
func tailCalls(body *syntax.Stmt) (calls []*syntax.Expr) {
	collect := func(e *syntax.Expr) {
		proof.Sources(e, func(source *syntax.Expr) {
			if source.Kind == syntax.Call {
				calls = append(calls, source)
			}
		})
	}
	syntax.Visitor{
		Expr: func(*syntax.Expr) bool { return false },
		Stmt: func(s *syntax.Stmt) bool {
			if s.Kind == syntax.Return && s.X != nil {
				collect(s.X)
			}
			return true
		},
	}.WalkStmt(body)
	for ends := []*syntax.Stmt{body}; len(ends) > 0; ends = ends[1:] {
		switch s := ends[0]; {
		case s == nil:
		case s.Kind == syntax.Expression:
			collect(s.X)
		case s.Kind == syntax.If:
			ends = append(ends, s.Body, s.Else)
		case s.Kind == syntax.Block && len(s.List) > 0:
			ends = append(ends, s.List[len(s.List)-1])
		}
	}
	return calls
}
