package mapping

import (
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"

	"bist/protocol/suite"
)

func parsed(t *testing.T, text string) *Mapping {
	t.Helper()
	m := Default()
	if err := m.parse(text); err != nil {
		t.Fatal(err)
	}
	return m
}

var (
	number = suite.Field{Name: "n", Number: big.NewInt(258), Bits: 16}
	text   = suite.Field{Name: "s", Kind: suite.Text, Text: "hi"}
)

func send(m *Mapping, fields ...suite.Field) (string, error) {
	s, err := m.Input(&suite.Step{Input: suite.Message{Name: "M", Fields: fields}}, Captures{"seen": []byte("Z")})
	return string(s.Data), err
}

func TestInput(t *testing.T) {
	for entry, want := range map[string]string{
		``:                                     "M 258 hi\n",
		`M = 'say {s} {{n} {"n": {n}} {seen}'`: "say hi {n} {\"n\": 258} Z\n",
		`M.text = "{n:u24le}"`:                 "\x02\x01\x00",
		`M.hex = "0a 0xFF {n} u8+1({s} 'x') varint({n:varint}) # comment"`: "\x0a\xff\x01\x02\x04hix\x02\x82\x02",
	} {
		if got, err := send(parsed(t, "[inputs]\n"+entry), number, text); got != want || err != nil {
			t.Errorf("%s: got %q, %v", entry, got, err)
		}
	}
}

// An invalid value must never go out as bytes that are a valid message.
func TestWhatCannotBeWrittenIsSkipped(t *testing.T) {
	m := parsed(t, `inputs.M.hex = "{n} {s}"`)
	for _, f := range []suite.Field{
		{Name: "n", Number: big.NewInt(-1), Bits: 16},
		{Name: "n", Number: big.NewInt(0x10000), Bits: 16},
		{Name: "n", Kind: suite.IllTyped, Text: "##", Bits: 16},
		{Name: "s", Kind: suite.Missing, MayBeEmpty: true},
		{Name: "unmapped", Number: big.NewInt(0), Invalid: true},
	} {
		if got, err := send(m, f, number, text); !errors.As(err, new(*Unwritable)) {
			t.Errorf("%v: got %q, %v", f, got, err)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ entry, data, want string }{
		{``, "R 258\r\nmore", "yes 7"},
		{``, "R 258", "not yet"},
		{``, "R 2589\n", "no"},
		{`R = "{*} id={id} n={n}"`, "ok id=a b n=258\n", "yes 16 id=a b"},
		{`R.regex = 'n=(?P<n>\d+) (?P<id>\w+)'`, "n=258 abc\n", "yes 10 id=abc"},
		{`R.regex = 'n=(?P<n>\d+)'`, "n=259\n", "no"},
		{`R.text = "> "`, "> x", "yes 2"},
		{`R.text = "<{*}>"`, "<abc", "not yet"},
		{`R.hex = "01 ?? {id:u8} varint({n:u16} *)"`, "\x01?A\x03\x01\x02xrest", "yes 7 id=A"},
		{`R.hex = "01 varint({n:u16} *)"`, "\x01\x03\x01", "not yet"},
		{`R.hex = "01 varint({n:u16})"`, "\x01\x03\x01\x02x", "no"},
		{`R.hex = "01 02 03"`, "\x01\x03", "no"},
	} {
		reply := parsed(t, "[outputs]\n"+c.entry).Replies([]suite.Message{{Name: "R", Fields: []suite.Field{number}}}, "")[0]
		captures := Captures{}
		length, verdict := reply.Match([]byte(c.data), false, captures)
		got := []string{"no", "not yet", fmt.Sprint("yes ", length)}[verdict]
		for name, value := range captures {
			got += " " + name + "=" + string(value)
		}
		if got != c.want {
			t.Errorf("%s with %q: got %s", c.entry, c.data, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		`timeuot = "1s"`:                  "timeuot is not a key",
		`inputs.M.hxe = "00"`:             "inputs.M.hxe is not a key",
		`timeout = "soon"`:                "is not a time",
		`version = 2`:                     "reads version 1",
		`inputs.M.hex = "0g"`:             `input "M": hex cannot be read`,
		`inputs.M.hex = "u8( 00"`:         "never closed",
		`inputs.M.hex = "??"`:             "only an output",
		`inputs.M = "{n:u7}"`:             "u7 is not a format",
		`inputs.M = {hex="00", line="x"}`: "only one of",
		`outputs.R.regex = "("`:           `output "R": error parsing regexp`,
		`outputs.R.all = ["R"]`:           "cannot name another",
	} {
		if err := Default().parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
