package ir

import "bist/preproc/syntax"

// place is where an lvalue is: in the slot named by address, or in memory at address+offset.
type place struct {
	address          Operand
	offset           int64
	inSlot, bitField bool
	volatile, hidden bool
	local            bool
	class            Class
	pointer          *syntax.Expr // that the access goes through
	global           *syntax.Symbol
}

func (l *lowering) named(s *syntax.Symbol) place {
	switch {
	case !s.IsAutomatic():
		return place{address: l.constant(Constant{Kind: GlobalAddress, Index: l.global(s)}), class: classOf(s.Name, 0), global: s}
	case isHidden(s):
		return place{address: None, hidden: true}
	}
	return place{address: l.variable(s), inSlot: inSlot(s), local: true, class: classOf(s.Name, 0)}
}

// locate finds an lvalue. One that is accessed must lie within its array; an address may be just past the end.
func (l *lowering) locate(e *syntax.Expr, accessed bool) (p place) {
	switch e.Kind {
	case syntax.Name:
		p = l.named(e.Symbol)
	case syntax.Selected:
		p = l.locate(e.X, accessed)
	case syntax.Deref:
		p = l.pointee(e.X, accessed)
		p.class = typeClass(e.Type)
	case syntax.Index:
		p = l.element(e, accessed)
	case syntax.Member:
		p = l.member(e, accessed)
	case syntax.Compound:
		if p.address = None; e.Type.Size > 0 {
			p.address = l.results[e]
		}
	default:
		p.address = l.value(e)
	}
	p.volatile = p.volatile || e.Type.Volatile || e.Type.Atomic
	return p
}

func (l *lowering) pointee(pointer *syntax.Expr, accessed bool) place {
	if pointer.Type.Kind == syntax.Array {
		return l.locate(pointer, accessed)
	}
	return place{address: l.use(pointer), pointer: pointer}
}

func (l *lowering) element(e *syntax.Expr, accessed bool) place {
	p := l.pointee(e.X, accessed)
	p.class = typeClass(e.Type)
	index := l.use(e.Y)
	if accessed && hasFirmLength(e.X) && (!e.Y.IsConst || uint64(e.Y.Value) >= uint64(e.X.Type.Len)) {
		l.emit(Instr{Op: Bound, Dst: None, A: index, B: None, Size: e.X.Type.Len, Site: l.site(e, e.X)})
	}
	if e.Y.IsConst && e.Type.Size > 0 {
		p.offset += e.Y.Value * e.Type.Size
	} else {
		p.address = l.index(p.address, index, e.Type, false)
	}
	return p
}

// hasFirmLength reports an array that ends where its type says. One that ends a record may run on into a larger block.
func hasFirmLength(e *syntax.Expr) bool {
	if e.Type.Kind != syntax.Array || e.Type.Len <= 0 || e.Type.VLA {
		return false
	}
	return e.Kind != syntax.Member || e.Root().Kind == syntax.Name || !e.EndsRecord()
}

func memberRoom(e *syntax.Expr) int64 {
	if (e.Kind == syntax.Member || e.Kind == syntax.Index) && hasFirmLength(e) {
		return e.Type.Size
	}
	return 0
}

func (l *lowering) member(e *syntax.Expr, accessed bool) (p place) {
	if e.Op == "->" {
		p = l.pointee(e.X, accessed)
	} else {
		p = l.locate(e.X, accessed)
	}
	p.class = l.fieldClass(e.Field())
	for _, field := range e.Path {
		if p.offset += field.Offset; field.Offset == syntax.Unknown {
			p.address = l.compute(Instr{Op: Index, A: p.address, B: None, Size: 1})
		}
	}
	if e.IsBitField() {
		p.address = l.compute(Instr{Op: BitField, A: p.address, B: None, Offset: p.offset, Size: (int64(e.Field().Shift) + int64(e.Field().Bits) + 7) / 8, Class: p.class})
		p.offset, p.bitField = 0, true
	}
	return p
}

func (l *lowering) address(e *syntax.Expr) Operand {
	p := l.locate(e, false)
	if p.offset == 0 && e.Kind != syntax.Member {
		return p.address
	}
	return l.compute(Instr{Op: Member, A: p.address, B: None, Local: p.local, Offset: p.offset, Class: p.class})
}

func (l *lowering) load(p place, e *syntax.Expr) Operand {
	if p.inSlot {
		return p.address
	}
	in := Instr{
		Op: Load, A: p.address, B: None, Offset: p.offset, Size: e.Type.Size, Class: p.class, Type: scalarOf(e.Type),
		Volatile: p.volatile || p.hidden, Site: l.site(e, p.pointer),
	}
	if p.bitField {
		in.Size = 1
		if bits := e.Field().Bits; bits > 1 && bits < int(in.Type.Bits) || bits == 1 && !in.Type.Signed {
			in.Type.Bits = uint8(bits)
		}
	}
	return l.compute(in)
}

// store assigns a value, and returns the operand that then holds it.
func (l *lowering) store(p place, t *syntax.Type, value Operand, site int32) Operand {
	if p.inSlot {
		l.move(p.address, value, t, site)
		return p.address
	}
	if p.global != nil {
		l.unit.Globals[l.global(p.global)].Written = true
	}
	in := Instr{Op: Store, Dst: None, A: p.address, B: value, Offset: p.offset, Size: t.Size, Class: p.class, Type: scalarOf(t), Local: p.local, Site: site}
	if t.IsRecord() {
		in.Op = Copy
	}
	if p.bitField {
		// The field may cut the value short, so only a zero is sure to be read back.
		if in.Size = 1; value >= 0 || l.f.Constants[^value] != (Constant{Kind: Number}) {
			in.B, value = None, None
		}
	}
	l.emit(in)
	return value
}
