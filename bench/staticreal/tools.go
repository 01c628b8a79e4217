package main

import (
	"fmt"
	"log"
	"math"
	"slices"
	"strings"
	"syscall"
	"time"
)

// peer is another tool, which takes one file at a time.
type peer struct {
	name, command string
	// quick marks one that needs no limit.
	quick bool
	// batch is the number of a long file's functions that it gets at once. gcc's analyser says nothing if it is stopped.
	batch int
}

var (
	fanalyzer = peer{name: "fanalyzer", command: "gcc -Wall -fanalyzer -S -o /dev/null", batch: 1}
	clang     = peer{name: "clang", command: "clang --analyze --analyzer-output text -o /dev/null", batch: 10}
	peers     = []peer{
		{name: "gcc", command: "gcc -O2 -Wall -Wextra -fkeep-static-functions -S -o /dev/null", quick: true},
		fanalyzer, clang,
		{name: "cppcheck", command: "cppcheck -q --enable=warning --template=gcc --max-configs=1", batch: 10},
	}
)

// outcome is what came of running a tool.
type outcome struct {
	output    string
	cpu       time.Duration
	megabytes int64
	status    int
	stopped   bool // by a limit
}

const noLimit = time.Hour

func (c *copyOf) run(limit time.Duration, words ...string) outcome {
	script := fmt.Sprintf(`ulimit -t %.0f; ulimit -d 8000000; exec "$@"`, math.Ceil(limit.Seconds()))
	command := c.command(slices.Concat([]string{"sh", "-c", script, "sh"}, words)...)
	output, _ := command.CombinedOutput()
	state := command.ProcessState
	o := outcome{
		output: string(output), cpu: state.UserTime() + state.SystemTime(),
		megabytes: state.SysUsage().(*syscall.Rusage).Maxrss >> 10, status: state.ExitCode(),
	}
	// The kernel's limit and this figure come from different clocks, so a failure anywhere near the limit counts.
	o.stopped = o.status != 0 && (o.cpu > limit*3/4 || strings.Contains(o.output, "out of memory"))
	return o
}

func (c *copyOf) runBist(files ...string) outcome {
	o := c.run(noLimit, slices.Concat([]string{*bist, "check"}, c.flags, files)...)
	if o.status != 0 && o.status != 1 {
		log.Fatalf("bist fails on %s:\n%s", c.name, o.output)
	}
	return o
}

// runPeer ends the benchmark if the peer rejects a file, which would otherwise count against it.
func (c *copyOf) runPeer(p peer, limit time.Duration, file string) outcome {
	if p.quick {
		limit = noLimit
	}
	o := c.run(limit, slices.Concat(strings.Fields(p.command), c.flags, []string{file})...)
	if o.status != 0 && !o.stopped || strings.Contains(o.output, "[syntaxError]") || strings.Contains(o.output, "[unknownMacro]") {
		log.Fatalf("%s fails on %s:\n%s", p.name, file, o.output[max(len(o.output)-2000, 0):])
	}
	return o
}
