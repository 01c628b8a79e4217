package instrument

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"

	"bist/instrument/proof"
	"bist/preproc/syntax"
)

const (
	unsetByte = 0xFB
	// largestScanned is the largest aggregate that is searched for markers inline.
	largestScanned = 48
)

// assignment rewrites =, the compound assignments, ++ and --.
func (f *function) assignment(e *syntax.Expr, u use) string {
	access := f.Accesses[e.X]
	if e.X.Kind == syntax.Other || access == nil || e.Type.VLA {
		return f.operands(e)
	}
	var c code
	p, value, unset, carry := f.operandsOfStore(&c, e, access)
	c.WriteString(p.checks.String())
	f.checkValue(&c, p, access, "")
	store, result := f.update(&c, e, p, value, u.discarded)
	var after code
	stored := p.lv
	if p.Type.Volatile || p.Type.Atomic {
		stored = "" // it may not be read again
	}
	f.afterStore(&after, p, e, stored, unset)
	after.WriteString(carry)
	if p.IsBitField() && !u.discarded {
		store = "+(" + store + ")"
	}
	switch {
	case c.Len() == 0 && after.Len() == 0:
		return "(" + store + ")"
	case after.Len() == 0 && result == "":
		return c.yield(store)
	case result == "" && !u.discarded:
		result = f.temporary(&c, e, store)
	default:
		c.add(store)
	}
	if c.WriteString(after.String()); u.discarded {
		return c.block()
	}
	return c.yield(result)
}

// operandsOfStore evaluates both sides, in the order that the compiler would: C leaves it open, but programs lean on it.
func (f *function) operandsOfStore(c *code, e *syntax.Expr, access *proof.Access) (p *place, value, unset, carry string) {
	if e.Y == nil {
		return f.place(c, e.X, access), "", "0", ""
	}
	callsLast := e.Op == "=" && e.Y.Kind == syntax.Call && !f.clang && proof.SameRepresentation(e.Y.Type, e.Type)
	if callsLast {
		p = f.place(c, e.X, access)
	}
	if unset = "0"; e.Op != "=" {
		value, carry = f.value(e.Y), f.leapInPlace(c, e)
	} else {
		bits := 0
		if e.X.IsBitField() {
			bits = e.X.Field().Bits
		}
		if e.X.Kind == syntax.Name {
			carry = f.carryBounds(e.X.Symbol, e.Y) + f.carryStray(e.X.Symbol, e.Y)
		}
		value, unset = f.copied(c, e.Y, e.Type, bits)
	}
	if e.X.Kind != syntax.Name || e.Op != "=" {
		if value = f.let(c, e.Y, value); unset != "0" && e.Type.IsInteger() && e.Y.Type.Size < e.Type.Size {
			value = invocation("BIST_WIDENED", value, unset)
		}
	} else {
		value = "(" + value + ")"
	}
	if !callsLast {
		p = f.place(c, e.X, access)
	}
	return p, value, unset, carry
}

// update returns the expression that stores, and the name of the whole expression's value if that is another.
func (f *function) update(c *code, e *syntax.Expr, p *place, value string, discarded bool) (store, result string) {
	op, operand := strings.TrimSuffix(e.Op, "="), e.Y
	if e.Kind == syntax.IncDec {
		op, value, operand = e.Op[:1], "1", &syntax.Expr{Kind: syntax.IntConst, Type: f.Target.Int, IsConst: true, Value: 1}
	}
	o := operation{Expr: e, op: op, x: e.X, y: operand}
	if e.Kind == syntax.Assign && !p.Type.Atomic && f.biases(e) {
		old := f.temporary(c, e.X, p.lv)
		return p.lv + " = " + f.noteBias(c, e, old, old+" "+op+" "+value), ""
	}
	if op != "" && !p.Type.Atomic && f.needsChecks(o) {
		old := f.temporary(c, e.X, p.lv)
		if e.Postfix && !discarded {
			result = old
		}
		return p.lv + " = " + f.stored(o, f.compute(c, o, old, value)), result
	}
	switch {
	case e.Kind == syntax.Assign:
		return p.lv + " " + e.Op + " " + value, ""
	case e.Postfix:
		return p.lv + e.Op, ""
	}
	return e.Op + p.lv, ""
}

// afterStore keeps track of whether a place is set. The stored value can be read as stored, unless that is empty.
func (f *function) afterStore(c *code, p *place, e *syntax.Expr, stored, unset string) {
	var companion string
	if root := p.Root(); root.Kind == syntax.Name {
		companion = f.companions[root.Symbol]
	}
	switch {
	case f.Accesses[e.X].Overwritten:
	case p.class == proof.Moved || p.class == proof.Indirect:
		f.afterStoreToMemory(c, p, e, stored, unset)
	case companion == "":
	case p.Kind == syntax.Name || p.class == proof.Plain:
		c.add(companion, " = ", unset)
	case p.Type.IsRecord():
		c.add("if (", f.holdsMarker(p.lv, p.Type), ") ", companion, " = ", unset)
	case stored == "" || p.Type.Kind == syntax.Opaque:
		c.add(companion, " = 0")
	case !p.IsBitField() && f.mayLookUnset(p.Type, e):
		c.add("if (BIST_RARELY(BIST_LAST(", p.marked(), ") == BIST_UNSET_BYTE && !", unset, ")) ", companion, " = 0")
	}
}

func (f *function) afterStoreToMemory(c *code, p *place, e *syntax.Expr, stored, unset string) {
	switch t := p.Type; {
	case t.Kind == syntax.Pointer || t.Kind == syntax.Bool && !p.IsBitField():
	case stored == "":
		if t.Size < 4 || e.Op == "=" && f.mayLookUnset(t, e) {
			c.invoke("BIST_TRAP", f.site(checkNoise, noTrait, e, ""), "&"+p.holder, "0")
		}
	case p.IsBitField():
		p.invoke(c, "BIST_STORED", "0", f.storedSite(syntax.Truth(p.Field().Bits >= 8)))
	case t.Kind == syntax.Opaque:
		c.invoke("BIST_STORED", "BYTE", "AT(BIST_LAST("+p.lv+"))", "0", f.storedSite(1))
	case t.IsRecord():
		f.afterRecordStore(c, p.lv, t, unset, e.At)
	case e.Op == "=" && e.Y.IsConst && t.Kind == syntax.Integer && holdsMarkerPair(f.bytesOf(e.Y, t)):
		c.invoke("BIST_TRAP", f.site(checkNoise, noTrait, e, ""), "&"+p.lv, "0")
	case f.mayLookUnset(t, e):
		f.checkStored(c, p, unset)
	}
}

func (f *function) checkStored(c *code, p *place, unset string) {
	size := p.Type.Size
	if p.Type.Kind == syntax.Float {
		size = min(size, 8) // see marked
	}
	form := p.form()
	switch bits := strconv.FormatInt(8*size, 10); {
	case p.Type.IsInteger() && size == 1, form == bits:
		form = "STORED_" + bits
	case form == "MEMORY":
		form = "STORED_MEMORY"
	}
	c.invoke("BIST_STORED", form, p.at(), unset, f.storedSite(size))
}

// storedSite serves all stores of a size. Size 0 is a few bits.
func (f *function) storedSite(size int64) string {
	return f.sites.add(site{check: checkStored, trait: byte(size), token: f.First, function: f.Function})
}

func (f *function) afterRecordStore(c *code, lv string, t *syntax.Type, origin string, token int) {
	switch test := f.holdsMarker(lv, t); {
	case t.Size <= 0 || t.Size > largestScanned:
		c.invoke("bist_stored", "&"+lv, "sizeof "+lv, origin)
	case test != "0":
		c.invoke("BIST_COPIED", lv, test, origin, f.sites.add(site{check: checkCopied, trait: byte(t.Size), token: token, function: f.Function}))
	}
}

// holdsMarker returns a test of whether an aggregate may hold something that looks unset.
func (f *function) holdsMarker(lv string, t *syntax.Type) string {
	if t.Size <= 0 || t.Size > largestScanned {
		return "__builtin_memchr((const void *)&" + lv + ", BIST_UNSET_BYTE, sizeof " + lv + ") != 0"
	}
	if isTaggedValue(t) {
		return invocation("BIST_UNSET_AT", lv, strconv.FormatInt(t.Size-1, 10)) + " && !" + invocation("BIST_UNSET_AT", lv, "0")
	}
	var tests []string
	for _, offset := range tellingBytes(t, 0) {
		tests = append(tests, invocation("BIST_UNSET_AT", lv, strconv.FormatInt(offset, 10)))
	}
	if tests == nil {
		return "0"
	}
	return strings.Join(tests, " || ")
}

// isTaggedValue reports a union of a pointer and other wide scalars, such as interpreters copy all the time, often
// unset. Like a pointer, it is never all markers for real.
func isTaggedValue(t *syntax.Type) bool {
	return t.Kind == syntax.Union && t.Size <= 8 &&
		slices.ContainsFunc(t.Record.Fields, func(field *syntax.Field) bool { return field.Type.Kind == syntax.Pointer }) &&
		!slices.ContainsFunc(t.Record.Fields, func(field *syntax.Field) bool { return !field.Type.IsScalar() || field.Type.Size < t.Size })
}

// tellingBytes returns the offsets in a small aggregate at which real data must be no marker, for none of it to pass
// for unset. Padding and pointers need no look.
func tellingBytes(t *syntax.Type, offset int64) (offsets []int64) {
	switch {
	case t.Kind == syntax.Pointer || t.Kind == syntax.Bool || t.Size <= 0:
	case t.Kind == syntax.Struct:
		for _, field := range t.Record.Fields {
			if field.Bits > 0 {
				offsets = append(offsets, offset+field.Offset+int64(field.Shift+field.Bits-1)/8)
			} else {
				offsets = append(offsets, tellingBytes(field.Type, offset+field.Offset)...)
			}
		}
	case t.Size <= 8 && t.Kind != syntax.Array:
		return []int64{offset + t.Size - 1}
	default:
		for end := t.Size; end > 0; end -= 4 {
			offsets = append(offsets, offset+end-1)
		}
	}
	return offsets
}

// mayLookUnset reports whether an assignment can leave a scalar that ends in the marker.
func (f *function) mayLookUnset(t *syntax.Type, e *syntax.Expr) bool {
	switch {
	case t.Kind == syntax.Pointer || t.Kind == syntax.Bool:
		return false
	case e.Op == "=" && e.Y.IsConst && t.Kind == syntax.Integer:
		value := f.bytesOf(e.Y, t)
		return value[len(value)-1] == unsetByte || holdsMarkerPair(value)
	case f.Target.BigEndian: // a small number, too, may end in it
		return true
	case e.Kind == syntax.IncDec:
		return t.Size < 4 // a counter's own site has met a near miss long before
	case e.Op != "=" || t.Kind != syntax.Integer:
		return e.Op != "=" || !e.Y.IsConst && e.Y.Kind != syntax.FloatConst
	case t.Size == 1:
		return !proof.RangeOf(e.Y).Within(proof.Range{Low: unsetByte - 255, High: unsetByte - 1})
	}
	return !proof.RangeOf(e.Y).Within(proof.Range{Low: -proof.TypeRange(8*t.Size-8, false).High, High: proof.TypeRange(8*t.Size-1, false).High})
}

// bytesOf returns a constant as an integer type holds it, up to 8 bytes.
func (f *function) bytesOf(constant *syntax.Expr, t *syntax.Type) []byte {
	value := binary.LittleEndian.AppendUint64(nil, uint64(constant.Value))[:min(8, t.Size)]
	if f.Target.BigEndian {
		slices.Reverse(value)
	}
	return value
}

func holdsMarkerPair(value []byte) bool { return bytes.Contains(value, []byte{unsetByte, unsetByte}) }
