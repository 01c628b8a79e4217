package suite

import (
	"bytes"
	"regexp"
	"slices"

	"bist/internal/atomicfile"
)

// cToken matches the tokens that matter for finding a macro's arguments.
var cToken = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\w+|\S`)

// check is a BIST_CHECK in a file.
type check struct {
	firstLine, lastLine int
	start, end          int // of what is expected
}

func (f *File) checks() (checks []check) {
	tokens := cToken.FindAllIndex(f.Text, -1)
	for i := 0; i+2 < len(tokens); i++ {
		if !bytes.HasPrefix(f.Text[tokens[i][0]:tokens[i][1]], []byte("BIST_CHECK_")) || f.Text[tokens[i+1][0]] != '(' {
			continue
		}
		for j, depth, start := i+2, 1, tokens[i+2][0]; j+1 < len(tokens) && depth > 0; j++ {
			switch f.Text[tokens[j][0]] {
			case '(':
				depth++
			case ',':
				if depth == 1 {
					start = tokens[j+1][0]
				}
			case ')':
				if depth--; depth == 0 {
					checks = append(checks, check{f.lineAt(tokens[i][0]), f.lineAt(tokens[j][0]), start, max(start, tokens[j-1][1])})
				}
			}
		}
	}
	return checks
}

// Update makes the actual results the expected ones, and returns the mismatches that it has settled so. It leaves a
// line with several checks, and a check that gave different results, as in a loop.
func (f *File) Update(results []Result) (settled []Mismatch, err error) {
	var mismatches []Mismatch
	for _, result := range results {
		mismatches = append(mismatches, result.Mismatches...)
	}
	checks, text := f.checks(), f.Text
	for _, c := range slices.Backward(checks) {
		own := slices.DeleteFunc(slices.Clone(mismatches), func(m Mismatch) bool { return m.Line < c.firstLine || m.Line > c.lastLine })
		shares := slices.ContainsFunc(checks, func(other check) bool {
			return other != c && other.firstLine <= c.lastLine && c.firstLine <= other.lastLine
		})
		if len(own) > 0 && !shares && !slices.ContainsFunc(own, func(m Mismatch) bool { return m.Actual != own[0].Actual }) {
			text, settled = slices.Concat(text[:c.start], []byte(own[0].Actual), text[c.end:]), append(settled, own...)
		}
	}
	if len(settled) == 0 {
		return nil, nil
	}
	return settled, atomicfile.Write(f.Path, text, 0o666)
}
