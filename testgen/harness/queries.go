package harness

import (
	"slices"

	"bist/preproc/syntax"
)

// Writes reports whether a function may write through a parameter.
func (p *Project) Writes(f *syntax.Function, parameter int) bool {
	return p.facts[f].params[parameter].written
}

// IsTypeName reports whether a variable of this name might hide a type or an enumerator of the unit.
func (u *Unit) IsTypeName(name string) bool {
	if u.fileScopeNames == nil {
		u.fileScopeNames = map[string]bool{}
		depth := 0
		for i, t := range u.Tokens {
			switch {
			case t.Text == "{" || t.Text == "(":
				depth++
			case t.Text == "}" || t.Text == ")":
				depth--
			case depth == 0 && t.Kind == syntax.Word && (i == 0 || u.Tokens[i-1].Text != "struct"):
				u.fileScopeNames[t.Text] = true
			}
		}
	}
	return u.fileScopeNames[name]
}

// Assigns returns the home's globals that some functions may assign.
func (h *Harness) Assigns(from []*syntax.Function) (globals []*syntax.Symbol) {
	functions, _ := h.reach(from...)
	for _, f := range functions {
		for _, s := range h.facts[f].assigns {
			if h.Home.Symbols[s.Name] == s && !s.System && !slices.Contains(globals, s) {
				globals = append(globals, s)
			}
		}
	}
	return globals
}
