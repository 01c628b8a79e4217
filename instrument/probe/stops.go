package probe

import (
	"regexp"
	"slices"

	"bist/preproc/flow"
	"bist/preproc/syntax"
)

// mayStop reports whether a node can be the last that its thread runs, with nothing to tell of it: a call, or an access
// that crashes. Allowing for those takes about as many probes again, so a build that is only for coverage does not.
func (p *planner) mayStop(node flow.Node) bool {
	if node.Kind != flow.Eval {
		return node.Kind == flow.Begin && node.Stmt.Kind == syntax.Asm
	}
	if e := node.Expr; e.Kind == syntax.Call && !e.IsConst {
		passed, _ := flow.Truth(e)
		return passed == nil && !p.returns(e.Callee())
	}
	return p.mayFault(node) && (p.options.Bare || p.options.MayCrash[node.Expr])
}

// mayFault reports an access or a division at which a check may end the program.
func (p *planner) mayFault(node flow.Node) bool {
	switch e := node.Expr; {
	case node.Kind != flow.Eval || e.IsConst || p.options.CoverageOnly:
		return false
	case e.Kind == syntax.Index:
		return e.X.Type.Kind != syntax.Array || !e.Y.IsConst || e.Y.Value < 0 || e.Y.Value >= e.X.Type.Len
	case e.Op == "/" || e.Op == "%" || e.Op == "/=" || e.Op == "%=":
		return e.Type.IsInteger() && (!e.Y.IsConst || e.Y.Value <= 0)
	default:
		return e.Kind == syntax.Deref || e.Op == "->"
	}
}

var onlyAccesses = regexp.MustCompile(`^(__builtin_)?mem(cpy|move|set)$`)

// returns reports whether a call is sure to return. The callee is nil for a call through a pointer.
func (p *planner) returns(callee *syntax.Symbol) bool {
	if callee == nil || callee.Defined || !callee.System {
		return p.prompt[callee]
	}
	return callee.Has("const") || p.options.CoverageOnly && (callee.Has("pure") || onlyAccesses.MatchString(callee.Name))
}

// isPrompt reports whether a function is the unit's own, and has neither a loop nor anything else that may stop.
func (p *planner) isPrompt(g *flow.Graph) bool {
	return g.Function.Symbol.Storage == syntax.Internal && !g.Function.HasCleanup() &&
		!slices.ContainsFunc(g.Blocks, func(b *flow.Block) bool {
			return len(b.Succs) == 0 && b != g.Exit || slices.ContainsFunc(b.Nodes, p.mayStop) ||
				slices.ContainsFunc(b.Nodes, p.mayFault) ||
				slices.ContainsFunc(b.Succs, func(e *flow.Edge) bool { return e.To.Index <= b.Index })
		})
}
