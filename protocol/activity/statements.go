package activity

import (
	"regexp"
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
	declarationPattern = regexp.MustCompile(`^(?:/?'+\s*)?@((?:const|var|field|invalid)\s.*?)\s*(?:'/)?$`)
	stylePattern       = regexp.MustCompile(`(?i)^(?:@startuml|skinparam\b|skin\b|title\b|caption\b|scale\b|hide\b|show\b|mainframe\b|!theme\b|!pragma\b|` +
		`!include|(?:(?:left|right|center)\s+)?(?:header|footer)\b|(?:floating\s+)?note\b|\||\}|(?:partition|group|package|rectangle|card)\b|` +
		`end\s*group\b|(?:left to right|top to bottom) direction)`)
	// Each block of no meaning to the machine, with its end.
	blocks = []struct{ start, end *regexp.Regexp }{
		{regexp.MustCompile(`^/'`), regexp.MustCompile(`'/$`)},
		{regexp.MustCompile(`(?i)^(?:floating\s+)?note\b[^:]*$`), regexp.MustCompile(`(?i)^end\s*note$`)},
		{regexp.MustCompile(`(?i)^legend\b`), regexp.MustCompile(`(?i)^end\s*legend$`)},
		{regexp.MustCompile(`(?i)^(?:(?:left|right|center)\s+)?(?:title|header|footer)$`), regexp.MustCompile(`(?i)^end\s*(?:title|header|footer)$`)},
		{regexp.MustCompile(`(?i)^skinparam\b.*\{$`), regexp.MustCompile(`^\}$`)},
		{regexp.MustCompile(`(?i)^<style>`), regexp.MustCompile(`(?i)</style>$`)},
	}
	edgeComment        = regexp.MustCompile(`^/'.*?'/|/'[^']*'/$`)
	listItem           = regexp.MustCompile(`^(?:-|\*+)\s+(.*)`)
	trailingColour     = regexp.MustCompile(`\s*<<#\w+>>$`)
	colourPattern      = regexp.MustCompile(`^#[\w/\\|-]+\s*`)
	colouredKeyword    = regexp.MustCompile(`(?i)^:(?:(?:if|while|switch|repeat\s*while|(?:\([^()]*\)\s*)?else\s*if)\s*\(|repeat$)`)
	actionStart        = regexp.MustCompile(`(?i)^(?:<<(\w+)>>\s*)?:`)
	actionEnd          = regexp.MustCompile(`(?s)^(.*)([;|<>/\]}])$`)
	trailingStereotype = regexp.MustCompile(`;\s*(?:<<(\w+)>>|<<#\w+>>|\s)+$`)
	endsInMarkup       = regexp.MustCompile(`(?:</?\w[\w:#=". ]*>|//|\]\])$`)
	leadsAction        = regexp.MustCompile(`(?i)^(repeat|backward)\s*(:.*)`)
	markup             = regexp.MustCompile(`(?i)\*\*|</?(?:b|i|u|s|color|size|font|back)\b[^<>=]*(?:=[^<>]*)?>`)
)

// scanner splits a file into statements and declarations, and drops what only styles the picture.
type scanner struct {
	*model.Graph
	lines                    []string
	at                       int
	statements, declarations []statement
}

func scan(g *model.Graph, text string) (*scanner, error) {
	s := &scanner{Graph: g, lines: strings.Split(text, "\n")}
	for i, line := range s.lines {
		s.lines[i] = strings.TrimSpace(line)
		if strings.HasPrefix(s.lines[i], "@startuml") && s.at == 0 {
			s.at = i
		}
	}
	for ; s.at < len(s.lines) && !strings.HasPrefix(s.lines[s.at], "@enduml"); s.at++ {
		if err := s.statement(s.lines[s.at]); err != nil {
			return nil, err
		}
	}
	for ; s.at < len(s.lines); s.at++ {
		if strings.HasPrefix(s.lines[s.at], "@startuml") {
			return nil, s.Refuse(s.at+1, "a second diagram starts here; give each its own file")
		}
	}
	return s, nil
}

func (s *scanner) declaration(line string) bool {
	match := declarationPattern.FindStringSubmatch(line)
	if match != nil {
		s.declarations = append(s.declarations, statement{text: match[1], line: s.at + 1})
	}
	return match != nil
}

func (s *scanner) statement(line string) error {
	first := s.at + 1
	if bare := strings.TrimSpace(edgeComment.ReplaceAllString(line, "")); bare != "" {
		line = bare
	}
	for _, block := range blocks {
		if block.start.MatchString(line) {
			for ; s.at < len(s.lines); s.at++ {
				if s.declaration(s.lines[s.at]); block.end.MatchString(s.lines[s.at]) {
					return nil
				}
			}
			return s.Refuse(first, "this note, comment or block never ends")
		}
	}
	if s.declaration(line) || line == "" || line[0] == '\'' || stylePattern.MatchString(line) {
		return nil
	}
	if plain := colourPattern.ReplaceAllString(line, ""); plain != line {
		if line = plain; colouredKeyword.MatchString(line) {
			line = line[1:]
		}
	}
	if match := leadsAction.FindStringSubmatch(line); match != nil {
		s.statements, line = append(s.statements, statement{text: match[1], line: first}), match[2]
	}
	if match := actionStart.FindStringSubmatch(line); match != nil {
		return s.action(line[len(match[0]):], match[1])
	}
	if item := listItem.FindStringSubmatch(line); item != nil {
		s.statements = append(s.statements, statement{text: item[1], line: first, isAction: true})
		return nil
	}
	line = trailingColour.ReplaceAllString(line, "")
	isArrow := strings.HasPrefix(line, "-") && !strings.HasSuffix(line, "->")
	for isArrow && !strings.HasSuffix(line, ";") || !isArrow && strings.Count(line, "(") > strings.Count(line, ")") {
		if s.at++; s.at == len(s.lines) {
			return s.Refuse(first, "this statement never ends")
		}
		line += " " + s.lines[s.at]
	}
	s.statements = append(s.statements, statement{text: strings.TrimSuffix(line, ";"), line: first})
	return nil
}

func (s *scanner) action(text, stereotype string) error {
	for first := s.at + 1; ; text += "\n" + s.lines[s.at] {
		if match := trailingStereotype.FindStringSubmatch(text); match != nil {
			text, stereotype = text[:len(text)-len(match[0])+1], stereotype+match[1]
		}
		if match := actionEnd.FindStringSubmatch(text); match != nil && !endsInMarkup.MatchString(text) {
			switch strings.ToLower(match[2] + stereotype) {
			case "<", ";input", ";acceptevent":
				stereotype = "input"
			case ">", ";output", ";sendsignal":
				stereotype = "output"
			}
			s.statements = append(s.statements, statement{match[1], first, true, stereotype})
			return nil
		}
		if s.at++; s.at == len(s.lines) || strings.HasPrefix(s.lines[s.at], ":") {
			return s.Refuse(first, `this action has no ";" at its end`)
		}
	}
}

// plain returns a label on one line, without its markup.
func plain(label string) string {
	return strings.Join(strings.Fields(markup.ReplaceAllString(strings.ReplaceAll(label, `\n`, " "), "")), " ")
}
