package engine

import (
	"fmt"

	"bist/preproc/analysis/ir"
)

// machine analyses one function at a time. Its buffers outlive each analysis; its symbols and events do not.
type machine struct {
	top   *function
	frame *frame

	symbols  []symbol
	interned map[uint64]sym
	events   []event
	// moment identifies the step at hand, and serial counts the symbols that it has made.
	moment, serial uint64
	mergeCount     uint
	epoch          uint32
	loops          blur

	steps, budget int
	// inCallees counts the steps of the calls that have returned, and calledAt is the step at which the next began.
	inCallees, calledAt, allowance int
	parameters                     parameterUse
	tracksWrites, clearsErrno      bool
	turn                           int      // counts the steps of single states
	rehearsing                     int      // faults are not recorded
	raised                         []*fault // by the step at hand

	spare          []*state
	copied, merged []cell
	before         []value
	mergedFacts    []fact
}

// frame is one call of a function.
type frame struct {
	*function
	parent  *frame
	call    *ir.Site // in the parent
	depth   int
	base    int // of its slots, in each state
	moment  uint64
	share   float64 // of the state that entered it
	entered eventID // the first event within it

	pending [][]*state // by block
	runs    []int32    // by block: how often it had states to run
	block   int32
	loop    *loop
	exits   []*state // the last slot of each holds the result
	faults  []*fault
}

const (
	// A function may take so many steps, and so many more for each of its instructions.
	baseBudget, budgetPerInstruction = 20000, 60
	mostStates, fewStates            = 10, 2
	// After so many budgets one state is left, as merging two that differ everywhere costs a symbol for each slot.
	lastResort = 2
)

func newMachine() *machine { return &machine{} }

// room is the number of states that one point may have.
func (m *machine) room() int {
	switch {
	case m.steps > lastResort*m.budget:
		return 1
	case m.steps > m.budget:
		return fewStates
	}
	return mostStates
}

func (m *machine) analyse(f *function) {
	defer close(f.done)
	defer func() {
		if cause := recover(); cause != nil {
			f.summary, *m = unknownSummary, machine{}
			f.verdict = verdict{failure: fmt.Sprintf("%s: %s: %v", f.unit.Position(&f.global.Site), f.global.Name, cause)}
		}
	}()
	if f.Huge {
		f.summary, f.verdict.simplified = unknownSummary, true
		return
	}
	m.top, m.frame, m.steps, m.budget = f, nil, 0, baseBudget+budgetPerInstruction*len(f.Code)
	m.mergeCount, m.inCallees, m.allowance = 0, 0, baseAllowance+allowancePerInstruction*len(f.Code)
	m.symbols, m.events, m.parameters, m.epoch = m.symbols[:0], append(m.events[:0], event{}, event{}), parameterUse{}, 1
	if len(m.interned) > 512 || m.interned == nil {
		m.interned = map[uint64]sym{}
	}
	clear(m.interned)
	m.newSymbol() // for number
	m.tracksWrites, m.clearsErrno = false, false
	args := make([]value, len(f.Params))
	for i, p := range f.Params {
		id, symbol := m.newSymbol()
		symbol.domain, args[i] = domainOf(p.Type), value{sym: id, origin: anywhere}
		if i < mostParameters {
			symbol.parameter = uint8(i + 1)
		}
		m.tracksWrites = m.tracksWrites || p.Type.Pointer
	}
	top := m.run(f, m.clone(&state{share: 1}), args, nil)
	f.summary = m.summarise(top)
	f.summary.suspect = len(f.verdict.seen) > 0
	f.verdict.simplified = m.steps > m.budget
	for _, fault := range top.faults {
		m.describe(fault)
		f.summary.suspect = f.summary.suspect || !fault.certain || fault.share < nearlyAll
	}
	f.verdict.faults = top.faults
	m.discard(top.exits...)
}

// run executes a function on a state, and returns its frame with the states that leave it and its faults.
func (m *machine) run(f *function, s *state, args []value, call *ir.Site) *frame {
	fr := &frame{
		function: f, parent: m.frame, call: call, base: len(s.slots), moment: m.moment, share: s.share, entered: eventID(len(m.events)),
		pending: make([][]*state, len(f.Blocks)), runs: make([]int32, len(f.Blocks)),
	}
	if fr.parent != nil {
		fr.depth = fr.parent.depth + 1
	} else {
		fr.moment = 0
	}
	for range f.Slots {
		s.slots = append(s.slots, value{sym: unset, origin: anywhere}) // as for a declaration that a goto skips
	}
	for _, slot := range f.Skipped {
		s.slots[fr.base+int(slot)] = m.fresh(notNull, blurred)
	}
	for i, p := range f.Params {
		switch {
		case p.Slot == ir.None:
		case i < len(args) && args[i].sym >= number:
			s.slots[fr.base+int(p.Slot)] = args[i]
		default:
			s.slots[fr.base+int(p.Slot)] = m.fresh(domainOf(p.Type), blurred)
		}
	}
	m.frame, fr.pending[0] = fr, []*state{s}
	m.runBlocks(0, int32(len(f.Blocks)), nil)
	m.frame = fr.parent
	for _, fault := range fr.faults {
		fault.certain = fault.certain || fault.fullRuns >= fr.runs[fault.block]
	}
	return fr
}

// runBlocks runs a range of blocks once, in order. The first is the head of lap, if that is not nil.
func (m *machine) runBlocks(first, end int32, lap *loop) {
	for i := first; i < end; {
		if loopEnd := m.frame.Blocks[i].LoopEnd; loopEnd > 0 && (lap == nil || i != first) {
			m.runLoop(i)
			i = loopEnd
		} else {
			m.runBlock(i)
			i++
		}
	}
}

func (m *machine) runBlock(index int32) {
	fr := m.frame
	states := fr.pending[index]
	if len(states) == 0 {
		return
	}
	b := &fr.Blocks[index]
	fr.pending[index], fr.block = nil, index
	fr.runs[index]++
	moment := mix(fr.moment, int64(index), int64(fr.runs[index]))
	for i := b.First; i < b.End && len(states) > 0; i++ {
		in, count := &fr.Code[i], len(states)
		m.steps += count
		if in.Op == ir.Invoke {
			states = m.invokeAll(states, in, moment+uint64(i))
		} else {
			for _, s := range states {
				m.moment, m.serial = moment+uint64(i), 0
				m.turn++
				m.execute(s, in)
			}
		}
		if len(m.raised) > 0 {
			m.record(i, count)
		}
		if in.Op == ir.Return {
			return
		}
	}
	m.moment = moment - 1
	m.leave(b, states)
}

func (m *machine) site(index int32) *ir.Site { return &m.frame.Sites[index] }

func (m *machine) get(s *state, operand ir.Operand) value {
	if operand >= 0 {
		return s.slots[m.frame.base+int(operand)]
	}
	return m.constantValue(m.frame.unit, m.frame.Constants[^operand])
}

func (m *machine) set(s *state, slot ir.Operand, v value) { s.slots[m.frame.base+int(slot)] = v }
