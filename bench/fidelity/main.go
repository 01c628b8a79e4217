// Command fidelity checks that test mode leaves programs as they are: it builds each of many programs plainly and with
// bist cc, runs both, and lists those that differ.
//
//	fidelity -bist bin/bist -flags=-O2 torture DIR     GCC's gcc.c-torture/execute
//	fidelity -bist bin/bist -flags=-O1 csmith 1 1000   the random programs of those seeds
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"bist/internal/faultcases"
)

var (
	bist     = flag.String("bist", "bist", "the bist to check")
	compiler = flag.String("cc", "gcc", "the compiler")
	flags    = flag.String("flags", "-O2", "its flags")
	jobs     = flag.Int("j", 2, "programs at once")
	only     = flag.String("only", "", "a regular expression that chooses programs by name")
)

// program is a source to check. Prepare puts it in a scratch folder, and returns its path and flags.
type program struct {
	name    string
	prepare func(dir string) ([]string, error)
}

type verdict string

const (
	same         verdict = "same"
	skipped      verdict = "fails or is too slow without bist"
	unchecked    verdict = "same, with a function unchecked"
	faulty       verdict = "bist reports a fault"
	notBuilt     verdict = "does not build in test mode"
	miscompiled  verdict = "behaves differently"
	plainTimeout         = 2 * time.Second
)

func main() {
	flag.Parse()
	var programs []program
	switch flag.Arg(0) {
	case "torture":
		programs = torturePrograms(flag.Arg(1))
	case "csmith":
		programs = csmithPrograms(flag.Arg(1), flag.Arg(2))
	}
	chosen := regexp.MustCompile(*only)
	if programs = slices.DeleteFunc(programs, func(p program) bool { return !chosen.MatchString(p.name) }); len(programs) == 0 {
		log.Fatal("no programs: give torture DIR, or csmith FIRST LAST")
	}
	var group errgroup.Group
	var mutex sync.Mutex
	counts := map[verdict]int{}
	group.SetLimit(*jobs)
	for _, p := range programs {
		group.Go(func() error {
			v, detail, err := judge(p)
			mutex.Lock()
			defer mutex.Unlock()
			if counts[v]++; v != same && v != skipped {
				fmt.Printf("%s: %s: %s\n", p.name, v, detail)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	for _, v := range slices.Sorted(maps.Keys(counts)) {
		fmt.Printf("%6d %s\n", counts[v], v)
	}
	if counts[notBuilt]+counts[miscompiled] > 0 {
		os.Exit(1)
	}
}

var errorLine = regexp.MustCompile(`(?m)^.*(error|bist cannot read|undefined reference|panic).*$`)

func judge(p program) (verdict, string, error) {
	dir, err := os.MkdirTemp("", "fidelity")
	if err != nil {
		return skipped, "", err
	}
	defer os.RemoveAll(dir)
	args, err := p.prepare(dir)
	if err != nil {
		return skipped, "", err
	}
	args = slices.Concat([]string{*compiler, "-w"}, strings.Fields(*flags), args, []string{"-lm", "-o", "program"})
	if _, _, err := faultcases.Execute(dir, time.Minute, args...); err != nil {
		return skipped, "", nil
	}
	want, _, err := faultcases.Execute(dir, plainTimeout, "./program")
	if err != nil {
		return skipped, "", nil
	}
	_, warnings, err := faultcases.Execute(dir, 5*time.Minute, append([]string{*bist, "cc"}, args...)...)
	if err != nil {
		return notBuilt, errorLine.FindString(warnings), nil
	}
	got, findings, err := faultcases.Execute(dir, 30*plainTimeout, "./program")
	switch fault := errorLine.FindString(findings); {
	case fault != "" && !strings.Contains(fault, "fatal signal"):
		return faulty, fault, nil
	case err != nil || got != want:
		return miscompiled, fmt.Sprint(err, " ", fault), nil
	case errorLine.MatchString(warnings):
		return unchecked, errorLine.FindString(warnings), nil
	}
	return same, "", nil
}

// testOptions finds the flags that a torture test asks for on every target.
var testOptions = regexp.MustCompile(`dg-(?:additional-)?options\s+(?:\{\s*)?"([^"]*)"\s*\}`)

func torturePrograms(folder string) (programs []program) {
	folder, _ = filepath.Abs(folder)
	paths, _ := filepath.Glob(filepath.Join(folder, "*.c"))
	more, _ := filepath.Glob(filepath.Join(folder, "ieee", "*.c"))
	for _, path := range append(paths, more...) {
		programs = append(programs, program{strings.TrimPrefix(path, folder+"/"), func(string) ([]string, error) {
			text, err := os.ReadFile(path)
			args := []string{path}
			for _, match := range testOptions.FindAllSubmatch(text, -1) {
				args = append(args, strings.Fields(string(match[1]))...)
			}
			return args, err
		}})
	}
	return programs
}

func csmithPrograms(first, last string) (programs []program) {
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	for seed := from; seed <= to; seed++ {
		programs = append(programs, program{"seed " + strconv.Itoa(seed), func(dir string) ([]string, error) {
			_, _, err := faultcases.Execute(dir, time.Minute, "csmith", "--seed", strconv.Itoa(seed), "--max-funcs", "5", "-o", "random.c")
			return []string{"-I/usr/include/csmith", "random.c"}, err
		}})
	}
	return programs
}
