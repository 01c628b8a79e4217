package report

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"bist/internal/diagnostic"
	"bist/runtime/rundata"
)

// markerPattern matches the comments of lcov and gcovr that exclude code, and the same with bist's name.
var markerPattern = regexp.MustCompile(`\b(?:BIST|LCOV|GCOVR?)_EXCL_((?:BR_)?(?:LINE|START|STOP|FUNCTION)|BR_SOURCE|BR_WITHOUT_HIT)\b(?::\s*(\d+/\d+))?`)

// marker is one such comment.
type marker struct {
	line   int
	kind   string // what follows EXCL_
	counts string // as in 1/4
}

func markersIn(source []byte) (markers []marker) {
	if !bytes.Contains(source, []byte("_EXCL_")) {
		return nil
	}
	for i, text := range diagnostic.Lines(source) {
		for _, match := range markerPattern.FindAllStringSubmatch(text, -1) {
			markers = append(markers, marker{i + 1, match[1], match[2]})
		}
	}
	return markers
}

// applyMarkers excludes what the file's comments ask, and returns a warning for each that makes no sense.
func (f *File) applyMarkers() (warnings []string) {
	if len(f.markers) == 0 {
		return nil
	}
	warn := func(m marker, message string) {
		warnings = append(warnings, fmt.Sprintf("%s:%d: EXCL_%s %s, so it excludes nothing", f.Name, m.line, m.kind, message))
	}
	code := f.markedRanges("", warn)
	f.exclude(code, slices.Concat(code, f.markedRanges("BR_", warn)))
	f.excludeUntaken(warn)
	return warnings
}

// markedRanges returns the lines that the markers with a prefix name. As in lcov and gcovr, STOP's own is not one.
func (f *File) markedRanges(prefix string, warn func(marker, string)) (ranges lineRanges) {
	var open *marker
	for _, m := range f.markers {
		switch m.kind {
		case prefix + "LINE":
			ranges = append(ranges, lineRange{m.line, m.line})
		case prefix + "FUNCTION":
			if at := slices.IndexFunc(f.Functions, func(f *Function) bool { return f.EndLine >= m.line }); at >= 0 {
				ranges = append(ranges, lineRange{f.Functions[at].Line, f.Functions[at].EndLine})
			}
		case prefix + "START":
			if open == nil {
				open = &m
			}
		case prefix + "STOP":
			if open == nil {
				warn(m, "has no START before it")
			} else {
				ranges, open = append(ranges, lineRange{open.line, max(open.line, m.line-1)}), nil
			}
		}
	}
	if open != nil {
		warn(*open, "has no STOP after it")
	}
	return ranges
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
			if branches.touches(c.Line, c.Line) {
				d.Conditions[i].exclude()
			}
		}
	}
	for _, s := range f.Switches {
		for i, arm := range s.Arms {
			s.Arms[i].Excluded = arm.Excluded || branches.touches(s.Line, s.Line) || branches.touches(arm.Line, arm.Line)
		}
	}
}

// excludeUntaken applies BR_WITHOUT_HIT, whose counts keep it from hiding a branch that its author did not mean.
func (f *File) excludeUntaken(warn func(marker, string)) {
	tallies, lines := f.branchesByLine(), map[int]bool{}
	for _, m := range f.markers {
		tally := tallies[m.line]
		switch counts := fmt.Sprintf("%d/%d", tally.Total-tally.Covered, tally.Total); {
		case m.kind != "BR_WITHOUT_HIT" || tally.Total == 0: // gcov has branches that bist has not, such as those of assert
		case m.counts == counts:
			lines[m.line] = true
		default:
			warn(m, "does not give the line's untaken and total branches, which are "+counts)
		}
	}
	for _, b := range f.branches() {
		*b.excluded = b.hits == 0 && lines[b.line]
	}
}

type pointSet map[rundata.PointID]bool

// waivedPoints applies BR_SOURCE. It returns the points of a unit from which control goes straight to a marked line.
func (f *File) waivedPoints(points []rundata.Point, part *rundata.File) pointSet {
	waived := pointSet{}
	for _, m := range f.markers {
		if m.kind != "BR_SOURCE" {
			continue
		}
		for _, mark := range part.Marks {
			if int(mark.Line) == m.line {
				waived[mark.Point] = true
			}
		}
		for _, line := range part.Lines {
			if line.Number == m.line {
				waived[line.Point] = true
			}
		}
	}
	for grown := len(waived) > 0; grown; {
		grown = false
		for i, point := range slices.Backward(points) {
			if id := rundata.PointID(i); waived[point.Next] && !waived[id] {
				waived[id], grown = true, true
			}
		}
	}
	return waived
}
