package ir

import (
	"cmp"
	"slices"

	"bist/preproc/flow"
	"bist/preproc/syntax"
)

// leave lowers the end of a block: its share in the value of a ?:, && or ||, and its edges.
func (l *lowering) leave(from *flow.Block, block *Block, graph *flow.Graph) {
	block.Test = Instr{Dst: None, A: None, B: None}
	if n := len(from.Nodes); n > 0 && from.Nodes[n-1].Kind == flow.Return {
		return
	}
	for _, edge := range from.Succs {
		block.Edges = append(block.Edges, Edge{To: int32(edge.To.Index)})
	}
	if len(from.Succs) > 0 && from.Succs[0].To != graph.Exit {
		l.giveValue(from, from.Succs[0].To)
	}
	switch {
	case from.Switch != nil:
		l.selection(from, block)
	case from.Cond != nil:
		l.branch(from.Cond, block)
	}
}

func (l *lowering) giveValue(from, join *flow.Block) {
	if len(join.Nodes) == 0 || join.Nodes[0].Kind != flow.Eval {
		return
	}
	e := join.Nodes[0].Expr
	if e.IsConst || e.Kind != syntax.Conditional && e.Kind != syntax.Logical || e.Type.Kind == syntax.Void {
		return
	}
	if _, seen := l.results[e]; !seen {
		l.results[e] = l.register()
	}
	if e.Kind == syntax.Logical {
		l.move(l.results[e], l.logicalValue(from, join), e.Type, 0)
		return
	}
	arm := from.Nodes[len(from.Nodes)-1].Expr
	l.move(l.results[e], l.copied(arm, e.Type), e.Type, l.site(arm, nil))
}

// logicalValue returns the value of the && or || that control gives by passing through arm.
func (l *lowering) logicalValue(arm, join *flow.Block) Operand {
	for _, way := range join.Preds {
		for _, edge := range way.From.Preds {
			if edge.Kind == flow.True || edge.Kind == flow.False {
				holds := (edge.Kind == flow.True) != negates(edge.From.Decision, edge.From.Cond)
				return l.number(syntax.Truth(holds == (way.From == arm)))
			}
		}
	}
	return None
}

// negates reports whether a decision takes the truth of one of its leaves the other way round.
func negates(decision, leaf *syntax.Expr) bool {
	inner, negated := flow.Truth(decision)
	switch {
	case decision == leaf:
		return false
	case inner != nil:
		return negated != negates(inner, leaf)
	case decision.X.Span.Contains(leaf.At):
		return negates(decision.X, leaf)
	}
	return negates(decision.Y, leaf)
}

func (l *lowering) branch(condition *syntax.Expr, block *Block) {
	e := condition
	for inner, negated := flow.Truth(e); inner != nil; inner, negated = flow.Truth(e) {
		e, block.Negated = inner, block.Negated != negated
	}
	if e.Kind == syntax.Binary && e.IsComparison() && !e.IsConst {
		block.Test = l.comparison(e)
		if all := e.X.Type.Enumerators; len(all) > 0 && e.Y.IsConst && e.Op[0] != '>' {
			byValue := func(a, b syntax.Enumerator) int { return cmp.Compare(a.Value, b.Value) }
			low, high := slices.MinFunc(all, byValue).Value, slices.MaxFunc(all, byValue).Value
			block.WholeEnum, block.Test.Offset, block.Test.Size = low <= e.Y.Value && e.Y.Value <= high, low, high-low+1
		}
	} else {
		block.Test = Instr{Op: NotEqual, A: l.use(e), B: l.number(0), Type: scalarOf(e.Type)}
	}
	block.Test.Dst, block.Test.Site = None, l.site(condition, nil)
	if e.Contains(func(x *syntax.Expr) bool { return x.Kind == syntax.Call }) &&
		e.Contains(func(x *syntax.Expr) bool { return x.Kind == syntax.Name && x.Type.Kind != syntax.Func }) &&
		!e.Contains(func(x *syntax.Expr) bool { return x.Kind == syntax.Assign || x.Kind == syntax.IncDec }) {
		text := "if " + l.source.Expansion(e.Span)
		block.Repeated, l.spellings[text] = l.spellings[text], true
	}
	if block.Negated {
		slices.Reverse(block.Edges)
	}
}

func (l *lowering) selection(from *flow.Block, block *Block) {
	t := l.source.Target.Promoted(from.Cond)
	block.Test.A, block.Test.Type, block.Test.Site = l.use(from.Cond), scalarOf(t), l.site(from.Cond, nil)
	for i, edge := range from.Succs {
		switch label := edge.Label; {
		case edge.Kind == flow.Default:
		case label.Low.IsConst && label.High.IsConst:
			block.Edges[i].Low, block.Edges[i].High = block.Test.Type.Wrap(label.Low.Value), block.Test.Type.Wrap(label.High.Value)
			block.Edges[i].Site = l.site(label.Low, nil)
		default:
			block.Test.Site = 0
		}
	}
	cases := block.Edges[:len(block.Edges)-1]
	enumerators := from.Cond.Type.Enumerators
	block.WholeEnum = len(enumerators) > 0 && !slices.ContainsFunc(enumerators, func(c syntax.Enumerator) bool {
		return !slices.ContainsFunc(cases, func(e Edge) bool { return e.Low <= c.Value && c.Value <= e.High })
	})
}
