package syntax

// Visitor is called for each node before its children, which a false result skips. A nil function visits all.
type Visitor struct {
	Stmt func(*Stmt) bool
	Expr func(*Expr) bool
}

// WalkStmt visits a statement and everything that is evaluated within it.
func (v Visitor) WalkStmt(s *Stmt) {
	if s == nil || v.Stmt != nil && !v.Stmt(s) {
		return
	}
	for _, d := range s.Declarators {
		v.walkExprs(d.Sizes)
		v.WalkExpr(d.Init)
	}
	v.walkExprs(s.Exprs)
	v.WalkStmt(s.Init)
	v.WalkExpr(s.X)
	v.WalkExpr(s.Step)
	v.WalkStmt(s.Body)
	v.WalkStmt(s.Else)
	if s.Kind == Block {
		for _, item := range s.List {
			v.WalkStmt(item)
		}
	}
}

// WalkExpr visits an expression and everything that is evaluated within it.
func (v Visitor) WalkExpr(e *Expr) {
	if e == nil || v.Expr != nil && !v.Expr(e) {
		return
	}
	v.WalkExpr(e.X)
	v.WalkExpr(e.Y)
	v.WalkExpr(e.Z)
	v.walkExprs(e.Args)
	v.WalkStmt(e.Body)
}

func (v Visitor) walkExprs(list []*Expr) {
	for _, e := range list {
		v.WalkExpr(e)
	}
}

// Contains reports whether the expression, or any that is evaluated within it, satisfies the test.
func (e *Expr) Contains(test func(*Expr) bool) bool {
	found := false
	Visitor{Expr: func(inner *Expr) bool {
		found = found || test(inner)
		return !found
	}}.WalkExpr(e)
	return found
}
