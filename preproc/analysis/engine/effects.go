package engine

import (
	"slices"

	"bist/preproc/analysis/ir"
	"bist/templates"
)

type classSet [ir.Classes / 64]uint64

func (s *classSet) add(c ir.Class)      { s[c/64] |= 1 << (c % 64) }
func (s *classSet) has(c ir.Class) bool { return s[c/64]&(1<<(c%64)) != 0 }

// reach says how much memory some code may change, beside what its classes name.
type reach uint8

const (
	ownLocals    reach = iota
	namedGlobals       // those in effects.globals
	pointees           // also what pointers lead to: the named classes, and any object whose address got out
	outside            // all that another file can get at
	everything         // static variables too
)

// effects is what some code may write, on any path.
type effects struct {
	reach             reach
	classes           classSet
	globals, mentions classSet
}

var (
	outsideEffects = &effects{reach: outside}
	allEffects     = &effects{reach: everything}
)

func (e *effects) include(other *effects) {
	e.reach = max(e.reach, other.reach)
	for i := range e.classes {
		e.classes[i] |= other.classes[i]
		e.globals[i] |= other.globals[i]
		e.mentions[i] |= other.mentions[i]
	}
}

// add includes some of a function's instructions, and hands the functions that they call to called.
func (e *effects) add(f *function, first, end int32, called func(*function)) {
	for i := first; i < end; i++ {
		in := &f.Code[i]
		g := f.globalAt(in.A)
		switch in.Op {
		case ir.Store, ir.Copy:
			if g != nil {
				e.globals.add(g.class())
				e.reach = max(e.reach, namedGlobals)
			} else if !in.Local {
				e.classes.add(in.Class)
				e.reach = max(e.reach, pointees)
			}
		case ir.Member, ir.Index, ir.BitField:
			if g != nil {
				e.globals.add(g.class())
			} else if in.Op == ir.Member && !in.Local {
				e.classes.add(in.Class)
			}
		case ir.Escape:
			e.reach = max(e.reach, pointees)
		case ir.Invoke:
			if g != nil && g.function != nil && g.entry == nil {
				called(g.function)
			} else {
				e.reach = max(e.reach, unseenReach(g, &f.Calls[in.Offset]))
			}
		}
	}
}

// unseenReach is the reach of a call whose target, which may be nil, has no body here.
func unseenReach(target *global, call *ir.Call) reach {
	pointers := slices.ContainsFunc(call.Args, func(a ir.Arg) bool { return a.Type.Pointer || a.Record })
	switch {
	case target == nil || target.Defined && target.entry == nil:
		return everything
	case target.isLibraryCall(call):
		return entryReach(target.entry)
	case target.Library && !pointers:
		return ownLocals
	}
	return outside
}

func entryReach(e *templates.Entry) reach {
	switch {
	case len(e.Keeps) > 0 || e.Own:
		return outside
	case len(e.Writes) > 0 || e.Frees != templates.None || e.Format != nil && e.Format.Kind == templates.Scanf:
		return pointees
	}
	return ownLocals
}
