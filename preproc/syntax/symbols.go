package syntax

import "slices"

// Storage says where a symbol lives and who can name it.
type Storage uint8

// The storage classes.
const (
	Local       Storage = iota // an automatic variable
	Parameter                  // a function's parameter
	StaticLocal                // static, in a block
	Internal                   // static, at file scope
	External                   // visible to other units
)

// Symbol is an object or a function. All declarations of one entity in a unit share one Symbol.
type Symbol struct {
	Name    string
	Type    *Type
	Storage Storage
	Token   int // its name, in the definition if the unit has one, otherwise in the first declaration

	// Definition is a function's body, if the project's own files have it in this unit and it was readable.
	Definition *Function
	// Defined reports whether the project's own files define the function or object in this unit.
	Defined bool
	// Declarators lists an object's or function's declarations in the project's own files.
	Declarators []*Declarator

	System   bool // first declared by a system header, or a compiler builtin
	Implicit bool // called without a declaration
	// AddressTaken reports whether a pointer to the symbol, or to a part of it, is formed anywhere: by &, or by
	// an array or function decaying other than to be indexed or called at once.
	AddressTaken bool
	// Pinned reports whether code that the tree does not show may use the symbol: inline assembly, a cleanup
	// attribute, a nested function or an unreadable function.
	Pinned bool

	Register, ThreadLocal, Inline bool
	// Attributes holds the names of its attributes, without underscores or namespace: "noreturn", "weak".
	// _Noreturn, _Alignas, constexpr and an asm label appear as "noreturn", "aligned", "constexpr" and "asm".
	Attributes []string
}

// Has reports whether the symbol has the attribute.
func (s *Symbol) Has(attribute string) bool { return slices.Contains(s.Attributes, attribute) }

// RunsAsDefined reports a function whose calls do what its Definition says, since no other body can take its place.
func (s *Symbol) RunsAsDefined() bool {
	return s.Definition != nil && !s.Has("weak") && (!s.Has("gnu_inline") || s.Storage == Internal)
}

// HasOneBody is stricter: an inline function with external linkage has a like body in another unit.
func (s *Symbol) HasOneBody() bool { return s.RunsAsDefined() && (!s.Inline || s.Storage == Internal) }

// IsAutomatic reports whether each call has its own copy of the symbol.
func (s *Symbol) IsAutomatic() bool { return s.Storage == Local || s.Storage == Parameter }

// Function is a function definition.
type Function struct {
	Span
	Symbol *Symbol
	Params []*Symbol
	Locals []*Symbol // every block-scope object, static ones too, in order
	Body   *Stmt
	// Nested reports a GNU nested function. It is listed in Unit.Functions after the function that holds it.
	Nested bool
}

// HasCleanup reports whether the function makes calls that its flow graph does not show.
func (f *Function) HasCleanup() bool {
	return slices.ContainsFunc(f.Locals, func(s *Symbol) bool { return s.Has("cleanup") })
}
