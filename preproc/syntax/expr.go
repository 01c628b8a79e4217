package syntax

// ExprKind classifies an expression. The comments give the use of X, Y, Z and Args.
type ExprKind uint8

// The expression kinds.
const (
	// Other is an expression that bist does not model: sizeof a VLA, va_arg, __real__, &&label. Args holds the
	// operands that are evaluated.
	Other       ExprKind = iota
	IntConst             // a number, character, enumerator, sizeof, _Alignof or offsetof
	FloatConst           // Real holds the value
	StringConst          // Text holds the bytes of a narrow literal, without the final zero; Type gives the length
	Name                 // Symbol
	Unary                // Op X, with Op one of + - ~ !
	Address              // &X
	Deref                // *X
	IncDec               // X++ or ++X, with Op "++" or "--"; see Postfix
	Binary               // X Op Y: arithmetic, shifts, bit operations and comparisons
	Logical              // X && Y, X || Y
	Conditional          // X ? Y : Z; Y is nil in GNU's X ?: Z
	Assign               // X Op Y, with Op "=", "+=" and so on
	Comma                // X, Y
	Call                 // X(Args)
	Index                // X[Y]; X is the pointer or array, even where the source has them the other way round
	Member               // X.field or X->field, with Op "." or "->"; see Path
	Cast                 // (Type)X; Args holds the sizes of a variable type
	Compound             // (Type){...}; X is an InitList
	InitList             // {Args}, designators left out; see Expr.Offset
	StmtExpr             // ({Body})
	Selected             // _Generic or __builtin_choose_expr; X is the chosen operand, Args is empty
)

// Expr is an expression. Its span leaves out any parentheses around it.
type Expr struct {
	Span
	Kind    ExprKind
	Postfix bool
	// IsConst reports an integer expression without side effects whose Value is known. Unsigned values are held
	// by their bits. A null pointer constant has it too.
	IsConst bool
	Op      string
	// At is the token that messages point to: the operator, the bracket, the name.
	At int
	// Type is the type before any decay or promotion.
	Type    *Type
	X, Y, Z *Expr
	Args    []*Expr
	Symbol  *Symbol
	// Path leads from a Member's record to its field, through any anonymous members.
	Path  []*Field
	Body  *Stmt
	Value int64
	Real  float64
	Text  string
	// Slot is, for an initializer or an element of an InitList, the type of the part that it sets, and Offset is
	// that part's place in the whole object.
	Slot   *Type
	Offset int64
}

// Field returns the field that a Member selects.
func (e *Expr) Field() *Field { return e.Path[len(e.Path)-1] }

// IsBitField reports whether the expression selects a bit-field.
func (e *Expr) IsBitField() bool { return e.Kind == Member && e.Field().Bits > 0 }

// IsVariable reports a name that no constant expression may hold.
func (e *Expr) IsVariable() bool { return e.Kind == Name && !e.Symbol.Has("constexpr") }

// Callee returns the function that a Call names, or nil for a call through a pointer.
func (e *Expr) Callee() *Symbol {
	if e.Kind == Call && e.X.Kind == Name && e.X.Type.Kind == Func {
		return e.X.Symbol
	}
	return nil
}

// IsComparison reports whether the expression is one of < <= > >= == !=.
func (e *Expr) IsComparison() bool {
	switch e.Op {
	case "<", "<=", ">", ">=", "==", "!=":
		return true
	}
	return false
}

// Operands returns the evaluated operands: X, Y, Z, then Args.
func (e *Expr) Operands() []*Expr {
	operands := make([]*Expr, 0, 3+len(e.Args))
	for _, operand := range [...]*Expr{e.X, e.Y, e.Z} {
		if operand != nil {
			operands = append(operands, operand)
		}
	}
	return append(operands, e.Args...)
}

// Uncast returns the expression under any casts and selections.
func (e *Expr) Uncast() *Expr {
	for e.Kind == Cast || e.Kind == Selected {
		e = e.X
	}
	return e
}

// Whole returns the array or record of which the expression selects a part, or nil where it is not such a part:
// s for s.x, a for a[i], but nil for p->x.
func (e *Expr) Whole() *Expr {
	switch e.Kind {
	case Selected:
		return e.X
	case Member, Index, Deref:
		if e.Op == "." || e.X.Type.Kind == Array {
			return e.X
		}
	}
	return nil
}

// Root returns the outermost whole of which the expression is a part: a name, an access through a pointer, or a value.
func (e *Expr) Root() *Expr {
	for e.Whole() != nil {
		e = e.Whole()
	}
	return e
}

// HasSideEffects reports whether evaluating the expression may change anything.
func (e *Expr) HasSideEffects() bool {
	return e.Contains(func(inner *Expr) bool {
		switch inner.Kind {
		case Assign, IncDec, Call, StmtExpr, Other:
			return !inner.IsConst
		}
		return inner.Type.Volatile
	})
}

// IsPointerSum reports an offset that is added to a pointer, or taken from it.
func (e *Expr) IsPointerSum() bool { return e.Kind == Binary && e.Type.Kind == Pointer }

// EndsRecord reports whether a Member is the last of its struct, so that an array there may be longer than declared.
func (e *Expr) EndsRecord() bool {
	record := e.X.Type
	if e.Op == "->" {
		record = record.Elem
	}
	for _, field := range e.Path {
		if fields := record.Record.Fields; record.Kind == Struct && field != fields[len(fields)-1] {
			return false
		}
		record = field.Type
	}
	return e.Op == "->" || e.X.Kind != Member || e.X.EndsRecord()
}
