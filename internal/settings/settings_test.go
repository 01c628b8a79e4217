package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bist/internal/finding"
)

type sample struct {
	Name string `toml:"name"`
}

var samples = Register[[]sample]("sample")

const document = `cc = "tools/cc -m32"
cflags = "-DA='b c' -Iinclude"
[rules]
enable = ["narrowing"]
disable = ["leak"]
[[override]]
paths = ["vendor", "src/gen_*.c"]
disable = ["all"]
enable = ["shift"]
[[override]]
functions = ["hash_*"]
disable = ["signed-overflow"]
[[sample]]
name = "one"
`

func TestRules(t *testing.T) {
	s, err := Parse("/p/bist.toml", []byte("\ufeff"+strings.ReplaceAll(document, "\n", "\r\n")))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		rule           finding.Rule
		path, function string
		want           bool
	}{
		{finding.Narrowing, "/p/a.c", "f", true},
		{finding.UnsignedWrap, "/p/a.c", "f", false},
		{finding.Leak, "/p/a.c", "f", false},
		{finding.OutOfBounds, "/p/a.c", "f", true},
		{finding.OutOfBounds, "/p/lib/vendor/x/a.c", "f", false},
		{finding.Shift, "/p/vendor/a.c", "f", true},
		{finding.OutOfBounds, "/p/src/gen_a.c", "", false},
		{finding.OutOfBounds, "/p/lib/src/gen_a.c", "", true},
		{finding.SignedOverflow, "/p/a.c", "hash_text", false},
		{finding.SignedOverflow, "/p/a.c", "rehash_text", true},
	} {
		if got := s.Enabled(c.rule, c.path, c.function); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
	if !slices.Equal(s.Compiler(), []string{"/p/tools/cc", "-m32"}) || !slices.Equal(s.Flags(), []string{"-DA=b c", "-Iinclude"}) {
		t.Errorf("compiler %q, flags %q", s.Compiler(), s.Flags())
	}
	if got := samples.Of(s); !slices.Equal(got, []sample{{"one"}}) {
		t.Errorf("samples %v", got)
	}
}

func TestErrorsHaveTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\ncolour = 1":                  `bist.toml:2:1: unknown key "colour"`,
		"[[sample]]\nlabel = 'x'":       `bist.toml:2:1: unknown key "sample.label"`,
		"[rules]\n\ndisable = ['leek']": `bist.toml:3:12: there is no rule "leek"`,
		"[[override]]\npaths = ['[']":   `bist.toml:2:10: "[" is not a valid pattern`,
		"[rules]\ndisable = 'leak'":     `bist.toml:2:11: this key takes no string`,
		"\ncflags = ['-DA']":            `bist.toml:2:`,
		"cc = \n":                       `bist.toml:1:`,
	} {
		if _, err := Parse("/p/bist.toml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestFindLooksUpward(t *testing.T) {
	top := t.TempDir()
	s, err := Find(top)
	if err != nil || !s.Enabled(finding.Leak, "/a.c", "") || s.Compiler() != nil {
		t.Fatalf("defaults: %v, %v", s, err)
	}
	if err := os.WriteFile(filepath.Join(top, FileName), []byte(document), 0o666); err != nil {
		t.Fatal(err)
	}
	if s, err = Find(filepath.Join(top, "src", "a.c")); err != nil || s.Dir() != top {
		t.Fatalf("got %v, %v", s, err)
	}
}
