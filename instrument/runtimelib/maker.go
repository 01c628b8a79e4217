package runtimelib

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"bist/runtime/embedded"
)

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
