package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bist/preproc/syntax"
	"bist/testgen/ctext"
)

// The addresses at which Linux lets a process have memory, and has none of a test's own.
const lowestRegister, highestRegister = 1 << 16, 1 << 32

// Register is an object at a fixed address, as in *(volatile uint32_t *)0x40004400. In tests it is plain memory.
type Register struct {
	Address uint64
	Pointer *syntax.Type
	unit    *Unit
}

// PointerText spells the address.
func (r Register) PointerText() string {
	return fmt.Sprintf("(%s)%#x", ctext.Declare(r.Pointer, ""), r.Address)
}

// Text spells the object.
func (r Register) Text() string { return "*" + r.PointerText() }

func (r *reader) noteRegister(cast *syntax.Expr) {
	from := cast.X.Uncast()
	if cast.Type.Kind == syntax.Pointer && from.IsConst && from.Type.IsInteger() && from.Value >= lowestRegister && from.Value < highestRegister &&
		cast.Type.Elem.Kind != syntax.Void && cast.Type.Elem.Kind != syntax.Func && cast.Type.Elem.Size > 0 && cast.Type.Elem.Size <= largestState {
		r.registers = append(r.registers, Register{uint64(from.Value), cast.Type, r.unit})
	}
}

// registersOf returns those that functions name, each once.
func (p *Project) registersOf(functions []*syntax.Function) (all []Register) {
	for _, f := range functions {
		for _, r := range p.facts[f].registers {
			all = withRegister(all, r)
		}
	}
	return all
}

func withRegister(all []Register, r Register) []Register {
	if slices.ContainsFunc(all, func(known Register) bool { return known.Text() == r.Text() }) {
		return all
	}
	return append(all, r)
}

// RegistersOf returns those that a test of some operations needs. A pointer to one may also start out in a global.
func (h *Harness) RegistersOf(ops []*Op) []Register {
	functions, symbols := h.reach(each(ops, func(op *Op) *syntax.Function { return op.Function })...)
	all := h.registersOf(functions)
	for _, op := range ops {
		if op.Register != nil {
			all = withRegister(all, *op.Register)
		}
	}
	for _, s := range symbols {
		for _, r := range h.initialRegisters[s.Name] {
			all = withRegister(all, r)
		}
	}
	return all
}

// readInitialRegisters notes the addresses in the initializers of a unit's globals.
func (p *Project) readInitialRegisters(u *Unit) {
	for _, s := range u.Declarations {
		for _, d := range s.Declarators {
			r := &reader{facts: &facts{unit: u}}
			syntax.Visitor{Expr: func(e *syntax.Expr) bool {
				if e.Kind == syntax.Cast {
					r.noteRegister(e)
				}
				return true
			}}.WalkExpr(d.Init)
			if r.registers != nil {
				p.initialRegisters[d.Symbol.Name] = r.registers
			}
		}
	}
}

// canName reports whether the home's tests can spell a register's type.
func (h *Harness) canName(r Register) bool {
	t := r.Pointer.Elem
	return t.Size <= largestValue && ctext.Spellable(r.Pointer) &&
		(r.unit == h.Home && (t.IsArithmetic() || t.IsRecord()) || t.IsArithmetic() && t.Enumerators == nil && (t.Typedef == "" || h.Home.IsTypeName(t.Typedef)))
}

// RegisterView returns nil for a register that cannot be checked.
func (h *Harness) RegisterView(r Register) *View {
	if !h.canName(r) || r.Pointer.Elem.Const {
		return nil
	}
	return h.view(r.Pointer.Elem)
}

func (h *Harness) addRegisterAssignment(r Register) *Op {
	if !h.canName(r) {
		return nil
	}
	shape := h.shapeOf(slot{typ: r.Pointer.Elem, use: &usage{read: true}}, 0)
	if shape == nil {
		return nil
	}
	return h.addOp(&Op{Kind: Assign, Name: r.Text(), Register: &r}, Member{Shape: shape})
}

// writePages lists whole pages, as code may index past the object that a register's type names.
func (h *Harness) writePages(text *strings.Builder) {
	const pageSize = 4096
	pages := map[uint64]bool{}
	for _, r := range h.Registers {
		for page := r.Address &^ (pageSize - 1); page < r.Address+uint64(r.Pointer.Elem.Size); page += pageSize {
			pages[page] = true
		}
	}
	var rows cArray
	for _, page := range slices.Sorted(maps.Keys(pages)) {
		rows.add("%#x", page)
	}
	rows.define(text, "unsigned long bist_pages")
}
