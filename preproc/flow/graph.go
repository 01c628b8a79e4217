// Package flow builds the flow graph of a function, which the analyses and the probes share.
//
// A block lists every expression that it evaluates, operands first, so && || ?: and statement expressions are
// control flow like any other. A constant condition has only the edge that it takes, and a call that cannot return
// ends its block. Not modelled: the second return of setjmp (see Graph.ReturnsTwice), cleanup attributes, signals.
package flow

import (
	"slices"

	"bist/preproc/syntax"
)

// NodeKind says what happens at a node.
type NodeKind uint8

// The node kinds.
const (
	// Begin is the start of Stmt. For a label or a case it lies after the label; for a loop, before it.
	Begin NodeKind = iota
	// Eval applies Expr to its operands, which earlier nodes evaluated. Whether an lvalue is read, written or only
	// has its address taken is up to its parent. An operator that only steers a branch has no node; see IsLeaf.
	Eval
	Declare    // Declarator's object comes to life, unset
	Initialize // Declarator takes the value of its Init
	Leave      // control reaches the end of Stmt, a Block or a For, whose locals die; a jump out skips it
	Return     // Stmt returns the value of its X, if it has one
)

// Node is one step of a block.
type Node struct {
	Kind       NodeKind
	Expr       *syntax.Expr
	Stmt       *syntax.Stmt
	Declarator *syntax.Declarator
}

// EdgeKind says why control takes an edge.
type EdgeKind uint8

// The edge kinds.
const (
	Always  EdgeKind = iota // also each target of a computed or asm goto
	True                    // the block's Cond is not zero
	False                   // it is zero
	Case                    // Cond matches Label
	Default                 // it matches no case; Label is nil where the switch has no default
)

// Edge leads from one block to another.
type Edge struct {
	From, To *Block
	Kind     EdgeKind
	Label    *syntax.Stmt
}

// Block is a run of nodes with one way in.
type Block struct {
	Index        int
	Nodes        []Node
	Succs, Preds []*Edge
	// Cond is the leaf condition, or the switch's value, that chooses among Succs; the last node evaluates it.
	Cond *syntax.Expr
	// Decision is the whole condition of which Cond is a leaf.
	Decision *syntax.Expr
	Switch   *syntax.Stmt
}

// Graph is the flow graph of one function.
type Graph struct {
	Function *syntax.Function
	// Blocks holds the blocks that control can reach, in reverse postorder; Exit is among them only if it is
	// reached. Dead holds the others, whose edges into Blocks are left out of Preds.
	Blocks, Dead []*Block
	Entry, Exit  *Block
	// ReturnsTwice reports a call of setjmp or its kin, or a nested function, which may jump to a label.
	ReturnsTwice bool
}

// order sorts the blocks and sets their indexes and predecessors.
func (g *Graph) order(all []*Block) {
	reached := make([]bool, len(all))
	var visit func(*Block)
	visit = func(b *Block) {
		if reached[b.Index] {
			return
		}
		reached[b.Index] = true
		for _, edge := range slices.Backward(b.Succs) {
			edge.To.Preds = append(edge.To.Preds, edge)
			visit(edge.To)
		}
		g.Blocks = append(g.Blocks, b)
	}
	visit(g.Entry)
	slices.Reverse(g.Blocks)
	for _, b := range all {
		if !reached[b.Index] {
			g.Dead = append(g.Dead, b)
		}
	}
	for i, b := range slices.Concat(g.Blocks, g.Dead) {
		b.Index = i
	}
}

// IsLeaf reports whether a condition is branched on as a whole. The others are && and ||, and what only passes
// their truth on: !, != 0 and __builtin_expect.
func IsLeaf(e *syntax.Expr) bool {
	if inner, _ := Truth(e); inner != nil {
		return IsLeaf(inner)
	}
	return e.Kind != syntax.Logical
}

// Truth returns the operand whose truth e passes on, and whether negated; or nil if e does more than that.
func Truth(e *syntax.Expr) (inner *syntax.Expr, negated bool) {
	switch {
	case e.Kind == syntax.Unary && e.Op == "!":
		return e.X, true
	case (e.Op == "!=" || e.Op == "==") && e.Y.IsConst && e.Y.Value == 0:
		return e.X, e.Op == "=="
	case e.Callee() != nil && e.Callee().Name == "__builtin_expect" && len(e.Args) == 2 && e.Args[1].IsConst:
		return e.Args[0], false
	}
	return nil, false
}
