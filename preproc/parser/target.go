package parser

import (
	"strings"

	"bist/preproc/syntax"
)

// newTarget reads the ABI from the compiler's predefined macros.
func newTarget(unit *syntax.Unit) syntax.Target {
	defined := func(name string) bool { _, ok := unit.Predefined[name]; return ok }
	size := func(of string) int64 { return macroNumber(unit, "__SIZEOF_"+of+"__") }
	mostAligned := max(1, macroNumber(unit, "__BIGGEST_ALIGNMENT__"))
	if defined("__i386__") {
		mostAligned = 4
	}
	basic := map[string]*syntax.Type{}
	add := func(kind syntax.TypeKind, name string, size int64, signed bool) {
		basic[name] = &syntax.Type{Kind: kind, Name: name, Size: size, Align: max(1, min(size, mostAligned)), Signed: signed}
	}
	add(syntax.Void, "void", 1, false)
	add(syntax.Bool, "_Bool", 1, false)
	add(syntax.Integer, "char", 1, !defined("__CHAR_UNSIGNED__"))
	add(syntax.Integer, "signed char", 1, true)
	add(syntax.Integer, "unsigned char", 1, false)
	for name, size := range map[string]int64{
		"short": size("SHORT"), "int": size("INT"), "long": size("LONG"), "long long": size("LONG_LONG"), "__int128": 16,
	} {
		add(syntax.Integer, name, size, true)
		add(syntax.Integer, "unsigned "+name, size, false)
	}
	add(syntax.Float, "float", size("FLOAT"), true)
	add(syntax.Float, "double", size("DOUBLE"), true)
	add(syntax.Float, "long double", size("LONG_DOUBLE"), true)
	return syntax.Target{
		Void: basic["void"], Bool: basic["_Bool"], Char: basic["char"], Int: basic["int"], Long: basic["long"],
		Double: basic["double"], Basic: basic,
		Size:        macroType(unit, basic, "__SIZE_TYPE__"),
		PtrDiff:     macroType(unit, basic, "__PTRDIFF_TYPE__"),
		VoidPointer: &syntax.Type{Kind: syntax.Pointer, Elem: basic["void"], Size: size("POINTER"), Align: size("POINTER")},
		BigEndian:   unit.Predefined["__BYTE_ORDER__"].Body == "__ORDER_BIG_ENDIAN__",
	}
}

func macroType(unit *syntax.Unit, basic map[string]*syntax.Type, macro string) *syntax.Type {
	return basicType(basic, strings.Fields(unit.Predefined[macro].Body))
}

// basicType returns the type that some type keywords name, in any order. None at all means int.
func basicType(basic map[string]*syntax.Type, words []string) *syntax.Type {
	name, sign, longs := "int", "", 0
	for _, word := range words {
		switch word {
		case "int":
		case "long":
			longs++
		case "signed", "unsigned":
			sign = word + " "
		case "__uint128_t":
			name, sign = "__int128", "unsigned "
		case "_Complex", "_BitInt", opaqueKeyword:
			return syntax.OpaqueType
		default:
			name = word
		}
	}
	switch {
	case longs > 0 && name == "double":
		name = "long double"
	case longs > 0:
		name = "long" + strings.Repeat(" long", longs-1)
	}
	if t := basic[sign+name]; t != nil {
		return t
	}
	if t := basic[name]; t != nil {
		return t
	}
	return syntax.OpaqueType
}
