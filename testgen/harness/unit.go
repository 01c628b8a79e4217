// Package harness works out, from types and from how code uses them, what may be called and with what. It writes the
// tables that the search engine reads, and the C that stands between the engine and the code.
package harness

import (
	"fmt"
	"slices"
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
	Sites  []*trace.Site
	// Fallible holds the library functions whose calls in this unit can be made to fail.
	Fallible []*templates.Entry
	// Problems holds what is wrong with the user's rules.
	Problems []error

	rules          map[*syntax.Function]*rules
	fileScopeNames map[string]bool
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
	u.Unit = unit
	u.Sites = trace.Instrument(unit, plan, u.Number)
	u.findFallible(library)
	u.readRules(stated)
	suffix := fmt.Sprint("_", u.Number)
	plan.Head += u.RenameMain("bist_main"+suffix) + u.Redirections(suffix)
	var tail strings.Builder
	fmt.Fprintf(&tail, "\nunsigned long bist_countdown%s;\nint bist_fails(unsigned long *, int, void *);\n", suffix)
	for _, entry := range u.Fallible {
		tail.WriteString(u.FallibleText(entry, suffix, "bist_fails"))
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
	}
	text.WriteString(call + "; return 1; }\n")
}

func (u *Unit) findFallible(library *templates.Library) {
	used := map[string]bool{}
	for i := range u.Tokens {
		if t := &u.Tokens[i]; t.Symbol != nil && t.Symbol.System && !u.Files[t.File].System {
			used[t.Symbol.Name] = true
		}
	}
	for _, entry := range library.Entries() {
		s := u.Symbols[entry.Name]
		if entry.Fails == nil || !used[entry.Name] || s == nil || s.Defined || s.Has("asm") || !s.Type.Prototyped ||
			s.Type.Variadic && entry.Name != "open" || entry.Format != nil || slices.Contains(rewrittenByCompilers, entry.Name) {
			continue
		}
		u.Fallible = append(u.Fallible, entry)
	}
}

// rewrittenByCompilers lists calls that optimizing turns into others, so that they cannot be counted.
var rewrittenByCompilers = []string{"fputs", "fputc", "putc", "getc_unlocked", "putc_unlocked", "getline", "posix_memalign"}

// Redirections returns the pragmas that send the unit's calls of what can fail to FallibleText's functions.
func (u *Unit) Redirections(suffix string) string {
	var text strings.Builder
	for _, entry := range u.Fallible {
		fmt.Fprintf(&text, "#pragma redefine_extname %s bist_fallible_%[1]s%s\n", entry.Name, suffix)
	}
	return text.String()
}

var errorNumbers = map[string]int{"EIO": 5, "ENOMEM": 12, "EACCES": 13, "EMFILE": 24, "ENOSPC": 28, "ESPIPE": 29}

// FallibleText defines the stand-in for a library function, which asks `fails` whether this call is the one to fail.
func (u *Unit) FallibleText(entry *templates.Entry, suffix, fails string) string {
	t := u.Symbols[entry.Name].Type
	var parameters, names []string
	for i, p := range t.Params {
		names = append(names, fmt.Sprint("p", i))
		parameters = append(parameters, strings.Replace(ctext.Erased(p.Type)+" "+names[i], "* ", "*", 1))
	}
	if t.Variadic {
		names, parameters = append(names, "mode"), append(parameters, "int mode")
	}
	stream, spared := "0", ""
	if len(entry.Streams) > 0 {
		// A compiler may turn printf into a write to stdout, and nobody checks those.
		stream = names[entry.Streams[0]]
		if len(entry.Writes) == 0 && u.Symbols["stdout"] != nil {
			spared = stream + " != stdout && "
		}
		if len(entry.Writes) == 0 && u.Symbols["stderr"] != nil {
			spared += stream + " != stderr && "
		}
	}
	result, list := strings.Replace(ctext.Erased(t.Elem)+" ", "* ", "*", 1), strings.Join(parameters, ", ")
	return fmt.Sprintf(`%[1]sbist_real_%[2]s(%[3]s) __asm__("%[2]s");
%[1]sbist_fallible_%[2]s%[4]s(%[3]s) {
    return %[10]s%[5]s(&bist_countdown%[4]s, %[6]d, %[7]s) ? %[8]s : bist_real_%[2]s(%[9]s);
}
`, result, entry.Name, list, suffix, fails, errorNumbers[entry.Fails.Errno], stream, entry.Fails.Result, strings.Join(names, ", "), spared)
}
