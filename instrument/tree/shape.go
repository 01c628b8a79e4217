package tree

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"bist/instrument"
	"bist/instrument/runtimelib"
	"bist/instrument/testmode"
	"bist/internal/atomicfile"
	"bist/internal/toolcache"
	"bist/preproc/cflags"
)

const (
	// sideFolder holds the text that people need not read: expanded headers, guards, the runtime.
	sideFolder = "bist-side"
	// heapSide defines ownMalloc if the tree has an allocator of its own.
	heapSide  = "heap.inc"
	ownMalloc = "BIST_OWN_MALLOC"

	byteOrderMark = "\ufeff"
	// A C++ compiler gets the original, and so does bist's own preprocessing.
	testModeBuild = "defined BIST_TEST && !defined __BIST__ && !defined __cplusplus"
	// So do other files that include this one.
	testModeCondition = testModeBuild + " && __INCLUDE_LEVEL__ == 0"
)

// sides writes side files, each named by its content.
type sides struct {
	dir     string
	written sync.Map // name → func() error
}

func (s *sides) add(kind, text string) (name string, err error) {
	name = kind + "-" + toolcache.Key(text)[:16] + ".inc"
	write, _ := s.written.LoadOrStore(name, sync.OnceValue(func() error {
		if path := filepath.Join(s.dir, name); stampOf(path).Size != int64(len(text)) || text == "" {
			return atomicfile.WriteStrings(path, 0o666, text)
		}
		return nil
	}))
	return name, write.(func() error)()
}

// shaper makes the file that stands for one source.
type shaper struct {
	sides   *sides
	toSides string // the side folder as the file names it
	recode  func(string) string
	parts   []string
	used    []string // side files
	err     error
}

func (s *shaper) include(kind, text string) {
	name, err := s.sides.add(kind, s.recode(text))
	if err != nil {
		s.err = err
	}
	s.used = append(s.used, name)
	s.parts = append(s.parts, `#include "`+s.toSides+name+"\"\n")
}

func (s *shaper) includeRead(kind string, read func() (string, error)) {
	if text, err := read(); err != nil {
		s.err = err
	} else {
		s.include(kind, text)
	}
}

// shape returns a source's file in the tree, and the side files that it needs. The compiler allows its extensions in
// a system header, and only an included file can be one, so the file includes itself.
func shape(text *testmode.Text, library *runtimelib.Library, all *sides, path string, allocator bool) (parts, used []string, err error) {
	toSides, err := filepath.Rel(filepath.Dir(path), all.dir)
	if err != nil {
		return nil, nil, err
	}
	s := &shaper{sides: all, toSides: toSides + "/", recode: func(text string) string { return text }}
	if cflags.Parse(text.Source.Flags).Has("-finput-charset=") {
		s.recode = withUniversalNames
	}
	name := filepath.Base(path)
	if strings.ContainsAny(name, "\"\\\n\r") || strings.Contains(name, "??") {
		// No #include can name this file, so its text goes aside too.
		s.toSides = ""
		s.body(text, library, allocator)
		body := strings.Join(s.parts, "")
		s.parts, s.toSides = nil, toSides+"/"
		s.include("text", body)
	} else {
		s.parts = []string{"#define BIST_SELF\n#include \"" + name + "\"\n#elif defined BIST_SELF\n#undef BIST_SELF\n"}
		s.body(text, library, allocator)
	}
	return around(string(text.Unit.Files[0].Text), testModeCondition, s.parts...), s.used, s.err
}

func (s *shaper) body(text *testmode.Text, library *runtimelib.Library, allocator bool) {
	imports, err := library.Imports()
	s.err = err
	s.parts = append(s.parts, "#pragma GCC system_header\n")
	s.include("guard", guard(text)+text.Opening(imports))
	s.parts = append(s.parts, "#ifndef "+refused+"\n")
	s.include("prelude", instrument.Prelude())
	for segments := text.Output.Segments; len(segments) > 0; {
		own := segments[0].Own
		var run []string
		for ; len(segments) > 0 && segments[0].Own == own; segments = segments[1:] {
			run = append(run, segments[0].Text)
		}
		if own {
			s.parts = append(s.parts, s.recode(strings.Join(run, "")))
		} else {
			s.include("headers", strings.Join(run, ""))
		}
	}
	s.includeRead("runtime", library.RuntimeText)
	if allocator {
		s.parts = append(s.parts, `#include "`+s.toSides+heapSide+"\"\n#ifndef "+ownMalloc+"\n")
		s.includeRead("allocator", library.AllocatorText)
		s.parts = append(s.parts, "#endif\n")
	}
	s.parts = append(s.parts, "#endif\n")
}

// around returns a file that is the original, with its own __FILE__ and __LINE__, unless a condition holds.
func around(original, condition string, instead ...string) []string {
	original, marked := strings.CutPrefix(original, byteOrderMark)
	opening := testmode.Mark + "; edit the source, not this file. The original follows the test-mode text. */\n"
	if marked {
		opening = byteOrderMark + opening
	}
	// The blank line ends the original even if its last line is continued.
	return slices.Concat([]string{opening, "#if ", condition, "\n"}, instead, []string{"#else\n#line 1\n", original, "\n\n#endif\n"})
}

// withUniversalNames spells text in ASCII, which a compiler that recodes its input will not change a second time.
func withUniversalNames(text string) string {
	var ascii strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			ascii.WriteRune(r)
		} else {
			fmt.Fprintf(&ascii, `\U%08X`, r)
		}
	}
	return ascii.String()
}
