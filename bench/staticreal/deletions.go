package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"bist/preproc"
	"bist/preproc/syntax"
)

// deletion is the initialiser of a local scalar: the bytes of a file from its = on.
type deletion struct {
	File, Function, Name string
	Line, First, Last    int // of the declaration and of the function
	Start, End           int32
}

func (b *bench) candidates() (all []deletion, err error) {
	for _, source := range b.sources {
		unit, err := preproc.Load(context.Background(), preproc.Source{Path: source, Dir: b.original, Compiler: []string{"gcc"}, Flags: b.flags})
		if err != nil {
			return nil, err
		}
		for _, f := range unit.Functions {
			file, _ := filepath.Rel(b.original, unit.FileOf(f.Last).Path)
			if filepath.Ext(file) != ".c" || filepath.Dir(file) != "." && filepath.Dir(file) != "src" {
				continue // a header or a test
			}
			for _, s := range f.Locals {
				if d, ok := deletionOf(unit, s); ok {
					d.File, d.Function, d.First, d.Last = file, f.Symbol.Name, unit.Position(f.First).Line, unit.Position(f.Last).Line
					all = append(all, d)
				}
			}
		}
	}
	return all, nil
}

func deletionOf(unit *syntax.Unit, s *syntax.Symbol) (deletion, bool) {
	if s.Storage != syntax.Local || !s.Type.IsScalar() || s.Type.Const || len(s.Declarators) != 1 {
		return deletion{}, false
	}
	d := s.Declarators[0]
	name, sign, end := unit.Tokens[d.Name], unit.Tokens[d.Name+1], unit.Tokens[d.Last+1]
	if d.Init == nil || d.Init.Kind == syntax.InitList || sign.Text != "=" || name.Expanded || sign.Expanded || end.Expanded || sign.End == 0 ||
		end.Offset <= sign.Offset || bytes.ContainsRune(unit.FileOf(d.Name).Text[sign.Offset:end.Offset], '#') {
		return deletion{}, false
	}
	return deletion{Name: s.Name, Line: int(name.Line), Start: sign.Offset, End: end.Offset}, true
}

// rewrite puts the program's files back as they were, but for what edit makes of each initialiser.
func (b *bench) rewrite(deletions []deletion, edit func(i int, initialiser []byte) []byte) error {
	order := make([]int, len(deletions))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(deletions[j].Start, deletions[i].Start) })
	texts := map[string][]byte{}
	for _, i := range order {
		d := deletions[i]
		if texts[d.File] == nil {
			text, err := os.ReadFile(filepath.Join(b.original, d.File))
			if err != nil {
				return err
			}
			texts[d.File] = text
		}
		text := texts[d.File]
		texts[d.File] = slices.Concat(text[:d.Start], edit(i, text[d.Start:d.End]), text[d.End:])
	}
	for file, text := range texts {
		if err := os.WriteFile(filepath.Join(b.dir, file), text, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// chooser lets one test-mode build serve for all deletions: the environment says which initialiser is skipped.
const chooser = `#include <stdlib.h>
int deleted = -1;
__attribute__((constructor)) static void choose(void) { if (getenv("DELETED")) deleted = atoi(getenv("DELETED")); }
`

// confirm returns the deletions with which the workload uses an unset value.
func (b *bench) confirm(tried []deletion) (confirmed []deletion, err error) {
	err = cmp.Or(
		b.rewrite(tried, func(i int, initialiser []byte) []byte {
			return fmt.Appendf(nil, ", *spare%d = deleted == %d ? 0 : (%s %s, (void *)0)", i, i, tried[i].Name, initialiser)
		}),
		os.WriteFile(filepath.Join(b.dir, "chooser.c"), []byte(chooser), 0o666),
		os.WriteFile(filepath.Join(b.dir, "chooser.h"), []byte("extern int deleted;\n"), 0o666))
	if err != nil {
		return nil, err
	}
	build := slices.Concat([]string{b.bist, "cc", "-w", "-include", "chooser.h", "-o", "prog", "chooser.c"}, b.flags, b.sources, []string{"-lm"})
	if output, err := b.command(build...).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w\n%s", err, output)
	}
	workloads, err := filepath.Abs("bench/staticreal/workloads")
	if err != nil {
		return nil, err
	}
	for i := -1; i < len(tried); i++ {
		run := b.command("sh", "-c", "ulimit -t 2; ulimit -f 100000; "+b.workload)
		run.Env = append(os.Environ(), fmt.Sprint("DELETED=", i), "WORKLOADS="+workloads)
		var stderr bytes.Buffer
		run.Stderr = &stderr
		err := run.Run()
		switch faulty := bytes.Contains(stderr.Bytes(), []byte("[uninitialized]")); {
		case i < 0 && (faulty || err != nil):
			return nil, fmt.Errorf("the workload fails with nothing deleted:\n%s", &stderr)
		case faulty:
			confirmed = append(confirmed, tried[i])
		}
	}
	return confirmed, nil
}

// plantFaults leaves the program's copy with confirmed deletions, at most one in each function, and returns them.
func (b *bench) plantFaults() ([]deletion, error) {
	var confirmed []deletion
	saved := filepath.Join(b.work, fmt.Sprintf("%s-%d-%d.json", b.name, b.seed, b.tries))
	if text, err := os.ReadFile(saved); err != nil || json.Unmarshal(text, &confirmed) != nil {
		all, err := b.candidates()
		if err != nil {
			return nil, err
		}
		rand.New(rand.NewPCG(b.seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		if confirmed, err = b.confirm(all[:min(len(all), b.tries)]); err != nil {
			return nil, err
		}
		text, _ := json.Marshal(confirmed)
		if err := cmp.Or(os.WriteFile(saved, text, 0o666), b.open(b.program)); err != nil {
			return nil, err
		}
	}
	var faults []deletion
	for _, d := range confirmed {
		if len(faults) < b.most && !slices.ContainsFunc(faults, func(f deletion) bool { return f.File == d.File && f.First == d.First }) {
			faults = append(faults, d)
		}
	}
	return faults, b.rewrite(faults, func(_ int, initialiser []byte) []byte {
		return bytes.Repeat([]byte("\n"), bytes.Count(initialiser, []byte("\n")))
	})
}
