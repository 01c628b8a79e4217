// Command corpus builds real programs in test mode and runs their tests: "make corpus", with flags in CORPUS.
//
// Each must give the output of a plain build, raise no error and leave no function unchecked. In normal mode, its
// objects must be those of the original.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"bist/bench/corpus/recipes"
	"bist/bench/debian"
)

type corpus struct {
	bist string
	jobs int
}

func main() {
	var c corpus
	flag.StringVar(&c.bist, "bist", "bin/bist", "the binary to try")
	flag.IntVar(&c.jobs, "jobs", runtime.NumCPU(), "the jobs of each build")
	programs := flag.String("programs", "", "only these recipes, with commas")
	ways := flag.String("ways", "cc,tree,normal", "the ways to build; the last two only where a recipe has instrument()")
	levels := flag.String("O", "0,2", "the optimization levels; recipes without instrument() take only the last")
	compilers := flag.String("cc", "gcc", "the compilers, such as gcc,clang; recipes without instrument() take only the first")
	newest := flag.Bool("newest", false, "also use conda-forge's gcc, installed into the cache by micromamba")
	flag.Parse()
	log.SetFlags(0)
	list := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) }
	var err error
	c.bist, err = filepath.Abs(c.bist)
	if err == nil && *newest {
		var gcc string
		gcc, err = newestGCC()
		*compilers += "," + gcc
	}
	if err != nil {
		log.Fatal(err)
	}
	chosen, err := recipes.Read(list(*programs)...)
	if err != nil {
		log.Fatal(err)
	}
	failed := 0
	for _, r := range chosen {
		if missing := r.Missing(); len(missing) > 0 {
			fmt.Printf("FAIL %s needs: apt-get install %s\n", r.Name, strings.Join(missing, " "))
			failed++
			continue
		}
		for _, t := range c.trials(r, list(*compilers), list(*levels), list(*ways)) {
			start := time.Now()
			summary, err := t.judge()
			verdict := "ok  "
			if err != nil {
				verdict, summary = "FAIL", strings.ReplaceAll(err.Error(), "\n", "\n    ")
				failed++
			}
			fmt.Printf("%s %-10s %-6s %s -O%s (%.0f s): %s\n", verdict, r.Name, t.Way, t.Compiler, t.Level, time.Since(start).Seconds(), summary)
		}
	}
	if failed > 0 {
		log.Fatalf("%d failed", failed)
	}
}

func (c *corpus) trials(r recipes.Recipe, compilers, levels, ways []string) (all []trial) {
	if !r.HasTree {
		compilers, levels, ways = compilers[:1], levels[len(levels)-1:], []string{"cc"}
	}
	for _, compiler := range compilers {
		for _, level := range levels {
			for _, way := range ways {
				if recipes.Scripts[way] == "" {
					log.Fatalf("there is no way %q", way)
				}
				all = append(all, trial{recipes.Build{Recipe: r, Way: way, Compiler: compiler, Level: level, Bist: c.bist, Jobs: c.jobs}})
			}
		}
	}
	return all
}

func newestGCC() (string, error) {
	prefix := filepath.Join(debian.Cache(), "gcc")
	gcc := filepath.Join(prefix, "bin", "gcc")
	if _, err := os.Stat(gcc); err == nil {
		return gcc, nil
	}
	if output, err := exec.Command("micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "gcc").CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot install the newest gcc: %w\n%s", err, output)
	}
	return gcc, nil
}
