package main

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"bist/bench/must"
)

// printSpeed times each tool on the programs as they are. A peer that uses up its time gives a lower bound.
func printSpeed(selected []program) {
	fmt.Println("| Program | `bist check` | `clang --analyze` | Ratio | `gcc -fanalyzer` | Ratio |\n|---|---|---|---|---|---|")
	for _, p := range selected {
		c := p.open()
		ours := c.runBist(c.sources...).cpu.Seconds()
		fmt.Printf("| %s | %.2f |", p.name, ours)
		for _, other := range []peer{clang, fanalyzer} {
			theirs, finished := c.timePeer(other, limitOr(40*time.Second))
			bound := map[bool]string{false: "over "}[finished]
			fmt.Printf(" %s%.1f | %[1]s%.0[3]f |", bound, theirs.Seconds(), math.Floor(theirs.Seconds()/ours))
		}
		fmt.Println()
	}
}

func (c *copyOf) timePeer(p peer, limit time.Duration) (cpu time.Duration, finished bool) {
	for _, source := range c.sources {
		if cpu >= limit {
			return cpu, false
		}
		o := c.runPeer(p, limit-cpu, source)
		if cpu += o.cpu; o.stopped {
			return cpu, false
		}
	}
	return cpu, true
}

// printScaling gives bist's cost on Lua, on ten Luas as one program, and on the largest single file.
func printScaling() {
	fmt.Println("\n| Input | CPU seconds | Peak MB |\n|---|---|---|")
	row := func(name string, o outcome) { fmt.Printf("| %s | %.2f | %d |\n", name, o.cpu.Seconds(), o.megabytes) }
	lua, sqlite := programs[0], programs[len(programs)-1]
	c := lua.open()
	row("Lua", c.runBist(c.sources...))
	row("Ten copies of Lua, each with its own names", c.runBist(c.multiply(10)...))
	row("`sqlite3.c`", sqlite.open().runBist("sqlite3.c"))
}

var luaName = regexp.MustCompile(`\b(lua\w*_\w*|main\b)`)

// multiply writes copies of Lua whose external names differ, so that each copy's calls are followed within it.
func (c *copyOf) multiply(copies int) (sources []string) {
	for i := range copies {
		folder := fmt.Sprint("copy", i)
		must.Succeed(os.MkdirAll(filepath.Join(c.dir, folder, "src"), 0o777))
		for _, file := range must.Have(fs.Glob(os.DirFS(c.original), "src/*.[ch]")) {
			c.write(filepath.Join(folder, file), luaName.ReplaceAll(c.originalText(file), fmt.Append(nil, "${1}", i)))
		}
		for _, source := range c.sources {
			sources = append(sources, filepath.Join(folder, source))
		}
	}
	return sources
}
