package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
)

// parameterSet has a bit for each of a function's first parameters. Later ones are assumed to suffer everything.
type parameterSet uint32

const mostParameters = 32

func (p parameterSet) has(i int) bool { return p>>i&1 != 0 }

// parameterUse is what a function does with its parameters, on any path unless it says otherwise.
type parameterUse struct {
	written, escaped, freed parameterSet
	// operands holds those that it dereferences, divides by, indexes with or passes on to such a use.
	operands parameterSet
	// needed holds those that it dereferences on every path, and reads what it reads there before writing.
	needed parameterSet
	reads  []parameterRead
	// releases says that it mostly frees or closes something which it did not acquire.
	releases bool
}

type parameterRead struct {
	parameter    int
	offset, size int64
}

// summary is all that a caller knows of a function without running it again.
type summary struct {
	parameterUse
	outcomes []outcome // none if it never returns
	// acquires is heapObject or streamObject if each result is null or a new object that the caller must release.
	acquires symbolKind
	// returns counts from 1 the parameter that it always returns, or is 0.
	returns int
	// chosen marks a result that only the outside world decides.
	chosen bool
	// mayNotReturn says that it has no result, and calls on every path something unseen that may not return.
	mayNotReturn bool
	cost         int // in steps
	// lively says that it leaves behind something which may be a caller's fault: a zero, a known object, a freed block.
	lively bool
	// suspect says that it has a fault on some paths, which its callers may rule out.
	suspect bool
}

// outcome is what a function has done to its parameters when it returns one of some values.
type outcome struct {
	result         domain
	written, freed parameterSet
}

const allParameters = ^parameterSet(0)

var unknownSummary = summary{
	parameterUse: parameterUse{written: allParameters, escaped: allParameters},
	outcomes:     []outcome{{result: anything, written: allParameters}}, cost: endless,
}

func (m *machine) parameterBit(root sym) parameterSet {
	return parameterSet(uint64(1) << m.symbols[root].parameter >> 1)
}

func (m *machine) noteWrite(s *state, root sym) {
	if bit := m.parameterBit(root); bit != 0 {
		m.learn(s, root).status |= written
		m.parameters.written |= bit
	}
}

func (m *machine) noteDereference(s *state, root sym) {
	bit := m.parameterBit(root)
	if m.parameters.operands |= bit; s.share > nearlyAll {
		m.parameters.needed |= bit
	}
}

func (m *machine) noteOperand(v value) {
	if v.sym > number {
		m.parameters.operands |= m.parameterBit(v.sym)
		m.noteOperand(value{sym: m.symbols[v.sym].a})
	}
}

// noteRead is for memory that is read while nothing is known of it.
func (m *machine) noteRead(s *state, address value, size int64) {
	const mostReads = 16
	read := parameterRead{int(m.symbols[address.sym].parameter) - 1, address.offset, size}
	if reads := m.parameters.reads; read.parameter >= 0 && s.share > half && len(reads) < mostReads &&
		!s.has(address.sym, escaped) && !slices.Contains(reads, read) {
		m.parameters.reads = append(reads, read)
	}
}

func (m *machine) summarise(top *frame) summary {
	sum := summary{cost: m.steps, chosen: len(top.exits) > 0}
	sum.mayNotReturn = top.Returns == ir.Scalar{} && !slices.ContainsFunc(top.exits, func(s *state) bool { return !s.ended })
	acquiresAlways := true
	var results []domain
	for i, s := range top.exits {
		result := s.slots[0]
		parameter := 0
		if result.sym > number && result.offset == 0 {
			parameter = int(m.symbols[result.sym].parameter)
		}
		if i == 0 {
			sum.returns = parameter
		} else if sum.returns != parameter {
			sum.returns = 0
		}
		root, d := m.rootOf(result), m.domain(s, result)
		if s.has(root, owned) && result.sym == root && result.offset == 0 {
			sum.acquires = m.symbols[root].kind
		} else if d.low != 0 || d.high != 0 {
			acquiresAlways = false
		}
		if top.Returns.Pointer && root != number && result.sym != root {
			d = anything
		}
		sum.chosen = sum.chosen && result.sym > number && m.symbols[result.sym].chosen
		sum.lively = sum.lively || s.has(root, owned|freed) || (s.share > nearlyAll || s.lastDeepGuess == silent) && m.leavesHazard(s)
		results = append(results, d)
	}
	for i, s := range top.exits {
		if sum.returns == 0 {
			m.escape(s, s.slots[0])
		}
		sum.outcomes = addOutcome(sum.outcomes, m.outcomeOf(s, results[i]))
	}
	if sum.parameterUse = m.parameters; !acquiresAlways {
		sum.acquires = input
	}
	sum.lively = sum.lively || sum.releases
	sum.outcomes = separate(sum.outcomes)
	return sum
}

func (m *machine) leavesHazard(s *state) bool {
	if result := s.slots[0]; m.isHazard(result, false) && (result.sym != number || result.offset == 0 && m.top.Returns.Pointer) {
		return true
	}
	return slices.ContainsFunc(s.cells, func(c cell) bool {
		return m.symbols[c.base].global != nil && m.isHazard(c.value, true) && (c.value.sym != number || c.value.offset == 0)
	})
}

func (m *machine) outcomeOf(s *state, result domain) outcome {
	o := outcome{result: result}
	if s.looped {
		o.written = m.parameters.written | m.parameters.escaped
	}
	for _, f := range s.facts {
		bit := m.parameterBit(f.sym)
		if f.status&(written|escaped|absent) != 0 {
			o.written |= bit
		}
		if f.status&(freed|absent) != 0 {
			o.freed |= bit & m.parameters.freed
		}
	}
	return o
}

func addOutcome(outcomes []outcome, o outcome) []outcome {
	i := slices.IndexFunc(outcomes, func(old outcome) bool { return old.written == o.written && old.freed == o.freed })
	if i < 0 {
		return append(outcomes, o)
	}
	outcomes[i].result = outcomes[i].result.hull(o.result)
	return outcomes
}

// separate merges the outcomes that the result does not tell apart, since an argument may be what chooses among them.
func separate(outcomes []outcome) []outcome {
	for j := len(outcomes) - 1; j > 0; j-- {
		for i := range j {
			if a, b := &outcomes[i], outcomes[j]; !a.result.meet(b.result).isEmpty() {
				*a = a.with(b)
				return separate(slices.Delete(outcomes, j, j+1))
			}
		}
	}
	return outcomes
}

func (o outcome) with(p outcome) outcome {
	return outcome{o.result.hull(p.result), o.written | p.written, o.freed & p.freed}
}
