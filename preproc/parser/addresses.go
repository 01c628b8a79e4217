package parser

import (
	"strings"
	"unicode"

	"bist/preproc/syntax"
)

// markAddresses sets AddressTaken on each symbol to which a pointer is formed.
func markAddresses(unit *syntax.Unit) {
	direct := map[*syntax.Expr]bool{} // arrays and functions that are indexed or called at once
	v := syntax.Visitor{Expr: func(e *syntax.Expr) bool {
		var pointee *syntax.Expr
		switch {
		case e.Kind == syntax.Address:
			pointee = e.X
		case (e.Type.Kind == syntax.Array || e.Type.Kind == syntax.Func) && !direct[e]:
			pointee = e
		}
		delete(direct, e)
		if pointee != nil {
			if root := pointee.Root(); root.Kind == syntax.Name {
				root.Symbol.AddressTaken = true
			}
		}
		switch e.Kind {
		case syntax.Index, syntax.Deref, syntax.Member, syntax.Call:
			if e.X.Type.Kind == syntax.Array || e.X.Type.Kind == syntax.Func {
				direct[e.X] = true
			}
		}
		return true
	}}
	for _, s := range unit.Declarations {
		v.WalkStmt(s)
	}
	for _, f := range unit.Functions {
		v.WalkStmt(f.Body)
	}
}

// pinNamedInText pins the file-scope symbols that assembly text, an attribute or a pragma may name.
func (l *lowering) pinNamedInText() {
	pinWords := func(tokens []syntax.Token) {
		for _, t := range tokens {
			for _, word := range strings.FieldsFunc(t.Text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				if symbol := l.unit.Symbols[word]; symbol != nil && !symbol.System {
					symbol.Pinned = true
				}
			}
		}
	}
	for _, a := range l.attributes {
		switch a.name {
		case "alias", "weakref", "ifunc", "cleanup", "copy":
			pinWords(a.args)
		}
	}
	for _, t := range l.shown.tokens {
		if t.text == "__asm__" {
			for i := t.first; i <= t.last && l.text(int(i)) != ":"; i++ {
				pinWords(l.unit.Tokens[i : i+1])
			}
		}
	}
	for i, t := range l.unit.Tokens {
		if t.Kind == syntax.Directive && !strings.HasPrefix(t.Text, "#pragma GCC") {
			pinWords(l.unit.Tokens[i : i+1])
		}
	}
}
