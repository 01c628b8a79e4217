// Package runtimelib compiles the C runtime, once for each compiler and ABI, into the forms that programs take it in.
//
// Any object may end up in a link that bist never sees, so each carries the runtime, as top-level assembly or as a
// graft, in a COMDAT group of which the linker keeps one. The object with main carries the allocator in a second
// group. Where bist does see the link, it takes that copy out again and puts the allocator last, as an archive: any
// other allocator then wins, and a shared library gets none.
package runtimelib

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"bist/internal/atomicfile"
	"bist/internal/fspath"
	"bist/internal/toolcache"
	"bist/preproc"
	"bist/preproc/cflags"
	"bist/runtime/embedded"
	"bist/runtime/embedded/bare"
	"bist/templates"
)

const (
	// cacheKind carries the version of an entry's layout, and of the way in which it is made.
	cacheKind      = "runtime-6"
	runtimeGroup   = "bist_runtime"
	allocatorGroup = "bist_allocator"
)

var compileFlags = []string{
	"-std=gnu11", "-O2", "-g0", "-fPIC", "-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-fno-stack-protector", "-fno-common",
	"-fvisibility=hidden", "-fno-verbose-asm", "-w",
}

// abiPrefixes holds the beginnings of the flags that choose the target or the C library.
var abiPrefixes = []string{
	"-m32", "-m64", "-mx32", "-m31", "-mabi=", "-mfloat-abi=", "-mfpu=", "-mcpu=", "-march=armv", "-mthumb", "-marm", "-mbig-endian",
	"-mlittle-endian", "-mlong-double-", "-target", "--target=", "--sysroot", "-isysroot", "-specs", "--specs", "-B",
	"--gcc-toolchain=", "-fno-integrated-as", "-no-integrated-as",
}

// Library is the runtime for one compiler and ABI.
type Library struct {
	dir                         string
	runtime, allocator, imports func() (string, error)
}

// opened holds each Library by its folder, so that its files are read once.
var opened sync.Map

func open(dir string) *Library {
	reader := func(name string) func() (string, error) {
		return sync.OnceValues(func() (string, error) {
			text, err := os.ReadFile(filepath.Join(dir, name))
			return string(text), err
		})
	}
	library, _ := opened.LoadOrStore(dir, &Library{dir, reader("runtime.inc"), reader("allocator.inc"), reader("imports")})
	return library.(*Library)
}

// Sources returns the runtime's files by name, with the templates' helpers and runtime.c, which includes all but the
// allocator.
var Sources = sync.OnceValue(func() map[string]string {
	files := maps.Clone(embedded.Files())
	maps.Copy(files, templates.RuntimeFiles())
	var whole strings.Builder
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if filepath.Ext(name) == ".c" && name != embedded.Allocator {
			fmt.Fprintf(&whole, "#include %q\n", name)
		}
	}
	files[Whole] = whole.String()
	if files[embedded.Allocator] == "" {
		files[embedded.Allocator] = "\n"
	}
	return files
})

// Whole names the source that is the runtime's one translation unit.
const Whole = "whole-runtime.c"

var sourcesKey = sync.OnceValue(func() string {
	parts := append([]string{bare.Runtime}, bareFlags...)
	for _, name := range slices.Sorted(maps.Keys(Sources())) {
		parts = append(parts, name, Sources()[name])
	}
	return toolcache.Key(parts...)
})

// For returns the runtime that suits a source's compiler and flags. The data folder holds it where the user has no
// cache folder.
func For(ctx context.Context, source preproc.Source, dataDir string) (*Library, error) {
	abi := cflags.Parse(source.AllFlags()).Anchored(source.Dir).Without(func(a cflags.Argument) bool {
		return !slices.ContainsFunc(abiPrefixes, func(prefix string) bool { return strings.HasPrefix(a.Option, prefix) })
	})
	// Words such as the cc of "zig cc" belong to the command.
	end := 1 + len(cflags.Parse(source.Compiler[1:]).Words(cflags.Input))
	command := slices.Concat(source.Compiler[:end], abi.All())
	command[0] = fspath.Program(source.Dir, command[0])
	key := toolcache.Key(slices.Concat(command[1:], compileFlags, []string{toolcache.ProgramStamp(command[0]), sourcesKey()})...)
	dir, err := toolcache.Entry(cacheKind, key, filepath.Join(dataDir, "cache"), func(dir string) error {
		return maker{ctx, command, dir}.all()
	})
	return open(dir), err
}

// RuntimeText returns the runtime as a top-level asm statement.
func (l *Library) RuntimeText() (string, error) { return l.runtime() }

// StrictRuntimeText is RuntimeText for an object that may outlive this version of bist. Linked with an object of
// another version, whose runtime it would misuse, it fails with a symbol that says what to do.
func (l *Library) StrictRuntimeText() (string, error) {
	text, err := l.runtime()
	if !strings.Contains(text, versionSymbol()) { // on bare metal, where the symbol would cost RAM
		return text, err
	}
	text, demand := strict(text)
	return text + asC(demand), err
}

// strict returns the runtime with its version firmly defined, and the assembly that demands that version.
func strict(runtime string) (offer, demand string) {
	return strings.Replace(runtime, ".weak "+versionSymbol(), ".globl "+versionSymbol(), 1),
		".pushsection .data\n.balign 8\n.dc.a " + versionSymbol() + "\n.popsection\n"
}

// CanGraft reports whether the runtime is at hand for Graft.
func (l *Library) CanGraft() bool {
	_, err := os.Stat(filepath.Join(l.dir, "graft.o"))
	return err == nil
}

// Graft gives an object file what StrictRuntimeText would have given it, or fails with ErrUnusual.
func (l *Library) Graft(path string) error {
	object, err := os.ReadFile(path)
	runtime, unread := os.ReadFile(filepath.Join(l.dir, "graft.o"))
	// Whatever happens next, make must not find an object that lacks the runtime.
	if err := errors.Join(err, unread, os.Remove(path)); err != nil {
		return err
	}
	if object, err = graft(object, runtime); err != nil {
		return err
	}
	return atomicfile.Write(path, object, 0o666)
}

func versionSymbol() string { return "bist_has_changed_so_build_again_from_clean_" + sourcesKey()[:8] }

// AllocatorText returns the allocator as a top-level asm statement.
func (l *Library) AllocatorText() (string, error) { return l.allocator() }

// Imports returns the names that the runtime and the allocator take from the C library, or define in its stead.
func (l *Library) Imports() ([]string, error) {
	text, err := l.imports()
	return strings.Fields(text), err
}

// LinkArguments returns a link's arguments with the runtime among them, and with the allocator if asked.
func (l *Library) LinkArguments(arguments []string, allocator bool) []string {
	if allocator {
		arguments = append(arguments, filepath.Join(l.dir, "wants-malloc.o"), filepath.Join(l.dir, "allocator.a"))
	}
	return append(arguments, filepath.Join(l.dir, "runtime.a"))
}
