package dot

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"the first state named is initial": {`b; a -> b [label="x / y"]`, "b; 1: a -> b [x/y]"},
		"a start edge":                     {"a -> b [label=\"x/\"]\n__start0 -> b", "b; 1: a -> b [x/-]"},
		"a point for a start":              {`in [shape=point]; a -> b [label="x/y"]; in -> b`, "b; 1: a -> b [x/y]"},
		"names in comments and labels":     {"a [label=b] // a -> b\n/* b\n*/ a -> \"b\" [label=\"GET /a / 200\"]", "a; 3: a -> b [GET /a/200]"},
		"defaults and chains":              {"edge [label=\"x/y\"]\na -> b\n -> c", "a; 2: a -> b [x/y]; 3: b -> c [x/y]"},
		"a line for each transition":       {`a -> a [label="x/1\ny/\\n"]`, `a; 1: a -> a [x/1]; 1: a -> a [y/\n]`},
		"LearnLib's merged edges":          {`a -> a [label=<x | y<br />a &amp; b>]`, "a; 1: a -> a [x/a & b]; 1: a -> a [y/a & b]"},
		"a repeated transition":            {`a -> a [label="x/1"]; a -> a [label="x/1"]`, "a; 1: a -> a [x/1]"},
		"Moore":                            {`a [label="a|0"]; b [label="{ b | 1 }"]; a -> b [label=x]; b -> a [label=x]`, "a; 1: a -> b [x/1]; 1: b -> a [x/0]"},
		"joined strings and entities":      {"a -> b [label=\"x&amp;\" +\n \"/\" + \"+\"]\nb -> a [label=\"a&lt=1/y\"]", "a; 1: a -> b [x&/+]; 3: b -> a [a&lt=1/y]"},
		"other ways to name a cluster": {`subgraph Cluster_p { a -> b [label="x/1"] } subgraph q { cluster=true; c -> c [label="y/2"] } subgraph Cluster_p { b -> a [label="x/3"] }`,
			"p.a; q.c; 1: p.a -> b [x/1]; 1: q.c -> c [y/2]; 1: p.b -> a [x/3]"},
		"breaks and rows in HTML": {`a -> a [label=<x/1<BR ALIGN="LEFT"/>y/2>]; <a> -> a [label=<<table><tr><td>u/3</td></tr><tr><td>v/4</td></tr></table>>]`,
			"a; 1: a -> a [x/1]; 1: a -> a [y/2]; 1: a -> a [u/3]; 1: a -> a [v/4]"},
		"escapes": {`a -> b [label="to \H / \<\T\>"]`, "a; 1: a -> b [to b/<a>]"},
		"records": {`node [shape=record]; a [label="<p> a | <q> \N"]; a -> a [label=x]`, "a; 1: a -> a [x/a]"},
		"an arrow drawn backwards, and an outside label": {`a -> b [dir=back xlabel="x/y"]`, "a; 1: b -> a [x/y]"},
		"lists of styles": {`i [style="filled, invis"]; a -> b [label="x/y"]; i -> b; a -> b [style="bold,invis"]`, "b; 1: a -> b [x/y]"},
		"a subgraph that is opened again": {`subgraph s { edge [label="x/y"]; b } subgraph s { b -> b } a -> subgraph s {} [label="x/z"]`,
			"b; 1: b -> b [x/y]; 1: a -> b [x/z]"},
		"clusters that only group": {`subgraph cluster_1 { a -> b [label="x/1"] } subgraph cluster_2 { b -> c [label="x/2"] }`,
			"a; 1: a -> b [x/1]; 1: b -> c [x/2]"},
		"machines that reuse a name": {`subgraph cluster_p { __start0 -> s; s -> s [label="x/1"] } subgraph cluster_q { __start1 -> s; s -> s [label="y/2"] }`,
			"p.s; q.s; 1: p.s -> s [x/1]; 1: q.s -> s [y/2]"},
	} {
		g, err := Parse("m.dot", "digraph { "+c.text+"\n}\n")
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		var got []string
		for _, m := range g.Machines {
			got = append(got, g.StateName(m.Initial))
		}
		for i, transition := range g.Transitions {
			got = append(got, fmt.Sprint(transition.Line, ": ", g.TransitionName(i)))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s: got %s", name, strings.Join(got, "; "))
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"digraph {\na -> b [label=\"x/1\"]\na -> a [label=\"x/1\"] }": "m.dot:3: state a is nondeterministic: input x gives 1 and leads to a here, but gives 1 and leads to b on line 2",
		"digraph {\na -> b }":                 "m.dot:2: the transition from state a to b needs a label",
		"digraph {\na -> b [label=x] }":       `"input/output", not x`,
		"digraph {\na -> b [label=\"-/x\"] }": "m.dot:2: state a has a transition without an input",
		"digraph {\n\na -> ] }":               "m.dot:3:6: not valid DOT",
		"graph { a -- b }":                    "exactly one digraph",
		"digraph { a }":                       "no transitions",
		"digraph { a [label=\"a|0\"]\nb\nb -> a [label=x]; a -> b [label=x] }": "m.dot:2: state b of this Moore machine has no output",
		"digraph { __start0 -> a\n__start1 -> b; a -> b [label=\"x/y\"] }":     "m.dot:2: state b is a second initial state",
	} {
		if _, err := Parse("m.dot", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
