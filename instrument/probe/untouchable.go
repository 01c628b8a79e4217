package probe

import "bist/preproc/syntax"

// isOwn reports whether the user wrote a token, rather than assert or another of the system's macros. Those differ
// between -O levels and C libraries.
func (p *planner) isOwn(token int) bool {
	return !p.unit.Tokens[token].System && !p.unit.Tokens[token].Asserted
}

// protectStatementExpression keeps probes from before the block of ({...}), and out of one that is not the user's.
func (f *function) protectStatementExpression(e *syntax.Expr) {
	f.untouchable[e.Body] = true
	if !f.isOwn(e.Body.First) {
		f.protectWithin(e.Body)
	}
}

func (f *function) protectWithin(s *syntax.Stmt) {
	syntax.Visitor{Stmt: func(inner *syntax.Stmt) bool {
		f.untouchable[inner] = f.untouchable[inner] || inner != s
		return true
	}}.WalkStmt(s)
}
