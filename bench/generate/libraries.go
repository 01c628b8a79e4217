package main

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"bist/bench/debian"
	"bist/report"
)

//go:embed harnesses
var harnesses embed.FS

type library struct {
	name    string // of Debian's source package
	sources []string
	flags   []string
	plants  []plant
}

// plant is a fault, made by changing the first place that has some text. Its finding matches `shows`.
type plant struct{ file, from, to, shows string }

var libraries = []library{
	{"cjson", []string{"cJSON.c"}, nil, []plant{
		{"cJSON.c", "strlen(valuestring) <= strlen(object->valuestring)", "strlen(valuestring) <= strlen(object->valuestring) + 1", `strcpy writes .*valuestring`},
		{"cJSON.c", "    if (node)\n", "    if (1)\n", `memset .*'node', which is null`},
		{"cJSON.c", "unsigned char number_buffer[26]", "unsigned char number_buffer[22]", `sprintf .*number_buffer`},
		{"cJSON.c", `can_read(input_buffer, 5) && (strncmp((const char*)buffer_at_offset(input_buffer), "false"`,
			`can_read(input_buffer, 2) && (strncmp((const char*)buffer_at_offset(input_buffer), "false"`, `strncmp reads`},
		{"cJSON.c", "if (number >= INT_MAX)", "if (number >= 1e12)", `'number' is .* does not fit in int`},
		{"cJSON.c", "escape_characters += 5;", "escape_characters += 3;", `sprintf .*output_pointer|'output\[`},
	}},
	{"zlib", strings.Fields("adler32.c compress.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c uncompr.c zutil.c"), []string{"-DHAVE_HIDDEN"}, []plant{
		{"inflate.c", "if (copy > have) copy = have;\n                if (copy > left) copy = left;", "\n                if (copy > left) copy = left;", `inflate.c.*memcpy`},
		{"deflate.c", "level < 0 || level > 9 ||", "level < 0 || level > 10 ||", `configuration_table`},
	}},
	{"bzip2", strings.Fields("blocksort.c bzlib.c compress.c crctable.c decompress.c huffman.c randtable.c"), nil, []plant{
		{"decompress.c", "nGroups < 2 || nGroups > BZ_N_GROUPS", "nGroups < 2", `decompress.c.*index 6 `},
		{"bzlib.c", "   if (s == NULL) return BZ_MEM_ERROR;\n", "\n", `bzlib.c.*'s' is null`},
	}},
}

// workspace is a scratch copy of a library's sources and headers.
type workspace struct {
	library
	dir string
}

func (l library) open() (*workspace, error) {
	source, err := debian.Source(l.name)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(scratch, l.name)
	files, _ := filepath.Glob(filepath.Join(source, "*.h"))
	for _, name := range l.sources {
		files = append(files, filepath.Join(source, name))
	}
	for _, file := range files {
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr, os.WriteFile(filepath.Join(dir, filepath.Base(file)), text, 0o666))
	}
	harness, _ := harnesses.ReadFile("harnesses/" + l.name + ".c")
	return &workspace{l, dir}, errors.Join(err, os.WriteFile(filepath.Join(dir, "harness.c"), harness, 0o666))
}

// run returns a command's output. Status 1, which says that something was found, is no error.
func (w *workspace) run(words ...string) (output string, found bool, err error) {
	command := exec.Command(words[0], words[1:]...)
	command.Dir = w.dir
	text, err := command.CombinedOutput()
	if found = command.ProcessState != nil && command.ProcessState.ExitCode() == 1; err != nil && !found {
		return string(text), false, fmt.Errorf("%s: %w\n%s", words[0], err, text)
	}
	return string(text), found, nil
}

func (w *workspace) generate(more ...string) (string, error) {
	output, _, err := w.run(slices.Concat([]string{*bist, "gen", "-j1"}, w.flags, w.sources, more)...)
	return output, err
}

type fileCoverage struct {
	File   string
	Totals map[string]report.Tally
	Lines  []struct{ Line, Hits int }
}

// coverage returns that of the library's own sources.
func (w *workspace) coverage() (files []fileCoverage, branches report.Tally, err error) {
	if _, _, err = w.run(*bist, "report", "--format", "json", "-o", "report.json"); err != nil {
		return nil, branches, err
	}
	var whole struct{ Files []fileCoverage }
	text, err := os.ReadFile(filepath.Join(w.dir, "report.json"))
	err = errors.Join(err, json.Unmarshal(text, &whole))
	for _, file := range whole.Files {
		if slices.Contains(w.sources, file.File) {
			files = append(files, file)
			branches.Covered += file.Totals["branches"].Covered
			branches.Total += file.Totals["branches"].Total
		}
	}
	return files, branches, err
}
