package report

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"bist/internal/diagnostic"
)

// marker matches the comments of lcov and gcovr that exclude code, and the same with bist's name.
var marker = regexp.MustCompile(`\b(?:BIST|LCOV|GCOVR?)_EXCL_(BR_)?(LINE|START|STOP|FUNCTION)\b`)

// applyMarkers excludes what the file's comments ask, and returns a warning for each that makes no sense.
func (f *File) applyMarkers() (warnings []string) {
	if !bytes.Contains(f.Source, []byte("_EXCL_")) {
		return nil
	}
	warn := func(line int, message string) {
		warnings = append(warnings, fmt.Sprintf("%s:%d: %s, so it excludes nothing", f.Name, line, message))
	}
	// Both are indexed by "" for all code, and by "BR_" for branches alone.
	excluded, open := map[string]lineRanges{}, map[string]int{}
	for i, text := range diagnostic.Lines(f.Source) {
		line := i + 1
		for _, match := range marker.FindAllStringSubmatch(text, -1) {
			switch scope, kind := match[1], match[2]; {
			case kind == "LINE":
				excluded[scope] = append(excluded[scope], lineRange{line, line})
			case kind == "FUNCTION":
				if at := slices.IndexFunc(f.Functions, func(f *Function) bool { return f.EndLine >= line }); at >= 0 {
					excluded[scope] = append(excluded[scope], lineRange{f.Functions[at].Line, f.Functions[at].EndLine})
				}
			case kind == "START" && open[scope] == 0:
				open[scope] = line
			case kind == "STOP" && open[scope] == 0:
				warn(line, match[0]+" has no START before it")
			case kind == "STOP":
				excluded[scope], open[scope] = append(excluded[scope], lineRange{open[scope], line}), 0
			}
		}
	}
	for _, scope := range []string{"", "BR_"} {
		if open[scope] != 0 {
			warn(open[scope], "EXCL_"+scope+"START has no STOP after it")
		}
	}
	f.exclude(excluded[""], slices.Concat(excluded[""], excluded["BR_"]))
	return warnings
}

func (f *File) exclude(code, branches lineRanges) {
	for _, line := range f.Lines {
		line.Excluded = code.touches(line.Number, line.Number)
	}
	for _, function := range f.Functions {
		function.Excluded = code.touches(function.Line, function.Line)
	}
	for _, d := range f.Decisions {
		for i, c := range d.Conditions {
			d.Conditions[i].Excluded = branches.touches(c.Line, c.Line)
		}
	}
	for _, s := range f.Switches {
		for i, arm := range s.Arms {
			s.Arms[i].Excluded = branches.touches(s.Line, s.Line) || branches.touches(arm.Line, arm.Line)
		}
	}
}
