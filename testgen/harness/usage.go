package harness

import (
	"slices"

	"bist/preproc/flow"
	"bist/preproc/syntax"
	"bist/templates"
)

// usage is what code does with a parameter or a member, and with the local variables that it is copied to.
type usage struct {
	nullTested, nullTolerated bool // here; here or in a callee
	dereferenced, walked      bool // at all; beyond the first element
	read, written, freed      bool // what it points to
	asString, asPath          bool
	indexedByParameter        bool
	bounds                    bool // an integer that limits a loop or a library call
	compared                  bool
	castTo                    *syntax.Type
	constants                 []*syntax.Expr // that it is compared with
}

// facts is what one function does.
type facts struct {
	unit      *Unit
	params    []*usage
	callees   []*syntax.Symbol // and the functions whose address it takes
	globals   []*syntax.Symbol // that it reads
	assigns   []*syntax.Symbol
	passes    []passing
	registers []Register
	// isCalled reports a call from the project, but for those of main; callsIndirectly one through a pointer.
	isCalled, callsIndirectly bool
}

type passing struct {
	from     *usage
	callee   *syntax.Symbol
	argument int
}

// Project holds the facts of all units.
type Project struct {
	Units   []*Unit
	library *templates.Library
	facts   map[*syntax.Function]*facts
	exports map[string]*syntax.Function
	// members and assigned are by recordKey and member name, and by the global's name.
	members          map[string]*usage
	assigned         map[string]bool
	initialRegisters map[string][]Register // by the global's name
}

// Analyse looks at how the units use their parameters, members and globals.
func Analyse(units []*Unit, library *templates.Library) *Project {
	p := &Project{
		Units: units, library: library, facts: map[*syntax.Function]*facts{}, exports: map[string]*syntax.Function{},
		members: map[string]*usage{}, assigned: map[string]bool{}, initialRegisters: map[string][]Register{},
	}
	for _, u := range units {
		p.readInitialRegisters(u)
		for _, f := range u.Functions {
			if f.Symbol.Storage == syntax.External && u.Defines("main") == nil {
				p.exports[f.Symbol.Name] = f
			}
			p.facts[f] = &facts{unit: u}
			(&reader{Project: p, facts: p.facts[f], aliases: map[*syntax.Symbol]*usage{}, stored: map[*syntax.Expr]bool{}}).read(f)
		}
	}
	for range 6 {
		for _, u := range units {
			for _, f := range u.Functions {
				p.inherit(f)
			}
		}
	}
	return p
}

func (p *Project) definition(s *syntax.Symbol) *syntax.Function {
	if s.Definition != nil || s.Defined {
		return s.Definition
	}
	return p.exports[s.Name]
}

func (p *Project) inherit(f *syntax.Function) {
	for _, s := range p.facts[f].callees {
		if callee := p.definition(s); callee != nil && callee != f && (f.Symbol.Name != "main" || s.Storage != syntax.External) {
			p.facts[callee].isCalled = true
		}
	}
	for _, pass := range p.facts[f].passes {
		callee := p.definition(pass.callee)
		if callee == nil || pass.argument >= len(callee.Params) {
			continue
		}
		u, v := pass.from, p.facts[callee].params[pass.argument]
		u.nullTolerated = u.nullTolerated || v.nullTolerated && !u.dereferenced
		u.walked, u.read, u.written, u.freed = u.walked || v.walked, u.read || v.read, u.written || v.written, u.freed || v.freed
		u.asString, u.asPath, u.bounds = u.asString || v.asString, u.asPath || v.asPath, u.bounds || v.bounds
		u.compared = u.compared || v.compared
		u.indexedByParameter = u.indexedByParameter || v.indexedByParameter && len(f.Params) > 1
		if u.castTo == nil && p.facts[callee].unit == p.facts[f].unit {
			u.castTo = v.castTo
		}
	}
}

// reach returns the functions that some can lead to, themselves included, and the symbols that those use.
func (p *Project) reach(from ...*syntax.Function) (functions []*syntax.Function, symbols []*syntax.Symbol) {
	seen, listed := map[*syntax.Function]bool{}, map[*syntax.Symbol]bool{}
	for queue := slices.Clone(from); len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; f != nil && !seen[f] {
			seen[f], functions = true, append(functions, f)
			used := slices.Concat(p.facts[f].callees, p.facts[f].globals)
			for i := 0; i < len(used); i++ {
				s := used[i]
				if listed[s] {
					continue
				}
				listed[s], symbols, queue = true, append(symbols, s), append(queue, p.definition(s))
				for _, d := range s.Declarators { // a table of functions
					syntax.Visitor{Expr: func(e *syntax.Expr) bool {
						if e.Kind == syntax.Name && e.Symbol != nil && e.Type.Kind == syntax.Func {
							used = append(used, e.Symbol)
						}
						return true
					}}.WalkExpr(d.Init)
				}
			}
		}
	}
	return functions, symbols
}

// recordKey names a struct or union alike in all units.
func recordKey(t *syntax.Type) string {
	if t.Name != "" {
		return t.Name
	}
	key := "{"
	for _, field := range t.Record.Fields {
		key += field.Name + ","
	}
	return key
}

func (p *Project) member(record *syntax.Type, name string) *usage {
	key := recordKey(record) + "." + name
	if p.members[key] == nil {
		p.members[key] = &usage{}
	}
	return p.members[key]
}

type reader struct {
	*Project
	*facts
	aliases map[*syntax.Symbol]*usage
	stored  map[*syntax.Expr]bool
}

func (r *reader) read(f *syntax.Function) {
	for _, param := range f.Params {
		r.aliases[param] = &usage{}
		r.params = append(r.params, r.aliases[param])
	}
	syntax.Visitor{Stmt: r.statement, Expr: r.expression}.WalkStmt(f.Body)
}

func recordOf(member *syntax.Expr) *syntax.Type {
	if member.Op == "->" {
		return member.X.Type.Elem
	}
	return member.X.Type
}

// of returns the usage of what an expression names. Where that is nothing of interest, changes to it are lost.
func (r *reader) of(e *syntax.Expr) *usage {
	switch e = e.Uncast(); {
	case e.Kind == syntax.Name && r.aliases[e.Symbol] != nil:
		return r.aliases[e.Symbol]
	case e.Kind == syntax.Member && recordOf(e) != nil && recordOf(e).IsRecord():
		return r.member(recordOf(e), e.Field().Name)
	case e.Kind == syntax.IncDec || e.Kind == syntax.Binary && e.Type.IsAddress() && e.X.Type.IsAddress():
		return r.of(e.X)
	}
	return &usage{}
}

func (r *reader) copied(to *syntax.Symbol, from *syntax.Expr) {
	source := from.Uncast()
	if source.Kind == syntax.Member || !to.IsAutomatic() || r.aliases[to] != nil {
		return
	}
	if u := r.of(from); slices.Contains(r.params, u) {
		if r.aliases[to] = u; to.Type.Kind == syntax.Pointer && to.Type.Elem.Kind != syntax.Void && u.castTo == nil {
			u.castTo = to.Type
		}
	}
}

func (r *reader) tested(e *syntax.Expr) {
	if e == nil || r.unit.Tokens[e.First].Asserted {
		return
	}
	for inner, _ := flow.Truth(e); inner != nil; inner, _ = flow.Truth(e) {
		e = inner
	}
	if e.IsComparison() && e.X.IsConst && e.X.Value == 0 {
		e = e.Y
	}
	// A test after the pointer has been followed is more likely a loop's.
	if u := r.of(e); e.Type.Kind == syntax.Pointer {
		u.nullTested, u.nullTolerated = u.nullTested || !u.dereferenced, true
	}
}

func (r *reader) statement(s *syntax.Stmt) bool {
	for _, d := range s.Declarators {
		if d.Init != nil {
			r.copied(d.Symbol, d.Init)
		}
	}
	switch s.Kind {
	case syntax.For, syntax.While, syntax.DoWhile:
		if s.Init != nil {
			syntax.Visitor{Stmt: r.statement, Expr: r.expression}.WalkStmt(s.Init)
		}
		syntax.Visitor{Expr: func(e *syntax.Expr) bool {
			r.of(e).bounds = r.of(e).bounds || e.Type.IsInteger()
			return e.Kind != syntax.Index && e.Op != "==" && (e.Op != "!=" || !e.X.Contains(func(e *syntax.Expr) bool { return e.Kind == syntax.Index || e.Kind == syntax.Deref }))
		}}.WalkExpr(s.X)
		fallthrough
	case syntax.If:
		r.tested(s.X)
	case syntax.Switch:
		r.of(s.X).compared = true
		for _, label := range s.List {
			if label.Kind == syntax.Case {
				r.of(s.X).constants = append(r.of(s.X).constants, label.Low)
			}
		}
	}
	return true
}

func (r *reader) expression(e *syntax.Expr) bool {
	switch e.Kind {
	case syntax.Name:
		if s := e.Symbol; s != nil && s.Type.Kind == syntax.Func {
			r.callees = append(r.callees, s)
		} else if s != nil && (s.Storage == syntax.Internal || s.Storage == syntax.External) && !r.stored[e] {
			r.globals = append(r.globals, s)
		}
	case syntax.Logical:
		r.tested(e.X)
		r.tested(e.Y)
	case syntax.Conditional:
		r.tested(e.X)
	case syntax.Cast:
		r.noteRegister(e)
		if u := r.of(e.X); e.Type.Kind == syntax.Pointer && e.Type.Elem.Kind != syntax.Void && u.castTo == nil {
			u.castTo = e.Type
		}
	case syntax.Assign, syntax.IncDec:
		r.assignment(e)
	case syntax.Binary:
		r.binary(e)
	case syntax.Index, syntax.Deref, syntax.Member:
		if e.Op == "." {
			break
		}
		u := r.of(e.X)
		u.dereferenced, u.read = u.dereferenced || !r.unit.Tokens[e.At].Asserted, u.read || !r.stored[e]
		if e.Kind == syntax.Index && (!e.Y.IsConst || e.Y.Value != 0) {
			u.walked = true
			u.indexedByParameter = u.indexedByParameter || e.Y.Contains(func(e *syntax.Expr) bool { return slices.Contains(r.params, r.of(e)) })
		}
	case syntax.Call:
		r.call(e)
	}
	return true
}

func (r *reader) binary(e *syntax.Expr) {
	if e.Type.IsAddress() {
		r.of(e.X).walked = true
		if offset := r.of(e.Y); slices.Contains(r.params, offset) {
			offset.bounds, r.of(e.X).indexedByParameter = true, true
		}
	}
	if e.IsComparison() {
		r.of(e.X).compared, r.of(e.Y).compared = true, true
	}
	if constant := e.Y; e.IsComparison() && (constant.IsConst || constant.Kind == syntax.FloatConst) {
		r.of(e.X).constants = append(r.of(e.X).constants, constant)
	}
}

func (r *reader) assignment(e *syntax.Expr) {
	if e.Op == "=" {
		if r.stored[e.X] = true; e.X.Kind == syntax.Name {
			r.copied(e.X.Symbol, e.Y)
		} else if e.Y.Uncast().Kind == syntax.StringConst && e.X.Kind == syntax.Member {
			r.of(e.X).asString = true
		}
	} else if e.X.Type.Kind == syntax.Pointer {
		r.of(e.X).walked = true
	}
	for part := e.X; part != nil; part = part.Whole() {
		switch {
		case part.Kind == syntax.Member && recordOf(part) != nil && recordOf(part).IsRecord():
			if root := part.Root(); root.Kind != syntax.Name || !root.Symbol.IsAutomatic() {
				r.assigned[recordKey(recordOf(part))+"."+part.Field().Name] = true
			}
		case part.Kind == syntax.Name && !part.Symbol.IsAutomatic():
			r.assigned[part.Symbol.Name], r.assigns = true, append(r.assigns, part.Symbol)
		}
		if part.Whole() == nil && part.X != nil {
			r.of(part.X).written = true
		}
	}
}

func (r *reader) call(e *syntax.Expr) {
	callee := e.Callee()
	r.callsIndirectly = r.callsIndirectly || callee == nil
	if callee == nil {
		r.of(e.X).dereferenced = true
		if name := r.unit.Tokens[e.X.Last].Text; len(e.Args) > 0 && destroyerName.MatchString(name) {
			r.of(e.Args[len(e.Args)-1]).freed = true
		}
		return
	}
	entry := r.library.Lookup(callee.Name)
	for i, arg := range e.Args {
		u := r.of(arg)
		if entry == nil || callee.Defined {
			r.passes = append(r.passes, passing{u, callee, i})
			continue
		}
		at := templates.Index(i)
		if i < len(entry.Parameters) {
			name := entry.Parameters[i].Name
			u.asPath, u.bounds = u.asPath || name == "path", u.bounds || name == "n"
			u.dereferenced = u.dereferenced || entry.Parameters[i].Pointer && !entry.Parameters[i].Nullable && entry.Frees != at
		} else if entry.Format != nil && entry.Format.Kind == templates.Printf {
			u.asString, u.read = true, true
		}
		u.freed = u.freed || entry.Frees == at && entry.Allocates == nil && arg.Uncast().Kind == syntax.Name
		for _, access := range entry.Reads {
			if access.At == at {
				u.read, u.walked, u.asString = true, u.walked || !arg.Type.IsAddress() || !arg.Uncast().Type.Elem.IsRecord(), u.asString || access.String && access.Most == nil
			}
		}
		if slices.ContainsFunc(entry.Writes, func(a templates.Access) bool { return a.At == at }) {
			u.written, u.walked = true, u.walked || arg.Uncast().Type.IsAddress() && arg.Uncast().Type.Elem.Size == 1
		}
	}
}
