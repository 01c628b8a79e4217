package ir

import (
	"slices"

	"bist/preproc/flow"
	"bist/preproc/syntax"
)

// lowering translates one function at a time. Until assignSlots, operands number registers, of which there are many.
type lowering struct {
	*unitLowering
	syntax    *syntax.Function
	f         *Function
	registers Operand
	variables map[*syntax.Symbol]Operand
	// results holds the values of the expressions with effects, which are lowered where the flow graph has them.
	// The others are lowered when a parent asks for them.
	results   map[*syntax.Expr]Operand
	numbers   map[int64]Operand
	assigned  []*syntax.Symbol // the parameters that the function assigns
	spellings map[string]bool  // of the calls and conditions so far
	// temporary is the register that the last instruction made for an intermediate result, or None.
	temporary Operand
	code      []Instr
	sites     []Site
}

func (l *lowering) function(f *syntax.Function) *Function {
	l.syntax, l.f = f, &Function{Global: l.global(f.Symbol), Returns: scalarOf(f.Symbol.Type.Elem), Constants: []Constant{{}}}
	l.registers, l.code, l.sites = 0, l.code[:0], append(l.sites[:0], Site{})
	l.variables, l.results = map[*syntax.Symbol]Operand{}, map[*syntax.Expr]Operand{}
	l.numbers, l.spellings = map[int64]Operand{}, map[string]bool{}
	l.parameters()
	graph := flow.Build(f)
	l.f.Blocks = make([]Block, len(graph.Blocks))
	for i, from := range graph.Blocks {
		block := &l.f.Blocks[i]
		if i > 0 {
			block.First = l.f.Blocks[i-1].End
		}
		l.temporary = None
		for _, node := range from.Nodes {
			l.node(node)
		}
		if from == graph.Exit {
			l.emit(Instr{Op: Return, Dst: None, A: None, B: None, Site: l.siteAt(f.Last, "")})
		}
		l.leave(from, block, graph)
		block.End, block.Joins = int32(len(l.code)), len(from.Preds) > 1
	}
	l.f.Code, l.f.Sites = slices.Clone(l.code), slices.Clone(l.sites)
	skipEmptyBlocks(l.f)
	markLoops(l.f)
	markDiscarded(l.f, int(l.registers))
	markUnguarded(l.f, int(l.registers))
	assignSlots(l.f, int(l.registers))
	return l.f
}

func (l *lowering) parameters() {
	l.assigned = l.assigned[:0]
	for i := l.syntax.First; i < l.syntax.Last; i++ {
		if s := l.source.Tokens[i].Symbol; s != nil && s.Storage == syntax.Parameter && l.source.Tokens[i+1].Text == "=" {
			l.assigned = append(l.assigned, s)
		}
	}
	for _, p := range l.syntax.Params {
		incoming := l.register()
		l.f.Params = append(l.f.Params, Param{Slot: incoming, Type: scalarOf(p.Type)})
		switch {
		case isHidden(p):
			l.effect(Escape, incoming, 0)
		case inSlot(p):
			l.variables[p] = incoming
		default:
			l.allocate(p, l.size(p.Type))
			l.store(l.named(p), p.Type, incoming, 0)
		}
	}
}

// isHidden reports a local that may change in ways that the flow graph does not show.
func isHidden(s *syntax.Symbol) bool {
	return s.Pinned || s.Type.Volatile || s.Type.Atomic || s.Type.Kind == syntax.Opaque || s.Type.Typedef == "va_list" ||
		s.Has("cleanup")
}

func inSlot(s *syntax.Symbol) bool { return s.IsAutomatic() && s.Type.IsScalar() && !s.AddressTaken }

func (l *lowering) register() Operand {
	l.registers++
	return l.registers - 1
}

func (l *lowering) variable(s *syntax.Symbol) Operand {
	r, seen := l.variables[s]
	if !seen {
		r = l.register()
		if l.variables[s] = r; !inSlot(s) {
			l.f.Skipped = append(l.f.Skipped, r) // until assignSlots knows better
		}
	}
	return r
}

func (l *lowering) constant(c Constant) Operand {
	l.f.Constants = append(l.f.Constants, c)
	return ^Operand(len(l.f.Constants) - 1)
}

func (l *lowering) number(value int64) Operand {
	operand, seen := l.numbers[value]
	if !seen {
		operand = l.constant(Constant{Kind: Number, Value: value})
		l.numbers[value] = operand
	}
	return operand
}

func (l *lowering) size(t *syntax.Type) Operand {
	if t.Size <= 0 {
		return None
	}
	return l.number(t.Size)
}

func (l *lowering) siteAt(token int, text string) int32 {
	l.sites = append(l.sites, l.place(token, text))
	return int32(len(l.sites) - 1)
}

func (l *lowering) site(e, subject *syntax.Expr) int32 {
	site := l.siteAt(e.At, l.spelling(e.Span))
	if subject != nil {
		l.sites[site].Subject = l.spelling(subject.Span)
	}
	return site
}

func (l *lowering) emit(in Instr) {
	l.code, l.temporary = append(l.code, in), None
}

func (l *lowering) effect(op Op, a Operand, site int32) {
	l.emit(Instr{Op: op, Dst: None, A: a, B: None, Site: site})
}

// compute emits an instruction into a new register.
func (l *lowering) compute(in Instr) Operand {
	in.Dst = l.register()
	l.emit(in)
	l.temporary = in.Dst
	return in.Dst
}

func (l *lowering) move(to, from Operand, t *syntax.Type, site int32) {
	if from != None && from == l.temporary {
		l.code[len(l.code)-1].Dst, l.temporary = to, None
		return
	}
	l.emit(Instr{Op: Move, Dst: to, A: from, B: None, Type: scalarOf(t), Site: site})
}

func (l *lowering) allocate(s *syntax.Symbol, size Operand) {
	r := l.variable(s)
	in := Instr{Op: Allocate, Dst: r, A: size, B: None, Offset: int64(r), Array: holds(s.Type, isArray), Site: l.siteAt(s.Token, s.Name)}
	if s.Type.IsScalar() {
		in.Type = scalarOf(s.Type)
	}
	l.emit(in)
}

func isArray(f *syntax.Field) bool { return f.Type.Kind == syntax.Array }

// scratch makes an object for a value that has no name.
func (l *lowering) scratch(e *syntax.Expr) Operand {
	r := l.register()
	l.emit(Instr{Op: Allocate, Dst: r, A: l.size(e.Type), B: None, Offset: int64(r), Site: l.site(e, nil)})
	return r
}

func (l *lowering) node(n flow.Node) {
	switch n.Kind {
	case flow.Eval:
		l.evaluate(n.Expr)
	case flow.Declare:
		l.declare(n.Declarator)
	case flow.Initialize:
		l.initialize(l.named(n.Declarator.Symbol), n.Declarator.Symbol.Type, n.Declarator.Init)
	case flow.Leave:
		l.expire(n.Stmt)
	case flow.Return:
		in := Instr{Op: Return, Dst: None, A: None, B: None, Type: l.f.Returns, Site: l.siteAt(n.Stmt.First, "")}
		if x, t := n.Stmt.X, l.syntax.Symbol.Type.Elem; x != nil && t.IsRecord() {
			in.A, in.Size = l.value(x), t.Size
		} else if x != nil && t.Kind != syntax.Void {
			in.A, in.Site = l.converted(l.use(x), x.Type, t), l.site(x, nil)
		}
		l.emit(in)
	}
}

func (l *lowering) declare(d *syntax.Declarator) {
	s := d.Symbol
	sizes := make([]Operand, len(d.Sizes))
	for i, size := range d.Sizes {
		sizes[i] = l.use(size)
	}
	switch {
	case isHidden(s):
	case inSlot(s):
		if d.Init == nil || d.Init.Contains(func(e *syntax.Expr) bool { return e.Symbol == s }) && d.Init.Symbol != s {
			l.emit(Instr{Op: Declare, Dst: l.variable(s), A: None, B: None, Site: l.siteAt(d.Name, s.Name)})
		} else if d.Init.Symbol == s {
			l.move(l.variable(s), None, s.Type, 0) // int x = x; tells compilers to keep quiet
		}
	case s.Type.VLA && len(sizes) == 1 && s.Type.Elem.Size > 0:
		l.allocate(s, l.compute(Instr{Op: Multiply, A: sizes[0], B: l.size(s.Type.Elem), Type: Scalar{Bits: 64}}))
	default:
		l.allocate(s, l.size(s.Type))
	}
}

func (l *lowering) expire(scope *syntax.Stmt) {
	if scope == l.syntax.Body || scope.First > 0 && l.source.Tokens[scope.First-1].Text == "(" {
		return // the value of a statement expression is read after its end
	}
	for _, s := range scope.List {
		for _, d := range s.Declarators {
			if v := d.Symbol; v.Storage == syntax.Local && v.AddressTaken && !isHidden(v) {
				l.emit(Instr{Op: Expire, Dst: None, A: None, B: None, Offset: int64(l.variable(v)), Site: l.siteAt(scope.Last, v.Name)})
			}
		}
	}
}

func (l *lowering) initialize(to place, t *syntax.Type, e *syntax.Expr) {
	if e.Kind == syntax.InitList && t.IsScalar() && len(e.Args) > 0 {
		l.initialize(to, t, e.Args[0])
		return
	}
	switch {
	case e.Kind == syntax.InitList && t.IsScalar():
		l.store(to, t, l.number(0), 0)
	case e.Kind == syntax.InitList:
		l.emit(Instr{Op: Zero, Dst: None, A: to.address, B: None, Offset: to.offset, Size: t.Size})
		l.initializeItems(to, e)
	case t.Kind == syntax.Array:
		l.emit(Instr{Op: Zero, Dst: None, A: to.address, B: None, Offset: to.offset, Size: t.Size})
		l.emit(Instr{Op: Copy, Dst: None, A: to.address, B: l.value(e), Offset: to.offset, Size: min(t.Size, e.Type.Size)})
	default:
		l.store(to, t, l.copied(e, t), l.site(e, nil))
	}
}

func (l *lowering) initializeItems(whole place, list *syntax.Expr) {
	opaque := len(list.Args) > mostItems || hidesLayout(l.source, list)
	for _, item := range list.Args {
		switch {
		case item.Kind == syntax.InitList:
			l.initializeItems(whole, item)
		case opaque && !item.IsConst:
			l.effect(Escape, l.value(item), 0)
		case !opaque:
			l.initialize(place{address: whole.address, local: true, offset: item.Offset, class: typeClass(item.Slot)}, item.Slot, item)
		}
	}
	if opaque {
		l.effect(Escape, whole.address, 0)
	}
}
