package protocol

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"bist/protocol/paths"
)

func diagram(body string) string { return "@startuml\n" + strings.TrimSpace(body) + "\n@enduml\n" }

func tests(t *testing.T, body string) (lines []string, warned string) {
	t.Helper()
	s := generate(t, diagram(body), Options{})
	for _, test := range s.Tests {
		var steps []string
		for _, step := range test.Steps {
			steps = append(steps, step.String())
		}
		lines = append(lines, strings.Join(steps, "; "))
	}
	return lines, warnings(s)
}

func TestDiagramsGiveExactlyTheseTests(t *testing.T) {
	for name, c := range map[string]struct{ body, want string }{
		"lists of actions, and comments and colours beside a statement": {`
			start /' here '/
			/' first '/ :receive A;
			* send B
			- send C
			stop <<#blue>>`, `
			A / B,C`},
		"comments and continued lines within statements": {`
			:send A; /' it's here '/
			:send
			' not this
			B;
			:send \
			C;`, `
			- / A,B,C`},
		"markup and shapes leave a message's name alone": {`
			:send //A//;
			:send ""B_B"";
			:send __C__;
			:read the clock; <<task>>
			[[page.html]]:<&check> send [[page.html D]]; <<#red/white>>`, `
			- / A,B_B,C,D`},
		"the end of a fork's branch is not that of the others": {`
			fork
			:send A;
			kill
			fork again
			:send B;
			end fork {one of them}
			:send C;`, `
			- / A,B,C`},
		"more styling": {`
			skinparam activity {
			Diamond {
			BackgroundColor red
			}
			FontColor red
			}
			legend one line
			caption
			some text
			end caption
			swimlane Lane
			repeat
			:receive A;
			link #red
			(in) backward :send B; (out)
			repeat while (false) -> again
			#blue:(X)
			detach
			#green:(X)
			end <<done>>`, `
			A / -`},
		"the paper's session field": {`
			'@field M.session u16 (0, 0xFFFF]
			:receive M;
			:send OK;`, `
			M(session=1) / OK
			M(session=65535) / OK
			M(session=0) / !OK
			M(session=65536) / !OK
			M(session=-1) / !OK
			M(session="#$%&*@") / !OK
			M(session=missing) / !OK`},
		"the diagram answers some invalid values, and @invalid the rest": {`
			'@field M.n u8 1..100
			'@invalid M -> BAD
			:receive M;
			if (n > 100) then (yes)
			:send BIG;
			elseif (n >= 10) then (no)
			:send DIGIT;
			else
			:send NUMBER;
			endif`, `
			M(n=101) / BIG
			M(n=256) / BIG
			M(n=1) / DIGIT
			M(n=9) / DIGIT
			M(n=10) / NUMBER
			M(n=100) / NUMBER
			M(n=99) / NUMBER
			M(n=11) / NUMBER
			M(n=0) / BAD
			M(n=-1) / BAD
			M(n="#$%&*@") / BAD
			M(n=missing) / BAD`},
		"strings, lists and a switch": {`
			'@field M.verb string {"GET", "PUT"}
			:receive M;
			if (valid(M)) then (no)
			:send BAD;
			stop
			endif
			switch (verb)
			case ("GET")
			:send DATA(echo = verb, size = len(verb));
			case (other)
			:send STORED;
			endswitch`, `
			M(verb="ab") / BAD
			M(verb="abcd") / BAD
			M(verb="abc") / BAD
			M(verb="\x01\x01\x01") / BAD
			M(verb=missing) / BAD
			M(verb="GET") / DATA(echo="GET", size=3)
			M(verb="PUT") / STORED`},
		"a counted loop runs out, and a free one is bounded": {`
			:i = 0;
			while (i < 3)
			:send TICK(n = i);
			:i += 1;
			endwhile
			repeat :receive POLL;
			backward :send WAIT;
			repeat while (ready?) is (no)
			:send DONE;`, `
			- / TICK(n=0),TICK(n=1),TICK(n=2); POLL [ready: no] / WAIT; POLL [ready: yes] / DONE
			- / TICK(n=0),TICK(n=1),TICK(n=2); POLL [ready: yes] / DONE`},
		"the input chooses the branch of an endless server": {`
			while (true)
			split
			:PING<
			:PONG>
			split again
			:QUIT; <<input>>
			break
			end split
			endwhile
			:BYE; <<output>>`, `
			PING / PONG; QUIT / BYE
			QUIT / BYE`},
		"styling, notes and jumps": {`
			title A title
			skinparam activity {
			BackgroundColor red
			}
			|Lane|
			start
			partition "Set-up" {
			#pink:receive **A**
			now;
			note right
			:send NOTHING;
			end note
			}
			/' a
			comment '/
			(X)
			detach
			(X)
			-[#red]-> on we go;
			:send <b>B</b>;
			end`, `A now / B`},
	} {
		got, _ := tests(t, c.body)
		if want := strings.Split(strings.TrimSpace(strings.ReplaceAll(c.want, "\t", "")), "\n"); !slices.Equal(got, want) {
			t.Errorf("%s: got\n%s", name, strings.Join(got, "\n"))
		}
	}
}

func TestGuardsAreSolved(t *testing.T) {
	lines, warned := tests(t, `
		'@field A.x u32
		'@field B.y i64
		:receive A;
		:receive B;
		if (x * 3 + y == 0x1234567890 and x & 0xFF == 0x5A and x % 7 = 2 and 1000 < x < 3000) then
		:send HIT;
		if (valid(A) && valid(B) && y < x) then
		:send NEVER;
		endif
		endif`)
	hits := 0
	for _, line := range lines {
		var x, y int64
		if n, _ := fmt.Sscanf(line, "A(x=%d) / -; B(y=%d)", &x, &y); n == 2 && !strings.HasSuffix(line, "*") {
			holds := x*3+y == 0x1234567890 && x&0xFF == 0x5A && x%7 == 2 && 1000 < x && x < 3000
			if holds != strings.HasSuffix(line, "HIT") {
				t.Errorf("wrong: %s", line)
			} else if holds {
				hits++
			}
		}
	}
	if hits == 0 || !strings.Contains(warned, "8: no feasible path takes") || !strings.Contains(warned, "9: no test reaches state St_Output_2 (send NEVER)") {
		t.Errorf("%d hits; warnings:\n%s", hits, warned)
	}
}

func TestARareTransitionGetsMoreRounds(t *testing.T) {
	lines, _ := tests(t, `
		repeat
		:receive TRY;
		if (right?) then (yes)
		stop
		endif
		:tries++;
		repeat while (tries < 20)
		:send LOCKED;`)
	if last := lines[len(lines)-1]; len(lines) != 3 || strings.Count(last, "TRY") != 20 || !strings.HasSuffix(last, "LOCKED") {
		t.Errorf("got\n%s", strings.Join(lines, "\n"))
	}
}

func TestBadDiagramsAreRefusedWithTheirLine(t *testing.T) {
	for body, want := range map[string]string{
		":a;\nendif":                                        `:3: "endif" has no if before it`,
		"while (x)\n:a;":                                    ":2: this while never ends",
		"repeat\nif (a)\nrepeat while (b)":                  "comes before the end of the if on line 3",
		":no end\n:b;":                                      `:2: this action has no ";"`,
		":a;\nfrobnicate":                                   `:3: "frobnicate" is not a statement`,
		`(*) --> "old"`:                                     "legacy",
		"start\nstop":                                       "no activities",
		"'@field M.x u8 5..300\n:receive M;":                ":2: the range 5..300 is empty, or passes",
		"'@field M.x float\n:receive M;":                    ":2: float is not a type",
		"'@field M.x u8\n:receive N;":                       ":2: no activity receives M",
		"'@var v = 0\n:v = read();":                         ":3: the value given to v is not an expression",
		"'@field M.x u8\nif (x)\n:receive M;":               ":3: x is used on a path that has not received it",
		"'@field M.s string\n:receive M;\nif (s > 1)\n:a;":  ":4: a string can only be compared",
		"'@var i = 0\nwhile (i >= 0)\n:i++;\nendwhile\n:a;": "no path reaches the end",
		strings.Repeat("if (any?)\n:send A;\nendif\n", 40):  "more than 500 paths with --loops 1",
	} {
		_, err := tryGenerate(t, diagram(body), Options{Limits: paths.Limits{Loops: 1, MaxPaths: 500}})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %s", body, err, want)
		}
	}
}
