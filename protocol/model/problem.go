package model

import "fmt"

// Rule names a kind of warning about a model.
type Rule string

// The kinds of warnings.
const (
	Unreachable   Rule = "unreachable"
	Equivalent    Rule = "equivalent"
	Deadlock      Rule = "deadlock"
	Untriggerable Rule = "untriggerable"
	Unobservable  Rule = "unobservable"
	Partial       Rule = "partial"
	Assumption    Rule = "assumption"
)

// Warning is something about a model that weakens its tests.
type Warning struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Rule    Rule   `json:"rule"`
	Message string `json:"message"`
}

func (w Warning) String() string {
	return fmt.Sprintf("%s:%d: warning: %s [%s]", w.File, w.Line, w.Message, w.Rule)
}

// Warn returns a warning about a line of the model's file.
func (g *Graph) Warn(line int, rule Rule, message string) Warning {
	return Warning{g.File, line, rule, message}
}

// Refuse returns the error for a line of the model's file.
func (g *Graph) Refuse(line int, message string) error {
	return fmt.Errorf("%s:%d: %s", g.File, line, message)
}
