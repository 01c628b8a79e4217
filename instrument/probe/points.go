package probe

import (
	"slices"

	"bist/preproc/flow"
	"bist/preproc/syntax"
	"bist/runtime/rundata"
)

// point is a place in a function whose reaching is recorded or inferred.
type point struct {
	id rundata.PointID
	// What follows the point starts at this node of this block.
	block *flow.Block
	node  int
	// A point is the function's entry, or the start of stmt, or an outcome: the edges of a leaf's value or an arm.
	stmt  *syntax.Stmt
	edges []*flow.Edge

	succs, preds []*point
	stops        bool        // control may never get from here to another point
	faults       bool        // a check may end the program before another point
	passes       []flow.Node // what may run before another point
	order        int         // in reverse postorder, from 1
	dominator    *point
	evidence     evidence
}

// function is the work on one function.
type function struct {
	*planner
	graph    *flow.Graph
	live     []*flow.Block // those of the graph's blocks that a switch on a constant does not rule out
	points   []*point      // the entry first
	starts   [][]*point    // the points of each block's statements, in order
	outcomes map[*flow.Edge]*point
	ordinals map[origin]int
	counted  map[line]bool
	// untouchable holds the statements before which no probe may stand.
	untouchable map[*syntax.Stmt]bool
	// keepsValue holds the left sides of GNU's ?:, whose value is used as well as their truth.
	keepsValue map[*syntax.Expr]bool
	// tracked holds the decisions whose path is followed at run time, for MC/DC.
	tracked []*trackedDecision
}

func (p *planner) plan(graph *flow.Graph) {
	f := &function{
		planner: p, graph: graph, live: liveBlocks(graph), starts: make([][]*point, len(graph.Blocks)),
		outcomes: map[*flow.Edge]*point{}, ordinals: map[origin]int{}, counted: map[line]bool{}, keepsValue: map[*syntax.Expr]bool{},
	}
	name := p.nameToken(graph.Function)
	if p.unit.Tokens[name].Expanded {
		f.ordinals = p.ordinals
	}
	entry := f.newPoint(&point{block: graph.Entry})
	file, line := p.fileOf(name), int(p.unit.Tokens[name].Line)
	file.Functions = append(file.Functions, rundata.Function{
		Name: graph.Function.Symbol.Name, Entry: entry.id,
		Line: line, EndLine: max(line, int(p.unit.Tokens[graph.Function.Last].Line)),
	})
	f.addLine(name, entry)
	f.addMark(name, entry)
	f.addBranches()
	f.addStatements(f.lineOf(name))
	f.infer()
	f.emit()
}

func liveBlocks(graph *flow.Graph) []*flow.Block {
	reached := make([]bool, len(graph.Blocks))
	var visit func(*flow.Block)
	visit = func(block *flow.Block) {
		if reached[block.Index] {
			return
		}
		reached[block.Index] = true
		edges := block.Succs
		if block.Switch != nil && block.Cond.IsConst {
			// The default's edge is the last.
			i := slices.IndexFunc(edges, func(e *flow.Edge) bool {
				return e.Kind == flow.Default || e.Label.Low.Value <= block.Cond.Value && block.Cond.Value <= e.Label.High.Value
			})
			edges = edges[i : i+1]
		}
		for _, edge := range edges {
			visit(edge.To)
		}
	}
	visit(graph.Entry)
	return slices.DeleteFunc(slices.Clone(graph.Blocks), func(block *flow.Block) bool { return !reached[block.Index] })
}

// nameToken returns the token of a function's name in its definition.
func (p *planner) nameToken(f *syntax.Function) int {
	if f.Contains(f.Symbol.Token) {
		return f.Symbol.Token
	}
	return f.First
}

func (p *planner) newID(record rundata.Point) rundata.PointID {
	p.Map.Points = append(p.Map.Points, record)
	return rundata.PointID(len(p.Map.Points) - 1)
}

func (f *function) newPoint(at *point) *point {
	at.id = f.newID(rundata.Point{})
	f.points = append(f.points, at)
	return at
}

// newOutcome adds the point of some edges that come to the same thing.
func (f *function) newOutcome(edges ...*flow.Edge) rundata.PointID {
	at := f.newPoint(&point{block: edges[len(edges)-1].To, edges: edges})
	for _, edge := range edges {
		f.outcomes[edge], f.Taken[edge] = at, at.id
	}
	return at.id
}

// line is a line of a file. The zero value is none.
type line struct{ file, number int32 }

func (f *function) lineOf(token int) line {
	return line{f.unit.Tokens[token].File, f.unit.Tokens[token].Line}
}

func (f *function) addLine(token int, at *point) {
	f.counted[f.lineOf(token)] = true
	file := f.fileOf(token)
	file.Lines = append(file.Lines, rundata.Line{Number: int(f.unit.Tokens[token].Line), Point: at.id})
}

// progress is what is known on every way to some place.
type progress struct {
	line line   // a line that has run
	last *point // the latest point
}

// continuation is a name on a later line of its statement. That does not make the line count; but where something
// else does, such as the next operand of &&, the name shows that the line has run.
type continuation struct {
	token int
	after *point
}

// addStatements gives a point to each statement whose line is not already known to have run.
func (f *function) addStatements(first line) {
	ends := make([]progress, len(f.graph.Blocks))
	labels := map[*syntax.Stmt][]int{} // the tokens of the labels before each statement
	var continued []continuation
	for _, block := range f.live {
		now := progress{first, f.points[0]}
		if block != f.graph.Entry {
			now = f.progressInto(block, ends)
		}
		for i, node := range block.Nodes {
			switch s := node.Stmt; {
			case node.Kind == flow.Eval:
				if i == 0 && f.lineOf(node.Expr.First) != now.line {
					f.addOperandLine(block, node.Expr.First)
				}
				if node.Expr.Kind == syntax.Name && f.lineOf(node.Expr.At) != now.line && now.last != nil {
					continued = append(continued, continuation{node.Expr.At, now.last})
				}
				if i == 0 {
					f.addMark(node.Expr.First, now.last)
				}
			case node.Kind != flow.Begin || f.untouchable[s]:
			case isLabel(s):
				labels[s.Body] = append(labels[s], f.firstToken(s))
			case labels[s] != nil || hasCode(s) && f.lineOf(f.firstToken(s)) != now.line:
				now.last = f.newPoint(&point{block: block, node: i, stmt: s})
				f.starts[block.Index] = append(f.starts[block.Index], now.last)
				tokens := labels[s]
				if hasCode(s) {
					tokens = append(tokens, f.firstToken(s))
				}
				for _, token := range tokens {
					f.addLine(token, now.last)
					now.line = f.lineOf(token)
				}
			}
			if node.Kind == flow.Begin && !isLabel(node.Stmt) && hasCode(node.Stmt) {
				f.addMark(f.firstToken(node.Stmt), now.last)
			}
		}
		ends[block.Index] = now
	}
	for _, c := range continued {
		if f.counted[f.lineOf(c.token)] {
			f.addLine(c.token, c.after)
		}
	}
}

func (f *function) addMark(token int, at *point) {
	if t, file := &f.unit.Tokens[token], f.fileOf(token); at != nil {
		file.Marks = append(file.Marks, rundata.Mark{Line: t.Line, Column: t.Column, Point: at.id})
	}
}

func (f *function) progressInto(block *flow.Block, ends []progress) (all progress) {
	for i, edge := range block.Preds {
		one := ends[edge.From.Index]
		if at := f.outcomes[edge]; at != nil {
			one.last = at
		}
		if i == 0 {
			all = one
		}
		if one.line != all.line {
			all.line = line{}
		}
		if one.last != all.last {
			all.last = nil
		}
	}
	return all
}

// addOperandLine counts the line of an operand of && || ?: that starts a block, which the outcomes before it prove.
func (f *function) addOperandLine(block *flow.Block, token int) {
	for _, edge := range block.Preds {
		if f.outcomes[edge] == nil {
			return
		}
	}
	if first := block.Nodes[0].Expr; first.Kind == syntax.Logical || first.Kind == syntax.Conditional {
		return
	}
	for _, edge := range block.Preds {
		f.addLine(token, f.outcomes[edge])
	}
}

// firstToken returns a statement's first token after any pragmas.
func (f *function) firstToken(s *syntax.Stmt) int {
	token := s.First
	for token < s.Last && f.unit.Tokens[token].Kind == syntax.Directive {
		token++
	}
	return token
}

func isLabel(s *syntax.Stmt) bool {
	return s.Kind == syntax.Label || s.Kind == syntax.Case || s.Kind == syntax.Default
}

// hasCode reports whether a statement itself does anything, apart from those within it.
func hasCode(s *syntax.Stmt) bool {
	switch s.Kind {
	case syntax.Empty, syntax.Block, syntax.DoWhile:
		return false
	case syntax.Expression:
		bare := s.X.Uncast()
		return !bare.IsConst && bare.Kind != syntax.Name
	case syntax.If:
		return !s.X.IsConst
	case syntax.Declaration:
		for _, d := range s.Declarators {
			if d.Symbol.IsAutomatic() && (d.Init != nil || len(d.Sizes) > 0) {
				return true
			}
		}
		return false
	}
	return true
}
