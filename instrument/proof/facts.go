package proof

import (
	"slices"

	"bist/preproc/flow"
	"bist/preproc/syntax"
)

// state is a set of facts.
type state []uint64

func (s state) has(f fact) bool { return s[f/64]>>(f%64)&1 != 0 }

func (s state) add(f fact) {
	if f != 0 {
		s[f/64] |= 1 << (f % 64)
	}
}

func (s state) remove(f fact) { s[f/64] &^= 1 << (f % 64) }

type analysis struct {
	*keyTable
	holds state
	// checked holds what the statement at hand has checked so far. Its operands may run in any order, so one of
	// them cannot rely on the check of another.
	checked state
	masks   map[cause]state
}

func analyse(p *Proof, target *syntax.Target, graph *flow.Graph) {
	table := &keyTable{Proof: p, target: target, keys: map[shape]*key{}, ended: map[cause][]fact{}}
	hasScopes := slices.ContainsFunc(graph.Function.Locals, func(s *syntax.Symbol) bool { return p.OnSideStack[s] })
	events := make([][]event, len(graph.Blocks))
	for i, block := range graph.Blocks {
		r := recorder{keyTable: table, hasScopes: hasScopes}
		for _, node := range block.Nodes {
			r.node(node)
		}
		events[i] = r.events
	}
	words := int(table.facts)/64 + 1
	a := &analysis{keyTable: table, holds: make(state, words), checked: make(state, words), masks: map[cause]state{}}
	after := make([]state, len(graph.Blocks))
	stale := make([]bool, len(graph.Blocks))
	for again := true; again; {
		again = false
		for i, block := range graph.Blocks {
			if after[i] != nil && !stale[i] {
				continue
			}
			stale[i] = false
			a.enter(graph, block, after)
			for j := range events[i] {
				a.apply(&events[i][j])
			}
			a.apply(&event{kind: sequence})
			if !slices.Equal(after[i], a.holds) {
				after[i] = append(after[i][:0], a.holds...)
				for _, edge := range block.Succs {
					stale[edge.To.Index], again = true, again || edge.To.Index <= i
				}
			}
		}
	}
	for i := 0; i < len(events) && !graph.Function.HasCleanup(); i++ {
		markOverwritten(events[i])
	}
	for _, e := range slices.Concat(events...) {
		if e.kind == access && e.variable != nil && e.Role != Write && !e.Set {
			p.Tracked[e.variable] = true
		}
	}
}

// enter sets the facts that hold on all the ways into a block that are known so far.
func (a *analysis) enter(graph *flow.Graph, block *flow.Block, after []state) {
	first := true
	clear(a.holds)
	for _, edge := range block.Preds {
		from := after[edge.From.Index]
		for i := range from {
			if first {
				a.holds[i] = from[i]
			}
			a.holds[i] &= from[i]
		}
		first = first && from == nil
	}
	if block == graph.Entry {
		for _, param := range graph.Function.Params {
			if k := a.keys[shape{symbol: param}]; k != nil && !param.Type.IsRecord() {
				a.holds.add(k.set)
			}
		}
	}
}

func (a *analysis) apply(e *event) {
	switch e.kind {
	case sequence:
		for i, word := range a.checked {
			a.holds[i] |= word
		}
		clear(a.checked)
	case change:
		a.end(e.cause)
	case step, restart:
		a.move(e)
	case access:
		a.access(e)
	case store:
		if !e.foreign && !slices.ContainsFunc(e.sources, func(source *Access) bool { return !source.Set }) {
			a.holds.add(e.key.set)
			break
		}
		for k := e.key; k != nil; k = k.whole {
			a.forget(k.set)
		}
	}
}

func (a *analysis) forget(f fact) {
	a.holds.remove(f)
	a.checked.remove(f)
}

func (a *analysis) end(c cause) {
	facts := a.ended[c]
	if len(facts) <= len(a.holds) {
		for _, f := range facts {
			a.forget(f)
		}
		return
	}
	mask := a.masks[c]
	if mask == nil {
		mask = make(state, len(a.holds))
		for _, f := range facts {
			mask.add(f)
		}
		a.masks[c] = mask
	}
	for i, word := range mask {
		a.holds[i] &^= word
		a.checked[i] &^= word
	}
}

func (a *analysis) access(e *event) {
	e.Valid = e.class != Indirect
	if e.base != nil {
		e.NonNull = a.holds.has(e.base.nonNull)
		a.checked.add(e.base.nonNull)
	}
	if e.pointer != nil {
		e.Valid = e.end > 0 && slices.ContainsFunc(e.pointer.reaching, func(r reach) bool { return r.end >= e.end && a.holds.has(r.valid) })
	}
	if e.anchor != nil {
		a.accessBeside(e)
	}
	if e.key == nil {
		e.Set = e.variable != nil && a.isSet(a.keys[shape{symbol: e.variable}], e.variable.Type)
		return
	}
	e.Valid = e.Valid || a.holds.has(e.key.valid)
	e.Set = a.isSet(e.key, e.typ)
	a.checked.add(e.key.valid)
	if e.Role.Uses() {
		a.checked.add(e.key.set) // one report is enough
	}
}

// isSet reports whether a place is set: as such, as a part of something, or in all its members.
func (a *analysis) isSet(k *key, t *syntax.Type) bool {
	for whole := k; whole != nil; whole = whole.whole {
		if a.holds.has(whole.set) {
			return true
		}
	}
	return k != nil && t.Kind == syntax.Struct && !slices.ContainsFunc(t.Record.Fields, func(field *syntax.Field) bool {
		return !a.isSet(a.keys[shape{op: ".", x: k, field: field}], field.Type)
	})
}
