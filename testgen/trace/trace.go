// Package trace gives a unit the probes that steer the search: at each condition, a count of its outcomes and, where
// the engine asks, the operands.
//
//	if (n == size)        if ((l7 = n) == (r7 = size) ? (BIST_PAIR(7, 1, hook, l7, r7), BIST_GIVES(7, 1)) : (...))
//
// In a changeable build, the engine can also make small changes to the code, so as to find the inputs whose results would
// show them: a slot's condition gives the other outcome, or a Nudge is applied.
package trace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bist/instrument/probe"
	"bist/internal/finding"
	"bist/preproc/flow"
	"bist/preproc/syntax"
	"bist/runtime/rundata"
	"bist/testgen/ctext"
)

// Role says why a site is there.
type Role uint8

// The roles.
const (
	Branch     Role = iota // a condition that coverage counts
	Arm                    // an arm of a switch; only its true slot is used, as for Entry
	Entry                  // a function's start
	Comparison             // one whose value is not branched on
	Guide                  // a string call, a divisor or a part of an assert, which only steers
)

// Operands says what a site compares. The values are those of the engine's bist_site_kind.
type Operands uint8

// The kinds of operands.
const (
	None Operands = iota
	Signed
	Unsigned
	Reals
	Texts
)

// Relations lists the comparisons in the order of the engine's bist_relation.
var Relations = []string{"==", "!=", "<", "<=", ">", ">="}

// margins holds, by relation, the difference of the operands that only just gives false, and true.
var margins = map[string][2]int{"<": {0, -1}, "<=": {1, 0}, ">": {0, 1}, ">=": {-1, 0}}

// SlotsPerSite counts a site's slots: false, true, and each of them by the narrowest margin.
const SlotsPerSite = 4

// Site is a place that counts its outcomes.
type Site struct {
	finding.Position
	Role     Role
	Function *syntax.Function
	Text     string
	Operands Operands
	Relation string
	Size     int64
	Arms     int    // of the switch, at its first arm
	Label    uint64 // see bist_site
	// Negated reports that the condition is true where the site is false.
	Negated bool
	// Behind gives, for the false and the true slot, the slots that cannot be reached without it.
	Behind [2][]int

	points [2]rundata.PointID
}

// HasSlot reports whether one of the site's slots can be taken at all.
func (s *Site) HasSlot(slot int) bool {
	switch {
	case s.Role == Arm || s.Role == Entry || s.Operands == Texts:
		return slot == 1
	case slot >= 2:
		_, ordered := margins[s.Relation]
		return ordered && s.Role != Guide && s.Operands != None
	}
	return true
}

type tracer struct {
	*probe.Plan
	unit     *syntax.Unit
	sites    []*Site
	function *syntax.Function
	leaves   map[*syntax.Expr][2]rundata.PointID
	arms     map[*syntax.Stmt][]*flow.Edge
	places   map[rundata.PointID]Site
	done     map[*syntax.Expr]bool
}

const head = `
extern unsigned char bist_counts_%[1]d[], bist_watched_%[1]d[];
extern long bist_fuel;
void bist_out_of_fuel(void), bist_compared(void *, unsigned long, unsigned long), bist_compared_reals(void *, double, double),
  bist_switched(void *, unsigned long), bist_compared_texts(void *, const volatile void *, const volatile void *, unsigned long, int);
#define BIST_SLOT(n, slot) bist_counts_%[1]d[4 * n + slot]
#define BIST_TOOK(n, t) (BIST_SLOT(n, t) += BIST_SLOT(n, t) != 255, __builtin_expect(--bist_fuel < 0, 0) ? bist_out_of_fuel() : (void)0)
#define BIST_TELL(n, hook, ...) (__builtin_expect(bist_watched_%[1]d[n], 0) ? hook(&BIST_SLOT(n, 0), __VA_ARGS__) : (void)0)
#define BIST_PAIR(n, t, hook, l, r) (BIST_TOOK(n, t), BIST_TELL(n, hook, l, r))
#define BIST_IS_AT(l, r, margin) ((unsigned long)l - (unsigned long)r == (unsigned long)margin)
`

const steadyHead = `#define BIST_GIVES(n, t) t
#define BIST_GIVES_AT(n, t, at) (BIST_SLOT(n, 2 + t) |= (at), t)
`

const changeableHead = `extern unsigned char bist_nudges_%[1]d[];
extern const unsigned char bist_flipped_%[1]d[], bist_nudged_%[1]d[];
#define BIST_GIVES(n, t) (t ^ bist_flipped_%[1]d[4 * n + t])
#define BIST_GIVES_AT(n, t, at) (BIST_GIVES(n, t) ^ ((at) && (BIST_SLOT(n, 2 + t) = 1, bist_flipped_%[1]d[4 * n + 2 + t])))
#define BIST_NUDGED(n) (bist_nudges_%[1]d[n] = 1, (int)bist_nudged_%[1]d[n])
`

// Instrument puts the search's probes in place of those for coverage. number tells the unit from the others.
func Instrument(unit *syntax.Unit, plan *probe.Plan, number int, changeable bool) ([]*Site, []*Nudge) {
	t := &tracer{
		Plan: plan, unit: unit, leaves: map[*syntax.Expr][2]rundata.PointID{}, arms: map[*syntax.Stmt][]*flow.Edge{},
		places: placesOf(plan.Map), done: map[*syntax.Expr]bool{},
	}
	for edge, point := range plan.Taken {
		if s := edge.From.Switch; s != nil {
			t.arms[s] = append(t.arms[s], edge)
		} else {
			points := t.leaves[edge.From.Cond]
			points[syntax.Truth(edge.Kind == flow.True)] = point
			t.leaves[edge.From.Cond] = points
		}
	}
	clear(plan.Entry)
	clear(plan.Before)
	clear(plan.Around)
	clear(plan.Case)
	plan.Head = fmt.Sprintf(head+map[bool]string{false: steadyHead, true: changeableHead}[changeable], number)
	nudger := &nudger{unit: unit}
	if changeable {
		nudger.plan = plan
	}
	for _, t.function = range unit.Functions {
		if !t.function.Symbol.Has("naked") {
			n := t.add(&Site{Role: Entry, Text: t.function.Symbol.Name}, t.function.Symbol.Token)
			t.Entry[t.function] = fmt.Sprintf("BIST_TOOK(%d, 1); ", n)
			syntax.Visitor{Stmt: t.statement, Expr: t.expression}.WalkStmt(t.function.Body)
			nudger.walk(t.function)
		}
	}
	t.findBehind()
	return t.sites, nudger.nudges
}

// placesOf returns the place and words of each outcome, as reports have them.
func placesOf(m *rundata.Map) map[rundata.PointID]Site {
	places := map[rundata.PointID]Site{}
	for _, file := range m.Files {
		for _, d := range file.Decisions {
			for _, c := range d.Conditions {
				places[c.True.Taken] = Site{Position: finding.Position{File: file.Path, Line: c.Line, Column: c.Column}, Text: c.Text}
			}
		}
		for _, s := range file.Switches {
			for _, arm := range s.Arms {
				places[arm.Taken] = Site{Position: finding.Position{File: file.Path, Line: arm.Line}, Text: ArmText(s.Text, arm.Labels)}
			}
		}
	}
	return places
}

// ArmText words the choice of an arm of a switch.
func ArmText(value string, labels []string) string {
	if len(labels) == 0 {
		return "`" + value + "` matches no case"
	}
	return "`" + value + "` chooses `" + strings.Join(labels, ": ") + "`"
}

func (t *tracer) add(site *Site, token int) int {
	site.Function, site.Position = t.function, t.unit.Position(token)
	if place, listed := t.places[site.points[1]]; listed {
		site.Position, site.Text = place.Position, place.Text
	}
	t.sites = append(t.sites, site)
	return len(t.sites) - 1
}

// wrap goes inside the wraps that an expression has so far.
func (t *tracer) wrap(e *syntax.Expr, before, after string) {
	outer := t.Around[e]
	t.Around[e] = probe.Wrap{Before: outer.Before + before, After: after + outer.After}
}

// capture keeps an operand's value in a variable of the function, and returns its name.
func (t *tracer) capture(e *syntax.Expr, typ, side string, n int) string {
	if e.IsConst && !strings.Contains(typ, "*") {
		return fmt.Sprintf("((%s)%dl)", typ, e.Value)
	}
	name := fmt.Sprintf("bist_%s%d", side, n)
	t.Entry[t.function] = fmt.Sprintf("%s %s; ", typ, name) + t.Entry[t.function]
	t.wrap(e, "("+name+" = ", ")")
	return name
}

func (t *tracer) operandsOf(typ *syntax.Type) Operands {
	switch {
	case ctext.Erased(typ) == "" || !typ.IsArithmetic():
		return None
	case typ.Kind == syntax.Float:
		return Reals
	case typ.Signed:
		return Signed
	}
	return Unsigned
}

func (t *tracer) statement(s *syntax.Stmt) bool {
	edges := t.arms[s]
	if len(edges) == 0 {
		return true
	}
	slices.SortFunc(edges, func(a, b *flow.Edge) int {
		return cmp.Or(cmp.Compare(t.Taken[a], t.Taken[b]), cmp.Or(a.Label, s).First-cmp.Or(b.Label, s).First)
	})
	typ, first := t.unit.Target.Promoted(s.X), len(t.sites)
	for i, edge := range edges {
		if i == 0 || t.Taken[edge] != t.Taken[edges[i-1]] {
			site := &Site{Role: Arm, Relation: "==", Size: typ.Size, points: [2]rundata.PointID{1: t.Taken[edge]}}
			if edge.Kind == flow.Case {
				site.Operands, site.Label = t.operandsOf(typ), uint64(edge.Label.Low.Value)
			}
			if _, counted := t.places[t.Taken[edge]]; !counted {
				site.Role = Guide
			}
			t.add(site, s.X.First)
		}
		t.Case[cmp.Or(edge.Label, s)] = fmt.Sprintf("BIST_TOOK(%d, 1); ", len(t.sites)-1)
	}
	if t.operandsOf(typ) != None {
		t.sites[first].Arms = len(t.sites) - first
		t.wrap(s.X, "({ "+ctext.Erased(typ)+" bist_chosen = ", fmt.Sprintf("; BIST_TELL(%d, bist_switched, bist_chosen); bist_chosen; })", first))
	}
	return true
}

func (t *tracer) expression(e *syntax.Expr) bool {
	if e.Kind == syntax.Conditional && e.Y == nil {
		delete(t.leaves, e.X) // its value is used as well as its truth
	}
	points, isLeaf := t.leaves[e]
	switch callee := e.Callee(); {
	case e.IsConst || callee != nil && strings.HasPrefix(callee.Name, "__builtin_") && callee.Name != "__builtin_expect":
		if !isLeaf {
			return false
		}
		fallthrough
	case isLeaf:
		site, core := &Site{points: points}, e
		for inner, negated := flow.Truth(core); inner != nil && !core.IsComparison(); inner, negated = flow.Truth(core) {
			core, site.Negated = inner, site.Negated != negated
		}
		t.condition(site, core)
	case e.IsComparison() && !t.done[e]:
		site := &Site{Role: Comparison, Text: t.unit.Spelling(e.Span)}
		if at := &t.unit.Tokens[e.At]; at.Asserted || at.System {
			site.Role = Guide
		}
		t.condition(site, e)
	}
	t.textCall(e)
	t.divisor(e)
	return true
}

func (t *tracer) condition(site *Site, e *syntax.Expr) {
	t.done[e] = true
	n := t.add(site, e.At)
	typ, subject := t.unit.Target.Promoted(e), e
	if site.Relation = "!="; e.IsComparison() {
		typ, site.Relation, subject = syntax.OpaqueType, e.Op, e.X
		if e.X.Type.IsArithmetic() && e.Y.Type.IsArithmetic() {
			typ = t.unit.Target.Common(e.X, e.Y)
		}
	}
	outcomes := [2]string{fmt.Sprintf("BIST_TOOK(%d, 0), BIST_GIVES(%[1]d, 0)", n), fmt.Sprintf("BIST_TOOK(%d, 1), BIST_GIVES(%[1]d, 1)", n)}
	after := func() string { return fmt.Sprintf(" ? (%s) : (%s))", outcomes[1], outcomes[0]) }
	if site.Operands, site.Size = t.operandsOf(typ), typ.Size; site.Operands == None {
		t.wrap(e, "(", after())
		return
	}
	if kind := subject.Uncast().Kind; (subject == e || e.Y.IsConst) && (kind == syntax.Index || kind == syntax.Deref || kind == syntax.Member || kind == syntax.Call) {
		site.Label = 1
	}
	t.wrap(e, "(", "\x01")
	left, right, hook := t.capture(subject, ctext.Erased(typ), "left", n), "0", "bist_compared"
	if subject != e {
		right = t.capture(e.Y, ctext.Erased(typ), "right", n)
	}
	if site.Operands == Reals {
		hook = "bist_compared_reals"
	}
	for truth := range outcomes {
		gives := fmt.Sprintf("BIST_GIVES(%d, %d)", n, truth)
		if margin, ordered := margins[site.Relation]; ordered && site.Operands != Reals {
			gives = fmt.Sprintf("BIST_GIVES_AT(%d, %d, BIST_IS_AT(%s, %s, %d))", n, truth, left, right, margin[truth])
		} else if ordered {
			gives = fmt.Sprintf("BIST_GIVES_AT(%d, %d, __builtin_fabs(%s - %s) <= %s)", n, truth, left, right, map[bool]string{true: "0", false: "0.5"}[margin[truth] == 0])
		}
		outcomes[truth] = fmt.Sprintf("BIST_PAIR(%d, %d, %s, %s, %s), %s", n, truth, hook, left, right, gives)
	}
	wrap := t.Around[e]
	wrap.After = strings.Replace(wrap.After, "\x01", after(), 1)
	t.Around[e] = wrap
}

// textCalls says of each function that compares memory whether it stops at a terminator.
var textCalls = map[string]int{"strcmp": 1, "strncmp": 1, "strcasecmp": 1, "strncasecmp": 1, "strcoll": 1, "strstr": 1, "memcmp": 0, "bcmp": 0}

func (t *tracer) textCall(e *syntax.Expr) {
	callee := e.Callee()
	if callee == nil || callee.Defined || len(e.Args) < 2 || !e.Args[0].Type.IsAddress() || !e.Args[1].Type.IsAddress() {
		return
	}
	terminated, compares := textCalls[callee.Name]
	if !compares {
		return
	}
	n := t.add(&Site{Role: Guide, Operands: Texts, Relation: "=="}, e.At)
	operands := []string{"", "", "-1"}
	for i, arg := range e.Args[:min(len(e.Args), 3)] {
		switch {
		case arg.Uncast().Kind == syntax.StringConst:
			operands[i] = t.unit.Expansion(arg.Uncast().Span)
		case i == 2:
			operands[i] = t.capture(arg, "unsigned long", "most", n)
		default:
			operands[i] = t.capture(arg, "const volatile void *", fmt.Sprintf("text%d_", i), n)
		}
	}
	matches := map[bool]string{true: "", false: "!"}[callee.Name == "strstr"]
	t.wrap(e, "({ __auto_type bist_order = ", fmt.Sprintf("; BIST_SLOT(%d, 1) |= !!%sbist_order; BIST_TELL(%[1]d, bist_compared_texts, %[3]s, %d); bist_order; })",
		n, matches, strings.Join(operands, ", "), terminated))
}

// divisor makes a zero divisor something to search for.
func (t *tracer) divisor(e *syntax.Expr) {
	if !slices.Contains([]string{"/", "%", "/=", "%="}, e.Op) || e.Y.IsConst || !e.Y.Type.IsInteger() || !e.X.Type.IsInteger() {
		return
	}
	typ := t.unit.Target.Promoted(e.Y)
	if operands := t.operandsOf(typ); operands != None {
		n := t.add(&Site{Role: Guide, Operands: operands, Relation: "==", Size: typ.Size}, e.At)
		t.wrap(e.Y, "({ "+ctext.Erased(typ)+" bist_divisor = ", fmt.Sprintf("; BIST_PAIR(%d, !bist_divisor, bist_compared, bist_divisor, 0); bist_divisor; })", n))
	}
}

// findBehind follows each outcome's dominators: they are the flow graph's way to it.
func (t *tracer) findBehind() {
	slots := map[rundata.PointID]int{}
	for n, site := range t.sites {
		for truth, point := range site.points {
			if point != 0 {
				slots[point] = SlotsPerSite*n + (truth ^ int(syntax.Truth(site.Negated)))
			}
		}
	}
	for point, slot := range slots {
		for at, steps := t.Map.Points[point].Dominator, 0; at != 0 && steps < 64; at, steps = t.Map.Points[at].Dominator, steps+1 {
			if way, counted := slots[at]; counted {
				behind := &t.sites[way/SlotsPerSite].Behind[way%SlotsPerSite]
				*behind = append(*behind, slot)
			}
		}
	}
}
