package instrument

import (
	"strconv"
	"strings"

	"bist/instrument/proof"
	"bist/preproc/syntax"
)

// lending rewrites a call that borrows variables which stay in place. Each has a home for as long as the call lasts:
//
//	f(&x)        ({ void *BIST_HANDLE(SMALL, h), *p = BIST_ENTER(SMALL, x, h, 40); BIST_MOVE(x, p);
//	                BIST_LET t = f(&BIST_AT(x, p)); BIST_MOVE_BACK(x, p); t; })
func (f *function) lending(call *syntax.Expr, u use) string {
	var before, after code
	var lent []*syntax.Symbol
	fetches := f.isFetch(call)
	for i, arg := range call.Args {
		name := f.Lent(arg)
		if name == nil || fetches && i == 0 || f.isReadSafely(call, i, name) {
			continue
		}
		// The callee's own checks could not tell that a variable without a home is unset.
		if handling := f.loans.Handling(call, i, name.Type); !handling.Confined || handling.Reads && !f.Accesses[name].Set {
			lent = append(lent, name.Symbol)
			f.lend(&before, &after, name)
		} else if handling.Writes && f.companions[name.Symbol] != "" {
			lent = append(lent, name.Symbol)
			f.lendDirectly(&before, &after, name)
		}
	}
	var text string
	if fetches {
		text = f.fetch(call)
	} else {
		text = f.call(call, u)
	}
	for _, s := range lent {
		delete(f.homes, s)
	}
	switch {
	case lent == nil:
		return text
	case call.Type.Kind == syntax.Void:
		before.add(text)
		text = "(void)0"
	default:
		text = f.temporary(&before, call, text)
	}
	before.WriteString(after.String())
	return before.yield(text)
}

func (f *function) lend(before, after *code, name *syntax.Expr) {
	s, unset := name.Symbol, f.companions[name.Symbol]
	f.settle(s, false, false)
	before.add("void ", f.entering(s))
	if move := f.moving(s, nil, "0") + f.notingInnerMarkers(s); unset == "" {
		before.WriteString(move)
	} else {
		before.WriteString("if (!" + unset + ") { " + move + "} ")
	}
	if s.Type.Const {
		return
	}
	if unset != "" {
		home := &place{Expr: name, lv: f.variable(s)}
		after.add(unset, " = 0")
		home.invoke(after, "BIST_COPY", unset, f.site(checkCopy, home.trait(&proof.Access{}), name, ""))
	}
	after.invoke("BIST_MOVE_BACK", s.Name, f.homes[s].place)
}

// lendDirectly lets the callee write to the variable itself, which is then unset if it holds the marker.
func (f *function) lendDirectly(before, after *code, name *syntax.Expr) {
	s, unset := name.Symbol, f.companions[name.Symbol]
	f.homes[s] = &home{place: f.name(s.Name + "_")}
	before.invoke("BIST_OWN_HOME", s.Name, f.homes[s].place)
	own := &place{Expr: name, lv: f.variable(s)}
	f.checkStored(before, own, unset)
	after.add(unset, " = 0")
	own.invoke(after, "BIST_COPY", unset, f.site(checkLent, noTrait, name, ""))
}

// notingInnerMarkers tells a new home that markers within a number are real data, since the callee may take it apart.
// A run of them includes an odd byte, and moving has looked at the last.
func (f *function) notingInnerMarkers(s *syntax.Symbol) string {
	var c code
	var tests []string
	lv := f.variable(s)
	for offset := int64(1); offset < s.Type.Size-1 && s.Type.Kind != syntax.Pointer; offset += 2 {
		tests = append(tests, invocation("BIST_UNSET_AT", lv, strconv.FormatInt(offset, 10)))
	}
	if tests != nil {
		site := f.sites.add(site{check: checkCopied, trait: byte(s.Type.Size), token: s.Token, function: f.Function})
		c.invoke("BIST_COPIED", lv, strings.Join(tests, " || "), "0", site)
	}
	return c.String()
}

// punned rewrites *(T *)&x, for a variable that stays in place.
func (f *function) punned(e, name *syntax.Expr) string {
	var c code
	if access := f.Accesses[name]; access != nil {
		f.checkValue(&c, f.place(&c, name, access), access, "")
	}
	return c.yield(f.splice(e.Span))
}
