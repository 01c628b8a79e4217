package instrument

import (
	"slices"
	"strconv"
	"sync"

	"bist/instrument/proof"
	"bist/preproc/syntax"
)

// home is where a variable lives once it has moved to the side stack. Its declaration stays, to carry its type and to
// run its initializer, and every use goes through a pointer:
//
//	int a[4] = {1};        int a[4] = {1}; void *BIST_HANDLE(SMALL, h), *p = BIST_ENTER(SMALL, a, h, 40);
//	                        BIST_MOVE(a, p);
//	f(a);                  f(BIST_AT(a, p));
type home struct {
	handle, place, size string
	// lazy marks a home that is entered on first use.
	lazy bool
	// lasting marks a home that is lazy and lasts until the function returns, because jumps would
	// get past its declaration or its end.
	lasting bool
	// row declares the handles that share one cleanup, in the first of their homes. inRow marks them all.
	row   string
	inRow bool
}

// longestNest is the most cleanups that a scope gets. gcc walks them all at each jump.
const longestNest = 16

// jump is a transfer of control between two tokens.
type jump struct{ from, to int }

func (f *function) chooseHomes() (placement proof.Placement) {
	if f.homes = map[*syntax.Symbol]*home{}; f.bare {
		return placement
	}
	// After longjmp, a variable would lack what a callee wrote to its copy.
	if !f.graphs[f.Function].ReturnsTwice {
		placement.InPlace = f.loans.InPlace(f.Function, isMovable)
	}
	moves := func(s *syntax.Symbol) bool { return isMovable(s) && !placement.InPlace[s] }
	for _, param := range f.Params {
		if moves(param) {
			f.settle(param, false, false)
		}
	}
	jumps := sync.OnceValues(f.jumps)
	syntax.Visitor{Stmt: func(scope *syntax.Stmt) bool {
		items, used := scope.List, sync.OnceValue(func() map[*syntax.Symbol]bool { return surelyUsed(scope) })
		if scope.Kind != syntax.Block {
			items = []*syntax.Stmt{scope.Init}
		}
		var passing []*syntax.Symbol
		for _, item := range items {
			for i := 0; item != nil && i < len(item.Declarators); i++ {
				if d := item.Declarators[i]; !canAppend(item, d, scope.Kind == syntax.For) {
					d.Symbol.Pinned = d.Symbol.Pinned || d.Symbol.IsAutomatic()
					delete(placement.InPlace, d.Symbol)
				} else if moves(d.Symbol) {
					known, wild := jumps()
					f.chooseHome(d, scope, used, known, wild)
					if h := f.homes[d.Symbol]; h != nil && !h.lasting {
						passing = append(passing, d.Symbol)
					}
				}
			}
		}
		if len(passing) > longestNest {
			f.putInRow(passing)
		}
		return true
	}}.WalkStmt(f.Body)
	placement.OnSideStack = map[*syntax.Symbol]bool{}
	for s := range f.homes {
		placement.OnSideStack[s] = true
	}
	return placement
}

func isMovable(s *syntax.Symbol) bool {
	return s.IsAutomatic() && s.AddressTaken && !s.Pinned && !s.Register && s.Type.Kind != syntax.Opaque && !s.Has("constexpr")
}

// canAppend reports whether code can be made to run right after a declarator.
func canAppend(s *syntax.Stmt, d *syntax.Declarator, inFor bool) bool {
	return !inFor && d == s.Declarators[len(s.Declarators)-1] || !d.Inferred && !d.Symbol.Has("aligned")
}

// jumps lists the function's gotos and cases. It is wild if it has jumps whose ends are not known.
func (f *function) jumps() (jumps []jump, wild bool) {
	syntax.Visitor{Stmt: func(s *syntax.Stmt) bool {
		switch {
		case s.Kind == syntax.Goto && s.Target != nil:
			jumps = append(jumps, jump{s.First, s.Target.First})
		case s.Kind == syntax.Switch:
			for _, label := range s.List {
				jumps = append(jumps, jump{s.First, label.First})
			}
		case s.AddressTaken || s.Kind == syntax.Asm && len(s.List) > 0:
			wild = true
		}
		return true
	}}.WalkStmt(f.Body)
	return jumps, wild || f.graphs[f.Function].ReturnsTwice
}

func (f *function) chooseHome(d *syntax.Declarator, scope *syntax.Stmt, used func() map[*syntax.Symbol]bool, jumps []jump, wild bool) {
	visible := syntax.Span{First: d.First, Last: scope.Last}
	refersToItself := d.Init != nil && d.Init.Contains(func(e *syntax.Expr) bool { return e.Symbol == d.Symbol })
	lasting := wild || refersToItself || slices.ContainsFunc(jumps, func(j jump) bool {
		// A jump back to before the declaration stays within the variable's lifetime.
		return visible.Contains(j.to) != visible.Contains(j.from) && scope.Contains(j.to)
	})
	sizedByItself := refersToItself && f.Tokens[d.Name+1].Text == "[" && f.Tokens[d.Name+2].Text == "]"
	if !lasting || !d.Symbol.Type.VLA && !sizedByItself {
		f.settle(d.Symbol, lasting, lasting || d.Init == nil && !d.Symbol.Type.VLA && !used()[d.Symbol])
	}
}

// surelyUsed returns the variables that a scope uses outside its branches, or in a loop.
func surelyUsed(scope *syntax.Stmt) map[*syntax.Symbol]bool {
	used := map[*syntax.Symbol]bool{}
	note := syntax.Visitor{Expr: func(e *syntax.Expr) bool { used[e.Symbol] = true; return true }}
	for _, item := range scope.List {
		if item.Kind == syntax.Expression || item.Kind == syntax.Return || item.Kind == syntax.Declaration {
			note.WalkStmt(item)
		}
	}
	syntax.Visitor{Stmt: func(s *syntax.Stmt) bool {
		if s.IsLoop() {
			note.WalkStmt(s)
		}
		return !s.IsLoop()
	}}.WalkStmt(scope)
	return used
}

// sizeClass names the runtime's way to enter and leave an object.
func sizeClass(t *syntax.Type, overaligned bool) string {
	const small = 16
	if t.Size > 0 && t.Size <= small && !overaligned {
		return "SMALL"
	}
	return "LOCAL"
}

func (f *function) settle(s *syntax.Symbol, lasting, lazy bool) {
	h := &home{handle: f.name("h"), place: f.name(s.Name + "_"), size: sizeClass(s.Type, s.Has("aligned") || s.Type.Align > 16), lasting: lasting, lazy: lazy}
	if f.homes[s] = h; lasting {
		f.prologue.add("void *", invocation("BIST_HANDLE", h.size, h.handle), " = {0}")
	}
	f.placeLazily(s)
}

func (f *function) placeLazily(s *syntax.Symbol) {
	if h := f.homes[s]; h.lazy {
		h.place = invocation("BIST_ENTERED", h.size, s.Name, h.handle, f.declarationSite(s, f.Function))
	}
}

// putInRow gives the homes of one scope a single cleanup. No jump passes the first of them, or it would be lasting.
func (f *function) putInRow(variables []*syntax.Symbol) {
	row := f.name("h")
	f.homes[variables[0]].row = "*" + invocation("BIST_HANDLES", strconv.Itoa(len(variables)), row)
	for i, s := range variables {
		h := f.homes[s]
		h.handle, h.size, h.inRow = row+"["+strconv.Itoa(i+1)+"]", "LOCAL", true
		f.placeLazily(s)
	}
}
