package proof

import (
	"slices"

	"bist/preproc/syntax"
)

// Handling says what a callee does with the scalar that an argument points to.
type Handling struct {
	// Confined says that it touches that scalar alone, and as a whole, so the scalar needs no guards.
	Confined      bool
	Reads, Writes bool
}

// narrowestHandled is the least size at which real data seldom equals the marker.
const narrowestHandled = 4

// Handling looks at one argument of a call, which points to a scalar of a type.
func (l *Loans) Handling(call *syntax.Expr, argument int, t *syntax.Type) Handling {
	if kept, _ := l.passes(call, argument); kept || !call.Callee().RunsAsDefined() || t.Size < narrowestHandled || t.Size > 8 {
		return Handling{}
	}
	f := call.Callee().Definition
	param := f.Params[argument]
	if pointee := param.Type.Elem; !SameRepresentation(pointee, t) || pointee.Volatile || pointee.Atomic {
		return Handling{}
	}
	if _, known := l.handlings[param]; !known {
		if l.handlings == nil {
			l.handlings = map[*syntax.Symbol]Handling{}
		}
		all := Handling{Confined: true}
		eachMention(f.Body, func(name *syntax.Expr, path []ancestor) {
			if name.Symbol == param {
				one := l.handlingAt(path, t)
				all = Handling{all.Confined && one.Confined, all.Reads || one.Reads, all.Writes || one.Writes}
			}
		})
		l.handlings[param] = all
	}
	return l.handlings[param]
}

// handlingAt looks at one mention of a parameter that is not kept. So no call leads back to it.
func (l *Loans) handlingAt(path []ancestor, t *syntax.Type) Handling {
	name, parent := path[len(path)-1].expr, path[len(path)-2].expr
	switch {
	case parent == nil || parent.IsComparison() || parent.Kind == syntax.Logical || parent.Op == "!":
		return Handling{Confined: true}
	case parent.Kind == syntax.Call:
		return l.Handling(parent, slices.Index(parent.Args, name), t)
	case parent.Kind != syntax.Deref:
		return Handling{}
	}
	switch user := path[len(path)-3].expr; {
	case user == nil:
	case user.Kind == syntax.Address || user.Kind == syntax.Selected || user.Kind == syntax.Other:
		return Handling{}
	case user.X == parent && (user.Kind == syntax.Assign || user.Kind == syntax.IncDec):
		return Handling{Confined: true, Reads: user.Op != "=", Writes: true}
	}
	return Handling{Confined: true, Reads: true}
}
