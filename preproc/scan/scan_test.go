package scan_test

import (
	"slices"
	"strings"
	"testing"

	"bist/preproc/preproctest"
	"bist/preproc/scan"
	"bist/preproc/syntax"
)

func TestPlaces(t *testing.T) {
	const macros = "#define TWICE(x) ((x) + (x))\n#define HIDDEN (1 + here)\n"
	for name, test := range map[string]struct {
		text         string
		line, column int32
		expanded     bool
	}{
		"spaces":           {"int\t a,   here;\n", 1, 11, false},
		"after a macro":    {macros + "int a = TWICE(1),  here;\n", 3, 20, false},
		"in an argument":   {macros + "enum { here };\nint a =  TWICE( here );\n", 4, 17, false},
		"in a body":        {macros + "enum { here };\nint a =  HIDDEN;\n", 4, 10, true},
		"after a splice":   {"int a, \\\n   here;\n", 2, 4, false},
		"after a comment":  {"int a, /* one\n two */  here;\n", 2, 10, false},
		"CRLF":             {"int a;\r\n\r\nint   here;\r\n", 3, 7, false},
		"byte-order mark":  {"\ufeffint   here;\n", 1, 7, false},
		"no final newline": {"int a;\nint  here;", 2, 6, false},
		"Latin-1":          {"/* caf\xe9 */ char *s = \"\xe9\",  here;\n", 1, 28, false},
		"GBK":              {"// \xd6\xd0\xce\xc4\nchar *s = \"\xd6\xd0\xce\xc4\",  here;\n", 2, 20, false},
	} {
		for _, compiler := range []string{"gcc", "clang"} {
			t.Run(name+" "+compiler, func(t *testing.T) {
				t.Parallel()
				tokens := preproctest.Load(t, compiler, test.text).Tokens
				slices.Reverse(tokens)
				got := tokens[slices.IndexFunc(tokens, func(token syntax.Token) bool { return token.Text == "here" })]
				if got.Line != test.line || got.Column != test.column || got.Expanded != test.expanded {
					t.Errorf("at %d:%d, expanded %v; want %d:%d, %v", got.Line, got.Column, got.Expanded, test.line, test.column, test.expanded)
				}
			})
		}
	}
}

func TestEmbeddedDataIsOneToken(t *testing.T) {
	unit := scan.Tokens("# 1 \"a.c\"\n{1,\n#embed \".\" __gnu__::__base64__( \\\n\"AAAA\" \\\n\"BBBB\")\n# 2 \"a.c\"\n,2}\n", t.TempDir())
	if len(unit.Tokens) != 7 || !strings.HasSuffix(unit.Tokens[3].Text, `"AAAA" "BBBB")`) {
		t.Errorf("got %+v", unit.Tokens)
	}
}
