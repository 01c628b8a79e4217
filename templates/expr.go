package templates

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
)

// Op is what an Expr computes. Beside the named ones there are C's binary + - * / < <= > >= == != && ||, spelled so.
type Op string

// The operations that are not binary operators.
const (
	Constant Op = "constant" // Value
	Argument Op = "argument" // the value of Parameter
	Result   Op = "result"   // the call's result
	Target   Op = "target"   // *Operands[0]
	Not      Op = "!"
	Length   Op = "length" // of the string Operands[0], without its terminator, and at most Operands[1] if present
	Min      Op = "min"
)

// Expr is a size or a condition, in terms of a call's arguments and result.
type Expr struct {
	Op        Op
	Value     int64
	Parameter Index
	Operands  []*Expr
}

// Has reports whether op occurs in x, which may be nil.
func (x *Expr) Has(op Op) bool {
	if x == nil {
		return false
	}
	for _, operand := range x.Operands {
		if operand.Has(op) {
			return true
		}
	}
	return x.Op == op
}

// The expressions are a part of C that is also Go, once names are kept clear of Go's keywords by this prefix.
const namePrefix = "_"

func (e *Entry) parseExpr(text string) (*Expr, error) {
	tree, err := parser.ParseExpr(renameIdentifiers(text, func(name string) string { return namePrefix + name }))
	if err != nil {
		return nil, fmt.Errorf("%q is not an expression", text)
	}
	x, err := e.convertExpr(tree)
	if err != nil {
		return nil, fmt.Errorf("in %q: %w", text, err)
	}
	return x, nil
}

func (e *Entry) convertExpr(tree ast.Expr) (*Expr, error) {
	switch node := tree.(type) {
	case *ast.ParenExpr:
		return e.convertExpr(node.X)
	case *ast.BasicLit:
		value, err := strconv.ParseInt(node.Value, 0, 64)
		if err != nil {
			return nil, fmt.Errorf("%s is not an integer", node.Value)
		}
		return &Expr{Op: Constant, Value: value}, nil
	case *ast.Ident:
		return e.convertName(strings.TrimPrefix(node.Name, namePrefix))
	case *ast.StarExpr:
		return e.convertOperation(Target, node.X)
	case *ast.UnaryExpr:
		switch node.Op {
		case token.NOT:
			return e.convertOperation(Not, node.X)
		case token.SUB:
			return e.convertOperation("-", &ast.BasicLit{Value: "0"}, node.X)
		}
	case *ast.BinaryExpr:
		switch node.Op {
		case token.ADD, token.SUB, token.MUL, token.QUO, token.LSS, token.LEQ, token.GTR, token.GEQ, token.EQL,
			token.NEQ, token.LAND, token.LOR:
			return e.convertOperation(Op(node.Op.String()), node.X, node.Y)
		}
	case *ast.CallExpr:
		if name, ok := node.Fun.(*ast.Ident); ok {
			op, count := Op(strings.TrimPrefix(name.Name, namePrefix)), len(node.Args)
			if op == Length && (count == 1 || count == 2) || op == Min && count == 2 {
				return e.convertOperation(op, node.Args...)
			}
		}
	}
	return nil, fmt.Errorf("only parameters, result, integers, *p, + - * /, comparisons, && || !, " +
		"length(s), length(s, most) and min(a, b) are allowed")
}

func (e *Entry) convertName(name string) (*Expr, error) {
	index, err := e.parameter(name)
	switch {
	case err == nil:
		return &Expr{Op: Argument, Parameter: index}, nil
	case name == string(Result) && e.Result != "void":
		return &Expr{Op: Result}, nil
	}
	return nil, err
}

func (e *Entry) convertOperation(op Op, operands ...ast.Expr) (*Expr, error) {
	x := &Expr{Op: op}
	for _, operand := range operands {
		converted, err := e.convertExpr(operand)
		if err != nil {
			return nil, err
		}
		x.Operands = append(x.Operands, converted)
	}
	if first := x.Operands[0]; (op == Length || op == Target) && first.Op == Argument {
		if parameter := e.Parameters[first.Parameter]; !parameter.Pointer {
			return nil, fmt.Errorf("%s is not a pointer", parameter.Name)
		}
	}
	return x, nil
}
