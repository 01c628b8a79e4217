package harness

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bist/internal/cstring"
	"bist/preproc/syntax"
	"bist/testgen/trace"
)

// cArray gathers the elements of a static array. Each has one more, so that none is empty.
type cArray struct {
	strings.Builder
	count int
}

func (a *cArray) add(format string, args ...any) {
	fmt.Fprintf(a, "  "+format+",\n", args...)
	a.count++
}

func (a *cArray) define(text *strings.Builder, declaration string) {
	fmt.Fprintf(text, "static const %s[%d] = {\n%s};\n", declaration, a.count+1, a)
}

// Table returns the C of the engine's tables, with the stubs. It follows table.h.
func (h *Harness) Table() string {
	var text strings.Builder
	fmt.Fprintf(&text, "void *bist_real_malloc(unsigned long) __asm__(\"malloc\"), bist_real_free(void *) __asm__(\"free\"), *bist_fallible_malloc_%d(unsigned long);\n", h.Home.Number)
	fmt.Fprintf(&text, "extern unsigned long bist_countdown_%d;\n", h.Home.Number)
	fmt.Fprintf(&text, "unsigned char bist_counts[%d], bist_changes[%[1]d], bist_watched[%[2]d];\n", h.Counts()+8, len(h.Sites)+1)
	fmt.Fprintf(&text, "struct bist_supply bist_supplies[%d];\nconst unsigned bist_supply_count = %d;\n", h.queues+1, h.queues)
	sites, nudges := 0, trace.SlotsPerSite*len(h.Sites)
	for _, u := range h.Linked {
		alias := func(name, array string, at int) {
			fmt.Fprintf(&text, `__asm__(".globl bist_%[1]s_%[2]d\n.set bist_%[1]s_%[2]d, bist_%[3]s + %[4]d");`+"\n", name, u.Number, array, at)
		}
		alias("counts", "counts", trace.SlotsPerSite*sites)
		alias("watched", "watched", sites)
		alias("nudges", "counts", nudges)
		alias("flipped", "changes", trace.SlotsPerSite*sites)
		alias("nudged", "changes", nudges)
		sites, nudges = sites+len(u.Sites), nudges+len(u.Nudges)
	}
	for _, stub := range h.Stubs {
		text.WriteString(stub.Definition(false))
	}
	for _, s := range h.Absent {
		if s.Type.Kind == syntax.Func {
			fmt.Fprintf(&text, "void bist_reject(void); void %s(void) { bist_reject(); }\n", s.Name)
		}
	}
	views := &viewTable{numbers: map[*View]int{}}
	h.writeShapes(&text, views)
	h.writeOps(&text)
	h.writeGlobals(&text, views)
	views.write(&text)
	h.writeStates(&text)
	h.writePages(&text)
	var siteRows, integers, reals, words, formats cArray
	for _, s := range h.Sites {
		siteRows.add("{%d, %d, %d, %d, %#xu}", s.Operands, max(0, slices.Index(trace.Relations, s.Relation)), min(max(s.Size, 1), 8), s.Arms, s.Label)
	}
	d := h.dictionary()
	for _, value := range slices.Sorted(maps.Keys(d.integers)) {
		integers.add("%#xu", value)
	}
	for _, value := range slices.Sorted(maps.Keys(d.reals)) {
		reals.add("%#xu", value)
	}
	for _, word := range slices.Sorted(maps.Keys(d.words)) {
		words.add("{%s, %d}", cstring.Quote(word), len(word))
	}
	for _, word := range d.formats {
		formats.add("{%s, %d}", cstring.Quote(word), len(word))
	}
	siteRows.define(&text, "struct bist_site bist_sites")
	integers.define(&text, "bist_u64 bist_integers")
	reals.define(&text, "bist_u64 bist_reals")
	words.define(&text, "struct bist_word bist_words")
	formats.define(&text, "struct bist_word bist_formats")
	needs, initialize := 0, "0"
	for bit, needed := range []bool{h.setups["<stdin>"] != nil, h.setups["<file>"+fileNames[0]] != nil || h.Uses(fileUsers...), h.Uses("rand", "random"), h.Uses("getopt", "getopt_long")} {
		needs |= int(syntax.Truth(needed)) << bit
	}
	if h.Home.Defines(FuzzInitializer) != nil {
		initialize = FuzzInitializer
		text.WriteString("int " + initialize + "(int *, char ***);\n")
	}
	fmt.Fprintf(&text, `const struct bist_table bist_table = {bist_shapes, bist_members, bist_values, bist_integers, bist_reals, bist_choices, bist_ops,
  bist_setups, bist_sites, bist_words, bist_formats, bist_views, bist_viewed_members, bist_viewed_globals, bist_states, bist_stretches, bist_pages,
  %d, %d, %d, %d, %d, %d, %d, %d, &bist_countdown_%d, %s};
`, len(h.Ops), siteRows.count, len(h.Nudges), integers.count, reals.count, words.count, formats.count, needs, h.Home.Number, initialize)
	return text.String()
}

// Counts returns the number of slots and nudges, which follow them in the engine's counts.
func (h *Harness) Counts() int { return trace.SlotsPerSite*len(h.Sites) + len(h.Nudges) }

func (h *Harness) writeGlobals(text *strings.Builder, views *viewTable) {
	var globals cArray
	for _, s := range h.Assigns(h.Home.Functions) {
		if view := h.ViewOf(s.Type); view != nil && isSettable(s) {
			fmt.Fprintf(text, "extern void *const %s;\n", h.Home.linkName("place", s))
			globals.add("{&%s, %d}", h.Home.linkName("place", s), views.number(view))
		}
	}
	for _, r := range h.Registers {
		if view := h.RegisterView(r); view != nil {
			globals.add("{&(void *const){(void *)%#x}, %d}", r.Address, views.number(view))
		}
	}
	globals.define(text, "struct bist_viewed_global bist_viewed_globals")
}

// FuzzInitializer is the function that libFuzzer calls once, before any input.
const FuzzInitializer = "LLVMFuzzerInitialize"

// AbsentObjects defines the objects that nothing else does. known is the unit whose declarations are in sight, if any.
func (h *Harness) AbsentObjects(known *Unit) (definitions []string) {
	for _, s := range h.Absent {
		switch declared := known != nil && known.Symbols[s.Name] == s; {
		case s.Type.Kind == syntax.Func && known == nil:
		case s.Type.Kind == syntax.Func:
			definitions = append(definitions, fmt.Sprintf("void bist_absent_%s(void) __asm__(%[1]q);\nvoid bist_absent_%[1]s(void) { __builtin_trap(); }\n", s.Name))
		case declared && s.Type.Size > 0:
			definitions = append(definitions, fmt.Sprintf("__typeof__(%s) %[1]s;\n", s.Name))
		default:
			definitions = append(definitions, fmt.Sprintf("char bist_absent_%s[%d] __asm__(%[1]q) __attribute__((aligned(64))) = {0};\n", s.Name, max(s.Type.Size, longestBuffer)))
		}
	}
	return definitions
}

func (h *Harness) writeShapes(text *strings.Builder, views *viewTable) {
	var shapes, members, values, choices cArray
	for _, s := range h.Shapes {
		first, count, element := values.count, len(s.Values), 0
		switch s.Kind {
		case Record, Call:
			first, count = members.count, len(s.Members)
		case Choice:
			first, count = choices.count, len(s.Choices)
		}
		if s.Op != nil {
			element = s.Op.Index
		} else if s.Element != nil {
			element = s.Element.Index
		}
		view := h.ViewOf(s.Type)
		if s.Kind == Variable {
			view = h.ViewOf(s.Type.Elem)
		} else if s.Op != nil && s.Op.Function != nil {
			view = h.ResultView(s.Op.Function.Symbol.Type.Elem)
		}
		shapes.add("{%d, %d, %d, %d, %d, %d, %d, %d, %#xu, %#xu, %d}", s.Kind, s.Flags, s.Type.Size, element, s.Least, max(s.Most, s.Least), first, count,
			s.Low, s.High, views.number(view))
		for _, value := range s.Values {
			values.add("%#xu", value)
		}
		for _, option := range s.Choices {
			choices.add("&(const void *const){%s}", option.InTable)
		}
		for _, m := range s.Members {
			if m.Field == nil || m.Shape.Kind != Int {
				m.Field = &syntax.Field{Offset: offsetOf(m)}
			}
			members.add("{%d, %d, %d, %d}", m.Shape.Index, m.Field.Offset, m.Field.Bits, m.Field.Shift)
		}
	}
	shapes.define(text, "struct bist_shape bist_shapes")
	members.define(text, "struct bist_member bist_members")
	values.define(text, "bist_u64 bist_values")
	choices.define(text, "void *const *const bist_choices")
}

func offsetOf(m Member) int64 {
	if m.Field == nil {
		return 0
	}
	return m.Field.Offset
}

func (h *Harness) writeOps(text *strings.Builder) {
	var ops, setups cArray
	for _, op := range h.Ops {
		call, place, entry, precondition, offsets := "0", "0", 0, 0, [2]int64{}
		switch {
		case op.Kind == Function:
			call, precondition = op.Unit.linkName("call", op.Function.Symbol), op.Unit.lastPrecondition(op.Function)
			entry = slices.IndexFunc(h.Sites, func(s *trace.Site) bool { return s.Function == op.Function })
			fmt.Fprintf(text, "int %s(void **, void *);\n", call)
		case op.Register != nil:
			place = fmt.Sprintf("&(void *const){(void *)%#x}", op.Register.Address)
		case op.Kind == Assign && op.Global.Defined:
			place = "&" + op.Unit.linkName("place", op.Global)
			fmt.Fprintf(text, "extern void *const %s;\n", place[1:])
		case op.Kind == Assign:
			place = fmt.Sprintf("&(void *const){bist_absent_%s}", op.Name)
			fmt.Fprintf(text, "extern char bist_absent_%s[] __asm__(%[1]q);\n", op.Name)
		case op.Kind == Supply:
			place = fmt.Sprintf("&(void *const){&bist_supplies[%d]}", op.Queue.Index)
		case op.Kind == Feed:
			offsets = [2]int64{offsetOf(op.Shape.Members[1]), offsetOf(op.Shape.Members[2])}
		}
		ops.add("{%s, %d, %d, %d, %d, %d, %d, %d, %d, %s, %s, {%d, %d}, %d, %d}", cstring.Quote(op.Name), op.Kind, op.Flags, op.Shape.Index, op.Makes,
			setups.count, len(op.Setups), entry, precondition, call, place, offsets[0], offsets[1], op.Group, len(op.Precedes))
		for _, other := range slices.Concat(op.Setups, op.Precedes) {
			setups.add("%d", other.Index)
		}
	}
	ops.define(text, "struct bist_op bist_ops")
	setups.define(text, "unsigned bist_setups")
}
