// Command staticreal measures the static checks on real programs, beside their peers; see static.mk.
//
//	findings   prints what bist says of the programs as they are
//	deletions  deletes initialisers at random, and counts the confirmed faults that each tool reports
//	speed      prints the tables of time and memory
package main

import (
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"bist/bench/debian"
	"bist/bench/must"
)

type program struct {
	name, pkg string
	patterns  []string
	except    []string
	flags     []string
	// workload is a shell command, run in the program's folder; $WORKLOADS is our own. A library's driver is there too.
	workload, driver string
}

var programs = []program{
	{name: "lua", pkg: "lua5.4", patterns: []string{"src/*.c"}, except: []string{"luac.c"}, workload: `./prog "$WORKLOADS/short.lua"`},
	{name: "zlib", pkg: "zlib", patterns: []string{"*.c", "test/example.c"}, flags: []string{"-I.", "-DHAVE_UNISTD_H"}, workload: `./prog`},
	{
		name: "bzip2", pkg: "bzip2", patterns: []string{"*.c"}, except: []string{"bzip2recover.c", "dlltest.c", "mk251.c", "spewG.c", "unzcrash.c"},
		workload: `cp bzlib.c text && ./prog -f text && ./prog -t text.bz2 && ./prog -df text.bz2 && ./prog <LICENSE | ./prog -ds`,
	},
	{name: "cjson", pkg: "cjson", patterns: []string{"cJSON*.c"}, flags: []string{"-I."}, workload: `./prog`, driver: "short.c"},
	{name: "sqlite", pkg: "sqlite3", patterns: []string{"*.c"}, workload: `rm -f db* && ./prog db <"$WORKLOADS/short.sql"`},
}

var (
	bist  = flag.String("bist", "bist", "the bist to measure")
	work  = flag.String("dir", filepath.Join(debian.Cache(), "static"), "the folder to work in")
	seed  = flag.Uint64("seed", 1, "the random seed")
	tries = flag.Int("tries", 700, "how many deletions to try in each program")
	most  = flag.Int("most", 1000, "how many confirmed faults to keep in each program")
	limit = flag.Duration("limit", 0, "a peer's CPU time: for one file (default 15s), or with speed for one program (default 40s)")
	only  = flag.String("programs", "", "only these programs, separated by commas")
	tools = flag.String("tools", "", "only these tools")
)

// copyOf is a program's copy.
type copyOf struct {
	program
	original, dir string
	sources       []string
}

func (p program) open() *copyOf {
	c := &copyOf{program: p, original: must.Have(debian.Source(p.pkg)), dir: filepath.Join(*work, p.name)}
	c.sources = must.Have(debian.Files(c.original, p.patterns, p.except))
	c.restore()
	return c
}

func (c *copyOf) restore() { must.Succeed(debian.Copy(c.original, c.dir)) }

func (c *copyOf) originalText(file string) []byte {
	return must.Have(os.ReadFile(filepath.Join(c.original, file)))
}

func (c *copyOf) write(file string, text []byte) {
	must.Succeed(os.WriteFile(filepath.Join(c.dir, file), text, 0o666))
}

func (c *copyOf) command(words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = c.dir, append(os.Environ(), "LC_ALL=C")
	return command
}

func chosen(list, name string) bool {
	return list == "" || slices.Contains(strings.Split(list, ","), name)
}

func limitOr(usual time.Duration) time.Duration {
	if *limit == 0 {
		return usual
	}
	return *limit
}

func main() {
	log.SetFlags(0)
	flag.Parse()
	*bist = must.Have(filepath.Abs(must.Have(exec.LookPath(*bist))))
	selected := slices.DeleteFunc(slices.Clone(programs), func(p program) bool { return !chosen(*only, p.name) })
	switch flag.Arg(0) {
	case "findings":
		for _, p := range selected {
			c := p.open()
			log.Printf("== %s\n%s", p.name, c.runBist(c.sources...).output)
		}
	case "deletions":
		for _, p := range selected {
			p.open().countFound()
		}
	case "speed":
		printSpeed(selected)
		printScaling()
	default:
		log.Fatal("usage: staticreal [FLAGS] findings|deletions|speed")
	}
}
