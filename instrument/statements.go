package instrument

import (
	"slices"
	"strings"

	"bist/preproc/syntax"
)

func (f *function) blockEdits(block *syntax.Stmt) []edit {
	edits := make([]edit, len(block.List))
	for i, item := range block.List {
		edits[i] = edit{item.Span, f.statement(item, true)}
	}
	return edits
}

// statement rewrites a statement. Outside a block, where only one may stand, several get braces.
func (f *function) statement(s *syntax.Stmt, inBlock bool) string {
	before := f.probes.Before[s]
	if s.Kind == syntax.For && s.Init != nil {
		before += f.probes.Before[s.Init]
	}
	var text string
	switch {
	case s.Kind == syntax.Label || s.Kind == syntax.Case || s.Kind == syntax.Default:
		text = f.labeled(s, before)
	case s.Name == "__label__":
		return f.splice(s.Span)
	case before == "":
		return f.unlabeled(s)
	default:
		text = before + " " + f.unlabeled(s)
	}
	if inBlock {
		return text
	}
	return "{ " + text + " }"
}

// labeled gives a case the probe that only the switch's own jump sets:
//
//	case 1: body        if (0) { case 1: probe; } body
func (f *function) labeled(s *syntax.Stmt, before string) string {
	label := f.splice(syntax.Span{First: s.First, Last: s.Body.First - 1})
	if jumped := f.probes.Case[s]; jumped != "" {
		label = "if (0) { " + label + " " + jumped + " }"
	}
	var gap strings.Builder
	if s.Body.First <= s.Body.Last {
		f.gap(&gap, s.Body.First)
	}
	return label + before + gap.String() + f.statement(s.Body, true)
}

func (f *function) unlabeled(s *syntax.Stmt) string {
	var edits []edit
	for _, inner := range []*syntax.Stmt{s.Body, s.Else} {
		if inner != nil {
			edits = append(edits, edit{inner.Span, f.statement(inner, false)})
		}
	}
	switch s.Kind {
	case syntax.Empty:
		return f.empty(s)
	case syntax.Declaration:
		return f.declaration(s, false)
	case syntax.Block:
		return f.splice(s.Span, f.blockEdits(s)...)
	case syntax.Expression:
		return f.splice(s.Span, edit{s.X.Span, f.expr(s.X, use{discarded: !f.results[s]})})
	case syntax.Return:
		if s.X != nil {
			return f.splice(s.Span, edit{s.X.Span, f.result(s.X)})
		}
	case syntax.Switch:
		if unmatched := f.probes.Case[s]; unmatched != "" {
			edits[0].text = "{ " + edits[0].text + " if (0) { default: " + unmatched + " } }"
		}
	case syntax.For:
		edits = append(edits, f.forClauses(s)...)
	}
	if s.X != nil {
		edits = append(edits, edit{s.X.Span, f.value(s.X)})
	}
	return f.splice(s.Span, edits...)
}

func (f *function) empty(s *syntax.Stmt) string {
	if s.Name == "function" {
		if i := slices.IndexFunc(f.Functions, func(nested *syntax.Function) bool { return nested.Span == s.Span }); i >= 0 {
			return f.function(f.Functions[i])
		}
	} else if s.Last < s.First || strings.Contains(f.Expansion(s.Span), "fallthrough") {
		return ";" // the attribute must stand right before a label, where a probe may now be
	}
	return f.splice(s.Span)
}

func (f *function) forClauses(s *syntax.Stmt) (edits []edit) {
	switch {
	case s.Init == nil:
	case s.Init.Kind == syntax.Declaration:
		edits = append(edits, edit{s.Init.Span, f.declaration(s.Init, true)})
	default:
		edits = append(edits, edit{s.Init.X.Span, f.expr(s.Init.X, use{discarded: true})})
	}
	if s.Step != nil {
		edits = append(edits, edit{s.Step.Span, f.expr(s.Step, use{discarded: true})})
	}
	return edits
}

func (f *function) result(e *syntax.Expr) string {
	if f.carriers[f.Symbol] == carriesForAccesses && !e.IsConst {
		return f.returning(e)
	}
	if result := f.Symbol.Type.Elem; f.CoverageOnly || !result.IsRecord() {
		return f.converted(e, result, 0, use{})
	}
	return f.passRecord(e, "BIST_PASSED")
}
