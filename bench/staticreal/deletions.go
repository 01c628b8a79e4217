package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"bist/bench/must"
	"bist/preproc/syntax"
)

// deletion is the initialiser of a local variable: the bytes of a file from its = on.
type deletion struct {
	File, Function, Name string
	Line, First, Last    int // of the declaration and of the function
	Start, End           int32
	List                 bool // it has braces
}

func (c *copyOf) candidates() (all []deletion) {
	for _, source := range c.sources {
		if !slices.Contains([]string{".", "src"}, filepath.Dir(source)) {
			continue // a test
		}
		unit := c.load(source)
		for _, f := range ownFunctions(unit) {
			for _, s := range f.Locals {
				if d, ok := deletionOf(unit, s); ok {
					d.File, d.Function, d.First, d.Last = source, f.Symbol.Name, unit.Position(f.First).Line, unit.Position(f.Last).Line
					all = append(all, d)
				}
			}
		}
	}
	return all
}

func deletionOf(unit *syntax.Unit, s *syntax.Symbol) (deletion, bool) {
	if s.Storage != syntax.Local || s.Type.Const || len(s.Declarators) != 1 || s.Declarators[0].Init == nil {
		return deletion{}, false
	}
	d, at := s.Declarators[0], s.Declarators[0].Name+1
	list := d.Init.Kind == syntax.InitList
	if list && unit.Tokens[at].Text == "[" && unit.Tokens[at+2].Text == "]" {
		at += 3
	}
	name, sign, end := unit.Tokens[d.Name], unit.Tokens[at], unit.Tokens[d.Last+1]
	if sign.Text != "=" || name.Expanded || sign.Expanded || end.Expanded || sign.End == 0 ||
		end.Offset <= sign.Offset || bytes.ContainsRune(unit.FileOf(d.Name).Text[sign.Offset:end.Offset], '#') {
		return deletion{}, false
	}
	return deletion{Name: s.Name, Line: int(name.Line), Start: sign.Offset, End: end.Offset, List: list}, true
}

// edited returns a file as it was, but for what edit makes of its initialisers among some deletions.
func (c *copyOf) edited(file string, deletions []deletion, edit func(d deletion, initialiser []byte) []byte) []byte {
	original, at := c.originalText(file), int32(0)
	var text []byte
	for _, d := range slices.SortedFunc(slices.Values(deletions), func(a, b deletion) int { return cmp.Compare(a.Start, b.Start) }) {
		if d.File == file {
			text, at = append(append(text, original[at:d.Start]...), edit(d, original[d.Start:d.End])...), d.End
		}
	}
	return append(text, original[at:]...)
}

// without returns a file with some initialisers blanked.
func (c *copyOf) without(file string, deletions []deletion) []byte {
	return c.edited(file, deletions, func(_ deletion, initialiser []byte) []byte {
		blank(initialiser)
		return initialiser
	})
}

// chooser lets one test-mode build serve for all deletions: the environment says which initialiser is skipped.
const chooser = `#include <stdlib.h>
int deleted = -1;
__attribute__((constructor)) static void choose(void) { if (getenv("DELETED")) deleted = atoi(getenv("DELETED")); }
`

// confirm returns the deletions with which the workload uses an unset value.
func (c *copyOf) confirm(tried []deletion) (confirmed []deletion) {
	defer c.restore()
	for _, source := range c.sources {
		c.write(source, c.edited(source, tried, func(d deletion, initialiser []byte) []byte {
			assignment := d.Name + string(initialiser)
			if d.List {
				assignment = fmt.Sprintf("__builtin_memcpy((void *)&%[1]s, &(__typeof__(%[1]s))%s, sizeof %[1]s)", d.Name, initialiser[1:])
			}
			return fmt.Appendf(nil, ", *spare%d = deleted == %[1]d ? 0 : (%s, (void *)0)", slices.Index(tried, d), assignment)
		}))
	}
	c.write("chooser.c", []byte(chooser))
	c.write("chooser.h", []byte("extern int deleted;\n"))
	workloads := must.Have(filepath.Abs("bench/staticreal/workloads"))
	build := slices.Concat([]string{*bist, "cc", "-w", "-include", "chooser.h", "-o", "prog", "chooser.c"}, c.flags, c.sources)
	if c.driver != "" {
		build = append(build, filepath.Join(workloads, c.driver))
	}
	if output, err := c.command(append(build, "-lm")...).CombinedOutput(); err != nil {
		log.Fatalf("%s: %v\n%s", c.name, err, output)
	}
	for i := -1; i < len(tried); i++ {
		run := c.command("sh", "-c", "ulimit -t 1; ulimit -f 100000; "+c.workload)
		run.Env = append(run.Env, fmt.Sprint("DELETED=", i), "WORKLOADS="+workloads)
		var stderr bytes.Buffer
		run.Stderr = &stderr
		err := run.Run()
		switch faulty := bytes.Contains(stderr.Bytes(), []byte("[uninitialized]")); {
		case i < 0 && (faulty || err != nil):
			log.Fatalf("%s: the workload fails with nothing deleted:\n%s", c.name, &stderr)
		case faulty:
			confirmed = append(confirmed, tried[i])
		}
	}
	return confirmed
}

// faults returns confirmed deletions, at most one in each function. They are kept for the next run with the same seed.
func (c *copyOf) faults() (faults []deletion) {
	saved := filepath.Join(*work, fmt.Sprintf("%s-faults-%d-%d.json", c.name, *seed, *tries))
	if text, err := os.ReadFile(saved); err == nil && json.Unmarshal(text, &faults) == nil {
		return faults
	}
	all := c.candidates()
	rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	for _, d := range c.confirm(all[:min(len(all), *tries)]) {
		if !slices.ContainsFunc(faults, func(f deletion) bool { return f.File == d.File && f.First == d.First }) {
			faults = append(faults, d)
		}
	}
	must.Succeed(os.WriteFile(saved, must.Have(json.Marshal(faults)), 0o666))
	return faults
}
