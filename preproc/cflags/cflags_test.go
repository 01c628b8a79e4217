package cflags

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestRoles(t *testing.T) {
	line := Parse(strings.Fields("-O2 -I inc -DA=1 -include x.c -isystem/s -MD -MF a.d -Wp,-MMD,b.d -c -x c gen -x none b.s c.c -oa.o " +
		"-undef -u main -lm -Xlinker -v -v --param k=1"))
	for role, want := range map[Role]string{
		Compile: "-O2 --param k=1", Preprocess: "-I inc -DA=1 -include x.c -isystem/s -undef", Depend: "-MD -MF a.d -Wp,-MMD,b.d",
		Stage: "-c", Input: "gen b.s c.c", Output: "-oa.o", Link: "-u main -lm -Xlinker -v", Trace: "-v",
	} {
		if got := strings.Join(line.Words(role), " "); got != want {
			t.Errorf("role %d: got %q, want %q", role, got, want)
		}
	}
	if got := line.Without(func(a Argument) bool { return !a.IsC() }).All(); !slices.Equal(got, []string{"gen", "c.c"}) {
		t.Errorf("C sources: %q", got)
	}
	if line.Incomplete() || !Parse([]string{"a.c", "-o"}).Incomplete() {
		t.Error("Incomplete is wrong")
	}
}

func TestAnchored(t *testing.T) {
	got := Parse(strings.Fields("-Ia -I b -I/c -I- -I=/d -I$SYSROOT/e -DE=f -include absent.h -Tabsent.ld --embed-dir=f -L. g.a")).Anchored("/p").All()
	if want := strings.Fields("-I/p/a -I /p/b -I/c -I- -I=/d -I$SYSROOT/e -DE=f -include absent.h -Tabsent.ld --embed-dir=/p/f -L/p /p/g.a"); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestResponseFiles(t *testing.T) {
	dir, odd := t.TempDir(), []string{`-DA="b c"`, `d\e`, "", "it's"}
	for name, text := range map[string]string{"outer": "-c\r\n'x y'.c a\\ b @inner @absent", "inner": string(Response(odd)), "loop": "@loop"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if got := Expand([]string{"@outer", "@loop"}, dir); !slices.Equal(got, slices.Concat([]string{"-c", "x y.c", "a b"}, odd, []string{"@absent", "@loop"})) {
		t.Errorf("got %q", got)
	}
}

func TestSplitCommand(t *testing.T) {
	for command, want := range map[string]string{
		"gcc-12.2 a.c": "gcc-12.2", "ccache /bin/bist cc --counts clang a.c": "clang", "a.c": "", "start.sx": "", "libx.so.1.2": "", "@flags": "",
	} {
		if got := SplitCommand(strings.Fields(command)).Compiler; got != want {
			t.Errorf("%s: got %q", command, got)
		}
	}
}

func TestLongAndSeparateOptions(t *testing.T) {
	line := Parse(strings.Fields("--compile --include-directory inc --include=a.h --std c11 -Ttext 0x100 --language c in --output out"))
	got := fmt.Sprint(line.Has("-c"), line.Value("-o"), line.Words(Input), line.Anchored("/top").SourceFlags(), line.Words(Link))
	if want := "trueout[in] [-I /top/inc --include=a.h --std c11] [-Ttext 0x100]"; got != want {
		t.Errorf("got %s", got)
	}
}

func TestFlagsThatChangeThePreprocessorsOutputAreNotTheSources(t *testing.T) {
	line := Parse(strings.Fields("-dN -dI -dU --dump M --dump=M -fdebug-cpp --comments --no-line-commands -Wp,-P " +
		"-Wp,-MF,a.d -Wp,-MQ,a.o -Wp,-MP -dependency-file a.d -Wp,-DKEPT --embed-directory data -dumpbase b --print-prog-name ld"))
	got := fmt.Sprint(line.SourceFlags(), line.Words(Input))
	if want := "[-Wp,-DKEPT --embed-directory data -dumpbase b --print-prog-name ld] []"; got != want {
		t.Errorf("got %s", got)
	}
}
