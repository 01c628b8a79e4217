package junit

import (
	"strings"
	"testing"
	"time"
)

func TestWrite(t *testing.T) {
	var out strings.Builder
	err := Write(&out, Suite{Name: "a&b", Cases: []Case{
		{Name: "passes", Time: 1500 * time.Millisecond, File: "t.c", Line: 3},
		{Name: "fails", Failure: &Problem{Message: `got "<"`, Details: "byte \x00\xff"}},
		{Name: "crashes", Error: &Problem{Message: "signal 11"}, Stderr: "boom"},
	}})
	want := `<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="1" errors="1" skipped="0" time="1.500">
  <testsuite name="a&amp;b" tests="3" failures="1" errors="1" skipped="0" time="1.500">
    <testcase name="passes" classname="a&amp;b" file="t.c" line="3" time="1.500"></testcase>
    <testcase name="fails" classname="a&amp;b" time="0.000">
      <failure message="got &#34;&lt;&#34;">byte ` + "\uFFFD\uFFFD" + `</failure>
    </testcase>
    <testcase name="crashes" classname="a&amp;b" time="0.000">
      <error message="signal 11"></error>
      <system-err>boom</system-err>
    </testcase>
  </testsuite>
</testsuites>
`
	if err != nil || out.String() != want {
		t.Fatalf("error %v, document:\n%s", err, out.String())
	}
}
