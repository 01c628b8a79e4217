package probe

import (
	"fmt"
	"slices"

	"bist/preproc/flow"
	"bist/preproc/syntax"
)

// The most nodes in an arm that a compiler may still turn into a conditional move.
const smallArm = 10

// emitBranchless probes both outcomes of a small choice with one store, so that the compiler need not branch on it:
//
//	a < b ? a : b    →    (t = !!(a < b), FLAGS[n + t] = 1, t) ? a : b
func (f *function) emitBranchless() {
	if f.options.Counts || f.options.Threads {
		return
	}
	for _, head := range f.graph.Blocks {
		if !f.isSmallChoice(head) {
			continue
		}
		yes, no := f.outcomes[head.Succs[0]], f.outcomes[head.Succs[1]]
		if yes == nil || yes.evidence != probed || no.evidence != probed {
			continue
		}
		first := f.Map.Size
		f.newProbe(no)
		f.newProbe(yes)
		truth := fmt.Sprint("bist_truth", first)
		f.Entry[f.graph.Function] += "unsigned long " + truth + "; "
		f.Around[head.Cond] = Wrap{"(" + truth + " = !!", fmt.Sprintf(", BIST_FLAGS[%d + %s] = 1, %[2]s)", first, truth)}
	}
}

// isSmallChoice reports whether a block branches on a decision of one condition, to two short arms that meet again.
func (f *function) isSmallChoice(head *flow.Block) bool {
	if head.Cond == nil || head.Switch != nil || head.Cond != head.Decision || !flow.IsLeaf(head.Cond) || f.keepsValue[head.Cond] {
		return false
	}
	isCall := func(e *syntax.Expr) bool { return e != nil && e.Kind == syntax.Call }
	isSmall := func(arm *flow.Block) bool {
		return len(arm.Succs) == 1 && len(arm.Nodes) <= smallArm && !slices.ContainsFunc(arm.Nodes, func(n flow.Node) bool { return isCall(n.Expr) })
	}
	yes, no := head.Succs[0].To, head.Succs[1].To
	return isSmall(yes) && isSmall(no) && yes.Succs[0].To == no.Succs[0].To && !head.Cond.Contains(isCall)
}
