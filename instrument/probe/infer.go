package probe

import (
	"slices"

	"bist/preproc/flow"
	"bist/runtime/rundata"
)

// evidence says how a point is known to have been reached.
type evidence uint8

const (
	probed evidence = iota
	// Control always goes on to another point, and there is no way to those but through this one.
	fromSuccessors
	// Control comes only from points that always go on to this one.
	fromPredecessors
)

// infer chooses the points that need a probe. Neither rule looks across anything that may not return, and a fault
// tells of its own point, so the result is true of a process that crashed or was killed.
func (f *function) infer() {
	if f.options.Counts {
		return
	}
	f.link()
	ordered := f.dominate()
	for _, at := range slices.Backward(ordered) {
		switch {
		case !at.stops && len(at.succs) > 0 && !slices.ContainsFunc(at.succs, func(next *point) bool {
			return next.dominator != at || next.evidence == fromPredecessors
		}):
			at.evidence = fromSuccessors
		case at.dominator != nil && !slices.ContainsFunc(at.preds, func(before *point) bool {
			return before.follower() == nil && !at.dominates(before)
		}):
			at.evidence = fromPredecessors
		}
		record := &f.Map.Points[at.id]
		record.Dominator, record.Next = at.dominator.idOrNone(), at.follower().idOrNone()
	}
}

func (p *point) idOrNone() rundata.PointID {
	if p == nil {
		return 0
	}
	return p.id
}

// follower returns the point that always comes next, or nil.
func (p *point) follower() *point {
	if p.stops || p.faults || len(p.succs) != 1 {
		return nil
	}
	return p.succs[0]
}

func (p *point) dominates(other *point) bool {
	for other != nil && other.order > p.order {
		other = other.dominator
	}
	return other == p
}

// link finds the points that can come next after each point.
func (f *function) link() {
	hidden := f.graph.Function.HasCleanup()
	visitor := make([]*point, len(f.graph.Blocks))
	for _, from := range f.points {
		from.stops = hidden
		arrive := func(to *point) {
			if n := len(to.preds); n == 0 || to.preds[n-1] != from {
				from.succs, to.preds = append(from.succs, to), append(to.preds, from)
			}
		}
		var walk func(block *flow.Block, node int)
		walk = func(block *flow.Block, node int) {
			end, starts := len(block.Nodes), f.starts[block.Index]
			next, _ := slices.BinarySearchFunc(starts, node, func(at *point, node int) int { return at.node - node })
			if next < len(starts) {
				end = starts[next].node
			}
			from.passes = append(from.passes, block.Nodes[node:end]...)
			if next < len(starts) {
				arrive(starts[next])
				return
			}
			from.stops = from.stops || len(block.Succs) == 0
			for _, edge := range block.Succs {
				switch {
				case f.outcomes[edge] != nil:
					arrive(f.outcomes[edge])
				case visitor[edge.To.Index] != from:
					visitor[edge.To.Index] = from
					walk(edge.To, 0)
				case edge.To.Index <= block.Index:
					from.stops = true // a loop with no point in it
				}
			}
		}
		if from.stmt != nil {
			from.passes = append(from.passes, from.block.Nodes[from.node])
			walk(from.block, from.node+1)
		} else {
			walk(from.block, 0)
		}
		from.stops, from.faults = from.stops || slices.ContainsFunc(from.passes, f.mayStop), slices.ContainsFunc(from.passes, f.mayFault)
	}
}

// dominate sets each point's dominator, as Cooper, Harvey and Kennedy do, and returns them in reverse postorder.
func (f *function) dominate() (ordered []*point) {
	var visit func(*point)
	visit = func(at *point) {
		at.order = -1
		for _, next := range at.succs {
			if next.order == 0 {
				visit(next)
			}
		}
		ordered = append(ordered, at)
	}
	entry := f.points[0]
	visit(entry)
	slices.Reverse(ordered)
	for i, at := range ordered {
		at.order = i + 1
	}
	for changed := true; changed; {
		changed = false
		for _, at := range ordered[1:] {
			var common *point
			for _, before := range at.preds {
				if before == entry || before.dominator != nil {
					common = commonDominator(common, before)
				}
			}
			changed = changed || at.dominator != common
			at.dominator = common
		}
	}
	return ordered
}

func commonDominator(a, b *point) *point {
	for a != nil && a != b {
		if a.order > b.order {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	return b
}
