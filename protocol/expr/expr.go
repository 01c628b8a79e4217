// Package expr parses the guards and assignments of a diagram.
//
// The operators are C's, except that & | ^ bind tighter than comparisons, = also compares, and "and", "or" and "not"
// may be spelled out.
package expr

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Kind says which of an Expr's fields are set.
type Kind int

// The kinds of expressions.
const (
	Number    Kind = iota // Value
	String                // Text
	Name                  // Text
	Operation             // Text and one or two Operands; a call of len or valid is one too
)

// Expr is a node of an expression.
type Expr struct {
	Kind     Kind
	Text     string
	Value    *big.Int
	Operands []*Expr
}

// Apply returns an operation.
func Apply(operator string, operands ...*Expr) *Expr {
	return &Expr{Kind: Operation, Text: operator, Operands: operands}
}

// Int returns a number.
func Int(n int64) *Expr { return &Expr{Kind: Number, Value: big.NewInt(n)} }

// Walk visits the expression and all below it.
func (e *Expr) Walk(visit func(*Expr)) {
	visit(e)
	for _, operand := range e.Operands {
		operand.Walk(visit)
	}
}

// Identifier matches a name without dots.
const Identifier = `[\pL_][\pL\d_]*`

var (
	tokenPattern = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)+'|\d\w*|` + Identifier + `(?:\.` + Identifier + `)?|&&|\|\||<<|>>|[<>=!]=|<>|\S`)
	namePattern  = regexp.MustCompile(`^` + Identifier)
	synonyms     = map[string]string{"and": "&&", "or": "||", "not": "!", "=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "true": "1", "false": "0"}
	precedence   = map[string]int{"||": 1, "&&": 2, "==": 4, "!=": 4, "<": 4, "<=": 4, ">": 4, ">=": 4,
		"|": 5, "^": 6, "&": 7, "<<": 8, ">>": 8, "+": 9, "-": 9, "*": 10, "/": 10, "%": 10}
)

const wordNotPrecedence, unaryPrecedence = 3, 11

type parser struct {
	tokens []string
	err    error
}

// Parse reads one expression.
func Parse(text string) (*Expr, error) {
	p := parser{tokens: tokenPattern.FindAllString(text, -1)}
	e := p.binary(0)
	p.expect("")
	return e, p.err
}

// ParseList reads expressions that commas separate.
func ParseList(text string) ([]*Expr, error) {
	p := parser{tokens: tokenPattern.FindAllString(text, -1)}
	list := []*Expr{p.binary(0)}
	for p.peek() == "," {
		p.take()
		list = append(list, p.binary(0))
	}
	p.expect("")
	return list, p.err
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 || p.err != nil {
		return ""
	}
	if token, ok := synonyms[strings.ToLower(p.tokens[0])]; ok {
		return token
	}
	return p.tokens[0]
}

func (p *parser) take() string {
	token := p.peek()
	if token != "" {
		p.tokens = p.tokens[1:]
	}
	return token
}

func (p *parser) expect(token string) {
	if got := p.take(); got != token {
		p.fail(got)
	}
}

func (p *parser) fail(token string) *Expr {
	switch {
	case p.err != nil:
	case token == "":
		p.err = fmt.Errorf("it ends too early")
	default:
		p.err = fmt.Errorf("%s is out of place", token)
	}
	return Int(0)
}

func (p *parser) binary(above int) *Expr {
	left := p.operand()
	for precedence[p.peek()] > above {
		operator := p.take()
		left = Apply(operator, left, p.binary(precedence[operator]))
		// People write 1 <= x <= 9, and never mean what C does.
		for last := left; isOrdering(operator) && isOrdering(p.peek()); {
			operator = p.take()
			last = Apply(operator, last.Operands[1], p.binary(precedence[operator]))
			left = Apply("&&", left, last)
		}
	}
	return left
}

func isOrdering(operator string) bool {
	return operator == "<" || operator == "<=" || operator == ">" || operator == ">="
}

func (p *parser) operand() *Expr {
	spelledOut := len(p.tokens) > 0 && strings.EqualFold(p.tokens[0], "not")
	switch token := p.take(); {
	case spelledOut:
		return Apply("!", p.binary(wordNotPrecedence))
	case token == "!" || token == "-" || token == "~":
		operand := p.binary(unaryPrecedence)
		if token == "-" && operand.Kind == Number {
			return &Expr{Kind: Number, Value: new(big.Int).Neg(operand.Value)}
		}
		return Apply(token, operand)
	case token == "(":
		defer p.expect(")")
		return p.binary(0)
	case (token == "len" || token == "valid") && p.peek() == "(":
		return Apply(token, p.operand())
	case namePattern.MatchString(token):
		return &Expr{Kind: Name, Text: token}
	default:
		if value, ok := new(big.Int).SetString(token, 0); ok {
			return &Expr{Kind: Number, Value: value}
		}
		text, err := strconv.Unquote(token)
		switch {
		case err != nil:
			return p.fail(token)
		case token[0] == '\'':
			return Int(int64([]rune(text)[0]))
		}
		return &Expr{Kind: String, Text: text}
	}
}
