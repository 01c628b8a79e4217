package report_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"bist/instrument/testmode"
	"bist/report"
)

// It has a byte-order mark, CRLF, Latin-1 and no final newline.
var sample = "\uFEFF" + strings.ReplaceAll(`#include <stdlib.h>
#define PICK(x) ((x) > 1 && (x) < 5 ? 1 : 2)
static int idle(int n) { return n ? 1 : 0; } /* caf`+"\xe9"+` ]]> & <x> */
static int get(int *p) { return /* 😀 */ *p; }
int main(int argc, char **argv) {
  int *p = malloc(sizeof *p);
  switch (PICK(argc)) {
  case 1: return idle(1);
  case 3: return 3; // LCOV_EXCL_LINE
  }
  if (argc > 1 ||
      argv[0][0] == '<')
    return 1;
  free(p);
  return get(p);
}`, "\n", "\r\n")

func TestFormatsAgree(t *testing.T) {
	t.Parallel()
	const name = `a b&<é>#.c`
	p := newProject(t, name, sample, testmode.Mode{}, "gcc")
	p.run("one")
	r := p.load()
	lines, branches, functions := report.Tally{Covered: 8, Total: 11}, report.Tally{Covered: 4, Total: 12}, report.Tally{Covered: 2, Total: 3}
	if r.Totals[report.Lines] != lines || r.Totals[report.Branches] != branches || r.Totals[report.Functions] != functions {
		t.Fatalf("the totals are %v", r.Totals)
	}
	written := map[string][]byte{}
	for format, write := range report.Streams {
		var out bytes.Buffer
		if err := write(r, &out); err != nil {
			t.Fatal(err)
		}
		written[format] = out.Bytes()
		p.write(format, out.String())
	}
	tool := func(args ...string) string {
		var stderr strings.Builder
		command := exec.Command(args[0], args[1:]...)
		command.Dir, command.Stderr = p.dir, &stderr
		out, err := command.Output()
		if err != nil || stderr.Len() > 0 {
			t.Errorf("%v: %v\n%s%s", args, err, out, &stderr)
		}
		return string(out)
	}

	summary := tool("genhtml", "--branch-coverage", "-o", "genhtml", "lcov")
	page := string(must(os.ReadFile(must(r.WriteHTML(filepath.Join(p.dir, "html")))(t)))(t))
	for noun, tally := range map[string]report.Tally{"lines": lines, "branches": branches, "functions": functions} {
		if !strings.Contains(summary, fmt.Sprintf("(%d of %d %s)", tally.Covered, tally.Total, noun)) {
			t.Errorf("genhtml does not find %s %s:\n%s", tally, noun, summary)
		}
		if !strings.Contains(page, "<span>"+tally.String()+"</span>") || !bytes.Contains(written["text"], []byte(" "+tally.String()+" ")) {
			t.Errorf("the HTML or the text lacks %s %s", tally, noun)
		}
	}

	var cobertura struct {
		LinesCovered  int `xml:"lines-covered,attr"`
		BranchesValid int `xml:"branches-valid,attr"`
		Class         struct {
			Filename string `xml:"filename,attr"`
			Lines    []struct {
				Hits     int    `xml:"hits,attr"`
				Coverage string `xml:"condition-coverage,attr"`
			} `xml:"lines>line"`
		} `xml:"packages>package>classes>class"`
	}
	if err := xml.Unmarshal(written["cobertura"], &cobertura); err != nil {
		t.Fatal(err)
	}
	var summed report.Totals
	for _, line := range cobertura.Class.Lines {
		var percent, covered, total int
		_, _ = fmt.Sscanf(line.Coverage, "%d%% (%d/%d)", &percent, &covered, &total)
		summed[report.Lines].Covered += line.Hits
		summed[report.Lines].Total++
		summed[report.Branches].Covered += covered
		summed[report.Branches].Total += total
	}
	if summed[report.Lines] != lines || summed[report.Branches] != branches || cobertura.Class.Filename != name ||
		cobertura.LinesCovered != lines.Covered || cobertura.BranchesValid != branches.Total {
		t.Errorf("Cobertura says %+v", cobertura)
	}

	var own struct{ Totals map[string]report.Tally }
	if err := json.Unmarshal(written["json"], &own); err != nil || own.Totals["branches"] != branches || own.Totals["lines"] != lines {
		t.Errorf("JSON says %v (%v)", own, err)
	}
	for _, part := range []string{
		`"ruleId":"use-after-free"`, `"uri":"a%20b&%3C%C3%A9%3E%23.c"`, `"region":{"startLine":4,"startColumn":42,"endLine":4,"endColumn":47}`,
		`"shortDescription"`, `"fullDescription"`,
		`"codeFlows"`, `"stacks"`, `"branches":{"covered":4,"total":12}`,
	} {
		if !bytes.Contains(written["sarif"], []byte(part)) {
			t.Errorf("SARIF lacks %s:\n%s", part, written["sarif"])
		}
	}

	// "make formats" fetches the two schemas, which are not ours to keep.
	if schemas := os.Getenv("SCHEMAS"); schemas != "" {
		p.write("bare.xml", regexp.MustCompile(`<!DOCTYPE.*>`).ReplaceAllString(string(written["cobertura"]), ""))
		tool("xmllint", "--noout", "--nonet", "--dtdvalid", filepath.Join(schemas, "coverage-04.dtd"), "bare.xml")
		tool("/usr/bin/python3", "-W", "ignore", "-m", "jsonschema", "-i", "sarif", filepath.Join(schemas, "sarif.json"))
		t.Log("Cobertura and SARIF were checked against their schemas")
	}
}

func TestHTMLReplacesOnlyItsOwnFiles(t *testing.T) {
	dir := t.TempDir()
	p := &project{T: t, dir: dir}
	p.write("index.html", "mine")
	r := &report.Report{Root: dir}
	if _, err := r.WriteHTML(dir); err == nil || string(must(os.ReadFile(filepath.Join(dir, "index.html")))(t)) != "mine" {
		t.Error("a page of the user's was replaced")
	}
	must(r.WriteHTML(filepath.Join(dir, "out.html")))(t)
	p.write("out-pages/notes.txt", "mine")
	must(r.WriteHTML(filepath.Join(dir, "out.html")))(t)
	must(os.Stat(filepath.Join(dir, "out-pages/notes.txt")))(t)
}

func TestLcovCountsTheBranchesOfALineThatHasRun(t *testing.T) {
	t.Parallel()
	p := newProject(t, "a.c", `#include <stdlib.h>
static int leave(int n) { if (n) exit(0); return n; }
int main(int argc, char **argv) {
  if (leave(argc))
    return argv[1] ? 1 : 2;
}`, testmode.Mode{}, "gcc")
	p.run("one")
	var out strings.Builder
	if err := p.load().WriteLcov(&out); err != nil {
		t.Fatal(err)
	}
	if want := "BRDA:4,0,0,0\nBRDA:4,0,1,0\nBRDA:5,0,0,-\nBRDA:5,0,1,-\n"; !strings.Contains(out.String(), want) {
		t.Errorf("got\n%s", &out)
	}
}
