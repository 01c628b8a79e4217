package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"bist/bench/debian"
	"bist/internal/toolcache"
	"bist/preproc/cflags"
)

// sample is one program, built by one peer.
type sample struct {
	dir                      string
	buildTime, cpu, memoryMB float64
	output                   uint32
}

// timeRunning builds each program with each peer, and runs the builds in turns, so that all meet the same noise.
func (b *bench) timeRunning(chosen []program, ways []peer) error {
	if err := os.MkdirAll(documents(), 0o777); err != nil {
		return err
	}
	if _, _, err := measure(commandIn(documents(), "", "awk", "-f", filepath.Join(b.workloads, "documents.awk"))); err != nil {
		return err
	}
	samples := make([][]*sample, len(chosen))
	for i, p := range chosen {
		for _, way := range ways {
			s, err := b.build(p, way)
			if err != nil {
				return err
			}
			samples[i] = append(samples[i], s)
		}
		for range b.runs {
			for j, s := range samples[i] {
				if err := b.run(p, ways[j], s); err != nil {
					return err
				}
				if s.output != samples[i][0].output {
					return fmt.Errorf("%s: the output of the %s build differs from the plain one's", p.name, ways[j].name)
				}
			}
		}
	}
	for _, t := range []struct {
		title string
		of    func(*sample) float64
	}{
		{"CPU time: seconds", func(s *sample) float64 { return s.cpu }},
		{"Peak memory: MB", func(s *sample) float64 { return s.memoryMB }},
		{"Build time: CPU seconds", func(s *sample) float64 { return s.buildTime }},
	} {
		printRatios(t.title+" for plain, and the others as multiples of it, at -O"+b.optimization, chosen, ways, samples, t.of)
	}
	return nil
}

func documents() string { return filepath.Join(debian.Cache(), "speed", "documents") }

func printRatios(title string, chosen []program, ways []peer, samples [][]*sample, of func(*sample) float64) {
	var names []string
	for _, way := range ways {
		names = append(names, way.name)
	}
	table := newTable(title, names...)
	defer table.Flush()
	logs, real := make([]float64, len(ways)), 0
	for i, p := range chosen {
		fmt.Fprintf(table, "%s\t%.2f\t", p.name, of(samples[i][0]))
		for j, s := range samples[i][1:] {
			ratio := of(s) / of(samples[i][0])
			fmt.Fprintf(table, "%.2f\t", ratio)
			if p.pkg != "" {
				logs[j+1] += math.Log(ratio)
			}
		}
		if fmt.Fprintln(table); p.pkg != "" {
			real++
		}
	}
	if real > 1 {
		fmt.Fprintf(table, "geometric mean of the %d real programs\t\t", real)
		for _, sum := range logs[1:] {
			fmt.Fprintf(table, "%.2f\t", math.Exp(sum/float64(real)))
		}
		fmt.Fprintln(table)
	}
}

// build compiles the files one by one and links them, as a makefile would.
func (b *bench) build(p program, way peer) (*sample, error) {
	dir, sources, err := p.files(b.workloads)
	if err != nil {
		return nil, err
	}
	s := &sample{dir: filepath.Join(debian.Cache(), "speed", p.name+"-"+way.name+"-"+filepath.Base(b.compiler)+"-O"+b.optimization)}
	compiler := slices.Concat([]string{b.compiler, "-O" + b.optimization, "-w"}, way.flags, cflags.Parse(p.flags).SourceFlags())
	identity := append([]string{toolcache.ProgramStamp(b.compiler)}, compiler...)
	if way.bist != nil {
		compiler = slices.Concat([]string{b.bist}, way.bist, compiler)
		binary, _ := os.ReadFile(b.bist) // make gives it a new time even when it has not changed
		identity = append(identity, string(binary))
	}
	for _, source := range slices.DeleteFunc(slices.Clone(sources), filepath.IsLocal) {
		text, _ := os.ReadFile(source)
		identity = append(identity, string(text))
	}
	record := filepath.Join(s.dir, "built-"+toolcache.Key(identity...))
	if text, err := os.ReadFile(record); err == nil && !b.rebuild {
		s.buildTime, err = strconv.ParseFloat(string(text), 64)
		return s, err
	}
	log.Printf("building %s", s.dir)
	if err := errors.Join(os.RemoveAll(s.dir), os.MkdirAll(s.dir, 0o777), os.WriteFile(s.path("warm.c"), []byte("int warm;\n"), 0o666)); err != nil {
		return nil, err
	}
	// The first command is not timed: it compiles bist's runtime, which a user's machine does once.
	commands := [][]string{{"-c", s.path("warm.c"), "-o", s.path("warm.o")}}
	link := []string{"-o", s.path("prog")}
	for _, source := range sources {
		object := s.path(filepath.Base(source) + ".o")
		commands, link = append(commands, []string{"-c", source, "-o", object}), append(link, object)
	}
	for i, arguments := range append(commands, slices.Concat(link, cflags.Parse(p.flags).Words(cflags.Link), []string{"-lm", "-ldl"})) {
		c, messages, err := measure(commandIn(dir, s.path(".bist"), slices.Concat(compiler, arguments)...))
		if err != nil || strings.Contains(messages, "bist") {
			return nil, errors.Join(err, fmt.Errorf("%s: the build is not sound: %s", s.dir, messages))
		}
		if i > 0 {
			s.buildTime += c.cpu
		}
	}
	return s, os.WriteFile(record, fmt.Append(nil, s.buildTime), 0o666)
}

func (s *sample) path(name string) string { return filepath.Join(s.dir, name) }

func (b *bench) run(p program, way peer, s *sample) error {
	text, err := debian.Source("sqlite3")
	if err != nil {
		return err
	}
	// A child of this process would start with its peak memory; one of GNU time's starts with next to none.
	command := commandIn(s.dir, s.path(".bist"), "time", "-f", "%M", "-o", "memory", "sh", "-ec", p.workload)
	command.Env = append(command.Env, "PROG=./prog", "WORKLOADS="+b.workloads, "TEXT="+filepath.Join(text, "sqlite3.c"), "DOCUMENTS="+documents())
	output := crc32.NewIEEE()
	command.Stdout = output
	c, messages, err := measure(command)
	if err != nil {
		return fmt.Errorf("%s: %w", s.dir, err)
	}
	if s.cpu == 0 && messages != "" && way.bist != nil {
		log.Printf("%s says:\n%s", s.dir, messages)
	}
	kilobytes, err := os.ReadFile(s.path("memory"))
	if err != nil {
		return err
	}
	peak, err := strconv.ParseFloat(strings.TrimSpace(string(kilobytes)), 64)
	if s.cpu == 0 || c.cpu < s.cpu {
		s.cpu = c.cpu
	}
	s.output, s.memoryMB = output.Sum32(), max(s.memoryMB, peak/1024)
	return err
}
