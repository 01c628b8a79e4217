package activity

import (
	"fmt"
	"slices"
	"strings"

	"bist/protocol/model"
)

// block is an if, loop, switch, split or fork that is still open.
type block struct {
	keyword  string
	line     int
	head     *node
	judge    *node
	after    *node
	backward *node
}

func (b *builder) push(keyword string, line int) *block {
	b.open = append(b.open, &block{keyword: keyword, line: line, head: &node{}, after: &node{}})
	return b.open[len(b.open)-1]
}

func (b *builder) pop(closed *block) {
	b.tail, b.open = closed.after, b.open[:len(b.open)-1]
}

func (b *builder) innermost(keywords ...string) *block {
	for i := len(b.open) - 1; i >= 0; i-- {
		if slices.Contains(keywords, b.open[i].keyword) {
			return b.open[i]
		}
	}
	return nil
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
var continuations = map[string]lazyPattern{
	"if":     lazy(`^(?:endif|else(?:\(\))?|(?:\(\))?elseif\(\)(?:then(?:\(\))?|(?:is|equals)\(\)then)?)$`),
	"while":  lazy(`^(?:endwhile|whileend)(?:\(\))?$`),
	"repeat": lazy(`^repeatwhile(?:\(\)(?:(?:is|equals)\(\))?(?:not\(\))?)?$`),
	"switch": lazy(`^(?:case\(\)|endswitch)$`),
	"split":  lazy(`^(?:splitagain|endsplit|splitend)$`),
	"fork":   lazy(`^(?:forkagain|endfork|forkend|endmerge)$`),
}

func (b *builder) continues(form string, held []string, s statement) error {
	for keyword, pattern := range continuations {
		switch {
		case !pattern().MatchString(form):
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
	case form == "forkagain":
		b.flowTo(open.after)
		b.tail, open.after = open.after, &node{}
	default:
		b.flowTo(open.after)
		b.pop(open)
	}
	return nil
}

func (b *builder) closeIf(open *block) {
	b.flowTo(open.after)
	if len(open.judge.exits) == 1 {
		b.leave(open.judge, "", open.judge.line)
		b.flowTo(open.after)
	}
	b.pop(open)
}

func (b *builder) backward(s statement) error {
	loop := b.innermost("while", "repeat")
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

func (b *builder) leaveLoop(loop *block, label string, line int) {
	b.leave(loop.judge, label, line)
	b.tail.next = loop.after
	b.pop(loop)
}
