package proof

import (
	"bist/preproc/flow"
	"bist/preproc/syntax"
)

// Class says where an object lives, and so how its checks work.
type Class uint8

// The classes.
const (
	Untracked Class = iota // a global or a temporary, or a variable that has to stay as it is
	Plain                  // a scalar variable without a lasting address; a flag says whether it is set
	Aggregate              // an array or record without an address; it holds markers, and has an origin
	Moved                  // a variable on the side stack
	Indirect               // reached through a pointer
)

// largestFilled bounds the arrays that are filled each time their declaration runs.
const largestFilled = 64 << 10

// Proof is what is known about one function.
type Proof struct {
	Accesses map[*syntax.Expr]*Access
	// Tracked holds the Plain and Aggregate variables that may be read while they are unset.
	Tracked map[*syntax.Symbol]bool
	Placement
}

// Placement says where the variables whose address is taken live. Those in neither set are left as they are.
type Placement struct {
	OnSideStack, InPlace map[*syntax.Symbol]bool
}

// Prove analyses a function.
func Prove(unit *syntax.Unit, graph *flow.Graph, placement Placement) *Proof {
	p := &Proof{Accesses: map[*syntax.Expr]*Access{}, Tracked: map[*syntax.Symbol]bool{}, Placement: placement}
	(&classifier{Proof: p, unit: unit}).stmt(graph.Function.Body, nil, None)
	analyse(p, &unit.Target, graph)
	return p
}

// Class returns a variable's class.
func (p *Proof) Class(s *syntax.Symbol) Class {
	t := s.Type
	switch {
	case !s.IsAutomatic() || s.Pinned || s.Has("constexpr"):
		return Untracked
	case p.OnSideStack[s]:
		return Moved
	case s.AddressTaken && !p.InPlace[s] || t.Volatile || t.Atomic:
		return Untracked
	case t.IsScalar():
		return Plain
	case (t.IsRecord() || t.Kind == syntax.Array) && t.Size <= largestFilled && !s.Register:
		return Aggregate
	}
	return Untracked
}

// ClassOf returns the class of the object that a place is a part of.
func (p *Proof) ClassOf(place *syntax.Expr) Class {
	switch root := place.Root(); {
	case root.Kind == syntax.Name:
		return p.Class(root.Symbol)
	case IsIndirect(root):
		return Indirect
	}
	return Untracked
}

// Sources calls visit for each expression whose value a copy may yield.
func Sources(e *syntax.Expr, visit func(*syntax.Expr)) {
	switch {
	case e.IsConst:
		visit(e)
	case e.Kind == syntax.Selected || e.Kind == syntax.Cast:
		Sources(e.X, visit)
	case e.Kind == syntax.Compound && e.Type.IsRecord():
		Sources(e.X, visit)
	case e.Kind == syntax.InitList:
		for _, item := range e.Args {
			if isFollowedInList(item) {
				Sources(item, visit)
			}
		}
	case e.Kind == syntax.Comma:
		Sources(e.Y, visit)
	case e.Kind == syntax.Conditional && e.Y != nil:
		Sources(e.Y, visit)
		Sources(e.Z, visit)
	default:
		visit(e)
	}
}
