package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"bist/protocol/model"
	"bist/protocol/specimen"
	"bist/protocol/suite"
)

// simulate runs a suite on communicating machines, whose internal signals all start with "signal". It returns the
// transitions that fired, or nil if some output was not the expected one.
func simulate(g *model.Graph, s *suite.Suite) map[int]bool {
	fired, outgoing := map[int]bool{}, g.Outgoing()
	for _, test := range s.Tests {
		var states []int
		for _, m := range g.Machines {
			states = append(states, m.Initial)
		}
		for _, step := range test.Steps {
			symbol := step.Input.Name
			for hops := 0; hops == 0 || strings.HasPrefix(symbol, "signal") && hops < 100; hops++ {
				output := model.Silence
				for machine, state := range states {
					if i := slices.IndexFunc(outgoing[state], func(t int) bool { return g.Transitions[t].Input == symbol }); i >= 0 {
						t := outgoing[state][i]
						fired[t], states[machine], output = true, g.Transitions[t].To, g.Transitions[t].Output
					}
				}
				symbol = output
			}
			if symbol != step.OutputText() {
				return nil
			}
		}
	}
	return fired
}

// checkNetwork holds both methods to what their warnings leave of their guarantees.
func checkNetwork(t *testing.T, text string) (uio *suite.Suite) {
	t.Helper()
	for _, method := range []Method{Tour, UIO} {
		uio = generate(t, text, Options{Method: method})
		fired := simulate(uio.Graph, uio)
		for i := range uio.Graph.Transitions {
			if excused := strings.Contains(warnings(uio), "trigger "+uio.Graph.TransitionName(i)); fired[i] == excused {
				t.Fatalf("%s: %s: fired %t, excused %t\n%s", method, uio.Graph.TransitionName(i), fired[i], excused, text)
			}
		}
	}
	g := uio.Graph
	for i := range simulate(g, uio) {
		right := g.Transitions[i].To
		if strings.Contains(warnings(uio), "show "+g.TransitionName(i)) || strings.Contains(warnings(uio), "[equivalent]") {
			continue
		}
		for wrong, state := range g.States {
			if state.Machine == g.States[right].Machine && wrong != right {
				if g.Transitions[i].To = wrong; simulate(g, uio) != nil {
					t.Fatalf("uio misses %s\n%s", g.TransitionName(i), text)
				}
			}
		}
		g.Transitions[i].To = right
	}
	return uio
}

func TestTwelveMachinesNeedNoProduct(t *testing.T) {
	for _, tight := range []bool{false, true} {
		if s := checkNetwork(t, specimen.Chain(12, tight)); s.Warnings != nil {
			t.Errorf("tight %t:\n%s", tight, warnings(s))
		}
	}
}

// randomNetwork draws rings of states, with random further transitions that take and send signals.
func randomNetwork(seed, machines int) string {
	random, text := rand.New(rand.NewPCG(uint64(seed), 2)), "digraph {\n"
	for m := range machines {
		text += fmt.Sprintf("subgraph cluster_m%d {\n", m)
		for state := range 4 {
			edge := func(to int, input, output string) {
				text += fmt.Sprintf("m%ds%d -> m%[1]ds%[3]d [label=\"%s/%s\"]\n", m, state, to, input, output)
			}
			output := fmt.Sprint("out", m, random.IntN(3))
			if state == 3 || random.IntN(4) == 0 {
				output = fmt.Sprint("signal", (m+1)%machines)
			}
			edge((state+1)%4, fmt.Sprint("in", m, random.IntN(2)), output)
			if state == 2 || random.IntN(2) == 0 {
				edge(random.IntN(4), fmt.Sprint("signal", m), []string{"-", "heard", fmt.Sprint("signal", (m+1)%machines)}[random.IntN(3)])
			}
		}
		text += "}\n"
	}
	return text + "}\n"
}

func TestRandomNetworks(t *testing.T) {
	for seed := range 30 {
		checkNetwork(t, randomNetwork(seed, 2+seed%4))
	}
}

func TestOddNetworksAreReported(t *testing.T) {
	got := warnings(generate(t, `digraph {
		subgraph cluster_a {
			a0 -> a1 [label="go/ask"]
			a1 -> a0 [label="answer/done"]
			a0 -> a0 [label="spin/ping"]
			a0 -> a0 [label="pong/ping"]
		}
		subgraph cluster_b {
			b0 -> b1 [label="ask/-"]
			b1 -> b0 [label="ask/answer"]
			b0 -> b0 [label="ping/pong"]
		}
	}`, Options{Method: Tour}))
	for _, want := range []string{
		"3: state a.a1 waits for a signal that can no longer come, after go [deadlock]",
		"3: no machine takes an input in state a1,b1, after go [deadlock]",
		"5: the machines signal each other for ever through a.a0 -> a0 [spin/ping], after spin [deadlock]",
		"4: no test can trigger a.a1 -> a0 [answer/done] [untriggerable]",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestSeveralOutputsAndDroppedSignals(t *testing.T) {
	s := generate(t, `digraph {
		subgraph cluster_a { a0 -> a1 [label="go/first,tell"]; a1 -> a2 [label="again/tell"] }
		subgraph cluster_b { b0 -> b1 [label="tell/second"] }
	}`, Options{Method: Tour})
	if got := fmt.Sprint(s.Tests[0].Steps); got != "[go / first,second again / -]" {
		t.Errorf("the tour is %s", got)
	}
	if !strings.Contains(warnings(s), "the way to a.a1 -> a2 [again/tell] assumes that a signal is dropped") {
		t.Errorf("the warnings are:\n%s", warnings(s))
	}
}
