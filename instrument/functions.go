package instrument

import (
	"slices"
	"strconv"

	"bist/instrument/proof"
	"bist/internal/finding"
	"bist/preproc/syntax"
)

// function holds what is particular to the function being rewritten.
type function struct {
	*rewriter
	*syntax.Function
	*proof.Proof
	// prologue gathers the declarations for the start of the body, where no jump can skip them.
	prologue   code
	homes      map[*syntax.Symbol]*home
	companions map[*syntax.Symbol]string // the flag of a Plain variable, the origin of an Aggregate
	bounds     map[*syntax.Symbol]bounds
	strays     map[*syntax.Symbol]string
	// leapsFrom holds the pointers whose value is wanted once an offset has been added, each with its variable.
	leapsFrom map[*syntax.Expr]string
	captures  map[*syntax.Expr]bounds
	// results holds the statements that give a statement expression its value.
	results    map[*syntax.Stmt]bool
	allocas    string
	needsDepth bool
	// plainBlocks holds the calls whose result becomes a pointer to scalars.
	plainBlocks map[*syntax.Expr]bool
}

// study works out what a function needs checked, and adds to mayCrash the first access through each pointer, unless
// its check for reach would meet a wild one.
func (r *rewriter) study(definition *syntax.Function, mayCrash map[*syntax.Expr]bool) *function {
	f := &function{
		rewriter: r, Function: definition, companions: map[*syntax.Symbol]string{}, bounds: map[*syntax.Symbol]bounds{},
		captures: map[*syntax.Expr]bounds{}, results: map[*syntax.Stmt]bool{}, plainBlocks: map[*syntax.Expr]bool{},
	}
	if r.CoverageOnly {
		return f
	}
	placement := f.chooseHomes()
	f.Proof = proof.Prove(r.Unit, r.graphs[definition], placement)
	for e, access := range f.Accesses {
		if root := e.Root(); proof.IsIndirect(root) && !access.NonNull && r.routeTo(root, access).distance == near {
			mayCrash[root] = true
		}
	}
	return f
}

func (r *rewriter) function(definition *syntax.Function) string {
	f := r.studied[definition]
	var entry code
	if !r.CoverageOnly {
		f.declareCompanions()
		f.declareStrays()
		f.receiveParameters(&entry)
		f.sign(&entry)
	}
	edits := f.blockEdits(f.Body)
	start := f.Body.First + 1
	for _, item := range f.Body.List {
		if item.Kind == syntax.Empty && item.Name == "__label__" {
			start = item.Last + 1
		}
	}
	opening := " " + f.opening() + f.prologue.String() + entry.String() + r.probes.Entry[definition] + r.probes.Before[f.Body]
	return r.splice(definition.Span, append([]edit{insertion(start, opening)}, edits...)...)
}

func (f *function) declareCompanions() {
	// After longjmp, only what is volatile is sure to be up to date.
	qualifier := ""
	if f.graphs[f.Function].ReturnsTwice {
		qualifier = "volatile "
	}
	for _, s := range slices.Concat(f.Params, f.Locals) {
		switch {
		case !f.Tracked[s] || s.Type.Kind == syntax.Pointer:
		case f.Class(s) == proof.Plain:
			f.companions[s] = f.name(s.Name + "_unset")
			f.prologue.add(qualifier, "char ", f.companions[s], " = ", strconv.Itoa(int(syntax.Truth(s.Storage == syntax.Local))))
		default:
			f.companions[s] = f.name(s.Name + "_origin")
			f.prologue.add(qualifier, "bist_word ", f.companions[s], " = 0")
		}
		if f.carriers[s] != carriesNothing && f.Class(s) == proof.Plain && !s.AddressTaken && qualifier == "" {
			f.bounds[s] = f.newBounds(s.Name + "_")
		}
	}
}

func (f *function) receiveParameters(c *code) {
	for i, param := range f.Params {
		origin := "bist_calls.origins[" + strconv.Itoa(i) + " % BIST_PASSED]"
		if b, carries := f.bounds[param]; carries {
			c.invoke("BIST_TAKE_BOUNDS", strconv.Itoa(i), param.Name, b.start, b.size, f.ownCall())
		}
		switch {
		case f.homes[param] != nil && param.Type.IsRecord():
			c.WriteString(f.moveIn(param, origin))
		case f.homes[param] != nil:
			c.WriteString(f.moveIn(param, "0"))
		case f.Tracked[param] && param.Type.IsRecord():
			c.add(f.companions[param], " = ", origin)
		}
	}
}

// site describes an expression of this function.
func (f *function) site(kind check, trait byte, e *syntax.Expr, detail string) string {
	return f.sites.add(site{check: kind, trait: trait, token: e.At, function: f.Function, text: f.Spelling(e.Span), detail: detail})
}

// enabled reports whether a rule is on at an expression.
func (f *function) enabled(rule finding.Rule, e *syntax.Expr) bool {
	return !f.CoverageOnly && f.sites.rulesOff(e.At, f.Function)&ruleBits[rule] == 0
}

// let evaluates a value once, and returns its name.
func (f *function) let(c *code, e *syntax.Expr, text string) string {
	if e.IsConst {
		return "(" + text + ")"
	}
	if e.Kind == syntax.Name && text == e.Symbol.Name && f.Class(e.Symbol) == proof.Plain {
		return text
	}
	return f.temporary(c, e, text)
}

// temporary is like let, but always makes a variable, which later operands cannot change.
func (f *function) temporary(c *code, e *syntax.Expr, text string) string {
	name, keyword := f.name("t"), "BIST_LET "
	if !e.Type.IsScalar() && e.Type.Kind != syntax.Array {
		keyword = "__auto_type "
	}
	if e.Type.IsInteger() && e.Type.Kind != syntax.Bool && e.Bits() < e.Type.Size*8 || e.IsBitField() {
		text = "+(" + text + ")" // a bit-field has no type of its own
	}
	if e.Type.Atomic {
		text = "(void)0, " + text // clang would infer an atomic type
	}
	c.add(keyword, name, " = (", text, ")")
	return name
}
