package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
	"bist/preproc/syntax"
)

// Running a callee again is what makes the engine exact, and what makes it slow. These are the steps that a callee
// may cost for that: where a fault is likely, where it gets or leaves a hazard, where it gets an object whose size is
// known, and where it merely gets a constant.
const (
	costForFault, costForHazard, costForObject, costForConstant = 20000, 1200, 250, 40

	deepestCall, deepestRecursion = 24, 6
	// A function may spend so many steps in its callees, and so many more for each of its instructions.
	baseAllowance, allowancePerInstruction = 4000, 6
)

func (m *machine) worthRunning(s *state, c *call, callee *function, sum *summary) bool {
	if m.frame.depth >= deepestCall || sum.cost > costForFault || m.steps > m.budget {
		return false
	}
	active := 0
	for fr := m.frame; fr != nil; fr = fr.parent {
		active += int(syntax.Truth(fr.function == callee))
	}
	if active >= deepestRecursion {
		return false
	}
	limit := 0
	if sum.lively || sum.suspect {
		limit = costForHazard
	}
	for i, v := range c.values[:min(len(c.values), len(callee.Params), mostParameters)] {
		limit = max(limit, m.argumentWorth(s, m.resolve(s, v), i, c.Args[i], sum))
	}
	for i := range s.cells {
		if g := m.symbols[s.cells[i].base].global; g != nil && callee.effects.mentions.has(g.class()) && m.isHazard(s.cells[i].value, true) {
			limit = max(limit, costForHazard)
		}
	}
	spent := m.inCallees
	if m.frame.depth > 0 {
		spent += m.steps - m.calledAt
	}
	if limit == costForObject && spent > m.allowance/4 || limit == costForConstant && spent > m.allowance/2 {
		return false // the rest is kept for hazards
	}
	// A callee that is costly for its mere length is run too if it is the first, as in a function that only prepares the call.
	if limit >= costForObject && spent < costForObject && len(callee.Code) > sum.cost/8 {
		limit = max(limit, baseAllowance)
	}
	return sum.cost <= limit && (limit == costForFault || spent < m.allowance)
}

func (m *machine) argumentWorth(s *state, v value, i int, arg ir.Arg, sum *summary) int {
	root := m.rootOf(v)
	known, symbol := s.fact(root), &m.symbols[root]
	dead := known != nil && known.released != silent
	switch {
	case v.origin == silent:
		return 0
	case sum.needed.has(i) && (dead || v.isZero()):
		return costForFault
	case dead:
		return costForHazard
	case v.sym == number && sum.operands.has(i) && (!arg.Type.Pointer || arg.Value >= 0):
		return costForObject
	case v.sym == number || v.sym > number && m.symbols[v.sym].kind == predicate:
		return costForConstant
	case !symbol.isObject():
		return 0
	case symbol.literal != nil && !(sum.written | sum.freed).has(i):
		return costForConstant
	}
	for _, read := range sum.reads {
		cells, _ := s.overlapping(v.sym, v.offset+read.offset, v.offset+read.offset+read.size)
		if read.parameter == i && len(cells) > 0 && cells[0].isUnset() && cells[0].value.origin != silent {
			return costForFault
		}
	}
	if s.has(root, owned) || sum.freed.has(i) || symbol.global != nil && symbol.global.Function ||
		slices.ContainsFunc(s.contents(root), func(c cell) bool { return m.isHazard(c.value, true) }) {
		return costForHazard
	}
	if sum.operands.has(i) {
		return costForObject
	}
	return 0
}
