package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"bist/report"
)

// fuzzing is the branches that libFuzzer's corpus takes, as bist counts them.
type fuzzing struct{ Library, WithHarness int }

func (w *workspace) fuzz(seed int) (result fuzzing, err error) {
	// The limit is on CPU time. libFuzzer saves each input as it finds it, so being killed loses nothing.
	limited := fmt.Sprintf("mkdir corpus; (ulimit -t %.0f; exec ./fuzzer corpus -use_value_profile=1 -seed=%d 2>fuzzer.log); [ $? = 137 ]", span.Seconds(), seed)
	if err := w.do(
		slices.Concat([]string{"clang", "-O2", "-w", "-fsanitize=fuzzer", "harness.c", "-o", "fuzzer"}, w.flags, w.sources),
		[]string{"sh", "-c", limited},
		slices.Concat([]string{*bist, "cc", "--coverage-only", "-w", "harness.c", "replay.c", "-o", "replay", "-lm"}, w.flags, w.sources),
		[]string{"sh", "-c", "./replay corpus/*"},
	); err != nil {
		return result, err
	}
	files, branches, err := w.coverage()
	for _, file := range files {
		if file.File != "harness.c" {
			result.Library += file.Totals["branches"].Covered
		}
	}
	result.WithHarness = branches.Covered
	return result, err
}

// fuzzings holds a function for each library, so that the jobs share libFuzzer's runs.
var fuzzings sync.Map

// fuzz returns libFuzzer's results for each seed, from the worst to the best.
func (l *library) fuzz() ([]fuzzing, error) {
	once, _ := fuzzings.LoadOrStore(l, sync.OnceValues(func() ([]fuzzing, error) {
		results, err := together(*seeds, func(i int) (fuzzing, error) {
			return trial(l, func(w *workspace) (fuzzing, error) { return w.fuzz(*seed + i) })
		})
		slices.SortFunc(results, func(a, b fuzzing) int { return cmp.Compare(a.WithHarness, b.WithHarness) })
		return results, err
	}))
	return once.(func() ([]fuzzing, error))()
}

func share(covered int, of report.Tally) string {
	return fmt.Sprintf("%d (%s)", covered, report.Tally{Covered: covered, Total: of.Total}.Percent())
}

func compareCoverage(l *library) (string, error) {
	ours, err := trial(l, func(w *workspace) (generation, error) { return w.generate() })
	if err != nil {
		return "", err
	}
	theirs, err := l.fuzz()
	return fmt.Sprintf("| %s | %d | %s | %.0f | %.0f | %s |\n", l.name, ours.branches.Total, share(ours.branches.Covered, ours.branches),
		ours.search, ours.whole, share(theirs[len(theirs)/2].Library, ours.branches)), err
}

// cjsonTests builds and runs the programs that cJSON's CMake files list. $1 is bist, and $2 the package's sources.
const cjsonTests = `
cp -r "$2/tests" "$2/test.c" "$2/cJSON_Utils.c" .
"$1" cc --coverage-only -w test.c cJSON.c -o own -lm && ./own
cd tests
gcc -w -c unity/src/unity.c ../cJSON_Utils.c
for test in $(grep -l RUN_TEST *.c); do
    "$1" cc --coverage-only -w "$test" unity.o cJSON_Utils.o -o own -lm
    ./own
done`

func addToOwnTests(l *library) (string, error) {
	if l.name != "cjson" {
		return "", nil
	}
	return trial(l, func(w *workspace) (string, error) {
		if err := w.do([]string{"sh", "-ec", cjsonTests, "sh", *bist, w.origin}); err != nil {
			return "", err
		}
		_, before, err := w.coverage()
		if err != nil {
			return "", err
		}
		g, err := w.generate()
		return fmt.Sprintf("| %s | %d | %s | %s | %.0f | %.0f |\n", l.name, g.branches.Total, share(before.Covered, before),
			share(g.branches.Covered, g.branches), g.search, g.whole), err
	})
}

// raceOnHarness gives bist half of libFuzzer's time. A seed counts only if the suite that it wrote takes the branches.
func raceOnHarness(l *library) (string, error) {
	theirs, err := l.fuzz()
	if err != nil {
		return "", err
	}
	goal := theirs[len(theirs)/2].WithHarness
	ours, err := together(*seeds, func(i int) (generation, error) {
		return trial(l, func(w *workspace) (generation, error) {
			return w.generate("harness.c", "--function=LLVMFuzzerTestOneInput", fmt.Sprint("--time=", *span/2), fmt.Sprint("--until=", goal), fmt.Sprint("--seed=", *seed+i))
		})
	})
	seconds := func(g generation) float64 {
		if g.branches.Covered < goal {
			return math.MaxInt32 - float64(g.branches.Covered)
		}
		return g.search
	}
	slices.SortFunc(ours, func(a, b generation) int { return cmp.Compare(seconds(a), seconds(b)) })
	var each []string
	for _, g := range ours {
		if g.branches.Covered < goal {
			each = append(each, fmt.Sprintf("only %d in %.0f s", g.branches.Covered, g.search))
		} else {
			each = append(each, fmt.Sprintf("%.1f", g.search))
		}
	}
	return fmt.Sprintf("| %s | %d (%d to %d) | %s | %s |\n", l.name, goal, theirs[0].WithHarness, theirs[len(theirs)-1].WithHarness,
		each[len(each)/2], strings.Join(each, ", ")), err
}
