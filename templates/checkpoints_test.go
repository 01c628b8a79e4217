package templates_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"bist/instrument/build"
	"bist/runtime/rundata"
)

func TestCheckpointsAddUpOverThreadsProcessesAndRuns(t *testing.T) {
	program := buildChecked(t, "gcc", []string{"-O1"}, []string{"checkpoints.c"})
	for _, name := range []string{"a", "a", "b"} {
		if outcome, err := program.Run(t.Context(), build.Run{Options: []string{"run=" + name}}); err != nil || outcome.Status != 1 {
			t.Fatal(outcome, err)
		}
	}
	runs, err := rundata.Runs(program.DataDir)
	if err != nil {
		t.Fatal(err)
	}
	var all []*rundata.Checkpoint
	for _, run := range runs {
		for _, path := range run.Checkpoints {
			checkpoint, err := rundata.ReadCheckpoint(path)
			if err != nil {
				t.Fatal(err)
			}
			all = append(all, checkpoint)
		}
	}
	var got strings.Builder
	for _, c := range rundata.MergeCheckpoints(all) {
		fmt.Fprintf(&got, "%d %s: %s: %d hits, %d failures\n", c.Line, c.Function, c.Name, c.Hits, c.Failures)
		for _, value := range c.Values {
			fmt.Fprintf(&got, "  %s: %s; %s\n", value.Expression, value.Range(c.Hits), value.Last())
		}
	}
	const want = `13 step: one, step: 18 hits, 0 failures
  n: -7 to 4; 4
  n / 2.0: -3.5 to 2; 2
  word: null 3 of 18 times; "word"
  (unsigned long)-1: 18446744073709551615; 18446744073709551615
  larger(n, ','): 44; 44
14 step: n < 3: 18 hits, 6 failures
19 count: counted: 60000 hits, 0 failures
  (long)i: 0 to 9999; 9999
  i ? 1.5L : unknown: 1.5, and NaN; 1.5
`
	if got.String() != want {
		t.Errorf("got\n%swant\n%s", &got, want)
	}

	for _, damaged := range []string{"", "bistchkp", strings.Repeat("x", 9000), "bistchkp" + strings.Repeat("\x07", 9000)} {
		path := runs[0].Checkpoints[0]
		if err := os.WriteFile(path, []byte(damaged), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := rundata.ReadCheckpoint(path); err == nil || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("a file of %d wrong bytes gives %v", len(damaged), err)
		}
	}
}
