package harness

import (
	"slices"

	"bist/preproc/syntax"
)

// Writes reports whether a function may write through a parameter.
func (p *Project) Writes(f *syntax.Function, parameter int) bool {
	return p.facts[f].params[parameter].written
}

// HoldsString reports whether a member is likely a terminated string, not a buffer.
func (p *Project) HoldsString(record *syntax.Type, member string) bool {
	return p.member(record, member).asString || !slices.ContainsFunc(record.Record.Fields, func(f *syntax.Field) bool {
		return f.Type.IsInteger() && lengthName.MatchString(f.Name)
	})
}

// IsBackLink reports whether a member's name says that it leads back to where one has been.
func IsBackLink(member string) bool { return backLink.MatchString(member) }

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

// HomeKnows reports whether a record is one that the home unit's functions take, give or keep in a global, or a part of one.
func (h *Harness) HomeKnows(t *syntax.Type) bool {
	var mentions func(*syntax.Type) bool
	mentions = func(u *syntax.Type) bool {
		for u.Kind == syntax.Pointer {
			u = u.Elem
		}
		return u.Record == t.Record || u.IsRecord() && slices.ContainsFunc(u.Record.Fields, func(f *syntax.Field) bool { return f.Type.IsRecord() && mentions(f.Type) })
	}
	return slices.ContainsFunc(h.Home.Functions, func(f *syntax.Function) bool {
		return mentions(f.Symbol.Type.Elem) || slices.ContainsFunc(h.facts[f].assigns, func(s *syntax.Symbol) bool { return h.Home.Symbols[s.Name] == s && mentions(s.Type) }) ||
			slices.ContainsFunc(f.Params, func(p *syntax.Symbol) bool { return mentions(p.Type) })
	})
}
