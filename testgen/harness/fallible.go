package harness

import (
	"fmt"
	"slices"
	"strings"

	"bist/templates"
	"bist/testgen/ctext"
)

func (u *Unit) findFallible(library *templates.Library) {
	used := map[string]bool{}
	for i := range u.Tokens {
		if t := &u.Tokens[i]; t.Symbol != nil && t.Symbol.System && !u.Files[t.File].System {
			used[t.Symbol.Name] = true
		}
	}
	u.frees = used["free"] && !u.Symbols["free"].Defined
	for _, entry := range library.Entries() {
		s := u.Symbols[entry.Name]
		if entry.Fails == nil || !used[entry.Name] || s == nil || s.Defined || s.Has("asm") || !s.Type.Prototyped ||
			s.Type.Variadic && entry.Name != "open" || entry.Format != nil || slices.Contains(rewrittenByCompilers, entry.Name) {
			continue
		}
		u.fallible = append(u.fallible, entry)
	}
}

// rewrittenByCompilers lists calls that optimizing turns into others, so that they cannot be counted.
var rewrittenByCompilers = []string{"fputs", "fputc", "putc", "getc_unlocked", "putc_unlocked", "getline", "posix_memalign"}

const countedFree = `void bist_real_free(void *p0) __asm__("free");
void bist_counted_free(void *p0) {
    bist_replace_block(p0, 0);
    bist_real_free(p0);
}
`

// StandIns returns the pragmas and the functions by which a test makes the unit's calls fail, and counts its blocks.
func (u *Unit) StandIns() (pragmas string, definitions []string) {
	for _, entry := range u.fallible {
		definitions = append(definitions, u.fallibleText(entry, "", true))
	}
	if u.frees {
		return u.redirections("") + "#pragma redefine_extname free bist_counted_free\n", append(definitions, countedFree)
	}
	return u.redirections(""), definitions
}

// CountsBlocks reports whether the stand-ins see blocks both come and go.
func (u *Unit) CountsBlocks() bool {
	return u.frees && slices.ContainsFunc(u.fallible, func(e *templates.Entry) bool { return e.Allocates != nil })
}

func (u *Unit) redirections(suffix string) string {
	var text strings.Builder
	for _, entry := range u.fallible {
		fmt.Fprintf(&text, "#pragma redefine_extname %s bist_fallible_%[1]s%s\n", entry.Name, suffix)
	}
	return text.String()
}

var errorNumbers = map[string]int{"EIO": 5, "ENOMEM": 12, "EACCES": 13, "EMFILE": 24, "ENOSPC": 28, "ESPIPE": 29}

// fallibleText defines the stand-in for a library function, which asks whether this call is the one to fail.
func (u *Unit) fallibleText(entry *templates.Entry, suffix string, inTest bool) string {
	t := u.Symbols[entry.Name].Type
	var parameters, names []string
	for i, p := range t.Params {
		names = append(names, fmt.Sprint("p", i))
		parameters = append(parameters, strings.Replace(ctext.Erased(p.Type)+" "+names[i], "* ", "*", 1))
	}
	if t.Variadic {
		names, parameters = append(names, "mode"), append(parameters, "int mode")
	}
	stream, spared := "0", ""
	if len(entry.Streams) > 0 {
		// A compiler may turn printf into a write to stdout, and nobody checks those.
		stream = names[entry.Streams[0]]
		if len(entry.Writes) == 0 && u.Symbols["stdout"] != nil {
			spared = stream + " != stdout && "
		}
		if len(entry.Writes) == 0 && u.Symbols["stderr"] != nil {
			spared += stream + " != stderr && "
		}
	}
	fails, call := "bist_fails", fmt.Sprintf("bist_real_%s(%s)", entry.Name, strings.Join(names, ", "))
	if inTest {
		fails = "bist_counts_down"
	}
	if inTest && entry.Allocates != nil && entry.Frees >= 0 {
		call = fmt.Sprintf("bist_replace_block(%s, %s)", names[entry.Frees], call)
	} else if inTest && entry.Allocates != nil {
		call = fmt.Sprintf("bist_replace_block(0, %s)", call)
	}
	result, list := strings.Replace(ctext.Erased(t.Elem)+" ", "* ", "*", 1), strings.Join(parameters, ", ")
	return fmt.Sprintf(`%[1]sbist_real_%[2]s(%[3]s) __asm__("%[2]s");
%[1]sbist_fallible_%[2]s%[4]s(%[3]s) {
    return %[10]s%[5]s(&bist_countdown%[4]s, %[6]d, %[7]s) ? %[8]s : %[9]s;
}
`, result, entry.Name, list, suffix, fails, errorNumbers[entry.Fails.Errno], stream, entry.Fails.Result, call, spared)
}
