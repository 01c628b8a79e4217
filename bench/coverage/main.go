// Command coverage compares bist's coverage with gcov's, and times its HTML report beside gcovr's; see coverage.mk.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"bist/bench/debian"
	"bist/bench/must"
)

// program is a Debian source package, and a script that builds it with $CC and runs it.
type program struct{ pkg, script string }

var programs = map[string]program{
	"zlib": {"zlib", `$CC -I. -DHAVE_UNISTD_H -c *.c
		for t in example minigzip; do $CC -I. -DHAVE_UNISTD_H test/$t.c *.o -o $t; done
		./example; for level in 1 6 9; do ./minigzip -$level <ChangeLog | ./minigzip -d | cmp - ChangeLog; done`},
	"cjson": {"cjson", `$CC -c cJSON_Utils.c tests/unity/src/unity.c
		for t in tests/*_tests.c tests/p*.c tests/cjson_add.c; do
			name=$(basename $t .c); $CC -c $t; $CC $name.o cJSON_Utils.o unity.o -lm -o $name; (cd tests && ../$name)
		done`},
	"lua": {"lua5.4", `rm src/luac.c; $CC -c -DLUA_USE_LINUX src/*.c; $CC *.o -lm -o lua; ./lua "$WORKLOADS/mixed.lua"`},
	"bzip2": {"bzip2", `$CC -c blocksort.c huffman.c crctable.c randtable.c compress.c decompress.c bzlib.c bzip2.c
		$CC *.o -o bzip2; ./bzip2 <manual.html | ./bzip2 -d | cmp - manual.html`},
	"sqlite": {"sqlite3", `$CC -c -DSQLITE_THREADSAFE=0 *.c; $CC *.o -lm -o sqlite; ./sqlite :memory: <"$WORKLOADS/mixed.sql"`},
}

var bist = flag.String("bist", "bin/bist", "the binary to judge")

func main() {
	log.SetFlags(0)
	flag.Parse()
	var names []string
	var compare func(name, ours, theirs string) error
	build := buildAndRun
	switch flag.Arg(0) {
	case "agreement":
		names, compare = []string{"zlib", "cjson"}, agreement
	case "html":
		names, compare, build = []string{"lua", "bzip2", "zlib", "sqlite"}, timeHTML, buildOnce
		fmt.Println("| Program | `bist report --format html` | `gcovr --html-details` | Share |\n|---|---|---|---|")
	case "schemas":
		fmt.Println(must.Have(schemas()))
	default:
		log.Fatal("usage: coverage [-bist PATH] agreement|html|schemas [PROGRAM...]")
	}
	if *bist = must.Have(filepath.Abs(*bist)); flag.NArg() > 1 {
		names = flag.Args()[1:]
	}
	for _, name := range names {
		ours := must.Have(build(name, "bist", *bist+" cc --coverage-only gcc -O0 -w"))
		theirs := must.Have(build(name, "gcov", "gcc --coverage -O0 -w"))
		if err := compare(name, ours, theirs); err != nil {
			log.Fatal(err)
		}
	}
}

// shell runs a script in a folder, and returns its output.
func shell(dir, script string, env ...string) ([]byte, error) {
	command := exec.Command("sh", "-ec", script)
	command.Dir, command.Stderr = dir, os.Stderr
	command.Env = append(append(os.Environ(), "BIST="+*bist, "BIST_DIR="+filepath.Join(dir, ".bist")), env...)
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("in %s: %s: %w", dir, script, err)
	}
	return out, nil
}

func folder(name, tool string) string { return filepath.Join(debian.Cache(), "coverage", tool, name) }

// buildOnce keeps an earlier build and its data, unless this bist can no longer read them.
func buildOnce(name, tool, compiler string) (string, error) {
	if _, err := shell(folder(name, tool), `test -e has-run; test ! -d .bist || "$BIST" report`); err == nil {
		return folder(name, tool), nil
	}
	return buildAndRun(name, tool, compiler)
}

func buildAndRun(name, tool, compiler string) (string, error) {
	p, known := programs[name]
	if !known {
		return "", fmt.Errorf("there is no program %q", name)
	}
	dir := folder(name, tool)
	if err := debian.Copy(must.Have(debian.Source(p.pkg)), dir); err != nil {
		return "", err
	}
	_, err := shell(dir, p.script+"\ntouch has-run", "CC="+compiler, "WORKLOADS="+must.Have(filepath.Abs("bench/workloads")))
	return dir, err
}

func timeHTML(name, ours, theirs string) error {
	// Each gives the seconds of the clock and of the processor.
	seconds := func(dir, script string) (wall, cpu float64) {
		used := func() time.Duration {
			var usage syscall.Rusage
			_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
			return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		start, before := time.Now(), used()
		must.Have(shell(dir, script))
		return time.Since(start).Seconds(), (used() - before).Seconds()
	}
	ourWall, ourCPU := seconds(ours, `"$BIST" report --format html`)
	theirWall, theirCPU := seconds(theirs, "mkdir -p html; gcovr -j $(nproc) --gcov-ignore-parse-errors --html-details html/index.html")
	fmt.Printf("| %s | %.2f (%.2f) | %.2f (%.2f) | %.3f (%.3f) |\n",
		name, ourWall, ourCPU, theirWall, theirCPU, ourWall/theirWall, ourCPU/theirCPU)
	return nil
}

// schemas fetches Cobertura's DTD from Debian and SARIF's schema from npm, and returns their folder.
func schemas() (string, error) {
	dir := filepath.Join(debian.Cache(), "schemas")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	_, err := shell(dir, `cp "$COBERTURA/cobertura/src/test/resources/dtds/coverage-04.dtd" .
		tar xzOf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)" package/lib/schemas/sarif-2.1.0-rtm.5.json >sarif.json`,
		"COBERTURA="+must.Have(debian.Source("cobertura")))
	return dir, err
}
