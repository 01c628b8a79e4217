package instrument

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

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
	case h.lasting || h.inRow:
		handle = h.row
	case h.lazy:
		handle += " = {0}"
	}
	if h.lazy {
		return handle
	}
	place := "*" + h.place + " = " + invocation("BIST_ENTER", h.size, s.Name, h.handle, f.declarationSite(s, f.Function))
	return strings.TrimPrefix(handle+", "+place, ", ")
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
