package activity

import (
	"strings"

	"bist/protocol/model"
)

// statement is one PlantUML statement, which may span lines.
type statement struct {
	text       string
	line       int
	isAction   bool
	stereotype string // "input", "output", another, or none
}

var (
	stylePattern = lazy(`(?i)^(?:(?:skinparam|skin|title|caption|legend|scale|hide|show|mainframe|swimlane|sprite)\b|link\s+#|` +
		`!(?:theme|pragma|option)\b|!include|(?:(?:left|right|center)\s+)?(?:header|footer)\b|(?:floating\s+)?note\b|\||\}|` +
		`(?:partition|group|package|rectangle|card)\b|end\s*group\b|(?:left to right|top to bottom) direction)`)
	// Each block of no meaning to the machine, with its end. One whose end is a brace can hold others.
	blocks = []struct{ start, end lazyPattern }{
		{lazy(`(?i)^(?:floating\s+)?note\b[^:]*$`), lazy(`(?i)^end\s*note$`)},
		{lazy(`(?i)^legend(?:\s+(?:top|bottom|left|right|center))*$`), lazy(`(?i)^end\s*legend$`)},
		{
			lazy(`(?i)^(?:(?:left|right|center)\s+)?(?:title|header|footer|caption)$`),
			lazy(`(?i)^end\s*(?:title|header|footer|caption)$`),
		},
		{lazy(`(?i)^(?:skinparam|sprite)\b.*\{$`), closingBrace},
		{lazy(`(?i)^<style>`), lazy(`(?i)</style>$`)},
	}
	closingBrace       = lazy(`^\}$`)
	listItem           = lazy(`^(?:-|\*+)\s+(.*)`)
	trailingStyle      = lazy(`(?:\s*<<[^<>]+>>)+$`)
	leadingStyle       = lazy(`^(?:#[\w/\\|-]+\s*|\[\[[^\]]*\]\]\s*)+`)
	colouredKeyword    = lazy(`(?i)^:(?:(?:if|while|switch|repeat\s*while|(?:\([^()]*\)\s*)?else\s*if)\s*\(|repeat$|\(\S\)$)`)
	actionStart        = lazy(`(?i)^(?:<<(\w+)>>\s*)?:`)
	actionEnd          = lazy(`(?s)^(.*)([;|<>/\]}])$`)
	trailingStereotype = lazy(`;\s*(?:<<(\w+)>>|<<#[^<>]+>>|\s)+$`)
	endsInMarkup       = lazy(`(?:</?\w[\w:#=". ]*>|//|\]\])$`)
	leadsAction        = lazy(`(?i)^(repeat|backward)\s*(:.*)`)
	labelledBackward   = lazy(`(?i)^(?:\([^()]*\)\s*)?(backward\s*:.*;)\s*(?:\([^()]*\))?$`)
)

// scanner splits lines into statements, and drops what only styles the picture.
type scanner struct {
	*model.Graph
	source
	statements []statement
}

func scan(g *model.Graph, text string) (*scanner, error) {
	read, err := readLines(g, text)
	s := &scanner{Graph: g, source: read}
	for err == nil && len(s.lines) > 0 {
		first := s.lines[0].line
		line, _ := s.next()
		err = s.statement(line, first)
	}
	return s, err
}

func (s *scanner) next() (line string, ok bool) {
	if len(s.lines) == 0 {
		return "", false
	}
	line, s.lines = s.lines[0].text, s.lines[1:]
	return line, true
}

// skipBlock reports whether the block that starts with a line has an end.
func (s *scanner) skipBlock(line string, end lazyPattern) (ended bool) {
	for more := true; more && !ended; {
		if ended = end().MatchString(line); !ended {
			if line, more = s.next(); end() == closingBrace() && strings.HasSuffix(line, "{") {
				more = s.skipBlock(line, end)
			}
		}
	}
	return ended
}

func (s *scanner) statement(line string, first int) error {
	for _, block := range blocks {
		if !block.start().MatchString(line) {
			continue
		}
		if !s.skipBlock(line, block.end) {
			return s.Refuse(first, "this note or block never ends")
		}
		return nil
	}
	if line == "" || stylePattern().MatchString(line) {
		return nil
	}
	if bare := leadingStyle().ReplaceAllString(line, ""); bare != line {
		if line = bare; colouredKeyword().MatchString(line) {
			line = line[1:]
		}
	}
	if match := leadsAction().FindStringSubmatch(labelledBackward().ReplaceAllString(line, "$1")); match != nil {
		s.statements, line = append(s.statements, statement{text: match[1], line: first}), match[2]
	}
	if match := actionStart().FindStringSubmatch(line); match != nil {
		return s.action(line[len(match[0]):], match[1], first)
	}
	if item := listItem().FindStringSubmatch(line); item != nil {
		s.statements = append(s.statements, statement{text: item[1], line: first, isAction: true})
		return nil
	}
	line = trailingStyle().ReplaceAllString(line, "")
	isArrow := strings.HasPrefix(line, "-") && !strings.HasSuffix(line, "->")
	for isArrow && !strings.HasSuffix(line, ";") || !isArrow && strings.Count(line, "(") > strings.Count(line, ")") {
		more, ok := s.next()
		if !ok {
			return s.Refuse(first, "this statement never ends")
		}
		line += " " + more
	}
	s.statements = append(s.statements, statement{text: strings.TrimSuffix(line, ";"), line: first})
	return nil
}

func (s *scanner) action(text, stereotype string, first int) error {
	for {
		if match := trailingStereotype().FindStringSubmatch(text); match != nil {
			text, stereotype = text[:len(text)-len(match[0])+1], stereotype+match[1]
		}
		if match := actionEnd().FindStringSubmatch(text); match != nil && !endsInMarkup().MatchString(text) {
			s.statements = append(s.statements, statement{match[1], first, true, direction(match[2], stereotype)})
			return nil
		}
		more, ok := s.next()
		if !ok || strings.HasPrefix(more, ":") {
			return s.Refuse(first, `this action has no ";" at its end`)
		}
		text += "\n" + more
	}
}

// direction returns "input" or "output" for an action whose shape says so, or else its stereotype. Older PlantUML
// took the shape from the action's last character.
func direction(last, stereotype string) string {
	switch strings.ToLower(last + stereotype) {
	case "<", ";input", ";acceptevent":
		return "input"
	case ">", ";output", ";sendsignal":
		return "output"
	}
	return stereotype
}
