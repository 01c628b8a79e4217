package ir

import (
	"cmp"
	"math/bits"
	"slices"
)

// skipEmptyBlocks leads each edge past the blocks that do nothing, and recounts the ways into the others.
func skipEmptyBlocks(f *Function) {
	ways := make([]int, len(f.Blocks))
	ways[0] = 1
	for i := range f.Blocks {
		b := &f.Blocks[i]
		if ways[i] == 0 {
			b.Edges = nil
		}
		for j := range b.Edges {
			to := &b.Edges[j].To
			for next := &f.Blocks[*to]; int(*to) > i && next.First == next.End && len(next.Edges) == 1 && next.Test.Site == 0 &&
				next.Edges[0].To > *to && !next.Joins; next = &f.Blocks[*to] {
				*to = next.Edges[0].To
			}
			ways[*to]++
		}
	}
	for i := range f.Blocks {
		f.Blocks[i].Joins = ways[i] > 1
	}
}

// markLoops sets LoopEnd so that loops nest.
func markLoops(f *Function) {
	for i, b := range f.Blocks {
		for _, edge := range b.Edges {
			if int(edge.To) <= i {
				f.Blocks[edge.To].LoopEnd = int32(i + 1)
			}
		}
	}
	for i := len(f.Blocks) - 1; i >= 0; i-- {
		head := &f.Blocks[i]
		for inner := int32(i + 1); inner < head.LoopEnd; inner = max(inner+1, f.Blocks[inner].LoopEnd) {
			head.LoopEnd = max(head.LoopEnd, f.Blocks[inner].LoopEnd)
		}
	}
}

// markDiscarded sets Call.Unused and Call.Discarded.
func markDiscarded(f *Function, registers int) {
	read, kept := make([]bool, registers), make([]bool, registers)
	for i := range f.Blocks {
		test := &f.Blocks[i].Test
		f.eachOperand(i, func(r *Operand, _ int32, written bool) {
			read[*r] = read[*r] || !written
			kept[*r] = kept[*r] || !written && r != &test.A && r != &test.B
		})
	}
	for _, in := range f.Code {
		if in.Op == Invoke {
			f.Calls[in.Offset].Unused, f.Calls[in.Offset].Discarded = !read[in.Dst], !kept[in.Dst]
		}
	}
}

// eachOperand visits a block's operands in order, with the position of each and whether it is written.
func (f *Function) eachOperand(index int, visit func(operand *Operand, position int32, written bool)) {
	b := &f.Blocks[index]
	for i := b.First; i <= b.End; i++ {
		in, position := &b.Test, i+int32(index)
		if i < b.End {
			in = &f.Code[i]
		}
		if in.A >= 0 {
			visit(&in.A, position, false)
		}
		if in.B >= 0 {
			visit(&in.B, position, false)
		}
		if in.Op == Invoke {
			for j := range f.Calls[in.Offset].Args {
				if arg := &f.Calls[in.Offset].Args[j]; arg.Value >= 0 {
					visit(&arg.Value, position, false)
				}
			}
		}
		if in.Dst >= 0 {
			visit(&in.Dst, position, true)
		}
	}
}

type lifetime struct {
	register    Operand
	first, last int32
}

// assignSlots lets registers whose lifetimes do not overlap share a slot, which keeps the engine's states small.
func assignSlots(f *Function, registers int) {
	lives := make([]lifetime, registers)
	for r := range lives {
		lives[r] = lifetime{Operand(r), 1 << 30, -1}
	}
	reach := func(r Operand, position int32) {
		lives[r].first, lives[r].last = min(lives[r].first, position), max(lives[r].last, position)
	}
	liveIn := liveRegisters(f, registers)
	if f.Huge = liveIn == nil; f.Huge {
		return
	}
	for i := range f.Blocks {
		b := &f.Blocks[i]
		f.eachOperand(i, func(r *Operand, position int32, _ bool) { reach(*r, position) })
		for _, r := range liveIn[i] {
			reach(r, b.First+int32(i))
		}
		for _, edge := range b.Edges {
			for _, r := range liveIn[edge.To] {
				reach(r, b.End+int32(i))
			}
		}
	}
	for _, r := range liveIn[0] {
		reach(r, -1)
	}
	slots := shareSlots(f, lives)
	f.Skipped = slices.DeleteFunc(f.Skipped, func(r Operand) bool { return !slices.Contains(liveIn[0], r) })
	for i, r := range f.Skipped {
		f.Skipped[i] = slots[r]
	}
	for i := range f.Blocks {
		f.eachOperand(i, func(r *Operand, _ int32, _ bool) { *r = slots[*r] })
		if b := &f.Blocks[i]; b.Joins {
			b.Live = slices.Clone(liveIn[i])
			for j, r := range b.Live {
				b.Live[j] = slots[r]
			}
			slices.Sort(b.Live)
		}
	}
	for i := range f.Params {
		if p := &f.Params[i]; slices.Contains(liveIn[0], p.Slot) {
			p.Slot = slots[p.Slot]
		} else {
			p.Slot = None
		}
	}
}

func shareSlots(f *Function, lives []lifetime) []Operand {
	slots := make([]Operand, len(lives))
	slices.SortFunc(lives, func(a, b lifetime) int {
		return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(a.register, b.register))
	})
	var busyUntil []int32
	for _, life := range lives {
		if life.last < 0 {
			continue
		}
		slot := slices.IndexFunc(busyUntil, func(last int32) bool { return last < life.first })
		if slot < 0 {
			slot, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		busyUntil[slot], slots[life.register] = life.last, Operand(slot)
	}
	f.Slots = int32(len(busyUntil))
	return slots
}

const mostLiveBits = 1 << 27

// liveRegisters lists, for each block, the registers that may be read after its start before they are written.
// It returns nil if that would take too much memory.
func liveRegisters(f *Function, registers int) [][]Operand {
	// Most registers never leave their block, so only the others get a bit.
	bit, writtenIn := make([]int32, registers), make([]int, registers)
	crossing := []Operand{None}
	for i := range f.Blocks {
		f.eachOperand(i, func(r *Operand, _ int32, written bool) {
			if written {
				writtenIn[*r] = i + 1
			} else if writtenIn[*r] != i+1 && bit[*r] == 0 {
				bit[*r], crossing = int32(len(crossing)), append(crossing, *r)
			}
		})
	}
	if len(crossing)*len(f.Blocks) > mostLiveBits {
		return nil
	}
	words := (len(crossing) + 63) / 64
	live, killed := make([]uint64, words*len(f.Blocks)), make([]uint64, words*len(f.Blocks))
	for i := range f.Blocks {
		f.eachOperand(i, func(r *Operand, _ int32, written bool) {
			word, mask := i*words+int(bit[*r]/64), uint64(1)<<(bit[*r]%64)
			if written {
				killed[word] |= mask
			} else if bit[*r] != 0 {
				live[word] |= mask &^ killed[word]
			}
		})
	}
	for changed := true; changed; {
		changed = false
		for i, b := range slices.Backward(f.Blocks) {
			for _, edge := range b.Edges {
				for w := range words {
					if more := live[int(edge.To)*words+w] &^ killed[i*words+w] &^ live[i*words+w]; more != 0 {
						live[i*words+w], changed = live[i*words+w]|more, true
					}
				}
			}
		}
	}
	lists := make([][]Operand, len(f.Blocks))
	total := 0
	for _, word := range live {
		total += bits.OnesCount64(word)
	}
	all := make([]Operand, 0, total)
	for i := range lists {
		start := len(all)
		for w, word := range live[i*words : (i+1)*words] {
			for ; word != 0; word &= word - 1 {
				all = append(all, crossing[w*64+bits.TrailingZeros64(word)])
			}
		}
		lists[i] = all[start:]
	}
	return lists
}
