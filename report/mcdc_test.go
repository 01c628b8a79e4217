package report_test

import (
	"encoding/json"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"bist/instrument/testmode"
	"bist/internal/mcdc"
)

// formula is a decision over the bits of v.
type formula struct {
	op   string // "&&", "||", "!", or "" for a condition
	x, y *formula
	bit  int
}

func randomFormula(r *rand.Rand, first, conditions int) *formula {
	f := &formula{bit: first}
	if conditions > 1 {
		left := 1 + r.IntN(conditions-1)
		f = &formula{op: []string{"&&", "||"}[r.IntN(2)], x: randomFormula(r, first, left), y: randomFormula(r, first+left, conditions-left)}
	}
	if conditions > 1 && r.IntN(5) == 0 {
		return &formula{op: "!", x: f}
	}
	return f
}

func (f *formula) String() string {
	switch f.op {
	case "":
		return fmt.Sprintf("v[%d]", f.bit)
	case "!":
		return "!" + f.x.String()
	}
	return fmt.Sprintf("(%s %s %s)", f.x, f.op, f.y)
}

// eval computes the value as C does, and adds the conditions that it evaluates to a set.
func (f *formula) eval(v uint64, evaluated *uint64) bool {
	switch f.op {
	case "":
		*evaluated |= 1 << f.bit
		return v>>f.bit&1 != 0
	case "!":
		return !f.x.eval(v, evaluated)
	case "&&":
		return f.x.eval(v, evaluated) && f.y.eval(v, evaluated)
	}
	return f.x.eval(v, evaluated) || f.y.eval(v, evaluated)
}

// negates reports whether a condition stands under an odd number of !. gcc moves those onto the condition itself.
func (f *formula) negates(bit int) bool {
	switch f.op {
	case "":
		return false
	case "!":
		return !f.x.negates(bit)
	}
	first := f.y
	for first.op != "" {
		first = first.x
	}
	if bit < first.bit {
		return f.x.negates(bit)
	}
	return f.y.negates(bit)
}

// decides is the oracle: whether an evaluation reads a condition, and flipping it alone flips the result, for some
// values of the conditions that were never read.
func (f *formula) decides(v uint64, bit, conditions int) bool {
	var read, ignored uint64
	f.eval(v, &read)
	free := (1<<conditions - 1) &^ read
	for guess := free; read>>bit&1 != 0; guess = (guess - 1) & free {
		if whole := v&read | guess; f.eval(whole, &ignored) != f.eval(whole^1<<bit, &ignored) {
			return true
		} else if guess == 0 {
			break
		}
	}
	return false
}

type trial struct {
	*formula
	conditions int
	inputs     []uint64
}

// shows returns the test of whether an input shows that a condition's value decides.
func (t trial) shows(bit int, truth bool) func(uint64) bool {
	return func(v uint64) bool { return (v>>bit&1 != 0) == truth && t.decides(v, bit, t.conditions) }
}

// randomTrials returns decisions with a few inputs each, and a program that has the nth on line n+1.
func randomTrials(count, largest int) (trials []trial, text string) {
	r := rand.New(rand.NewPCG(5, 0))
	var functions, calls strings.Builder
	for i := range count {
		t := trial{conditions: 1 + r.IntN(9)}
		if i%10 == 0 {
			t.conditions = largest - r.IntN(6)
		}
		t.formula = randomFormula(r, 0, t.conditions)
		for range 1 + r.IntN(2*t.conditions) {
			// Climb to an input that reads most conditions, which keeps the oracle's search small.
			v, unread := r.Uint64(), func(v uint64) int {
				var read uint64
				t.eval(v, &read)
				return t.conditions - bits.OnesCount64(read)
			}
			for try := 0; try < 2000 && unread(v) > 10; try++ {
				if next := v ^ 1<<r.IntN(t.conditions) ^ 1<<r.IntN(t.conditions); unread(next) <= unread(v) {
					v = next
				}
			}
			if unread(v) <= 11 {
				t.inputs = append(t.inputs, v)
				fmt.Fprintf(&calls, "d%d(spread(%dull));\n", i, v)
			}
		}
		fmt.Fprintf(&functions, "int d%d(const int *v) { if (%s) return 1; return 0; }\n", i, t.formula)
		trials = append(trials, t)
	}
	return trials, functions.String() +
		"static int *spread(unsigned long long v) { static int b[64]; for (int i = 0; i < 64; i++) b[i] = v >> i & 1; return b; }\n" +
		"int main(void) {\n" + calls.String() + "return 0; }\n"
}

func TestMCDCAgreesWithBruteForce(t *testing.T) {
	t.Parallel()
	trials, text := randomTrials(150, 36)
	p := newProject(t, "a.c", text, testmode.Mode{CoverageOnly: true}, "gcc", "-O0")
	p.run("all")
	decisions := p.load().Files[0].Decisions
	masked := 0
	for i, trial := range trials {
		for bit, c := range decisions[i].Conditions {
			for _, truth := range []bool{false, true} {
				shows := trial.shows(bit, truth)
				outcome, want := c.Outcome(truth), slices.ContainsFunc(trial.inputs, shows)
				if (outcome.Shown > 0) != want {
					t.Fatalf("%s on %x: v[%d] %t: decided is %t, want %t", trial.formula, trial.inputs, bit, truth, !want, want)
				}
				if outcome.Hits > 0 && !want {
					masked++
				}
				var advised uint64
				for _, value := range decisions[i].Formula.Witness(mcdc.Value{Condition: bit, Truth: truth}) {
					if value.Truth {
						advised |= 1 << value.Condition
					}
				}
				if trial.conditions < 10 && !shows(advised) {
					t.Errorf("%s: the advice %b does not show v[%d] %t", trial.formula, advised, bit, truth)
				}
			}
		}
	}
	if masked < 100 {
		t.Errorf("only %d outcomes were taken but masked, which tests too little", masked)
	}
}

func TestMCDCAgreesWithGCC(t *testing.T) {
	compiler := os.Getenv("NEW_GCC")
	if compiler == "" {
		t.Skip("set NEW_GCC to the path of gcc 14 or later, with its gcov beside it")
	}
	t.Parallel()
	trials, text := randomTrials(500, 36)
	p := newProject(t, "a.c", text, testmode.Mode{CoverageOnly: true}, compiler, "-O0")
	p.run("all")
	decisions := p.load().Files[0].Decisions
	command := exec.Command("sh", "-ec", `"$0" --coverage -fcondition-coverage a.c -o a && ./a && "$(dirname "$0")/gcov" --conditions -jt a.gcda`, compiler)
	command.Dir = p.dir
	var peer struct {
		Files []struct {
			Lines []struct {
				Number     int `json:"line_number"`
				Conditions []struct {
					NotTrue  []int `json:"not_covered_true"`
					NotFalse []int `json:"not_covered_false"`
				}
			}
		}
	}
	if err := json.Unmarshal(must(command.Output())(t), &peer); err != nil {
		t.Fatal(err)
	}
	// gcc fails to mask some conditions of large decisions, so the oracle settles each difference.
	compared, gccTooKind, gccTooStrict, smallest := 0, 0, 0, 64
	for _, line := range peer.Files[0].Lines[:len(trials)] {
		trial, theirs := trials[line.Number-1], line.Conditions[0]
		for bit, c := range decisions[line.Number-1].Conditions {
			for _, truth := range []bool{false, true} {
				missed := theirs.NotFalse
				if truth != trial.negates(bit) {
					missed = theirs.NotTrue
				}
				compared++
				switch shown := c.Outcome(truth).Shown > 0; {
				case shown != slices.Contains(missed, bit):
					continue
				case shown != slices.ContainsFunc(trial.inputs, trial.shows(bit, truth)):
					t.Fatalf("%s on %x: gcc and the oracle agree against bist on v[%d] %t", trial.formula, trial.inputs, bit, truth)
				case shown:
					gccTooStrict++
				default:
					gccTooKind++
				}
				smallest = min(smallest, trial.conditions)
			}
		}
	}
	t.Logf("of %d outcomes of %d decisions, gcc wrongly counts %d and wrongly misses %d, in decisions of %d or more conditions",
		compared, len(trials), gccTooKind, gccTooStrict, smallest)
	if 20*(gccTooKind+gccTooStrict) > compared {
		t.Error("that is too many to be the same measure")
	}
}
