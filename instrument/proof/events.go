package proof

import (
	"strings"

	"bist/preproc/flow"
	"bist/preproc/syntax"
)

type eventKind uint8

const (
	sequence eventKind = iota // a statement begins: all that came before it has surely been checked
	change                    // cause changes
	access                    // a place is read or written
	store                     // a place takes a value, which is set if all its sources were
	step                      // cause changes, as an integer moves by a few steps
	restart                   // cause changes, as an integer is set to a few steps from 0
	barrier                   // what follows may lean on the runtime having heard of all stores: a call, or ++ and --
)

// event is one step of a block, as far as the facts are concerned.
type event struct {
	kind  eventKind
	cause cause

	*Access
	place    *syntax.Expr
	typ      *syntax.Type
	class    Class
	variable *syntax.Symbol // of a Plain or an Aggregate
	key      *key
	pointer  *key
	base     *key  // the pointer, less an offset that is added on the spot
	end      int64 // for a place at a constant offset from its pointer
	anchor   *anchor
	steps    int64 // from the anchor, or of a step or a restart

	sources []*Access
	foreign bool // the value is a record that another function made
}

// recorder lists the events of one block.
type recorder struct {
	*keyTable
	events    []event
	hasScopes bool // some variable's storage ends with its block
}

func (r *recorder) change(c cause) { r.events = append(r.events, event{kind: change, cause: c}) }

func (r *recorder) node(n flow.Node) {
	switch n.Kind {
	case flow.Begin:
		r.events = append(r.events, event{kind: sequence})
		if kind := n.Stmt.Kind; kind == syntax.Asm || r.hasScopes && (kind == syntax.Break || kind == syntax.Continue || kind == syntax.Goto) {
			r.change(anyCall)
		}
	case flow.Leave:
		if r.hasScopes && declaresMoved(r.Proof, n.Stmt) {
			r.change(anyCall)
		}
	case flow.Declare:
		r.events = append(r.events, event{kind: sequence})
		r.change(cause{symbol: n.Declarator.Symbol})
	case flow.Initialize:
		symbol := n.Declarator.Symbol
		r.store(&syntax.Expr{Kind: syntax.Name, Symbol: symbol, Type: symbol.Type}, "=", n.Declarator.Init)
	case flow.Eval:
		r.eval(n.Expr)
	}
}

func declaresMoved(p *Proof, s *syntax.Stmt) bool {
	for _, item := range append([]*syntax.Stmt{s.Init}, s.List...) {
		for i := 0; item != nil && i < len(item.Declarators); i++ {
			if p.Class(item.Declarators[i].Symbol) == Moved {
				return true
			}
		}
	}
	return false
}

func (r *recorder) eval(e *syntax.Expr) {
	if e.Kind == syntax.Call || e.Kind == syntax.IncDec && r.ClassOf(e.X) == Indirect {
		r.events = append(r.events, event{kind: barrier})
	}
	switch e.Kind {
	case syntax.Call:
		if callee := e.Callee(); callee == nil || !callee.Has("const") && !callee.Has("pure") && !isQuietBuiltin(callee.Name) {
			r.change(anyCall)
		}
		for _, arg := range e.Args {
			if name := r.Lent(arg); name != nil {
				r.change(causeOf(name))
			}
		}
	case syntax.Assign, syntax.IncDec:
		r.access(e.X)
		r.store(e.X, e.Op, e.Y)
	default:
		if a := r.Accesses[e]; a != nil && !a.Role.Writes() {
			r.access(e)
		}
	}
}

func isQuietBuiltin(name string) bool {
	return strings.HasPrefix(name, "__builtin_") && name != "__builtin_free" && name != "__builtin_realloc"
}

func (r *recorder) describe(kind eventKind, place *syntax.Expr) event {
	e := event{kind: kind, place: place, typ: place.Type, class: r.ClassOf(place)}
	root := place.Root()
	if e.class == Untracked {
		return e
	}
	if e.key = r.keyOf(place); e.class == Plain || e.class == Aggregate {
		e.variable = root.Symbol
	}
	switch {
	case e.key == nil:
	case e.variable != nil:
		r.ensure(&e.key.set, e.key.addressCauses, cause{symbol: e.variable})
	default:
		r.ensure(&e.key.set, e.key.addressCauses, anyCall)
	}
	return e
}

func (r *recorder) access(place *syntax.Expr) {
	e := r.describe(access, place)
	if e.Access = r.Accesses[place]; e.Access == nil || e.class == Untracked {
		return
	}
	if e.class == Indirect {
		base, _, _ := Summands(place.Root())
		if e.base = r.keyOf(Stepped(base)); e.base != nil {
			r.ensure(&e.base.nonNull, e.base.valueCauses)
		}
		if e.pointer = r.keyOf(Stepped(place.Root().X)); e.pointer != nil {
			if place.Root().X.Kind != syntax.IncDec {
				e.anchor, e.steps = r.anchorOf(place, e.pointer)
			}
		}
		if e.key != nil && e.pointer != nil {
			isNew := e.key.valid == 0
			r.ensure(&e.key.valid, e.key.addressCauses, anyCall)
			if end, constant := endOffset(place); constant {
				if e.end = end; isNew {
					e.pointer.reaching = append(e.pointer.reaching, reach{end, e.key.valid})
				}
			}
		}
	}
	r.events = append(r.events, e)
	r.joinWithCopy()
}

func (r *recorder) store(place *syntax.Expr, op string, value *syntax.Expr) {
	e := r.describe(store, place)
	if op == "=" {
		Sources(value, func(source *syntax.Expr) {
			if a := r.Accesses[source]; a != nil && a.Role == Copy && r.ClassOf(source) != Untracked {
				e.sources = append(e.sources, a)
			}
			e.foreign = e.foreign || source.Kind == syntax.Call && source.Type.IsRecord()
		})
	}
	if move, moves := r.moveOf(place, op, value); moves {
		r.events = append(r.events, move)
	} else {
		r.change(causeOf(place))
	}
	if place.Type.IsRecord() && e.class != Aggregate {
		r.change(anyCall)
	}
	if e.key != nil {
		r.events = append(r.events, e)
	}
}

// joinWithCopy looks back from the use of a variable for the copy from memory that set it. With nothing between them
// that could keep control from the use, the copy's check can speak for it.
func (r *recorder) joinWithCopy() {
	const furthest = 48
	use := &r.events[len(r.events)-1]
	if use.class != Plain || !use.Role.Uses() {
		return
	}
	for i := len(r.events) - 2; i >= max(0, len(r.events)-furthest); i-- {
		switch e := &r.events[i]; {
		case e.kind == change && e.cause == anyCall, e.kind == access && e.variable == use.variable:
			return
		case e.kind == store && e.variable == use.variable:
			for j := i - 1; len(e.sources) == 1 && j >= max(0, i-furthest); j-- {
				if source := &r.events[j]; source.Access == e.sources[0] && source.variable == nil {
					source.Role, source.LaterUse, e.sources = Use, use.place, nil
					if use.Role == Follow {
						source.Role = Follow
					}
				}
			}
			return
		}
	}
}
