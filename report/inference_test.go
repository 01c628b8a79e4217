package report_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bist/instrument/testmode"
	"bist/report"
)

// The generated functions choose their ways by a sequence that the first argument seeds. The second says how many
// steps the program lives, and the third how it ends: by a bad access, _exit, SIGKILL or longjmp.
const wanderer = `#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
static unsigned x; static int life, end, cell, *cells[2]; static jmp_buf out;
#define BITS ((x = x * 1103515245u + 12345u) >> 20)
#define COIN (BITS & 1)
#define TOUCH (*(volatile int *)cells[--life > 0] + BITS & 1)
static int step(void) {
  if (--life <= 0 && end == 1) _exit(0);
  if (life <= 0 && end == 2) raise(SIGKILL);
  if (life <= 0) longjmp(out, 1);
  return COIN;
}
static int calm(unsigned n) { return n & 64 ? 1 : 0; }
%s
int main(int argc, char **argv) {
  x = atoi(argv[1]), life = atoi(argv[2]), end = atoi(argv[3]), cells[1] = &cell;
  if (setjmp(out)) return 0;
  for (;;)
    all[BITS %% (sizeof all / sizeof *all)](), step();
}
`

type generator struct {
	*rand.Rand
	labels int
}

func (g *generator) condition(depth int) string {
	switch n := g.IntN(10); {
	case depth > 0 && n < 2:
		return "(" + g.condition(depth-1) + " &&\n" + g.condition(depth-1) + ")"
	case depth > 0 && n < 4:
		return "!(" + g.condition(depth-1) + " || " + g.condition(depth-1) + ")"
	case depth > 0 && n < 5:
		return "(" + g.condition(0) + " ?\n" + g.condition(depth-1) + " :\n" + g.condition(depth-1) + ")"
	}
	return []string{"COIN", "COIN", "calm(BITS)", "TOUCH", "step()", "(COIN ?: COIN)", "({ cell = 0;\n COIN; })"}[g.IntN(7)]
}

func (g *generator) statement(depth int, inLoop bool) string {
	inner := func(inLoop bool) string { return g.statement(depth-1, inLoop) }
	n := g.IntN(17)
	if depth == 0 {
		n = 9 + g.IntN(8)
	}
	switch {
	case n < 2:
		return "if (" + g.condition(2) + ")\n{" + inner(inLoop) + "}\n"
	case n < 3:
		return "if (" + g.condition(2) + ") " + inner(inLoop) + "else " + inner(inLoop)
	case n < 4:
		return "while (" + g.condition(1) + " && COIN)\n" + inner(true)
	case n < 5:
		return "do\n" + inner(true) + "while (COIN &&\n" + g.condition(1) + ");\n"
	case n < 6:
		return "switch (BITS % 6) {\ncase 0:\ncase 1:\n" + inner(inLoop) + "case 2:\n" + inner(inLoop) + "break;\n" +
			[]string{"default:", "case 3: case 4:"}[g.IntN(2)] + inner(inLoop) + "}\n"
	case n < 9:
		return "{\n" + inner(inLoop) + inner(inLoop) + inner(inLoop) + "}\n"
	case n < 10 && inLoop:
		return []string{"break;\n", "continue;\n"}[g.IntN(2)]
	case n < 11:
		return fmt.Sprintf("{ if (COIN && COIN) goto l%d; }\n", g.IntN(2))
	case n < 12:
		return "{ if (COIN) return; }\n"
	case n < 13 && g.labels < 2:
		g.labels++
		return fmt.Sprintf("l%d:\ncell = 0;\n", g.labels-1)
	case n < 15:
		return "x += " + g.condition(1) + ";\n"
	}
	return "x++;\n"
}

func wanderingProgram(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
	var functions, names strings.Builder
	for i := range 12 {
		g.labels = 0
		fmt.Fprintf(&functions, "static void f%d(void) {\n%s%s", i, g.statement(3, false), g.statement(3, false))
		for ; g.labels < 2; g.labels++ {
			fmt.Fprintf(&functions, "l%d:\nx++;\n", g.labels)
		}
		functions.WriteString("}\n")
		fmt.Fprintf(&names, "f%d,", i)
	}
	return fmt.Sprintf(wanderer, functions.String()+"static void (*all[])(void) = {"+names.String()+"};")
}

// facts returns all that a report says of a file, without counts.
func facts(file *report.File) map[string]bool {
	all := map[string]bool{}
	for _, line := range file.Lines {
		all[fmt.Sprint("line ", line.Number)] = line.Hits > 0
	}
	for _, f := range file.Functions {
		all[f.Name] = f.Hits > 0
	}
	for i, d := range file.Decisions {
		for j, c := range d.Conditions {
			for _, truth := range []bool{false, true} {
				name := fmt.Sprintf("%d:%d %s (%d.%d) %t", c.Line, c.Column, c.Text, i, j, truth)
				all[name], all[name+" decided"] = c.Outcome(truth).Hits > 0, c.Outcome(truth).Shown > 0
			}
		}
	}
	for _, s := range file.Switches {
		for _, arm := range s.Arms {
			all[fmt.Sprint("switch ", s.Line, arm.Labels)] = arm.Hits > 0
		}
	}
	return all
}

// A build with counts has a probe on every point, so it tells what the inferring builds must find.
func TestInferenceIsExactHoweverAProcessEnds(t *testing.T) {
	t.Parallel()
	for seed, command := range [][]string{{"gcc", "-O1"}, {"clang", "-O2"}, {"gcc", "-O0", "-pthread"}} {
		text, mode := wanderingProgram(uint64(seed)), testmode.Mode{CoverageOnly: seed == 1}
		if mode.CoverageOnly { // which does not allow for a bad access
			text = strings.Replace(text, "cells[--life > 0]", "cells[1]", 1)
		}
		oracle := newProject(t, "a.c", text, testmode.Mode{CoverageOnly: true, Counts: true}, "gcc", "-O0")
		inferring := newProject(t, "a.c", text, mode, command...)
		ends, reached := map[string]bool{}, map[string]bool{}
		for run := range 40 {
			name, args := fmt.Sprint(run), []string{fmt.Sprint(run), fmt.Sprint(1 + run%11), fmt.Sprint(1 + run%3)}
			ends[oracle.run(name, args...).String()] = true
			inferring.run(name, args...)
			want, got := facts(oracle.load(name).Files[0]), facts(inferring.load(name).Files[0])
			for _, fact := range slices.Sorted(maps.Keys(want)) {
				if answer, known := got[fact]; !known || answer != want[fact] {
					t.Fatalf("%v, arguments %v: %s: got %t, want %t, in\n%s", command, args, fact, answer, want[fact], text)
				} else if answer {
					reached[fact] = true
				}
			}
		}
		if len(ends) < 2 || len(reached) < 300 {
			t.Errorf("the runs are too tame: they ended by %v, and reached %d facts", ends, len(reached))
		}
	}
}
