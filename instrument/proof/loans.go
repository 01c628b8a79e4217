package proof

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

// Loans finds the scalars that can stay in place although their address is taken. Such an address is only read
// through on the spot, or lent to a function that does not keep it. That function gets a copy on the side stack,
// unless its Handling makes that needless.
type Loans struct {
	Unit *syntax.Unit
	// Described reports a function that a template stands in for.
	Described func(name string) bool
	keeps     map[*syntax.Symbol]bool // by parameter
	handlings map[*syntax.Symbol]Handling
}

// ancestor is an expression or a statement on the way down to a name.
type ancestor struct {
	expr *syntax.Expr
	stmt *syntax.Stmt
}

// eachMention calls visit for each name in a body, which is the last of the path.
func eachMention(body *syntax.Stmt, visit func(name *syntax.Expr, path []ancestor)) {
	var path []ancestor
	var visitor syntax.Visitor
	enter := func(a ancestor, walk func()) bool {
		if len(path) > 0 && path[len(path)-1] == a {
			return true
		}
		path = append(path, a)
		walk()
		path = path[:len(path)-1]
		return false
	}
	visitor.Stmt = func(s *syntax.Stmt) bool { return enter(ancestor{stmt: s}, func() { visitor.WalkStmt(s) }) }
	visitor.Expr = func(e *syntax.Expr) bool {
		if e.Kind == syntax.Name {
			visit(e, append(path, ancestor{expr: e}))
		}
		return e.Kind != syntax.Name && !e.IsConst && enter(ancestor{expr: e}, func() { visitor.WalkExpr(e) })
	}
	visitor.WalkStmt(body)
}

// InPlace returns those of a function's movable variables that need not move.
func (l *Loans) InPlace(f *syntax.Function, movable func(*syntax.Symbol) bool) map[*syntax.Symbol]bool {
	stays := map[*syntax.Symbol]bool{}
	for _, s := range slices.Concat(f.Params, f.Locals) {
		if t := s.Type; movable(s) && t.IsScalar() && !t.Volatile && !t.Atomic && len(s.Attributes) == 0 {
			stays[s] = true
		}
	}
	if len(stays) == 0 {
		return nil
	}
	eachMention(f.Body, func(name *syntax.Expr, path []ancestor) {
		if s := name.Symbol; stays[s] && (isInOwnInitializer(name) || !l.leavesInPlace(s, path[:len(path)-1])) {
			delete(stays, s)
		}
	})
	return stays
}

func isInOwnInitializer(name *syntax.Expr) bool {
	return slices.ContainsFunc(name.Symbol.Declarators, func(d *syntax.Declarator) bool { return d.Contains(name.At) })
}

// leavesInPlace looks at what leads to one mention of a variable.
func (l *Loans) leavesInPlace(s *syntax.Symbol, path []ancestor) bool {
	at := len(path) - 1
	if parent := path[at].expr; parent == nil || parent.Kind != syntax.Address {
		return parent == nil || parent.Kind != syntax.Selected && parent.Kind != syntax.Other
	}
	for at--; path[at].expr != nil && path[at].expr.Kind == syntax.Cast && path[at].expr.Type.Kind == syntax.Pointer; {
		at--
	}
	switch user := path[at].expr; {
	case user == nil:
		return false
	case user.Kind == syntax.Deref:
		above := path[at-1].expr
		isRead := above == nil || above.X != user && above.Kind != syntax.Other ||
			!slices.Contains([]syntax.ExprKind{syntax.Address, syntax.Assign, syntax.IncDec, syntax.Selected, syntax.Other}, above.Kind)
		return isRead && user.Type.IsScalar() && user.Type.Size <= s.Type.Size && startsSet(s)
	case user.Kind == syntax.Call:
		argument := slices.Index(user.Args, path[at+1].expr)
		if _, returned := l.passes(user, argument); returned && !discards(path[at-1].expr, user) {
			return false // the copy ends with the call
		}
		handling := l.Handling(user, argument, s.Type)
		return !l.isKept(path[:at+2]) && isAlone(s, path[:at+2]) && (handling.Confined && !handling.Reads || !repeats(s, path[:at+1]))
	}
	return false
}

// discards reports that no expression uses an operand's value. Its parent is nil if that is a statement.
func discards(parent, operand *syntax.Expr) bool {
	return parent == nil || parent.Kind == syntax.Cast && parent.Type.Kind == syntax.Void || parent.Kind == syntax.Comma && parent.X == operand
}

func startsSet(s *syntax.Symbol) bool {
	return s.Storage == syntax.Parameter || slices.ContainsFunc(s.Declarators, func(d *syntax.Declarator) bool { return d.Init != nil })
}

// isAlone reports that no operand which may run beside the last of a path names a variable, since it would miss what
// the callee writes to the copy.
func isAlone(s *syntax.Symbol, path []ancestor) bool {
	for i, a := range path[:len(path)-1] {
		e := a.expr
		if e == nil || e.Kind == syntax.Logical || e.Kind == syntax.Conditional || e.Kind == syntax.Comma {
			continue
		}
		for _, operand := range e.Operands() {
			isTarget := e.Op == "=" && operand == e.X && operand.Kind == syntax.Name
			if operand != path[i+1].expr && !isTarget && operand.Contains(func(e *syntax.Expr) bool { return e.Symbol == s }) {
				return false
			}
		}
	}
	return true
}

// repeats reports a call in each turn of a loop that a variable outlives. One move is then cheaper than many loans.
func repeats(s *syntax.Symbol, path []ancestor) bool {
	for i := len(path) - 2; i >= 0; i-- {
		switch e, stmt := path[i].expr, path[i].stmt; {
		case e != nil && (e.Kind == syntax.Conditional || e.Kind == syntax.Logical) && path[i+1].expr != e.X,
			stmt != nil && stmt.Kind == syntax.If && path[i+1].stmt != nil:
			return false
		case stmt != nil && stmt.IsLoop():
			return s.Token < stmt.First
		}
	}
	return false
}

// isKept reports whether the pointer at the end of a path, or one made from it, may outlive the statement.
func (l *Loans) isKept(path []ancestor) bool {
	isPlace := false // the expression at hand is what the pointer points to, or a part of that
	for i := len(path) - 1; ; i-- {
		e, parent := path[i].expr, path[i-1].expr
		isPlace = isPlace && e.Type.Kind != syntax.Array
		switch {
		case parent == nil:
			s := path[i-1].stmt
			return !isPlace && (isResult(path[:i]) || e != s.X && e != s.Step || s.Kind == syntax.Return) || s.Kind == syntax.Asm
		case parent.Kind == syntax.Selected:
		case isPlace && (parent.Kind == syntax.Address || parent.Kind == syntax.Member && parent.Op == "."):
			isPlace = parent.Kind == syntax.Member
		case isPlace:
			return parent.Kind == syntax.Other
		case e == parent.X && IsIndirect(parent):
			isPlace = true
		case parent.IsComparison() || parent.Kind == syntax.Logical || parent.Op == "!" || parent.Kind == syntax.Cast && parent.Type.Kind == syntax.Void,
			e == parent.X && (parent.Kind == syntax.Comma || parent.Kind == syntax.Conditional && parent.Y != nil):
			return false
		case parent.Kind == syntax.Call:
			kept, returned := l.passes(parent, slices.Index(parent.Args, e))
			if kept || !returned {
				return kept
			}
		case parent.Type.Kind != syntax.Pointer || parent.Kind == syntax.Assign && e != parent.X || parent.Kind == syntax.Other ||
			parent.Kind == syntax.InitList:
			return true
		}
	}
}

// isResult reports that the statement at the end of a path gives a statement expression its value.
func isResult(path []ancestor) bool {
	at := len(path) - 2
	for at > 0 && path[at].stmt != nil && path[at].stmt.Kind == syntax.Label {
		at--
	}
	return at > 0 && path[at-1].expr != nil && path[at].stmt != nil && path[at].stmt.Result() == path[len(path)-1].stmt
}

// passes reports whether a call may keep an argument, and else whether it returns it.
func (l *Loans) passes(call *syntax.Expr, argument int) (kept, returned bool) {
	callee := call.Callee()
	if callee == nil || argument < 0 {
		return true, false
	}
	if name := strings.TrimPrefix(callee.Name, "__builtin_"); callee.System && !callee.Defined {
		return !slices.Contains([]string{"memcpy", "memmove", "memset", "memcmp"}, name), argument == 0 && name != "memcmp"
	}
	f := callee.Definition
	if !callee.RunsAsDefined() || f.Nested || argument >= len(f.Params) || l.Described(callee.Name) {
		return true, false
	}
	param := f.Params[argument]
	if _, known := l.keeps[param]; !known {
		if l.keeps == nil {
			l.keeps = map[*syntax.Symbol]bool{}
		}
		l.keeps[param] = true // should it come back here
		kept = param.AddressTaken || param.Pinned || param.Type.Kind != syntax.Pointer || l.isInLength(param, f)
		eachMention(f.Body, func(name *syntax.Expr, path []ancestor) { kept = kept || name.Symbol == param && l.isKept(path) })
		l.keeps[param] = kept
	}
	return l.keeps[param], false
}

// isInLength reports a parameter that the array length of another names. The tree does not hold those.
func (l *Loans) isInLength(param *syntax.Symbol, f *syntax.Function) bool {
	depth := int64(0)
	return slices.ContainsFunc(l.Unit.Tokens[f.First:f.Body.First], func(t syntax.Token) bool {
		depth += syntax.Truth(t.Text == "[") - syntax.Truth(t.Text == "]")
		return depth > 0 && t.Text == param.Name
	})
}

// Lent returns the name in &x, under any casts, if that is a variable which stays in place; otherwise nil.
func (p *Proof) Lent(pointer *syntax.Expr) *syntax.Expr {
	if e := pointer.Uncast(); e.Kind == syntax.Address && e.X.Kind == syntax.Name && p.InPlace[e.X.Symbol] {
		return e.X
	}
	return nil
}
