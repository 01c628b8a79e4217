package parser_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"bist/preproc/preproctest"
)

// agree checks that bist works out each constant, and has the compiler confirm the values.
func agree(t *testing.T, compiler, declarations string, constants ...string) {
	t.Helper()
	text := "#include <stddef.h>\n" + declarations + "\n"
	var probes, assertions strings.Builder
	for i, constant := range constants {
		fmt.Fprintf(&probes, "long long probe%d = %s;\n", i, constant)
	}
	unit := preproctest.Load(t, compiler, text+probes.String())
	if len(unit.Unreadable) > 0 {
		t.Fatalf("unreadable: %+v", unit.Unreadable)
	}
	for i, constant := range constants {
		init := unit.Symbols[fmt.Sprint("probe", i)].Declarators[0].Init
		if !init.IsConst {
			t.Errorf("%s is not worked out", constant)
			continue
		}
		fmt.Fprintf(&assertions, "_Static_assert((long long)(%s) == %dLL, %q);\n", constant, init.Value, constant)
	}
	if _, err := preproctest.Source(t, compiler, text+assertions.String()).Run(t.Context(), "-fsyntax-only", "-w"); err != nil {
		t.Error(err)
	}
}

func TestLayouts(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		agree(t, compiler, `
			struct padded { char c; long double d; short s; };
			struct bits { char c; int a : 7, b : 20; int : 0; char after; long long wide : 40; };
			struct __attribute__((packed)) packed { char c; int i; short s : 9; };
			#pragma pack(push, 2)
			struct pragma { char c; long l; };
			#pragma pack(pop)
			struct aligned { char c; _Alignas(32) char d; };
			struct nested { char c; union { int i; struct { char x, y; }; }; struct padded rows[2][3]; int rest[]; };
			enum __attribute__((packed)) small { SMALL = 300 };
			enum large { LARGE = 1LL << 40 };
			int designated[] = {1, [7] = 2, 3};
			struct { int a[2]; char *p; } elided[] = {1, 2, "a", 3};
			char joined[] = "a\n\x41" "\101\u00e9";`,
			"sizeof(struct padded)", "sizeof(struct bits)", "offsetof(struct bits, after)", "sizeof(struct packed)",
			"offsetof(struct pragma, l)", "sizeof(struct aligned)", "_Alignof(struct aligned)", "offsetof(struct nested, y)",
			"offsetof(struct nested, rows[1][2].s)", "sizeof(struct nested)", "sizeof(enum small)", "sizeof(enum large)",
			"sizeof designated", "sizeof elided", "sizeof joined", `sizeof L"wide"`, "sizeof(int (*[3])(void))")
	}
}

func TestConstants(t *testing.T) {
	agree(t, "gcc", "enum { FIRST = -2, SECOND }; short s; float f;",
		"-1 < 1u", "-1L < 1u", "-7 / 2", "-7 % 2", "~0u >> 4", "-16 >> 2", "(char)200", "(_Bool)256", `'\377'`, "0x80000000 > 0",
		"sizeof 2147483648", "sizeof 0xFFFFFFFF", "010 + 0b11", "SECOND", "1 ? -1 : 0u", "0 && 1 / 0", "sizeof(s + s)", "sizeof(f * 2)",
		"_Generic(s, short: 1, int: 2)", `_Generic("a", char *: 1, default: 2)`, "__builtin_types_compatible_p(long, long long)")
}

func TestC23(t *testing.T) {
	compiler := os.Getenv("NEW_GCC")
	if compiler == "" {
		t.Skip("set NEW_GCC to the path of gcc 15 or later")
	}
	agree(t, compiler, `
		enum byte : unsigned char { ONE = 1 };
		constexpr int count = 1'000;
		[[maybe_unused]] typeof(count) table[count] = {};
		void *pointer;
		int any(...);`,
		"sizeof(enum byte)", "sizeof ONE", "sizeof table", "true + true", "sizeof false", "alignof(long)", "u8'a'",
		"_Generic(nullptr, nullptr_t: 1, void *: 2)", "_Generic(pointer, nullptr_t: 1, default: 2)")
}

func TestLengthThatIsNotWorkedOutIsNotCounted(t *testing.T) {
	unit := preproctest.Load(t, "gcc", `char list[sizeof(_Complex double)] = {0}, text[sizeof(_Complex double)] = "a";`)
	for _, name := range []string{"list", "text"} {
		if array := unit.Symbols[name].Type; array.Len >= 0 || array.VLA {
			t.Errorf("%s has length %d, variable: %v", name, array.Len, array.VLA)
		}
	}
}

func TestAssumedVariableStaysInPlace(t *testing.T) {
	unit := preproctest.Load(t, "gcc", "void f(int n, int other) { __attribute__((assume(n > 0))); }")
	if params := unit.Functions[0].Params; !params[0].Pinned || params[1].Pinned {
		t.Errorf("pinned: %v and %v", params[0].Pinned, params[1].Pinned)
	}
}

func TestUnreadableFunctionCostsOnlyItself(t *testing.T) {
	unit := preproctest.Load(t, "clang", `
		int before(void) { return 1; }
		int odd(void) { return __builtin_available(macos 10.12, *); }
		int after(void) { return before() + odd(); }`)
	var names []string
	for _, f := range unit.Functions {
		names = append(names, f.Symbol.Name)
	}
	if !slices.Equal(names, []string{"before", "after"}) || len(unit.Unreadable) != 1 || unit.Unreadable[0].Function != "odd" {
		t.Errorf("read %v, and left out %+v", names, unit.Unreadable)
	}
}
