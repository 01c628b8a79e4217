package templates

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"bist/runtime/embedded"
)

func TestEffectsAreResolved(t *testing.T) {
	var library *Library
	entry := library.Lookup("__builtin_memcpy")
	if write := entry.Writes[0]; write.At != 0 || write.From != 1 || write.Count.Parameter != 2 || entry.Returns != 0 {
		t.Errorf("memcpy is %+v", entry)
	}
	if format := library.Lookup("snprintf").Format; *format != (Format{Kind: Printf, At: 2, First: 3}) {
		t.Errorf("the format of snprintf is %+v", format)
	}
}

func parseOwn(t *testing.T, text string) (*Library, error) {
	var file struct{ Template Definitions }
	meta, err := toml.Decode(text, &file)
	if err != nil || len(meta.Undecoded()) > 0 {
		t.Fatal(err, meta.Undecoded())
	}
	return New(file.Template)
}

func TestShownEntriesCanBeAProjects(t *testing.T) {
	for _, entry := range (*Library)(nil).Entries() {
		own, err := parseOwn(t, entry.Source())
		if err != nil || !own.Lookup(entry.Name).Own || own.Lookup(entry.Name).Source() != entry.Source() {
			t.Errorf("%s does not come back: %v", entry.Name, err)
		}
	}
}

func TestBuiltInFilesHaveNoUnknownKeys(t *testing.T) {
	files, _ := entryFiles.ReadDir("entries")
	for _, file := range files {
		text, _ := entryFiles.ReadFile("entries/" + file.Name())
		if _, err := parseOwn(t, string(text)); err != nil {
			t.Error(err)
		}
	}
}

func TestFaultyEntriesAreExplained(t *testing.T) {
	const good = "prototype = 'int f(char *to, int n, int (*range)(int))'\n"
	for text, want := range map[string]string{
		``:                                                   `template.f: the prototype must have the form "TYPE f(`,
		`prototype = 'int g(void)'`:                          "must have the form",
		`prototype = 'int f(char *, int)'`:                   "parameter 1 of the prototype needs a type and a name",
		`prototype = 'int f(int a, int a)'`:                  "parameter 2",
		`prototype = 'int f(int a,)'`:                        "parameter 2",
		`prototype = 'int f(int a, ..., int b)'`:             "... must come last",
		"prototype = 'void f()'\nopens = true":               "returns void",
		good + `frees = 'p'`:                                 `frees: there is no parameter "p"`,
		good + `frees = 'n'`:                                 "frees: n is not a pointer",
		good + `printf = 'to'`:                               "must end with ... or a va_list",
		good + `resets = true`:                               "say which pool",
		good + `reads = [{}]`:                                "reads: give either at or string",
		good + `writes = [{at = 'to'}]`:                      "writes: at needs a count or a most",
		good + `writes = [{at = 'to', count = 'n +'}]`:       `"n +" is not an expression`,
		good + `writes = [{at = 'to', count = 'n % 2'}]`:     "only parameters, result",
		good + `writes = [{at = 'to', count = 'length(n)'}]`: "n is not a pointer",
		good + `writes = [{at = 'to', count = 'size'}]`:      `there is no parameter "size"`,
		good + `writes = [{at = 'to', most = 'result'}]`:     "cannot use the result",
		good + `writes = [{string = 'to', from = 'range'}]`:  "from needs a count",
		good + `allocates = {size = '1.5'}`:                  "1.5 is not an integer",
		good + `fails = {result = '-1', errno = 'EBAD'}`:     "errno must be one of EACCES",
	} {
		if _, err := parseOwn(t, "[template.f]\n"+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngives %v, want %q", text, err, want)
		}
	}
}

// A program need not have declared a function, may be C89 or C23, and may have macros of any ordinary name.
func TestWrappersNeedNoHeader(t *testing.T) {
	files := embedded.Files()
	var text strings.Builder
	text.WriteString("# 1 \"wrappers.h\" 3\n" + files["shared.h"] + files["library.h"] + files["checks.h"] + Prelude())
	entries := (*Library)(nil).Entries()
	for _, entry := range entries {
		for _, parameter := range entry.Parameters {
			text.WriteString("#define " + parameter.Name + " @\n")
		}
	}
	text.WriteString("#define result @\n#define most @\n#define mode @\n#define FILE @\n#define size_t @\n")
	for _, entry := range entries {
		text.WriteString(entry.Wrapper(false))
	}
	for _, command := range []string{"gcc -std=c89", "gcc -std=c2x", "clang -std=c89"} {
		words := strings.Fields(command + " -fsyntax-only -Wall -Wextra -Wsystem-headers -Wno-unused-parameter -Werror -Wno-error=unused-function -xc -")
		compiler := exec.Command(words[0], words[1:]...)
		if compiler.Err != nil {
			continue
		}
		compiler.Stdin = strings.NewReader(text.String())
		if output, err := compiler.CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%.3000s", command, err, output)
		}
	}
}
