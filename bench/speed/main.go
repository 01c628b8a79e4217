// Command speed times bist beside its peers: "make bench", with flags in BENCH.
//
// Builds are kept in the corpus cache and used again while their compiler, flags and sources stay the same.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

type bench struct {
	bist, compiler, optimization, workloads string
	runs                                    int
	rebuild                                 bool
}

func main() {
	var b bench
	flag.StringVar(&b.bist, "bist", "bin/bist", "the binary to time")
	flag.StringVar(&b.compiler, "cc", "gcc", "the compiler")
	flag.StringVar(&b.optimization, "O", "2", "the optimization level")
	flag.StringVar(&b.workloads, "workloads", "bench/workloads", "the folder of our workloads")
	flag.IntVar(&b.runs, "runs", 5, "runs of each program, of which the fastest counts")
	flag.BoolVar(&b.rebuild, "rebuild", false, "build and time all builds again, as published figures need")
	programNames := flag.String("programs", "", "only these programs, or these inputs of -only commands, with commas")
	untuned := flag.Bool("packages", false, "take ten packages of the corpus, instead of the programs that bist was tuned on")
	peerNames := flag.String("peers", "", "only these, beside plain: bist,asan,stack,gcov,bist-coverage")
	only := flag.String("only", "", "instrument or run: only that half; commands: each command on inputs of three sizes instead")
	flag.Parse()
	log.SetFlags(0)
	var err error
	if b.bist, err = filepath.Abs(b.bist); err == nil {
		b.workloads, err = filepath.Abs(b.workloads)
	}
	if err != nil {
		log.Fatal(err)
	}
	if *only == "commands" {
		if err := b.timeCommands(choose(inputs, *programNames, func(in input) string { return in.name })); err != nil {
			log.Fatal(err)
		}
		return
	}
	programs := tuned
	if *untuned {
		programs = packages
	}
	programs = choose(programs, *programNames, func(p program) string { return p.name })
	if *peerNames != "" {
		*peerNames += ",plain"
	}
	if *only != "run" {
		err = b.timeInstrumenting(programs)
	}
	if err == nil && *only != "instrument" {
		err = b.timeRunning(programs, choose(peers, *peerNames, func(p peer) string { return p.name }))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func choose[T any](all []T, list string, name func(T) string) []T {
	if list == "" {
		return all
	}
	names := strings.Split(list, ",")
	for _, wanted := range names {
		if !slices.ContainsFunc(all, func(item T) bool { return name(item) == wanted }) {
			log.Fatalf("there is no %q", wanted)
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !slices.Contains(names, name(item)) })
}

// cost is what a command and its children took, in seconds.
type cost struct{ wall, cpu float64 }

// measure runs a command, and keeps its messages for the error or the caller.
func measure(command *exec.Cmd) (c cost, messages string, err error) {
	var stderr strings.Builder
	command.Stderr = &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		return c, "", fmt.Errorf("%s: %w\n%s", command, err, &stderr)
	}
	state := command.ProcessState
	return cost{time.Since(start).Seconds(), (state.UserTime() + state.SystemTime()).Seconds()}, stderr.String(), nil
}

func commandIn(dir, dataDir string, words ...string) *exec.Cmd {
	command := exec.Command(words[0], words[1:]...)
	command.Dir, command.Env = dir, append(os.Environ(), "BIST_DIR="+dataDir)
	return command
}

func newTable(title string, columns ...string) *tabwriter.Writer {
	fmt.Printf("\n%s\n", title)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\t%s\t\n", strings.Join(columns, "\t"))
	return table
}
