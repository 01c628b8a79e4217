package main

// A control shape places the source and the sink. In a plain one, SOURCE and SINK always run, and OTHER, the source
// that would hide or cause the fault, never does. In a guarded one, BAD runs on some path, from which the twin's
// code keeps SINK away and the faulty code does not.
type control struct {
	name         string
	plain        string
	faulty, twin string
	// skips marks a guarded shape whose faulty code runs the sink more often, which loses no block.
	skips bool
}

func chosenBy(name, truth, falsehood string) control {
	return control{name: name, plain: "if (" + falsehood + ") { OTHER } else { SOURCE } NOISE if (" + truth + ") { SINK }"}
}

var controls = []control{
	{name: "straight", plain: "SOURCE NOISE SINK"},
	chosenBy("literal", "5 == 5", "0"),
	chosenBy("static constant", "static_constant == 5", "!static_constant"),
	chosenBy("static variable", "static_true", "static_false"),
	chosenBy("static function", "static_yes()", "static_no()"),
	chosenBy("global constant", "GLOBAL_FIVE == 5", "GLOBAL_FIVE != 5"),
	chosenBy("global variable", "global_true", "global_false"),
	chosenBy("global function", "global_yes()", "global_no()"),
	{name: "both arms", plain: "if (coin()) { SOURCE } else { SOURCE } NOISE if (coin()) { SINK } else { SINK }"},
	{name: "switch", plain: "switch (6) { case 6: { SOURCE } break; default: { OTHER } } NOISE switch (7) { case 8: break; default: { SINK } }"},
	{name: "while", plain: "while (1) { SOURCE break; } NOISE do { SINK } while (0);"},
	{name: "for once", plain: "for (int i = 0; i < 1; i++) { SOURCE } NOISE for (int i = 0; i < 1; i++) { SINK }"},
	{name: "goto", plain: "goto source; sink: { SINK } return; source: { SOURCE } NOISE goto sink;"},
	{name: "late lap", plain: "for (int i = 0; i < 3; i++) { if (i == 1) { SOURCE } if (i == 2) { SINK } }"},
	{
		name:   "same condition",
		faulty: "if (n > 3) { GOOD } else { BAD } NOISE if (n <= 3) { SINK }",
		twin:   "if (n > 3) { GOOD } else { BAD } NOISE if (n > 3) { SINK }",
	},
	{
		name:   "compound condition",
		faulty: "int m = input(); if (n && m & 4) { GOOD } else { BAD } NOISE if (!n) { SINK }",
		twin:   "int m = input(); if (n && m & 4) { GOOD } else { BAD } NOISE if (n && m & 4) { SINK }",
	},
	{
		name:   "flag",
		faulty: "int ok = 0; if (input()) { GOOD ok = 1; } else { BAD } NOISE if (!ok) { SINK }",
		twin:   "int ok = 0; if (input()) { GOOD ok = 1; } else { BAD } NOISE if (ok) { SINK }",
	},
	{
		name: "never returns", skips: true,
		faulty: "if (input()) { GOOD } else { BAD complain(); } NOISE SINK",
		twin:   "if (input()) { GOOD } else { BAD stop(); } NOISE SINK",
	},
	{
		name: "assert", skips: true,
		faulty: "assert(n >= 0); if (n > 0) { GOOD } else { BAD } NOISE SINK",
		twin:   "assert(n > 0); if (n > 0) { GOOD } else { BAD } NOISE SINK",
	},
	{
		name: "whole enum", skips: true,
		faulty: "switch (colour()) { case RED: { GOOD } break; case GREEN: { GOOD } break; case BLUE: { BAD } break; } NOISE SINK",
		twin:   "switch (colour()) { case RED: case BLUE: { GOOD } break; case GREEN: { GOOD } break; } NOISE SINK",
	},
	{
		name:   "goto cleanup",
		faulty: "int rc = -1; if (input()) { BAD goto out; } GOOD rc = 0; out: NOISE if (rc < 0) { SINK }",
		twin:   "int rc = -1; if (input()) { BAD goto out; } GOOD rc = 0; out: NOISE if (rc == 0) { SINK }",
	},
	{
		name:   "return code",
		faulty: "int rc = attempt(); if (rc == 0) { GOOD } else { BAD } NOISE if (rc != -1) return; SINK",
		twin:   "int rc = attempt(); if (rc == 0) { GOOD } else { BAD } NOISE if (rc == -1) return; SINK",
	},
}

// A data shape carries data from the source to the sink. $ stands for data's type. near goes before the case, in
// its file, and far in another file.
type dataFlow struct {
	name         string
	source, sink string
	near, far    string
	// away marks a shape that runs the source in another function.
	away bool
	// keeps marks one that leaves data in a global, where a block is not lost.
	keeps bool
}

var dataFlows = []dataFlow{
	{name: "direct", sink: "SINK"},
	{name: "copy", sink: "{ $ copy = data; { $ data = copy; SINK } }"},
	{name: "pointers", sink: "{ $ *one = &data; $ *two = one; { $ data = *two; SINK } }"},
	{name: "union", sink: "{ union { $ in; $ out; } u; u.in = data; { $ data = u.out; SINK } }"},
	{name: "argument", sink: "@sink(data);", near: "static void @sink($ data) { SINK }"},
	{name: "other file", sink: "@sink(data);", near: "void @sink($);", far: "void @sink($ data) { SINK }"},
	{
		name: "long chain", sink: "@a(data);", near: "void @b($); void @d($); static void @a($ data) { @b(data); } void @c($ data) { @d(data); }",
		far: "void @c($); void @b($ data) { @c(data); } void @d($ data) { SINK }",
	},
	{name: "function pointer", sink: "{ void (*call)($) = @sink; call(data); }", near: "void @sink($);", far: "void @sink($ data) { SINK }"},
	{
		name: "callback", sink: "@apply(@sink, &data);", near: "void @apply(void (*)($ *), $ *); static void @sink($ *at) { $ data = *at; SINK }",
		far: "void @apply(void (*call)($ *), $ *at) { call(at); }",
	},
	{
		name: "table", sink: "@table[1].call(&data);",
		near: "static void @sink($ *at) { $ data = *at; SINK } static const struct { int id; void (*call)($ *); } @table[] = {{0, 0}, {1, @sink}};",
	},
	{name: "void pointer", sink: "@sink(&data);", near: "void @sink(void *);", far: "void @sink(void *at) { $ data = *($ *)at; SINK }"},
	{name: "array", sink: "{ $ all[5]; all[2] = data; @sink(all); }", near: "void @sink($ all[]);", far: "void @sink($ all[]) { $ data = all[2]; SINK }"},
	{
		name: "struct", sink: "{ struct @box box; box.held = data; @sink(box); }", near: "struct @box { int tag; $ held; }; void @sink(struct @box);",
		far: "struct @box { int tag; $ held; }; void @sink(struct @box box) { $ data = box.held; SINK }",
	},
	{name: "static", keeps: true, sink: "@held = data; @sink();", near: "static $ @held; static void @sink(void) { $ data = @held; SINK }"},
	{name: "global", keeps: true, sink: "@held = data; @sink();", near: "$ @held; void @sink(void);", far: "extern $ @held; void @sink(void) { $ data = @held; SINK }"},
	{
		name: "global flag", sink: "@on = 1; @sink(data);", near: "int @on; void @sink($);",
		far: "extern int @on; void @sink($ data) { if (@on) { SINK } }",
	},
	{
		name: "recursion", sink: "@sink(&data, 2);",
		near: "static void @sink($ *at, int depth) { if (depth > 0) { @sink(at, depth - 1); return; } { $ data = *at; SINK } }",
	},
	{name: "large callee", sink: "@sink(&data);", near: "void @sink($ *);", far: "void @sink($ *at) { $ data = *at; MUCH SINK }"},
	{name: "large callee by value", sink: "@sink(data);", near: "void @sink($);", far: "void @sink($ data) { MUCH SINK }"},
	{name: "result", away: true, source: "data = @ROLE();", sink: "SINK", near: "$ @ROLE(void);", far: "$ @ROLE(void) { $ data; SOURCE return data; }"},
	{
		name: "out parameter", away: true, source: "@ROLE(&data);", sink: "SINK", near: "void @ROLE($ *);",
		far: "void @ROLE($ *out) { $ data; SOURCE *out = data; }",
	},
}

// noises are correct statements that have nothing to do with data.
var noises = []string{
	"", "show(n);", `puts("step");`, "if (input()) show(1); else show(2);", "for (int z = input(); z > 0; z--) show(z);",
	`{ char note[8]; snprintf(note, sizeof note, "%d", input()); show_text(note); }`, "free(malloc(4));",
}

const header = `#include <alloca.h>
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define FOUR(x) x x x x
#define MUCH FOUR(FOUR(FOUR(FOUR(if (input()) show(1);))))
struct pair { int first, second; };
enum colour { RED, GREEN, BLUE };
enum colour colour(void);
int input(void), coin(void), attempt(void), global_yes(void), global_no(void);
void show(long), stop(void), complain(void);
extern const int GLOBAL_FIVE;
extern int global_true, global_false;
static const int static_constant = 5;
static int static_true = 1, static_false;
static int static_yes(void) { return 1; }
static int static_no(void) { return 0; }
`

const showText = `static void @show_text(const char *text) { if (text != NULL) printf("%s\n", text); }
`

const support = `const int GLOBAL_FIVE = 5;
int global_true = 1, global_false = 0;
int global_yes(void) { return 1; }
int global_no(void) { return 0; }
int coin(void) { return rand() % 2; }
int attempt(void) { return input() ? -1 : 0; }
void show(long n) { printf("%ld\n", n); }
void complain(void) { puts("bad"); }
void stop(void) { complain(); exit(2); }
`
