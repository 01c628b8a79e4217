package syntax

// StmtKind classifies a statement. The comments give the use of the fields of Stmt.
type StmtKind uint8

// The statement kinds.
const (
	Empty        StmtKind = iota // also, with Name "__label__" or "function", a label's declaration or a nested function
	Expression                   // X;
	Declaration                  // Declarators; Exprs holds the sizes of variable types in a typedef
	Block                        // { List }
	If                           // if (X) Body else Else
	Switch                       // switch (X) Body; List holds its Case and Default statements
	While                        // while (X) Body
	DoWhile                      // do Body while (X);
	For                          // for (Init X; Step) Body; Init, X and Step may be nil
	Label                        // Name: Body
	Case                         // case Low ... High: Body
	Default                      // default: Body
	Goto                         // goto Target;
	ComputedGoto                 // goto *X;
	Break                        // Target is the loop or switch
	Continue                     // Target is the loop
	Return                       // return X; X may be nil
	Asm                          // List holds the labels of an asm goto; the symbols among the operands are Pinned
)

// Stmt is a statement or a declaration. Its span includes any attributes and pragmas before it. An Empty statement that C23 leaves unwritten, as after a label at the end
// of a block, has an empty span: Last is First-1.
type Stmt struct {
	Span
	Kind        StmtKind
	X, Step     *Expr
	Init        *Stmt // a Declaration or an Expression
	Body, Else  *Stmt
	List        []*Stmt
	Exprs       []*Expr
	Declarators []*Declarator
	// Target is nil for a goto that leaves a nested function.
	Target *Stmt
	Name   string
	// Low and High are a Case's constants; they are the same expression unless it is a range.
	Low, High *Expr
	// AddressTaken marks a Label that a computed goto or a nested function can reach.
	AddressTaken bool
}

// Declarator declares one object or function. Its span runs to the comma or semicolon, initializer included.
type Declarator struct {
	Span
	Symbol *Symbol
	Name   int     // the name's token
	Sizes  []*Expr // the sizes of variable arrays, evaluated at the declaration
	Init   *Expr
	Extern bool // written with extern
	// Inferred marks __auto_type and C23's auto, which allow no second declarator.
	Inferred bool
}

// Result returns the Expression statement that gives a block its value in a statement expression, or nil.
func (s *Stmt) Result() *Stmt {
	for i := len(s.List) - 1; i >= 0; i-- {
		last := s.List[i]
		for last.Kind == Label {
			last = last.Body
		}
		if last.Kind == Expression {
			return last
		}
		if last.Kind != Empty {
			break
		}
	}
	return nil
}

// IsLoop reports a loop other than do ... while (0).
func (s *Stmt) IsLoop() bool {
	return s.Kind == While || s.Kind == For || s.Kind == DoWhile && !s.X.IsConst
}
