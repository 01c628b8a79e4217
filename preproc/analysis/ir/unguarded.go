package ir

import "slices"

// markUnguarded sets Instr.Declared and Instr.Flag for the reads of a variable that no branch can be guarding. Those are the reads
// that no assignment can reach, and the tests of a flag that is only ever given one value, which would be pointless
// if the flag were always set.
func markUnguarded(f *Function, registers int) {
	variables, byRegister := declaredVariables(f, registers)
	if len(variables) == 0 || len(variables)*len(f.Blocks) > mostLiveBits {
		return
	}
	// After setjmp has returned again, any assignment may have run.
	jumps := slices.ContainsFunc(f.Calls, func(c Call) bool { return c.ReturnsTwice })
	words := (len(variables) + 63) / 64
	assigned, now := make([]uint64, words*len(f.Blocks)), make([]uint64, words) // on some path, at each block's start
	for changed := true; changed; {
		changed = false
		for i := range f.Blocks {
			b := &f.Blocks[i]
			copy(now, assigned[i*words:])
			for j := b.First; j < b.End; j++ {
				in := &f.Code[j]
				if read := in.copied(); read >= 0 && byRegister[read] != nil {
					v := byRegister[read]
					flag := v.values == 1 && in.Op == Use && j == b.End-1 && b.Test.A == read && b.Test.B < 0
					if in.Declared = 0; flag || v.values == 0 || !jumps && now[v.word]&v.mask == 0 {
						in.Declared, v.declaration.Flag = v.declaration.Site, v.declaration.Flag || flag
					}
				}
				if in.Dst >= 0 && byRegister[in.Dst] != nil && in.assigns() {
					now[byRegister[in.Dst].word] |= byRegister[in.Dst].mask
				}
			}
			for _, edge := range b.Edges {
				for w, word := range now {
					old := &assigned[int(edge.To)*words+w]
					changed = changed || word&^*old != 0 && int(edge.To) <= i
					*old |= word
				}
			}
		}
	}
}

// variable is a scalar that is declared without a value.
type variable struct {
	declaration *Instr
	word        int
	mask        uint64
	// values is 0 if it is never assigned, 1 if always the constant first, and otherwise more.
	values int
	first  Operand
}

func declaredVariables(f *Function, registers int) (all, byRegister []*variable) {
	byRegister = make([]*variable, registers)
	for i, in := range f.Code {
		if in.Op == Declare {
			byRegister[in.Dst] = &variable{declaration: &f.Code[i], word: len(all) / 64, mask: 1 << (len(all) % 64)}
			all = append(all, byRegister[in.Dst])
		}
	}
	for i := range f.Code {
		in := &f.Code[i]
		if in.Dst < 0 || byRegister[in.Dst] == nil || in.Op == Declare {
			continue
		}
		if v := byRegister[in.Dst]; in.Op == Move && in.A < None && (v.values == 0 || v.values == 1 && v.first == in.A) {
			v.values, v.first = 1, in.A
		} else {
			v.values = 2
		}
	}
	return all, byRegister
}

// copied returns the operand that an instruction uses or passes on as it is, or None.
func (in *Instr) copied() Operand {
	switch in.Op {
	case Use, Move:
		return in.A
	case Store:
		return in.B
	}
	return None
}

// assigns reports an instruction that gives Dst a value without needing its old one.
func (in *Instr) assigns() bool { return in.Op != Declare && in.A != in.Dst && in.B != in.Dst }
