// Package embedded holds the C runtime, which is compiled into every test-mode program.
package embedded

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"bist/internal/finding"
	"bist/runtime/rundata"
)

//go:embed c
var sources embed.FS

// Files returns the runtime's sources by name. Every .c file but Allocator belongs to one translation unit.
// The map is shared.
var Files = sync.OnceValue(func() map[string]string {
	files := Read(sources)
	files["rules.h"] = rulesHeader() + rundata.WordingHeader()
	return files
})

// Read returns the files of an embedded folder named c, by name.
func Read(folder embed.FS) map[string]string {
	files := map[string]string{}
	entries, _ := folder.ReadDir("c")
	for _, entry := range entries {
		text, _ := folder.ReadFile("c/" + entry.Name())
		files[entry.Name()] = string(text)
	}
	return files
}

// Allocator is the file that defines malloc and its kin. It is linked into executables only.
const Allocator = "allocator.c"

func rulesHeader() string {
	var names, table strings.Builder
	for _, info := range finding.Rules {
		fmt.Fprintf(&names, "    BIST_RULE_%s,\n", strings.ToUpper(strings.ReplaceAll(string(info.Rule), "-", "_")))
		fmt.Fprintf(&table, " {%q, %t},", info.Rule, info.Severity == finding.Error)
	}
	return fmt.Sprintf("enum bist_rule {\n%s};\n#define BIST_RULE_TABLE%s\n", &names, &table)
}
