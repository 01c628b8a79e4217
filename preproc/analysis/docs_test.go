package analysis

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"bist/internal/finding"
)

// TestRulesPage checks that each rule has a faulty and a fixed example, and that the static checks agree with them.
func TestRulesPage(t *testing.T) {
	page, err := os.ReadFile("../../docs/rules.md")
	if err != nil {
		t.Fatal(err)
	}
	const opening = "#include <limits.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\nvoid example(void) {\n"
	for _, info := range finding.Rules {
		examples := regexp.MustCompile("(?s)\n## " + string(info.Rule) + "\n.*?```c\n(.*?)```\n\nFixed:\n\n```c\n(.*?)```").FindSubmatch(page)
		if examples == nil {
			t.Errorf("%s has no entry", info.Rule)
			continue
		}
		if !slices.Contains(staticRules, info.Rule) {
			continue
		}
		for i, wanted := range [][]finding.Rule{{info.Rule}, nil} {
			path := filepath.Join(t.TempDir(), "example.c")
			if err := os.WriteFile(path, []byte(opening+string(examples[i+1])+"}\n"), 0o666); err != nil {
				t.Fatal(err)
			}
			files, _ := load(t, path)
			var got []finding.Rule
			for _, f := range Check(files, Options{}).Findings {
				got = append(got, f.Rule)
			}
			if !slices.Equal(got, wanted) {
				t.Errorf("got %v, want %v, in:\n%s", got, wanted, examples[i+1])
			}
		}
	}
}
