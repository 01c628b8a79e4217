package report

import (
	"fmt"

	"bist/internal/diagnostic"
	"bist/internal/finding"
	"bist/internal/prose"
	"bist/runtime/rundata"
)

// Checkpoint is what the runs logged at a BIST_CHECKPOINT or a BIST_EXPECT.
type Checkpoint struct {
	finding.Position
	Function    string            `json:"function"`
	Name        string            `json:"name"` // of an expectation, its condition
	Expectation bool              `json:"expectation"`
	Hits        uint64            `json:"hits"`
	Failures    uint64            `json:"failures"`
	Values      []CheckpointValue `json:"values"`
}

// CheckpointValue says which values an expression had.
type CheckpointValue struct {
	Expression string `json:"expression"`
	Range      string `json:"range"`
	Last       string `json:"last"`
}

func (l *loader) readCheckpoints(run rundata.Run, wanted func(unitID string) bool) {
	for _, path := range run.Checkpoints {
		c, err := rundata.ReadCheckpoint(path)
		if l.note(err); err != nil {
			continue
		}
		if u := l.units[c.Unit]; u != nil && !u.superseded && wanted(c.Unit) {
			if c.File = u.local(c.File); !l.isStale(u, c.File) {
				l.checkpoints = append(l.checkpoints, c)
			}
		}
	}
}

func (l *loader) joinCheckpoints() {
	l.Checkpoints = mapped(rundata.MergeCheckpoints(l.checkpoints), func(c *rundata.Checkpoint) Checkpoint {
		return Checkpoint{c.Position, c.Function, c.Name, c.Expectation, c.Hits, c.Failures,
			mapped(c.Values, func(v rundata.CheckpointValue) CheckpointValue {
				return CheckpointValue{v.Expression, v.Range(c.Hits), v.Last()}
			})}
	})
}

// Words says what happened at the checkpoint, with code in backticks.
func (c Checkpoint) Words() string {
	times := fmt.Sprint(c.Hits, " times")
	if c.Hits == 1 {
		times = "once"
	}
	switch {
	case c.Expectation && c.Failures > 0:
		return fmt.Sprintf("expectation `%s` failed %d of %s", c.Name, c.Failures, prose.Count(int(c.Hits), "time"))
	case c.Expectation:
		return fmt.Sprintf("expectation `%s` held %s", c.Name, times)
	}
	return fmt.Sprintf("checkpoint `%s` was reached %s", c.Name, times)
}

// Words says it in a phrase.
func (v CheckpointValue) Words() string {
	if v.Range == v.Last || v.Last == "not null" {
		return fmt.Sprintf("`%s`: %s", v.Expression, v.Range)
	}
	return fmt.Sprintf("`%s`: %s, last %s", v.Expression, v.Range, v.Last)
}

func (t *textWriter) checkpoints() {
	for _, c := range t.Checkpoints {
		fmt.Fprintf(t, "%s:%d: %s\n", t.printer.Path(c.File), c.Line, diagnostic.Printable(c.Words()))
		for _, v := range c.Values {
			fmt.Fprintf(t, "      %s\n", diagnostic.Printable(v.Words()))
		}
	}
	if len(t.Checkpoints) > 0 {
		t.WriteByte('\n')
	}
}
