package flow

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

type builder struct {
	graph             *Graph
	all               []*Block
	current           *Block
	labels            map[*syntax.Stmt]*Block
	breaks, continues map[*syntax.Stmt]*Block
	indirect          *Block // where computed gotos go, on their way to any label whose address is taken
}

// Build returns the flow graph of a function.
func Build(f *syntax.Function) *Graph {
	b := &builder{
		graph:  &Graph{Function: f},
		labels: map[*syntax.Stmt]*Block{}, breaks: map[*syntax.Stmt]*Block{}, continues: map[*syntax.Stmt]*Block{},
	}
	g := b.graph
	g.Entry, g.Exit, b.indirect = b.newBlock(), b.newBlock(), b.newBlock()
	b.current = g.Entry
	b.stmt(f.Body)
	b.jump(g.Exit)
	if g.ReturnsTwice && len(b.indirect.Succs) > 0 {
		// A nested function may jump to any of those labels, at any time.
		start := g.Entry
		g.Entry = b.newBlock()
		link(g.Entry, start, Always, nil)
		link(g.Entry, b.indirect, Always, nil)
	}
	g.order(b.all)
	return g
}

func (b *builder) newBlock() *Block {
	block := &Block{Index: len(b.all)}
	b.all = append(b.all, block)
	return block
}

func (b *builder) add(n Node) { b.current.Nodes = append(b.current.Nodes, n) }

func link(from, to *Block, kind EdgeKind, label *syntax.Stmt) {
	from.Succs = append(from.Succs, &Edge{From: from, To: to, Kind: kind, Label: label})
}

// enter falls into a block.
func (b *builder) enter(block *Block) {
	link(b.current, block, Always, nil)
	b.current = block
}

// jump leaves for a block; what follows is dead until a label.
func (b *builder) jump(to *Block) {
	if to != nil {
		link(b.current, to, Always, nil)
	}
	b.current = b.newBlock()
}

func (b *builder) label(s *syntax.Stmt) *Block {
	if s == nil {
		return nil
	}
	if b.labels[s] == nil {
		b.labels[s] = b.newBlock()
	}
	return b.labels[s]
}

func (b *builder) stmt(s *syntax.Stmt) {
	if s == nil {
		return
	}
	if s.Kind == syntax.Label || s.Kind == syntax.Case || s.Kind == syntax.Default {
		b.enter(b.label(s))
		if s.AddressTaken {
			link(b.indirect, b.current, Always, nil)
		}
	}
	b.add(Node{Kind: Begin, Stmt: s})
	switch s.Kind {
	case syntax.Empty:
		b.graph.ReturnsTwice = b.graph.ReturnsTwice || s.Name == "function"
	case syntax.Expression:
		b.expr(s.X)
	case syntax.Declaration:
		b.declaration(s)
	case syntax.Block:
		for _, item := range s.List {
			b.stmt(item)
		}
		b.add(Node{Kind: Leave, Stmt: s})
	case syntax.If:
		b.choice(s.X, func() { b.stmt(s.Body) }, func() { b.stmt(s.Else) })
	case syntax.Switch:
		b.selection(s)
	case syntax.While, syntax.DoWhile, syntax.For:
		b.loop(s)
	case syntax.Label, syntax.Case, syntax.Default:
		b.stmt(s.Body)
	default:
		b.transfer(s)
	}
}

func (b *builder) transfer(s *syntax.Stmt) {
	b.expr(s.X)
	switch s.Kind {
	case syntax.Goto:
		b.jump(b.label(s.Target))
	case syntax.ComputedGoto:
		b.jump(b.indirect)
	case syntax.Break:
		b.jump(b.breaks[s.Target])
	case syntax.Continue:
		b.jump(b.continues[s.Target])
	case syntax.Return:
		b.add(Node{Kind: Return, Stmt: s})
		b.jump(b.graph.Exit)
	case syntax.Asm:
		for _, target := range s.List {
			link(b.current, b.label(target), Always, nil)
		}
		if len(s.List) > 0 {
			b.enter(b.newBlock())
		}
	}
}

func (b *builder) declaration(s *syntax.Stmt) {
	b.exprs(s.Exprs)
	for _, d := range s.Declarators {
		b.exprs(d.Sizes)
		if !d.Symbol.IsAutomatic() {
			continue
		}
		b.add(Node{Kind: Declare, Stmt: s, Declarator: d})
		if d.Init != nil {
			b.expr(d.Init)
			b.add(Node{Kind: Initialize, Stmt: s, Declarator: d})
		}
	}
}

func (b *builder) choice(condition *syntax.Expr, whenTrue, whenFalse func()) {
	yes, no, done := b.newBlock(), b.newBlock(), b.newBlock()
	b.branch(condition, condition, yes, no)
	b.current = yes
	whenTrue()
	link(b.current, done, Always, nil)
	b.current = no
	whenFalse()
	b.enter(done)
}

func (b *builder) selection(s *syntax.Stmt) {
	b.expr(s.X)
	head, done := b.current, b.newBlock()
	head.Cond, head.Decision, head.Switch, b.breaks[s] = s.X, s.X, s, done
	for _, label := range s.List {
		if label.Kind == syntax.Case {
			link(head, b.label(label), Case, label)
		}
	}
	if i := slices.IndexFunc(s.List, func(label *syntax.Stmt) bool { return label.Kind == syntax.Default }); i >= 0 {
		link(head, b.label(s.List[i]), Default, s.List[i])
	} else {
		link(head, done, Default, nil)
	}
	b.current = b.newBlock()
	b.stmt(s.Body)
	b.enter(done)
}

func (b *builder) loop(s *syntax.Stmt) {
	test, body, next, done := b.newBlock(), b.newBlock(), b.newBlock(), b.newBlock()
	b.stmt(s.Init)
	if s.Kind == syntax.DoWhile {
		link(b.current, body, Always, nil)
	} else {
		link(b.current, test, Always, nil)
	}
	if b.current = test; s.X == nil {
		b.jump(body)
	} else {
		b.branch(s.X, s.X, body, done)
	}
	b.current, b.breaks[s], b.continues[s] = body, done, next
	b.stmt(s.Body)
	b.enter(next)
	b.expr(s.Step)
	b.jump(test)
	if b.current = done; s.Kind == syntax.For {
		b.add(Node{Kind: Leave, Stmt: s})
	}
}

// branch evaluates a part of a decision, and leaves for one of two blocks.
func (b *builder) branch(decision, e *syntax.Expr, yes, no *Block) {
	inner, negated := Truth(e)
	switch {
	case e.IsConst && e.Value != 0:
		link(b.current, yes, Always, nil)
	case e.IsConst:
		link(b.current, no, Always, nil)
	case IsLeaf(e):
		b.expr(e)
		b.current.Cond, b.current.Decision = e, decision
		link(b.current, yes, True, nil)
		link(b.current, no, False, nil)
	case negated:
		b.branch(decision, inner, no, yes)
	case inner != nil:
		b.branch(decision, inner, yes, no)
	default:
		second := b.newBlock()
		if e.Op == "&&" {
			b.branch(decision, e.X, second, no)
		} else {
			b.branch(decision, e.X, yes, second)
		}
		b.current = second
		b.branch(decision, e.Y, yes, no)
	}
}

func (b *builder) exprs(list []*syntax.Expr) {
	for _, e := range list {
		b.expr(e)
	}
}

func (b *builder) expr(e *syntax.Expr) {
	switch {
	case e == nil:
		return
	case e.IsConst:
	case e.Kind == syntax.Logical:
		b.choice(e, func() {}, func() {})
	case e.Kind == syntax.Conditional && e.Y == nil:
		// X is a value here, so its own && and || are decisions of their own.
		b.expr(e.X)
		other, done := b.newBlock(), b.newBlock()
		b.current.Cond, b.current.Decision = e.X, e.X
		link(b.current, done, True, nil)
		link(b.current, other, False, nil)
		b.current = other
		b.expr(e.Z)
		b.enter(done)
	case e.Kind == syntax.Conditional:
		b.choice(e.X, func() { b.expr(e.Y) }, func() { b.expr(e.Z) })
	default:
		b.expr(e.X)
		b.expr(e.Y)
		b.exprs(e.Args)
		b.stmt(e.Body)
	}
	b.add(Node{Kind: Eval, Expr: e})
	if callee := e.Callee(); callee != nil && callee.Has("noreturn") {
		b.jump(nil)
	} else if callee != nil && ReturnsTwice(callee) {
		b.graph.ReturnsTwice = true
	}
}

// ReturnsTwice reports whether a function is setjmp or one of its kin, as compilers know them.
func ReturnsTwice(function *syntax.Symbol) bool {
	switch strings.TrimLeft(strings.TrimPrefix(function.Name, "__builtin"), "_") {
	case "setjmp", "sigsetjmp", "savectx", "vfork", "getcontext":
		return true
	}
	return function.Has("returns_twice")
}
