package runtimelib

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// statement is a label, a directive or an instruction.
type statement struct {
	label          bool
	name, operands string
}

var (
	labelPattern = regexp.MustCompile(`^([\w.$]+):\s*`)
	// A statement runs to a semicolon that is not in a string.
	statementPattern = regexp.MustCompile(`(?:"(?:\\.|[^"\\])*"|[^;"])+`)
	// A word after % or @ is a register, a relocation or a type, but never a symbol.
	wordPattern = regexp.MustCompile(`"(?:\\.|[^"\\])*"|[%@]?[\w.][\w.$]*`)
)

// aboutTheFile holds the directives that speak for a whole file, and so belong to the file that includes ours.
var aboutTheFile = []string{
	".file", ".ident", ".addrsig", ".addrsig_sym", ".arch", ".cpu", ".eabi_attribute", ".attribute", ".cfi_sections",
	".gnu_attribute", ".abiversion",
}

func parseAssembly(text string) []statement {
	var statements []statement
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line == "" || strings.ContainsRune("#@/", rune(line[0])) {
			continue
		}
		for _, part := range statementPattern.FindAllString(line, -1) {
			part = strings.TrimSpace(part)
			for label := labelPattern.FindStringSubmatch(part); label != nil; label = labelPattern.FindStringSubmatch(part) {
				statements = append(statements, statement{label: true, name: label[1]})
				part = part[len(label[0]):]
			}
			if words := strings.Fields(part); len(words) > 0 && !slices.Contains(aboutTheFile, words[0]) {
				statements = append(statements, statement{name: words[0], operands: strings.TrimSpace(part[len(words[0]):])})
			}
		}
	}
	return statements
}

func (s statement) arguments() []string {
	arguments := strings.Split(s.operands, ",")
	for i := range arguments {
		arguments[i] = strings.TrimSpace(arguments[i])
	}
	return arguments
}

func definedNames(statements []statement) map[string]bool {
	names := map[string]bool{}
	for _, s := range statements {
		name := s.name
		switch {
		case name == ".comm" || name == ".lcomm" || name == ".set" || name == ".equ":
			name = s.arguments()[0]
		case !s.label && !strings.HasPrefix(s.operands, "="), name[0] >= '0' && name[0] <= '9':
			continue
		}
		names[name] = true
	}
	return names
}

// privateNames gives a new name to each symbol that could meet one of the including file's: the local ones, and the
// compiler's own helpers (such as __x86.get_pc_thunk.bx), which have a dot in their names.
func privateNames(statements []statement, prefix string) map[string]string {
	names := map[string]string{}
	for name := range definedNames(statements) {
		if rest, temporary := strings.CutPrefix(name, ".L"); temporary {
			names[name] = ".L" + prefix + rest
		} else {
			names[name] = prefix + "." + name
		}
	}
	for _, s := range statements {
		if s.name == ".globl" || s.name == ".global" || s.name == ".weak" {
			for _, name := range s.arguments() {
				if !strings.Contains(name, ".") {
					delete(names, name)
				}
			}
		}
	}
	return names
}

// groupWriter writes assembly with all of its sections in one COMDAT group.
type groupWriter struct {
	strings.Builder
	group    string
	defined  map[string]bool
	sections map[string]string // compilers give a section's attributes only once
	skipping bool              // within a GNU note, which speaks for the whole file
}

// inGroup rewrites a compiler's assembly so that it can stand at the top level of any C file, any number of times
// in a program: the linker keeps one copy of the group.
//
//	.text               .section .text.bist_runtime,"axG",%progbits,bist_runtime,comdat
//	.globl f            .weak f
//	f: call helper      f: call bist_runtime.helper
//	.L3: ret            .Lbist_runtime3: ret
func inGroup(assembly, group string) string {
	statements := parseAssembly(assembly)
	names := privateNames(statements, group)
	rename := func(word string) string { return cmp.Or(names[word], word) }
	w := &groupWriter{group: group, defined: definedNames(statements), sections: map[string]string{}}
	// Link-time optimization joins the top-level assembly of many files into one.
	fmt.Fprintf(w, ".ifndef .L%s_here\n", group)
	w.section(".pushsection", []string{".text"})
	fmt.Fprintf(w, ".L%s_here:\n", group)
	for _, s := range statements {
		switch s.name {
		case ".text", ".data", ".bss":
			w.section(".section", []string{s.name})
		case ".section", ".pushsection":
			w.section(s.name, s.arguments())
		default:
			if s.operands = wordPattern.ReplaceAllStringFunc(s.operands, rename); s.label || strings.HasPrefix(s.operands, "=") {
				s.name = rename(s.name)
			}
			w.statement(s)
		}
	}
	w.WriteString(".popsection\n.endif\n")
	return w.String()
}

func (w *groupWriter) statement(s statement) {
	switch {
	case w.skipping || s.name == ".local":
	case s.label:
		w.WriteString(s.name + ":\n")
	case s.name == ".comm" || s.name == ".lcomm":
		arguments := append(s.arguments(), "16")
		w.section(".pushsection", []string{".bss"})
		fmt.Fprintf(w, ".balign %s\n%s:\n.zero %s\n.popsection\n", arguments[2], arguments[0], arguments[1])
	// Compilers also declare the helpers that they call, and a weak reference would draw none of them from libgcc.
	case (s.name == ".globl" || s.name == ".global") && (w.defined[s.operands] || strings.HasPrefix(s.operands, w.group+".")):
		w.WriteString(".weak " + s.operands + "\n")
	default:
		w.WriteString(strings.TrimSpace(s.name+" "+s.operands) + "\n")
	}
}

func (w *groupWriter) section(directive string, arguments []string) {
	name := strings.Trim(arguments[0], `"`)
	if w.skipping = strings.HasPrefix(strings.ToLower(name), ".note.gnu"); w.skipping {
		return
	}
	if w.sections[name] == "" {
		w.sections[name] = w.describe(name, arguments[1:])
	}
	fmt.Fprintf(w, "%s %s\n", directive, w.sections[name])
}

// describe spells a section out in full, in the group. The compiler's attributes are: flags, type, entry size.
func (w *groupWriter) describe(name string, attributes []string) string {
	flags, kind, entrySize := "aw", "progbits", ""
	base, _, _ := strings.Cut(strings.TrimPrefix(name, "."), ".")
	switch base {
	case "text":
		flags = "ax"
	case "rodata":
		flags = "a"
	case "bss", "tbss":
		kind = "nobits"
	case "init_array", "fini_array", "preinit_array":
		kind = base
	}
	if len(attributes) > 0 {
		flags = strings.ReplaceAll(strings.Trim(attributes[0], `"`), "G", "")
	}
	if len(attributes) > 1 {
		kind = strings.Trim(attributes[1], `@%"`)
	}
	if len(attributes) > 2 && strings.Contains(flags, "M") {
		entrySize = "," + attributes[2]
	}
	// The including file may use the plain name; but the linker reads meaning into the names of other sections.
	if slices.Contains([]string{"text", "rodata", "data", "bss", "tdata", "tbss"}, base) {
		name += "." + w.group
	}
	return fmt.Sprintf(`%s,"%sG",%%%s%s,%s,comdat`, name, flags, kind, entrySize, w.group)
}

// asC wraps assembly in a top-level asm statement. The file around it may have been compiled with -masm=intel.
func asC(assembly string) string {
	escaper := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "?", `\?`, "\n", `\n`)
	var text strings.Builder
	text.WriteString("__asm__(\n" + underIntelSyntax(".att_syntax"))
	for lines := range slices.Chunk(slices.Collect(strings.Lines(assembly)), 64) {
		text.WriteString(`"` + escaper.Replace(strings.Join(lines, "")) + "\"\n")
	}
	return text.String() + underIntelSyntax(".intel_syntax noprefix") + ");\n"
}

func underIntelSyntax(directive string) string {
	return "#ifdef BIST_INTEL_SYNTAX\n\"" + directive + "\\n\"\n#endif\n"
}
