package instrument

import (
	"strconv"
	"strings"

	"bist/instrument/proof"
	"bist/internal/finding"
	"bist/preproc/syntax"
)

// largestPart is the largest union whose markers a check compares at once.
const largestPart = 16

// load rewrites a place whose value is read.
func (f *function) load(e *syntax.Expr, access *proof.Access, u use) string {
	var c code
	p := f.place(&c, e, access)
	c.WriteString(p.checks.String())
	f.checkValue(&c, p, access, u.unset)
	switch {
	case c.Len() == 0:
		return p.lv
	case e.IsBitField():
		return c.yield("+" + p.lv)
	case e.Type.Atomic:
		return c.yield("(void)0, " + p.lv) // clang would keep the atomic type
	case e.Type.Kind == syntax.Opaque && (e.Root().Kind == syntax.Name || proof.IsIndirect(e.Root())):
		return "(*" + c.yield("&"+p.lv) + ")" // a builtin or __real__ may need the lvalue
	}
	return c.yield(p.lv)
}

// isUnproven reports a pointer that is read from a variable or from memory to be followed, and may be unset.
func (f *function) isUnproven(pointer *syntax.Expr) bool {
	pointer = f.underCasts(pointer)
	access := f.Accesses[pointer]
	if access == nil || access.Role != proof.Follow || access.Set || pointer.Type.Volatile || pointer.Type.Atomic ||
		f.leapsFrom[pointer] != "" || f.offers || !f.enabled(finding.Uninitialized, pointer) {
		return false
	}
	class := f.ClassOf(pointer)
	return class == proof.Moved || class == proof.Indirect && !f.bare || class == proof.Plain && f.Tracked[pointer.Root().Symbol]
}

// followed reads such a pointer. It returns the one check, without its BIST_, that also rules out null.
func (f *function) followed(c *code, pointer *syntax.Expr, nullSite string) (value, check string) {
	read := f.underCasts(pointer)
	access := f.Accesses[read]
	p := f.place(c, read, access)
	if c.WriteString(p.checks.String()); p.class == proof.Plain {
		value, check = p.lv, invocation("FOLLOW", p.lv, f.variableSite(checkVariable, p, access), nullSite)
	} else {
		value = f.temporary(c, read, p.lv)
		check = invocation("FOLLOW_LOADED", value, p.lv, f.site(checkUse, readsPointer, read, ""), nullSite)
	}
	if read != pointer {
		value = f.temporary(c, pointer, f.splice(pointer.Span, edit{read.Span, value}))
	}
	return value, check
}

// underCasts returns the pointer that plain casts make another of.
func (f *function) underCasts(pointer *syntax.Expr) *syntax.Expr {
	for pointer.Kind == syntax.Cast && pointer.X.Type.Kind == syntax.Pointer && pointer.Args == nil && f.leapsFrom[pointer] == "" {
		pointer = pointer.X
	}
	return pointer
}

// checkValue checks what a place holds, before it is read or overwritten.
func (f *function) checkValue(c *code, p *place, access *proof.Access, unset string) {
	uses := access.Role.Uses() && !access.Set && f.enabled(finding.Uninitialized, p.Expr)
	if access.Role != proof.Copy || access.Set {
		unset = ""
	}
	switch {
	case p.Type.Volatile || p.Type.Atomic || p.Type.Kind == syntax.Opaque:
	case p.class == proof.Plain:
		f.checkVariable(c, p, access, uses, unset)
	case p.class == proof.Aggregate:
		f.checkPart(c, p, access, uses, unset)
	case p.class == proof.Untracked:
	case p.Type.IsRecord():
		if !access.Valid && p.Type.Size > proof.NarrowestGuard {
			c.invoke("BIST_GUARDED_WHOLE", p.lv, f.accessSite(p, access))
		} else if !access.Valid && p.Type.Size > 0 {
			c.invoke("BIST_GUARDED", p.at(), f.accessSite(p, access))
		}
		if unset != "" {
			c.add(unset, " = (bist_word)&", p.lv)
		}
	default:
		f.checkMemory(c, p, access, uses, unset)
	}
}

func (f *function) accessSite(p *place, access *proof.Access) string {
	if access.Role.Writes() {
		return f.site(checkWrite, noTrait, p.Expr, "")
	}
	return f.site(checkRead, noTrait, p.Expr, "")
}

// marked returns the lvalue whose last byte tells of a scalar place.
func (p *place) marked() string {
	switch {
	case p.IsBitField():
		return p.holder
	case p.Type.Kind == syntax.Bool: // the compiler knows that no _Bool is a marker
		return invocation("BIST_BYTE", "&"+p.lv, "0")
	case p.Type.Kind == syntax.Float && p.Type.Size > 8: // the last bytes may be padding
		return invocation("BIST_EIGHT_BYTES", p.lv)
	}
	return p.lv
}

// at spells a scalar place for the checks.
func (p *place) at() string {
	switch {
	case p.marked() != p.lv:
	case p.isElement() && p.members != "":
		return invocation("OF_IN", p.base, p.members, p.index)
	case p.isElement():
		return invocation("IN", p.base, p.index)
	case p.index == "" && p.members != "":
		return invocation("OF", p.base, p.members)
	}
	return invocation("AT", p.marked())
}

// form names the quickest test of a scalar place for markers.
func (p *place) form() string {
	t := p.Type
	// A signed member is seldom a large negative number; an element may be anything.
	oneCompare := !p.scrambled && (!t.Signed || p.Kind != syntax.Index && p.Kind != syntax.Deref)
	switch {
	case t.Kind == syntax.Pointer:
		return "POINTER"
	case p.IsBitField() || t.Kind == syntax.Bool || t.Kind == syntax.Integer && t.Size == 1 && (oneCompare || t.Name == "char"):
		return "BYTE"
	case t.Kind != syntax.Integer:
	case t.Size == 2 || (t.Size == 4 || t.Size == 8) && !oneCompare:
		return strconv.FormatInt(8*t.Size, 10)
	case (t.Size == 4 || t.Size == 8) && oneCompare:
		return strings.ToUpper(string(kindCode(t))) + strconv.FormatInt(8*t.Size, 10)
	}
	return "MEMORY"
}

// invoke checks a scalar place for markers.
func (p *place) invoke(c *code, macro string, args ...string) {
	c.invoke(macro, append([]string{p.form(), p.at()}, args...)...)
}

// trait says how far a marker in a place can be believed.
func (p *place) trait(access *proof.Access) byte {
	switch {
	case access.Role == proof.Follow:
		return readsPointer
	case p.punned || p.IsBitField():
		return readsPunned
	case p.Type.Kind == syntax.Bool:
		return readsBool
	case p.Type.Signed || p.Type.Kind == syntax.Pointer || p.Kind == syntax.Member:
		return readsNumber
	}
	return readsBits
}

func (f *function) checkMemory(c *code, p *place, access *proof.Access, uses bool, unset string) {
	isText := p.Type.Size == 1 && p.Kind != syntax.Member || p.Type.Typedef == "wchar_t"
	writesText := access.Role.Writes() && p.class == proof.Indirect && isText && f.enabled(finding.LiteralWrite, p.Expr)
	if writesText {
		c.invoke("BIST_WRITABLE", p.at(), f.accessSite(p, access))
	}
	switch {
	case uses:
		s := site{check: checkUse, trait: p.trait(access), token: p.At, function: f.Function, text: f.Spelling(p.Span)}
		if access.LaterUse != nil {
			s.related = f.site(noCheck, noTrait, access.LaterUse, "")
		}
		if f.offers {
			p.invoke(c, "BIST_USE_OFFERED", f.sites.add(s))
		} else {
			p.invoke(c, "BIST_USE", f.sites.add(s))
		}
	case unset != "":
		p.invoke(c, "BIST_COPY", unset, f.site(checkCopy, p.trait(access), p.Expr, ""))
	case access.Valid || writesText:
	case p.Type.Kind == syntax.Pointer && !access.Role.Writes():
		p.invoke(c, "BIST_READ", f.accessSite(p, access))
	default:
		c.invoke("BIST_GUARDED", p.at(), f.accessSite(p, access))
	}
}

func (f *function) variableSite(kind check, p *place, access *proof.Access) string {
	return f.sites.add(site{
		check: kind, trait: p.trait(access), token: p.At, function: f.Function, text: f.Spelling(p.Span),
		related: f.declarationSite(p.Root().Symbol, f.Function),
	})
}

func (f *function) checkVariable(c *code, p *place, access *proof.Access, uses bool, unset string) {
	switch flag := f.companions[p.Root().Symbol]; {
	case uses && p.Type.Kind == syntax.Pointer:
		if f.Tracked[p.Root().Symbol] {
			c.invoke("BIST_POINTER_SET", p.lv, f.variableSite(checkVariable, p, access))
		}
	case flag == "":
	case uses:
		c.invoke("BIST_SET", flag, f.variableSite(checkVariable, p, access))
	case unset != "":
		c.add(unset, " |= ", flag) // the items of a list share it
	}
}

func (f *function) checkPart(c *code, p *place, access *proof.Access, uses bool, unset string) {
	origin := f.companions[p.Root().Symbol]
	if origin == "" || !uses && unset == "" || p.IsBitField() {
		return
	}
	if p.Type.IsRecord() {
		c.add(unset, " = ", origin)
		return
	}
	whole := p.marked()
	if p.punned {
		if whole = p.union; whole == "" || p.unionType.Size <= 0 || p.unionType.Size > largestPart {
			return
		}
	}
	c.WriteString("if " + "(" + invocation("BIST_PART_UNSET", p.marked(), whole, origin) + ") ")
	if uses {
		c.invoke("BIST_TRAP", f.variableSite(checkVariable, p, access), origin, "0")
	} else {
		c.invoke("BIST_ASK", unset, f.variableSite(checkOrigin, p, access), origin, "0")
	}
}
