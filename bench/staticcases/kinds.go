package main

import "bist/internal/finding"

// A kind of fault is a source, which gives the variable data a value, and a sink, which does something with it.
// The twin differs in one of the two. In all C text, @ stands for the case's own prefix.
type kind struct {
	name       string
	rule       finding.Rule
	typ        string
	bad, good  string
	sink       string
	badSink    string // where the fault is what the sink leaves undone; bad is then a source that needs no sink
	usesFrame  bool   // a source points into its own function's frame
	unsetValue bool   // data itself is unset, so that passing it by value is already the fault
}

const (
	allocateInts  = "data = malloc(10 * sizeof *data); if (!data) exit(1);"
	allocateChars = "data = malloc(100); if (data == NULL) exit(1);"
	sumInts       = "{ int sum = 0; for (int k = 0; k < 10; k++) sum += data[k]; show(sum); }"
)

var kinds = []kind{
	{name: "unset int", rule: finding.Uninitialized, typ: "int", bad: ";", good: "data = 5;", sink: "show(data + 1);", unsetValue: true},
	{name: "unset double", rule: finding.Uninitialized, typ: "double", bad: ";", good: "data = 5.0;", sink: `printf("%g\n", data);`, unsetValue: true},
	{name: "unset pointer", rule: finding.Uninitialized, typ: "char *", bad: ";", good: `data = "text";`, sink: "show_text(data);", unsetValue: true},
	{
		name: "unset member", rule: finding.Uninitialized, typ: "struct pair",
		bad: "data.first = 1;", good: "data.first = 1; data.second = 2;", sink: "show(data.first); show(data.second);",
	},
	{
		name: "unset block", rule: finding.Uninitialized, typ: "int *",
		bad: allocateInts, good: allocateInts + " for (int j = 0; j < 10; j++) data[j] = j;", sink: sumInts + " free(data);",
	},
	{
		name: "half-set block", rule: finding.Uninitialized, typ: "struct pair *",
		bad:  "data = malloc(200 * sizeof *data); if (!data) exit(1); for (int j = 0; j < 100; j++) data[j].first = data[j].second = j;",
		good: "data = malloc(200 * sizeof *data); if (!data) exit(1); for (int j = 0; j < 200; j++) data[j].first = data[j].second = j;",
		sink: "for (int k = 0; k < 200; k++) show(data[k].second); free(data);",
	},
	{
		name: "half-set array", rule: finding.Uninitialized, typ: "int *", usesFrame: true,
		bad: "data = ints; for (int j = 0; j < 10 / 2; j++) data[j] = j;", good: "data = ints; for (int j = 0; j < 10; j++) data[j] = j;", sink: sumInts,
	},
	{
		name: "unset alloca", rule: finding.Uninitialized, typ: "int *", usesFrame: true,
		bad: "data = alloca(10 * sizeof(int));", good: "data = alloca(10 * sizeof(int)); memset(data, 0, 10 * sizeof(int));", sink: sumInts,
	},
	{
		name: "unset string", rule: finding.Uninitialized, typ: "char *", usesFrame: true,
		bad: "data = large;", good: "data = large; data[0] = 0;", sink: `strcat(data, "tail"); show_text(data);`,
	},
	{name: "null read", rule: finding.NullDereference, typ: "int *", bad: "data = NULL;", good: "{ static int five = 5; data = &five; }", sink: "show(*data);"},
	{
		name: "null member", rule: finding.NullDereference, typ: "struct pair *",
		bad: "data = NULL;", good: "{ static struct pair one; data = &one; }", sink: "data->second = 1;",
	},
	{name: "null string", rule: finding.NullDereference, typ: "char *", bad: "data = NULL;", good: `data = "text";`, sink: "show(strlen(data));"},
	{
		name: "large index", rule: finding.OutOfBounds, typ: "int", bad: "data = 10;", good: "data = 7;",
		sink: "{ int table[10] = {0}; if (data >= 0) table[data] = 1; show(table[0]); }",
	},
	{
		name: "negative index", rule: finding.OutOfBounds, typ: "int", bad: "data = -5;", good: "data = 7;",
		sink: "{ int *table = calloc(10, sizeof *table); if (!table) exit(1); if (data < 10) show(table[data]); free(table); }",
	},
	{
		name: "long loop", rule: finding.OutOfBounds, typ: "char *", usesFrame: true, bad: "data = small;", good: "data = large;",
		sink: "for (size_t k = 0; k < 100; k++) data[k] = 'x';",
	},
	{
		name: "short block", rule: finding.OutOfBounds, typ: "int *", bad: "data = malloc(10); if (!data) exit(1);", good: allocateInts,
		sink: "{ int from[10] = {0}; memcpy(data, from, sizeof from); } free(data);",
	},
	{
		name: "long string", rule: finding.OutOfBounds, typ: "char *", usesFrame: true,
		bad: "data = large; memset(data, 'A', 99); data[99] = 0;", good: "data = large; memset(data, 'A', 49); data[49] = 0;",
		sink: `{ char to[50] = ""; strcpy(to, data); show_text(to); }`,
	},
	{
		name: "freed read", rule: finding.UseAfterFree, typ: "int *",
		bad: allocateInts + " *data = 1; free(data);", good: allocateInts + " *data = 1;", sink: "show(*data); free(data);",
	},
	{
		name: "freed string", rule: finding.UseAfterFree, typ: "char *",
		bad: allocateChars + ` strcpy(data, "a"); free(data);`, good: allocateChars + ` strcpy(data, "a");`, sink: "show_text(data); free(data);",
	},
	{name: "freed twice", rule: finding.DoubleFree, typ: "char *", bad: allocateChars + " free(data);", good: allocateChars, sink: "free(data);"},
	{name: "free of an array", rule: finding.InvalidFree, typ: "char *", usesFrame: true, bad: "data = large;", good: allocateChars, sink: "free(data);"},
	{name: "free of a static", rule: finding.InvalidFree, typ: "char *", bad: "{ static char text[9]; data = text; }", good: allocateChars, sink: "free(data);"},
	{name: "free inside", rule: finding.InvalidFree, typ: "char *", bad: allocateChars + " data += 4;", good: allocateChars, sink: "free(data);"},
	{
		name: "returned local", rule: finding.UseAfterScope, typ: "int *", bad: "data = @local();", good: "data = @lasting();", sink: "show(*data);",
	},
	{
		name: "lost block", rule: finding.Leak, typ: "char *", bad: "data = NULL;", good: allocateChars + ` strcpy(data, "a");`,
		sink: "show_text(data); free(data);", badSink: "show_text(data);",
	},
	{
		name: "lost stream", rule: finding.FileLeak, typ: "FILE *", bad: "data = NULL;", good: `data = fopen("f", "w");`,
		sink: "if (data != NULL) fclose(data);", badSink: `if (data != NULL) fprintf(data, "a");`,
	},
	{name: "zero divisor", rule: finding.DivideByZero, typ: "int", bad: "data = 0;", good: "data = 7;", sink: "show(100 / data);"},
	{name: "zero modulus", rule: finding.DivideByZero, typ: "long", bad: "data = 3; data -= 3;", good: "data = 3;", sink: "show(input() % data);"},
}

// returners is the C that the kind "returned local" calls; a twin has only the second.
var returners = map[string]string{
	"@local":   "static int *@local(void) { int n = 1, *p = &n; return p; }\n",
	"@lasting": "static int *@lasting(void) { static int n = 1; int *p = &n; return p; }\n",
}
