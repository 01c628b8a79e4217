package activity

import (
	"fmt"
	"strings"

	"bist/protocol/model"
)

// nodeKind is an element of the paper's formal activity diagram. The three kinds of action are told apart later.
type nodeKind int

const (
	connector nodeKind = iota
	action
	judge
	end
)

type node struct {
	kind nodeKind
	statement
	next  *node   // of an action or a connector; nil where the flow just stops
	exits []*exit // of a judge
	cases bool    // the judge is a switch, not an if or a loop
}

type exit struct {
	label string
	line  int
	to    *node
}

// builder joins statements into a diagram.
type builder struct {
	*model.Graph
	start, end *node
	tail       *node // where the flow goes on from; nil after a stop
	unlabelled *exit // the exit that an arrow here would label
	open       []*block
	named      map[string]*node
	nodes      []*node // actions and judges, in order
	warnings   []model.Warning
}

func build(g *model.Graph, statements []statement) (*builder, error) {
	b := &builder{Graph: g, start: &node{}, end: &node{kind: end}, named: map[string]*node{}}
	b.tail = b.start
	for i := 0; i < len(statements); i++ {
		s := statements[i]
		var err error
		switch {
		case s.isAction:
			b.tail = b.add(action, s)
		case strings.EqualFold(s.text, "backward") && i+1 < len(statements):
			i++
			err = b.backward(statements[i])
		default:
			err = b.control(s)
		}
		if err != nil {
			return nil, b.Refuse(s.line, err.Error())
		}
	}
	for len(b.open) > 0 {
		// PlantUML draws an if that is left open.
		if last := b.open[len(b.open)-1]; last.keyword != "if" {
			return nil, b.Refuse(last.line, fmt.Sprintf("this %s never ends", last.keyword))
		}
		b.closeIf(b.open[len(b.open)-1])
	}
	b.flowTo(b.end)
	if len(b.nodes) == 0 {
		return nil, b.Refuse(1, `the diagram has no activities; draw one as ":receive HELLO;"`)
	}
	return b, nil
}

func (b *builder) flowTo(n *node) {
	if b.tail != nil && b.tail != n {
		b.tail.next = n
	}
	b.tail, b.unlabelled = nil, nil
}

func (b *builder) add(kind nodeKind, s statement) *node {
	n := &node{kind: kind, statement: s}
	b.flowTo(n)
	b.nodes = append(b.nodes, n)
	return n
}

// leave goes on by a new exit of a judge.
func (b *builder) leave(judge *node, label string, line int) {
	b.tail = &node{}
	e := &exit{plain(label), line, b.tail}
	judge.exits, b.unlabelled = append(judge.exits, e), nil
	if e.label == "" {
		b.unlabelled = e
	}
}

func (b *builder) place(name string) *node {
	if b.named[name] == nil {
		b.named[name] = &node{}
	}
	return b.named[name]
}

var (
	arrowPattern = lazy(`(?s)^-+(?:\[[^\]]*\]-*)?>(.*)`)
	jumpPattern  = lazy(`(?i)^(?:(goto|label)\s+(\S+)|:?\((\S)\))$`)
	formPattern  = lazy(`\s|\{[^{}]*\}|->.*`)
)

// parts returns a statement's form, with each parenthesis emptied and without spaces, and what the parentheses held.
func parts(text string) (form string, held []string) {
	var outside strings.Builder
	depth, start := 0, 0
	for i, c := range text {
		switch {
		case c == '(':
			if depth++; depth == 1 {
				start = i + 1
			}
		case c == ')' && depth > 0:
			if depth--; depth == 0 {
				held = append(held, text[start:i])
				outside.WriteString("()")
			}
		case depth == 0:
			outside.WriteRune(c)
		}
	}
	return strings.ToLower(formPattern().ReplaceAllString(outside.String(), "")), append(held, "", "", "")
}

func (b *builder) control(s statement) error {
	if match := arrowPattern().FindStringSubmatch(s.text); match != nil {
		if b.unlabelled != nil {
			b.unlabelled.label = plain(match[1])
		}
		return nil
	}
	if match := jumpPattern().FindStringSubmatch(s.text); match != nil {
		place := b.place(match[2] + match[3])
		if b.flowTo(place); !strings.EqualFold(match[1], "goto") && place.next == nil {
			b.tail = place
		}
		return nil
	}
	form, held := parts(s.text)
	switch form {
	case "start":
		if len(b.nodes) > 0 {
			return fmt.Errorf("a diagram has one start, before its first activity")
		}
		b.start.line = s.line
	case "stop", "end", "kill", "detach":
		if fork := b.innermost("fork"); fork != nil && form != "stop" && !b.isPlace(b.tail) {
			b.flowTo(fork.after) // it ends its own branch alone
		} else if b.tail != nil && !b.isPlace(b.tail) || form != "detach" {
			b.end.line = s.line
			b.flowTo(b.end)
		}
		b.tail = nil
	case "break":
		loop := b.innermost("while", "repeat")
		if loop == nil {
			return fmt.Errorf("break is outside any loop")
		}
		b.flowTo(loop.after)
	default:
		if b.opens(form, held, s.line) {
			return nil
		}
		return b.continues(form, held, s)
	}
	return nil
}

func (b *builder) isPlace(n *node) bool {
	for _, place := range b.named {
		if place == n {
			return true
		}
	}
	return false
}
