package instrument

import (
	"slices"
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
}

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
		for _, item := range items {
			for i := 0; item != nil && i < len(item.Declarators); i++ {
				if d := item.Declarators[i]; !canAppend(item, d, scope.Kind == syntax.For) {
					d.Symbol.Pinned = d.Symbol.Pinned || d.Symbol.IsAutomatic()
					delete(placement.InPlace, d.Symbol)
				} else if moves(d.Symbol) {
					known, wild := jumps()
					f.chooseHome(d, scope, used, known, wild)
				}
			}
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
	if lazy {
		h.place = invocation("BIST_ENTERED", h.size, s.Name, h.handle, f.declarationSite(s, f.Function))
	}
}

// variable returns the lvalue that a name stands for.
func (f *function) variable(s *syntax.Symbol) string {
	if h := f.homes[s]; h != nil {
		return invocation("BIST_AT", s.Name, h.place)
	}
	return f.static(s)
}

func (r *rewriter) declarationSite(s *syntax.Symbol, f *syntax.Function) string {
	trait, element := byte(noTrait), s.Type.Innermost()
	if element.IsScalar() {
		trait = traitPlain
	}
	return r.sites.add(site{check: noCheck, trait: trait, token: s.Token, function: f, text: s.Name})
}

// entering returns the declarators that give a variable its home, without their type.
func (f *function) entering(s *syntax.Symbol) string {
	h := f.homes[s]
	handle := "*" + invocation("BIST_HANDLE", h.size, h.handle)
	switch {
	case h.lasting:
		return ""
	case h.lazy:
		return handle + " = {0}"
	}
	return handle + ", *" + h.place + " = " + invocation("BIST_ENTER", h.size, s.Name, h.handle, f.declarationSite(s, f.Function))
}

// moving returns the statements that take a variable's first value to its home.
func (f *function) moving(s *syntax.Symbol, init *syntax.Expr, origin string) string {
	var c code
	c.invoke("BIST_MOVE", s.Name, f.homes[s].place)
	lv := f.variable(s)
	switch t := s.Type; {
	case init != nil && isQuietConstant(init), t.Kind == syntax.Pointer, t.Kind == syntax.Bool:
	case t.IsScalar() && !t.Volatile && !t.Atomic:
		f.checkStored(&c, &place{Expr: &syntax.Expr{Type: t}, lv: lv}, origin)
	case t.IsScalar():
		c.invoke("bist_stored", "&"+lv, "sizeof "+lv, "0")
	default:
		f.afterRecordStore(&c, lv, t, origin, s.Token)
	}
	return c.String()
}

// isQuietConstant reports an initializer of small constants and plain text, which holds no marker.
func isQuietConstant(init *syntax.Expr) bool {
	return !init.Contains(func(e *syntax.Expr) bool {
		switch {
		case e.Kind == syntax.StringConst:
			return e.Type.Elem.Size != 1 || slices.Contains([]byte(e.Text), unsetByte)
		case e.IsConst:
			return e.Value < 0 || e.Value >= unsetByte || e.Slot != nil && e.Slot.Kind == syntax.Float && e.Value != 0
		}
		return e.Kind != syntax.InitList
	})
}

// moveIn returns the statements that move a parameter.
func (f *function) moveIn(param *syntax.Symbol, origin string) string {
	return "void " + f.entering(param) + "; " + f.moving(param, nil, origin)
}

// kept moves a compound literal or a temporary, given by its address, to the side stack. Its own storage would end
// with any statement expression around it.
func (f *function) kept(e *syntax.Expr, address string) string {
	if f.bare {
		return f.keptInFrame(e, address)
	}
	var c code
	handle, pointer := f.name("h"), f.name("t")
	f.prologue.add("void *BIST_HANDLE(LOCAL, ", handle, ") = {0}")
	object := "*" + pointer
	c.add("__auto_type ", pointer, " = ", address)
	c.invoke("BIST_MOVE", object, invocation("BIST_ENTERED", "LOCAL", object, handle, f.site(noCheck, noTrait, e, "")))
	c.invoke("bist_stored", handle+"[0]", "sizeof "+object, "0")
	return "(*" + c.yield("(__typeof__("+pointer+"))"+handle+"[0]") + ")"
}

func (f *function) declaration(s *syntax.Stmt, inFor bool) string {
	if len(s.Declarators) > 0 && s.Declarators[0].Symbol.Storage == syntax.StaticLocal && !f.CoverageOnly {
		return f.staticDeclaration(s, f.Function)
	}
	var edits []edit
	for _, size := range s.Exprs {
		edits = append(edits, edit{size.Span, f.value(size)})
	}
	after := ""
	for _, d := range s.Declarators {
		// An array with values has a length that the compiler folds, as clang does with a const variable.
		if d.Symbol.Type.Kind != syntax.Array || d.Init == nil || d.Init.Kind == syntax.InitList && len(d.Init.Args) == 0 {
			for _, size := range d.Sizes {
				edits = append(edits, edit{size.Span, f.value(size)})
			}
		}
		if !d.Symbol.IsAutomatic() || d.Symbol.Has("constexpr") {
			continue
		}
		if f.CoverageOnly {
			if d.Init != nil {
				edits = append(edits, edit{d.Init.Span, f.value(d.Init)})
			}
			continue
		}
		init, declarators, statements := f.declarator(d)
		switch edits = append(edits, init...); {
		case declarators == "" && statements == "":
		case !inFor && d == s.Declarators[len(s.Declarators)-1]:
			if after = " " + statements; declarators != "" {
				after = " void " + declarators + ";" + after
			}
		default:
			edits = append(edits, insertion(d.Last+1, asDeclarators(declarators, statements, f.name("t"))))
		}
	}
	return f.splice(s.Span, edits...) + after
}

// asDeclarators spells what follows a declarator as more declarators of the same declaration.
func asDeclarators(declarators, statements, spare string) (text string) {
	if declarators != "" {
		text = ", " + declarators
	}
	if statements != "" {
		text += ", *" + spare + " = ({ " + statements + "(void *)0; })"
	}
	return text
}

// declarator returns the edits of a variable's initializer, and the declarators and statements that must follow it.
func (f *function) declarator(d *syntax.Declarator) (edits []edit, declarators, statements string) {
	s := d.Symbol
	class, companion := f.Class(s), f.companions[s]
	if class == proof.Moved {
		declarators = f.entering(s)
	}
	switch {
	case d.Init == nil && class == proof.Plain && f.Tracked[s] && s.Type.Kind == syntax.Pointer:
		return []edit{insertion(d.Last+1, " = (__typeof__("+s.Name+"))BIST_UNSET_POINTER")}, "", ""
	case d.Init == nil && class == proof.Plain && companion != "":
		value := invocation("BIST_UNSET_VALUE", s.Name)
		if s.Type.Kind == syntax.Bool {
			value = "1"
		}
		return []edit{insertion(d.Last+1, " = ("+companion+" = 1, "+value+")")}, "", ""
	case d.Init == nil && companion != "":
		return nil, "", invocation("BIST_FILL", s.Name) + "; " + companion + " = BIST_OWN_FILL; "
	case d.Init == nil:
		return nil, declarators, ""
	}
	// An initializer may be a list, so what it leaves in variables is picked up after the declarator.
	statements = f.carryBounds(s, d.Init) + f.carryStray(s, d.Init)
	unset := "0"
	if (companion != "" || class == proof.Moved) && f.mayBeUnset(d.Init) {
		unset = f.name("u")
		f.prologue.add(map[bool]string{true: "char ", false: "bist_word "}[s.Type.IsScalar()], unset, " = 0")
	}
	text := f.initializer(d.Init, use{unset: map[bool]string{true: unset}[unset != "0"]})
	isList := d.Init.Kind == syntax.InitList
	if unset != "0" && !isList {
		text = "(" + unset + " = 0, " + text + ")"
	}
	switch {
	case class == proof.Moved:
		statements += f.moving(s, d.Init, unset)
	case companion != "":
		statements += companion + " = " + unset + "; "
	}
	if unset != "0" && isList {
		statements += unset + " = 0; " // nothing can run before a list, so it is cleared for the next time
	}
	return []edit{{d.Init.Span, text}}, declarators, statements
}
