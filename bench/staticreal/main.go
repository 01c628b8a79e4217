// Command staticreal measures the static checks on real programs, beside their peers.
//
// It deletes initialisers at random, keeps the deletions that a test-mode run confirms as faults, applies one in each
// function, and counts how many of them each tool reports and how much CPU time it takes. With -findings it prints
// what bist says of the programs as they are.
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bist/bench/debian"
)

type program struct {
	name, pkg string
	patterns  []string
	except    []string
	flags     []string
	// workload is a shell command, run in the program's folder; $WORKLOADS is our own.
	workload string
}

var programs = []program{
	{"lua", "lua5.4", []string{"src/*.c"}, []string{"luac.c"}, nil, `./prog "$WORKLOADS/short.lua"`},
	{"zlib", "zlib", []string{"*.c", "test/example.c"}, nil, []string{"-I.", "-DHAVE_UNISTD_H"}, `./prog`},
	{"bzip2", "bzip2", []string{"*.c"}, []string{"bzip2recover.c", "dlltest.c", "mk251.c", "spewG.c", "unzcrash.c"}, nil,
		`cp bzlib.c text && ./prog -f text && ./prog -t text.bz2 && ./prog -df text.bz2 && ./prog <LICENSE | ./prog -ds`},
	{"cjson", "cjson", []string{"*.c"}, nil, nil, `./prog`},
	{"sqlite", "sqlite3", []string{"*.c"}, nil, nil, `rm -f db* && ./prog db <"$WORKLOADS/short.sql"`},
}

// bench is one program's copy, and the settings of the run.
type bench struct {
	program
	bist, work, original, dir string
	sources                   []string
	seed                      uint64
	tries, most               int
	limit                     time.Duration
}

func (b *bench) open(p program) (err error) {
	b.program, b.dir, b.sources = p, filepath.Join(b.work, p.name), nil
	if b.original, err = debian.Source(p.pkg); err != nil {
		return err
	}
	for _, pattern := range p.patterns {
		matches, err := fs.Glob(os.DirFS(b.original), pattern)
		if err != nil {
			return err
		}
		b.sources = append(b.sources, matches...)
	}
	b.sources = slices.DeleteFunc(b.sources, func(path string) bool { return slices.Contains(p.except, filepath.Base(path)) })
	return debian.Copy(b.original, b.dir)
}

func (b *bench) command(words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...)
	command.Dir = b.dir
	return command
}

func main() {
	var b bench
	flag.StringVar(&b.bist, "bist", "bist", "the bist to measure")
	flag.StringVar(&b.work, "dir", filepath.Join(debian.Cache(), "static"), "the folder to work in")
	flag.Uint64Var(&b.seed, "seed", 1, "the random seed")
	flag.IntVar(&b.tries, "tries", 400, "how many deletions to try in each program")
	flag.IntVar(&b.most, "most", 100, "how many confirmed deletions to keep in each program")
	flag.DurationVar(&b.limit, "limit", 5*time.Minute, "the CPU time that a tool may take on one file")
	only, tools := flag.String("programs", "", "only these programs, separated by commas"), flag.String("tools", "", "only these tools")
	findings := flag.Bool("findings", false, "print bist's findings on the unchanged programs instead")
	flag.Parse()
	chosen := func(list, name string) bool { return list == "" || slices.Contains(strings.Split(list, ","), name) }
	if path, err := exec.LookPath(b.bist); err == nil {
		b.bist, _ = filepath.Abs(path)
	}
	for _, p := range programs {
		if !chosen(*only, p.name) {
			continue
		}
		if err := b.open(p); err != nil {
			log.Fatal(err)
		}
		if *findings {
			output, _ := b.command(slices.Concat([]string{b.bist, "check"}, b.flags, b.sources)...).CombinedOutput()
			fmt.Printf("== %s\n%s", p.name, output)
			continue
		}
		faults, err := b.plantFaults()
		if err != nil {
			log.Fatalf("%s: %v", p.name, err)
		}
		for _, t := range analysers {
			if chosen(*tools, t.name) {
				b.measure(t, faults)
			}
		}
	}
}
