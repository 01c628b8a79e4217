package diagnostic

import (
	"strings"
	"testing"

	"bist/internal/finding"
)

func TestLines(t *testing.T) {
	if got := strings.Join(Lines([]byte("a\rb\r\n\nc\r\rd")), "|"); got != "a|b||c||d" {
		t.Error(got)
	}
}

func TestPrint(t *testing.T) {
	var out strings.Builder
	p := NewPrinter(&out)
	p.Source = func(string) []byte { return []byte("\uFEFFint x;\r\n\t/* 字\x1b */ f(x);") }
	p.Print(finding.Finding{
		Position: finding.Position{File: "/a.c", Line: 2, Column: 15},
		Severity: finding.Error, Rule: finding.Uninitialized, Message: "'x' is used", Hint: "set it",
		Notes: []finding.Note{
			{Position: finding.Position{File: "/a.c", Line: 1, Column: 5}, Message: "declared here"},
			{Position: finding.Position{File: "/a.c", Line: 1, Column: 1}, Message: "called from main"},
			{Position: finding.Position{File: "/a.c", Line: 9, Column: 1}, Message: "past the end"},
		},
	}, "confirmed")
	want := "/a.c:2:15: error: 'x' is used [uninitialized]\n" +
		"    2 | \t/* 字\uFFFD */ f(x);\n" +
		"      | \t            ^\n" +
		"/a.c:1:5: note: declared here\n" +
		"    1 | int x;\n" +
		"      |     ^\n" +
		"/a.c:1:1: note: called from main\n" +
		"/a.c:9:1: note: past the end\n" +
		"      = confirmed\n" +
		"      = hint: set it\n"
	if out.String() != want {
		t.Errorf("got\n%s\nwant\n%s", out.String(), want)
	}
}
