package syntax

// TypeKind classifies a type.
type TypeKind uint8

// The type kinds.
const (
	// Opaque stands for what bist does not model: complex, vector, decimal and _BitInt types, and the results of
	// builtins that it does not know. Such values are passed along and never judged.
	Opaque TypeKind = iota
	Void
	Bool
	Integer // characters and enumerations too
	Float
	Pointer
	Array
	Struct
	Union
	Func
)

// Unknown is the Size, Len or Offset of what is incomplete or variable, or has a layout that bist cannot work out.
const Unknown = -1

// Type is a C type. Sizes serve decisions and messages; generated code asks the compiler instead.
type Type struct {
	Kind TypeKind
	// Name spells a basic or tagged type without qualifiers: "unsigned long", "struct point". It is empty for
	// derived and untagged types.
	Name    string
	Typedef string // the typedef name that the type was reached by, if any
	Size    int64
	Align   int64

	Signed                  bool
	Const, Volatile, Atomic bool

	Elem *Type // what a pointer points to, an array's element, a function's result
	Len  int64
	VLA  bool // the length, or that of an inner array, is known only at run time
	// Unfolded marks an array whose length is given by a constant that bist cannot work out.
	Unfolded bool

	Record      *Record // of a struct or union; all qualified and typedef'd variants share it
	Enumerators []Enumerator

	Params     []Param
	Variadic   bool
	Prototyped bool
}

// Record holds the members of a struct or union.
type Record struct {
	Fields   []*Field
	Complete bool
}

// Field is a member. An anonymous struct or union is a field without a name.
type Field struct {
	Name   string
	Type   *Type
	Offset int64 // in bytes, within its own record
	Bits   int   // a bit-field's width, otherwise 0
	Shift  int   // the bits before a bit-field in its first byte
}

// Enumerator is one constant of an enumeration.
type Enumerator struct {
	Name  string
	Value int64
}

// Param is a parameter of a function type, with arrays and functions adjusted to pointers.
type Param struct {
	Name string
	Type *Type
}

// IsInteger reports whether the type is an integer, a character, an enumeration or a boolean.
func (t *Type) IsInteger() bool { return t.Kind == Integer || t.Kind == Bool }

// IsArithmetic reports whether the type is an integer or a real floating type.
func (t *Type) IsArithmetic() bool { return t.IsInteger() || t.Kind == Float }

// IsScalar reports whether the type is arithmetic or a pointer.
func (t *Type) IsScalar() bool { return t.IsArithmetic() || t.Kind == Pointer }

// IsRecord reports whether the type is a struct or a union.
func (t *Type) IsRecord() bool { return t.Kind == Struct || t.Kind == Union }

// Innermost returns the element of an array of any dimension, or the type itself if it is no array.
func (t *Type) Innermost() *Type {
	for t.Kind == Array {
		t = t.Elem
	}
	return t
}

// IsAddress reports whether a value of the type is, or decays to, a pointer to Elem.
func (t *Type) IsAddress() bool { return t.Kind == Pointer || t.Kind == Array }
