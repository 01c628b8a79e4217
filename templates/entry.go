package templates

// Index counts a function's parameters, and a call's arguments, from 0.
type Index int

// None stands where an entry names no parameter.
const None Index = -1

// Entry describes one function. What it does not mention, the function does not do: a pointer parameter that is in
// neither Writes nor Keeps is not written through, and one that is not in Keeps is forgotten when the call returns.
type Entry struct {
	Name      string
	Family    string
	Prototype string
	// Own marks a project's entry, which applies even though the project declares or defines the function.
	Own bool
	// Offers marks a function whose wrapper may call bist_offer when its result is discarded.
	Offers bool

	Result     string // the C type
	Parameters []Parameter
	Variadic   bool

	Reads    []Access
	Writes   []Access
	Disjoint bool    // what is written must not overlap what is read
	Keeps    []Index // pointers that the function may use, for anything, now or after it returns
	Format   *Format

	Allocates *Allocation // the result is a new block
	Frees     Index       // with Allocates, as in realloc, only if the result is not null
	Pool      bool        // the blocks are not the C library's, but parts of memory that the project manages
	Resets    Index       // a pool, all of whose blocks are freed

	Opens   bool    // the result is a new stream
	Closes  Index   // a stream
	Streams []Index // must be open; includes Closes

	Returns     Index // the result is this argument, or null if MayBeNull
	ReturnsInto Index // the result points somewhere into this argument's object, or is null if MayBeNull
	MayBeNull   bool
	NoReturn    bool

	Outside *Expr    // true when the arguments are outside a mathematical function's domain
	Fails   *Failure // how the function fails, if it can be made to
	Safer   string   // the call to use instead, if this one is risky

	definition Definition
}

// Parameter is one named parameter.
type Parameter struct {
	Name     string
	Type     string // as in a cast
	Pointer  bool
	Nullable bool // null is allowed, and then nothing is read or written through it

	declaration []string // tokens
}

// Access is a range that a function reads or writes. It is measured in elements of the type that the parameter points
// to, which for void are bytes.
//
//	Count  Most
//	set    nil    exactly Count elements; if Count uses the result, the caller has no way to limit it
//	any    set    up to Most elements, of which Count, where it is set, tells afterwards how many
//	nil    nil    a whole string if it is read; if it is written, as much as the input holds (gets, sprintf)
type Access struct {
	At     Index
	Offset *Expr // elements before the range; nil for none
	Count  *Expr
	Most   *Expr
	When   *Expr // the access happens only if this holds; nil for always
	String bool  // a read stops at the terminator; a write ends with one
	Copied bool  // a read whose values are only moved, so that they need not be set
	From   Index // a write that copies this parameter's elements, set or not
}

// FormatKind tells the languages of formats apart.
type FormatKind string

// The kinds of format.
const (
	Printf FormatKind = "printf"
	Scanf  FormatKind = "scanf"
)

// Format describes a format parameter. What the conversions read and write is not in Reads and Writes; the text that
// sprintf produces is.
type Format struct {
	Kind  FormatKind
	At    Index
	First Index // the first argument to convert; None if they come in a va_list
	Wide  bool
}

// Allocation describes the block that a function returns.
type Allocation struct {
	Size *Expr // in bytes; nil if unknown
	Set  bool  // all of it has a value; otherwise none has, but for what is carried over from Frees
}

// Failure is what a function does when it fails.
type Failure struct {
	Result string `toml:"result,omitempty"` // a C expression
	Errno  string `toml:"errno,omitempty"`  // a name such as ENOMEM, or empty
}

// Accepts reports whether a call with so many arguments fits the entry.
func (e *Entry) Accepts(arguments int) bool {
	return arguments == len(e.Parameters) || e.Variadic && arguments > len(e.Parameters)
}
