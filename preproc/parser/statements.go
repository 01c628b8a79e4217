package parser

import (
	"modernc.org/cc/v4"

	"bist/preproc/syntax"
)

// label gathers a label's definition and its uses, which may come first.
type label struct {
	stmt         *syntax.Stmt
	owner        *functionState
	jumps        []*syntax.Stmt
	addressTaken bool
}

// functionState is what lowering keeps about the function at hand.
type functionState struct {
	*syntax.Function
	outermost                  *scope
	labels                     []*label
	loop, breakable, selection *syntax.Stmt
}

func (l *lowering) label(name string) *label {
	for s := l.scope; s != nil; s = s.parent {
		// Only a label declared with __label__ is in sight of a nested function.
		if found := s.labels[name]; found != nil && (found.owner == l.function || s != found.owner.outermost) {
			return found
		}
	}
	return l.declareLabel(l.function.outermost, name)
}

func (l *lowering) declareLabel(s *scope, name string) *label {
	if s.labels == nil {
		s.labels = map[string]*label{}
	}
	s.labels[name] = &label{owner: l.function}
	l.function.labels = append(l.function.labels, s.labels[name])
	return s.labels[name]
}

func (l *lowering) takeLabelAddress(name string) {
	if l.function != nil {
		l.label(name).addressTaken = true
	}
}

func (l *lowering) jumpTo(name string, s *syntax.Stmt) {
	if target := l.label(name); target.owner == l.function {
		target.jumps = append(target.jumps, s)
	} else {
		target.addressTaken = true
	}
}

func (f *functionState) resolveJumps() {
	for _, target := range f.labels {
		if target.stmt == nil {
			continue
		}
		target.stmt.AddressTaken = target.addressTaken
		for _, jump := range target.jumps {
			if jump.Kind == syntax.Asm {
				jump.List = append(jump.List, target.stmt)
			} else {
				jump.Target = target.stmt
			}
		}
	}
}

func (l *lowering) block(n *cc.CompoundStatement, isBody bool) *syntax.Stmt {
	s := &syntax.Stmt{Kind: syntax.Block, Span: syntax.Span{First: l.at(n.Token), Last: l.end(n.Token2)}}
	l.openScope()
	defer l.closeScope()
	list := n.BlockItemList
	if isBody && list != nil {
		list = list.BlockItemList // cc begins each body with a declaration of __func__
	}
	for ; list != nil; list = list.BlockItemList {
		s.List = append(s.List, l.blockItem(list.BlockItem))
	}
	return s
}

func (l *lowering) blockItem(n *cc.BlockItem) *syntax.Stmt {
	switch n.Case {
	case cc.BlockItemDecl:
		return l.declaration(n.Declaration)
	case cc.BlockItemFuncDef:
		return &syntax.Stmt{Span: l.functionDefinition(n.DeclarationSpecifiers, n.Declarator, nil, n.CompoundStatement), Name: "function"}
	case cc.BlockItemLabel:
		d := n.LabelDeclaration
		for list := d.IdentifierList; list != nil; list = list.IdentifierList {
			l.declareLabel(l.scope, l.text(l.identifierOf(list)))
		}
		return &syntax.Stmt{Span: syntax.Span{First: l.at(d.Token), Last: l.end(d.Token2)}, Name: "__label__"}
	}
	return l.statement(n.Statement)
}

func (l *lowering) statement(n *cc.Statement) *syntax.Stmt {
	if n.Case == cc.StatementCompound {
		return l.block(n.CompoundStatement, false)
	}
	s := &syntax.Stmt{}
	s.First = l.withHidden(l.start(n))
	switch n.Case {
	case cc.StatementLabeled:
		l.labeled(s, n.LabeledStatement)
	case cc.StatementExpr:
		if s.Last = l.end(n.ExpressionStatement.Token); n.ExpressionStatement.ExpressionList != nil {
			s.Kind, s.X = syntax.Expression, l.expr(n.ExpressionStatement.ExpressionList)
		} else {
			l.pin(s.Span) // [[gnu::assume(n > 0)]] would speak of the place that n has moved from
		}
	case cc.StatementSelection:
		l.selectionStatement(s, n.SelectionStatement)
	case cc.StatementIteration:
		l.loopStatement(s, n.IterationStatement)
	case cc.StatementJump:
		l.jump(s, n.JumpStatement)
	case cc.StatementAsm:
		s.Kind, s.Last = syntax.Asm, l.end(n.AsmStatement.Token)
		l.assembly(s)
	}
	return s
}

func (l *lowering) assembly(s *syntax.Stmt) {
	l.pin(s.Span)
	jumps := false
	for i := s.First; l.text(i) != "("; i++ {
		jumps = jumps || l.text(i) == "goto"
	}
	for i := s.Last - 2; jumps && l.unit.Tokens[i].Kind == syntax.Word; i -= 2 {
		l.jumpTo(l.text(i), s)
		jumps = l.text(i-1) == ","
	}
}

func (l *lowering) labeled(s *syntax.Stmt, n *cc.LabeledStatement) {
	switch n.Case {
	case cc.LabeledStatementLabel:
		s.Kind, s.Name = syntax.Label, l.text(l.at(n.Token))
		l.label(s.Name).stmt = s
	case cc.LabeledStatementDefault:
		s.Kind = syntax.Default
	default:
		s.Kind, s.Low = syntax.Case, l.expr(n.ConstantExpression)
		if s.High = s.Low; n.Case == cc.LabeledStatementRange {
			s.High = l.expr(n.ConstantExpression2)
		}
	}
	if selection := l.function.selection; s.Kind != syntax.Label && selection != nil {
		selection.List = append(selection.List, s)
	}
	if s.Body = l.statement(n.Statement); l.text(s.Body.Last) == ":" {
		s.Body.First = s.Body.Last + 1 // the empty statement before a declaration or a closing brace
	}
	s.Last = s.Body.Last
}

func (l *lowering) endIfPresent(t cc.Token) int {
	if t.Ch == 0 {
		return 0
	}
	return l.end(t)
}

func (l *lowering) selectionStatement(s *syntax.Stmt, n *cc.SelectionStatement) {
	s.Kind, s.X = syntax.If, l.expr(n.ExpressionList)
	if f := l.function; n.Case == cc.SelectionStatementSwitch {
		defer func(breakable, selection *syntax.Stmt) { f.breakable, f.selection = breakable, selection }(f.breakable, f.selection)
		s.Kind, f.breakable, f.selection = syntax.Switch, s, s
	}
	s.Body = l.statement(n.Statement)
	s.Last = s.Body.Last
	if n.Statement2 != nil {
		s.Else = l.statement(n.Statement2)
		s.Last = s.Else.Last
	}
}

func (l *lowering) loopStatement(s *syntax.Stmt, n *cc.IterationStatement) {
	l.openScope()
	defer l.closeScope()
	optional := func(n cc.ExpressionNode) *syntax.Expr {
		if n == nil {
			return nil
		}
		return l.expr(n)
	}
	switch n.Case {
	case cc.IterationStatementWhile:
		s.Kind, s.X = syntax.While, l.expr(n.ExpressionList)
	case cc.IterationStatementFor:
		if init := optional(n.ExpressionList); init != nil {
			s.Init = &syntax.Stmt{Kind: syntax.Expression, X: init, Span: syntax.Span{First: l.at(n.Token2) + 1, Last: l.end(n.Token3)}}
		}
		s.Kind, s.X, s.Step = syntax.For, optional(n.ExpressionList2), optional(n.ExpressionList3)
	case cc.IterationStatementForDecl:
		s.Init = l.declaration(n.Declaration)
		s.Kind, s.X, s.Step = syntax.For, optional(n.ExpressionList), optional(n.ExpressionList2)
	}
	f := l.function
	loop, breakable := f.loop, f.breakable
	f.loop, f.breakable = s, s
	s.Body = l.statement(n.Statement)
	f.loop, f.breakable, s.Last = loop, breakable, s.Body.Last
	if n.Case == cc.IterationStatementDo {
		s.Kind, s.X, s.Last = syntax.DoWhile, l.expr(n.ExpressionList), l.end(n.Token5)
	}
}

func (l *lowering) jump(s *syntax.Stmt, n *cc.JumpStatement) {
	s.Last = max(l.end(n.Token2), l.endIfPresent(n.Token3))
	if n.ExpressionList != nil {
		s.X = l.expr(n.ExpressionList)
	}
	switch n.Case {
	case cc.JumpStatementGoto:
		s.Kind = syntax.Goto
		l.jumpTo(l.text(l.at(n.Token2)), s)
	case cc.JumpStatementGotoExpr:
		s.Kind = syntax.ComputedGoto
	case cc.JumpStatementContinue:
		s.Kind, s.Target = syntax.Continue, l.function.loop
	case cc.JumpStatementBreak:
		s.Kind, s.Target = syntax.Break, l.function.breakable
	default:
		s.Kind = syntax.Return
	}
	l.doubtful = l.doubtful || (s.Kind == syntax.Break || s.Kind == syntax.Continue) && s.Target == nil
}
