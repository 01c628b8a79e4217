package parser

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"bist/preproc/cflags"
	"bist/preproc/syntax"
)

// dialect is the C that a unit is written in.
type dialect struct {
	c23         bool
	openMP      bool
	shortEnums  bool
	mostAligned int64 // of a member, where no #pragma pack says
	// keywords maps each keyword to its plain spelling.
	keywords map[string]string
}

const plainKeywords = `auto break case char const continue default do double else enum extern float for goto if int long
	register return short signed sizeof static struct switch typedef union unsigned void volatile while _Bool _Complex
	_Alignas _Alignof _Atomic _Generic _Noreturn _Static_assert _Thread_local _BitInt _Countof __int128 __auto_type __label__
	__extension__ __attribute__ __asm__ __typeof__ __typeof_unqual__ __real__ __imag__ __inline__ __restrict__ _Nonnull`

// opaqueTypeWords name types that bist passes along without judging their values.
const opaqueTypeWords = `_Decimal32 _Decimal64 _Decimal128 _Float16 __fp16 __bf16 __float80 __float128 __ibm128
	__builtin_va_list __builtin_ms_va_list __builtin_sysv_va_list`

const opaqueKeyword = "<opaque>"

var alternateKeywords = map[string]string{
	"__alignof": "_Alignof", "__alignof__": "_Alignof", "__asm": "__asm__", "__attribute": "__attribute__",
	"__complex": "_Complex", "__complex__": "_Complex", "__const": "const", "__const__": "const",
	"__imag": "__imag__", "__real": "__real__", "__inline": "__inline__", "__restrict": "__restrict__",
	"__signed": "signed", "__signed__": "signed", "__thread": "_Thread_local", "__typeof": "__typeof__",
	"__typeof_unqual": "__typeof_unqual__", "__volatile": "volatile", "__volatile__": "volatile",
	"_Nullable": "_Nonnull", "_Null_unspecified": "_Nonnull", "__int128__": "__int128",
	"__int128_t": "__int128", "__uint128_t": "__uint128_t",
}

var c23Keywords = map[string]string{
	"alignas": "_Alignas", "alignof": "_Alignof", "bool": "_Bool", "static_assert": "_Static_assert",
	"thread_local": "_Thread_local", "typeof": "__typeof__", "typeof_unqual": "__typeof_unqual__",
	"constexpr": "constexpr", "nullptr": "nullptr", "true": "true", "false": "false",
}

func macroNumber(unit *syntax.Unit, name string) int64 {
	n, _ := strconv.ParseInt(strings.TrimRight(unit.Predefined[name].Body, "LU"), 0, 64)
	return n
}

func newDialect(unit *syntax.Unit, flags cflags.Line) dialect {
	defined := func(name string) bool { _, ok := unit.Predefined[name]; return ok }
	version, clang := macroNumber(unit, "__STDC_VERSION__"), defined("__clang__")
	d := dialect{
		// Older compilers accept -std=c2x, but leave its keywords to the headers.
		c23:        version > 201710 && (macroNumber(unit, "__GNUC__") >= 13 || macroNumber(unit, "__clang_major__") >= 16),
		openMP:     defined("_OPENMP") || flags.Feature("openmp-simd", false),
		shortEnums: flags.Feature("short-enums", macroNumber(unit, "__ARM_SIZEOF_MINIMAL_ENUM") == 1),
		keywords:   map[string]string{},
	}
	d.mostAligned, _ = strconv.ParseInt(flags.Value("-fpack-struct="), 10, 32)
	if flags.Feature("pack-struct", false) {
		d.mostAligned = 1
	}
	d.mostAligned = cmp.Or(d.mostAligned, math.MaxInt32)
	add := func(words map[string]string) {
		for word, plain := range words {
			d.keywords[word] = plain
		}
	}
	for _, word := range strings.Fields(plainKeywords) {
		d.keywords[word] = word
	}
	opaque := opaqueTypeWords
	if !clang {
		opaque += " _Float32 _Float32x _Float64 _Float64x _Float128"
	}
	for _, word := range strings.Fields(opaque) {
		d.keywords[word] = opaqueKeyword
	}
	add(alternateKeywords)
	if version >= 199901 {
		add(map[string]string{"inline": "__inline__", "restrict": "__restrict__"})
	}
	if flags.Feature("asm", !defined("__STRICT_ANSI__")) {
		add(map[string]string{"inline": "__inline__", "asm": "__asm__", "typeof": "__typeof__"})
	}
	if d.c23 {
		add(c23Keywords)
	}
	return d
}
