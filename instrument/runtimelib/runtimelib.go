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
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"bist/internal/atomicfile"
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
	files := embedded.Files()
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
	abi := cflags.Parse(slices.Concat(source.Compiler[1:], source.Flags)).Anchored(source.Dir).Without(func(a cflags.Argument) bool {
		return !slices.ContainsFunc(abiPrefixes, func(prefix string) bool { return strings.HasPrefix(a.Option, prefix) })
	})
	// Words such as the cc of "zig cc" belong to the command.
	end := 1 + len(cflags.Parse(source.Compiler[1:]).Words(cflags.Input))
	command := slices.Concat(source.Compiler[:end], abi.All())
	if strings.Contains(command[0], "/") && !filepath.IsAbs(command[0]) {
		command[0] = filepath.Join(source.Dir, command[0])
	}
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

// maker fills a cache entry.
type maker struct {
	ctx      context.Context
	compiler []string
	dir      string
}

func (m maker) all() error {
	if isBare, err := m.targetsBareMetal(); err != nil {
		return err
	} else if isBare {
		return m.bareMetal()
	}
	if err := os.Mkdir(filepath.Join(m.dir, "src"), 0o777); err != nil {
		return err
	}
	for name, text := range Sources() {
		if err := m.write(filepath.Join("src", name), text); err != nil {
			return err
		}
	}
	var runtimeImports, allocatorImports []string
	var group errgroup.Group
	group.Go(func() (err error) {
		runtimeImports, err = m.part("runtime", Whole, runtimeGroup, runtimeGroup)
		return err
	})
	group.Go(func() (err error) {
		// An object that has lost its allocator still has the group, which would displace the archive's.
		allocatorImports, err = m.part("allocator", embedded.Allocator, allocatorGroup, allocatorGroup+"_last")
		if err != nil {
			return err
		}
		// The C library's own blocks are to be ours too. The linker's -u would ask for malloc from the start, and
		// could draw a member from one of the user's archives that a plain link leaves alone.
		return m.assemble("wants-malloc", ".data\n.dc.a malloc\n")
	})
	if err := group.Wait(); err != nil {
		return err
	}
	return m.write("imports", strings.Join(slices.Concat(runtimeImports, allocatorImports), "\n"))
}

// part makes NAME.inc and NAME.a from a source, each in its group, and returns the C library's names in it.
func (m maker) part(name, source, group, archiveGroup string) ([]string, error) {
	assembly, err := m.run(slices.Concat(compileFlags, []string{"-S", "-o", "-", "-x", "c", filepath.Join("src", source)})...)
	if err != nil {
		return nil, err
	}
	if group == runtimeGroup {
		assembly += fmt.Sprintf(".section .rodata\n.globl %s\n.hidden %[1]s\n%[1]s:\n.byte 0\n", versionSymbol())
	}
	grouped := inGroup(assembly, group)
	if err := m.write(name+".inc", asC(grouped)); err != nil {
		return nil, err
	}
	if err := m.assemble(name, inGroup(assembly, archiveGroup)); err != nil {
		return nil, err
	}
	path := filepath.Join(m.dir, name+".o")
	defined, needed, err := Symbols(path)
	if err != nil {
		return nil, err
	}
	object, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if _, unusual := readRelocatable(object); unusual == nil && group == runtimeGroup {
		offer, demand := strict(grouped)
		if err := m.assemble("graft", offer+demand); err != nil {
			return nil, err
		}
	}
	// A program that has a malloc of its own must not draw ours in by calling another of the family.
	offered := defined
	if slices.Contains(defined, "malloc") {
		offered = []string{"malloc"}
	}
	foreign := slices.DeleteFunc(slices.Concat(defined, needed), func(name string) bool { return strings.HasPrefix(name, "bist_") })
	return foreign, m.write(name+".a", string(archive("bist-"+name[:7]+".o", object, offered)))
}

func (m maker) assemble(name, assembly string) error {
	if err := m.write(name+".s", assembly+".section .note.GNU-stack,\"\",%progbits\n"); err != nil {
		return err
	}
	_, err := m.run("-c", name+".s", "-o", name+".o")
	return err
}

func (m maker) write(name, text string) error {
	return os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o666)
}

func (m maker) run(arguments ...string) (string, error) {
	command := exec.CommandContext(m.ctx, m.compiler[0], slices.Concat(m.compiler[1:], arguments)...)
	var messages strings.Builder
	command.Dir, command.Stderr = m.dir, &messages
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("cannot compile bist's runtime with %s: %w\n%s", strings.Join(m.compiler, " "), err, &messages)
	}
	return string(output), nil
}
