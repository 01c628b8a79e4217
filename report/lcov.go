package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
)

// WriteLcov writes an lcov tracefile.
func (r *Report) WriteLcov(w io.Writer) error {
	out := bufio.NewWriter(w)
	for _, file := range r.current() {
		if strings.ContainsAny(file.Path, "\r\n") {
			return fmt.Errorf("%q: lcov cannot name a file with a line break; leave it out with --exclude", file.Name)
		}
		if file.Totals[Lines].Total > 0 {
			file.writeLcov(out)
		}
	}
	return out.Flush()
}

func (f *File) writeLcov(out *bufio.Writer) {
	fmt.Fprintf(out, "TN:\nSF:%s\n", f.Path)
	functions := f.distinctFunctions()
	for _, function := range functions {
		fmt.Fprintf(out, "FN:%d,%s\n", function.Line, function.Name)
	}
	for _, function := range functions {
		fmt.Fprintf(out, "FNDA:%d,%s\n", function.Hits, function.Name)
	}
	fmt.Fprintf(out, "FNF:%d\nFNH:%d\n", f.Totals[Functions].Total, f.Totals[Functions].Covered)
	branches := f.branches()
	slices.SortStableFunc(branches, func(a, b branch) int { return a.line - b.line })
	block, number := 0, 0
	for i, b := range branches {
		if number++; i == 0 || b.line != branches[i-1].line {
			block, number = 0, 0
		} else if b.group != branches[i-1].group {
			block, number = block+1, 0
		}
		// lcov 2 refuses a line that has run if it finds only "-" there, as after a crash in a condition.
		taken := "-"
		if at := firstLineFrom(f.Lines, b.line); at < len(f.Lines) && f.Lines[at].Hits > 0 {
			taken = fmt.Sprint(b.hits)
		}
		fmt.Fprintf(out, "BRDA:%d,%d,%d,%s\n", b.line, block, number, taken)
	}
	fmt.Fprintf(out, "BRF:%d\nBRH:%d\n", f.Totals[Branches].Total, f.Totals[Branches].Covered)
	for _, line := range f.Lines {
		if !line.Excluded {
			fmt.Fprintf(out, "DA:%d,%d\n", line.Number, line.Hits)
		}
	}
	fmt.Fprintf(out, "LF:%d\nLH:%d\nend_of_record\n", f.Totals[Lines].Total, f.Totals[Lines].Covered)
}

// distinctFunctions returns the functions that count, for formats that know them by name alone. One that #if defines
// in two ways gets its line added.
func (f *File) distinctFunctions() (functions []Function) {
	named := map[string]bool{}
	for _, original := range f.Functions {
		if function := *original; !function.Excluded {
			if named[function.Name] {
				function.Name = fmt.Sprintf("%s@%d", function.Name, function.Line)
			}
			named[function.Name], functions = true, append(functions, function)
		}
	}
	return functions
}
