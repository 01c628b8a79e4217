// Package harness works out, from types and from how code uses them, what may be called and with what. It writes the
// tables that the search engine reads, and the C that stands between the engine and the code.
package harness

import (
	"fmt"
	"strings"

	"bist/instrument/probe"
	"bist/preproc"
	"bist/preproc/syntax"
	"bist/templates"
	"bist/testgen/ctext"
	"bist/testgen/trace"
)

// Unit is a source file as the search has it.
type Unit struct {
	*syntax.Unit
	Source preproc.Source
	Number int
	// Changeable asks for a build in which the engine can make small changes to the code.
	Changeable bool
	Sites      []*trace.Site
	Nudges     []*trace.Nudge
	// Problems holds what is wrong with the user's rules.
	Problems []error

	fallible       []*templates.Entry // the library functions whose calls here can be made to fail
	frees          bool
	rules          map[*syntax.Function]*rules
	fileScopeNames map[string]bool
	comments       map[*syntax.File][]comment
}

// Path returns the source's absolute path.
func (u *Unit) Path() string { return u.Files[0].Path }

// Defines returns the unit's definition of a function, or nil.
func (u *Unit) Defines(name string) *syntax.Function {
	if s := u.Symbols[name]; s != nil {
		return s.Definition
	}
	return nil
}

// RenameMain returns the declaration that gives the unit's main another name for the linker, if it has one.
func (u *Unit) RenameMain(name string) string {
	if s := u.Symbols["main"]; s != nil && s.Defined {
		return fmt.Sprintf("%s __asm__(%q);\n", s.Type.Declare("main"), name)
	}
	return ""
}

// Prepare is the unit's instrument.Replan.
func (u *Unit) Prepare(unit *syntax.Unit, plan *probe.Plan, lvalue func(*syntax.Symbol) string, library *templates.Library, stated *Stated) string {
	u.Unit, u.comments = unit, map[*syntax.File][]comment{}
	u.Sites, u.Nudges = trace.Instrument(unit, plan, u.Number, u.Changeable)
	u.findFallible(library)
	u.readRules(stated)
	suffix := fmt.Sprint("_", u.Number)
	plan.Head += u.RenameMain("bist_main"+suffix) + u.redirections(suffix)
	var tail strings.Builder
	fmt.Fprintf(&tail, "\nunsigned long bist_countdown%s;\nint bist_fails(unsigned long *, int, void *);\n", suffix)
	for _, entry := range u.fallible {
		tail.WriteString(u.fallibleText(entry, suffix, false))
	}
	for _, f := range unit.Functions {
		if whyUncallable(f) == "" {
			u.writeThunk(&tail, f)
		}
	}
	for _, s := range unit.Declarations {
		for _, d := range s.Declarators {
			if symbol := d.Symbol; isSettable(symbol) && d == symbol.Declarators[0] {
				fmt.Fprintf(&tail, "void *const %s = (void *)&%s;\n", u.linkName("place", symbol), lvalue(symbol))
			}
		}
	}
	return tail.String()
}

func (u *Unit) linkName(kind string, s *syntax.Symbol) string {
	return fmt.Sprintf("bist_%s_%d_%s", kind, u.Number, s.Name)
}

// isSettable reports a global that a test could give a value.
func isSettable(s *syntax.Symbol) bool {
	element := s.Type
	for element.Kind == syntax.Array {
		element = element.Elem
	}
	return s.Defined && s.Type.Kind != syntax.Func && s.Type.Size > 0 && s.Type.Size <= largestValue && !element.Const && !s.ThreadLocal && !s.Register
}

// whyUncallable says why a function can have no thunk.
func whyUncallable(f *syntax.Function) string {
	s := f.Symbol
	switch {
	case f.Nested:
		return "it is nested in another function"
	case s.Type.Variadic:
		return "nothing says what its variable arguments must be"
	case s.Inline && s.Storage == syntax.External:
		return "an inline function may have no code of its own"
	case s.Has("naked") || s.Has("interrupt") || s.Has("target"):
		return "it cannot be called from plain C"
	case len(f.Params) > mostArguments:
		return "it has too many parameters"
	case !isPassable(s.Type.Elem):
		return "its result is a " + s.Type.Elem.String()
	}
	for _, p := range f.Params {
		if t := p.Type; !isPassable(t) || strings.Contains(t.Typedef+t.String(), "va_list") {
			return fmt.Sprintf("bist cannot make its parameter '%s'", t.Declare(p.Name))
		}
	}
	return ""
}

func isPassable(t *syntax.Type) bool {
	return ctext.Erased(t) != "" || t.IsRecord() && ctext.Spellable(t) && t.Size > 0 && t.Size <= largestValue/mostArguments
}

// writeThunk writes the function by which the engine calls one of the unit's, if its preconditions hold.
func (u *Unit) writeThunk(text *strings.Builder, f *syntax.Function) {
	fmt.Fprintf(text, "int %s(void **bist_arguments, void *bist_result) {\n", u.linkName("call", f.Symbol))
	var arguments []string
	for i, p := range f.Params {
		typ := ctext.Erased(p.Type)
		if typ == "" {
			typ = ctext.Declare(p.Type, "")
		}
		arguments = append(arguments, fmt.Sprintf("*(%s *)bist_arguments[%d]", typ, i))
	}
	if conditions := u.rules[f].conditions; len(conditions) > 0 {
		text.WriteString("{ ")
		for i, p := range f.Params {
			if p.Name != "" {
				fmt.Fprintf(text, "%s = %s; ", ctext.Declare(p.Type, p.Name), arguments[i])
			}
		}
		fmt.Fprintf(text, "if (!((%s))) return 0; }\n", strings.Join(conditions, ") && ("))
	}
	call := fmt.Sprintf("%s(%s)", f.Symbol.Name, strings.Join(arguments, ", "))
	if result := f.Symbol.Type.Elem; result.IsScalar() {
		call = fmt.Sprintf("*(%s *)bist_result = (%[1]s)%s", ctext.Erased(result), call)
	} else if result.IsRecord() {
		call = fmt.Sprintf("__auto_type bist_value = %s; __builtin_memcpy(bist_result, &bist_value, sizeof bist_value)", call)
	}
	text.WriteString(call + "; return 1; }\n")
}
