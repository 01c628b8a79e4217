package instrument

import (
	"cmp"
	"slices"
	"strconv"

	"bist/instrument/proof"
	"bist/internal/finding"
	"bist/preproc/syntax"
)

// place is an lvalue, taken apart so that it can be checked and then accessed by its own path. Keeping the path keeps
// what the compiler knows from it: bit-fields, packing, and punning through a union.
type place struct {
	*syntax.Expr
	class proof.Class
	lv    string // has no side effects
	// holder is lv, or for a bit-field its last byte.
	holder string
	// union is the outermost named union on the path.
	union     string
	unionType *syntax.Type
	// checks holds those of the path: a null pointer, an index out of bounds.
	checks code

	pointer, stray string
	parts
	// vetting is the check of a pointer that its check for reach can make as well.
	vetting           string
	distance          distance
	punned, scrambled bool
	carried           *carriedCheck
}

// parts takes an lvalue apart as base->members[index], as far as it has that shape. Each may be empty.
type parts struct{ base, members, index string }

// widestDisplacement is an offset that an instruction can hold, with room to spare.
const widestDisplacement = 1 << 30

// distance says how far a place may be from the pointer that leads to it.
type distance uint8

const (
	near  distance = iota // within a guard's width, so markers will do
	ahead                 // anywhere, most likely ahead
	behind
)

// place evaluates the pointers and indexes of an lvalue into c.
func (f *function) place(c *code, e *syntax.Expr, access *proof.Access) *place {
	p := &place{Expr: e, class: f.ClassOf(e), scrambled: f.scrambled[storeOf(e)]}
	if f.descend(c, p, e, access); p.holder == "" {
		p.holder = p.lv
	}
	indirect := p.class == proof.Indirect
	if indirect && f.bare {
		p.class, p.distance = proof.Untracked, near // memory holds no markers, and may be a register
	}
	if !indirect || access.Valid {
		return p
	}
	writes := byte('r')
	if access.Role.Writes() {
		writes = 'w'
	}
	size := p.size()
	if p.carried != nil && size > 0 && f.enabled(finding.OutOfBounds, e) {
		p.checks.invoke("BIST_WITHIN", p.holder, p.carried.start, p.carried.size, f.site(checkBounds, noTrait, e, f.Spelling(p.carried.pointer.Span)))
	}
	if p.stray != "" && size > 0 {
		p.checks.invoke("BIST_STRAYED", p.holder, p.stray, f.site(checkReach, writes, e, strconv.FormatInt(size, 10)))
	}
	if p.distance == near || size <= 0 {
		return p
	}
	site := f.site(checkReach, writes, e, strconv.FormatInt(size, 10))
	switch vetting := cmp.Or(p.vetting, "SOUND()"); {
	case p.distance == behind:
		p.checks.invoke("BIST_BEHIND", p.pointer, p.holder, site)
	case p.isElement() && p.base == p.pointer && p.members == "":
		p.checks.invoke("BIST_AHEAD_IN", vetting, p.pointer, p.index, site)
	default:
		p.checks.invoke("BIST_AHEAD", vetting, p.pointer, p.holder, site)
	}
	return p
}

// isElement reports a place that the processor can address by its base and its index.
func (p *place) isElement() bool { return p.index != "" && p.Type.IsScalar() && p.Type.Size <= 8 }

// size returns that of the place's holder.
func (p *place) size() int64 {
	if p.IsBitField() {
		return 1
	}
	return p.Type.Size
}

func (f *function) descend(c *code, p *place, e *syntax.Expr, access *proof.Access) {
	whole := e.Whole()
	switch {
	case whole != nil:
		f.descend(c, p, whole, access)
		f.step(c, p, e)
	case proof.IsIndirect(e):
		f.follow(c, p, e, access)
	case e.Kind == syntax.Name:
		p.lv = f.variable(e.Symbol)
	case e.Kind == syntax.StringConst || e.Kind == syntax.Compound:
		name := f.name("t")
		c.add("BIST_LET ", name, " = &", f.operands(e))
		p.lv = "(*" + name + ")"
	default:
		p.lv = f.temporary(c, e, f.value(e))
	}
	if e.Type.Kind == syntax.Union && p.union == "" && e != p.Expr {
		p.union, p.unionType, p.punned = p.lv, e.Type, true
	}
}

// step selects a part of what p designates so far.
func (f *function) step(c *code, p *place, e *syntax.Expr) {
	switch e.Kind {
	case syntax.Deref:
		p.lv, p.parts = "(*"+p.lv+")", parts{}
	case syntax.Member:
		f.member(p, e)
	case syntax.Index:
		array, index := p.lv, f.let(c, e.Y, f.value(e.Y))
		if p.lv += "[" + index + "]"; p.members == "" || p.index != "" {
			p.parts = parts{base: array}
		}
		if p.index = index; e.Y.IsConst {
			p.parts = parts{}
		}
		if !hasBound(e.X) {
			p.distance = cmp.Or(p.distance, ahead)
		} else {
			f.checkIndex(&p.checks, e, array, index)
		}
	}
}

func (f *function) member(p *place, e *syntax.Expr) {
	record, size := "&"+p.lv, e.X.Type.Size
	if e.Op == "->" {
		record, size = p.lv, e.X.Type.Elem.Size
	}
	switch {
	case e.IsBitField():
		p.holder, p.parts = bitFieldByte(record, e), parts{}
	case size > widestDisplacement, slices.ContainsFunc(e.Path, func(field *syntax.Field) bool { return field.Offset == syntax.Unknown }):
		p.parts = parts{}
	case p.members != "" && p.index == "" && e.Op == ".":
		p.members += "." + e.Field().Name
	default:
		p.parts = parts{base: "(" + record + ")", members: e.Field().Name}
	}
	for _, field := range e.Path[:len(e.Path)-1] {
		p.punned = p.punned || field.Type.Kind == syntax.Union
	}
	if e.Op == "->" {
		p.punned = p.punned || e.X.Type.Elem.Kind == syntax.Union
	}
	p.lv += e.Op + e.Field().Name
}

// bitFieldByte returns an lvalue for the last byte of a bit-field, or the first of its record if that is not known.
func bitFieldByte(record string, e *syntax.Expr) string {
	offset := int64(e.Field().Shift+e.Field().Bits-1) / 8
	for _, field := range e.Path {
		if offset += field.Offset; field.Offset == syntax.Unknown {
			offset = 0
			break
		}
	}
	return invocation("BIST_BYTE", record, strconv.FormatInt(offset, 10))
}

func (f *function) checkIndex(c *code, e *syntax.Expr, array, index string) {
	if length := e.X.Type.Len; length > 0 && proof.RangeOf(e.Y).Within(proof.Range{High: float64(length - 1)}) || !f.enabled(finding.OutOfBounds, e) {
		return
	}
	s := site{check: checkIndex, trait: kindCode(e.Y.Type), token: e.At, function: f.Function, text: f.Spelling(e.Span), detail: f.Spelling(e.X.Span)}
	if root := e.Root(); root.Kind == syntax.Name {
		s.related = f.declarationSite(root.Symbol, f.Function)
	}
	c.invoke("BIST_INDEX", array, index, f.sites.add(s))
}

// hasBound reports whether an array's declared length is its true one. At the end of a record that is reached through
// a pointer, an array of any length may be the start of a longer one.
func hasBound(array *syntax.Expr) bool {
	t := array.Type
	if !t.VLA && !t.Unfolded && t.Len <= 0 || t.Elem.Size == 0 {
		return false
	}
	if array.Kind == syntax.Name {
		// The linker's symbols are declared as arrays of one element.
		return array.Symbol.Storage != syntax.External || array.Symbol.Defined || t.Len > 1
	}
	if array.Kind == syntax.Member && !array.EndsRecord() {
		return true
	}
	e := array
	for ; e.Kind == syntax.Member; e = e.X {
		if e.Op == "->" {
			return false
		}
	}
	return e == array || !proof.IsIndirect(e) || e.Whole() != nil && hasBound(e.X)
}

// route is the way from a pointer to the root of a place.
type route struct {
	pointer, index *syntax.Expr
	sign           string
	distance       distance
}

func (r *rewriter) routeTo(root *syntax.Expr, access *proof.Access) route {
	var way route
	way.pointer, way.index, way.sign = proof.Summands(root)
	if way.index != nil && (!access.Near || r.pooled) {
		way.distance = distanceOf(way.index, way.sign, root.X.Type.Elem.Size, root.Kind == syntax.Index)
	}
	return way
}

// follow starts a place at a pointer.
func (f *function) follow(c *code, p *place, e *syntax.Expr, access *proof.Access) {
	way := f.routeTo(e, access)
	pointer, index, sign := way.pointer, way.index, way.sign
	carried, isCarried := f.boundsOfAccess(pointer)
	p.distance = way.distance
	p.punned = pointer.Kind == syntax.Cast && isRetyped(pointer)
	if access.NonNull || !mayBeNull(pointer) || !f.enabled(finding.NullDereference, e) {
		p.pointer = f.let(c, pointer, f.value(pointer))
	} else if null := f.site(checkNull, noTrait, e, f.Spelling(pointer.Span)); f.isUnproven(pointer) {
		p.pointer, p.vetting = f.followed(c, pointer, null)
	} else {
		p.pointer = f.let(c, pointer, f.value(pointer))
		p.vetting = invocation("NULL", p.pointer, null)
	}
	if p.vetting != "" && (p.distance != ahead || access.Valid || p.size() <= 0 || f.bare) {
		p.checks.add("BIST_", p.vetting)
		p.vetting = ""
	}
	if p.lv = p.pointer; !access.NonNull {
		p.stray = f.strayOf(pointer) // after one access, guards will do
	}
	if index != nil {
		offset := f.let(c, index, f.value(index))
		p.lv = "(" + p.pointer + " " + sign + " " + offset + ")"
		if sign == "+" && !index.IsConst {
			p.parts = parts{base: p.pointer, index: offset}
		}
	}
	if e.Kind == syntax.Member {
		f.member(p, e)
	} else {
		p.lv = "(*" + p.lv + ")"
	}
	if isCarried && !access.Valid {
		p.carried = &carriedCheck{carried, pointer}
	}
}

// isRetyped reports a cast that makes a pointer to one kind of thing out of a pointer to another.
func isRetyped(cast *syntax.Expr) bool {
	from := cast.X.Type
	return from.IsAddress() && from.Elem.Kind != syntax.Void && !proof.SameRepresentation(from.Elem, cast.Type.Elem)
}

func distanceOf(index *syntax.Expr, sign string, size int64, bracketed bool) distance {
	r := proof.RangeOf(index)
	if sign == "-" {
		r = proof.Range{Low: -r.High, High: -r.Low}
	}
	backward := (sign == "-") != (index.Kind == syntax.Unary && index.Op == "-")
	guard := proof.NarrowestGuard / float64(max(size, 1))
	switch {
	case r.High < 0 && bracketed: // an exported global has no guard before it
		return behind
	case size > 0 && r.Within(proof.Range{Low: -guard, High: guard}):
		return near
	case r.High < 0 || backward:
		return behind
	}
	return ahead
}

func mayBeNull(pointer *syntax.Expr) bool {
	for pointer.Kind == syntax.Cast && pointer.X.Type.IsAddress() {
		pointer = pointer.X
	}
	if pointer.Kind == syntax.Address {
		pointer = pointer.X
	} else if pointer.Type.Kind != syntax.Array {
		callee := pointer.Callee()
		return callee == nil || !callee.Has("const") || !callee.System // errno and the ctype tables
	}
	return proof.IsIndirect(pointer.Root())
}

// address rewrites an lvalue that is not accessed, since only its address is taken.
func (f *function) address(e *syntax.Expr) string {
	var text string
	switch {
	case e.Kind == syntax.Name:
		text = f.variable(e.Symbol)
	case e.Kind == syntax.StringConst:
		return f.splice(e.Span)
	case e.Kind == syntax.Compound:
		return f.kept(e, "&"+f.operands(e))
	case e.Whole() != nil || proof.IsIndirect(e):
		edits := []edit{{e.X.Span, ""}}
		switch {
		case e.Whole() == nil:
			edits[0].text = f.value(e.X)
		case e.X.Kind == syntax.StringConst:
			edits[0].text = f.value(e.X)
		default:
			edits[0].text = f.address(e.X)
		}
		if e.Y != nil {
			edits = append(edits, edit{e.Y.Span, f.value(e.Y)})
		}
		text = f.splice(e.Span, edits...)
	case e.Type.IsRecord():
		// A temporary would end with the statement expression around it.
		var c code
		value := f.temporary(&c, e, f.value(e))
		return "(*" + c.yield("&"+f.kept(e, "&"+value)) + ")"
	default:
		return f.value(e)
	}
	return f.capturing(e, text)
}
