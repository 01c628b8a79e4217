package report

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"bist/internal/fspath"
)

// lineRange is a run of lines, both ends included.
type lineRange struct{ first, last int }

type lineRanges []lineRange

func (r lineRanges) touches(first, last int) bool {
	return slices.ContainsFunc(r, func(one lineRange) bool { return one.first <= last && first <= one.last })
}

// changes holds the new and changed lines of each file, by its path without symbolic links.
type changes map[string]lineRanges

func (c changes) of(path string) lineRanges { return c[fspath.Real(path)] }

// changesSince compares the working tree with the commit at which it parted from a revision. A file that git does
// not know yet is all new.
func changesSince(ctx context.Context, dir, revision string) (changes, error) {
	var failure error
	git := func(args ...string) string {
		if failure != nil {
			return ""
		}
		var stderr bytes.Buffer
		command := exec.CommandContext(ctx, "git", args...)
		command.Dir, command.Stderr = dir, &stderr
		out, err := command.Output()
		if message, _, _ := strings.Cut(stderr.String(), "\n"); err != nil {
			failure = fmt.Errorf("--diff %s: git %s: %w: %s", revision, args[0], err, message)
		}
		return strings.TrimSuffix(string(out), "\n")
	}
	dir = git("rev-parse", "--show-toplevel")
	base := git("merge-base", "--end-of-options", revision, "HEAD")
	patch := git("diff", "--unified=0", "--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames",
		"--ignore-cr-at-eol", "--src-prefix=a/", "--dst-prefix=b/", base, "--")
	untracked := git("ls-files", "--others", "--exclude-standard", "-z")
	if failure != nil {
		return nil, failure
	}
	files, _, err := gitdiff.Parse(strings.NewReader(patch + "\n"))
	if err != nil {
		return nil, fmt.Errorf("--diff %s: %w", revision, err)
	}
	all := changes{}
	for _, file := range files {
		path := filepath.Join(dir, file.NewName)
		for _, hunk := range file.TextFragments {
			if hunk.NewLines > 0 {
				all[path] = append(all[path], lineRange{int(hunk.NewPosition), int(hunk.NewPosition + hunk.NewLines - 1)})
			}
		}
	}
	for name := range strings.SplitSeq(untracked, "\x00") {
		all[filepath.Join(dir, name)] = lineRanges{{1, math.MaxInt}}
	}
	return all, nil
}
