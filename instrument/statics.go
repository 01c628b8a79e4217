package instrument

import (
	"slices"
	"strconv"
	"strings"

	"bist/preproc/syntax"
)

// mostBoxedInTable bounds the literals of one static initializer that get guards; each costs compile time.
const mostBoxedInTable = 256

// chooseBoxes picks the globals and static locals that get guards. Each moves into a struct, its box:
//
//	static int a[] = {1, 2};        static int a[2]; static BIST_BOX(a) box = {.bist_value = {1, 2}};
//	f(a);                           f(box.bist_value);
//
// An exported one becomes an alias of its box instead, since other units use its name.
func (r *rewriter) chooseBoxes() {
	choose := func(s *syntax.Stmt) bool {
		all := !slices.ContainsFunc(s.Declarators, func(d *syntax.Declarator) bool { return !r.canBox(s, d) })
		wanted := slices.ContainsFunc(s.Declarators, func(d *syntax.Declarator) bool {
			return d.Symbol.AddressTaken || !d.Symbol.Type.IsScalar()
		})
		for _, d := range s.Declarators {
			if exported := d.Symbol.Storage == syntax.External; exported && all && wanted || !exported && d.Symbol.AddressTaken && r.canBox(s, d) {
				r.boxes[d.Symbol] = r.name(d.Symbol.Name + "_")
			}
		}
		return true
	}
	for _, s := range r.Declarations {
		choose(s)
	}
	for _, f := range r.Functions {
		if slices.ContainsFunc(f.Locals, func(s *syntax.Symbol) bool { return s.Storage == syntax.StaticLocal }) {
			syntax.Visitor{Stmt: choose}.WalkStmt(f.Body)
		}
	}
}

func (r *rewriter) canBox(s *syntax.Stmt, d *syntax.Declarator) bool {
	symbol, t := d.Symbol, d.Symbol.Type
	definitions := 0
	for _, other := range symbol.Declarators {
		definitions += int(syntax.Truth(!other.Extern || other.Init != nil || symbol.Storage != syntax.External))
	}
	switch {
	case symbol.IsAutomatic() || t.Kind == syntax.Func || t.Size <= 0 || t.Align > 32 || d.Extern || d.Inferred || definitions != 1:
		return false
	case symbol.ThreadLocal || symbol.Register || symbol.Pinned || symbol.System || hasFlexibleEnd(t):
		return false
	case slices.ContainsFunc(symbol.Attributes, func(a string) bool { return a != "unused" && a != "visibility" }):
		return false
	case d.Init == nil && symbol.Storage == syntax.External && r.common:
		return false
	case d.Init != nil && t.Typedef != "" && t.Kind == syntax.Array, d.Init != nil && t.Kind == syntax.Array && r.Tokens[d.Name+1].Text != "[":
		return false // the length that the initializer gives could not be written in
	}
	// A box is never dropped as unused, so it must not pull in code that may not link.
	pullsIn := d.Init != nil && d.Init.Contains(func(e *syntax.Expr) bool {
		return e.Kind == syntax.Name && (e.Type.Kind == syntax.Func || !e.Symbol.Defined && !e.Symbol.System)
	})
	return !pullsIn && !slices.ContainsFunc(s.Declarators, func(other *syntax.Declarator) bool {
		return other != d && other.Init != nil && other.Init.Contains(func(e *syntax.Expr) bool { return e.Symbol == symbol })
	})
}

// hasFlexibleEnd reports a struct whose initializer can make it larger than its type.
func hasFlexibleEnd(t *syntax.Type) bool {
	if !t.IsRecord() || len(t.Record.Fields) == 0 {
		return false
	}
	last := t.Record.Fields[len(t.Record.Fields)-1].Type
	return last.Kind == syntax.Array && last.Len <= 0 || hasFlexibleEnd(last) ||
		t.Kind == syntax.Union && slices.ContainsFunc(t.Record.Fields, func(f *syntax.Field) bool { return hasFlexibleEnd(f.Type) })
}

// static returns the lvalue that a name stands for, unless it has moved to the side stack.
func (r *rewriter) static(s *syntax.Symbol) string {
	if box := r.boxes[s]; box != "" && s.Storage != syntax.External {
		return box + ".bist_value"
	}
	return s.Name
}

// staticDeclaration rewrites a declaration of globals or static locals, whose initializers are constants.
func (r *rewriter) staticDeclaration(s *syntax.Stmt, f *syntax.Function) string {
	var edits []edit
	var boxes code
	for _, d := range s.Declarators {
		init := ""
		if d.Init != nil {
			init = r.constantInitializer(d.Init, f)
		}
		if r.boxes[d.Symbol] == "" || d.Extern {
			if d.Init != nil {
				edits = append(edits, edit{d.Init.Span, init})
			}
			continue
		}
		if d.Init != nil {
			equals := d.Init.First
			for r.Tokens[equals].Text != "=" {
				equals--
			}
			edits = append(edits, edit{syntax.Span{First: equals, Last: d.Last}, ""})
			if r.Tokens[d.Name+1].Text == "[" && r.Tokens[d.Name+2].Text == "]" {
				edits = append(edits, insertion(d.Name+2, strconv.FormatInt(d.Symbol.Type.Len, 10)))
			}
		}
		if d.Symbol.Storage == syntax.External && boxes.Len() == 0 {
			edits = append(edits, insertion(r.pastPrefixes(s.First), " extern "))
		}
		r.defineBox(&boxes, d, init, f)
	}
	return r.splice(s.Span, edits...) + boxes.String()
}

// pastPrefixes skips what must stay first in a declaration.
func (r *rewriter) pastPrefixes(token int) int {
	for depth := 0; ; token++ {
		switch t := &r.Tokens[token]; {
		case t.Text == "[": // [[an attribute]]
			depth++
		case t.Text == "]":
			depth--
		case depth == 0 && t.Kind != syntax.Directive && t.Text != "__extension__":
			return token
		}
	}
}

func (r *rewriter) defineBox(c *code, d *syntax.Declarator, init string, f *syntax.Function) {
	s := d.Symbol
	box, exported, element := r.boxes[s], s.Storage == syntax.External, s.Type.Innermost()
	kind, flags := "BIST_BOX", "BIST_LEADING_GUARD"
	var members []string
	if exported {
		kind, flags = "BIST_EXPORTED_BOX", "0"
	}
	if init != "" {
		members = append(members, ".bist_value = "+init)
	}
	qualifier := ""
	if element.Const && !element.Volatile {
		qualifier, flags = "const ", flags+" | BIST_READ_ONLY"
		if members = append(members, ".bist_after = BIST_GUARD"); !exported {
			members = append(members, ".bist_before = BIST_GUARD")
		}
	}
	// A pad must land in the section of its box.
	pad := []string{"", "", "0"}
	if qualifier != "" {
		pad = []string{"const", "= {.bist_after = BIST_GUARD}", "BIST_READ_ONLY"}
	} else if d.Init != nil && d.Init.Contains(func(e *syntax.Expr) bool { return e.Kind != syntax.InitList && (!e.IsConst || e.Value != 0) }) {
		pad[1] = "= {.bist_after = BIST_GUARD}"
	}
	if exported {
		c.invoke(" BIST_PADDING", append([]string{box + "_before"}, pad...)...)
	}
	c.WriteString(" static " + qualifier + invocation(kind, s.Name) + " " + box)
	if members != nil {
		c.WriteString(" = {" + strings.Join(members, ", ") + "}")
	}
	c.add()
	c.invoke("BIST_LIST", box, r.declarationSite(s, f), flags)
	if exported {
		c.invoke("BIST_PADDING", append([]string{box + "_after"}, pad...)...)
		// Without an initializer it is weak, so that the definitions in several units merge, as under -fcommon.
		weak := map[bool]string{true: ", weak"}[init == ""]
		c.add("extern __typeof__(", s.Name, ") ", s.Name, ` __attribute__((alias("`, box, `")`, weak, "))")
	}
}

// constantInitializer rewrites the addresses in a static initializer.
func (r *rewriter) constantInitializer(init *syntax.Expr, f *syntax.Function) string {
	var edits []edit
	literals := 0
	syntax.Visitor{Expr: func(e *syntax.Expr) bool {
		switch {
		case e.Kind == syntax.Name && r.boxes[e.Symbol] != "":
			edits = append(edits, edit{e.Span, r.static(e.Symbol)})
		case e.Kind == syntax.StringConst && e.Slot != nil && e.Slot.Kind == syntax.Pointer && literals < mostBoxedInTable:
			literals++
			edits = append(edits, edit{e.Span, r.literal(e, f)})
		}
		return true
	}}.WalkExpr(init)
	return r.splice(init.Span, edits...)
}

// literal returns a pointer to a guarded copy of a string literal. Equal literals share one, as they do in gcc.
func (r *rewriter) literal(e *syntax.Expr, f *syntax.Function) string {
	if r.bare {
		return r.splice(e.Span)
	}
	text := r.Expansion(e.Span)
	key := text
	if e.Type.Elem == r.Target.Char {
		key = `"` + e.Text
	}
	if r.literals[key] == "" {
		r.literals[key] = r.name("text")
		place := r.sites.add(site{check: noCheck, trait: traitPlain, token: e.First, function: f, text: text})
		r.head.WriteString(invocation("BIST_BOXED_LITERAL", r.literals[key], text, place) + ";\n")
	}
	return "((" + e.Type.Elem.Name + " *)" + r.literals[key] + ".bist_value)"
}
