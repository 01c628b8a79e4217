package testgen

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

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

func describeSlot(site *trace.Site, slot int) string {
	o := outcomeOf(site, slot)
	what := fmt.Sprintf("`%s` is %t", site.Text, o.truth)
	switch {
	case site.Role == trace.Entry:
		what = site.Text + " is called"
	case site.Role == trace.Arm:
		what = site.Text
	case slot%trace.SlotsPerSite >= 2:
		what += ", at its boundary"
	}
	return ctext.Comment(fmt.Sprintf("%s:%d: %s", filepath.Base(site.File), site.Line, what))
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
	siteOf := func(slot int) *trace.Site { return h.Sites[slot/trace.SlotsPerSite] }
	varies := slices.ContainsFunc(test.Entered, func(slot int) bool { return h.CallsAny(siteOf(slot).Function, varying...) })
	c := render.NewCase(h, test.Calls, !varies)
	// Branches first, and of those the last in the source, which the others mostly lead to.
	rank := func(slot int) int {
		if site := siteOf(slot); slot%trace.SlotsPerSite >= 2 || site.Role == trace.Comparison {
			return 2
		} else if site.Role == trace.Entry {
			return 1
		}
		return 0
	}
	slots := slices.SortedFunc(slices.Values(test.Slots), func(a, b int) int { return cmp.Or(rank(a)-rank(b), b-a) })
	slots = slices.DeleteFunc(slots, func(slot int) bool { return slot%trace.SlotsPerSite >= 2 && slices.Contains(test.Slots, slot-2) })
	name, first := subjectOf(test.Calls).Name, siteOf(slots[0])
	if first.Role != trace.Entry {
		name = fmt.Sprintf("%s_line_%d", name, first.Line)
	}
	c.Name = uniqueName(names, ctext.Identifier(name))
	for _, slot := range slices.Sorted(slices.Values(slots[:min(len(slots), mostCommented)])) {
		c.Comment = append(c.Comment, describeSlot(siteOf(slot), slot))
	}
	if more := len(slots) - mostCommented; more > 0 {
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
