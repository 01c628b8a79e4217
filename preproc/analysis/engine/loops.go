package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
)

// A loop is run lap by lap while that is cheap and its end is known. Then one general lap stands for all the others:
// whatever the loop assigns is blurred, except that a counter keeps its direction. Two extra laps may go with it, of
// which no state survives. A rehearsal before it finds what the other laps may set or release. A last lap after it,
// with the counter at its final value, finds the faults at the far end of an array.

type loop struct {
	outer       *loop
	id          blur
	head, end   int32
	entered     eventID // the newest event when the outermost loop began
	assignments []assignment
	effects     effects

	touchesMemory, movesPointers, indexes, otherExits bool
	general, confined, last, left                     bool
}

// assignment is a slot that a loop writes. A counter has the same step everywhere; others have step 0.
type assignment struct {
	slot ir.Operand
	step int64
	in   *ir.Instr
}

const (
	unrollingSteps  = 400
	deepestFullLoop = 3
)

func (l *loop) holds(block int32) bool { return l.head <= block && block < l.end }

func (l *loop) isLastLap() bool { return l != nil && (l.last || l.outer.isLastLap()) }

// isTest reports a block that chooses between staying in the loop and leaving it.
func (l *loop) isTest(b *ir.Block) bool {
	return l != nil && b.Test.Op != ir.Move && l.holds(b.Edges[0].To) != l.holds(b.Edges[1].To)
}

// lets reports whether a state may go to a block, or out of the function, and notes the loops that it leaves.
func (l *loop) lets(to int32) bool {
	for ; l != nil && !l.holds(to); l = l.outer {
		if l.left = true; l.confined {
			return false
		}
	}
	return true
}

func (m *machine) newLoop(head int32) *loop {
	fr := m.frame
	m.loops++
	l := &loop{outer: fr.loop, id: m.loops, head: head, end: fr.Blocks[head].LoopEnd, entered: eventID(len(m.events))}
	if l.outer != nil {
		l.entered = l.outer.entered
	}
	first, end := fr.Blocks[head].First, fr.Blocks[l.end-1].End
	m.steps += int(end-first) / 8
	l.effects.add(fr.function, first, end, func(callee *function) { l.effects.include(&callee.effects) })
	for i := first; i < end; i++ {
		in := &fr.Code[i]
		l.touchesMemory = l.touchesMemory || in.Op == ir.Store || in.Op == ir.Copy
		l.movesPointers = l.movesPointers || in.Op == ir.Copy || in.Op == ir.Store && in.Type.Pointer || fr.mayWriteThrough(in)
		l.indexes, l.otherExits = l.indexes || in.Op == ir.Index, l.otherExits || in.Op == ir.Return
		if _, live := slices.BinarySearch(fr.Blocks[head].Live, in.Dst); !live {
			continue
		}
		step := fr.stepOf(in)
		if j := slices.IndexFunc(l.assignments, func(a assignment) bool { return a.slot == in.Dst }); j < 0 {
			l.assignments = append(l.assignments, assignment{in.Dst, step, in})
		} else if a := &l.assignments[j]; a.step != step {
			a.step = 0
		}
	}
	l.touchesMemory = l.touchesMemory || l.effects.reach >= pointees
	for _, b := range fr.Blocks[head+1 : l.end] {
		l.otherExits = l.otherExits || slices.ContainsFunc(b.Edges, func(e ir.Edge) bool { return !l.holds(e.To) })
	}
	return l
}

// mayWriteThrough reports a call that may write where its arguments point.
func (f *function) mayWriteThrough(in *ir.Instr) bool {
	if in.Op != ir.Invoke {
		return false
	}
	if g := f.globalAt(in.A); g != nil && g.function != nil && g.entry == nil {
		return g.function.effects.reach >= pointees
	}
	return unseenReach(f.globalAt(in.A), &f.Calls[in.Offset]) >= pointees
}

// stepOf returns the constant that an instruction adds to its own destination, or 0.
func (f *function) stepOf(in *ir.Instr) int64 {
	if in.A != in.Dst || in.B >= 0 || f.Constants[^in.B].Kind != ir.Number {
		return 0
	}
	switch n := f.Constants[^in.B].Value; in.Op {
	case ir.Add:
		return n
	case ir.Subtract:
		return -n
	case ir.Index:
		return n * in.Size
	}
	return 0
}

func (m *machine) runLoop(head int32) {
	fr := m.frame
	if !slices.ContainsFunc(fr.pending[head:fr.Blocks[head].LoopEnd], func(states []*state) bool { return len(states) > 0 }) {
		return
	}
	l := m.newLoop(head)
	fr.loop = l
	defer func() { fr.loop = l.outer }()
	depth := 0
	for outer := l.outer; outer != nil; outer = outer.outer {
		depth++
	}
	thrifty := depth >= deepestFullLoop || m.steps > m.budget
	if start := m.steps; !thrifty || len(fr.pending[head]) == 0 {
		for laps := 1; ; laps++ {
			l.left = false
			m.runBlocks(head, l.end, l)
			again := !l.left && m.steps-start < unrollingSteps ||
				laps == 1 && slices.ContainsFunc(fr.pending[head], func(s *state) bool { return m.holdsBlocks(s) || m.maySet(s, l) })
			if len(fr.pending[head]) == 0 {
				return
			} else if !again || thrifty {
				break
			}
		}
	}
	m.runGeneralLap(l, thrifty)
}

func (m *machine) holdsBlocks(s *state) bool {
	return slices.ContainsFunc(s.facts, func(f fact) bool { return f.status&(owned|freed) != 0 })
}

func (m *machine) runGeneralLap(l *loop, thrifty bool) {
	fr := m.frame
	var states []*state
	for _, s := range fr.pending[l.head] {
		m.moment, m.serial = mix(fr.moment, int64(l.head), int64(fr.runs[l.head]), -1), 0
		if m.generalise(s, l); thrifty {
			m.silenceAssigned(s, l)
		}
		states = m.admit(states, s)
	}
	l.general = true
	if slices.ContainsFunc(states, func(s *state) bool { return m.needsRehearsal(s, l) }) {
		m.rehearsing++
		ends := m.runConfined(l, states)
		m.rehearsing--
		for _, s := range states {
			m.keepWhatLasts(s, ends, l)
		}
		m.discard(ends...)
	}
	if !thrifty && l.indexes && !l.otherExits && l.counter(&fr.Blocks[l.head]) != nil {
		l.last = true
		m.discard(m.runConfined(l, states)...)
		l.last = false
	}
	fr.pending[l.head] = states
	m.runBlocks(l.head, l.end, l)
	m.discard(fr.pending[l.head]...)
	fr.pending[l.head] = nil
}

// runConfined runs a lap on copies of some states, and returns those that come round again.
func (m *machine) runConfined(l *loop, states []*state) []*state {
	fr := m.frame
	fr.pending[l.head] = nil
	for _, s := range states {
		fr.pending[l.head] = append(fr.pending[l.head], m.clone(s))
	}
	l.confined = true
	m.runBlocks(l.head, l.end, l)
	l.confined = false
	return fr.pending[l.head]
}

func (m *machine) generalise(s *state, l *loop) {
	s.looped = true
	for _, a := range l.assignments {
		v := m.get(s, a.slot)
		root, offset := m.split(v)
		if a.in.Op != ir.Index {
			offset = v
		}
		switch d := m.domain(s, offset); {
		case v.sym == unset:
			continue
		case a.step == 0:
			m.escape(s, v)
			v = m.fresh(anything, blurred)
		default:
			low, high := a.in.Type.Range()
			if wraps := a.in.Type.Bits < 32 && a.in.Op != ir.Index; a.step > 0 && !wraps {
				low = max(low, d.low)
			} else if !wraps && (a.in.Type.Signed || a.in.Op == ir.Index) {
				high = min(high, d.high)
			}
			if v = m.fresh(between(min(low, high), high), l.id).from(v); a.in.Op == ir.Index && root != number {
				v.sym = m.within(root, v.sym)
			}
		}
		m.set(s, a.slot, v)
	}
	m.suffer(s, &l.effects)
	if l.touchesMemory {
		m.spoil(s, func(c *cell, root sym) bool { return m.mayChange(s, c, root, l) })
	}
}

// mayChange reports a cell of a private object that a later lap may write. Unset cells are left to the rehearsal.
func (m *machine) mayChange(s *state, c *cell, root sym, l *loop) bool {
	if c.isUnset() || !m.isPrivate(s, root) {
		return false
	}
	return l.movesPointers || c.fill || !m.symbols[m.rootOf(c.value)].isObject()
}

func isLoud(v value) bool { return v.sym == unset && v.origin != silent }

// maySet reports whether a loop assigns a variable that is unset in a state.
func (m *machine) maySet(s *state, l *loop) bool {
	return slices.ContainsFunc(l.assignments, func(a assignment) bool { return isLoud(m.get(s, a.slot)) })
}

func (m *machine) needsRehearsal(s *state, l *loop) bool {
	return m.maySet(s, l) ||
		l.touchesMemory && (m.holdsBlocks(s) || slices.ContainsFunc(s.cells, func(c cell) bool { return isLoud(c.value) }))
}

// keepWhatLasts removes from a state the hazards that the laps of a rehearsal, which ended in ends, did away with.
func (m *machine) keepWhatLasts(s *state, ends []*state, l *loop) {
	if len(ends) == 0 {
		return
	}
	for _, a := range l.assignments {
		v := m.get(s, a.slot)
		if v.sym == unset && !slices.ContainsFunc(ends, func(end *state) bool { return isLoud(m.get(end, a.slot)) }) {
			m.set(s, a.slot, value{sym: unset})
		}
	}
	for _, end := range ends {
		for _, c := range slices.Clone(s.cells) {
			if !c.isUnset() {
				continue
			}
			lasting, _ := end.overlapping(c.base, c.start, c.end)
			s.erase(c.base, c.start, c.end)
			for _, rest := range lasting {
				if rest.isUnset() {
					rest.start, rest.end, rest.value = max(rest.start, c.start), min(rest.end, c.end), c.value.from(rest.value)
					m.put(s, rest)
				}
			}
		}
		for _, f := range slices.Clone(s.facts) {
			if f.status&owned != 0 && !end.has(f.sym, owned) {
				m.learn(s, f.sym).status &^= owned
			}
		}
	}
}

// counter returns the counter with a step of one that a block's test compares, or nil.
func (l *loop) counter(b *ir.Block) *assignment {
	if b.Test.Site == 0 || !l.isTest(b) || b.Test.Op == ir.Equal || !l.holds(b.Edges[0].To) || b.Test.Type.Pointer {
		return nil
	}
	var found *assignment
	for i, a := range l.assignments {
		if a.slot != b.Test.A && a.slot != b.Test.B {
			continue
		}
		rises := a.step == 1 && a.slot == b.Test.A
		falls := a.step == -1 && (a.slot == b.Test.B || b.Test.Op == ir.NotEqual)
		if found != nil || !rises && !falls || a.in.Op == ir.Index {
			return nil
		}
		found = &l.assignments[i]
	}
	return found
}

// pinCounter gives the counter of a last lap its last value, just before the loop's test.
func (l *loop) pinCounter(m *machine, s *state, b *ir.Block) {
	if l == nil || !l.last || b != &m.frame.Blocks[l.head] {
		return
	}
	counter := l.counter(b)
	bound := m.get(s, b.Test.A+b.Test.B-counter.slot)
	if bound.sym < number || m.symbols[bound.sym].blur != sharp {
		return
	}
	if b.Test.Op != ir.LessEqual {
		bound = bound.plus(-counter.step)
	}
	// The lap must be one that the loop can still reach.
	if !m.domain(s, m.get(s, counter.slot)).meet(m.domain(s, bound)).isEmpty() {
		m.set(s, counter.slot, bound)
	}
}
