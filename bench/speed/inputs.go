package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/bench/debian"
)

// shapeSteps are for a program that is large in one way. gcc shows what that costs without bist.
var shapeSteps = []step{
	{"gcc -O0", "gcc *.c -o plain"}, {"cc -O0", "bist cc *.c -o prog"}, {"", "./prog"}, {"report, html", "bist report --format html"},
	{"instrument", "bist instrument *.c"}, {"check", "bist check *.c"},
}

var inputs = []input{
	{"project", "copies of libyaml, of 10,000 lines each", []int{1, 10}, writeProject, []step{
		{"instrument", "bist instrument . " + projectFlags}, {"instrument, again", "bist instrument . " + projectFlags},
		{"check", "bist check . " + projectFlags}, {"run", "bist run . --stdin input.yaml " + projectFlags},
		{"report", "bist report"}, {"report, html", "bist report --format html"}, {"report, lcov", "bist report --format lcov"},
		{"report, cobertura", "bist report --format cobertura"}, {"report, sarif", "bist report --format sarif"},
		{"report, json", "bist report --format json"}, {"reset", "bist reset"},
	}},
	{"files", "small files", []int{2, 20, 200}, writeFiles, shapeSteps},
	{"functions", "functions in one file", []int{30, 300, 3000}, writeFunctions, shapeSteps},
	{"statements", "branches in one function", []int{30, 300, 3000}, writeStatements, shapeSteps},
	{"cases", "cases in one switch", []int{30, 300, 3000}, writeCases, shapeSteps},
	{"locals", "locals in one function", []int{10, 100, 1000}, writeLocals, shapeSteps},
	{"globals", "globals and literals", []int{100, 1000, 10000}, writeGlobals, shapeSteps},
	{"table", "numbers in a table", []int{10_000, 100_000, 1_000_000}, writeTable, shapeSteps},
	{"runs", "named runs", []int{10, 100, 1000}, func(dir string, _ int) error { return writeFunctions(dir, 300) }, []step{
		{"", "bist cc main.c -o prog && for run in $(seq $SIZE); do BIST_OPTIONS=run=$run ./prog; done"},
		{"report", "bist report"}, {"report, html", "bist report --format html"}, {"reset", "bist reset"},
	}},
	{"generated", "functions to test", []int{2, 20, 200}, writeFunctions, []step{
		{"gen, 2,000 runs a function", "bist gen main.c --runs $((SIZE * 2000))"}, {"test", "bist test"},
	}},
	{"model", "states of a model", []int{3, 30, 300}, writeModel, []step{
		{"model gen", "bist model gen model.dot"}, {"model gen, tour", "bist model gen model.dot --method tour"},
		{"model draw", "bist model draw model.dot"}, {"", "gcc main.c -o server"}, {"model run, 16 jobs", "bist model run model.dot --jobs 16 -- ./server"},
	}},
	{"none", "no input", []int{1, 10}, func(string, int) error { return nil }, []step{{"templates", "bist templates"}, {"version", "bist version"}}},
}

const projectFlags = `-Iinclude -DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=5 -DYAML_VERSION_STRING='"0.2.5"'`

// writeProject writes copies of a real library, each with a program.
func writeProject(dir string, copies int) error {
	source, err := debian.Source("libyaml")
	if err != nil {
		return err
	}
	failures := []error{
		debian.Copy(filepath.Join(source, "include"), filepath.Join(dir, "include")),
		debian.Copy(filepath.Join(source, "examples/mapping.yaml"), filepath.Join(dir, "input.yaml")),
	}
	for i := range copies {
		folder := filepath.Join(dir, fmt.Sprint("copy", i))
		failures = append(failures, debian.Copy(filepath.Join(source, "src"), folder),
			debian.Copy(filepath.Join(source, "tests/example-reformatter.c"), filepath.Join(folder, "main.c")))
	}
	return errors.Join(failures...)
}

// repeated spells a piece some times over, with each # as its number.
func repeated(count int, piece string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(piece, "#", fmt.Sprint(i)))
	}
	return text.String()
}

func writeC(dir, name string, parts ...string) error {
	text := "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n" + strings.Join(parts, "")
	return os.WriteFile(filepath.Join(dir, name+".c"), []byte(text), 0o666)
}

const function = `int count#(const char *text, int limit) {
    int found = 0;
    for (int i = 0; text[i] && i < limit; i++)
        if (text[i] == 'a' + # % 26 || limit == 1# + i)
            found++;
    return found;
}
`

func mainOf(body ...string) string {
	return "int main(int argc, char **argv) {\n    int sum = 0;\n" + strings.Join(body, "") + "    return sum < 0;\n}\n"
}

func writeFunctions(dir string, count int) error {
	return writeC(dir, "main", repeated(count, function), mainOf(repeated(count, "    sum += count#(argv[0], argc + 3);\n")))
}

func writeFiles(dir string, count int) error {
	err := writeC(dir, "main", repeated(count, "int count#(const char *, int);\n"), mainOf(repeated(count, "    sum += count#(argv[0], argc);\n")))
	for i := range count {
		err = errors.Join(err, writeC(dir, fmt.Sprint("part", i), strings.ReplaceAll(function, "#", fmt.Sprint(i))))
	}
	return err
}

func writeStatements(dir string, count int) error {
	return writeC(dir, "main", mainOf("    int *cells = calloc(64, sizeof *cells);\n    if (!cells) return 2;\n",
		repeated(count, "    if (argv[0][# % 2] > # % 128 && sum < 9#) sum += cells[# % 64]++; else cells[(argc + #) % 64] = 1;\n"), "    free(cells);\n"))
}

func writeCases(dir string, count int) error {
	return writeC(dir, "main", mainOf("    int stack[16] = {0}, top = 0;\n    for (const char *op = argv[0]; *op; op++)\n        switch (*op * argc) {\n",
		repeated(count, "        case #: stack[top++ & 15] = sum + #; if (top > 1#) goto done; sum = stack[# % 16]; break;\n"), "        }\ndone:\n"))
}

func writeLocals(dir string, count int) error {
	return writeC(dir, "main", mainOf(repeated(count, "    int value#; char name#[12];\n    if (argc > -#) value# = snprintf(name#, sizeof name#, \"%d\", #);\n"),
		repeated(count, "    if (argc > -#) sum += value# + name#[0];\n")))
}

func writeGlobals(dir string, count int) error {
	return writeC(dir, "main", repeated(count, "int values#[4] = {#};\n"), "struct { const char *name; int *values; } all[] = {\n",
		repeated(count, "    {\"values#\", values#},\n"), "};\n", mainOf("    sum = all[argc].values[0] + (int)strlen(all[argc].name);\n"))
}

func writeTable(dir string, count int) error {
	return writeC(dir, "main", "const int table[] = {\n", repeated(count/4, "    #, 0x#, 1#, 7,\n"), "};\n", mainOf("    sum = table[argc];\n"))
}

// writeModel writes a random machine, whose first input leads round all states, and a server that follows it.
func writeModel(dir string, states int) error {
	random := rand.New(rand.NewPCG(1, 2))
	edges, rows := []string{"digraph model {\n__start0 -> s0;\n"}, []string{}
	for state := range states {
		for input := range 5 {
			next, output := (state+1)%states, random.IntN(3)
			if input > 0 {
				next = random.IntN(states)
			}
			edges = append(edges, fmt.Sprintf("s%d -> s%d [label=\"in%d / out%d\"];\n", state, next, input, output))
			rows = append(rows, fmt.Sprintf("{%d, %d},\n", next, output))
		}
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "model.dot"), []byte(strings.Join(edges, "")+"}\n"), 0o666),
		writeC(dir, "main", slices.Concat([]string{"const struct { int next, output; } moves[] = {\n"}, rows, []string{"};\n", mainOf(`    for (int input; scanf(" in%d", &input) == 1; sum = moves[5 * sum + input].next) {
        printf("out%d\n", moves[5 * sum + input].output);
        fflush(stdout);
    }
`)})...))
}
