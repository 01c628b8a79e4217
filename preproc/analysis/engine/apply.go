package engine

import (
	"slices"

	"bist/internal/finding"
	"bist/preproc/analysis/ir"
)

// applySummary makes a call by its summary, with one state for each outcome that matters to the caller.
func (m *machine) applySummary(s *state, c *call, callee *function, sum *summary, after []*state) []*state {
	if len(sum.outcomes) == 0 {
		m.discard(s)
		return after
	}
	var telling parameterSet // the arguments for which the outcome matters
	for i, v := range c.values {
		root := m.rootOf(v)
		m.inherit(s, v, i, sum)
		m.escapeContents(s, root, least, most)
		if i >= mostParameters || sum.escaped.has(i) {
			m.handOver(s, c, i)
		} else if m.isPrivate(s, root) || m.parameterBit(root) != 0 && c.Args[i].Type.Pointer {
			telling |= 1 << i
		}
		if null := m.resolve(s, v); null.isZero() && c.Args[i].Value >= 0 && c.Args[i].Type.Pointer {
			m.silenceOrigin(s, null.origin) // the callee may be what checks it
		}
	}
	if m.suffer(s, &callee.effects); sum.mayNotReturn {
		m.mayHaveEnded(s)
	}
	outcomes := sum.outcomes
	if !slices.ContainsFunc(outcomes, func(o outcome) bool {
		return (o.written^outcomes[0].written|o.freed^outcomes[0].freed)&telling != 0
	}) {
		all := outcomes[0]
		for _, o := range outcomes[1:] {
			all = all.with(o)
		}
		outcomes = []outcome{all}
	}
	for i, o := range outcomes {
		taker := s
		if i < len(outcomes)-1 {
			taker = m.clone(s)
		}
		taker.share /= float64(len(outcomes))
		m.applyOutcome(taker, c, sum, o)
		after = append(after, taker)
	}
	return after
}

// inherit passes what a callee needs of an argument on to the summary in the making.
func (m *machine) inherit(s *state, v value, i int, sum *summary) {
	if v.sym <= number {
		return
	}
	if sum.operands.has(i) {
		m.noteOperand(v)
	}
	if sum.needed.has(i) {
		m.noteDereference(s, m.rootOf(v))
	}
	for _, read := range sum.reads {
		if read.parameter == i && !s.has(v.sym, written) {
			m.noteRead(s, v.plus(read.offset), read.size)
		}
	}
}

func (m *machine) applyOutcome(s *state, c *call, sum *summary, o outcome) {
	for i, v := range c.values {
		if o.written.has(i) && (sum.written | sum.escaped).has(i) && !c.Args[i].Record {
			m.overwrite(s, v)
		}
		if o.freed.has(i) {
			u, how := m.argument(c, i), released
			if m.symbols[m.rootOf(v)].kind == streamObject {
				how = closed
			}
			before := len(m.raised)
			m.release(s, v, how, u)
			m.raised = m.raised[:before+len(slices.DeleteFunc(m.raised[before:], func(f *fault) bool { return f.rule == finding.InvalidFree }))]
		} else if sum.freed.has(i) {
			m.escape(s, v)
		}
	}
	if 0 < sum.returns && sum.returns <= len(c.values) && c.in.B == ir.None {
		m.set(s, c.in.Dst, c.values[sum.returns-1])
		return
	}
	if sum.acquires == input || !c.in.Type.Pointer || o.result.isSingle() {
		if m.giveResult(s, c, o.result, sum.chosen); o.result.isSingle() && len(sum.outcomes) > 1 {
			m.set(s, c.in.Dst, value{offset: o.result.low})
		}
		return
	}
	born := allocated
	if sum.acquires == streamObject {
		born = opened
	}
	m.set(s, c.in.Dst, value{sym: m.newObject(s, sum.acquires, m.here(), value{sym: stale}, born, c.in.Site), origin: anywhere})
}
