package runtimelib

import (
	"debug/elf"
	"errors"
	"fmt"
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
