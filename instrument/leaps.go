package instrument

import (
	"cmp"

	"bist/instrument/proof"
	"bist/internal/finding"
	"bist/preproc/syntax"
)

// shortLeap is the largest offset, in elements, that is trusted where types and masks prove it: the register file of
// an interpreter, a table indexed by a byte. Checking those would cost much, and they seldom go far.
const shortLeap = 256

// leap is pointer arithmetic that may jump a guard and land in another object. An index is checked where it is used;
// a sum that is stored first is checked when it is made, and the variable remembers if it has strayed.
type leap struct {
	from *syntax.Expr
	back bool
}

// leapOf returns the innermost pointer of a sum, and whether the sum can leap.
func leapOf(e *syntax.Expr) (l leap, leaps bool) {
	for e != nil && e.Type.Kind == syntax.Pointer && e.Kind != syntax.IncDec && e.Kind != syntax.Assign {
		from, offset, sign := derivation(e)
		if offset != nil && from.Type.IsAddress() {
			l.from = from
			if isLeap(offset, from.Type.Elem.Size) {
				leaps, l.back = true, sign == "-"
			}
		}
		e = from
	}
	// An offset into a buffer that a record owns is the inner loop of much code, and is seldom far off.
	return l, leaps && l.from.Op != "->"
}

func isLeap(offset *syntax.Expr, size int64) bool {
	if offset.IsConst {
		return distanceOf(offset, "+", size, false) != near
	}
	// The distance between two objects is how programs move pointers from one to the other.
	relocates := offset.Contains(func(e *syntax.Expr) bool { return e.Op == "-" && e.Kind == syntax.Binary && e.Y.Type.IsAddress() })
	return !relocates && !proof.RangeOf(offset).Within(proof.Range{Low: -shortLeap, High: shortLeap})
}

// variableOf returns the variable that a pointer is derived from, or nil.
func variableOf(e *syntax.Expr) *syntax.Symbol {
	for e != nil && e.Type.Kind == syntax.Pointer {
		if e.Kind == syntax.Name {
			return e.Symbol
		}
		e, _, _ = derivation(e)
	}
	return nil
}

// declareStrays gives a companion to each pointer variable that takes a leap and is followed here.
func (f *function) declareStrays() {
	f.strays, f.leapsFrom = map[*syntax.Symbol]string{}, map[*syntax.Expr]string{}
	if f.bare || f.graphs[f.Function].ReturnsTwice {
		return
	}
	followed := map[*syntax.Symbol]bool{}
	for e := range f.Accesses {
		if root := e.Root(); proof.IsIndirect(root) {
			followed[variableOf(root.X)] = true
		}
	}
	consider := func(s *syntax.Symbol, e *syntax.Expr, leaps bool) {
		if leaps && followed[s] && f.strays[s] == "" && f.Class(s) == proof.Plain && !s.AddressTaken && s.Type.Kind == syntax.Pointer && f.enabled(finding.OutOfBounds, e) {
			f.strays[s] = f.name(s.Name + "_stray")
			f.prologue.add("bist_word ", f.strays[s], " = 0")
		}
	}
	syntax.Visitor{
		Stmt: func(s *syntax.Stmt) bool {
			for _, d := range s.Declarators {
				_, leaps := leapOf(d.Init)
				consider(d.Symbol, d.Init, leaps)
			}
			return true
		},
		Expr: func(e *syntax.Expr) bool {
			if e.Kind == syntax.Assign && e.X.Kind == syntax.Name && e.Type.Kind == syntax.Pointer {
				_, leaps := leapOf(e.Y)
				consider(e.X.Symbol, e, leaps || e.Op != "=" && isLeap(e.Y, e.Type.Elem.Size))
			}
			return true
		},
	}.WalkStmt(f.Body)
}

func (f *function) strayOf(pointer *syntax.Expr) string { return f.strays[variableOf(pointer)] }

// noteLeapFrom returns the variable in which a pointer will be left. It must precede the pointer's rewriting.
func (f *function) noteLeapFrom(pointer *syntax.Expr) string {
	if pointer.Kind == syntax.Name && pointer.Type.Kind == syntax.Array {
		return "(bist_word)" + f.variable(pointer.Symbol)
	}
	f.leapsFrom[pointer] = f.name("from")
	f.prologue.add("bist_word ", f.leapsFrom[pointer], " = 0")
	return f.leapsFrom[pointer]
}

func (f *function) checkLeap(pointer, stray, from string, back bool, e *syntax.Expr) string {
	way := "AHEAD"
	if back {
		way = "BEHIND"
	}
	return invocation("BIST_LEAP", pointer, from, stray, way, f.site(checkLeap, noTrait, e, "")) + "; "
}

// carryStray returns the statements that must follow an assignment to a variable.
func (f *function) carryStray(to *syntax.Symbol, value *syntax.Expr) string {
	if f.strays[to] == "" {
		return ""
	}
	inherited := f.strayOf(value)
	if inherited == "" {
		inherited = "0"
	}
	text := f.strays[to] + " = " + inherited + "; "
	if l, leaps := leapOf(value); leaps {
		text += f.checkLeap(to.Name, f.strays[to], f.noteLeapFrom(l.from), l.back, value)
	}
	return text
}

// leapInPlace does the same for += and -=.
func (f *function) leapInPlace(c *code, e *syntax.Expr) string {
	if e.X.Kind != syntax.Name || f.strays[e.X.Symbol] == "" || !isLeap(e.Y, e.Type.Elem.Size) {
		return ""
	}
	from := f.name("from")
	c.add("register bist_word ", from, " = (bist_word)", e.X.Symbol.Name)
	return f.checkLeap(e.X.Symbol.Name, f.strays[e.X.Symbol], from, e.Op == "-=", e)
}

// strayOfArgument returns the statements that check an argument's leap, once it has a name, and the variable that then
// says where it has strayed from. Either may be empty. It must precede the argument's rewriting.
func (f *function) strayOfArgument(arg *syntax.Expr, name string) (statements, stray string) {
	l, leaps := leapOf(arg)
	if !leaps {
		return "", f.strayOf(arg)
	}
	stray = f.name("stray")
	return "register bist_word " + stray + " = " + cmp.Or(f.strayOf(arg), "0") + "; " + f.checkLeap(name, stray, f.noteLeapFrom(l.from), l.back, arg), stray
}

// biases reports arithmetic that moves a pointer back by more than a guard. The runtime must hear if that leaves the
// object, since a later index from there is then no leap.
func (f *function) biases(e *syntax.Expr) bool {
	if f.bare || e.Type.Kind != syntax.Pointer || e.Op == "=" || e.Kind == syntax.Address && e.X.Kind == syntax.Index && e.X.X.Type.Kind == syntax.Array {
		return false
	}
	from, offset, sign := derivation(e)
	if offset == nil || !from.Type.IsAddress() || !offset.Type.IsInteger() || isClosed(e) {
		return false
	}
	negated := offset.Kind == syntax.Unary && offset.Op == "-" || offset.IsConst && offset.Value < 0
	return (sign == "-") != negated && distanceOf(offset, sign, from.Type.Elem.Size, false) != near || from.IsPointerSum() && f.biases(from)
}

// biased rewrites such arithmetic. Of a longer sum, only where it starts and where it ends matter.
func (f *function) biased(e *syntax.Expr) string {
	var c code
	start, sum := f.summed(&c, e)
	return c.yield(f.noteBias(&c, e, start, sum))
}

func (f *function) summed(c *code, e *syntax.Expr) (start, sum string) {
	from, offset, sign := derivation(e)
	if from.IsPointerSum() {
		start, sum = f.summed(c, from)
	} else {
		start = f.let(c, from, f.value(from))
		sum = start
	}
	return start, sum + " " + sign + " " + f.let(c, offset, f.value(offset))
}

func (f *function) noteBias(c *code, e *syntax.Expr, pointer, sum string) string {
	moved := f.name("t")
	c.add("BIST_LET ", moved, " = ", sum)
	if from, _, _ := derivation(e); from.IsPointerSum() { // it most often ends ahead, which needs no look at the table
		c.WriteString("if (BIST_BACK_BY(" + pointer + ", " + moved + ") > 0) ")
	}
	c.invoke("BIST_BIAS", pointer, moved, f.site(checkBias, noTrait, e, ""))
	return moved
}
