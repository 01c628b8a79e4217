package harness

import "bist/preproc/syntax"

// The engine's limits.
const (
	largestValue  = 65536
	mostArguments = 32
	longestBuffer = 16384
	longestList   = 12
	mostMembers   = 64
	mostShapes    = 60000
)

// Kind is the engine's bist_shape_kind.
type Kind uint8

// The kinds of shape; table.h describes them.
const (
	Int Kind = iota
	Real
	Bytes
	List
	Record
	Length
	Handle
	Variable
	Choice
	Call
)

// Flags are the engine's bist_shape_flags.
type Flags uint32

// The flags of a shape.
const (
	Signed Flags = 1 << iota
	Nullable
	NullTested
	InlineArray
	Terminated
	Writable
	Guessed
	Owned
	Listed
	Stream
	Indirect
	Room
	Characters
	Arguments
	Scanned
	Counting
	Status
	Coded
	End
	Strided
)

// Shape describes the values of a parameter, a member or an element.
type Shape struct {
	Index       int
	Kind        Kind
	Flags       Flags
	Type        *syntax.Type
	Element     *Shape
	Least, Most int
	Low, High   uint64
	Values      []uint64 // boundary values, the typical one first
	Members     []Member
	Choices     []Option
	Op          *Op
}

// Has reports whether the shape has any of the flags.
func (s *Shape) Has(flags Flags) bool { return s.Flags&flags != 0 }

// Member is a member of a record, or a parameter.
type Member struct {
	Name  string
	Shape *Shape
	Field *syntax.Field
}

// Option is one value of a Choice: an expression for tests, and one for the engine's table.
type Option struct {
	InTest, InTable string
	Stub            *Stub
	IsOutputFile    bool
}
