// Package instrument rewrites a unit's tokens into its test-mode text.
//
// The rewriter copies tokens, and puts checks around the expressions that need them, as statement expressions whose
// temporaries take their types from the compiler. The checks themselves are the macros of the runtime's checks.h.
//
//	p->next->count = n + 1;
//
//	({ BIST_LET t1 = ({ int r; BIST_ADD(r, n, 1, 40); r; });
//	   BIST_LET t2 = ({ BIST_NULL(p, 61); BIST_USE(POINTER, OF(p, next), 83); p->next; });
//	   BIST_NULL(t2, 110); BIST_GUARDED(OF(t2, count), 141); t2->count = t1; BIST_STORED(...); });
package instrument

import (
	"fmt"
	"slices"
	"strings"

	"bist/instrument/probe"
	"bist/instrument/proof"
	"bist/internal/finding"
	"bist/preproc/cflags"
	"bist/preproc/flow"
	"bist/preproc/syntax"
	"bist/runtime/embedded"
	"bist/runtime/embedded/bare"
	"bist/templates"
)

// Options says how to instrument a unit.
type Options struct {
	// Probes also gives the unit's identity, which must change whenever its test-mode text would.
	Probes       probe.Options
	CoverageOnly bool
	Flags        []string // the compiler's flags: -fwrapv and -fcommon change what is correct
	Templates    *templates.Library
	// Enabled says whether the project's settings have a rule on in a function of a file, given by absolute path.
	Enabled func(rule finding.Rule, path, function string) bool
	// Replan, if it is set, may change the probes, and returns text to follow the unit's own.
	Replan Replan
}

// Replan is the test generator's way into a unit. lvalue spells a global as the rewritten text must.
type Replan func(unit *syntax.Unit, plan *probe.Plan, lvalue func(*syntax.Symbol) string) (tail string)

// Segment is a piece of test-mode text. It starts with a #line directive where it needs one, and ends a line.
type Segment struct {
	Text string
	// Own marks the main source's own code, which people will read; the rest may go into side files.
	Own bool
}

// Output is an instrumented unit. Its text is Prelude() and then the segments, in a system header.
type Output struct {
	Segments []Segment
	Probes   *probe.Plan
}

// Prelude returns the declarations and macros that all test-mode text needs. It includes no header.
func Prelude() string {
	files := embedded.Files()
	return files["shared.h"] + files["library.h"] + files["checks.h"] + files["checks_x86_64.h"] + files["checks_portable.h"] +
		templates.Prelude()
}

// rewriter holds what is particular to one unit.
type rewriter struct {
	Options
	*syntax.Unit
	probes *probe.Plan
	sites  *siteTable
	// head gathers the declarations that stand before the unit's own text.
	head strings.Builder
	// asides holds text that stands between the unit's own tokens, but is not for people to read.
	asides    []string
	graphs    map[*syntax.Function]*flow.Graph
	loans     proof.Loans
	studied   map[*syntax.Function]*function
	frames    map[*syntax.Function]frame
	scrambled map[store]bool
	names     int // how many have been made up
	boxes     map[*syntax.Symbol]string
	literals  map[string]string
	// wrapperText caches each entry's wrapper; wrappers holds those that the unit has so far.
	wrapperText map[*templates.Entry]string
	wrappers    map[*templates.Entry]bool
	// newWrappers holds the wrappers that the function at hand is the first to call.
	newWrappers strings.Builder
	marks       map[string]bool
	carriers    map[*syntax.Symbol]carrying
	statics     map[*syntax.Symbol]bounds // of the carriers that are not automatic
	offers      bool                      // some call's weak protection may supply a value
	wraps       bool                      // signed arithmetic is defined to wrap
	common      bool                      // a global without a value may be defined in many units
	pooled      bool                      // some blocks have no guards
	clang       bool
	setsTarget  bool // the project's own code has a target pragma
	// bare marks a target without an object table: objects stay where they are, and calls as they are.
	bare bool
}

// Rewrite instruments a unit.
func Rewrite(unit *syntax.Unit, options Options) *Output {
	r := &rewriter{
		Options: options, Unit: unit, sites: newSiteTable(unit, options), graphs: map[*syntax.Function]*flow.Graph{},
		boxes: map[*syntax.Symbol]string{}, literals: map[string]string{}, wrappers: map[*templates.Entry]bool{},
		frames: map[*syntax.Function]frame{}, marks: map[string]bool{}, wrapperText: map[*templates.Entry]string{},
		wraps:   signedWraps(options.Flags),
		studied: map[*syntax.Function]*function{}, statics: map[*syntax.Symbol]bounds{}, pooled: slices.ContainsFunc(options.Templates.Own(), func(e *templates.Entry) bool { return e.Pool }),
	}
	r.loans = proof.Loans{Unit: unit, Described: func(name string) bool { return options.Templates.Lookup(name) != nil }}
	_, r.clang = unit.Predefined["__clang__"]
	r.common = cflags.Parse(options.Flags).Feature("common", false)
	r.bare = bare.IsTarget(func(name string) string { return unit.Predefined[name].Body })
	for i := 0; i < len(unit.Tokens) && !r.clang && !r.setsTarget; i++ {
		t := &unit.Tokens[i]
		r.setsTarget = t.Kind == syntax.Directive && !unit.FileOf(i).System && strings.HasPrefix(t.Text, "#pragma GCC target")
	}
	graphs := make([]*flow.Graph, len(unit.Functions))
	options.Probes.CoverageOnly, options.Probes.Bare, options.Probes.MayCrash = options.CoverageOnly, r.bare, map[*syntax.Expr]bool{}
	for i, f := range unit.Functions {
		graphs[i] = flow.Build(f)
		r.graphs[f] = graphs[i]
		r.studied[f] = r.study(f, options.Probes.MayCrash)
	}
	r.probes = probe.New(unit, graphs, options.Probes)
	r.sites.onFault = r.probes.OnFault
	if !r.CoverageOnly {
		r.sites.heightOf = func(f *syntax.Function) int { return r.frameOf(f).height }
		r.chooseCarriers()
		r.findScrambled()
	}
	if !r.CoverageOnly && !r.bare {
		r.chooseBoxes()
		r.markCheckedFunctions()
	}
	var tail string
	if r.Replan != nil {
		tail = r.Replan(unit, r.probes, r.static)
	}
	segments := r.segments(r.unitText(tail))
	if tail != "" {
		segments = append(segments, Segment{Text: tail})
	}
	head := r.probes.Head + "\n" + r.head.String()
	if r.bare {
		head, r.probes.Map.Sites = bare.Checks+head, string(r.sites.text)
	} else {
		head = r.sites.definition() + head
	}
	return &Output{Segments: append([]Segment{{Text: head}}, segments...), Probes: r.probes}
}

func (r *rewriter) unitText(tail string) string {
	var edits []edit
	for _, s := range r.Declarations {
		if !r.CoverageOnly {
			edits = append(edits, edit{s.Span, r.staticDeclaration(s, nil)})
		}
	}
	for _, f := range r.Functions {
		if !f.Nested {
			text := r.function(f)
			if r.newWrappers.Len() > 0 {
				text = r.aside(r.forAnyTarget(r.newWrappers.String()), f.First) + text
				r.newWrappers.Reset()
			}
			edits = append(edits, edit{f.Span, text})
		}
	}
	return r.neededText(edits, r.probes.Head, r.head.String(), tail)
}

// forAnyTarget shields inline functions from a target pragma, under which gcc would not inline them anywhere else.
func (r *rewriter) forAnyTarget(functions string) string {
	if !r.setsTarget {
		return functions
	}
	return "#pragma GCC push_options\n#pragma GCC reset_options\n" + functions + "#pragma GCC pop_options\n"
}

// name makes up an identifier.
func (r *rewriter) name(stem string) string {
	r.names++
	return fmt.Sprintf("bist_%s%d", stem, r.names)
}
