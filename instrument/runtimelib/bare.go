package runtimelib

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"bist/runtime/embedded/bare"
)

var bareFlags = []string{"-std=gnu11", "-Os", "-g0", "-ffreestanding", "-fno-common", "-fvisibility=hidden", "-fno-verbose-asm", "-w"}

func (m maker) targetsBareMetal() (bool, error) {
	defines, err := m.run("-dM", "-E", "-x", "c", os.DevNull)
	return bare.IsTarget(func(name string) string {
		_, rest, _ := strings.Cut(defines, "#define "+name+" ")
		body, _, _ := strings.Cut(rest, "\n")
		return body
	}), err
}

// bareMetal fills an entry with the runtime for microcontrollers, whose allocator is empty.
func (m maker) bareMetal() error {
	if err := m.write("runtime.c", bare.Runtime); err != nil {
		return err
	}
	assembly, err := m.run(append([]string{"-S", "-o", "-", "runtime.c"}, bareFlags...)...)
	if err != nil {
		return err
	}
	assembly = inGroup(assembly, runtimeGroup)
	if err := cmp.Or(m.write("runtime.s", assembly), m.write("wants-malloc.s", "")); err != nil {
		return err
	}
	if _, err := m.run("-c", "runtime.s", "wants-malloc.s"); err != nil {
		return err
	}
	path := filepath.Join(m.dir, "runtime.o")
	defined, _, err := Symbols(path)
	object, unread := os.ReadFile(path)
	return cmp.Or(err, unread, m.write("runtime.a", string(archive("bist-runtime.o", object, defined))),
		m.write("runtime.inc", asC(assembly)), m.write("allocator.inc", ""), m.write("allocator.a", archiveMagic), m.write("imports", ""))
}
