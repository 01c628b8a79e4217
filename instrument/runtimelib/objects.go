package runtimelib

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// Symbols returns the external names that an object file defines, and those that it needs.
func Symbols(object string) (defined, needed []string, err error) {
	file, err := elf.Open(object)
	if err != nil {
		return nil, nil, fmt.Errorf("bist needs a compiler that makes ELF objects: %w", err)
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, nil, err
	}
	for _, symbol := range symbols {
		switch {
		case elf.ST_BIND(symbol.Info) == elf.STB_LOCAL:
		case symbol.Section == elf.SHN_UNDEF:
			needed = append(needed, symbol.Name)
		default:
			defined = append(defined, symbol.Name)
		}
	}
	return defined, needed, nil
}

// WithoutAllocator returns a copy of an object file in which the malloc family is undefined again, as it would be
// without bist; or nil if the file is not an object that carries the allocator.
func WithoutAllocator(path string) []byte {
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	ofAllocator := func(section *elf.Section) bool { return strings.HasSuffix(section.Name, "."+allocatorGroup) }
	if file.Type != elf.ET_REL || !slices.ContainsFunc(file.Sections, ofAllocator) {
		return nil
	}
	symbols, err := file.Symbols()
	object, unread := os.ReadFile(path)
	if err != nil || unread != nil {
		return nil
	}
	table := file.SectionByType(elf.SHT_SYMTAB)
	// An entry starts with its name; elf.Sym32 and elf.Sym64 differ in where the binding is.
	bindingAt := map[elf.Class]int{elf.ELFCLASS32: 12, elf.ELFCLASS64: 4}[file.Class]
	used := referenced(file, object, ofAllocator)
	for i, symbol := range symbols {
		if elf.ST_BIND(symbol.Info) != elf.STB_WEAK || int(symbol.Section) >= len(file.Sections) || !ofAllocator(file.Sections[symbol.Section]) {
			continue
		}
		// A name that the program itself does not use must draw nothing from an archive.
		binding := elf.STB_WEAK
		if used[uint32(i+1)] {
			binding = elf.STB_GLOBAL
		}
		entry := object[table.Offset+uint64(i+1)*table.Entsize:][:table.Entsize]
		clear(entry[4:])
		entry[bindingAt] = elf.ST_INFO(binding, elf.STT_NOTYPE)
	}
	return object
}

// referenced returns the indexes of the symbols that an object's relocations name, leaving out some sections.
func referenced(file *elf.File, object []byte, leaveOut func(*elf.Section) bool) map[uint32]bool {
	used := map[uint32]bool{}
	for _, section := range file.Sections {
		if section.Type != elf.SHT_REL && section.Type != elf.SHT_RELA || leaveOut(section) { //nolint:misspell // ELF's own name
			continue
		}
		for entry := range slices.Chunk(object[section.Offset:][:section.FileSize], int(section.Entsize)) {
			if file.Class == elf.ELFCLASS64 {
				used[elf.R_SYM64(file.ByteOrder.Uint64(entry[8:]))] = true
			} else {
				used[elf.R_SYM32(file.ByteOrder.Uint32(entry[4:]))] = true
			}
		}
	}
	return used
}
