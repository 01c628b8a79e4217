package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"bist/bench/debian"
)

// timeInstrumenting compares "bist instrument", first and second run, with one "gcc -O0 -c" of the same files.
func (b *bench) timeInstrumenting(chosen []program) error {
	table := newTable("Instrumenting: wall seconds (CPU seconds)", b.compiler+" -O0 -c", "bist instrument", "ratio", "second run", "faster by")
	defer table.Flush()
	scratch, err := os.MkdirTemp("", "bist-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for _, p := range chosen {
		if p.pkg == "" {
			continue
		}
		dir, sources, err := p.files(b.workloads)
		if err != nil {
			return err
		}
		sources = slices.DeleteFunc(sources, filepath.IsAbs)
		work := filepath.Join(scratch, p.name)
		compile := slices.Concat([]string{b.compiler, "-O0", "-w", "-c"}, p.flags, sources)
		instrument := slices.Concat([]string{b.bist, "instrument", "--cc", b.compiler, "--cflags", strings.Join(p.flags, " ")}, sources)
		best := [3]cost{}
		// One more round than the others, since the very first may have to compile the runtime.
		for range min(b.runs, 2) + 1 {
			if err := debian.Copy(dir, work); err != nil {
				return err
			}
			for i, words := range [][]string{compile, instrument, instrument} {
				c, _, err := measure(commandIn(work, filepath.Join(work, ".bist"), words...))
				if err != nil {
					return err
				}
				if best[i].wall == 0 || c.wall < best[i].wall {
					best[i] = c
				}
			}
		}
		fmt.Fprintf(table, "%s\t%.2f (%.2f)\t%.2f (%.2f)\t%.2f\t%.3f\t%.0f\t\n", p.name, best[0].wall, best[0].cpu,
			best[1].wall, best[1].cpu, best[1].wall/best[0].wall, best[2].wall, best[1].wall/best[2].wall)
	}
	return nil
}
