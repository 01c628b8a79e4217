package activity

import (
	"fmt"
	"regexp"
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

// block is an if, loop, switch, split or fork that is still open.
type block struct {
	keyword  string
	line     int
	head     *node
	judge    *node
	after    *node
	backward *node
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

func (b *builder) push(keyword string, line int) *block {
	b.open = append(b.open, &block{keyword: keyword, line: line, head: &node{}, after: &node{}})
	return b.open[len(b.open)-1]
}

func (b *builder) pop(closed *block) {
	b.tail, b.open = closed.after, b.open[:len(b.open)-1]
}

func (b *builder) closeIf(open *block) {
	b.flowTo(open.after)
	if len(open.judge.exits) == 1 {
		b.leave(open.judge, "", open.judge.line)
		b.flowTo(open.after)
	}
	b.pop(open)
}

func (b *builder) innermostLoop() *block {
	for i := len(b.open) - 1; i >= 0; i-- {
		if b.open[i].keyword == "while" || b.open[i].keyword == "repeat" {
			return b.open[i]
		}
	}
	return nil
}

func (b *builder) backward(s statement) error {
	loop := b.innermostLoop()
	if loop == nil || !s.isAction {
		return fmt.Errorf("backward needs an action, and a loop around it")
	}
	loop.backward = &node{kind: action, statement: s, next: loop.head}
	b.nodes = append(b.nodes, loop.backward)
	return nil
}

func (b *builder) loopBack(loop *block) {
	if loop.backward != nil {
		b.flowTo(loop.backward)
	} else {
		b.flowTo(loop.head)
	}
}

func (b *builder) place(name string) *node {
	if b.named[name] == nil {
		b.named[name] = &node{}
	}
	return b.named[name]
}

var (
	arrowPattern = regexp.MustCompile(`(?s)^-+(?:\[[^\]]*\]-*)?>(.*)`)
	jumpPattern  = regexp.MustCompile(`(?i)^(?:(goto|label)\s+(\S+)|:?\((\S)\))$`)
	formPattern  = regexp.MustCompile(`\s|\{\w+\}`)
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
	return strings.ToLower(formPattern.ReplaceAllString(outside.String(), "")), append(held, "", "", "")
}

func (b *builder) control(s statement) error {
	if match := arrowPattern.FindStringSubmatch(s.text); match != nil {
		if b.unlabelled != nil {
			b.unlabelled.label = plain(match[1])
		}
		return nil
	}
	if match := jumpPattern.FindStringSubmatch(s.text); match != nil {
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
		if b.tail != nil && !b.isPlace(b.tail) || form != "detach" {
			b.end.line = s.line
			b.flowTo(b.end)
		}
		b.tail = nil
	case "break":
		loop := b.innermostLoop()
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

func (b *builder) opens(form string, held []string, line int) bool {
	condition := statement{text: plain(held[0]), line: line}
	switch form {
	case "if()", "if()then", "if()then()", "if()is()then", "if()equals()then":
		open := b.push("if", line)
		open.judge = b.add(judge, condition)
		b.leave(open.judge, held[1], line)
	case "while()", "while()is()", "while()equals()":
		open := b.push("while", line)
		open.judge = b.add(judge, condition)
		open.head.next = open.judge
		b.leave(open.judge, held[1], line)
	case "repeat":
		open := b.push("repeat", line)
		b.flowTo(open.head)
		b.tail = open.head
	case "switch()", "split":
		open := b.push(strings.TrimSuffix(form, "()"), line)
		open.judge = b.add(judge, condition)
		if open.judge.cases = true; form == "split" {
			b.leave(open.judge, "", line)
		}
	case "fork":
		b.push("fork", line)
		b.warnings = append(b.warnings, b.Warn(line, model.Assumption, "the branches of this fork are tested one after another, in the order written"))
	default:
		return false
	}
	return true
}

// continuations gives the block that each form belongs in.
var continuations = map[string]*regexp.Regexp{
	"if":     regexp.MustCompile(`^(?:endif|else(?:\(\))?|(?:\(\))?elseif\(\)(?:then(?:\(\))?|(?:is|equals)\(\)then)?)$`),
	"while":  regexp.MustCompile(`^(?:endwhile|whileend)(?:\(\))?$`),
	"repeat": regexp.MustCompile(`^repeatwhile(?:\(\)(?:(?:is|equals)\(\))?(?:not\(\))?)?$`),
	"switch": regexp.MustCompile(`^(?:case\(\)|endswitch)$`),
	"split":  regexp.MustCompile(`^(?:splitagain|endsplit|splitend)$`),
	"fork":   regexp.MustCompile(`^(?:forkagain|endfork|forkend|endmerge)$`),
}

func (b *builder) continues(form string, held []string, s statement) error {
	for keyword, pattern := range continuations {
		switch {
		case !pattern.MatchString(form):
		case len(b.open) == 0:
			return fmt.Errorf("%q has no %s before it", s.text, keyword)
		case b.open[len(b.open)-1].keyword != keyword:
			open := b.open[len(b.open)-1]
			return fmt.Errorf("%q comes before the end of the %s on line %d", s.text, open.keyword, open.line)
		default:
			return b.advance(b.open[len(b.open)-1], form, held, s.line)
		}
	}
	if strings.Contains(s.text, "(*)") {
		return fmt.Errorf(`this is PlantUML's legacy activity syntax; use the current one, with "start" and ":action;"`)
	}
	return fmt.Errorf("%q is not a statement of an activity diagram", s.text)
}

func (b *builder) advance(open *block, form string, held []string, line int) error {
	switch {
	case form == "endif":
		b.closeIf(open)
	case open.keyword == "if" && len(open.judge.exits) == 2:
		return fmt.Errorf("the if on line %d already has its else", open.line)
	case strings.Contains(form, "elseif"):
		label := ""
		if strings.HasPrefix(form, "()") {
			label, held = held[0], held[1:]
		}
		b.flowTo(open.after)
		b.leave(open.judge, label, line)
		open.judge = b.add(judge, statement{text: plain(held[0]), line: line})
		b.leave(open.judge, held[1], line)
	case open.keyword == "if", form == "case()", form == "splitagain":
		b.flowTo(open.after)
		b.leave(open.judge, held[0], line)
	case open.keyword == "while":
		b.loopBack(open)
		b.leaveLoop(open, held[0], line)
	case open.keyword == "repeat":
		if form == "repeatwhile()not()" {
			held[1], held[2] = "", held[1]
		}
		open.judge = b.add(judge, statement{text: plain(held[0]), line: line})
		b.leave(open.judge, held[1], line)
		b.loopBack(open)
		b.leaveLoop(open, held[2], line)
	case open.keyword == "fork":
		if form != "forkagain" {
			b.open = b.open[:len(b.open)-1]
		}
	default:
		b.flowTo(open.after)
		b.pop(open)
	}
	return nil
}

func (b *builder) leaveLoop(loop *block, label string, line int) {
	b.leave(loop.judge, label, line)
	b.tail.next = loop.after
	b.pop(loop)
}
