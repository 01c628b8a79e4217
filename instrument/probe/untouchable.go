package probe

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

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

// isRigid reports whether OpenMP or OpenACC fixes a statement's form: a shared loop, or an atomic update.
func (f *function) isRigid(s *syntax.Stmt) bool {
	return slices.ContainsFunc(f.unit.Tokens[s.First:f.firstToken(s)], func(t syntax.Token) bool {
		words := strings.Fields(strings.TrimPrefix(t.Text, "#"))
		return len(words) > 2 && (words[1] == "omp" || words[1] == "acc") && (s.Kind == syntax.For || words[2] == "atomic")
	})
}

// insideRigid marks what must stay as it is in a rigid statement, and returns the rest: the body of a nest of loops.
func (f *function) insideRigid(s *syntax.Stmt) *syntax.Stmt {
	if s.Kind != syntax.For {
		f.protectWithin(s)
		return nil
	}
	f.untouchable[s.Init] = true
	body := s.Body
	for body.Kind == syntax.Block && len(body.List) == 1 {
		body = body.List[0]
	}
	if body.Kind != syntax.For {
		return s.Body
	}
	f.untouchable[body] = true
	return f.insideRigid(body)
}
