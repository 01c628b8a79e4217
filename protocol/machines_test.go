package protocol

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bist/protocol/paths"
	"bist/protocol/specimen"
	"bist/protocol/suite"
)

func tryGenerate(t *testing.T, text string, options Options) (*suite.Suite, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	m, err := Load(path, "")
	if err != nil {
		return nil, err
	}
	if options.MaxPaths == 0 {
		options.Limits = paths.Limits{Loops: 1, MaxPaths: 1000}
	}
	return m.Generate(options)
}

func generate(t *testing.T, text string, options Options) *suite.Suite {
	t.Helper()
	s, err := tryGenerate(t, text, options)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return s
}

func inputsOf(m specimen.Machine, s *suite.Suite) [][]int {
	tests := make([][]int, len(s.Tests))
	for i, test := range s.Tests {
		for _, step := range test.Steps {
			tests[i] = append(tests[i], slices.Index(m.Inputs, step.Input.Name))
		}
	}
	return tests
}

// smallMachine is complete for an even seed, and lacks a transition or two for an odd one.
func smallMachine(seed, states int) specimen.Machine {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	m := specimen.Random(random, states, 2, 2)
	for range 2 * (seed % 2) {
		m.Cells[1+random.IntN(states-1)][random.IntN(2)] = specimen.Cell{}
	}
	return m
}

// shortestTour tries every walk, shortest first.
func shortestTour(m specimen.Machine) int {
	type point struct{ state, taken int }
	length, best := map[point]int{{}: 0}, point{}
	for queue := []point{{}}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.taken > best.taken {
			best = at
		}
		next := []point{{0, at.taken}}
		for input, c := range m.Cells[at.state] {
			if c.Output != "" {
				next = append(next, point{c.Next, at.taken | 1<<(2*at.state+input)})
			}
		}
		for _, p := range next {
			if _, seen := length[p]; !seen {
				length[p], queue = length[at]+1, append(queue, p)
			}
		}
	}
	return length[best]
}

func TestTourIsTheShortestWalk(t *testing.T) {
	for seed := range 200 {
		m := smallMachine(seed, 2+seed%5)
		s := generate(t, m.DOT(), Options{Method: Tour})
		if got, want := s.Steps()+len(s.Tests)-1, shortestTour(m); got != want {
			t.Fatalf("the tour has length %d, and the shortest %d:\n%s", got, want, m.DOT())
		}
		taken := map[int]bool{}
		for _, test := range s.Tests {
			for _, step := range test.Steps {
				taken[step.Transitions[0]] = true
			}
		}
		if !strings.Contains(s.Guarantee, fmt.Sprint(" ", len(taken), " ")) {
			t.Fatalf("the tour takes %d transitions, but %s", len(taken), s.Guarantee)
		}
	}
}

// escapes searches all machines of up to limit states for one that passes the tests and yet does not conform.
func escapes(m specimen.Machine, tests [][]int, limit int) bool {
	candidate := specimen.Machine{Inputs: m.Inputs}
	for range limit {
		candidate.Cells = append(candidate.Cells, make([]specimen.Cell, len(m.Inputs)))
	}
	var search func(test, step, right, actual, used int) bool
	search = func(test, step, right, actual, used int) bool {
		if test == len(tests) {
			// A transition that no test has fixed has no output, and so is a wrong one.
			return !m.Conforms(candidate)
		}
		if step == len(tests[test]) {
			return search(test+1, 0, 0, 0, used)
		}
		want, cell := m.Cells[right][tests[test][step]], &candidate.Cells[actual][tests[test][step]]
		if cell.Output != "" {
			return cell.Output == want.Output && search(test, step+1, want.Next, cell.Next, used)
		}
		defer func() { *cell = specimen.Cell{} }()
		for next := range min(used+1, limit) {
			if *cell = (specimen.Cell{Next: next, Output: want.Output}); search(test, step+1, want.Next, next, max(used, next+1)) {
				return true
			}
		}
		return false
	}
	return search(0, 0, 0, 0, 1)
}

func TestNoMachineEscapesACompleteSuite(t *testing.T) {
	toursEscaped := 0
	for seed := range 240 {
		states, extra := 2+seed/2%4, seed/8%3
		if states+extra > 5 {
			continue
		}
		m := smallMachine(seed, states)
		s := generate(t, m.DOT(), Options{Method: Complete, ExtraStates: extra})
		var limit int
		if _, err := fmt.Sscanf(s.Guarantee, "finds every fault of an implementation with up to %d", &limit); err != nil || seed%2 == 0 && limit != states+extra {
			t.Fatalf("for %d+%d states, the guarantee is: %s", states, extra, s.Guarantee)
		}
		if escapes(m, inputsOf(m, s), limit) {
			t.Fatalf("a machine of %d states escapes the suite of\n%s", limit, m.DOT())
		}
		if escapes(m, inputsOf(m, generate(t, m.DOT(), Options{Method: Tour})), states) {
			toursEscaped++
		}
	}
	if toursEscaped == 0 {
		t.Error("the search finds no way past a mere tour, so it proves nothing")
	}
}

func TestSuitesKillMutants(t *testing.T) {
	for seed := range 6 {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		m := specimen.Random(random, 8+3*seed, 2+seed%3, 2)
		if seed%2 == 1 {
			// Most outputs alike, and a sink: states then lack UIO sequences.
			for state, row := range m.Cells {
				for input := range row {
					if random.IntN(3) > 0 {
						row[input].Output = "o0"
					}
					if state == len(m.Cells)-1 {
						row[input].Next = state
					}
				}
			}
		}
		check := func(name string, tests [][]int, mutant specimen.Machine) {
			if m.Passes(mutant, tests) && !m.Conforms(mutant) {
				t.Fatalf("%s misses\n%s\nas a mutant of\n%s", name, mutant.DOT(), m.DOT())
			}
		}
		uio, complete := inputsOf(m, generate(t, m.DOT(), Options{Method: UIO})), inputsOf(m, generate(t, m.DOT(), Options{}))
		for mutant := range m.SingleMutants() {
			check("uio", uio, mutant)
			check("complete", complete, mutant)
		}
		more := inputsOf(m, generate(t, m.DOT(), Options{ExtraStates: 1}))
		for range 300 {
			check("complete", complete, m.Mutant(random, 3, 0))
			check("one extra state", more, m.Mutant(random, 0, 1))
		}
	}
}

func warnings(s *suite.Suite) string {
	var text strings.Builder
	for _, w := range s.Warnings {
		fmt.Fprintf(&text, "%d: %s [%s]\n", w.Line, w.Message, w.Rule)
	}
	return text.String()
}

func TestOddMachinesAreReported(t *testing.T) {
	got := warnings(generate(t, `digraph {
		a -> b [label="x/1"]
		a -> c [label="y/1"]
		b -> d [label="x/2"]
		c -> d [label="x/2"]
		lost -> a [label="x/3"]
	}`, Options{Method: Tour}))
	want := `2: state b does not list input y; the tests leave out all 5 such pairs, unless --otherwise gives their output [partial]
3: state c behaves exactly as b does [equivalent]
4: no transition leaves state d [deadlock]
6: no test can trigger lost -> a [x/3] [untriggerable]
6: no test reaches state lost [unreachable]
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestLimitsOfTheCompleteMethod(t *testing.T) {
	big := specimen.Random(rand.New(rand.NewPCG(1, 1)), 20, 10, 2)
	if _, err := tryGenerate(t, big.DOT(), Options{ExtraStates: 1 << 40}); err == nil || !strings.Contains(err.Error(), "limit of 5000000 steps") {
		t.Errorf("many extra states: %v", err)
	}
	if _, err := tryGenerate(t, specimen.Chain(12, false), Options{Method: Complete}); err == nil || !strings.Contains(err.Error(), "use --method uio") {
		t.Errorf("a large product: %v", err)
	}
	for _, row := range big.Cells {
		for input := range row {
			row[input].Output = "same"
		}
	}
	for state := range 10 {
		big.Cells[10+state][state] = specimen.Cell{}
	}
	if _, err := tryGenerate(t, big.DOT(), Options{}); err == nil || !strings.Contains(err.Error(), "no inputs that both list tell state") {
		t.Errorf("states that cannot be told apart: %v", err)
	}
}
