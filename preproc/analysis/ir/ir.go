// Package ir is the form in which the whole-program engine sees a unit: each flow graph as instructions on numbered
// slots. It holds nothing of the syntax tree and depends on no other unit, so it can be cached per file.
//
// A scalar whose address is never taken lives in a slot. Any other local is an object, and a slot holds its address.
// A struct or union as a value is the address of its bytes.
package ir

import "bist/internal/finding"

// Unit is one translation unit.
type Unit struct {
	Files     []string
	Functions []*Function
	Globals   []Global
	Literals  []Literal
}

// Global is a function, or an object with static storage.
type Global struct {
	Name                      string
	Size                      int64 // or syntax.Unknown
	Function, Static, Defined bool
	Const, Written            bool
	Exposed                   bool // its address is taken
	Unpredictable             bool // volatile, weak, or used by code that the tree does not show
	System                    bool
	Library                   bool // declared the way a library function would be
	Items                     []Item
	InitialKnown              bool // it starts as Items says, and as zeros elsewhere
	Site                      Site
}

// Item is a scalar part of a global's initial value.
type Item struct {
	Offset, Size int64
	Value        Constant
}

// Literal is a string literal. Text is empty for a wide one.
type Literal struct {
	Text string
	Size int64
}

// Site is a place in the source, with the words that messages about it need.
type Site struct {
	Text               string // the expression or name
	Subject            string // the pointer that an access goes through, a divisor, an array that is indexed
	File, Line, Column int32
	Macro              bool // it comes from the body of a macro
}

// Position returns a site's place.
func (u *Unit) Position(s *Site) finding.Position {
	return finding.Position{File: u.Files[s.File], Line: int(s.Line), Column: int(s.Column)}
}

// Function is a function definition.
type Function struct {
	Global int32
	Params []Param
	// Skipped lists the slots of the local objects whose declarations a jump may skip.
	Skipped []Operand
	Returns Scalar
	// Huge marks a function with too many variables and blocks to give it slots; it cannot be run.
	Huge      bool
	Slots     int32
	Blocks    []Block // in reverse postorder
	Code      []Instr
	Constants []Constant
	Calls     []Call
	Sites     []Site
}

// Param is a parameter. Its slot is None if the body never looks at it.
type Param struct {
	Slot Operand
	Type Scalar
}

// Operand is a slot, or, if negative, the complement of an index into Function.Constants.
type Operand int32

// None is the operand of an instruction that has none. It stands for a value of which nothing is known.
const None Operand = -1

// ConstantKind says how to read a Constant.
type ConstantKind uint8

// The kinds of constant.
const (
	Anything      ConstantKind = iota
	Number                     // Value
	Real                       // Value holds the bits
	GlobalAddress              // Index into Unit.Globals
	LiteralText                // Index into Unit.Literals
)

// Constant is an operand that needs no computing.
type Constant struct {
	Kind  ConstantKind
	Index int32
	Value int64
}

// Scalar is what the engine needs of a type. The zero Scalar is a type whose values it does not follow.
type Scalar struct {
	Bits                   uint8
	Signed, Pointer, Float bool
}

// Class stands for the member or variable that an access names, or else for its type. A store is taken to change
// only what was accessed in the same class.
type Class uint16

// Classes is the number of classes; names that share one merely seem to overlap.
const Classes = 2048

// Op is an instruction's operation.
type Op uint8

// The operations. "The place" is the Size bytes at address A+Offset.
const (
	Move     Op = iota // Dst = A
	Declare            // Dst is unset
	Allocate           // Dst = the address of an unset local of A bytes; Offset numbers the local
	Expire             // the local numbered Offset dies
	Use                // A must be set
	Escape             // code that is not shown gets hold of A
	Member             // Dst = A+Offset, where Class may then be written
	BitField           // Dst = a stand-in address for the bit-field Class in the place
	Index              // Dst = A + B*Size
	Bound              // A must index an array of Size elements
	Reach              // the place must be readable
	Load               // Dst = the place
	Store              // the place = B
	Copy               // the place = the bytes at B
	Zero               // the place = zeros
	Convert            // Dst = A, as Type
	Add                // Dst = A op B, in Type, from here to LessEqual
	Subtract
	Multiply
	Divide
	Remainder
	And
	Or
	Xor
	ShiftLeft
	ShiftRight
	Equal
	NotEqual
	Less
	LessEqual
	Invoke // Dst = A(Calls[Offset]); a record of Size bytes is returned at B
	Return // returns A, a record of Size bytes if that is not 0
)

// Instr is an instruction.
type Instr struct {
	Op        Op
	Volatile  bool
	Local     bool // the place is part of a named local
	Used      bool // the loaded value is used at once
	Array     bool // the new local is or holds an array
	Flag      bool // the new variable is tested, and only ever given one value
	Class     Class
	Type      Scalar
	Dst, A, B Operand
	Site      int32
	// Declared is, where a variable is read that no branch can be guarding, the site of its declaration.
	Declared     int32
	Offset, Size int64
}

// Call holds the rest of an Invoke.
type Call struct {
	Args []Arg
	// Repeated marks a call that is spelled like an earlier one, and so may well give the same result.
	Repeated     bool
	ReturnsTwice bool
	// Unused marks a call whose result is dropped, and Discarded also one whose result is only tested.
	Unused, Discarded bool
}

// Arg is an argument.
type Arg struct {
	Value  Operand
	Site   int32
	Type   Scalar
	Record bool
	// Room is the size of the member array that the argument names, or 0.
	Room int64
}

// Block is a run of instructions, and the choice of the next block.
type Block struct {
	First, End int32 // in Function.Code
	// Test chooses among Edges. A comparison takes the first if it holds; a Move is a switch on A, whose last edge is
	// the default. With a Test that has no site, control may take any edge.
	Test  Instr
	Edges []Edge
	// Repeated marks a condition on a call and a variable that is spelled like an earlier one, and so may agree with it.
	Repeated bool
	// Negated reports that Test holds when the condition in the source does not.
	Negated bool
	// WholeEnum marks a switch with a case for every enumerator. It also marks a comparison whose A is of an
	// enumeration, with Test.Size values from Test.Offset on.
	WholeEnum bool
	// Joins marks a block with several ways in, and Live then lists the slots that may still be read.
	Joins bool
	Live  []Operand
	// LoopEnd is, for the head of a loop, one past the last block that leads back to it; otherwise 0.
	LoopEnd int32
}

// Edge leads to a block. Low and High are the values of a case.
type Edge struct {
	To, Site  int32
	Low, High int64
}
