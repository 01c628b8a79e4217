package runtimelib

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bist/runtime/embedded"
	"bist/runtime/embedded/bare"
)

func run(t *testing.T, dir string, words ...string) string {
	t.Helper()
	command := exec.Command(words[0], words[1:]...)
	command.Dir = dir
	output, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(words, " "), err, output)
	}
	return string(output)
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestRuntimeCompilesWithoutWarnings(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			writeFiles(t, dir, Sources())
			run(t, dir, compiler, "-std=gnu11", "-D_GNU_SOURCE", "-O2", "-fPIC", "-Wall", "-Wextra", "-Werror", "-S", Whole, embedded.Allocator)
			writeFiles(t, dir, map[string]string{"bare.c": bare.Runtime})
			run(t, dir, compiler, "-std=gnu11", "-Os", "-ffreestanding", "-nostdinc", "-Wall", "-Wextra", "-Werror", "-S", "bare.c")
		})
	}
}

// The guest has names that are also its host's, or instructions, and each kind of section.
const guest = `
static int counter, add = 2, table[64];
static __thread int local = 5;
static __attribute__((noinline)) int helper(int n) {
    switch (n) { case 0: return add++; case 1: return table[n]++; case 2: return local++; case 3: return 9; case 4: return -n * add; }
    return "helper; ?" "?/ \"counter\""[n];
}
__attribute__((constructor(101))) static void start(void) { counter++; }
__attribute__((visibility("hidden"))) int guest(int n) { return counter * 1000 + helper(n); }
`

const host = `
#include <stdio.h>
static volatile int counter = 7;
static __attribute__((noinline)) int helper(void) { return counter; }
int guest(int), other(void);
int main(void) { printf("%d %d %d %d\n", helper(), other(), guest(0), guest(6)); return 0; }
`

func TestGroupedAssemblyLinksOnce(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			writeFiles(t, dir, map[string]string{"guest.c": guest})
			text := asC(inGroup(run(t, dir, append([]string{compiler, "-S", "-o", "-", "guest.c"}, compileFlags...)...), "sample"))
			writeFiles(t, dir, map[string]string{"a.c": host + text, "b.c": "int guest(int); int other(void) { return guest(0); }\n" + text})
			for _, flags := range []string{"-O0 -g -std=c89", "-O2 -static -Wl,--gc-sections", "-O2 -flto"} {
				run(t, dir, append([]string{compiler, "a.c", "b.c", "-o", "prog"}, strings.Fields(flags)...)...)
				if got := run(t, dir, "./prog"); got != "7 1002 1003 1059\n" && got != "7 1003 1002 1059\n" {
					t.Errorf("%s: printed %q", flags, got)
				}
			}
		})
	}
}

// The guest finds main by unwinding, and the host's cleanup needs its own part of the tables.
const (
	unwindingGuest = `
#include <execinfo.h>
int depth(void) { void *frames[32]; return backtrace(frames, 32); }
int relay(void (*f)(void)) { f(); return guest(1); }
`
	unwindingHost = `
#include <pthread.h>
#include <stdio.h>
int guest(int), other(void), depth(void), relay(void (*)(void));
static void tell(int *n) { printf(" cleaned %d", *n); }
static void leave(void) { pthread_exit(0); }
int main(void) {
    int n __attribute__((cleanup(tell))) = other();
    printf("%d %d", guest(0), depth() > 2);
    return relay(leave);
}
`
)

func TestGraftLinksOnceAndUnwinds(t *testing.T) {
	for _, compiler := range []string{"gcc", "clang"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			writeFiles(t, dir, map[string]string{
				"guest.c": guest + unwindingGuest, "a.c": unwindingHost, "data.c": "int datum = 1;",
				"b.c": "int guest(int); int other(void) { return guest(0); }",
			})
			assembly := run(t, dir, append([]string{compiler, "-S", "-o", "-", "guest.c", "-fno-inline"}, compileFlags...)...)
			if err := (maker{t.Context(), []string{compiler}, dir}).assemble("graft", inGroup(assembly, "sample")); err != nil {
				t.Fatal(err)
			}
			library := &Library{dir: dir}
			run(t, dir, compiler, "-c", "-O2", "-g", "-fexceptions", "-ffunction-sections", "a.c", "b.c", "data.c")
			for _, name := range []string{"a.o", "b.o", "data.o"} {
				if err := library.Graft(filepath.Join(dir, name)); err != nil {
					t.Fatal(err)
				}
			}
			for _, line := range []string{"a.o b.o data.o", "data.o b.o a.o -Wl,--gc-sections", "b.o a.o -static", "a.o b.o -fuse-ld=gold"} {
				messages := run(t, dir, append([]string{compiler, "-pthread", "-o", "prog"}, strings.Fields(line)...)...)
				if got := messages + run(t, dir, "./prog"); got != "1003 1 cleaned 1002" {
					t.Errorf("%s: printed %q", line, got)
				}
			}
			run(t, dir, compiler, "-c", "-m32", "data.c")
			if err := library.Graft(filepath.Join(dir, "data.o")); !errors.Is(err, ErrUnusual) {
				t.Errorf("a 32-bit object gave %v", err)
			}
		})
	}
}
