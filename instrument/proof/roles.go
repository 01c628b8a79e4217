// Package proof works out what each access of a function needs checked, and proves the rest away.
//
// It first gives every access a role, from its place in the tree (roles.go). It then runs one forward analysis over
// the flow graph, of facts that hold on every path: this variable is set, this pointer is not null, this place was
// checked and nothing has been freed since (facts.go, keys.go). A wrong fact could only drop a check: whether a value
// is unset is always decided at run time.
package proof

import (
	"slices"

	"bist/preproc/syntax"
)

// Role is what the program does with the object that an expression designates.
type Role uint8

// The roles.
const (
	None   Role = iota // nothing, or only its address is taken
	Read               // its value is moved somewhere that is not followed
	Copy               // its value is moved, and whether it is set moves with it
	Use                // its value matters
	Follow             // it is a pointer that is dereferenced or called
	Write
	Mask   // bits are masked into it
	Modify // it is used and written
)

// Uses reports whether the role needs the value to be set.
func (r Role) Uses() bool { return r == Use || r == Follow || r == Modify }

// Writes reports whether the role stores a value.
func (r Role) Writes() bool { return r >= Write }

// Access is one read or write of an object.
type Access struct {
	Role Role
	// What is proven when it happens: its pointer is not null, its address is good, its value is set.
	NonNull, Valid, Set bool
	// Near says that it is within a guard's width of a place that was checked.
	Near bool
	// Overwritten says that what it stores is replaced before any check could look at it.
	Overwritten bool
	// LaterUse is set on a copy into a variable that is sure to be used next, there. One check serves both.
	LaterUse *syntax.Expr
}

// SameRepresentation reports whether converting between two types leaves the bytes as they are.
func SameRepresentation(a, b *syntax.Type) bool {
	return a.Kind == b.Kind && a.Size == b.Size
}

type classifier struct {
	*Proof
	unit   *syntax.Unit
	masked *syntax.Expr // the word that the assignment at hand masks bits into
}

func (c *classifier) stmt(s *syntax.Stmt, result *syntax.Stmt, resultRole Role) {
	syntax.Visitor{
		Expr: func(*syntax.Expr) bool { return false },
		Stmt: func(s *syntax.Stmt) bool {
			c.values(s.Exprs, Use)
			for _, d := range s.Declarators {
				c.values(d.Sizes, Use)
				if d.Init != nil && d.Symbol.IsAutomatic() {
					c.flow(d.Init, d.Symbol.Type, c.sinkRole(d.Symbol.Type, c.Class(d.Symbol)))
				}
			}
			c.value(s.Step, None)
			switch {
			case s == result:
				c.value(s.X, resultRole)
			case s.Kind == syntax.Expression:
				c.value(s.X, None)
			default:
				c.value(s.X, Use)
			}
			return true
		},
	}.WalkStmt(s)
}

func (c *classifier) values(list []*syntax.Expr, role Role) {
	for _, e := range list {
		c.value(e, role)
	}
}

// sinkRole is the role of a value that is stored in an object of some class.
func (c *classifier) sinkRole(t *syntax.Type, class Class) Role {
	// No pointer equals the marker, so memory needs no word of whether one is real.
	if class == Untracked || t.Volatile || t.Atomic || t.Kind == syntax.Pointer && class != Plain {
		return Read
	}
	return Copy
}

// flow classifies a value on its way to a type. A conversion is a use.
func (c *classifier) flow(e *syntax.Expr, to *syntax.Type, role Role) {
	if role != None && role != Follow && to.IsScalar() && !SameRepresentation(e.Type, to) {
		role = Use
	}
	c.value(e, role)
}

func (c *classifier) value(e *syntax.Expr, role Role) {
	if e == nil || e.IsConst {
		return
	}
	switch {
	case role == None:
	case e.Type.IsRecord() && role != Read:
		role = Copy
	case e.Type.Kind == syntax.Opaque:
		role = Read
	case role == Follow && e.Type.IsInteger():
		role = Use
	}
	switch e.Kind {
	case syntax.Name, syntax.Member, syntax.Index, syntax.Deref:
		if e.Type.Kind == syntax.Array || e.Type.Kind == syntax.Func || e.Type.Kind == syntax.Void {
			role = None
		}
		if e.Kind != syntax.Deref || c.Lent(e.X) == nil {
			c.access(e, role)
		} else if role.Uses() {
			c.access(c.Lent(e.X), Use)
		}
	case syntax.Address:
		if c.Lent(e) != nil {
			c.access(e.X, Copy)
		} else {
			c.access(e.X, None)
		}
	case syntax.Selected, syntax.Compound:
		c.value(e.X, role)
	case syntax.Cast:
		if c.values(e.Args, Use); e.Type.Kind == syntax.Void {
			role = None
		}
		c.flow(e.X, e.Type, role)
	case syntax.Conditional:
		c.value(e.X, Use)
		for _, arm := range []*syntax.Expr{e.Y, e.Z} {
			if arm != nil {
				c.flow(arm, e.Type, role)
			}
		}
	case syntax.Comma:
		c.value(e.X, None)
		c.value(e.Y, role)
	case syntax.Binary:
		c.binary(e, role)
	case syntax.IncDec:
		c.access(e.X, Modify)
	case syntax.Assign:
		c.assignment(e, role)
	case syntax.Call:
		c.value(Callee(e), Follow)
		c.values(e.Args, Use)
	case syntax.InitList:
		followed := role == Copy && isWordList(e)
		for _, item := range e.Args {
			if followed && isFollowedInList(item) && (item.Kind == syntax.InitList || c.ClassOf(item) == Plain) {
				c.flow(item, item.Slot, Copy)
			} else {
				c.flow(item, item.Slot, Read)
			}
		}
	case syntax.StmtExpr:
		if role == Copy {
			role = Read
		}
		c.stmt(e.Body, e.Body.Result(), role)
	case syntax.Other:
		c.values(e.Args, Read)
	default:
		c.value(e.X, Use)
		c.value(e.Y, Use)
	}
}

func isFollowedInList(item *syntax.Expr) bool {
	return item.Kind == syntax.InitList || item.Kind == syntax.Name && item.Type.IsArithmetic()
}

// isWordList reports an initializer of an aggregate whose values are too wide to equal a marker by chance. Only in
// such a list can an unset variable stay unset, since one origin speaks for all its parts.
func isWordList(list *syntax.Expr) bool {
	const word = 4
	return !list.Type.IsScalar() && !slices.ContainsFunc(list.Args, func(item *syntax.Expr) bool {
		switch {
		case item.Kind == syntax.InitList:
			return !isWordList(item)
		case item.IsConst && item.Value == 0:
			return false
		}
		return !item.Slot.IsScalar() || item.Slot.Size < word || item.IsConst && (item.Value < -1 || item.Value >= 1<<31)
	})
}

// Callee returns what a call calls, without any * before it.
func Callee(call *syntax.Expr) *syntax.Expr {
	callee := call.X
	for callee.Kind == syntax.Deref && callee.Type.Kind == syntax.Func {
		callee = callee.X
	}
	return callee
}

func (c *classifier) binary(e *syntax.Expr, role Role) {
	masked := c.masked
	for _, operand := range []*syntax.Expr{e.X, e.Y} {
		switch {
		case masked != nil && c.unit.Expansion(operand.Uncast().Span) == c.unit.Expansion(masked.Span):
			c.masked = nil
			c.value(operand.Uncast(), Read)
		case role == Follow && operand.Type.Kind == syntax.Pointer:
			c.value(operand, Follow)
		default:
			if c.masked = masked; !isMasking(operand.Uncast()) {
				c.masked = nil
			}
			c.value(operand, Use)
		}
	}
	c.masked = nil
}

func isMasking(e *syntax.Expr) bool { return e.Kind == syntax.Binary && (e.Op == "&" || e.Op == "|") }

func (c *classifier) assignment(e *syntax.Expr, role Role) {
	switch {
	case e.Op == "|=" || e.Op == "&=":
		c.access(e.X, Mask)
		c.value(e.Y, Use)
	case e.Op != "=":
		c.access(e.X, Modify)
		c.value(e.Y, Use)
	default:
		c.access(e.X, Write)
		if isMasking(e.Y.Uncast()) {
			c.masked = e.X
		}
		switch {
		case role == None && e.X.IsBitField(), role == Copy && !e.Type.IsRecord():
			role = Read
		case role == None:
			role = c.sinkRole(e.X.Type, c.ClassOf(e.X))
		}
		if widensMember(e) {
			c.value(e.Y, role)
		} else {
			c.flow(e.Y, e.Type, role)
		}
		c.masked = nil
	}
}

// widensMember reports an integer member that is assigned to a wider one. That is how one record is copied into
// another, optional members and all, so it is not taken for a conversion.
func widensMember(e *syntax.Expr) bool {
	isPlain := func(m *syntax.Expr) bool {
		return m.Kind == syntax.Member && m.Type.Kind == syntax.Integer && !m.IsBitField()
	}
	return isPlain(e.X) && isPlain(e.Y) && e.Y.Type.Size < e.Type.Size && e.Type.Size <= 8
}

// access gives a place its role, and classifies the pointers and indexes that lead to it.
func (c *classifier) access(e *syntax.Expr, role Role) {
	if role != None {
		c.Accesses[e] = &Access{Role: role}
	}
	for ; ; e = e.Whole() {
		if e.Kind == syntax.Index {
			c.value(e.Y, Use)
		}
		if e.Whole() == nil {
			break
		}
	}
	switch {
	case e.Kind == syntax.Name:
	case !IsIndirect(e):
		c.value(e, Read)
	case role == None:
		c.value(e.X, Use)
	default:
		c.value(e.X, Follow)
	}
}

// IsIndirect reports whether the root of a place is reached through a pointer, which is then its X.
func IsIndirect(root *syntax.Expr) bool {
	return root.Kind == syntax.Member || root.Kind == syntax.Index || root.Kind == syntax.Deref
}

// Summands takes apart the address of such a root. An offset that is added on the spot counts as an index.
func Summands(root *syntax.Expr) (pointer, index *syntax.Expr, sign string) {
	switch sum := root.X; {
	case root.Y != nil || !sum.IsPointerSum():
		return root.X, root.Y, "+"
	case sum.X.Type.IsAddress():
		return sum.X, sum.Y, sum.Op
	default:
		return sum.Y, sum.X, sum.Op
	}
}
