// Command generate measures bist gen on real libraries: "make bench-generate", with flags and jobs in GENERATE.
//
//	coverage   branches with no harness, beside libFuzzer's with one
//	own        branches of cJSON with no harness, on top of its own tests
//	harness    the CPU time in which bist, with libFuzzer's harness, takes as many branches as libFuzzer ends with
//	mutants    whether a suite passes 20 times at -O0 and -O2, and how many seeded mutants it kills
//	planted    whether each planted fault is found
//	untouched  the faults of the library as it is, each of which must be read to judge it
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

var (
	bist    = flag.String("bist", "bist", "the bist to measure")
	only    = flag.String("libraries", "cjson,zlib,bzip2", "the libraries")
	span    = flag.Duration("time", time.Minute, "the time of each search")
	runs    = flag.Int("runs", 0, "end bist's searches by this number of runs instead, which a busy machine does not change")
	seed    = flag.Int("seed", 1, "the first seed of the searches, and that of the choice of mutants")
	seeds   = flag.Int("seeds", 5, "how many seeds a median is taken over")
	mutants = flag.Int("mutants", 300, "the mutants of each library")
	checks  = flag.Bool("checks", true, "try the mutants that survive under bist test as well")
	atOnce  = flag.Int("j", 1, "how many single-threaded trials run at once")
	keep    = flag.Bool("keep", false, "keep the trials' folders")
	scratch string
	turns   chan struct{}
)

// job makes a table, with a row for each library or none.
type job struct {
	head string
	rows func(*library) (string, error)
}

var jobs = map[string]job{
	"coverage":  {"| Library | Branches | bist, no harness | CPU seconds: search | whole command | libFuzzer, with a harness |", compareCoverage},
	"own":       {"| Library | Branches | Its own tests | With bist's | CPU seconds: search | whole command |", addToOwnTests},
	"harness":   {"| Library | libFuzzer's branches | bist's CPU seconds to take as many | Each seed |", raceOnHarness},
	"mutants":   {"| Library | Tests | Mutants | Killed, built by gcc alone | More by `bist test` | Survivors that compile to the same code |", killMutants},
	"planted":   {"| Library | Planted | Found |", findPlanted},
	"untouched": {"| Library | Faults |", findUnplanted},
}

func main() {
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(names []string) (err error) {
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return jobs[name].rows == nil }) {
		return errors.New("name jobs: coverage, own, harness, mutants, planted or untouched")
	}
	if *bist, err = filepath.Abs(*bist); err != nil {
		return err
	}
	if scratch, err = os.MkdirTemp("", "bist-bench-"); err != nil {
		return err
	}
	if *keep {
		log.Print("the trials are in ", scratch)
	} else {
		defer os.RemoveAll(scratch)
	}
	turns = make(chan struct{}, *atOnce)
	chosen := slices.DeleteFunc(libraries, func(l *library) bool { return !slices.Contains(strings.Split(*only, ","), l.name) })
	tables, err := together(len(names), func(n int) (string, error) {
		job := jobs[names[n]]
		rows, err := together(len(chosen), func(i int) (string, error) { return job.rows(chosen[i]) })
		return job.head + "\n" + strings.Repeat("|---", strings.Count(job.head, "|")-1) + "|\n" + strings.Join(rows, ""), err
	})
	fmt.Print("\n", strings.Join(tables, "\n"))
	return err
}

func together[T any](count int, work func(int) (T, error)) ([]T, error) {
	results, failures := make([]T, count), make([]error, count)
	var group sync.WaitGroup
	for i := range count {
		group.Go(func() { results[i], failures[i] = work(i) })
	}
	group.Wait()
	return results, errors.Join(failures...)
}

// trial waits its turn, and then works in a fresh copy of a library.
func trial[T any](l *library, work func(*workspace) (T, error)) (result T, err error) {
	turns <- struct{}{}
	defer func() { <-turns }()
	w, err := l.open()
	if err == nil {
		result, err = work(w)
	}
	if err != nil {
		return result, fmt.Errorf("%s: %w", l.name, err)
	}
	log.Printf("%s: %s", filepath.Base(w.dir), strings.TrimSpace(fmt.Sprint(result)))
	return result, nil
}
