package runtimelib

// To assemble the runtime takes longer than to compile a small file. So where the object format is known, the runtime
// is assembled once, and its sections and symbols are grafted onto each object.

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
)

// ErrUnusual says that an object has a form which cannot take a graft.
var ErrUnusual = errors.New("the object is not plain 64-bit ELF")

var order = binary.LittleEndian

// llvmAddressTable is SHT_LLVM_ADDRSIG, which lists the symbols whose addresses matter.
const llvmAddressTable = 0x6fff4c03

type section struct {
	elf.Section64
	content []byte
}

// relocatable is an object file for x86-64 or AArch64.
type relocatable struct {
	header   elf.Header64
	sections []*section
	table    int // the section of symbols
	symbols  []elf.Sym64
}

func readRelocatable(file []byte) (*relocatable, error) {
	r := &relocatable{}
	_, err := binary.Decode(file, order, &r.header)
	if h := &r.header; err != nil || !bytes.HasPrefix(file, []byte(elf.ELFMAG+"\x02\x01")) || elf.Type(h.Type) != elf.ET_REL ||
		elf.Machine(h.Machine) != elf.EM_X86_64 && elf.Machine(h.Machine) != elf.EM_AARCH64 || h.Shoff > uint64(len(file)) {
		return nil, ErrUnusual
	}
	headers := make([]elf.Section64, r.header.Shnum)
	if _, err := binary.Decode(file[r.header.Shoff:], order, headers); err != nil {
		return nil, ErrUnusual
	}
	for i, header := range headers {
		s := &section{Section64: header}
		if elf.SectionType(s.Type) != elf.SHT_NOBITS {
			s.content = slices.Clip(file[s.Off:][:s.Size])
		}
		if elf.SectionType(s.Type) == elf.SHT_SYMTAB {
			r.table, r.symbols = i, make([]elf.Sym64, s.Size/elf.Sym64Size)
			_, err = binary.Decode(s.content, order, r.symbols)
		}
		r.sections = append(r.sections, s)
	}
	if err != nil || r.table == 0 {
		return nil, ErrUnusual
	}
	return r, nil
}

func (r *relocatable) sectionNames() *section { return r.sections[r.header.Shstrndx] }
func (r *relocatable) symbolNames() *section  { return r.sections[r.sections[r.table].Link] }

func (s *section) stringAt(offset uint32) string {
	text, _, _ := bytes.Cut(s.content[offset:], []byte{0})
	return string(text)
}

// extend appends to a section, and returns where the new part starts.
func (s *section) extend(content []byte) uint32 {
	s.content = append(s.content, content...)
	return uint32(len(s.content) - len(content))
}

func (r *relocatable) encode() []byte {
	r.sections[r.table].content, _ = binary.Append(nil, order, r.symbols)
	size := int(r.header.Ehsize)
	for _, s := range r.sections {
		size += len(s.content) + 16 + int(r.header.Shentsize)
	}
	file := make([]byte, r.header.Ehsize, size)
	headers := make([]elf.Section64, 1, len(r.sections))
	for _, s := range r.sections[1:] {
		file = append(file, make([]byte, -len(file)&int(min(max(s.Addralign, 1), 16)-1))...)
		if s.Off = uint64(len(file)); elf.SectionType(s.Type) != elf.SHT_NOBITS {
			s.Size = uint64(len(s.content))
		}
		file, headers = append(file, s.content...), append(headers, s.Section64)
	}
	file = append(file, make([]byte, -len(file)&7)...)
	r.header.Shoff, r.header.Shnum = uint64(len(file)), uint16(len(headers))
	_, _ = binary.Encode(file, order, r.header)
	file, _ = binary.Append(file, order, headers)
	return file
}

// graft returns the host's object file with the guest's code and data in it, as if they had been assembled together.
func graft(hostFile, guestFile []byte) ([]byte, error) {
	host, err := readRelocatable(hostFile)
	guest, unread := readRelocatable(guestFile)
	if err != nil || unread != nil || host.header.Machine != guest.header.Machine ||
		len(host.sections)+len(guest.sections) >= int(elf.SHN_LORESERVE) {
		return nil, ErrUnusual
	}
	places := host.placesFor(guest)
	hostNumbers, guestNumbers := host.takeSymbols(guest, places)
	if !host.renumber(hostNumbers) || !guest.renumber(guestNumbers) {
		return nil, ErrUnusual
	}
	host.takeSections(guest, places)
	return host.encode(), nil
}

// placesFor gives each of the guest's sections its index in the host, or 0 if it speaks for the guest's file alone.
func (r *relocatable) placesFor(guest *relocatable) []uint32 {
	places, next := make([]uint32, len(guest.sections)), uint32(len(r.sections))
	for i, s := range guest.sections {
		switch name := guest.sectionNames().stringAt(s.Name); name {
		case ".eh_frame", ".rela.eh_frame": // linkers expect one in a file
			if own := slices.IndexFunc(r.sections, func(s *section) bool { return r.sectionNames().stringAt(s.Name) == name }); own > 0 {
				places[i] = uint32(own)
				continue
			}
		case ".data", ".rela.data":
		default:
			if elf.SectionType(s.Type) != elf.SHT_GROUP && elf.SectionFlag(s.Flags)&elf.SHF_GROUP == 0 {
				continue
			}
		}
		places[i] = next
		next++
	}
	return places
}

// takeSymbols joins the guest's symbols to the host's, the local ones first, and returns the new numbers of both.
func (r *relocatable) takeSymbols(guest *relocatable, places []uint32) (hostNumbers, guestNumbers []uint32) {
	table, names := r.sections[r.table], r.symbolNames()
	nameShift := names.extend(guest.symbolNames().content)
	moved := func(s elf.Sym64) elf.Sym64 {
		if s.Name != 0 {
			s.Name += nameShift
		}
		if int(s.Shndx) < len(places) {
			s.Shndx = uint16(places[s.Shndx])
		}
		return s
	}
	globals, guestLocals := r.symbols[table.Info:], guest.sections[guest.table].Info
	r.symbols = append(make([]elf.Sym64, 0, len(r.symbols)+len(guest.symbols)), r.symbols[:table.Info]...)
	for i := range table.Info {
		hostNumbers = append(hostNumbers, i)
	}
	guestNumbers = make([]uint32, len(guest.symbols))
	for i, s := range guest.symbols[:guestLocals] {
		if s = moved(s); int(s.Shndx) >= len(r.sections) {
			guestNumbers[i], r.symbols = uint32(len(r.symbols)), append(r.symbols, s)
		}
	}
	table.Info = uint32(len(r.symbols))
	byName := map[string]uint32{}
	for _, s := range globals {
		byName[names.stringAt(s.Name)] = uint32(len(r.symbols))
		hostNumbers, r.symbols = append(hostNumbers, uint32(len(r.symbols))), append(r.symbols, s)
	}
	for i := guestLocals; i < uint32(len(guest.symbols)); i++ {
		s := moved(guest.symbols[i])
		number, known := byName[names.stringAt(s.Name)]
		if !known {
			number, r.symbols = uint32(len(r.symbols)), append(r.symbols, s)
		} else if own := &r.symbols[number]; own.Shndx == 0 && (s.Shndx != 0 || elf.ST_BIND(own.Info) == elf.STB_WEAK) {
			s.Other |= own.Other // the narrower visibility
			*own = s
		}
		guestNumbers[i] = number
	}
	return hostNumbers, guestNumbers
}

// renumber makes the sections that name symbols use their new numbers. It reports whether it knew how.
func (r *relocatable) renumber(numbers []uint32) bool {
	for _, s := range r.sections {
		if int(s.Link) != r.table {
			continue
		}
		switch elf.SectionType(s.Type) {
		case elf.SHT_RELA, elf.SHT_REL: //nolint:misspell // ELF's own name
			for entry := range slices.Chunk(s.content, int(s.Entsize)) {
				order.PutUint32(entry[12:], numbers[order.Uint32(entry[12:])])
			}
		case elf.SHT_GROUP:
			s.Info = numbers[s.Info]
		case llvmAddressTable:
			var table []byte
			for rest := bytes.NewReader(s.content); rest.Len() > 0; {
				number, _ := binary.ReadUvarint(rest)
				table = binary.AppendUvarint(table, uint64(numbers[number]))
			}
			s.content = table
		default:
			return false
		}
	}
	return true
}

// takeSections puts the guest's sections in their places.
func (r *relocatable) takeSections(guest *relocatable, places []uint32) {
	nameShift := r.sectionNames().extend(guest.sectionNames().content)
	starts := make([]uint32, len(places))
	for i, s := range guest.sections {
		if places[i] == 0 {
			continue
		}
		switch elf.SectionType(s.Type) {
		case elf.SHT_RELA: //nolint:misspell // ELF's own name
			for entry := range slices.Chunk(s.content, int(s.Entsize)) {
				order.PutUint64(entry, order.Uint64(entry)+uint64(starts[s.Info]))
			}
			s.Link, s.Info = uint32(r.table), places[s.Info]
		case elf.SHT_GROUP:
			for member := range slices.Chunk(s.content[4:], 4) {
				order.PutUint32(member, places[order.Uint32(member)])
			}
			s.Link = uint32(r.table)
		}
		if int(places[i]) < len(r.sections) {
			starts[i] = r.sections[places[i]].extend(s.content)
		} else {
			s.Name += nameShift
			r.sections = append(r.sections, s)
		}
	}
}
