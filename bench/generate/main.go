// Command generate measures bist gen on real libraries: "make bench-generate", with flags and a job in GENERATE.
//
//	coverage   branches with no harness, beside libFuzzer's with one, on one core for the same time
//	harness    branches with libFuzzer's harness in half of libFuzzer's time; the median of some seeds
//	mutants    whether a suite passes 20 times at -O0 and -O2, and how many seeded mutants it kills
//	planted    whether each planted fault is found
//	untouched  the faults of the library as it is, each of which must be read to judge it
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

var (
	bist    = flag.String("bist", "bist", "the bist to measure")
	only    = flag.String("libraries", "cjson,zlib,bzip2", "the libraries")
	span    = flag.Duration("time", time.Minute, "the time of each search")
	seeds   = flag.Int("seeds", 5, "the seeds of the harness job")
	mutants = flag.Int("mutants", 100, "the mutants of each library")
	scratch string
)

var jobs = map[string]func(library) error{"coverage": compareCoverage, "harness": compareOnHarness, "mutants": killMutants, "planted": findPlanted, "untouched": findUnplanted}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() (err error) {
	job := jobs[flag.Arg(0)]
	if job == nil {
		return fmt.Errorf("name a job: coverage, harness, mutants, planted or untouched")
	}
	if *bist, err = filepath.Abs(*bist); err != nil {
		return err
	}
	if scratch, err = os.MkdirTemp("", "bist-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	for _, l := range libraries {
		if slices.Contains(strings.Split(*only, ","), l.name) {
			if err := job(l); err != nil {
				return fmt.Errorf("%s: %w", l.name, err)
			}
		}
	}
	return nil
}
