package faultcases

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// The generator crosses five choices. In their texts T is the element type, N the length, @ the case's name, and
// ELEMENT(x) the number within an element.

type object struct {
	name, global, create, destroy string
	// fresh objects start unset; parts are members or rows, with a live neighbour instead of a guard.
	fresh, heap, scoped, part, readOnly bool
}

var objects = []object{
	{name: "array", create: "T a[N];", fresh: true, scoped: true},
	{name: "vla", create: "T a[opaque(N)];", fresh: true, scoped: true},
	{name: "alloca", create: "T *a = alloca(N * sizeof(T));", fresh: true},
	{name: "malloc", create: "T *a = malloc(N * sizeof(T));", destroy: "free(a);", fresh: true, heap: true},
	{name: "calloc", create: "T *a = calloc(N, sizeof(T));", destroy: "free(a);", heap: true},
	{name: "realloc", create: "T *a = realloc(malloc(1), N * sizeof(T));", destroy: "free(a);", fresh: true, heap: true},
	{name: "static", global: "static T @_g[N];\n#define a @_g"},
	{name: "exported", global: "T @_g[N];\n#define a @_g"},
	{name: "local_static", create: "static T a[N];"},
	{name: "member", global: "#define a s.items", create: "struct { T before[4], items[N], after[4]; } s = {0};", part: true, scoped: true},
	{name: "heap_member", global: "#define a s->items", create: "struct { T before[4], items[N], after[4]; } *s = calloc(1, sizeof *s);", destroy: "free(s);", part: true, heap: true},
	{name: "literal", create: `T *a = LITERAL;`, readOnly: true},
}

var elements = []struct{ name, typ, number string }{
	{"char", "char", "x"},
	{"short", "short", "x"},
	{"int", "int", "x"},
	{"unsigned", "unsigned", "x"},
	{"long", "long", "x"},
	{"float", "float", "x"},
	{"double", "double", "x"},
	{"record", "struct record", "x.second"},
}

type form struct {
	name, text string
	writes     bool
	copies     bool // it does not use the value
}

var forms = []form{
	{name: "index", text: "use(ELEMENT(P[i]) > 1);"},
	{name: "sum", text: "use(ELEMENT((*(P + i))) > 1);"},
	{name: "temporary", text: "{ T *q = P + i; use(ELEMENT(q[0]) > 1); }"},
	{name: "walk", text: "{ T *q = P; for (long k = labs(i); k >= 0; k--) { use(ELEMENT((*q)) > 1); if (k && i < 0) q--; else if (k) q++; } }"},
	{name: "store", text: "ELEMENT(P[i]) = 3;", writes: true, copies: true},
	{name: "update", text: "ELEMENT(P[i]) += 2;", writes: true},
	{name: "copy", text: "{ T v = P[i]; use(ELEMENT(v) > 1); }"},
	{name: "memcpy", text: "{ T v; memcpy(&v, P + i, sizeof v); use(ELEMENT(v) > 1); }"},
	{name: "memset", text: "memset(P + i, 0, sizeof(T));", writes: true, copies: true},
}

// A route brings the pointer, which is in p, to the access, where it is called P.
type route struct {
	name, global, before, pointer string
	inCallee                      bool
	throughMemory                 bool // a member's bounds are lost
}

var routes = []route{
	{name: "direct", pointer: "a"},
	{name: "alias", before: "T *alias = p;", pointer: "alias"},
	{name: "void", before: "void *untyped = p; T *typed = untyped;", pointer: "typed"},
	{name: "parameter", before: "@_access(p, i);", inCallee: true},
	{name: "two_calls", global: "static void @_relay(T *r, long i) { @_access(r, i); }", before: "@_relay(p, i);", inCallee: true},
	{name: "callback", before: "void (*volatile call)(T *, long) = @_access; call(p, i);", inCallee: true},
	{name: "field", before: "struct { int n; T *at; } holder = {1, p}; keep(&holder);", pointer: "holder.at", throughMemory: true},
	{name: "global", global: "static T *@_at;", before: "@_at = p; keep(0);", pointer: "@_at"},
	{name: "result", global: "static T *@_same(T *r) { return r; }", pointer: "@_same(p)"},
}

type fault struct {
	name, rule string
	index      string // when it is bad
}

var faults = []fault{
	{"past", "out-of-bounds", "N"},
	{"before", "out-of-bounds", "-1"},
	{"far", "out-of-bounds", "N + 4000"},
	{"freed", "use-after-free", ""},
	{"scope", "use-after-scope", ""},
	{"null", "null-dereference", ""},
	{"unset", "uninitialized", ""},
	{"literal", "literal-write", ""},
}

type choice struct {
	object
	form
	route
	fault
	element int
}

// possible reports whether the choices make a program that commits the fault.
func (c choice) possible() bool {
	isChar := elements[c.element].name == "char"
	switch {
	case c.readOnly && (!isChar || c.writes != (c.fault.name == "literal")):
		return false
	case c.route.name == "direct" && slices.Contains([]string{"scope", "null", "literal"}, c.fault.name):
		return false
	}
	switch c.fault.name {
	case "freed":
		return c.heap
	case "scope":
		return c.scoped
	case "unset":
		return c.fresh && !c.copies
	case "literal":
		return c.readOnly
	}
	return true
}

// Generate returns so many cases, drawn from the seed. With lostBounds it includes those in which a pointer to a member
// array reaches the access through a field, where no check can know of the member.
func Generate(seed uint64, count int, lostBounds bool) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var source strings.Builder
	source.WriteString("#include \"prelude.h\"\nstruct record { int first; long second; short third; };\n")
	for n := 0; n < count; {
		c := choice{pick(random, objects), pick(random, forms), pick(random, routes), pick(random, faults), random.IntN(len(elements))}
		if c.possible() && (lostBounds || !c.part || !c.throughMemory || c.index == "") {
			n++
			source.WriteString(c.text(n, 2+random.IntN(40), random))
		}
	}
	return source.String()
}

func pick[T object | form | route | fault](random *rand.Rand, from []T) T {
	return from[random.IntN(len(from))]
}

func (c choice) text(n, length int, random *rand.Rand) string {
	element := elements[c.element]
	name := strings.Join([]string{c.fault.name, c.object.name, element.name, c.form.name, c.route.name, strconv.Itoa(n)}, "_")
	good := strconv.Itoa(random.IntN(length))
	index, filled := good, "N"
	switch {
	case c.index != "":
		index = "bad ? " + c.index + " : " + good
	case c.fault.name == "unset":
		filled = "bad ? " + good + " : N"
	}
	lines := []string{
		fmt.Sprintf("// case %s %s", name, c.rule),
		fmt.Sprintf("#define T %s\n#define N %d\n#define ELEMENT(x) %s", element.typ, length, element.number),
		fmt.Sprintf("#define LITERAL %q", strings.Repeat("x", length-1)), c.object.global,
	}
	access := func(pointer string) string { return strings.ReplaceAll(c.form.text, "P", pointer) + " // <-" }
	if c.inCallee {
		lines = append(lines, "static void @_access(T *r, long i) {", access("r"), "}")
	}
	lines = append(lines, c.route.global, "void @(int bad) {", "long i = opaque("+index+");", "T spare[N], *p; memset(spare, 0, sizeof spare);")
	lines = append(lines, c.body(filled)...)
	if lines = append(lines, c.before); !c.inCallee {
		lines = append(lines, access(c.pointer))
	}
	switch c.fault.name {
	case "freed":
		lines = append(lines, "if (!bad) "+c.destroy)
	case "scope":
	default:
		lines = append(lines, c.destroy)
	}
	lines = append(lines, "}\n#undef T\n#undef N\n#undef ELEMENT\n#undef LITERAL\n#undef a\n")
	return strings.ReplaceAll(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"), "@", name)
}

// body creates and fills the object, and leaves the pointer to it in p.
func (c choice) body(filled string) []string {
	lines := []string{c.create}
	if !c.readOnly {
		lines = append(lines, "for (int k = 0; k < ("+filled+"); k++) ELEMENT(a[k]) = k % 4;")
	}
	switch c.fault.name {
	case "scope":
		return slices.Concat([]string{"{"}, lines, []string{"p = bad ? a : spare;", "}"})
	case "freed":
		return append(lines, "p = a;", "if (bad) "+c.destroy)
	case "null":
		return append(lines, "p = opaque(bad) ? 0 : a;", "i %= 3;", "i %= N;")
	case "literal":
		return append(lines, "p = bad ? a : spare;")
	}
	return append(lines, "p = a;")
}
