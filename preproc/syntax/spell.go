package syntax

import (
	"fmt"
	"strings"
)

func (t *Type) qualifiers() string {
	var words string
	if t.Const {
		words += "const "
	}
	if t.Volatile {
		words += "volatile "
	}
	if t.Atomic {
		words += "_Atomic "
	}
	return words
}

// Declare spells a declaration of name with this type; with an empty name, it spells the type.
func (t *Type) Declare(name string) string {
	base := t.Typedef
	switch {
	case base != "":
	case t.Kind == Pointer:
		name = strings.TrimSpace("*" + t.qualifiers() + name)
		if t.Elem.Typedef == "" && (t.Elem.Kind == Array || t.Elem.Kind == Func) {
			name = "(" + name + ")"
		}
		return t.Elem.Declare(name)
	case t.Kind == Array && t.Len == Unknown:
		return t.Elem.Declare(name + "[]")
	case t.Kind == Array:
		return t.Elem.Declare(fmt.Sprintf("%s[%d]", name, t.Len))
	case t.Kind == Func:
		return t.Elem.Declare(name + "(" + t.parameterList() + ")")
	case t.Name != "":
		base = t.Name
	case t.Kind == Struct:
		base = "struct {...}"
	case t.Kind == Union:
		base = "union {...}"
	default:
		base = "?"
	}
	return strings.TrimSpace(t.qualifiers() + base + " " + name)
}

func (t *Type) parameterList() string {
	var params []string
	for _, p := range t.Params {
		params = append(params, p.Type.String())
	}
	if t.Variadic {
		params = append(params, "...")
	}
	if len(params) == 0 && t.Prototyped {
		return "void"
	}
	return strings.Join(params, ", ")
}

func (t *Type) String() string { return t.Declare("") }
