package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"bist/internal/faultcases"
	"bist/internal/finding"
	"bist/templates"
)

const examplesOpening = `#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "bist.h"
`

var ruleAtEnd = regexp.MustCompile(`(?m)^(\w[\w-]*)\.c:\d+:\d+: (?:error|warning): .* \[([\w-]+)\]$`)

// TestRulesPage checks that each rule's faulty example is found wherever the page says, and that its fix is silent.
func TestRulesPage(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"bist.h": templates.Header, "bist.toml": `rules.enable = ["all"]`}
	program := examplesOpening
	calls := "int main(int argc, char **argv) {\n"
	for i, info := range finding.Rules {
		examples := regexp.MustCompile("(?s)\n## " + string(info.Rule) + "\n.*?```c\n(.*?)```\n\nFixed:\n\n```c\n(.*?)```").FindSubmatch(page)
		if examples == nil {
			t.Fatalf("%s has no entry", info.Rule)
		}
		for j, name := range []string{string(info.Rule), string(info.Rule) + "-fixed"} {
			files[name+".c"] = fmt.Sprintf("void example%d_%d(void) {\n%s}\n", i, j, examples[j+1])
			program += fmt.Sprintf("#include \"%s.c\"\n", name)
			calls += fmt.Sprintf("if (!strcmp(argv[1], %q)) example%d_%d();\n", name, i, j)
		}
	}
	dir := t.TempDir()
	files["main.c"] = program + calls + "}\n"
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	// found returns the findings that a command prints, each as the example and the rule.
	found := func(command ...string) (all []string) {
		stdout, stderr, _ := faultcases.Execute(dir, time.Minute, command...)
		for _, match := range ruleAtEnd.FindAllStringSubmatch(stdout+stderr, -1) {
			all = append(all, match[1]+": "+match[2])
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	if _, stderr, err := faultcases.Execute(dir, time.Minute, "bist", "cc", "-w", "main.c", "-lm"); err != nil {
		t.Fatal(err, stderr)
	}
	var static []string
	for _, info := range finding.Rules {
		rule := string(info.Rule)
		row := regexp.MustCompile(`\(#` + rule + `\) \| ` + string(info.Severity) + `.*`).FindString(string(page))
		if strings.Contains(row, "statically") {
			static = append(static, rule+": "+rule)
		}
		faulty, fixed := found("./a.out", rule), found("./a.out", rule+"-fixed")
		if row == "" || slices.Contains(faulty, rule+": "+rule) != strings.Contains(row, "at run time") || len(fixed) > 0 {
			t.Errorf("%s: the table says %q; the runs find %q, and in the fix %q", rule, row, faulty, fixed)
		}
	}
	if got := found("bist", "check", "main.c"); !slices.Equal(got, slices.Sorted(slices.Values(static))) {
		t.Errorf("bist check finds %q", got)
	}
}
