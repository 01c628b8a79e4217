package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// A file of more lines than this takes each analyser minutes, so they get its faulty functions a batch at a time.
const longFile = 20000

// countFound plants the faults and prints how many each tool reports.
func (c *copyOf) countFound() {
	faults := c.faults()
	faults = faults[:min(len(faults), *most)]
	if chosen(*tools, "bist") {
		c.tryBist(faults)
	}
	outlines := map[string][]body{}
	for _, p := range peers {
		if !chosen(*tools, p.name) {
			continue
		}
		t := trial{copyOf: c, peer: p}
		for _, source := range c.sources {
			if own := slices.DeleteFunc(slices.Clone(faults), func(f deletion) bool { return f.File != source }); len(own) > 0 {
				if outlines[source] == nil {
					outlines[source] = outline(c.load(source))
				}
				t.tryFile(source, outlines[source], own)
			}
		}
		fmt.Printf("%-7s %-10s found %3d of %3d, %3d at the first try; %d missed in runs that were stopped; %.0f s of CPU\n",
			c.name, p.name, t.first+t.second, len(faults), t.first, t.unfinished, t.cpu.Seconds())
	}
}

// tryBist gives bist the whole program, first with all faults and then with each that it misses alone.
func (c *copyOf) tryBist(faults []deletion) {
	try := func(faults ...deletion) []deletion {
		for _, source := range c.sources {
			c.write(source, c.without(source, faults))
		}
		return unreported(faults, c.runBist(c.sources...).output)
	}
	missed := try(faults...)
	first := len(faults) - len(missed)
	missed = slices.DeleteFunc(missed, func(f deletion) bool { return len(try(f)) == 0 })
	fmt.Printf("%-7s %-10s found %3d of %3d, %3d at the first try\n", c.name, "bist", len(faults)-len(missed), len(faults), first)
	for _, f := range missed {
		fmt.Printf("        missed %s:%d %s in %s\n", f.File, f.Line, f.Name, f.Function)
	}
}

// trial counts what one peer finds.
type trial struct {
	*copyOf
	peer                      peer
	first, second, unfinished int
	cpu                       time.Duration
}

// tryFile gives the peer a file with all of its faults. Each that it misses gets a second try, alone in an excerpt,
// where no other fault can end its path and no other function can use up the peer's budget.
func (t *trial) tryFile(source string, bodies []body, faults []deletion) {
	var missed []deletion
	if text := t.without(source, faults); t.peer.quick || bytes.Count(text, []byte("\n")) <= longFile {
		missed, _ = t.try(source, text, faults)
	} else {
		for some := range slices.Chunk(faults, t.peer.batch) {
			var names []string
			for _, f := range some {
				names = append(names, f.Function)
			}
			rest, _ := t.try(source, t.excerpt(source, bodies, names, some), some)
			missed = append(missed, rest...)
		}
	}
	t.first += len(faults) - len(missed)
	for _, f := range missed {
		alone := []deletion{f}
		if rest, stopped := t.try(source, t.excerpt(source, bodies, neighbours(bodies, f.Function), alone), alone); len(rest) == 0 {
			t.second++
		} else if stopped {
			t.unfinished++
		}
	}
}

func (t *trial) try(source string, text []byte, faults []deletion) (missed []deletion, stopped bool) {
	t.write(source, text)
	o := t.runPeer(t.peer, limitOr(15*time.Second), source)
	t.cpu += o.cpu
	return unreported(faults, o.output), o.stopped
}

var (
	diagnosticLine = regexp.MustCompile(`(?m)^(\S+?):(\d+):\d+: (warning|error|note): (.*)$`)
	aboutUnset     = regexp.MustCompile(`(?i)uninit|garbage|undefined (pointer )?value`)
)

// unreported drops the faults in whose function a tool speaks of an unset value, or at whose declaration such a
// finding has a note.
func unreported(faults []deletion, output string) []deletion {
	faults = slices.Clone(faults)
	relevant := false
	for _, match := range diagnosticLine.FindAllStringSubmatch(output, -1) {
		line, _ := strconv.Atoi(match[2])
		isNote := match[3] == "note"
		if !isNote {
			relevant = aboutUnset.MatchString(match[4])
		}
		faults = slices.DeleteFunc(faults, func(f deletion) bool {
			return relevant && filepath.Base(match[1]) == filepath.Base(f.File) && (line == f.Line || !isNote && f.First <= line && line <= f.Last)
		})
	}
	return faults
}
