package probe

import (
	"bist/internal/mcdc"
	"bist/preproc/flow"
	"bist/preproc/syntax"
	"bist/runtime/rundata"
)

// unevaluated holds the builtins whose result would change if their operands had side effects.
var unevaluated = map[string]bool{
	"__builtin_constant_p": true, "__builtin_object_size": true, "__builtin_dynamic_object_size": true,
	"__builtin_classify_type": true, "__builtin_assume": true,
}

// expectation is what BIST_EXPECT calls. As with assert, nothing within it counts.
const expectation = "bist_expect"

// addBranches adds the outcomes of the decisions and switches that the user wrote.
func (f *function) addBranches() {
	blocks := map[*syntax.Expr][]*flow.Block{} // a value of && or || can be tested again, by switch and GNU's ?:
	for _, block := range f.live {
		if block.Cond != nil {
			blocks[block.Cond] = append(blocks[block.Cond], block)
		}
	}
	f.untouchable = map[*syntax.Stmt]bool{}
	var visitor syntax.Visitor
	decide := func(e *syntax.Expr, counts bool) {
		if e == nil {
			return
		}
		d := &decision{expr: e}
		if d.parse(e, blocks); counts && len(d.leaves) > 0 && isVariable(e) {
			f.addDecision(d)
		}
		for _, operand := range d.operands {
			visitor.WalkExpr(operand)
		}
	}
	visitor.Stmt = func(s *syntax.Stmt) bool {
		switch first := f.firstToken(s); s.Kind {
		case syntax.If, syntax.While, syntax.DoWhile, syntax.For:
			visitor.WalkStmt(s.Init)
			decide(s.X, f.isOwn(first))
			visitor.WalkExpr(s.Step)
			visitor.WalkStmt(s.Body)
			visitor.WalkStmt(s.Else)
		default:
			if s.Kind == syntax.Switch && f.isOwn(first) && !s.X.IsConst && len(blocks[s.X]) > 0 {
				f.addSwitch(blocks[s.X][0])
			}
			return true
		}
		return false
	}
	visitor.Expr = func(e *syntax.Expr) bool {
		switch {
		case e.IsConst:
		case e.Callee() != nil && (unevaluated[e.Callee().Name] || e.Callee().Name == expectation):
			f.protectWithin(&syntax.Stmt{Kind: syntax.Expression, X: e})
		case e.Kind == syntax.StmtExpr:
			f.protectStatementExpression(e)
			return true
		case e.Kind == syntax.Logical:
			decide(e, f.isOwn(e.At))
		case e.Kind == syntax.Conditional && e.Y != nil:
			decide(e.X, f.isOwn(e.At))
			visitor.WalkExpr(e.Y)
			visitor.WalkExpr(e.Z)
		default:
			if e.Kind == syntax.Conditional && f.isOwn(e.At) && len(blocks[e.X]) > 0 && canKeep(e.X) {
				f.addDecision(&decision{expr: e.X, leaves: blocks[e.X][:1], formula: mcdc.Formula{{}}})
				f.keepsValue[e.X] = true
			}
			return true
		}
		return false
	}
	visitor.WalkStmt(f.graph.Function.Body)
}

// isVariable reports whether a condition is left to run time. Any other may stand where a constant is needed.
func isVariable(e *syntax.Expr) bool {
	return !e.Contains(func(e *syntax.Expr) bool { return e.Callee() != nil && unevaluated[e.Callee().Name] }) &&
		e.Contains(func(e *syntax.Expr) bool {
			return !e.IsConst && (e.Kind == syntax.Name || e.Kind == syntax.Deref || e.Kind == syntax.Other || e.Op == "->")
		})
}

// canKeep reports whether a value can pass through a statement expression, which would end a compound literal's life.
func canKeep(e *syntax.Expr) bool {
	return isVariable(e) && !e.Contains(func(e *syntax.Expr) bool { return e.Kind == syntax.Compound })
}

// addressTruth returns the value of a condition that only tests whether an object's own address is null, as a macro
// may do with its argument.
func addressTruth(e *syntax.Expr) (truth, known bool) {
	if inner, negated := flow.Truth(e); inner != nil {
		truth, known = addressTruth(inner)
		return truth != negated, known
	}
	if e.Kind == syntax.Address {
		e = e.X
	} else if e.Type.Kind != syntax.Array && e.Type.Kind != syntax.Func {
		return false, false
	}
	root := e.Root()
	return true, root.Kind == syntax.StringConst || root.Kind == syntax.Name && !root.Symbol.Has("weak")
}

// decision is a whole condition.
type decision struct {
	expr     *syntax.Expr
	formula  mcdc.Formula
	leaves   []*flow.Block  // those that branch on the formula's conditions
	operands []*syntax.Expr // all of its leaves, constant and dead ones too
}

// parse adds a part of the decision to its formula, taking it apart as the flow graph does, and returns its term.
func (d *decision) parse(e *syntax.Expr, blocks map[*syntax.Expr][]*flow.Block) int {
	term := mcdc.Term{Op: mcdc.Constant}
	switch inner, negated := flow.Truth(e); {
	case e.IsConst:
		term.X = int(syntax.Truth(e.Value != 0))
	case flow.IsLeaf(e):
		d.operands = append(d.operands, e)
		if truth, known := addressTruth(e); known {
			term.X = int(syntax.Truth(truth))
		} else if len(blocks[e]) > 0 {
			term = mcdc.Term{Op: mcdc.Condition, X: len(d.leaves)}
			d.leaves = append(d.leaves, blocks[e][0])
		}
	case negated:
		term = mcdc.Term{Op: mcdc.Not, X: d.parse(inner, blocks)}
	case inner != nil:
		return d.parse(inner, blocks)
	default:
		if term = (mcdc.Term{Op: mcdc.And, X: d.parse(e.X, blocks), Y: d.parse(e.Y, blocks)}); e.Op == "||" {
			term.Op = mcdc.Or
		}
	}
	d.formula = append(d.formula, term)
	return len(d.formula) - 1
}

func (f *function) addDecision(d *decision) {
	record := rundata.Decision{Place: f.place(d.expr.Span), Formula: d.formula}
	file := f.fileOf(d.expr.First)
	record.Ordinal = f.ordinal(file, record.Place)
	for _, leaf := range d.leaves {
		c := rundata.Condition{Place: record.Place}
		if leaf.Cond != d.expr {
			c.Place = f.place(leaf.Cond.Span)
		}
		if f.fileOf(leaf.Cond.First) != file { // an #include within the decision
			c.Place = rundata.Place{Line: record.Line, Column: record.Column, Text: c.Text}
		}
		f.counted[f.lineOf(leaf.Cond.First)] = true
		for _, edge := range leaf.Succs {
			c.Outcome(edge.Kind == flow.True).Taken = f.newOutcome(edge)
		}
		record.Conditions = append(record.Conditions, c)
	}
	f.addIndependence(d, record.Conditions)
	file.Decisions = append(file.Decisions, record)
}

// addSwitch adds an outcome for each run of labels with no code between them, as gcov does.
func (f *function) addSwitch(head *flow.Block) {
	s := head.Switch
	file, record := f.fileOf(s.X.First), rundata.Switch{Place: f.place(s.X.Span)}
	record.Ordinal = f.ordinal(file, record.Place)
	edges := map[*syntax.Stmt]*flow.Edge{}
	for _, edge := range head.Succs {
		edges[edge.Label] = edge
	}
	var run []*flow.Edge
	var arm rundata.Arm
	for _, label := range s.List {
		if arm.Line == 0 {
			if arm.Line = record.Line; f.fileOf(label.First) == file {
				arm.Line = int(f.unit.Tokens[label.First].Line)
			}
		}
		arm.Labels = append(arm.Labels, f.labelText(label))
		if run = append(run, edges[label]); edges[label.Body] == nil {
			arm.Taken = f.newOutcome(run...)
			record.Arms = append(record.Arms, arm)
			run, arm = nil, rundata.Arm{}
		}
	}
	if missing := edges[nil]; missing != nil {
		record.Arms = append(record.Arms, rundata.Arm{Line: record.Line, Taken: f.newOutcome(missing)})
	}
	if len(record.Arms) > 1 {
		file.Switches = append(file.Switches, record)
	}
}

func (f *function) labelText(label *syntax.Stmt) string {
	if label.Kind == syntax.Default {
		return "default"
	}
	return "case " + f.unit.Spelling(syntax.Span{First: label.Low.First, Last: label.High.Last})
}
