package templates

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"syscall"
)

// A wrapper is preprocessed with the project's macros in force and without any header, so every name in it is
// reserved: parameters and locals get a prefix, and the standard types are spelled as the compiler knows them.
const (
	localPrefix = "bist__"
	realPrefix  = "bist_real_"
	resultName  = localPrefix + "result"
	listName    = "bist_list"
)

var standardTypes = map[string]string{
	"size_t": "bist_size", "ssize_t": "__PTRDIFF_TYPE__", "wchar_t": "__WCHAR_TYPE__", "wint_t": "__WINT_TYPE__",
	"intmax_t": "__INTMAX_TYPE__", "uintmax_t": "__UINTMAX_TYPE__", "va_list": "__builtin_va_list", "restrict": "",
}

var errorNumbers = map[string]int{
	"": 0, "EACCES": int(syscall.EACCES), "EAGAIN": int(syscall.EAGAIN), "EINTR": int(syscall.EINTR),
	"EINVAL": int(syscall.EINVAL), "EIO": int(syscall.EIO), "EMFILE": int(syscall.EMFILE), "ENOENT": int(syscall.ENOENT),
	"ENOMEM": int(syscall.ENOMEM), "ENOSPC": int(syscall.ENOSPC), "EPIPE": int(syscall.EPIPE), "ESPIPE": int(syscall.ESPIPE),
}

// standsAlone reports whether the function can be declared without any header.
func (e *Entry) standsAlone() bool {
	return !e.Own && !slices.ContainsFunc(cToken.FindAllString(e.Prototype, -1), func(token string) bool {
		_, isStandard := standardTypes[token]
		_, err := e.parameter(token)
		return isName(token) && !isStandard && err != nil && token != e.Name && token != "FILE" &&
			!slices.Contains(typeKeywords, token) && !slices.Contains(qualifiers, token)
	})
}

func (w wrapper) name(p Index) string { return localPrefix + w.Parameters[p].Name }

func (w wrapper) names() []string {
	var names []string
	for i := range w.Parameters {
		names = append(names, w.name(Index(i)))
	}
	return names
}

// typeName spells a name that may be a type's. A header may declare a function that takes a stream without FILE.
func (w wrapper) typeName(name string) string {
	if name == "FILE" && w.Family != OwnFamily {
		return "void"
	}
	if standard, ok := standardTypes[name]; ok {
		return standard
	}
	return name
}

func (w wrapper) resultType() string {
	switch {
	case w.declared && w.Result == "FILE *":
		return w.Result
	case w.Result == "auto":
		return fmt.Sprintf("__typeof__(%s(%s))", w.Name, strings.Join(slices.Repeat([]string{"0"}, len(w.Parameters)), ", "))
	}
	return renameIdentifiers(w.Result, w.typeName)
}

func declare(cType, name string) string {
	if strings.HasSuffix(cType, "*") {
		return cType + name
	}
	return cType + " " + name
}

// parameterList spells the parameters, with `rest` for the variable ones. A wrapper assigns to its parameters, so
// they lose a const of their own.
func (w wrapper) parameterList(rest string) string {
	var list []string
	for _, parameter := range w.Parameters {
		tokens := slices.Clone(parameter.declaration)
		at := len(tokens) - 1
		for tokens[at] != parameter.Name {
			at--
		}
		tokens[at] = localPrefix + parameter.Name
		for i, token := range tokens {
			if _, err := w.parameter(token); err == nil && i > at && slices.Contains(tokens[at:i], "[") {
				tokens[i] = localPrefix + token
			}
		}
		for ; at > 1 && slices.Contains(qualifiers, tokens[at-1]); at-- {
			tokens = slices.Delete(tokens, at-1, at)
		}
		list = append(list, renameIdentifiers(spell(tokens), w.typeName))
	}
	if w.Variadic {
		list = append(list, rest)
	}
	return cmp.Or(strings.Join(list, ", "), "void")
}

// declaration names a function that the program has not declared. Where the compiler knows it, calls still fold.
func (w wrapper) declaration(callee string, takesList bool) string {
	rest, attributes := "...", ""
	if takesList {
		rest = "__builtin_va_list"
	}
	if w.NoReturn {
		attributes = " __attribute__((__noreturn__))"
	}
	external := fmt.Sprintf("extern %s(%s) __asm__(%q)%s;\n", declare(w.resultType(), realPrefix+w.Name),
		w.parameterList(rest), callee, attributes)
	if w.Format != nil || strings.Contains(w.Prototype, "FILE") || !w.isSmall() {
		return external
	}
	return fmt.Sprintf("#if BIST_HAS_BUILTIN(__builtin_%s)\n#define %s%[1]s __builtin_%[1]s\n#else\n%[3]s#endif\n",
		w.Name, realPrefix, external)
}

// snippet spells C that an entry holds. Its own variables are safe from macros only in the built-in entries.
func (w wrapper) snippet(text string) string {
	return renameIdentifiers(strings.TrimSpace(text), func(name string) string {
		_, err := w.parameter(name)
		switch {
		case err == nil, name == string(Result), w.Family != OwnFamily && slices.Contains(snippetLocals, name):
			return localPrefix + name
		case name == w.Name && !w.declared:
			return realPrefix + name
		}
		return w.typeName(name)
	})
}

var snippetLocals = []string{"count", "end", "list", "mode", "most"}

func (w wrapper) width(p Index) string {
	if target := strings.TrimPrefix(w.Parameters[p].Type, "const "); target == "void *" || target == "char *" {
		return "1"
	}
	return "sizeof *" + w.name(p)
}

// elements spells a count as a size; a missing one is unbounded.
func (w wrapper) elements(x *Expr) string {
	switch {
	case x == nil:
		return "BIST_UNBOUNDED"
	case x.Op == "*":
		return fmt.Sprintf("bist_times(%s, %s)", w.elements(x.Operands[0]), w.elements(x.Operands[1]))
	case x.Op == Min:
		return fmt.Sprintf("bist_min(%s, %s)", w.elements(x.Operands[0]), w.elements(x.Operands[1]))
	case x.Op == Constant, x.Op == Length, x.Op == Argument && w.Parameters[x.Parameter].Type == "size_t":
		return w.expr(x, false)
	}
	return "bist_count(" + w.expr(x, false) + ")"
}

// bytes spells a count of the elements that a parameter points to; a missing one is 0.
func (w wrapper) bytes(x *Expr, p Index) string {
	switch {
	case x == nil:
		return "0"
	case w.width(p) == "1":
		return w.elements(x)
	}
	return fmt.Sprintf("bist_times(%s, %s)", w.elements(x), w.width(p))
}

// Unlike the operators, these raise no floating-point exception for a NaN.
var quietComparisons = map[Op]string{"<": "isless", "<=": "islessequal", ">": "isgreater", ">=": "isgreaterequal"}

// expr spells an expression, or "" for nil.
func (w wrapper) expr(x *Expr, floating bool) string {
	if x == nil {
		return ""
	}
	var operands []string
	for _, operand := range x.Operands {
		operands = append(operands, w.expr(operand, floating))
	}
	switch x.Op {
	case Constant:
		return fmt.Sprint(x.Value)
	case Argument:
		return w.name(x.Parameter)
	case Result:
		return resultName
	case Target:
		return "*" + operands[0]
	case Not:
		return "!" + operands[0]
	case Min:
		return fmt.Sprintf("bist_min(%s, %s)", operands[0], operands[1])
	case Length:
		return w.length(x, operands[0])
	}
	if quiet, ok := quietComparisons[x.Op]; ok && floating {
		return fmt.Sprintf("__builtin_%s(%s, %s)", quiet, operands[0], operands[1])
	}
	return fmt.Sprintf("(%s %s %s)", operands[0], x.Op, operands[1])
}

func (w wrapper) length(x *Expr, pointer string) string {
	var most *Expr
	if len(x.Operands) > 1 {
		most = x.Operands[1]
	}
	known := w.lengths[x.Operands[0].Parameter]
	switch {
	case x.Operands[0].Op != Argument || known == "":
		return fmt.Sprintf("bist_length_of(%s, sizeof *%[1]s, %s)", pointer, w.elements(most))
	case most != nil:
		return fmt.Sprintf("bist_min(%s, %s)", known, w.elements(most))
	}
	return known
}
