package instrument

import (
	"bist/instrument/proof"
	"bist/preproc/syntax"
)

// use is what an expression's context wants of it.
type use struct {
	discarded bool
	// unset names a variable, cleared beforehand, in which a copy leaves whether its value is unset; or, for a
	// record, the value's origin.
	unset string
}

func (f *function) value(e *syntax.Expr) string { return f.expr(e, use{}) }

func (f *function) expr(e *syntax.Expr, u use) string {
	text := f.capturing(e, f.unprobed(e, u))
	if wrap, probed := f.probes.Around[e]; probed {
		return "(" + wrap.Before + "(" + text + ")" + wrap.After + ")"
	}
	return text
}

func (f *function) unprobed(e *syntax.Expr, u use) string {
	switch {
	case e.IsConst || e.Kind == syntax.IntConst || e.Kind == syntax.FloatConst:
		return f.splice(e.Span)
	case e.Kind == syntax.StmtExpr:
		f.results[e.Body.Result()] = true
		text := f.splice(e.Span, f.blockEdits(e.Body)...)
		if before := f.probes.Before[e.Body]; before != "" {
			return "(({ " + before + " (void)0; }), " + text + ")"
		}
		return text
	case f.CoverageOnly:
		return f.operands(e)
	}
	switch e.Kind {
	case syntax.Name, syntax.Member, syntax.Index, syntax.Deref:
		if access := f.Accesses[e]; access != nil {
			return f.load(e, access, u)
		}
		if e.Kind == syntax.Deref && f.Lent(e.X) != nil {
			return f.punned(e, f.Lent(e.X))
		}
		return f.address(e)
	case syntax.StringConst:
		return f.literal(e, f.Function)
	case syntax.Compound:
		if e.Type.Kind == syntax.Array {
			return f.address(e)
		}
		return f.splice(e.Span, edit{e.X.Span, f.expr(e.X, use{unset: u.unset})})
	case syntax.Address:
		if f.biases(e) {
			return f.biased(e)
		}
		return f.splice(e.Span, edit{e.X.Span, f.address(e.X)})
	case syntax.Selected:
		return f.splice(e.Span, edit{e.X.Span, f.expr(e.X, u)})
	case syntax.Cast:
		return f.cast(e, u)
	case syntax.Comma:
		return f.splice(e.Span, edit{e.X.Span, f.expr(e.X, use{discarded: true})}, edit{e.Y.Span, f.expr(e.Y, u)})
	case syntax.Conditional:
		if e.Y != nil {
			u.discarded = false // both arms must keep their types
			return f.splice(e.Span, edit{e.X.Span, f.value(e.X)}, edit{e.Y.Span, f.expr(e.Y, u)}, edit{e.Z.Span, f.expr(e.Z, u)})
		}
	case syntax.Unary, syntax.Binary:
		if f.biases(e) {
			return f.biased(e)
		}
		return f.arithmetic(e)
	case syntax.Assign, syntax.IncDec:
		return f.assignment(e, u)
	case syntax.Call:
		return f.lending(e, u)
	case syntax.InitList:
		return f.initList(e, u)
	}
	return f.operands(e)
}

// operands rewrites an expression's operands, and leaves the operation as it is.
func (f *function) operands(e *syntax.Expr) string {
	operands := e.Operands()
	edits := make([]edit, len(operands))
	for i, operand := range operands {
		edits[i] = edit{operand.Span, f.value(operand)}
	}
	return f.splice(e.Span, edits...)
}

func (f *function) cast(e *syntax.Expr, u use) string {
	if u.discarded = e.Type.Kind == syntax.Void; !proof.SameRepresentation(e.Type, e.X.Type) {
		u.unset = ""
	}
	f.notePointee(e.X, e.Type)
	edits := []edit{{e.X.Span, f.floatChecked(e.X, f.expr(e.X, u), e.Type, 0)}}
	for _, size := range e.Args {
		edits = append(edits, edit{size.Span, f.value(size)})
	}
	return f.splice(e.Span, edits...)
}

// converted rewrites a value that is implicitly converted to a type, or to a bit-field of that type.
func (f *function) converted(e *syntax.Expr, to *syntax.Type, bits int, u use) string {
	f.notePointee(e, to)
	return f.narrowChecked(e, f.floatChecked(e, f.expr(e, u), to, bits), to, bits)
}

// notePointee notes a call whose result is taken for a pointer to scalars: a block from it has no padding.
func (f *function) notePointee(e *syntax.Expr, to *syntax.Type) {
	if e.Kind == syntax.Call && to.Kind == syntax.Pointer && to.Elem.IsScalar() {
		f.plainBlocks[e] = true
	}
}

func (f *function) initList(e *syntax.Expr, u use) string {
	var edits []edit
	for _, item := range e.Args {
		switch {
		case item.IsConst:
		case item.Kind == syntax.InitList || item.Kind == syntax.Name && f.Class(item.Symbol) == proof.Plain:
			edits = append(edits, edit{item.Span, f.initializer(item, u)})
		default:
			edits = append(edits, edit{item.Span, f.initializer(item, use{})})
		}
	}
	return f.splice(e.Span, edits...)
}

func (f *function) initializer(e *syntax.Expr, u use) string {
	if e.Kind == syntax.StringConst && e.Slot.Kind != syntax.Pointer || e.Kind == syntax.Selected && e.Slot.Kind == syntax.Array {
		return f.splice(e.Span)
	}
	return f.converted(e, e.Slot, 0, u)
}

// mayBeUnset reports whether a copy has a source that can tell of an unset value.
func (f *function) mayBeUnset(e *syntax.Expr) (may bool) {
	proof.Sources(e, func(source *syntax.Expr) {
		if a := f.Accesses[source]; a != nil && a.Role == proof.Copy && !a.Set && f.ClassOf(source) != proof.Untracked && source.Type.Kind != syntax.Pointer {
			may = true
		}
		may = may || source.Kind == syntax.Call && source.Type.IsRecord()
	})
	return may
}

// copied rewrites a value that is stored, and declares the variable that says whether it is unset. That is "0" for a
// value that is surely set.
func (f *function) copied(c *code, e *syntax.Expr, to *syntax.Type, bits int) (text, unset string) {
	if !f.mayBeUnset(e) {
		return f.converted(e, to, bits, use{}), "0"
	}
	unset = f.name("u")
	if to.IsRecord() {
		c.add("register bist_word ", unset, " = 0")
	} else {
		c.add("register char ", unset, " = 0")
	}
	return f.converted(e, to, bits, use{unset: unset}), unset
}

// passRecord rewrites a record that is passed or returned, and leaves its origin for the other side.
func (f *function) passRecord(e *syntax.Expr, slot string) string {
	var c code
	text, origin := f.copied(&c, e, e.Type, 0)
	if origin == "0" {
		return "(bist_calls.origins[" + slot + "] = 0, " + text + ")"
	}
	value := f.temporary(&c, e, text)
	c.add("bist_calls.origins[", slot, "] = ", origin)
	return c.yield(value)
}
