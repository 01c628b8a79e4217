package search

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"unsafe"

	"bist/testgen/suite"
)

// The engine and the suite's header compile without warnings, and Go sees the shared file as C does.
func TestSources(t *testing.T) {
	dir, files := t.TempDir(), Sources()
	files["engine.c"] += fmt.Sprintf(`
_Static_assert(offsetof(struct exchange, given) == %d && offsetof(struct exchange, slots) == %d, "exchange");
_Static_assert(sizeof(struct slot_state) == %d && sizeof(struct node) == %d, "parts");
`, unsafe.Offsetof(shared{}.given), unsafe.Sizeof(shared{}), unsafe.Sizeof(slotState{}), nodeSize)
	files["header.c"] = strings.ReplaceAll(suite.Header(), "#pragma GCC system_header", "")
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("gcc", "-D_GNU_SOURCE", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", "engine.c", "header.c")
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
