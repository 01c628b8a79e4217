package engine

import "bist/preproc/analysis/ir"

// prune drops what nothing can read after the start of a block, so that more states look alike.
func (m *machine) prune(s *state, live []ir.Operand) {
	slots := s.slots[m.frame.base:]
	for i := range slots {
		if len(live) > 0 && live[0] == ir.Operand(i) {
			live = live[1:]
		} else {
			slots[i] = value{sym: unset}
		}
	}
	m.collect(s)
}

// collect drops the cells and facts that no slot or global leads to. Owned blocks keep their facts, for the leak.
func (m *machine) collect(s *state) {
	m.epoch++
	for _, v := range s.slots {
		m.mark(v.sym)
	}
	for again := len(s.cells) > 0; again; {
		again = false
		for i := range s.cells {
			if c := &s.cells[i]; c.value.sym > number && !m.isMarked(c.value.sym) && m.isAlive(c.base) {
				m.mark(c.value.sym)
				again = true
			}
		}
	}
	cells := s.cells[:0]
	for i := range s.cells {
		if c := &s.cells[i]; m.isAlive(c.base) {
			cells = append(cells, *c)
		} else if m.isMarked(m.symbols[c.base].root) && !c.fill {
			m.escape(s, c.value)
		}
	}
	facts := s.facts[:0]
	for i := range s.facts {
		f := &s.facts[i]
		if f.low == 0 && f.high == 0 && m.symbols[f.sym].parameter > 0 {
			f.status |= absent
		}
		if !m.isAlive(f.sym) {
			if m.symbols[f.sym].parameter == 0 && (f.status&owned == 0 || f.isSingle()) {
				continue
			}
			f.domain, f.tested = m.symbols[f.sym].domain, silent
		}
		facts = append(facts, *f)
	}
	s.cells, s.facts = cells, facts
}

func (m *machine) isMarked(id sym) bool { return m.symbols[id].mark == m.epoch }

func (m *machine) mark(id sym) {
	if id <= number || m.isMarked(id) {
		return
	}
	symbol := &m.symbols[id]
	symbol.mark = m.epoch
	m.mark(symbol.a)
	m.mark(symbol.b)
	m.mark(symbol.size.sym)
}

// isAlive reports a symbol that the code can still come by: it is held somewhere, or can be computed again.
func (m *machine) isAlive(id sym) bool {
	symbol := &m.symbols[id]
	switch symbol.kind {
	case term, predicate, inside:
		return symbol.mark == m.epoch || m.isAlive(symbol.a) && m.isAlive(symbol.b)
	}
	return symbol.mark == m.epoch || symbol.kind >= globalObject || id == number
}
