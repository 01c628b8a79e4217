package instrument

import (
	"bist/instrument/proof"
	"bist/internal/finding"
	"bist/preproc/syntax"
)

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
				edits = append(edits, edit{size.Span, f.length(size, d.Symbol)})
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

// length rewrites the length of a variable array. C forbids 0 too, but programs count on it to work.
func (f *function) length(e *syntax.Expr, array *syntax.Symbol) string {
	if isClosed(e) || proof.RangeOf(e).Low >= 0 || f.bare || !f.enabled(finding.OutOfBounds, e) {
		return f.value(e)
	}
	var c code
	length := f.let(&c, e, f.value(e))
	c.invoke("BIST_STOP_IF", length+" < 0", f.site(checkLength, noTrait, e, array.Name), length, "0")
	return c.yield(length)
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
