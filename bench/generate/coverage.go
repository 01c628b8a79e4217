package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"bist/report"
)

const replay = `#include <stdio.h>
int LLVMFuzzerTestOneInput(const unsigned char *, size_t);
int main(int count, char **paths) {
    static unsigned char data[1 << 20];
    while (--count) {
        FILE *file = fopen(paths[count], "rb");
        LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
        fclose(file);
    }
}
`

// fuzz runs libFuzzer, and has bist count the branches that its corpus takes.
func fuzz(l library, seed int) (branches report.Tally, err error) {
	w, err := l.open()
	if err != nil {
		return branches, err
	}
	if err := os.WriteFile(filepath.Join(w.dir, "replay.c"), []byte(replay), 0o666); err != nil {
		return branches, err
	}
	for _, command := range [][]string{
		{"mkdir", "corpus"},
		slices.Concat([]string{"clang", "-O2", "-w", "-fsanitize=fuzzer", "harness.c", "-o", "fuzzer"}, l.flags, l.sources),
		{"./fuzzer", "corpus", "-use_value_profile=1", fmt.Sprint("-seed=", seed), fmt.Sprint("-max_total_time=", int(span.Seconds()))},
		slices.Concat([]string{*bist, "cc", "--coverage-only", "-w", "harness.c", "replay.c", "-o", "replay", "-lm"}, l.flags, l.sources),
		{"sh", "-c", "./replay corpus/*"},
	} {
		if output, failed, err := w.run(command...); err != nil || failed {
			return branches, fmt.Errorf("%s failed: %s", command[0], output)
		}
	}
	_, branches, err = w.coverage()
	return branches, err
}

func search(l library, arguments ...string) (branches report.Tally, err error) {
	w, err := l.open()
	if err == nil {
		_, err = w.generate(arguments...)
	}
	if err == nil {
		_, branches, err = w.coverage()
	}
	return branches, err
}

func compareCoverage(l library) error {
	theirs, err := fuzz(l, 1)
	if err != nil {
		return err
	}
	ours, err := search(l, "--time", span.String())
	fmt.Printf("%s, %s: bist with no harness %d of %d branches (%s); libFuzzer with one %d (%s)\n",
		l.name, span, ours.Covered, ours.Total, ours.Percent(), theirs.Covered, theirs.Percent())
	return err
}

func compareOnHarness(l library) error {
	var ours, theirs []int
	for seed := 1; seed <= *seeds; seed++ {
		peer, err := fuzz(l, seed)
		if err != nil {
			return err
		}
		own, err := search(l, "harness.c", "--function", "LLVMFuzzerTestOneInput", "--time", (*span / 2).String(), fmt.Sprint("--seed=", seed))
		if err != nil {
			return err
		}
		ours, theirs = append(ours, own.Covered), append(theirs, peer.Covered)
	}
	slices.Sort(ours)
	slices.Sort(theirs)
	fmt.Printf("%s: bist in %s takes %d branches %v; libFuzzer in %s takes %d %v\n", l.name, *span/2, ours[len(ours)/2], ours, span, theirs[len(theirs)/2], theirs)
	return nil
}
