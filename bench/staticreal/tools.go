package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type analyser struct {
	name  string
	words []string // before the flags and one file; bist has none, and gets all files at once
	// function is the flag that confines it to one function, for a file that takes it too long.
	function string
}

var analysers = []analyser{
	{name: "bist"},
	{name: "gcc", words: strings.Fields("gcc -O2 -Wall -Wextra -S -o /dev/null")},
	{name: "fanalyzer", words: strings.Fields("gcc -Wall -fanalyzer -S -o /dev/null")},
	{name: "clang", words: strings.Fields("clang --analyze --analyzer-output text -o /dev/null"), function: "-analyze-function="},
	{name: "cppcheck", words: strings.Fields("cppcheck -q --enable=warning --template=gcc --max-configs=1")},
}

var (
	diagnosticLine = regexp.MustCompile(`(?m)^(\S+?):(\d+):\d+: (warning|error|note): (.*)$`)
	aboutUnset     = regexp.MustCompile(`(?i)uninit|garbage|undefined (pointer )?value`)
)

type cost struct {
	cpu       time.Duration
	kilobytes int64
}

// run returns what a tool prints, and whether it finished within the limit.
func (b *bench) run(total *cost, words ...string) (string, bool) {
	script := fmt.Sprintf(`ulimit -t %d; ulimit -v 8000000; exec "$@"`, int(b.limit.Seconds()))
	command := b.command(slices.Concat([]string{"sh", "-c", script, "sh"}, words)...)
	command.Env = append(os.Environ(), "LC_ALL=C")
	output, _ := command.CombinedOutput()
	cpu := command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	total.cpu += cpu
	total.kilobytes = max(total.kilobytes, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	// The kernel's limit and this figure come from different clocks, so a failure anywhere near the limit counts.
	stopped := !command.ProcessState.Success() && (cpu > b.limit*3/4 || strings.Contains(string(output), "out of memory"))
	return string(output), !stopped
}

func (b *bench) measure(t analyser, faults []deletion) {
	var total cost
	var output, remark string
	ours, oneByOne := t.words == nil, b.sources
	if ours {
		oneByOne = nil
		output, _ = b.run(&total, slices.Concat([]string{b.bist, "check"}, b.flags, b.sources)...)
	}
	for _, source := range oneByOne {
		words := slices.Concat(t.words, b.flags, []string{source})
		printed, finished := b.run(&total, words...)
		if output += printed; finished {
			continue
		}
		remark += ", stopped on " + source
		for _, f := range faults {
			if f.File == source && t.function != "" {
				printed, _ = b.run(&cost{}, append(words, "-Xclang", t.function+f.Function)...)
				output += printed
			}
		}
	}
	lines := diagnosticLine.FindAllStringSubmatch(output, -1)
	missed := slices.DeleteFunc(slices.Clone(faults), func(f deletion) bool { return reports(lines, f) })
	fmt.Printf("%-7s %-10s found %3d of %3d, %7.2f s of CPU, %5d MB%s\n",
		b.name, t.name, len(faults)-len(missed), len(faults), total.cpu.Seconds(), total.kilobytes>>10, remark)
	for _, f := range missed {
		if ours {
			fmt.Printf("        missed %s:%d %s in %s\n", f.File, f.Line, f.Name, f.Function)
		}
	}
}

// reports tells whether a tool speaks of an unset value in a fault's function, or with a note at its declaration.
func reports(lines [][]string, f deletion) bool {
	relevant := false
	for _, match := range lines {
		line, _ := strconv.Atoi(match[2])
		isNote := match[3] == "note"
		if !isNote {
			relevant = aboutUnset.MatchString(match[4])
		}
		if relevant && filepath.Base(match[1]) == filepath.Base(f.File) && (line == f.Line || !isNote && f.First <= line && line <= f.Last) {
			return true
		}
	}
	return false
}
