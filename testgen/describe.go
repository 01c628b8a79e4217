package testgen

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"bist/internal/finding"
	"bist/testgen/ctext"
	"bist/testgen/harness"
	"bist/testgen/render"
	"bist/testgen/search"
	"bist/testgen/trace"
)

const mostCommented = 5

// varying lists the library functions whose results differ from run to run, in ways that two quick runs may not show.
var varying = []string{"time", "clock", "clock_gettime", "gettimeofday", "timespec_get", "getpid", "getrandom", "getenv", "getuid", "getcwd", "gethostname"}

// subjectOf returns the function that calls are mainly about: the last, but for cleaning up.
func subjectOf(calls []*search.Node) *harness.Op {
	subject := calls[len(calls)-1].Shape.Op
	for _, call := range slices.Backward(calls) {
		if op := call.Shape.Op; op.Kind == harness.Function && op.Flags&harness.Destroys == 0 {
			return op
		}
	}
	return subject
}

// purpose is one thing that a test is for.
type purpose struct {
	finding.Position
	text string
	rank int // branches come first, then the starts of functions
}

func purposeOf(h *harness.Harness, test search.Test, slot int) purpose {
	if n := slot - trace.SlotsPerSite*len(h.Sites); n >= 0 {
		return purpose{h.Nudges[n].Position, "it would fail if " + h.Nudges[n].Text, 2}
	}
	site := h.Sites[slot/trace.SlotsPerSite]
	p := purpose{site.Position, fmt.Sprintf("`%s` is %t", site.Text, outcomeOf(site, slot).truth), 0}
	switch {
	case site.Role == trace.Entry:
		p.text, p.rank = site.Text+" is called", 1
	case site.Role == trace.Arm:
		p.text = site.Text
	case slot%trace.SlotsPerSite >= 2:
		p.text, p.rank = p.text+", at its boundary", 2
	case test.IsForChanges:
		p.text += ", and the results depend on that"
	case site.Role == trace.Comparison:
		p.rank = 2
	}
	return p
}

// uniqueName returns a name that no test has yet, and takes it.
func uniqueName(taken map[string]int, stem string) string {
	name := stem
	for n := 2; taken[name] != 0; n++ {
		name = fmt.Sprintf("%s_%d", stem, n)
	}
	taken[name] = 1
	return name
}

func newTestCase(h *harness.Harness, test search.Test, names map[string]int) *render.Case {
	varies := slices.ContainsFunc(test.Entered, func(slot int) bool { return h.CallsAny(h.Sites[slot/trace.SlotsPerSite].Function, varying...) })
	c := render.NewCase(h, test.Calls, !varies)
	var purposes []purpose
	for _, slot := range slices.Backward(slices.Sorted(slices.Values(test.Slots))) { // the last is what the others mostly lead to
		purposes = append(purposes, purposeOf(h, test, slot))
	}
	slices.SortStableFunc(purposes, func(a, b purpose) int { return a.rank - b.rank })
	name, commented := subjectOf(test.Calls).Name, purposes[:min(len(purposes), mostCommented)]
	if purposes[0].rank != 1 {
		name = fmt.Sprintf("%s_line_%d", name, purposes[0].Line)
	}
	c.Name = uniqueName(names, ctext.Identifier(name))
	slices.SortStableFunc(commented, func(a, b purpose) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column) })
	for _, p := range commented {
		c.Comment = append(c.Comment, ctext.Comment(fmt.Sprintf("%s:%d: %s", filepath.Base(p.File), p.Line, p.text)))
	}
	c.Comment = slices.Compact(c.Comment)
	if more := len(purposes) - mostCommented; more > 0 {
		c.Comment = append(c.Comment, fmt.Sprintf("and %d more", more))
	}
	if varies {
		c.Comment = append(c.Comment, "Its results depend on the time or the surroundings, so none is checked.")
	}
	return c
}

// newFaultCase also gives a fault without a place, such as a hang, that of the function that was called.
func newFaultCase(h *harness.Harness, fault *search.Fault) *render.Case {
	c := render.NewCase(h, fault.Calls, false)
	if fault.Line > 0 && !filepath.IsAbs(fault.File) {
		fault.File = filepath.Join(h.Home.Source.Dir, fault.File)
	}
	c.Name = ctext.Identifier(fmt.Sprintf("%s_%s_line_%d", fault.Rule, filepath.Base(fault.File), fault.Line))
	if op := fault.Calls[len(fault.Calls)-1].Shape.Op; fault.Line == 0 && op.Function != nil {
		c.Name = ctext.Identifier(fault.Rule + "_in_" + op.Name)
		fault.Position, fault.Message = op.Unit.Position(op.Function.Symbol.Token), fmt.Sprintf("in a call of %s, %s", op.Name, fault.Message)
	}
	c.Comment = []string{ctext.Comment(fmt.Sprintf("%s:%d: %s [%s]", filepath.Base(fault.File), fault.Line, fault.Message, fault.Rule))}
	return c
}
