package engine

import (
	"bist/preproc/analysis/ir"
	"bist/preproc/syntax"
)

// leave sends the states at the end of a block along its edges.
func (m *machine) leave(b *ir.Block, states []*state) {
	switch {
	case len(b.Edges) == 0:
		m.discard(states...)
	case b.Test.Site == 0:
		for _, s := range states {
			s.share /= float64(len(b.Edges))
			for _, edge := range b.Edges[1:] {
				m.send(m.clone(s), edge.To)
			}
			m.send(s, b.Edges[0].To)
		}
	default:
		m.choose(b, states)
	}
}

func (m *machine) send(s *state, to int32) {
	fr := m.frame
	if fr.loop != nil && !fr.loop.lets(to) {
		m.discard(s)
		return
	}
	if target := &fr.Blocks[to]; target.Joins {
		m.prune(s, target.Live)
		fr.pending[to] = m.admit(fr.pending[to], s)
	} else {
		fr.pending[to] = append(fr.pending[to], s)
	}
}

func (m *machine) choose(b *ir.Block, states []*state) {
	// Doubt compares a state with its peers, so all of them are judged before any is narrowed.
	var buffer [mostStates]condition
	conditions := buffer[:0]
	m.steps += len(states)
	for _, s := range states {
		m.serial = 0
		m.frame.loop.pinCounter(m, s, b)
		x := m.get(s, b.Test.A)
		c, decided := condition{}, false
		if b.Test.Op == ir.Move {
			x = m.known(x)
			if c.sym, c.low = x.sym, x.offset; m.domain(s, x).isSingle() {
				decided = true
			}
		} else {
			y := m.get(s, b.Test.B)
			c = m.compare(s, b.Test.Op, b.Test.Type, x, y)
			_, decided = m.decide(s, c)
			x = x.from(y)
		}
		if decided {
			s.shaky = s.shaky || x.origin == silent
		} else {
			m.weigh(s, states, c.sym, b)
		}
		conditions = append(conditions, c)
	}
	for i, s := range states {
		if c := conditions[i]; b.Test.Op == ir.Move {
			m.selectCase(s, b, value{sym: c.sym, offset: c.low})
		} else {
			m.branch(s, b, c)
		}
	}
}

func (m *machine) branch(s *state, b *ir.Block, c condition) {
	if holds, decided := m.decide(s, c); decided {
		m.send(s, b.Edges[syntax.Truth(!holds)].To)
		return
	}
	if m.frame.loop.isLastLap() {
		m.discard(s)
		return
	}
	m.noteTested(c.sym, c.sym, b)
	if !m.symbols[c.sym].chosen && !m.isDeadEnd(b.Edges[0].To) && !m.isDeadEnd(b.Edges[1].To) {
		s.share /= 2
	}
	for i, taker := range [2]*state{m.clone(s), s} {
		kind := wentFalse
		if (i == 0) != b.Negated {
			kind = wentTrue
		}
		m.take(taker, b, b.Edges[i].To, c, kind, b.Test.Site)
		c = c.not()
	}
}

// isDeadEnd reports a block that ends the program, as a failed assertion does.
func (m *machine) isDeadEnd(index int32) bool {
	b := &m.frame.Blocks[index]
	return len(b.Edges) == 0 && (b.First == b.End || m.frame.Code[b.End-1].Op != ir.Return)
}

// take sends a state along an edge that it may or may not take.
func (m *machine) take(s *state, b *ir.Block, to int32, c condition, kind eventKind, site int32) {
	m.step(s, kind, m.site(site))
	tested, lap := s.trace, m.frame.loop
	if lap.isTest(b) {
		// A loop that may end is mostly known to end in another way, or later.
		if tested = silent; !lap.holds(to) && !m.countsToConstant(c, lap) {
			m.doubtEarlyEnd(s, lap)
		}
	} else if s.lastGuess = s.trace; m.site(b.Test.Site).Macro || b.Test.A >= 0 && b.Test.B >= 0 {
		tested = silent // a macro tests for all of its users, and a comparison of variables suspects no one value
	}
	if symbol := &m.symbols[c.sym]; !symbol.chosen && (symbol.parameter == 0 || b.Test.Type.Pointer) {
		s.lastDeepGuess = s.trace
	}
	if c.sym != number {
		m.assume(s, c, tested)
	}
	if t := &b.Test; b.WholeEnum && t.Op != ir.Move && m.domain(s, m.get(s, t.A)).only(t.Offset, t.Offset+t.Size-1).isEmpty() {
		m.silenceAll(s)
		s.doubted = true
	}
	m.send(s, to)
}

// countsToConstant reports a test that is undecided only because the loop's counter has been blurred.
func (m *machine) countsToConstant(c condition, lap *loop) bool {
	return m.symbols[c.sym].blur == lap.id && m.symbols[c.sym].kind == input
}

func (m *machine) selectCase(s *state, b *ir.Block, x value) {
	cases, fallback := b.Edges[:len(b.Edges)-1], b.Edges[len(b.Edges)-1]
	d := m.domain(s, x)
	possible := 1
	for _, edge := range cases {
		if d.liesIn(edge.Low, edge.High) {
			m.send(s, edge.To)
			return
		}
		possible += int(syntax.Truth(!d.only(edge.Low, edge.High).isEmpty()))
	}
	if possible == 1 {
		m.send(s, fallback.To)
		return
	}
	if m.frame.loop.isLastLap() {
		m.discard(s)
		return
	}
	if m.noteTested(x.sym, x.sym, b); !m.symbols[x.sym].chosen {
		s.share /= float64(possible)
	}
	for _, edge := range cases {
		c := m.inRange(x, edge.Low, edge.High)
		if holds, decided := m.decide(s, c); holds || !decided {
			m.take(m.clone(s), b, edge.To, c, wentCase, edge.Site)
		}
	}
	// Twice, since a case can only be taken off the end of the domain when its neighbour has gone.
	for range 2 {
		for _, edge := range cases {
			c := m.inRange(x, edge.Low, edge.High)
			if holds, decided := m.decide(s, c); !decided {
				m.assume(s, c.not(), silent)
			} else if holds {
				m.discard(s)
				return
			}
		}
	}
	if b.WholeEnum {
		m.silenceAll(s)
		s.doubted = true
	}
	m.take(s, b, fallback.To, decided(true), wentDefault, b.Test.Site)
}
