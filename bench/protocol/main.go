// Command protocol measures "bist model gen" against published suites, and against mutants.
//
//	protocol BIST MODELS
//
// MODELS holds mealy/*.dot, activity/*.puml, two-machines.dot, and baselines.tsv with the columns model, tour
// (inputs and resets) and fsmlib_S (inputs and tests). Times are CPU time. The status is 1 if a target is missed.
package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"text/tabwriter"
	"time"

	"bist/bench/must"
	"bist/protocol"
	"bist/protocol/specimen"
)

type suite struct {
	Tests []struct{ Steps []struct{ Input string } }
	time  time.Duration
}

type bench struct {
	bist, models, scratch string
	missed                bool
}

func (b *bench) generate(path string, flags ...string) (s suite) {
	command := exec.Command(b.bist, append([]string{"model", "gen", path, "--format", "json"}, flags...)...)
	text := must.Have(command.Output())
	s.time = (command.ProcessState.UserTime() + command.ProcessState.SystemTime()).Round(time.Millisecond)
	return must.Have(s, json.Unmarshal(text, &s))
}

// size counts inputs, and one for each test.
func (s suite) size() int {
	size := len(s.Tests)
	for _, test := range s.Tests {
		size += len(test.Steps)
	}
	return size
}

func (s suite) inputs(m specimen.Machine) [][]int {
	tests := make([][]int, len(s.Tests))
	for i, test := range s.Tests {
		for _, step := range test.Steps {
			tests[i] = append(tests[i], slices.Index(m.Inputs, step.Input))
		}
	}
	return tests
}

func (b *bench) expect(holds bool, what string) {
	if !holds {
		b.missed = true
		fmt.Println("MISSED:", what)
	}
}

// tally counts the mutants that differ from the machine, and those of them that pass the tests.
type tally struct{ faulty, survived int }

func (t *tally) judge(m, mutant specimen.Machine, tests [][]int) {
	if passes := m.Passes(mutant, tests); !passes || !m.Conforms(mutant) {
		if t.faulty++; passes {
			t.survived++
		}
	}
}

func (b *bench) publicModels() {
	file := must.Have(os.Open(filepath.Join(b.models, "baselines.tsv")))
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma = '\t'
	rows := must.Have(reader.ReadAll())
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "model\ttour\toptimum\tuio\tcomplete\tS-method\tK=1\ttime: tour\tuio\tcomplete\tK=1")
	var total, peer int
	var single, several, extra, byUIO tally
	for _, row := range rows[1:] {
		baseline := func(column string) int { return must.Have(strconv.Atoi(row[slices.Index(rows[0], column)])) }
		path := filepath.Join(b.models, "mealy", row[0])
		tour, uio, complete, more := b.generate(path, "-m", "tour"), b.generate(path, "-m", "uio"), b.generate(path), b.generate(path, "-k", "1")
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\t%d\t%v\t%v\t%v\t%v\n", row[0], tour.size()-1, baseline("tour"), uio.size(),
			complete.size(), baseline("fsmlib_S"), more.size(), tour.time, uio.time, complete.time, more.time)
		total, peer = total+complete.size(), peer+baseline("fsmlib_S")
		b.expect(tour.size()-1 == baseline("tour"), row[0]+": the tour is the optimum")
		b.expect(max(tour.time, uio.time, complete.time) < time.Second, row[0]+": under a second")

		m := specimen.FromGraph(must.Have(protocol.Load(path, "")).Graph)
		completeTests, uioTests, moreTests := complete.inputs(m), uio.inputs(m), more.inputs(m)
		for mutant := range m.SingleMutants() {
			single.judge(m, mutant, completeTests)
			byUIO.judge(m, mutant, uioTests)
		}
		random := rand.New(rand.NewPCG(7, 7))
		for range 5000 {
			several.judge(m, m.Mutant(random, 2+random.IntN(4), 0), completeTests)
			extra.judge(m, m.Mutant(random, 0, 1), moreTests)
		}
	}
	table.Flush()
	fmt.Printf("complete: %d in all, against the S-method's %d\n", total, peer)
	fmt.Printf("survivors: %d of %d single mutants (uio: %d), %d of %d with several faults, %d of %d with an extra state\n",
		single.survived, single.faulty, byUIO.survived, several.survived, several.faulty, extra.survived, extra.faulty)
	b.expect(total <= peer, "no larger than the S-method")
	b.expect(single.survived+byUIO.survived+several.survived+extra.survived == 0, "no mutant survives")
}

func (b *bench) measure(name, path, method string, limit time.Duration) suite {
	s := b.generate(path, "-m", method)
	fmt.Printf("%s, %s: %d tests, %d steps, %v\n", name, method, len(s.Tests), s.size()-len(s.Tests), s.time)
	b.expect(s.time < limit, fmt.Sprint(name, ": under ", limit))
	return s
}

func (b *bench) write(text string) string {
	path := filepath.Join(b.scratch, "model.dot")
	return must.Have(path, os.WriteFile(path, []byte(text), 0o666))
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: protocol BIST MODELS")
	}
	b := &bench{bist: os.Args[1], models: os.Args[2], scratch: must.Have(os.MkdirTemp("", "bist-bench"))}
	b.publicModels()
	for _, path := range must.Have(filepath.Glob(filepath.Join(b.models, "activity", "*.puml"))) {
		b.measure(filepath.Base(path), path, "paths", time.Second)
	}
	for method, steps := range map[string]int{"tour": 10, "uio": 15} {
		s := b.measure("two machines", filepath.Join(b.models, "two-machines.dot"), method, time.Second)
		b.expect(s.size()-1 <= steps, fmt.Sprint("at most ", steps, " steps"))
		b.measure("twelve machines, loose", b.write(specimen.Chain(12, false)), method, time.Second)
		b.measure("twelve machines, tight", b.write(specimen.Chain(12, true)), method, time.Second)
	}
	for _, size := range [][2]int{{2, 2}, {10, 2}, {10, 10}, {25, 5}} {
		path := b.write(specimen.Random(rand.New(rand.NewPCG(1, 2)), 1000, size[0], size[1]).DOT())
		for _, method := range []string{"tour", "uio", "complete"} {
			b.measure(fmt.Sprintf("1000 states, %d inputs, %d outputs", size[0], size[1]), path, method, time.Minute)
		}
	}
	if os.RemoveAll(b.scratch); b.missed {
		os.Exit(1)
	}
}
