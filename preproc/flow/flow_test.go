package flow_test

import (
	"slices"
	"strings"
	"testing"

	"bist/preproc/flow"
	"bist/preproc/preproctest"
)

func TestGraphs(t *testing.T) {
	const head = "int a, b, c; void first(void), second(void); _Noreturn void stop(void); int setjmp(void *);\n"
	for _, test := range []struct {
		body string
		// conditions holds the leaves, and calls the calls that control reaches, each sorted.
		conditions, calls string
		returns, twice    bool
	}{
		{body: "if (a && !(b || c)) first();", conditions: "a b c", calls: "first", returns: true},
		{body: "a ? first() : second();", conditions: "a", calls: "first second", returns: true},
		{body: "if (0) first(); else second();", calls: "second", returns: true},
		{body: "for (;;) first(); second();", calls: "first"},
		{body: "while (1) if (a) break; second();", conditions: "a", calls: "second", returns: true},
		{body: "do { continue; first(); } while (a);", conditions: "a", returns: true},
		{body: "stop(); first();", calls: "stop"},
		{body: "goto end; first(); end: second();", calls: "second", returns: true},
		{body: "void *to = &&end; goto *to; first(); end: second();", calls: "second", returns: true},
		{body: "switch (a) { first(); case 1: second(); default: stop(); }", conditions: "a", calls: "second stop"},
		{body: "a = ({ return; 1; }); first();", returns: true},
		{body: "a = sizeof(first(), 1); setjmp(0);", calls: "setjmp", returns: true, twice: true},
	} {
		t.Run(test.body, func(t *testing.T) {
			t.Parallel()
			unit := preproctest.Load(t, "gcc", head+"void f(void) {"+test.body+"}")
			graph := flow.Build(unit.Functions[0])
			var conditions, calls []string
			for _, block := range graph.Blocks {
				if block.Cond != nil {
					conditions = append(conditions, unit.Expansion(block.Cond.Span))
				}
				for _, node := range block.Nodes {
					if node.Kind == flow.Eval && node.Expr.Callee() != nil {
						calls = append(calls, node.Expr.Callee().Name)
					}
				}
			}
			slices.Sort(conditions)
			slices.Sort(calls)
			got := test
			got.conditions, got.calls = strings.Join(conditions, " "), strings.Join(calls, " ")
			if got.returns, got.twice = slices.Contains(graph.Blocks, graph.Exit), graph.ReturnsTwice; got != test {
				t.Errorf("got %+v, want %+v", got, test)
			}
		})
	}
}
