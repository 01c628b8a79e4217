package activity

import (
	"fmt"
	"slices"
	"strings"

	"bist/protocol/expr"
)

// reader gives labels their meaning. A label that is not an expression over known names stays prose.
type reader struct {
	*Machine
	constants map[string]*expr.Expr
}

var (
	inputVerb  = lazy(`(?i)^(?:(?:receives?|recv|reads?|awaits?|waits? for)\s+|接收\s*|\?\s*)(.+)`)
	outputVerb = lazy(`(?i)^(?:(?:sends?|transmits?|(?:reply|replies|responds?)(?: with)?)\s+|(?:发送|發送)\s*|!\s*)(.+)`)
	assignment = lazy(`^(` + expr.Identifier + `)\s*(?:(\+\+|--)|(:|[-+*/%&|^])?=([^=].*))$`)
	withFields = lazy(`^(.+?)\s*\((.*=.*)\)$`)
	separator  = lazy(`("(?:[^"\\]|\\.)*")|\\n|[;\n]`)
	operator   = lazy(`[<>=]|&&|\|\|`)
	word       = lazy(expr.Identifier)
	yes        = lazy(`(?i)^\[?(?:yes|y|true|是)\]?$`)
	no         = lazy(`(?i)^\[?(?:no|n|false|否)\]?$`)
	otherwise  = lazy(`(?i)^\[?(?:else|default|other|others|otherwise|)\]?$`)
)

// clauses splits an action's label at its semicolons and line breaks.
func clauses(label string) []string {
	marked := separator().ReplaceAllStringFunc(label, func(s string) string {
		if s[0] == '"' {
			return s
		}
		return "\x00"
	})
	return strings.Split(marked, "\x00")
}

// assignmentIn reads a clause as an assignment. The value is nil if it is not an expression.
func (r reader) assignmentIn(clause string) (Assignment, bool) {
	match := assignment().FindStringSubmatch(strings.TrimSpace(clause))
	if match == nil {
		return Assignment{}, false
	}
	a, self := Assignment{Name: match[1]}, &expr.Expr{Kind: expr.Name, Text: match[1]}
	if match[2] != "" {
		a.Value = expr.Apply(match[2][:1], self, expr.Int(1))
	} else if value, err := expr.Parse(match[4]); err == nil {
		if a.Value = inline(value, r.constants); match[3] != "" && match[3] != ":" {
			a.Value = expr.Apply(match[3], self, a.Value)
		}
	}
	return a, true
}

// findVariables adds those that are never declared, but only ever given values that can be followed.
func (r reader) findVariables(nodes []*node) error {
	type use struct {
		Assignment
		line int
	}
	var uses []use
	implied := map[string]bool{}
	for _, n := range nodes {
		for _, clause := range clauses(n.text) {
			a, ok := r.assignmentIn(clause)
			if !ok || n.kind != action {
				continue
			}
			if r.constants[a.Name] != nil || r.isField(a.Name) && r.Variables[a.Name] == nil {
				return r.Refuse(n.line, a.Name+" is a constant or a field, so it cannot be assigned")
			}
			if uses = append(uses, use{a, n.line}); r.Variables[a.Name] == nil {
				r.Variables[a.Name], implied[a.Name] = expr.Int(0), true
			}
		}
	}
	for changed := true; changed; {
		changed = false
		for _, u := range uses {
			switch {
			case r.Variables[u.Name] == nil || u.Value != nil && r.unknownName(u.Value) == "":
			case implied[u.Name]:
				delete(r.Variables, u.Name)
				changed = true
			default:
				return r.Refuse(u.line, fmt.Sprintf("the value given to %s is not an expression over variables, constants and fields", u.Name))
			}
		}
	}
	return nil
}

func (r reader) isField(name string) bool {
	return slices.ContainsFunc(r.Fields, func(f *Field) bool { return f.IsNamed(name) })
}

func (r reader) unknownName(e *expr.Expr) string {
	switch {
	case e.Kind == expr.Name && r.Variables[e.Text] == nil && !r.isField(e.Text):
		return e.Text
	case e.Kind == expr.Operation && e.Text == "valid" && len(r.FieldsOf(e.Operands[0].Text)) > 0:
		return ""
	}
	for _, operand := range e.Operands {
		if name := r.unknownName(operand); name != "" {
			return name
		}
	}
	return ""
}

// expression returns nil for prose.
func (r reader) expression(text string) *expr.Expr {
	e, err := expr.Parse(strings.TrimRight(text, "?？ "))
	if err != nil || r.unknownName(inline(e, r.constants)) != "" {
		return nil
	}
	return e
}

func (r reader) action(n *node) (Effect, error) {
	var effect Effect
	var prose []string
	for _, clause := range clauses(n.text) {
		if a, ok := r.assignmentIn(clause); ok && r.Variables[a.Name] != nil {
			effect.Assignments = append(effect.Assignments, a)
		} else {
			prose = append(prose, clause)
		}
	}
	text := plain(strings.Join(prose, " "))
	if match := inputVerb().FindStringSubmatch(text); match != nil && (n.stereotype == "" || n.stereotype == "input") {
		effect.Input = match[1]
	} else if match := outputVerb().FindStringSubmatch(text); match != nil && (n.stereotype == "" || n.stereotype == "output") {
		effect.Output = match[1]
	} else if n.stereotype == "input" {
		effect.Input = text
	} else if n.stereotype == "output" {
		effect.Output = text
	}
	match := withFields().FindStringSubmatch(effect.Output)
	if match == nil {
		return effect, nil
	}
	list, err := expr.ParseList(match[2])
	if err != nil {
		return effect, nil
	}
	for _, e := range list {
		if e.Kind != expr.Operation || e.Text != "==" || e.Operands[0].Kind != expr.Name {
			return effect, r.Refuse(n.line, "an output's fields are written as NAME(field = value, ...), with a comparison in parentheses")
		}
		if name := r.unknownName(inline(e.Operands[1], r.constants)); name != "" {
			return effect, r.Refuse(n.line, name+" is not a variable, a constant or a field")
		}
		effect.Fields = append(effect.Fields, Assignment{e.Operands[0].Text, e.Operands[1]})
	}
	effect.Output = match[1]
	return effect, nil
}
