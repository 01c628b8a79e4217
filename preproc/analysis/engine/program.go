package engine

import (
	"strings"

	"bist/preproc/analysis/ir"
	"bist/templates"
)

type program struct {
	functions []*function // callees first, except in recursion
	hasMain   bool
}

type unit struct {
	*ir.Unit
	index   int
	globals []*global
}

// global is a function or an object, shared by all units that name it.
type global struct {
	*ir.Global       // its definition, if there is one
	unit       *unit // where that is
	index      int
	function   *function
	entry      *templates.Entry

	written, exposed, unpredictable, mayNotReturn bool
}

// isConstant reports an object that keeps its initial value, as far as the program shows.
func (g *global) isConstant() bool {
	return g.Defined && !g.unpredictable && (g.Const || !g.written && !g.exposed)
}

func (g *global) class() ir.Class { return ir.Class(g.index % ir.Classes) }

type function struct {
	*ir.Function
	unit   *unit
	global *global
	order  int
	// effects covers all that the function may call; it needs no order, so it serves in recursion too.
	effects effects
	callees []*function

	done    chan struct{} // closed when the rest is filled in
	summary summary
	verdict verdict
}

func link(sources []*ir.Unit, library *templates.Library) *program {
	p := &program{}
	units := make([]*unit, len(sources))
	external := map[string][]*global{}
	count := 0
	newGlobal := func(u *unit, g *ir.Global) *global {
		count++
		made := &global{Global: g, unit: u, index: count}
		if g.Function {
			made.mayNotReturn = !g.Defined && !g.System && mayNotReturn(g.Name)
			if entry := library.Lookup(g.Name); entry != nil && (entry.Own || !g.Defined) {
				made.entry = entry
			}
		}
		return made
	}
	for i, source := range sources {
		u := &unit{Unit: source, index: i, globals: make([]*global, len(source.Globals))}
		for j := range source.Globals {
			if g := &source.Globals[j]; g.Defined || g.Static {
				if u.globals[j] = newGlobal(u, g); !g.Static {
					external[g.Name] = append(external[g.Name], u.globals[j])
				}
			}
		}
		units[i] = u
	}
	p.hasMain = len(external["main"]) > 0
	undefined := map[string]*global{}
	var all []*function
	for _, u := range units {
		for j := range u.Globals {
			// A name that several units define belongs to several programs; nothing says which is meant elsewhere.
			g := &u.Globals[j]
			if u.globals[j] == nil && len(external[g.Name]) == 1 {
				u.globals[j] = external[g.Name][0]
			} else if u.globals[j] == nil {
				if undefined[g.Name] == nil {
					undefined[g.Name] = newGlobal(u, g)
				}
				u.globals[j] = undefined[g.Name]
			}
			u.globals[j].note(g)
			if !g.Static {
				for _, namesake := range external[g.Name][:min(len(external[g.Name]), mostNamesakes)] {
					namesake.note(g)
				}
			}
		}
		for _, code := range u.Functions {
			f := &function{Function: code, unit: u, global: u.globals[code.Global], order: -1, done: make(chan struct{})}
			f.global.function, all = f, append(all, f)
		}
	}
	p.sort(all)
	return p
}

const mostNamesakes = 64

func (g *global) note(use *ir.Global) {
	g.written, g.exposed = g.written || use.Written, g.exposed || use.Exposed
	g.unpredictable = g.unpredictable || use.Unpredictable
}

// sort orders the functions and works out their effects.
func (p *program) sort(all []*function) {
	var visit func(*function)
	visit = func(f *function) {
		if f == nil || f.order != -1 {
			return
		}
		f.order = -2
		f.effects.add(f, 0, int32(len(f.Code)), func(callee *function) { f.callees = append(f.callees, callee) })
		for _, c := range f.Constants {
			if c.Kind != ir.GlobalAddress {
				continue
			}
			g := f.unit.globals[c.Index]
			visit(g.function)
			for _, item := range g.Items {
				if item.Value.Kind == ir.GlobalAddress {
					visit(g.unit.globals[item.Value.Index].function)
				}
			}
			if !g.Function && !g.isConstant() {
				f.effects.mentions.add(g.class())
			}
		}
		f.order, p.functions = len(p.functions), append(p.functions, f)
	}
	for _, f := range all {
		visit(f)
	}
	for changed := true; changed; {
		changed = false
		for _, f := range p.functions {
			before := f.effects
			for _, callee := range f.callees {
				f.effects.include(&callee.effects)
			}
			changed = changed || before != f.effects
		}
	}
}

// globalAt returns the global that an operand is the address of, or nil.
func (f *function) globalAt(operand ir.Operand) *global {
	if operand < 0 && f.Constants[^operand].Kind == ir.GlobalAddress {
		return f.unit.globals[f.Constants[^operand].Index]
	}
	return nil
}

// isLibraryCall reports a call that the global's entry describes. A project may declare a library function itself,
// but it may also have another of the same name in a file that is not checked.
func (g *global) isLibraryCall(c *ir.Call) bool {
	if g == nil || g.entry == nil || !g.entry.Accepts(len(c.Args)) {
		return false
	}
	for i, p := range g.entry.Parameters {
		if !g.Library && !g.entry.Own && p.Pointer != c.Args[i].Type.Pointer {
			return false
		}
	}
	return true
}

func (g *global) isAlloca() bool {
	return !g.Defined && (g.Name == "alloca" || strings.HasPrefix(g.Name, "__builtin_alloca"))
}
