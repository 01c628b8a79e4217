package syntax

// Target holds the basic types of the ABI that a unit was read for.
type Target struct {
	Void, Bool, Char, Int, Long, Size, PtrDiff, Double, VoidPointer *Type
	// Basic holds every basic type by its Name.
	Basic     map[string]*Type
	BigEndian bool
}

// OpaqueType is the type of what bist does not model.
var OpaqueType = &Type{Size: Unknown}

// PointerTo returns the type of a pointer to elem.
func (t *Target) PointerTo(elem *Type) *Type {
	return &Type{Kind: Pointer, Elem: elem, Size: t.VoidPointer.Size, Align: t.VoidPointer.Align}
}

// Decayed returns the type of a value of the given type: arrays and functions become pointers, qualifiers go.
func (t *Target) Decayed(of *Type) *Type {
	switch of.Kind {
	case Array:
		return t.PointerTo(of.Elem)
	case Func:
		return t.PointerTo(of)
	}
	return of.Unqualified()
}

// Unqualified returns the type without const, volatile and _Atomic.
func (t *Type) Unqualified() *Type {
	if !t.Const && !t.Volatile && !t.Atomic {
		return t
	}
	plain := *t
	plain.Const, plain.Volatile, plain.Atomic = false, false, false
	return &plain
}

// Promoted returns an operand's type after decay and the integer promotions.
func (t *Target) Promoted(e *Expr) *Type {
	if !e.Type.IsInteger() {
		return t.Decayed(e.Type)
	}
	bits := e.Bits()
	switch {
	case bits < t.Int.Size*8:
		return t.Int
	case bits == t.Int.Size*8 && (e.Type.Size > t.Int.Size || t.Basic[e.Type.Name] == nil || e.Type.Rank() < t.Int.Rank()):
		return t.IntegerOf(t.Int.Size, e.Type.Signed)
	case bits < e.Type.Size*8:
		return OpaqueType // gcc computes in the bit-field's own width, clang in its declared type
	case t.Basic[e.Type.Name] == nil:
		return t.IntegerOf(e.Type.Size, e.Type.Signed)
	}
	return e.Type.Unqualified()
}

// Bits returns the width of an integer expression, which for a bit-field is less than its type's.
func (e *Expr) Bits() int64 {
	switch {
	case e.IsBitField():
		return int64(e.Field().Bits)
	case e.Kind == Assign || e.Kind == IncDec || e.Kind == Selected:
		return e.X.Bits()
	case e.Kind == Comma:
		return e.Y.Bits()
	case e.Type.Kind == Bool:
		return 1
	}
	return e.Type.Size * 8
}

// Common returns the type that the usual arithmetic conversions give two operands.
func (t *Target) Common(x, y *Expr) *Type {
	a, b := t.Promoted(x), t.Promoted(y)
	if !a.IsArithmetic() || !b.IsArithmetic() {
		return OpaqueType
	}
	if a.Rank() < b.Rank() {
		a, b = b, a
	}
	if a.Kind == Integer && a.Signed && !b.Signed && a.Size == b.Size {
		return t.Basic["unsigned "+a.Name]
	}
	return a
}

var ranks = map[string]int{
	"int": 1, "unsigned int": 1, "long": 2, "unsigned long": 2, "long long": 3, "unsigned long long": 3,
	"__int128": 4, "unsigned __int128": 4, "float": 5, "double": 6, "long double": 7,
}

// Rank orders the promoted arithmetic types.
func (t *Type) Rank() int { return ranks[t.Name] }

// IntegerOf returns the first standard integer type of a size.
func (t *Target) IntegerOf(size int64, signed bool) *Type {
	for _, name := range []string{"int", "long", "long long", "short", "char", "__int128"} {
		if !signed {
			name = "unsigned " + name
		} else if name == "char" {
			name = "signed char"
		}
		if basic := t.Basic[name]; basic.Size == size {
			return basic
		}
	}
	return OpaqueType
}

// Wrap converts an integer value to the type, which must be at most 64 bits wide.
func (t *Type) Wrap(value int64) int64 {
	spare := 64 - 8*t.Size
	switch {
	case t.Kind == Bool && value != 0:
		return 1
	case spare <= 0:
		return value
	case t.Signed:
		return value << spare >> spare
	}
	return int64(uint64(value) << spare >> spare)
}

// Fold computes an integer Binary operation on operands of this type. It fails where the result is undefined.
func (t *Type) Fold(op string, x, y int64) (int64, bool) {
	if op != "<<" && op != ">>" {
		y = t.Wrap(y)
	} else if y < 0 || y >= t.Size*8 {
		return 0, false
	}
	x = t.Wrap(x)
	less, greater := x < y, x > y
	if !t.Signed {
		less, greater = uint64(x) < uint64(y), uint64(x) > uint64(y)
	}
	switch op {
	case "+":
		return t.Wrap(x + y), true
	case "-":
		return t.Wrap(x - y), true
	case "*":
		return t.Wrap(x * y), true
	case "/", "%":
		return t.divide(op, x, y)
	case "<<":
		return t.Wrap(x << y), true
	case ">>":
		if t.Signed {
			return x >> y, true
		}
		return int64(uint64(x) >> y), true
	case "&":
		return x & y, true
	case "|":
		return x | y, true
	case "^":
		return x ^ y, true
	case "<", ">=":
		return Truth(less == (op == "<")), true
	case ">", "<=":
		return Truth(greater == (op == ">")), true
	case "==", "!=":
		return Truth((x == y) == (op == "==")), true
	}
	return 0, false
}

func (t *Type) divide(op string, x, y int64) (int64, bool) {
	if y == 0 {
		return 0, false
	}
	quotient := int64(uint64(x) / uint64(y))
	if t.Signed {
		quotient = x / y
	}
	if op == "%" {
		return t.Wrap(x - quotient*y), true
	}
	return t.Wrap(quotient), true
}

// Truth returns C's value for a boolean.
func Truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// Compatible reports whether two types are the same type to _Generic, qualifiers included.
func Compatible(a, b *Type) bool {
	if a.Kind != b.Kind || a.Const != b.Const || a.Volatile != b.Volatile || a.Atomic != b.Atomic {
		return false
	}
	switch a.Kind {
	case Integer:
		if (a.Enumerators == nil) != (b.Enumerators == nil) {
			return a.Size == b.Size && a.Signed == b.Signed
		}
	case Pointer:
		return a.Name == b.Name && Compatible(a.Elem, b.Elem) // only nullptr_t has a name
	case Array:
		return Compatible(a.Elem, b.Elem) && (a.Len == b.Len || a.Len == Unknown || b.Len == Unknown)
	case Struct, Union:
		return a.Record == b.Record
	case Func:
		return Compatible(a.Elem, b.Elem) && (!a.Prototyped || !b.Prototyped || sameParameters(a, b))
	}
	return a.Name == b.Name
}

func sameParameters(a, b *Type) bool {
	if len(a.Params) != len(b.Params) || a.Variadic != b.Variadic {
		return false
	}
	for i := range a.Params {
		if !Compatible(a.Params[i].Type.Unqualified(), b.Params[i].Type.Unqualified()) {
			return false
		}
	}
	return true
}
