package activity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"bist/protocol/expr"
	"bist/protocol/model"
)

// guards returns the effect of each exit of a judge: a guard that can be solved, or a condition in prose.
func (r reader) guards(n *node) []Effect {
	guards := r.twoWay(n)
	if n.cases {
		guards = r.manyWay(n)
	}
	effects := make([]Effect, len(n.exits))
	for i := range effects {
		if guards != nil {
			effects[i].Guard = guards[i]
		} else {
			effects[i].Condition = condition(n, i)
		}
	}
	known := func(name string) bool { return r.Variables[name] != nil || r.isField(name) }
	if guards == nil && operator().MatchString(n.text) && slices.ContainsFunc(word().FindAllString(n.text, -1), known) {
		r.Warnings = append(r.Warnings, r.Warn(n.line, model.Assumption, fmt.Sprintf(
			"%q is not an expression over variables, constants and fields, so it may go either way", n.text)))
	}
	return effects
}

// condition spells an exit of a judge.
func condition(n *node, i int) string {
	label := n.exits[i].label
	switch {
	case label != "":
	case n.cases:
		label = fmt.Sprint("branch ", i+1)
	case no().MatchString(n.exits[1-i].label) || i == 0 && !yes().MatchString(n.exits[1].label):
		label = "yes"
	default:
		label = "no"
	}
	if n.text == "" {
		return label
	}
	return strings.TrimRight(n.text, "?？ ") + ": " + label
}

func (r reader) twoWay(n *node) []*expr.Expr {
	if n.cases {
		return nil
	}
	first, second := n.exits[0].label, n.exits[1].label
	guard := r.expression(cmp.Or(n.text, "true"))
	if strings.EqualFold(strings.TrimSuffix(n.text, "?"), "forever") {
		guard = expr.Int(1)
	}
	switch {
	case guard == nil:
		return nil
	case no().MatchString(first) || first == "" && yes().MatchString(second):
		guard = expr.Apply("!", guard)
	case yes().MatchString(first) || first == "":
	case r.caseGuard(n.text, first) != nil:
		guard = r.caseGuard(n.text, first)
	case guard.Kind == expr.Name:
		// "if (mode) is (fast)" does not say which values are fast.
		return nil
	}
	return []*expr.Expr{guard, expr.Apply("!", guard)}
}

// caseGuard reads a case's label as values of the subject, as a comparison without its left side, or as a condition.
func (r reader) caseGuard(subject, label string) (guard *expr.Expr) {
	subject = "(" + strings.TrimRight(subject, "?？ ") + ")"
	if at := operator().FindStringIndex(label); at != nil && label[0] != '"' {
		if at[0] == 0 || label[0] == '!' && at[0] == 1 {
			return r.expression(subject + label)
		}
		return r.expression(label)
	}
	values, err := expr.ParseList(label)
	left := r.expression(subject)
	if err != nil || left == nil {
		return nil
	}
	guard = expr.Int(0)
	for _, value := range values {
		if r.unknownName(inline(value, r.constants)) != "" {
			return nil
		}
		guard = expr.Apply("||", guard, expr.Apply("==", left, value))
	}
	return guard
}

// manyWay takes the first case that holds, and the default if none does.
func (r reader) manyWay(n *node) []*expr.Expr {
	guards, earlier, fallback := make([]*expr.Expr, len(n.exits)), expr.Int(0), -1
	for i, e := range n.exits {
		if otherwise().MatchString(e.label) && fallback < 0 && n.text != "" {
			fallback = i
			continue
		}
		guard := r.caseGuard(n.text, e.label)
		if guard == nil {
			return nil
		}
		guards[i], earlier = expr.Apply("&&", guard, expr.Apply("!", earlier)), expr.Apply("||", earlier, guard)
	}
	if fallback >= 0 {
		guards[fallback] = expr.Apply("!", earlier)
	}
	return guards
}
