package rundata

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// wording is a finding's message, as a format of C's printf. A hosted program fills it in by itself; for a
// device, ReadDeviceLog does.
type wording string

const (
	saysNull        wording = "'%s' is null in '%s'"
	saysIndex       wording = "index %s is out of bounds in '%s': '%s' has %zu element%s"
	saysBounds      wording = "'%s' is at offset %td of the %zu-byte object that '%s' points into"
	saysUnset       wording = "'%s' is used uninitialized"
	saysTooLarge    wording = "'%s' does not fit in %s"
	saysZeroDivisor wording = "'%s' divides by zero"
	saysShift       wording = "'%s' shifts by %s, but %s has %zu bits"
	saysConversion  wording = "'%s' is %g, which does not fit in %s"
	saysExpected    wording = "expected '%s', but it is false"
)

// WordingHeader returns the messages as C macros, for the hosted runtime.
func WordingHeader() string {
	macros := map[string]wording{
		"NULL": saysNull, "INDEX": saysIndex, "BOUNDS": saysBounds, "UNSET": saysUnset, "TOO_LARGE": saysTooLarge,
		"ZERO_DIVISOR": saysZeroDivisor, "SHIFT": saysShift, "CONVERSION": saysConversion, "EXPECTED": saysExpected,
	}
	var header strings.Builder
	for _, name := range slices.Sorted(maps.Keys(macros)) {
		fmt.Fprintf(&header, "#define BIST_SAYS_%s %q\n", name, macros[name])
	}
	return header.String()
}

var goVerbs = strings.NewReplacer("%zu", "%d", "%td", "%d", "%g", "%.6g")

func (w wording) with(arguments ...any) string {
	return fmt.Sprintf(goVerbs.Replace(string(w)), arguments...)
}
