package runtimelib

import (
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
