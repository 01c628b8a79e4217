package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
)

// call is a call in one state.
type call struct {
	*ir.Call
	in     *ir.Instr
	site   *ir.Site
	values []value
}

func (m *machine) argument(c *call, i int) use {
	return use{site: c.site, pointer: m.site(c.Args[i].Site).Text, room: c.Args[i].Room}
}

func (m *machine) invokeAll(states []*state, in *ir.Instr, moment uint64) []*state {
	c := &call{Call: &m.frame.Calls[in.Offset], in: in, site: m.site(in.Site)}
	c.values = make([]value, len(c.Args))
	after := make([]*state, 0, len(states))
	for _, s := range states {
		m.moment, m.serial = moment, 0
		m.turn++
		for i, arg := range c.Args {
			c.values[i] = m.known(m.get(s, arg.Value))
		}
		after = m.invoke(s, c, after)
	}
	if len(after) <= m.room() {
		return after
	}
	states = states[:0]
	for _, s := range after {
		states = m.admit(states, s)
	}
	return states
}

// invoke makes a call, and appends the states that come back from it.
func (m *machine) invoke(s *state, c *call, after []*state) []*state {
	target := m.frame.globalAt(c.in.A)
	if target == nil {
		pointer := m.known(m.get(s, c.in.A))
		if m.checkPointer(s, pointer, use{site: c.site}) && pointer.offset == 0 {
			target = m.symbols[pointer.sym].global
		}
	}
	switch {
	case c.ReturnsTwice:
		m.returnTwice(s, c)
	case target != nil && target.isAlloca() && len(c.values) > 0:
		object := m.newObject(s, localObject, m.here(), c.values[0], allocated, c.in.Site)
		m.leaveUnset(s, object)
		m.set(s, c.in.Dst, value{sym: object, origin: anywhere})
	case target.isLibraryCall(c.Call):
		return m.callLibrary(s, c, target, after)
	case target != nil && target.function != nil:
		return m.callFunction(s, c, target.function, after)
	default:
		m.callUnknown(s, c, target)
	}
	return append(after, s)
}

// returnTwice is for setjmp: whatever follows it may already have happened.
func (m *machine) returnTwice(s *state, c *call) {
	for i := m.frame.base; i < len(s.slots); i++ {
		if v := s.slots[i]; v.sym == number {
			s.slots[i] = m.fresh(anything, blurred)
		} else {
			m.giveAway(s, v)
		}
	}
	callers := slices.Clone(s.slots[:m.frame.base])
	m.silenceAll(s)
	copy(s.slots, callers) // no longjmp can change them
	m.suffer(s, allEffects)
	m.set(s, c.in.Dst, m.unknown(c.in.Type))
}

// handOver gives an argument to code that may do anything with it.
func (m *machine) handOver(s *state, c *call, i int) {
	if c.Args[i].Record {
		m.escapeContents(s, m.rootOf(c.values[i]), least, most)
	} else {
		m.giveAway(s, c.values[i])
	}
}

func (m *machine) giveAway(s *state, pointer value) {
	m.escape(s, pointer)
	m.overwrite(s, pointer)
}

// overwrite makes unknown all of the object that a pointer leads into.
func (m *machine) overwrite(s *state, pointer value) {
	root := m.rootOf(pointer)
	if root == number {
		return
	}
	m.noteWrite(s, root)
	m.spoil(s, func(_ *cell, other sym) bool { return other == root })
}

// giveResult sets the result of a call that is not run.
func (m *machine) giveResult(s *state, c *call, d domain, chosen bool) {
	if c.in.B != ir.None {
		m.overwrite(s, m.get(s, c.in.B))
	}
	if both := d.meet(domainOf(c.in.Type)); both.isSingle() {
		m.set(s, c.in.Dst, m.assigned(constant(both.low), c.in))
		return
	} else if !both.isEmpty() {
		d = both
	}
	b := sharp
	for i, v := range c.values {
		// The result may follow from what earlier branches found out about an argument.
		tested := v.sym > number && m.symbols[v.sym].testedBy != number && !c.Args[i].Type.Pointer
		if tested || c.Repeated || c.Args[i].Value >= 0 && m.resolve(s, v).sym == number {
			b = blurred
		}
	}
	if c.Repeated && !chosen {
		b = blurred
	}
	result := m.fresh(d, b)
	m.symbols[result.sym].chosen = chosen
	m.set(s, c.in.Dst, result)
}

func (m *machine) callFunction(s *state, c *call, callee *function, after []*state) []*state {
	sum := &unknownSummary
	if callee.order < m.top.order {
		<-callee.done
		sum = &callee.summary
	}
	follow := m.worthRunning(s, c, callee, sum)
	if v := &m.top.verdict; sum.suspect || sum == &unknownSummary {
		if v.followed == nil {
			v.followed = map[*function]bool{}
		}
		before, called := v.followed[callee]
		v.followed[callee] = follow && (before || !called)
	}
	for i := len(callee.Params); i < len(c.values); i++ {
		m.handOver(s, c, i)
	}
	if follow {
		return m.descend(s, c, callee, after)
	}
	return m.applySummary(s, c, callee, sum, after)
}

// descend runs a callee on the caller's state.
func (m *machine) descend(s *state, c *call, callee *function, after []*state) []*state {
	entered := *s
	m.step(s, called, c.site)
	callStep, moment := s.trace, m.moment
	if m.frame.depth == 0 {
		m.calledAt = m.steps
	}
	raised := m.raised
	m.raised = nil
	fr := m.run(callee, s, c.values, c.site)
	m.raised = raised
	if m.frame.depth == 0 {
		m.inCallees += m.steps - m.calledAt
	}
	m.passUp(&entered, fr)
	var exits []*state
	for _, e := range fr.exits {
		for i := range e.facts {
			if f := &e.facts[i]; f.tested > callStep {
				f.tested = silent // a callee tests for all of its callers
			}
		}
		// Where the caller's data chose the way out, the caller may know which it is. What is left unset still counts
		// if a result could have told the caller.
		for _, peer := range fr.exits {
			if peer != e && e.share < fr.share*nearlyAll && e.lastDeepGuess > callStep {
				m.silenceUnshared(e, peer, callee.Returns == ir.Scalar{})
			}
		}
	}
	for _, e := range fr.exits {
		exits = m.admit(exits, e)
	}
	for _, e := range exits {
		m.moment, m.serial = moment, 1<<10
		result := e.slots[fr.base]
		if e.slots = e.slots[:fr.base]; e.trace == callStep || len(exits) == 1 {
			e.trace, e.length, e.lastGuess, e.share = entered.trace, entered.length, entered.lastGuess, entered.share
		}
		if c.in.B != ir.None {
			m.copyBytes(e, m.get(e, c.in.B), result, c.in.Size)
		} else if c.in.Type != callee.Returns {
			m.escape(e, result)
			result = m.unknown(c.in.Type)
		}
		m.set(e, c.in.Dst, result)
	}
	return append(after, exits...)
}
